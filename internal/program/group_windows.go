package program

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// ownGroup keeps Ctrl-C from reaching the process.
func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the process with its children, unless it has been waited for:
// its number may then be another's.
func killGroup(p *os.Process) {
	_ = p.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	})
	_ = p.Kill()
}

// shareKeyboard lets a function's debugger read the console.
func shareKeyboard(cmd *exec.Cmd, _ *os.File) { cmd.Args = append(cmd.Args, "CONIN$") }
