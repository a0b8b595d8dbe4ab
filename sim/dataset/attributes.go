package dataset

import (
	"io"
	"math"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// Attributes holds the measured features of images, such as cost or year.
type Attributes struct {
	Images  []string // in the file's order
	Columns []Attribute
	// Summary says in one line what was read.
	Summary string
}

// Attribute is one named column, with a cell for each image.
type Attribute struct {
	Name string
	// Text holds the cells as written, and "" for a hole.
	Text []string
	// Numbers holds their values, and NaN for a hole. It is nil if some cell is
	// not a number; NotNumber then names the first such cell's file and line.
	Numbers   []float64
	NotNumber error
}

// ReadAttributes reads a column of images and any number of named columns.
func ReadAttributes(path string, format Format) (*Attributes, error) {
	return delimited.Read(path, format.options("", imageColumn), func(r *delimited.Reader) (*Attributes, error) {
		r.Header(func([]string) bool { return false }, imageColumn)
		image := r.Place(imageColumn)
		if image < 0 && (r.Names == nil || r.Names[0] != "" && delimited.ID.In(r.Names) != 0) {
			r.Refuse(`expected a header: "image", then a name for each attribute`)
			return nil, r.Err()
		}
		image, r.EveryColumn = max(image, 0), true
		a, cols := &Attributes{}, r.Others(image)
		checkNames(r, cols)
		for _, col := range cols {
			a.Columns = append(a.Columns, Attribute{Name: composed(r.Names[col])})
		}
		var images imageRows
		for r.Next() {
			images.read(r, image)
			checkLimit(r, len(images.ids)*len(cols), maxEntries, "value")
			for i, col := range cols {
				a.Columns[i].read(r, col)
			}
		}
		if err := images.check(r, image); err != nil {
			return nil, err
		}
		for _, id := range images.ids {
			a.Images = append(a.Images, composed(id))
		}
		a.Summary = r.Describe("%s, %s", delimited.Count(len(a.Images), "image"), delimited.Count(len(cols), "attribute"))
		return a, nil
	})
}

func (a *Attribute) read(r *delimited.Reader, col int) {
	cell := composed(r.Cell(col))
	x, ok := r.Number(col)
	if delimited.IsHole(cell) {
		cell, x = "", math.NaN()
	} else if !ok && a.NotNumber == nil {
		a.Numbers, a.NotNumber = nil, r.ErrorAt(r.Line, col, "%.40q is not a number", cell)
	}
	a.Text = append(a.Text, cell)
	if a.NotNumber == nil {
		a.Numbers = append(a.Numbers, x)
	}
}

// Write writes the attributes.
func (a *Attributes) Write(w io.Writer) error {
	out := delimited.NewWriter(w)
	out.Text("image")
	for _, column := range a.Columns {
		out.Text(column.Name)
	}
	out.End()
	for i, image := range a.Images {
		out.Text(image)
		for _, column := range a.Columns {
			if column.Numbers != nil {
				out.Float(column.Numbers[i])
			} else {
				out.Text(column.Text[i])
			}
		}
		out.End()
	}
	return out.Flush()
}
