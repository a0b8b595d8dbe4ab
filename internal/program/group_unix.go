//go:build unix

package program

import (
	"os"
	"os/exec"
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
	_ = p.Kill()                              // it has no group while it shares the keyboard
}

// shareKeyboard hands a function its debugger's input as file 3. Only a process in
// our own group may read the terminal.
func shareKeyboard(cmd *exec.Cmd, keyboard *os.File) {
	cmd.Args, cmd.ExtraFiles = append(cmd.Args, "3"), []*os.File{keyboard}
	cmd.SysProcAttr.Setpgid = false
}
