package cli

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The folders in testdata/format1 were written by release 0.1.0, and those in
// format2 by 0.2.0. They must open, whole and unchanged, in every later one.
func TestEarlierFormatsStillOpen(t *testing.T) {
	for _, name := range []string{"format1/profiles", "format1/images", "format1/parameters", "format2/ratings"} {
		stored, dir := filepath.Join("testdata", name), t.TempDir()
		run := func(args ...string) (int, string) {
			var out bytes.Buffer
			return execute(t.Context(), args, &out, &out), out.String()
		}
		if err := os.CopyFS(dir, os.DirFS(stored)); err != nil {
			t.Fatal(err)
		}
		tables, _ := fs.Glob(os.DirFS(stored), "*.csv")
		for _, table := range tables {
			if err := os.Remove(filepath.Join(dir, table)); err != nil {
				t.Fatal(err)
			}
		}
		if code, out := run("report", dir); code != 0 {
			t.Errorf("report %s: exit %d:\n%s", name, code, out)
		}
		for _, table := range tables {
			got, _ := os.ReadFile(filepath.Join(dir, table))
			if want, _ := os.ReadFile(filepath.Join(stored, table)); !bytes.Equal(got, want) {
				t.Errorf("report %s wrote another %s", name, table)
			}
		}
		// Today's numbers may differ from the stored ones, but they must be compared. The
		// program in "parameters" has some whose names have since become keys.
		_, out := run("check", filepath.Join(stored, "config.toml"), "--against", filepath.Dir(stored))
		if !strings.Contains(out, " means") && name != "format1/parameters" {
			t.Errorf("check %s:\n%s", name, out)
		}

		// Without its records it is a reference, and still opens.
		if err := os.RemoveAll(filepath.Join(dir, "parts")); err != nil {
			t.Fatal(err)
		}
		if code, out := run("report", dir); code != 0 || !bytes.Equal(trialsOf(t, dir), trialsOf(t, stored)) {
			t.Errorf("report %s as a reference: exit %d, or other rows:\n%s", name, code, out)
		}
	}
}
