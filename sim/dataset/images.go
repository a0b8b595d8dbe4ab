package dataset

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// ImageFiles names the files of a collection of images. One of Table, Vectors and
// Trace is enough.
type ImageFiles struct {
	// Table is an image table. Without it all images are in one database, and their
	// ids are the rows of Vectors, from 0, or else those that the traces name.
	Table string
	// Vectors holds the features, as ReadVectors takes them, with a row for each row
	// of Table. The table's own features are then not read.
	Vectors string
	// Trace is a query log, and Test a second one to test on.
	Trace, Test string

	// Columns is for the table, TraceColumns for both traces, and Encoding for all.
	// Format describes them.
	Columns, TraceColumns, Encoding string
	// Times asks for the times of Trace's queries, and leaves them unmerged.
	Times bool
	// Map is passed to ReadVectors.
	Map bool
}

// Images is a collection with its query logs. Without features, those of its corpus
// have no columns.
type Images struct {
	*ImageTable
	Trace, Test *QueryLog // nil if they were not given
}

// OneDatabase is the database of images that have been given none.
const OneDatabase = "all"

// ReadImages reads a collection's files into one numbering of its images.
func ReadImages(files ImageFiles) (*Images, error) {
	if files.Table+files.Vectors+files.Trace == "" {
		return nil, errors.New("a collection of images needs a table, vectors or a trace")
	}
	table, err := files.readTable()
	if err != nil {
		return nil, err
	}
	if files.Trace+files.Test == "" && len(table.Features) == 0 {
		return nil, fmt.Errorf("%s has no features, so there is nothing to rank by; give them in data.vectors (--vectors), or give a log in data.trace (--trace)", files.Table)
	}
	ids := new(traceIDs)
	if table != nil && files.Trace+files.Test != "" {
		ids = knownImages(table.Images)
	}
	format := Format{files.TraceColumns, files.Encoding}
	var traces [2]*traceFile
	for i, path := range []string{files.Trace, files.Test} {
		if path == "" {
			continue
		}
		traces[i], err = readTraceFile(path, format, ids, files.Times && i == 0)
		if err != nil {
			return nil, err
		}
		// No image of the vectors can have been deleted, for the later ones would have moved up.
		if f := traces[i]; f.skipped > 0 && files.Vectors != "" && idsAreRows(table.Images) {
			return nil, f.ErrorAt(f.firstSkipped.Line, f.image, "image %.80q is no row of %s, whose rows run from 0 to %d; if the log names its images in another way, list them in a table, in the order of the vectors",
				f.firstSkipped.Cells[0], files.Vectors, len(table.Images)-1)
		}
	}
	if traces[0] != nil && traces[1] != nil {
		if err := traces[1].checkApart(traces[0]); err != nil {
			return nil, err
		}
	}
	var rank []int32
	if table == nil {
		var names []string
		names, rank = ids.found.sorted()
		table = inOneDatabase(names, algos.NewMatrix(len(names), 0))
		table.Summary = fmt.Sprintf("no image table: the %s of the trace, in one database and with no features", delimited.Count(len(names), "image"))
	}
	return &Images{table, traces[0].log(rank, len(table.Images)), traces[1].log(rank, len(table.Images))}, nil
}

// readTable returns nil if there is neither a table nor vectors.
func (files ImageFiles) readTable() (t *ImageTable, err error) {
	if files.Table != "" {
		t, err = readImageTable(files.Table, Format{files.Columns, files.Encoding}, files.Vectors == "")
	}
	if err != nil || files.Vectors == "" {
		return t, err
	}
	vectors, err := ReadVectors(files.Vectors, files.Map)
	if err != nil {
		return nil, err
	}
	summary := fmt.Sprintf("%s: %s of %s", files.Vectors, delimited.Count(vectors.Rows, "vector"), delimited.Count(vectors.Cols, "value"))
	switch {
	case t == nil:
		ids := make([]string, vectors.Rows)
		for i := range ids {
			ids[i] = strconv.Itoa(i)
		}
		t = inOneDatabase(ids, vectors)
		t.Summary = summary + "; their ids are the rows, from 0"
	case len(t.Images) != vectors.Rows:
		return nil, fmt.Errorf("%s has %s and %s has %s; they must match row by row", files.Vectors,
			delimited.Count(vectors.Rows, "vector"), files.Table, delimited.Count(len(t.Images), "image"))
	default:
		t.Corpus.Features, t.Features, t.Summary = vectors, NumberedIDs("f", vectors.Cols), t.Summary+"\n"+summary
	}
	return t, nil
}

func idsAreRows(ids []string) bool {
	for i, id := range ids {
		if id != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

func inOneDatabase(ids []string, features *algos.Matrix) *ImageTable {
	return &ImageTable{Images: ids, Databases: []string{OneDatabase}, Features: NumberedIDs("f", features.Cols),
		Corpus: &retrieval.Corpus{Features: features, Database: make([]int, len(ids)), Databases: 1}}
}
