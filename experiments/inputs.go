package experiments

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/cbirlab/cbirlab/internal/config"
)

// inputs holds what has been read from users' files, so that a sweep reads each
// file once.
type inputs struct {
	ctx      context.Context
	messages io.Writer // for progress, and for saying what was read
	workers  int
	begun    time.Time // before any file was read

	read sync.Map // by the key given to load
}

// load returns read's result, calling it once for each key. The key holds the
// path and every option that read uses.
func load[K comparable, T any](in *inputs, key K, read func() (T, error)) (T, error) {
	once, ok := in.read.Load(key)
	if !ok {
		once, _ = in.read.LoadOrStore(key, sync.OnceValues(read))
	}
	return once.(func() (T, error))()
}

// checkPlain refuses a pipe or a device before a read can hang on it. The readers
// report every other fault.
func checkPlain(c *config.Config) error {
	for _, path := range c.Inputs() {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s: %s is a pipe or a device; a run needs a file that it can read again", c.Source, path)
		}
	}
	return nil
}

// checkUnchanged returns an error if the data has been written to since it was
// first read. Its hash would then vouch for results made from something else.
func (in *inputs) checkUnchanged(c *config.Config) (changed error) {
	now := time.Now()
	for _, root := range c.Inputs() {
		_ = filepath.WalkDir(config.RealPath(root), func(path string, _ fs.DirEntry, _ error) error { // hashing reports what cannot be read
			if info, err := os.Stat(path); err == nil && info.ModTime().After(in.begun) && info.ModTime().Before(now) {
				changed = fmt.Errorf("%s changed while it was being read; run again once it is complete", path)
			}
			return changed
		})
	}
	return changed
}
