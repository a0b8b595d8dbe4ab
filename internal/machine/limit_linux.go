package machine

import "syscall"

// reserved is the address space that the Go runtime maps without using it.
const reserved = 1400 << 20

func addressSpace() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit)
	return max(limit.Cur, reserved+64<<20) - reserved, err
}
