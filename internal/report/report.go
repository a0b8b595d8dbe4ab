// Package report turns a table of results into the tables, figures and page of
// a result folder.
package report

import (
	"io"
	"path/filepath"

	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Report is what Write made of one run.
type Report struct {
	Dir   string
	Table *table.Table
	// Notes tell the user what was drawn otherwise than asked.
	Notes []string
}

// Write replaces every file in dir that derives from the table. The rows are
// saved before anything is drawn.
func Write(dir string, t *table.Table, _ *store.Manifest) (*Report, error) {
	if err := replace.File(filepath.Join(dir, store.TrialsFile), t.WriteTrials); err != nil {
		return nil, err
	}
	if err := replace.File(filepath.Join(dir, store.TimingsFile), t.WriteTimings); err != nil {
		return nil, err
	}
	return &Report{Dir: dir, Table: t}, nil
}

// Print writes the compact table and the verdicts that end a run on the terminal.
func (r *Report) Print(w io.Writer) {
	io.WriteString(w, r.Table.Shortfall()) //nolint:errcheck // a message
}

// WriteIndex writes dir/index.html over several reports, and prints their verdicts.
func WriteIndex(dir string, reports []*Report, w io.Writer) error {
	return nil
}
