//go:build unix

package store

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/cbirlab/cbirlab/internal/program"
)

func writeBelow(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o777) != nil {
		t.Fatal("cannot write", path)
	}
}

func TestAProgramsHashFollowsItsCodeAlone(t *testing.T) {
	files := map[string]string{
		"mine.py": "from lib.deep import model\nopen('results')", "other.py": "", "notes.txt": "", "w.bin": "", "log": "",
		"lib/__init__.py": "", "lib/deep/model.py": "", "lib/cache.npy": "", "results/trials.csv": "",
		"tool/main.go": "", "tool/fit.go": "", "bin/installed": "", "bin/python3": "",
	}
	for command, counted := range map[string]string{
		"python3|mine.py":                       "mine.py lib/__init__.py lib/deep/model.py",
		"python3|-m|mine":                       "mine.py lib/__init__.py lib/deep/model.py",
		"python3|-m|lib.run":                    "lib/__init__.py",
		"sh|-c|python3 other.py --w=w.bin >log": "other.py w.bin",
		"go|run|./tool":                         "tool/main.go tool/fit.go",
		"installed|--weights=w.bin":             "bin/installed w.bin",
	} {
		p := &program.Spec{Command: strings.Split(command, "|"), Dir: t.TempDir()}
		t.Setenv("PATH", filepath.Join(p.Dir, "bin"))
		for name, text := range files {
			writeBelow(t, p.Dir, name, text)
		}
		for name, text := range files {
			before, _ := hashProgram(p, nil)
			writeBelow(t, p.Dir, name, text+"\n")
			after, err := hashProgram(p, nil)
			if want := strings.Contains(" "+counted+" ", " "+name+" "); err != nil || (after != before) != want {
				t.Errorf("%s: editing %s: hash changed is %t, want %t (%v)", command, name, after != before, want, err)
			}
		}
	}
}

func TestAFolderMayHoldLoopsPipesAndBrokenLinks(t *testing.T) {
	dir := t.TempDir()
	writeBelow(t, dir, "a/photo.jpg", "1")
	want, _ := hashPath(dir)
	pipe := filepath.Join(dir, "pipe")
	if os.Symlink(dir, filepath.Join(dir, "a", "up")) != nil || os.Symlink("gone", filepath.Join(dir, "broken")) != nil || syscall.Mkfifo(pipe, 0o666) != nil {
		t.Fatal("cannot lay out the folder")
	}
	if got, err := hashPath(dir); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := hashPath(pipe); err == nil || !strings.Contains(err.Error(), "is a pipe") {
		t.Errorf("a pipe: got %v", err)
	}
}
