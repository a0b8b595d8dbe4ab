//go:build unix && !linux

package program

import "syscall"

// dieWithParent has no counterpart here. If the harness is killed outright, the
// program sees the end of its input.
func dieWithParent(*syscall.SysProcAttr) {}
