//go:build unix

package program

import (
	"os"
	"syscall"
)

// ownGroup starts the process in a group of its own, so that it can be killed
// with all its children, and Ctrl-C reaches the harness alone.
func ownGroup() *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(attributes)
	return attributes
}

func killGroup(p *os.Process) {
	_ = syscall.Kill(-p.Pid, syscall.SIGKILL) // the group may be gone already
}
