package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cbirlab/cbirlab/internal/config"
)

// Limits that keep a wrong path from being read without end.
const (
	deepestFolder = 32
	largestSource = 1 << 20 // bytes of a script that is searched for the names of others
)

var buildHash = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashPath(path)
})

// hashPath returns the SHA-256 of a file, or of the names and contents of the
// files in a folder. Hidden files do not count.
func hashPath(path string) (string, error) { return hashBelow(path, 0) }

func hashBelow(path string, depth int) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if depth > deepestFolder {
		return "", fmt.Errorf("%s: folders nest more than %d deep", path, deepestFolder)
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a pipe or a device; a run needs a file that it can read again", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	h := sha256.New()
	if !info.IsDir() {
		_, err = io.Copy(h, f)
		return hex.EncodeToString(h.Sum(nil)), err
	}
	names, err := f.Readdirnames(0)
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	for _, name := range names {
		if strings.HasPrefix(name, ".") || name == "__pycache__" {
			continue
		}
		sum, err := hashBelow(filepath.Join(path, name), depth+1)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(h, "%q %s\n", name, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

var word = regexp.MustCompile(`[\pL\pN_-]+`)

// hashProgram covers what an outside program's answers depend on: the files that
// its command or its parameters name, those listed under files, and the
// neighbours that a script mentions, which are likely its imports.
func hashProgram(p *config.Program) (string, error) {
	inDir := func(name string) string {
		if filepath.IsAbs(name) {
			return name
		}
		return filepath.Join(p.Dir, name)
	}
	var paths []string
	add := func(path string) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	for _, argument := range slices.Concat(p.Command, p.Texts) {
		add(inDir(argument))
		add(inDir(argument + ".py")) // python -m NAME
	}
	for i := 0; i < len(paths); i++ { // the list grows
		for _, neighbour := range mentioned(paths[i]) {
			add(neighbour)
		}
	}
	for _, name := range p.Files {
		paths = append(paths, inDir(name))
	}

	h := sha256.New()
	for _, path := range paths {
		sum, err := hashPath(path)
		if err != nil {
			return "", err
		}
		fmt.Fprintln(h, sum)
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}

// mentioned returns the files beside a script, of its own kind, whose names it holds.
func mentioned(script string) []string {
	kind := filepath.Ext(script)
	if info, err := os.Stat(script); kind == "" || err != nil || info.Size() > largestSource {
		return nil
	}
	text, _ := os.ReadFile(script) // hashing reports a file that cannot be read
	entries, _ := os.ReadDir(filepath.Dir(script))
	words := word.FindAllString(string(text), -1)
	var paths []string
	for _, entry := range entries {
		if stem, ok := strings.CutSuffix(entry.Name(), kind); ok && slices.Contains(words, stem) {
			paths = append(paths, filepath.Join(filepath.Dir(script), entry.Name()))
		}
	}
	return paths
}
