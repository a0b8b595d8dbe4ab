package experiments

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/cbirlab/cbirlab/internal/config"
)

// checkPlain refuses a pipe or a device before a read can hang on it. The readers
// report every other fault.
func checkPlain(c *config.Config) error {
	for _, input := range c.Inputs() {
		if info, err := os.Stat(input.Path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
			return fmt.Errorf("%s: %s is a pipe or a device; a run needs a file that it can read again", c.Source, input.Path)
		}
	}
	return nil
}

// checkUnchanged returns an error if the data has been written to since it was
// first read. Its hash would then vouch for results made from something else.
func (p *Plan) checkUnchanged() (changed error) {
	now := time.Now()
	for _, input := range p.Config.Inputs() {
		_ = filepath.WalkDir(config.RealPath(input.Path), func(path string, _ fs.DirEntry, _ error) error { // hashing reports what cannot be read
			if info, err := os.Stat(path); err == nil && info.ModTime().After(p.begun) && info.ModTime().Before(now) {
				changed = fmt.Errorf("%s changed while it was being read; run again once it is complete", path)
			}
			return changed
		})
	}
	return changed
}
