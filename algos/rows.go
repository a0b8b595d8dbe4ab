package algos

import "github.com/cbirlab/cbirlab/internal/kernel"

// A rowSet is what k-means needs of a table. There is one for each way to hold
// the rows: denseRows, packedRows, gramRows, observedRows and filledRows. Each
// chooses what its sums and centres look like. No method changes the rowSet, so
// workers can share one; spare and tile are a worker's own room to work in.
type rowSet interface {
	// add adds row i to a sum if sign is 1, and takes it out if sign is -1.
	add(sum []float64, i int, sign float32)
	// mean writes the centre of the size rows in sum.
	mean(centre []float32, sum []float64, size int, spare []float64)
	// row writes the centre of row i alone.
	row(centre []float32, i int, spare []float64)
	// prepare must be called between writing centres and measuring from them.
	prepare(c *centres)
	// distances sets out[c·len(rows) + r] to the distance from centre c to row
	// rows[r]. The number of rows is a multiple of kernel.Lanes.
	distances(out []float32, c *centres, rows []int32, tile []float32)
}

// A rowTable is a rowSet and its dimensions.
type rowTable struct {
	rowSet
	rows            int
	width, sumWidth int     // values in a centre and in a sum
	index           []int32 // 0 to rows-1, padded with the last
	// metric is set if distances takes any choice of rows, not only a block,
	// and agrees with metric.Between. k-means can then skip rows by bounds.
	metric Distance
}

const (
	blockRows = 480 // are measured at a time, so that their distances stay in cache
	tileRows  = 48  // suits the product kernel on every path
)

func paddedIndex(rows int, mem *scratch) []int32 {
	index := mem.i32.take(kernel.Pad(rows))
	for i := range index {
		index[i] = int32(min(i, rows-1))
	}
	return index
}

// block returns the rows of the block that starts at from.
func (t *rowTable) block(from int) []int32 { return t.index[from:min(from+blockRows, len(t.index))] }

// eights rounds up to a number of vectors that kernel.Transpose handles quickly.
func eights(n int) int { return (n + 7) &^ 7 }

// centres holds centres, or candidates for seeds, one to a row.
type centres struct {
	Matrix
	panels kernel.Panels
	terms  []distanceTerms
	shared sharedProducts // for filledRows
}

func (t *rowTable) newCentres(k int, mem *scratch) *centres {
	c := &centres{Matrix: Matrix{k, t.width, mem.f32.take(eights(k) * t.width)}, terms: make([]distanceTerms, k)}
	switch t.rowSet.(type) {
	case *packedRows, *gramRows: // read the centres where they lie
	default:
		c.panels.Data = mem.f32.take(kernel.Pad(k) * t.width)
	}
	return c
}

// load sets the centres to rows in the form that mean writes.
func (t *rowTable) load(c *centres, from *Matrix) {
	for p, v := range from.Data {
		c.Data[p] = notHole(v)
	}
	t.prepare(c)
}

func (c *centres) pack() {
	c.panels = kernel.Pack(c.panels.Data[:cap(c.panels.Data)], c.Data[:eights(c.Rows)*c.Cols], c.Cols)
}

func (c *centres) setTerms(d Distance) {
	for i := range c.Rows {
		c.terms[i] = d.terms(squaredLength(c.Row(i)), c.Cols)
	}
}

// byTiles has score fill the tile, row by row, for a few rows at a time, and
// gathers the results centre by centre as rowSet.distances does.
func (c *centres) byTiles(out []float32, rows []int32, tile []float32, score func(rows []int32)) {
	for from := 0; from < len(rows); from += tileRows {
		part := rows[from:min(from+tileRows, len(rows))]
		score(part)
		kernel.Transpose(out[from:], len(rows), tile, kernel.Pad(c.Rows), len(part), eights(c.Rows))
	}
}

// A rowBlock is room to measure one block of rows from k centres.
type rowBlock struct {
	dist, tile, best, second []float32
	labels                   []int32
}

func (t *rowTable) newBlock(k int, mem *scratch) rowBlock {
	n := len(t.block(0))
	return rowBlock{mem.f32.take(eights(k) * n), newTile(k, mem), mem.f32.take(n), mem.f32.take(n), mem.i32.take(n)}
}

func newTile(k int, mem *scratch) []float32 {
	return mem.f32.take(max(tileRows*kernel.Pad(k), 2*blockRows))
}

// rowTerms holds the distanceTerms of every row, padded, as kernel.Affine takes them.
type rowTerms struct{ scales, biases []float32 }

func newRowTerms(d Distance, squares []float64, cols int, mem *scratch) rowTerms {
	n := kernel.Pad(len(squares))
	r := rowTerms{mem.f32.take(n), mem.f32.take(n)}
	for i, square := range squares {
		t := d.terms(square, cols)
		r.scales[i], r.biases[i] = float32(t.scale), float32(t.bias)
	}
	return r
}

// from returns the terms of the rows from i on.
func (r rowTerms) from(i int32) rowTerms { return rowTerms{r.scales[i:], r.biases[i:]} }

// toDistances turns the dot products of n rows with each centre, which are
// stride apart in dots, into distances in out.
func (r rowTerms) toDistances(out []float32, n int, dots []float32, stride int, c *centres) {
	for i, t := range c.terms[:c.Rows] {
		kernel.Affine(out[i*n:][:n], dots[i*stride:], r.scales, r.biases, float32(-t.scale), float32(t.bias))
	}
}
