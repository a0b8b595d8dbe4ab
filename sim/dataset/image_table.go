package dataset

import (
	"io"
	"slices"
	"strconv"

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
	// Summary says what was read, in one line for each file.
	Summary string
}

// ReadImageTable reads the column image, and perhaps database and concept. Every
// other column of numbers is a feature, and is kept as it is.
func ReadImageTable(path string, format Format) (*ImageTable, error) {
	return readImageTable(path, format, true)
}

// readImageTable leaves the features out unless withFeatures is set. A table of
// concepts or databases alone then needs no ids either: they are its rows, from 0.
func readImageTable(path string, format Format, withFeatures bool) (*ImageTable, error) {
	options := format.options(columnsFlag, imageColumn, databaseColumn, conceptColumn, featureColumn)
	return delimited.Read(path, options, func(r *delimited.Reader) (*ImageTable, error) {
		at := placeImageColumns(r, withFeatures)
		if r.Err() != nil {
			return nil, r.Err()
		}
		r.NoteUnused(append([]int{at.image, at.database, at.concept}, at.features...)...)
		t := &ImageTable{}
		var images imageRows
		var databases, concepts idSet
		var inDatabase []int
		values := newFeatureReader(r, at.features)
		for r.Next() {
			if at.image >= 0 {
				images.read(r, at.image)
			} else {
				images.ids = append(images.ids, strconv.Itoa(len(images.ids)))
			}
			at.remarks.check(r)
			if at.database >= 0 {
				inDatabase = append(inDatabase, int(databases.read(r, at.database)))
			} else {
				inDatabase = append(inDatabase, int(databases.add(OneDatabase)))
			}
			if at.concept >= 0 {
				t.Concept = append(t.Concept, int(concepts.readWord(r, at.concept)))
			}
			values.read(r)
		}
		if err := images.check(r, at.image); err != nil {
			return nil, err
		}
		t.Images, t.Databases, t.Features = images.ids, databases.renumber(inDatabase), values.names(r.Names)
		if arePhotoFeatures(t.Features) {
			t.Features = features.ImageFeatureNames()
		}
		t.Corpus = &retrieval.Corpus{Features: values.matrix(), Database: inDatabase, Databases: len(t.Databases)}
		labels := "no concepts"
		if at.concept >= 0 {
			t.Concepts = concepts.renumber(t.Concept)
			labels = delimited.Count(len(t.Concepts), "concept")
		}
		if withFeatures {
			labels = delimited.Count(len(t.Features), "feature") + ", " + labels
		}
		t.Summary = r.Describe("%s in %s, %s", delimited.Count(len(t.Images), "image"), delimited.Count(len(t.Databases), "database"), labels)
		return t, nil
	})
}

// imageColumns gives the places of an image table's columns, or -1.
type imageColumns struct {
	image, database, concept int
	features                 []int
	remarks                  remarks
}

func placeImageColumns(r *delimited.Reader, withFeatures bool) (at imageColumns) {
	r.Header(func(first []string) bool {
		last := len(first) - 1
		endsInName := delimited.IsText(first[last]) && !isList(first[last]) && (withFeatures || r.Any(1, last, delimited.IsNumber))
		return conceptColumn.In(first) >= 0 || endsInName && !r.StartsWithID()
	}, imageColumn, databaseColumn)
	at = imageColumns{image: r.Place(imageColumn), database: r.Place(databaseColumn), concept: r.Place(conceptColumn)}
	guessesImage := at.image < 0 && !r.Told(imageColumn)
	if guessesImage {
		at.image = firstIDs(r) // the ids may have any name, or none, if they come first
	}
	if r.Names == nil && len(r.Places(imageColumn))+len(r.Places(databaseColumn))+len(r.Places(featureColumn)) == 0 {
		if r.Width() > 1 && !r.Told(databaseColumn) && !holdsFractions(r, 1) {
			at.database = 1
		}
		if !r.Told(conceptColumn) && r.AllText(0, 2) && !r.Any(0, 2, isList) {
			at.concept = 2
		}
	}
	others := r.Others(at.image, at.database, at.concept)
	numbers, remarks := withoutRemarks(r, others, delimited.IsHole)
	plain := plainFeatures(r, numbers)
	switch {
	case r.Matrix:
		r.Fail(-1, "a Matrix Market file has no ids or databases, and so cannot be an image table")
	case !withFeatures && len(others) == 0 && (at.image < 0 || at.image == at.database || at.image == at.concept):
		at.image = -1
	case at.image < 0 || at.image == at.database || at.image == at.concept:
		r.Refuse("expected the column image, perhaps database and concept, and then one for each feature; no column is named for the image",
			"Say which it is, as in "+r.Example([]delimited.Column{imageColumn}, []int{-1}, at.database, at.concept)+" (data.columns).")
	case !withFeatures:
	case guessesImage && (holdsFractions(r, at.image) || r.Any(0, at.image, isList)):
		r.Refuse(r.Label(at.image)+" seems to hold a feature, and no column is named for the image",
			"Add a column of ids, or give a file of features alone as data.vectors (--vectors).",
			"If these are the ids, say so with --columns image="+r.Spell(at.image)+" (data.columns).")
	case len(others) == 0:
	case r.Told(featureColumn):
		at.features = r.Places(featureColumn)
	case len(numbers) == 0:
		r.Refuse("expected the column image, perhaps database and concept, and then one for each feature; there is no feature",
			"Give the features in data.vectors (--vectors), or do without them by --columns feature=none (data.columns).")
	case len(plain) < len(numbers):
		odd := 0
		for odd < len(plain) && plain[odd] == numbers[odd] {
			odd++
		}
		r.Refuse(r.Label(numbers[odd])+" does not seem to hold a feature", "Say which columns do, as in --columns feature="+r.Spell(plain...)+" (data.columns).")
	default:
		at.features, at.remarks, r.EveryColumn = numbers, remarks, true
	}
	if r.Names != nil {
		checkNames(r, at.features)
		inPhotoOrder(r.Names, at.features)
	}
	return at
}

// arePhotoFeatures reports whether names are those of photos' features, in order.
func arePhotoFeatures(names []string) bool {
	return slices.EqualFunc(names, features.ImageFeatureNames(), func(a, b string) bool { return delimited.Fold(a) == delimited.Fold(b) })
}

// inPhotoOrder puts the columns of photos' features in their usual order, which
// matters to Eq. 7-9. It leaves any other columns as they are.
func inPhotoOrder(header []string, cols []int) {
	usual := features.ImageFeatureNames()
	if len(cols) != len(usual) {
		return
	}
	var places []int
	for _, name := range usual {
		i := slices.IndexFunc(cols, func(col int) bool { return delimited.Fold(header[col]) == delimited.Fold(name) })
		if i < 0 {
			return
		}
		places = append(places, cols[i])
	}
	copy(cols, places)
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
