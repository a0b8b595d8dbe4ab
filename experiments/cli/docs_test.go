package cli

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/experiments"
)

var update = flag.Bool("update", false, "rewrite docs/keys.md")

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: title=\"([^\"]+)\")?\n(.*?)^```$")
	link      = regexp.MustCompile(`\]\(([^)#:]+)[)#]`)
)

// TestDocs follows each page in an empty folder: it saves the blocks that have
// a title, and runs the sh blocks. Every link must lead somewhere.
func TestDocs(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole manual")
	}
	t.Parallel()
	pages, _ := filepath.Glob("../../docs/*.md")
	for _, page := range append(pages, "../../README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, target := range link.FindAllStringSubmatch(codeBlock.ReplaceAllString(string(text), ""), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), target[1])); err != nil {
					t.Error(err)
				}
			}
			dir := t.TempDir()
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				followBlock(t, dir, block[1], block[2], block[3])
			}
		})
	}
}

func followBlock(t *testing.T, dir, language, title, body string) {
	if language == "python" && !installed["numpy"]() {
		t.Skip("the rest of the page needs python3 with NumPy")
	}
	if title != "" {
		if err := os.WriteFile(filepath.Join(dir, title), []byte(body), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if language == "sh" {
		cmd := exec.Command("sh", "-e", "-c", body)
		cmd.Dir, cmd.Env = dir, append(cmd.Environ(), "XDG_CACHE_HOME="+filepath.Join(dir, ".cache"))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s%v\n%s", body, err, out)
		}
	}
}

func TestTheTutorialShowsTheExamples(t *testing.T) {
	page, _ := os.ReadFile("../../docs/ratings.md")
	for _, name := range []string{"als.py", "als.toml"} {
		text, err := os.ReadFile("../../examples/" + name)
		if err != nil || !strings.Contains(string(page), fmt.Sprintf("title=%q\n%s```", name, text)) {
			t.Errorf("docs/ratings.md does not show examples/%s as it is: %v", name, err)
		}
	}
}

func TestKeyReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/keys.md"
	var b strings.Builder
	b.WriteString("# Keys, methods and metrics\n\nGenerated from the studies' declarations by `make generate`. `cbirlab list STUDY` prints the same.\n")
	for _, s := range experiments.Studies() {
		fmt.Fprintf(&b, "\n## %s\n\n%s.\n", s.Name, strings.ToUpper(s.About[:1])+s.About[1:])
		for _, section := range reference(s) {
			b.WriteString("\n")
			for i, row := range section {
				if i > 0 {
					row[0] = "`" + row[0] + "`"
				}
				fmt.Fprintf(&b, "| %s |\n", strings.NewReplacer("|", `\|`, "\t", " | ").Replace(strings.Join(row, "\t")))
				if i == 0 {
					fmt.Fprintf(&b, "|%s\n", strings.Repeat("---|", len(row)))
				}
			}
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(b.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(text), b.String()); diff != "" {
		t.Errorf("docs/keys.md is out of date; run make generate:\n%s", diff)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range rootCommand().Commands() {
		if !strings.Contains(cmd.Example, "cbirlab "+cmd.Name()) {
			t.Errorf("%s has no example", cmd.Name())
		}
	}
}
