package machine

import (
	"runtime"
	"syscall"
)

func addressSpace() (uint64, error) {
	// The Go runtime maps this much without using it.
	reserved := 1400<<20 + threadSpace*uint64(runtime.GOMAXPROCS(0)+6)
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit)
	return max(limit.Cur, reserved+64<<20) - reserved, err
}
