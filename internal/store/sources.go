package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// largestSource is the most bytes of a script that is searched for the names of others.
const largestSource = 1 << 20

// sourceEndings tell the code in a folder from the data, logs and results beside it.
var sourceEndings = strings.Fields(".c .cc .cpp .cs .go .h .hpp .java .jl .js .lua .m .mjs .pl .py .r .rb .rs .scala .sh .ts")

var (
	word = regexp.MustCompile(`[\pL\pN_-]+`)
	// pathWord finds the paths in "--weights=w.bin" and in "python3 mine.py 2>log".
	pathWord = regexp.MustCompile(`(?:^|[\s=,;'"])([^\s=,;'"<>|&]+)`)
)

// hashProgram covers what an outside program's answers depend on: the files that
// its command or its parameters name, the code in the folders that they name,
// the code beside a script that it mentions, which it likely imports, and what
// is listed under files.
func hashProgram(p *program.Spec, texts []string) (string, error) {
	s := sources{seen: map[string]bool{}}
	for at, argument := range slices.Concat(p.Command, texts) {
		s.add(p.Path(argument), at < len(p.Command))
		for _, match := range pathWord.FindAllStringSubmatch(argument, -1) {
			s.add(p.Path(match[1]), false)
		}
		if at > 0 && at < len(p.Command) && p.Command[at-1] == "-m" { // python -m PACKAGE.MODULE
			top, _, _ := strings.Cut(argument, ".")
			s.add(p.Path(top), true)
			s.add(p.Path(top+".py"), false)
		}
	}
	// An installed program that is given no code is itself the method. An
	// interpreter does not count, so that shards on unlike machines still merge.
	if path, err := exec.LookPath(p.Command[0]); err == nil && filepath.IsAbs(path) && !slices.ContainsFunc(s.paths, isSource) {
		s.add(path, false)
	}
	for i := 0; i < len(s.paths); i++ { // the list grows
		s.addMentioned(s.paths[i])
	}
	for _, name := range p.Files {
		s.paths = append(s.paths, p.Path(name))
	}

	h := sha256.New()
	for _, path := range s.paths {
		sum, err := hashPath(path)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(h, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// sources collects the files of a program, each once.
type sources struct {
	paths []string
	seen  map[string]bool
}

func isSource(path string) bool {
	return slices.Contains(sourceEndings, strings.ToLower(filepath.Ext(path)))
}

// add takes in a file, or, if folders count, the code directly in a folder.
func (s *sources) add(path string, folders bool) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir() && folders:
		entries, _ := os.ReadDir(path) // the program reports a folder that cannot be read
		for _, entry := range entries {
			if isSource(entry.Name()) {
				s.add(filepath.Join(path, entry.Name()), false)
			}
		}
	case info.Mode().IsRegular() && !s.seen[config.RealPath(path)]:
		s.seen[config.RealPath(path)], s.paths = true, append(s.paths, path)
	}
}

// addMentioned takes in the files of a script's own kind whose names it holds,
// beside it and in the folders whose names it holds.
func (s *sources) addMentioned(script string) {
	kind := filepath.Ext(script)
	if info, err := os.Stat(script); kind == "" || err != nil || info.Size() > largestSource {
		return
	}
	text, _ := os.ReadFile(script) // hashing reports a file that cannot be read
	words := map[string]bool{}
	for _, w := range word.FindAllString(string(text), -1) {
		words[w] = true
	}
	var search func(dir string, all bool)
	search = func(dir string, all bool) {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if stem, ok := strings.CutSuffix(entry.Name(), kind); ok && (words[stem] || all && isSource(path)) {
				s.add(path, false)
			} else if entry.IsDir() && words[entry.Name()] {
				search(path, true) // a package is imported whole
			}
		}
	}
	search(filepath.Dir(script), false)
}
