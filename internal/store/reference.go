package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// ReadReference reads a folder's config, manifest and trials.csv, which are all
// that a reference needs, and its left-out values and timings if it has them. The overrides in sets may change how it is shown.
func ReadReference(dir string, sets []string, studies []*config.Study) (*table.Table, *Manifest, error) {
	c, m, err := ReadDefinition(dir, sets, studies)
	if err != nil {
		return nil, nil, err
	}
	present := map[string]bool{}
	for _, name := range runTables {
		path := filepath.Join(dir, name)
		rows, err := countRows(path)
		want, listed := m.Rows[name]
		switch {
		case errors.Is(err, fs.ErrNotExist) && name != TrialsFile && !listed:
			continue
		case errors.Is(err, fs.ErrNotExist) && listed:
			return nil, nil, fmt.Errorf("%s is missing, though the manifest lists it", path)
		case err != nil:
			return nil, nil, err
		case rows < want:
			return nil, nil, fmt.Errorf("%s is cut short: it has %d of its %d rows", path, rows, want)
		}
		present[name] = true
	}
	t, err := table.ReadTrials(filepath.Join(dir, TrialsFile), c)
	if err == nil && present[LeftOutFile] {
		err = t.ReadLeftOut(filepath.Join(dir, LeftOutFile))
	}
	if err == nil && present[TimingsFile] {
		err = t.ReadTimings(filepath.Join(dir, TimingsFile))
	}
	return t, m, err
}

// WriteReference stores the table as the reference in dir.
func WriteReference(dir string, t *table.Table, m *Manifest) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if err := WriteDefinition(dir, t.Config, m); err != nil { // so that the folder is ours, even if the rest fails
		return err
	}
	// Timings differ from run to run, so they are kept only for a figure or claim.
	if err := writeTables(dir, t.WithoutDetail(), t.ShowsSeconds()); err != nil {
		return err
	}
	counted := *m
	counted.Rows = map[string]int{}
	for _, name := range runTables {
		if rows, err := countRows(filepath.Join(dir, name)); err == nil {
			counted.Rows[name] = rows
		}
	}
	return WriteDefinition(dir, t.Config, &counted)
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
	_, err = readManifest(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is not empty and is not a reference (it has no %s)", dir, ManifestFile)
	}
	return err
}
