// Package report turns a table of results into the tables, figures and page of
// a result folder.
package report

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Report is what Write made of one run.
type Report struct {
	Dir      string
	Table    *table.Table
	Verdicts []claims.Result
	// Notes tell the user what was drawn or judged otherwise than asked.
	Notes []string

	manifest   *store.Manifest
	storedRuns int // of the folder's own config, of which Table may show a part
	digest     *digest
	pictures   []*picture
	tables     []paperTable
	claimNotes []string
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
	if err := store.WriteTables(dir, whole); err != nil {
		return nil, err
	}
	verdicts, notes, unjudged := claims.Judge(t)
	r := &Report{Dir: dir, Table: t, Verdicts: verdicts, manifest: m, storedRuns: whole.Config.Runs(), digest: newDigest(t)}
	if err := saveClaims(dir, verdicts); err != nil {
		return nil, err
	}
	err := save(dir,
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
	for _, f := range figure.All(t) {
		for _, note := range f.Notes() {
			r.Notes = append(r.Notes, f.Name+": "+note)
		}
		p, err := newPicture(f)
		if err != nil {
			return nil, err
		}
		if err := save(dir, p.files...); err != nil {
			return nil, err
		}
		r.pictures = append(r.pictures, p)
	}
	for _, tab := range figure.Tables(t) {
		for _, note := range tab.Notes {
			r.Notes = append(r.Notes, tab.Name+": "+note)
		}
		shown, files := newPaperTable(tab)
		if err := save(dir, files...); err != nil {
			return nil, err
		}
		r.tables = append(r.tables, shown)
	}
	r.Notes, r.claimNotes = append(r.Notes, notes...), notes
	if unjudged != nil {
		r.claimNotes = append(r.claimNotes, unjudged.Error())
	}
	if err := r.writePage(); err != nil {
		return nil, err
	}
	return r, unjudged
}

// SetClaims replaces the verdicts in claims.csv and on the page. It draws no figure again.
func (r *Report) SetClaims(verdicts []claims.Result) error {
	r.Verdicts = verdicts
	if err := saveClaims(r.Dir, verdicts); err != nil {
		return err
	}
	return r.writePage()
}

// saveClaims writes claims.csv. It writes readings.csv if the readings were judged,
// and otherwise removes it, since it would belong to other results.
func saveClaims(dir string, verdicts []claims.Result) error {
	if len(verdicts) > 0 && verdicts[0].Outcomes != nil {
		return save(dir, claimsFile(verdicts), file{store.ReadingsFile, func(w io.Writer) error { return claims.WriteReadingsCSV(w, verdicts) }})
	}
	if err := os.Remove(filepath.Join(dir, store.ReadingsFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return save(dir, claimsFile(verdicts))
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
		files = append(files, bytesFile(f.Name+".svg", []byte(f.SVG())))
	}
	return save(dir, files...)
}

func bytesFile(name string, content []byte) file {
	return file{name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	}}
}

func claimsFile(verdicts []claims.Result) file {
	return file{store.ClaimsFile, func(w io.Writer) error { return claims.WriteCSV(w, verdicts) }}
}

// save writes the files side by side.
func save(dir string, files ...file) error {
	var group errgroup.Group
	for _, f := range files {
		group.Go(func() error { return store.Save(dir, f.name, f.write) })
	}
	return group.Wait()
}
