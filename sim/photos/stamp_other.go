//go:build !unix

package photos

import "os"

// stampOf returns the zero stamp for a file that cannot be reached.
func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
