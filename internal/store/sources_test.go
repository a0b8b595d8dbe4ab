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
	mode := os.FileMode(0o666)
	if strings.HasPrefix(text, "#!") {
		mode = 0o777
	}
	if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), mode) != nil {
		t.Fatal("cannot write", path)
	}
}

func TestACommandsHashFollowsItsCodeAndTheFilesItNames(t *testing.T) {
	files := map[string]string{
		"own/run.sh": "#!", "own/mine.py": "", "own/pkg/deep/model.py": "", "own/build/tool": "#!",
		"own/notes.txt": "", "own/w.bin": "", "own/log": "", "own/.git/hook.sh": "",
		"own/venv/pyvenv.cfg": "", "own/venv/lib/numpy.py": "", "own/out/manifest.json": "", "own/out/parts/a": "", "own/out/job.sh": "",
		"other/fit.R": "", "other/lib/helper.R": "", "bin/installed": "#!", "bin/python3": "#!",
	}
	for command, counted := range map[string]string{
		"./run.sh":                             "",
		"python3|-m|pkg.deep.model":            "",
		"../bin/python3|mine.py":               "",
		"python3|../other/fit.R":               "other/fit.R other/lib/helper.R",
		"sh|-c|python3 mine.py --w=w.bin >log": "own/w.bin",
		"installed|--weights=w.bin":            "bin/installed own/w.bin",
	} {
		counted += " own/run.sh own/mine.py own/pkg/deep/model.py own/build/tool"
		root := t.TempDir()
		p := &program.Spec{Command: strings.Split(command, "|"), Dir: filepath.Join(root, "own")}
		t.Setenv("PATH", filepath.Join(root, "bin"))
		for name, text := range files {
			writeBelow(t, root, name, text)
		}
		for name, text := range files {
			before, _ := hashProgram(p, nil)
			writeBelow(t, root, name, text+"\n")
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
