package dataset

import (
	"io"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/delimited"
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
	Corpus   *retrieval.Corpus
	// Summary says in one line what was read.
	Summary string
}

// ReadImageTable reads the columns image, database and perhaps concept. Every
// other column is a feature, which is never negative. Each row is divided by
// its sum.
func ReadImageTable(path string) (*ImageTable, error) {
	return delimited.Read(path, func(r *delimited.Reader) (*ImageTable, error) {
		t := &ImageTable{}
		image, database, concept, cols := imageTableHeader(r)
		cols, remarks := withoutRemarks(r, cols, delimited.IsHole)
		if t.nameFeatures(r.Names, cols); len(cols) == 0 {
			r.Fail(-1, "expected the columns image, database, perhaps concept, and then one for each feature")
		}
		var images imageRows
		var databases, concepts idSet
		var chunks [][]float32 // so that growing copies nothing
		var inDatabase []int
		for n := 0; r.Next(); n++ {
			images.read(r, image, len(cols))
			remarks.check(r)
			inDatabase = append(inDatabase, int(databases.read(r, database)))
			if concept >= 0 {
				t.Concept = append(t.Concept, int(concepts.readWord(r, concept)))
			}
			if perChunk := entryChunk/len(cols) + 1; n%perChunk == 0 {
				chunks = append(chunks, make([]float32, 0, min(n, perChunk)*len(cols)))
			}
			chunks[len(chunks)-1] = appendFeatures(chunks[len(chunks)-1], r, cols)
		}
		if err := images.check(r, image); err != nil {
			return nil, err
		}
		t.Images, t.Databases = images.ids, databases.renumber(inDatabase)
		t.Corpus = &retrieval.Corpus{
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

// imageTableHeader returns the places of the columns; concept is -1 if there is
// none.
func imageTableHeader(r *delimited.Reader) (image, database, concept int, features []int) {
	if r.Seek(imageColumn, databaseColumn) || r.Seek(databaseColumn) {
		r.TakeHeader()
		// The ids may have any name, or none, if they come first.
		image, database, concept = max(r.Place(imageColumn), 0), r.Place(databaseColumn), r.Place(conceptColumn)
		if image == 0 && r.Names[0] == "" && idColumn.In(r.Names) == 1 {
			image = 1
		}
		if image == database || image == concept {
			return 0, 0, 0, nil
		}
		return image, database, concept, namedColumns(r, image, database, concept)
	}
	r.SkipTitles()
	first := r.Head[0].Cells
	if r.Line, database, concept = r.Head[0].Line, 1, -1; r.AllText(0, 2) {
		concept = 2
	}
	// Names that are not known would leave it open which columns are features.
	if imageColumn.In(first) < 0 && delimited.IsNumber(first[len(first)-1]) {
		for col := max(database, concept) + 1; col < len(first); col++ {
			features = append(features, col)
		}
	}
	return image, database, concept, features
}

// nameFeatures takes the features' names from the header, if there is one. The
// order of features matters to Eq. 7-9, so those of photos are put in theirs.
func (t *ImageTable) nameFeatures(header []string, cols []int) {
	if t.Features = NumberedIDs("f", len(cols)); header == nil {
		return
	}
	for i, col := range cols {
		t.Features[i] = header[col]
	}
	usual, places := features.ImageFeatureNames(), []int{}
	for _, name := range usual {
		if i := slices.IndexFunc(t.Features, func(f string) bool { return delimited.Fold(f) == delimited.Fold(name) }); i >= 0 {
			places = append(places, cols[i])
		}
	}
	if len(places) == len(usual) && len(cols) == len(usual) {
		t.Features = usual
		copy(cols, places)
	}
}

// appendFeatures appends the current row's features, divided by their sum.
func appendFeatures(data []float32, r *delimited.Reader, cols []int) []float32 {
	from, sum := len(data), 0.0
	for _, col := range cols {
		x, ok := r.Number(col)
		if !ok || x < 0 {
			r.Fail(col, "%.40q is not a number of 0 or more, as a feature must be", r.Cell(col))
		}
		data = append(data, float32(x))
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
