package sim

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

var (
	databaseColumn = delimited.Column{"database", "db"}
	conceptColumn  = delimited.Column{"concept"}
)

// ImageTable is a corpus with the names that its user knows.
type ImageTable struct {
	Images    []string // an id for each row of the corpus, in the file's order
	Databases []string // in natural order (d2 before d10)
	Features  []string // a name for each column
	// Concept gives each image's index in Concepts. Both are nil if the table
	// has no concepts.
	Concept  []int
	Concepts []string
	Corpus   *algos.Corpus
	// Summary says in one line what was read.
	Summary string
}

// ReadImageTable reads the columns image, database and perhaps concept. Every
// other column is a feature, which is never negative. Each row is divided by
// its sum.
func ReadImageTable(path string) (*ImageTable, error) {
	return delimited.Read(path, func(r *delimited.Reader) (*ImageTable, error) {
		t := &ImageTable{}
		image, database, concept, cols := t.readHeader(r)
		var images uniqueImages
		var databases, concepts idSet
		var chunks [][]float32 // so that growing copies nothing
		var inDatabase []int
		for n := 0; r.Next(); n++ {
			images.read(r, image, len(cols))
			inDatabase = append(inDatabase, int(databases.read(r, database)))
			if concept >= 0 {
				t.Concept = append(t.Concept, int(concepts.read(r, concept)))
			}
			if perChunk := entryChunk/len(cols) + 1; n%perChunk == 0 {
				chunks = append(chunks, make([]float32, 0, perChunk*len(cols)))
			}
			chunks[len(chunks)-1] = appendFeatures(chunks[len(chunks)-1], r, cols)
		}
		if t.Images = images.names; r.Err() != nil || len(t.Images) == 0 {
			return nil, r.ErrorAt(0, -1, "found no images")
		}
		t.Databases = databases.renumber(inDatabase)
		t.Corpus = &algos.Corpus{
			Features: &algos.Matrix{Rows: len(t.Images), Cols: len(cols), Data: slices.Concat(chunks...)},
			Database: inDatabase, Databases: len(t.Databases),
		}
		labels := "no concepts"
		if concept >= 0 {
			t.Concepts = concepts.renumber(t.Concept)
			labels = delimited.Count(len(t.Concepts), "concept")
		}
		t.Summary = r.Describe("%s in %s, %s, %s", delimited.Count(len(t.Images), "image"),
			delimited.Count(len(t.Databases), "database"), delimited.Count(len(cols), "feature"), labels)
		return t, nil
	})
}

// readHeader names the features, and returns the places of all columns.
func (t *ImageTable) readHeader(r *delimited.Reader) (image, database, concept int, features []int) {
	at := r.Find(imageColumn, databaseColumn)
	if at == nil {
		// An id column may have any name, or none, if it comes first.
		if at = r.Find(databaseColumn); at != nil && at[0] > 0 {
			at = []int{0, at[0]}
		} else {
			at = nil
		}
	}
	if at != nil {
		image, database, concept = at[0], at[1], r.Place(conceptColumn)
		features = namedColumns(r, image, database, concept)
		for _, col := range features {
			t.Features = append(t.Features, r.Names[col])
		}
	} else if r.Names == nil {
		r.SkipTitles()
		first := r.Head[0]
		if r.Line, database, concept = first.Line, 1, -1; len(first.Cells) > 2 && delimited.IsText(first.Cells[2]) {
			concept = 2
		}
		for col := max(database, concept) + 1; col < len(first.Cells); col++ {
			features = append(features, col)
		}
		if t.Features = NumberedIDs("f", len(features)); !delimited.IsNumber(first.Cells[len(first.Cells)-1]) {
			features = nil
		}
	}
	if len(features) == 0 {
		r.Fail(-1, "expected the columns image, database, perhaps concept, and then one for each feature")
	}
	return image, database, concept, features
}

// appendFeatures appends the current row's features, divided by their sum.
func appendFeatures(data []float32, r *delimited.Reader, cols []int) []float32 {
	from, sum := len(data), 0.0
	for _, col := range cols {
		x, ok := r.Number(col)
		if !ok || x < 0 {
			r.Fail(col, "%.40q is no feature, which is a number of 0 or more; every column but image, database and concept is one", r.Cell(col))
		}
		data = append(data, float32(math.Abs(x))) // never -0
		sum += float64(float32(x))
	}
	// A row that sums to 1 but for rounding stays, so a table reads back exactly.
	if sum > 0 && math.Abs(sum-1) > 1e-6 {
		for i, x := range data[from:] {
			data[from+i] = float32(float64(x) / sum)
		}
	}
	return data
}

// namedColumns returns the header's columns but those taken and those of row
// names. It fails if two have one name.
func namedColumns(r *delimited.Reader, taken ...int) []int {
	var cols []int
	seen := map[string]int{}
	for col, name := range r.Names {
		if slices.Contains(taken, col) || name == "" && col < slices.Max(taken) {
			continue
		}
		if other, ok := seen[strings.ToLower(name)]; ok {
			r.Fail(col, "column %d has the same name", other+1)
		} else if name == "" {
			r.Fail(col, "the column has no name")
		}
		seen[strings.ToLower(name)], cols = col, append(cols, col)
	}
	return cols
}

// uniqueImages reads a column in which each image stands once.
type uniqueImages struct {
	idSet
	lines []int
}

// read adds the image of the current row, which has so many values.
func (u *uniqueImages) read(r *delimited.Reader, col, values int) {
	if i := int(u.idSet.read(r, col)); i < len(u.lines) {
		r.Fail(col, "image %.80q is also on line %d; give each image one row and an id of its own", u.names[i], u.lines[i])
	}
	if u.lines = append(u.lines, r.Line); len(u.lines)*values > maxEntries {
		r.Fail(-1, "more than the limit of %s", delimited.Count(maxEntries, "value"))
	}
}

// Write writes the table.
func (t *ImageTable) Write(w io.Writer) error {
	out := delimited.NewWriter(w)
	out.Text("image")
	out.Text("database")
	if t.Concept != nil {
		out.Text("concept")
	}
	out.Header(t.Features...)
	for i, image := range t.Images {
		out.Text(image)
		out.Text(t.Databases[t.Corpus.Database[i]])
		if t.Concept != nil {
			out.Text(t.Concepts[t.Concept[i]])
		}
		for _, x := range t.Corpus.Features.Row(i) {
			out.Float32(x)
		}
		out.End()
	}
	return out.Flush()
}
