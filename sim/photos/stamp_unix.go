//go:build unix

package photos

import "golang.org/x/sys/unix"

// stampOf returns the zero stamp for a file that cannot be reached.
func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
}
