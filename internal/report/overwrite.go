package report

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
)

// Writable returns an error if a run of c into dir would replace a file that
// cbirlab did not write.
func Writable(dir string, c *config.Config) error {
	for _, name := range figure.Files(c) {
		path := filepath.Join(dir, name)
		if ours, err := figure.Wrote(path); !ours && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s was not written by cbirlab, and a figure would replace it; move it, or give the figure another name", path)
		}
	}
	return nil
}

// IndexWritable returns an error if dir has an index.html that WriteIndex did not write.
func IndexWritable(dir string) error {
	path := filepath.Join(dir, IndexFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !bytes.Contains(text, []byte("<title>"+indexTitle+"</title>")) {
		return fmt.Errorf("%s was not written by cbirlab; move it, or choose another folder with --out", path)
	}
	return err
}

// RemoveFigures removes from dir the figure files that cbirlab wrote, except those in keep.
func RemoveFigures(dir string, keep ...string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if slices.Contains(keep, e.Name()) {
			continue
		}
		path := filepath.Join(dir, e.Name())
		if ours, _ := figure.Wrote(path); ours { // a file that cannot be read stays
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
