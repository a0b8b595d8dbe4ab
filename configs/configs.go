// Package configs embeds the configs that ship with cbirlab. Those named
// shahabi-* and shyu-* belong to the two papers; beyond-* show the new methods;
// and real-* judge the papers' claims on a user's own files.
package configs

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed *.toml
var files embed.FS

// Names returns the names of all embedded configs, sorted.
func Names() []string {
	names, _ := fs.Glob(files, "*.toml") // the pattern is valid
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, ".toml")
	}
	return names
}

// SelfContained returns the names of the configs that need no file of the user's.
func SelfContained() []string {
	return slices.DeleteFunc(Names(), NeedsFiles)
}

// NeedsFiles reports whether the name is that of a config that runs on a user's files.
func NeedsFiles(name string) bool {
	return strings.HasPrefix(name, "real-") && slices.Contains(Names(), name)
}

// Papers returns the names of the configs that reproduce the two papers.
func Papers() []string {
	return slices.DeleteFunc(Names(), func(name string) bool {
		return !strings.HasPrefix(name, "shahabi-") && !strings.HasPrefix(name, "shyu-")
	})
}

// IsFigure reports whether the named config draws one of the papers' own figures.
func IsFigure(name string) bool { return strings.Contains(name, "-fig") }

// Text returns the TOML of the named config.
func Text(name string) (text []byte, ok bool) {
	text, err := files.ReadFile(strings.TrimSuffix(strings.ToLower(name), ".toml") + ".toml")
	return text, err == nil
}
