package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The folders in testdata/format1 were written by the first release. They must
// open, whole and unchanged, in every later one.
func TestFormat1StillOpens(t *testing.T) {
	for _, name := range []string{"profiles", "images"} {
		stored, dir := filepath.Join("testdata", "format1", name), t.TempDir()
		run := func(args ...string) (int, string) {
			var out bytes.Buffer
			return execute(t.Context(), args, &out, &out), out.String()
		}
		if os.CopyFS(dir, os.DirFS(stored)) != nil || os.Remove(filepath.Join(dir, "trials.csv")) != nil {
			t.Fatal("cannot copy", stored)
		}
		if code, out := run("report", dir); code != 0 || !bytes.Equal(trialsOf(t, dir), trialsOf(t, stored)) {
			t.Errorf("report %s: exit %d, or other rows:\n%s", name, code, out)
		}
		// Today's numbers may differ from the stored ones, but they must be compared.
		if _, out := run("check", filepath.Join(stored, "config.toml"), "--against", filepath.Dir(stored)); !strings.Contains(out, " means") {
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
