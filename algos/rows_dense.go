package algos

import (
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

// denseRows are the rows of a matrix, read where they lie.
type denseRows struct {
	*Matrix
	distance Distance
	terms    rowTerms
}

func rowSquares(m *Matrix, mem *scratch) []float64 {
	squares := mem.f64.take(m.Rows)
	for i := range squares {
		squares[i] = squaredLength(m.Row(i))
	}
	return squares
}

// denseTable returns the table of m, whose rowSquares are given.
func denseTable(m *Matrix, squares []float64, o ClusterOptions, mem *scratch) *rowTable {
	// Rows that lie close together far from the origin, such as years, differ by
	// less than a product in float32 resolves. filledRows measures them from their mean.
	sum, mean, total := mem.f64.take(m.Cols), &Matrix{1, m.Cols, mem.f32.take(m.Cols)}, 0.0
	for i, square := range squares {
		kernel.Add(sum, m.Row(i), 1)
		total += square
	}
	kernel.Scale(mean.Data, sum, 1/float64(m.Rows))
	if squaredLength(mean.Data) > 0.999*total/float64(m.Rows) {
		return sparseFilledTable(Observed(m), filling{shared: mean}, o, mem)
	}
	rows := &denseRows{m, o.Distance, newRowTerms(o.Distance, squares, m.Cols, mem)}
	return &rowTable{rows, m.Rows, m.Cols, m.Cols, paddedIndex(m.Rows, mem), o.Distance}
}

func (d *denseRows) add(sum []float64, i int, sign float32) { kernel.Add(sum, d.Row(i), sign) }

func (d *denseRows) mean(centre []float32, sum []float64, size int, _ []float64) {
	kernel.Scale(centre, sum, 1/float64(size))
}

func (d *denseRows) row(centre []float32, i int, _ []float64) { copy(centre, d.Row(i)) }

func (d *denseRows) prepare(c *centres) {
	c.pack()
	c.setTerms(d.distance)
}

func (d *denseRows) distances(out []float32, c *centres, rows []int32, tile []float32) {
	c.byTiles(out, rows, tile, func(rows []int32) { kernel.Product(tile, kernel.Pad(c.Rows), d.Data, rows, c.panels) })
	terms := rowTerms{tile[:len(rows)], tile[len(rows):]}
	for r, i := range rows {
		terms.scales[r], terms.biases[r] = d.terms.scales[i], d.terms.biases[i]
	}
	terms.toDistances(out, len(rows), out, len(rows), c)
}

// fastest returns t, or the same rows in a form that repays its making over
// o.Restarts runs. The costs are rough cycles for each row. They depend on the
// shape alone, so that every machine makes the same choice.
func (d *denseRows) fastest(t *rowTable, o ClusterOptions, mem *scratch) *rowTable {
	const gramLimit, packedLimit, iterations = 2048, 1 << 20, 6 // in rows, cells and a typical run
	direct := o.Restarts * o.K * d.Cols * (greedyTrials(o.K) + iterations) / 16
	gram := d.Rows * (d.Cols + 24*o.Restarts) / 32
	switch {
	case d.Rows <= max(gramLimit, 3*d.Cols) && gram < direct: // small, or at most three times the data
		return d.packed(t, o.K, mem).gram(o.Workers, mem)
	case len(d.Data) <= packedLimit:
		return d.packed(t, o.K, mem)
	}
	return t
}

// packedRows keep a second copy of a small matrix in panels. The lanes then
// hold rows and not centres, and none is wasted when k is small.
type packedRows struct {
	*denseRows
	panels   kernel.Panels
	counting []int32 // 0, 1, 2 and so on, for as many centres as there can be
}

func (d *denseRows) packed(t *rowTable, k int, mem *scratch) *rowTable {
	panels := kernel.Pack(mem.f32.take(len(t.index)*d.Cols), d.Data, d.Cols)
	rows := &packedRows{d, panels, paddedIndex(max(d.Rows, restartBatch*greedyTrials(k)), mem)}
	return &rowTable{rows, t.rows, t.width, t.sumWidth, t.index, ""}
}

func (p *packedRows) prepare(c *centres) { c.setTerms(p.distance) }

// span returns the panels of n rows from the one given.
func (p *packedRows) span(from, n int) kernel.Panels {
	return kernel.Panels{Depth: p.Cols, Data: p.panels.Data[from*p.Cols:][:n*p.Cols]}
}

func (p *packedRows) distances(out []float32, c *centres, rows []int32, _ []float32) {
	kernel.Product(out, len(rows), c.Data, p.counting[:c.Rows], p.span(int(rows[0]), len(rows)))
	p.terms.from(rows[0]).toDistances(out, len(rows), out, len(rows), c)
}

// gramRows stand for each row by its dot products with all the rows. The mean
// of such rows is then a centre's products with all the rows, so that no product
// is ever taken twice. The last Lanes columns start with the squared length.
type gramRows struct {
	*denseRows
	products *Matrix
	square   int // that column
}

// gram returns the gramRows of a table of packedRows.
func (t *rowTable) gram(workers int, mem *scratch) *rowTable {
	p, n := t.rowSet.(*packedRows), len(t.index)
	stride := n + kernel.Lanes
	g := &Matrix{n, stride, mem.f32.take(n * stride)}
	// Each band of columns is computed from the diagonal down, and mirrored.
	const band = 2 * kernel.Lanes
	parallel.For(workers, (n+band-1)/band, func(_, b int) {
		from, to := b*band, min((b+1)*band, n)
		kernel.Product(g.Data[from*stride+from:], stride, p.Data, t.index[from:p.Rows], p.span(from, to-from))
		if to < n {
			kernel.Transpose(g.Data[from*stride+to:], stride, g.Data[to*stride+from:], stride, n-to, band)
		}
	})
	for i := range p.Rows {
		g.Row(i)[n] = g.Row(i)[i]
	}
	return &rowTable{&gramRows{p.denseRows, g, n}, t.rows, stride, stride, t.index, ""}
}

// add keeps the sum's squared length by |s ± x|² = |s|² ± 2·s·x + |x|².
func (g *gramRows) add(sum []float64, i int, sign float32) {
	row := g.products.Row(i)
	sum[g.square] += float64(2*sign)*sum[i] + float64(row[i])
	kernel.Add(sum, row[:g.square], sign)
}

func (g *gramRows) mean(centre []float32, sum []float64, size int, _ []float64) {
	kernel.Scale(centre[:g.square], sum, 1/float64(size))
	centre[g.square] = float32(sum[g.square] / float64(size*size))
}

func (g *gramRows) row(centre []float32, i int, _ []float64) { copy(centre, g.products.Row(i)) }

func (g *gramRows) prepare(c *centres) {
	for i := range c.Rows {
		c.terms[i] = g.distance.terms(float64(c.Row(i)[g.square]), g.Cols)
	}
}

func (g *gramRows) distances(out []float32, c *centres, rows []int32, _ []float32) {
	g.terms.from(rows[0]).toDistances(out, len(rows), c.Data[rows[0]:], c.Cols, c)
}
