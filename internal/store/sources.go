package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/program"
)

// mostEntries ends the search for code, so that a config in a home folder does not
// have all of it searched. The folders nearest the top come first.
const mostEntries = 20_000

// sourceEndings tell the code in a folder from the data, logs and results beside it.
var sourceEndings = strings.Fields(".bash .bat .c .cc .cpp .cs .go .h .hpp .jar .java .jl .js .lua .m .mjs .pl .ps1 .py .pyx .r .rb .rs .scala .sh .so .ts")

// hashProgram covers what outside code is known to depend on before it runs. For a
// function that is what its import loads. For a command it is the files that it
// names and all the code in its folders. Both add the files that a parameter
// names and those listed under files. Whatever else they read is found when
// stored trials are checked, and leads to [Folder.Revise].
func hashProgram(p *program.Spec, texts []string) (string, error) {
	h := sha256.New()
	var paths []string
	if p.Function == "" {
		paths, _ = commandFiles(p)
	} else {
		loaded, err := p.Imported(context.Background())
		if err != nil {
			return "", err
		}
		fmt.Fprintln(h, slices.Sorted(maps.Values(loaded)))
	}
	for _, text := range texts {
		if info, err := os.Stat(p.Path(text)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, p.Path(text))
		}
	}
	for _, name := range p.Files {
		paths = append(paths, p.Path(name))
	}
	for _, path := range paths {
		sum, err := hashPath(path)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(h, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// commandFiles returns the files that a command names, as in "--weights=w.bin",
// and the code under its own folder and under those of the scripts that it names.
// The other files in those folders come second.
func commandFiles(p *program.Spec) (paths, others []string) {
	words := slices.Clone(p.Command)
	for _, argument := range p.Command {
		words = append(words, strings.FieldsFunc(argument, func(r rune) bool { return strings.ContainsRune(` =,;'"`, r) })...)
	}
	folders, givenCode := []string{p.Dir}, slices.Contains(p.Command, "-m")
	for _, word := range words {
		path := p.Path(word)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && word != p.Command[0] && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		if _, err := os.Stat(path); err == nil && isSource(path) {
			folders, givenCode = append(folders, filepath.Dir(path)), givenCode || word != p.Command[0]
		}
	}
	// An interpreter does not count, so that shards on unlike machines still merge.
	if path, err := program.Find(p); err == nil && !givenCode {
		paths = append(paths, path)
	}
	code, others := filesUnder(folders)
	return append(paths, code...), others
}

func isSource(path string) bool {
	return slices.Contains(sourceEndings, strings.ToLower(filepath.Ext(path)))
}

// filesUnder returns the source files and executables under some folders, and the
// other files. It leaves out hidden files, installed packages and results.
func filesUnder(folders []string) (code, others []string) {
	seen, count := map[string]bool{}, 0
	for i := 0; i < len(folders) && count < mostEntries; i++ { // the list grows
		dir := folders[i]
		entries, _ := os.ReadDir(dir) // what we cannot read, the program cannot either
		has := func(names ...string) bool {
			return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return slices.Contains(names, e.Name()) })
		}
		if seen[dir] || i > 0 && (has("pyvenv.cfg", "conda-meta") || has(PartsDir, TrialsFile) && has(ManifestFile)) {
			continue
		}
		seen[dir], count = true, count+len(entries)
		for _, entry := range entries {
			name, path := entry.Name(), filepath.Join(dir, entry.Name())
			switch {
			case name[0] == '.' || name == "node_modules" || name == "__pycache__":
			case entry.IsDir():
				folders = append(folders, path)
			case isCode(path):
				code = append(code, path)
			default:
				others = append(others, path)
			}
		}
	}
	return code, others
}

func isCode(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (isSource(path) || filepath.Ext(path) == "" && info.Mode()&0o100 != 0)
}
