package report

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// A page is made to be published, and the names of folders can tell of a person
// or a machine. So a page names each file without its folders.
var (
	folders       = regexp.MustCompile(`^(-[\w-]*=)?.*[/\\]([^/\\]+)[/\\]*$`) // also as in --weights=/a/b.npy
	rootedOrAbove = regexp.MustCompile(`^([/\\]|~[/\\]|\.\.?[/\\]|[A-Za-z]:[/\\])`)
	quotedText    = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

func withoutFolders(path string) string { return folders.ReplaceAllString(path, "$1$2") }

// publicText drops the folders of a text that can only be a path.
func publicText(text string) string {
	if rootedOrAbove.MatchString(text) {
		return withoutFolders(text)
	}
	return text
}

func programName(p *program.Spec) string {
	if p.Function != "" {
		return withoutFolders(p.Function)
	}
	words := make([]string, len(p.Command))
	for i, word := range p.Command {
		words[i] = withoutFolders(word)
	}
	return strings.Join(words, " ")
}

// inputNames maps the path of each data file to its name. Files of one name keep
// as many folders as tell them apart.
func inputNames(c *config.Config) map[string]string {
	var paths []string
	for _, input := range c.Inputs() {
		paths = append(paths, input.Path)
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	namesakes := map[string][]study.Value{}
	for _, path := range paths {
		namesakes[withoutFolders(path)] = append(namesakes[withoutFolders(path)], study.TextValue(path))
	}
	names := map[string]string{}
	for name, paths := range namesakes {
		for i, short := range config.ShortPaths(paths) {
			names[paths[i].Text] = name
			if len(paths) > 1 {
				names[paths[i].Text] = short.Text
			}
		}
	}
	return names
}

// publicConfig returns the config as TOML that runs in a folder which holds every file that it names.
func publicConfig(c *config.Config, dir string) string {
	inputs := map[string]string{}
	for path, name := range inputNames(c) {
		inputs[config.Relative(dir, path)] = name
	}
	var public strings.Builder
	inProse := false
	for line := range strings.Lines(string(c.Encode(dir))) {
		if strings.HasPrefix(line, "[") {
			inProse = strings.HasPrefix(line, "[[") // a figure or a claim
		}
		key, _, _ := strings.Cut(line, " ")
		if inProse || key == "title" || key == "label" {
			public.WriteString(line)
			continue
		}
		setting, help, hasHelp := cutComment(line)
		setting = quotedText.ReplaceAllStringFunc(setting, func(quoted string) string {
			text, err := strconv.Unquote(quoted)
			name, isInput := inputs[text]
			switch {
			case key == "workdir":
				return `"."`
			case isInput:
				return study.Quote(name)
			case err == nil && (rootedOrAbove.MatchString(text) || slices.Contains([]string{"command", "files", "function", "python"}, key)):
				return study.Quote(withoutFolders(text))
			}
			return quoted
		})
		if hasHelp { // the padding would show how long the path was
			setting = strings.TrimRight(setting, " ")
			setting += strings.Repeat(" ", max(0, 30-len(setting))) + " #" + help
		}
		public.WriteString(setting)
	}
	return public.String()
}

// cutComment cuts a line of TOML at the # that follows a setting.
func cutComment(line string) (setting, comment string, found bool) {
	masked := quotedText.ReplaceAllStringFunc(line, func(quoted string) string { return strings.Repeat("_", len(quoted)) })
	at := strings.Index(masked, " # ")
	if at < 0 {
		return line, "", false
	}
	return line[:at], line[at+2:], true
}
