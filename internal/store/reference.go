package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/internal/table"
)

// ReadReference reads a folder's config, manifest and trials.csv, which are all
// that a reference needs. The overrides in sets may change how it is shown.
func ReadReference(dir string, sets []string, studies []*config.Study) (*table.Table, *Manifest, error) {
	c, m, err := ReadDefinition(dir, sets, studies)
	if err != nil {
		return nil, nil, err
	}
	t, err := table.ReadTrials(filepath.Join(dir, TrialsFile), c)
	return t, m, err
}

// WriteReference stores the table as the reference in dir.
func WriteReference(dir string, t *table.Table, m *Manifest) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := WriteDefinition(dir, t.Config, m); err != nil {
		return err
	}
	return replace.File(filepath.Join(dir, TrialsFile), t.WithoutDetail().WriteTrials)
}

// UsableForReference returns an error unless dir is absent, empty, or a
// reference in a format that this build knows.
func UsableForReference(dir string) error {
	vacant, err := isVacant(dir)
	switch {
	case vacant || err != nil:
		return err
	case HasParts(dir):
		return fmt.Errorf("%s is the result folder of a run, not a reference", dir)
	}
	if _, err = readManifest(dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not empty and is not a reference (it has no %s)", dir, ManifestFile)
	}
	return err
}
