//go:build unix

package cache

import "golang.org/x/sys/unix"

// StampOf returns the zero stamp for a file that cannot be reached.
func StampOf(path string) Stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return Stamp{}
	}
	return Stamp{info.Size, info.Mtim.Nano(), info.Ctim.Nano()}
}
