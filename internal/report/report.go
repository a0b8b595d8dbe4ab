// Package report turns a table of results into the tables, figures and page of
// a result folder.
package report

import (
	"io"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Report is what Write made of one run.
type Report struct {
	Dir   string
	Table *table.Table
	// Notes tell the user what was drawn or judged otherwise than asked.
	Notes []string

	digest *digest
	page   *page
}

// file is one file of a result folder.
type file struct {
	name  string
	write func(io.Writer) error
}

// Write saves the rows of whole in dir, and then replaces every file that derives
// from t, which is whole or a part of it. It removes the figures of other configs;
// see Writable. A claim that selects no rows is an error, which comes after all is
// written.
func Write(dir string, whole, t *table.Table, m *store.Manifest) (*Report, error) {
	if !whole.FromTrials { // that file is then the source, and has no timings
		if err := save(dir, file{store.TrialsFile, whole.WriteTrials}, file{store.TimingsFile, whole.WriteTimings}); err != nil {
			return nil, err
		}
	}
	r := &Report{Dir: dir, Table: t, digest: newDigest(t)}
	verdicts, notes, unjudged := claims.Judge(t)
	err := save(dir, claimsFile(verdicts),
		file{store.SummaryFile, func(w io.Writer) error { return stats.WriteSummary(w, t) }},
		file{store.ComparisonsFile, func(w io.Writer) error {
			return stats.WriteComparisons(w, t, r.digest.watch(stats.Comparisons(t)))
		}})
	if err != nil {
		return nil, err
	}

	if err := RemoveFigures(dir, figure.Files(t.Config)...); err != nil {
		return nil, err
	}
	figures := figure.All(t)
	for _, f := range figures {
		for _, note := range f.Notes() {
			r.Notes = append(r.Notes, f.Name+": "+note)
		}
		if err := save(dir, figureFiles(f, figure.Formats)...); err != nil {
			return nil, err
		}
	}
	r.Notes = append(r.Notes, notes...)
	if unjudged != nil {
		notes = append(notes, unjudged.Error())
	}
	r.page = r.newPage(m, figures, verdicts, slices.Concat(t.Config.Notes, notes))
	if err := save(dir, pageFile(store.PageFile, "report", r.page)); err != nil {
		return nil, err
	}
	return r, unjudged
}

// WriteSmall writes only what is kept with a reference: claims.csv, and the figures as SVG.
func WriteSmall(dir string, t *table.Table) error {
	verdicts, _, err := claims.Judge(t)
	if err != nil {
		return err
	}
	if err := RemoveFigures(dir); err != nil {
		return err
	}
	files := []file{claimsFile(verdicts)}
	for _, f := range figure.All(t) {
		files = append(files, figureFiles(f, figure.Formats[:1])...)
	}
	return save(dir, files...)
}

func figureFiles(f *figure.Figure, formats []figure.Format) []file {
	files := make([]file, len(formats))
	for i, format := range formats {
		files[i] = file{f.Name + format.Extension, func(w io.Writer) error { return format.Write(f, w) }}
	}
	return files
}

func claimsFile(verdicts []claims.Result) file {
	return file{store.ClaimsFile, func(w io.Writer) error { return claims.WriteCSV(w, verdicts) }}
}

// save writes the files side by side.
func save(dir string, files ...file) error {
	var group errgroup.Group
	for _, f := range files {
		group.Go(func() error { return replace.File(filepath.Join(dir, f.name), f.write) })
	}
	return group.Wait()
}
