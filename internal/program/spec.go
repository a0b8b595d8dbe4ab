package program

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Spec says how to start outside code: a command, or else a Python function.
type Spec struct {
	Command []string
	Binary  bool // the command wants the arrays of a request in binary

	Function string // as in "mine.py:fit" or "package.module:fit"
	Python   string // the function's interpreter

	Dir     string   // absolute; the process starts there
	Files   []string // further files that its answers depend on, relative to Dir
	Timeout time.Duration

	description *description // of the function, once it has been imported
}

// String returns the command or the function as the config gives it.
func (s *Spec) String() string {
	if s.Function != "" {
		return s.Function
	}
	return strings.Join(s.Command, " ")
}

// SendsBinary reports whether the arrays of a request travel as raw bytes.
func (s *Spec) SendsBinary() bool { return s.Binary || s.Function != "" }

// Path returns the path of a file as the program sees it.
func (s *Spec) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

// Find returns the path of the program's executable, or of the function's interpreter.
func Find(spec *Spec) (string, error) {
	name := spec.Python
	if spec.Function == "" {
		name = spec.Command[0]
	}
	located := name
	if filepath.Base(name) != name {
		located = spec.Path(name)
	}
	path, err := exec.LookPath(located)
	switch {
	case err == nil:
	case spec.Function != "":
		err = fmt.Errorf("the Python interpreter %q was not found; install Python with NumPy, or name an interpreter with the key python", name)
	case len(spec.Command) == 1 && strings.Contains(name, " "):
		err = fmt.Errorf(`%w; no shell is used, so give each word by itself, as in ["python3", "mine.py"]`, err)
	}
	return path, err
}
