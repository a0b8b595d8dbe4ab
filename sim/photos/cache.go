package photos

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/replace"
)

// stamp tells the versions of a file apart without reading it. As in Git, it has
// the time of the inode's last change, which no program can set back.
type stamp struct{ Size, Modified, Changed int64 }

// cache holds the features of a folder's photos between runs.
type cache struct {
	// Program is the stamp of the binary that measured them. Another may differ.
	Program stamp
	Photos  map[string]measured // by the path below the folder
}

type measured struct {
	Stamp    stamp
	Features features.RawFeatures
}

func newCache() *cache {
	program, _ := os.Executable() // without it the stamp is zero, and loadCache trusts nothing
	return &cache{Program: stampOf(program), Photos: map[string]measured{}}
}

// loadCache returns an empty cache if the file is missing, damaged or another
// binary's. The file ends in a hash of the rest.
func loadCache(path string) *cache {
	empty, old := newCache(), new(cache)
	data, err := os.ReadFile(path)
	end := len(data) - sha256.Size
	if err != nil || end < 0 || sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return empty
	}
	if gob.NewDecoder(bytes.NewReader(data)).Decode(old) != nil || old.Program != empty.Program || old.Program == (stamp{}) {
		return empty
	}
	return old
}

func (c *cache) save(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return replace.File(path, func(w io.Writer) error {
		hash := sha256.New()
		if err := gob.NewEncoder(io.MultiWriter(w, hash)).Encode(c); err != nil {
			return err
		}
		_, err := w.Write(hash.Sum(nil))
		return err
	})
}

// UserCache returns a file for PhotoFolder.Cache in the user's cache directory, or
// "" if there is no such directory.
func UserCache(folder string) string {
	dir, err := os.UserCacheDir()
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return ""
	}
	sum := sha256.Sum256([]byte(folder))
	return filepath.Join(dir, "cbirlab", fmt.Sprintf("photos-%x", sum[:12]))
}
