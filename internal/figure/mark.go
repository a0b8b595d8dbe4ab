package figure

import (
	"bytes"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// mostSearched is how many bytes of a file are searched for a mark: more than any figure has.
const mostSearched = 64 << 20

// mark returns the text that each file of the named figure carries, in ASCII
// that no format need escape. It holds the name, so a copy that a user keeps
// under another is the user's.
func mark(name string) string {
	return "cbirlab figure " + url.QueryEscape(strings.ToLower(name)) + ";"
}

// Wrote reports whether the file at path is one that a Format or a TableFormat wrote, under that name.
func Wrote(path string) (bool, error) {
	extension := filepath.Ext(path)
	if !slices.ContainsFunc(Formats, func(f Format) bool { return f.Extension == extension }) &&
		!slices.ContainsFunc(TableFormats, func(f TableFormat) bool { return f.Extension == extension }) {
		return false, nil
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false, err
	}
	f, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer f.Close() //nolint:errcheck // only read
	content, err := io.ReadAll(io.LimitReader(f, mostSearched))
	return bytes.Contains(content, []byte(mark(strings.TrimSuffix(filepath.Base(path), extension)))), err
}
