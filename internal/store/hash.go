package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/cbirlab/cbirlab/internal/cache"
	"github.com/cbirlab/cbirlab/internal/config"
)

// Build returns the SHA-256 of this executable, to which stored trials are tied.
// Reading it would be a tenth of a short run, so the hash is kept in the cache, which
// gives it back only to the very file that saved it.
var Build = sync.OnceValues(func() (string, error) {
	kept := cache.Path("build", "/")
	if hash := cache.Load[string](kept); hash != "" {
		return hash, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	hash, err := hashPath(path)
	if err == nil {
		cache.Save(kept, hash)
	}
	return hash, err
})

// hashPath returns the SHA-256 of a file, or of the names and contents of the
// files in a folder. Hidden files do not count.
func hashPath(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case info.IsDir():
		return hashFolder(path, map[string]bool{})
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is a pipe or a device; a run needs a file that it can read again", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}

// hashFolder skips the folders in seen, since links can loop.
func hashFolder(dir string, seen map[string]bool) (string, error) {
	seen[config.RealPath(dir)] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	for _, entry := range entries {
		name, path := entry.Name(), filepath.Join(dir, entry.Name())
		var sum string
		switch info, broken := os.Stat(path); {
		case broken != nil || strings.HasPrefix(name, ".") || name == "__pycache__":
		case info.Mode().IsRegular():
			sum, err = hashPath(path)
		case info.IsDir() && !seen[config.RealPath(path)]:
			sum, err = hashFolder(path, seen)
		}
		if err != nil {
			return "", err
		}
		if sum != "" {
			fmt.Fprintf(h, "%q %s\n", name, sum)
		}
	}
	return hex.EncodeToString(h.Sum(nil)), nil
}
