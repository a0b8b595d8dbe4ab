//go:build !unix

package cache

import "os"

// StampOf returns the zero stamp for a file that cannot be reached.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{}
	}
	return Stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
