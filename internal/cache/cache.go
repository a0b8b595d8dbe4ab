// Package cache keeps results between runs, in files that may be lost at any time.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/cbirlab/cbirlab/internal/replace"
)

// Stamp tells the versions of a file apart without reading it. As in Git, it has
// the time of the inode's last change, which no program can set back.
type Stamp struct{ Size, Modified, Changed int64 }

// entry is what a file holds, before the hash with which it ends.
type entry[T any] struct {
	Program Stamp // of the binary that wrote it, since another may compute otherwise
	Value   T
}

func program() Stamp {
	path, _ := os.Executable() // without it the stamp is zero, and Load trusts nothing
	return StampOf(path)
}

// Path returns the file in the user's cache directory for one kind of result about
// a source file or folder. It returns "" if there is no such directory.
func Path(kind, source string) string {
	dir, err := os.UserCacheDir()
	if err == nil {
		source, err = filepath.Abs(source)
	}
	if err != nil {
		return ""
	}
	sum := sha256.Sum256([]byte(source))
	return filepath.Join(dir, "cbirlab", fmt.Sprintf("%s-%x", kind, sum[:12]))
}

// Load returns the zero value if the file is missing, damaged or another binary's.
func Load[T any](path string) (value T) {
	data, err := os.ReadFile(path)
	end := len(data) - sha256.Size
	if err != nil || end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return value
	}
	var e entry[T]
	if gob.NewDecoder(bytes.NewReader(data)).Decode(&e) != nil || e.Program != program() || e.Program == (Stamp{}) {
		return value
	}
	return e.Value
}

// Save stores the value, unless path is "". It reports no error, since failing only
// costs the time to compute the value again.
func Save[T any](path string, value T) {
	if path == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	_ = replace.File(path, func(w io.Writer) error {
		hash := sha256.New()
		if err := gob.NewEncoder(io.MultiWriter(w, hash)).Encode(entry[T]{program(), value}); err != nil {
			return err
		}
		_, err := w.Write(hash.Sum(nil))
		return err
	})
}
