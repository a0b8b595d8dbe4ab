// Package filetest helps to test the readers of users' files.
package filetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Saved writes text to a file named f.csv, and returns its path.
func Saved(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "f.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// WantError checks that err holds each of the parts that "..." separates.
func WantError(t *testing.T, input string, err error, want string) {
	t.Helper()
	for part := range strings.SplitSeq(want, "...") {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%.80q: got %v, want %q", input, err, want)
			return
		}
	}
}
