//go:build unix

package slurm

import "syscall"

// ownGroup keeps a command out of the terminal's process group, so that Ctrl-C
// cannot kill sbatch between submitting a job and printing its number.
func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
