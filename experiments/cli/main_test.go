package cli

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cbirlab": func() { Main() }})
}

// installed holds the conditions of scripts that need more than Go.
var installed = map[string]func() bool{
	"numpy":    sync.OnceValue(func() bool { return exec.Command("python3", "-c", "import numpy").Run() == nil }),
	"faiss":    sync.OnceValue(func() bool { return exec.Command("python3", "-c", "import faiss").Run() == nil }),
	"jsonlite": sync.OnceValue(func() bool { return exec.Command("Rscript", "-e", "library(jsonlite)").Run() == nil }),
}

// TestScripts drives the whole program through the scripts in testdata/script.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			photos, err := filepath.Abs("../../sim/photos/testdata/photos")
			env.Setenv("PHOTOS", photos)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("EXAMPLES", filepath.Join(photos, "../../../../examples"))
			return err
		},
		Condition: func(name string) (bool, error) {
			if installed[name] == nil {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return installed[name](), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command "exits CODE PROGRAM ARG...".
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = -1
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = exit.ExitCode()
		}
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit code %d, want %s", got, args[0])
	}
}
