package algos

import (
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

func (s *Sparse) cells() kernel.Sparse {
	return kernel.Sparse{Start: s.Start, Index: s.Index, Value: s.Value}
}

// notHole turns −0, which marks a hole in a centre, into 0.
func notHole(v float32) float32 {
	if v == 0 {
		return 0
	}
	return v
}

// observedRows are rows with holes, measured over the cells that they share with
// a centre. A sum holds a total and a count for each column.
type observedRows struct {
	*Sparse
	distance Distance
	own      bool      // cosine under OwnNorm, where a hole acts as a zero
	terms    rowTerms  // if own
	worst    float32   // the Euclidean distance when no cell is shared
	holes    []float32 // by column, what a centre holds where no row has a cell
}

func observedTable(x *Sparse, o ClusterOptions, mem *scratch) *rowTable {
	return observedTableWith(x, slices.Repeat([]float32{kernel.Hole()}, x.Cols), o, mem)
}

// observedTableWith is observedTable with the given values in the centres' holes.
func observedTableWith(x *Sparse, holes []float32, o ClusterOptions, mem *scratch) *rowTable {
	s := &observedRows{Sparse: x, distance: o.Distance, worst: 1, holes: holes}
	switch {
	case o.Distance == Euclidean && len(x.Value) > 0:
		low, high := x.Value[0], x.Value[0]
		for _, v := range x.Value {
			if v < low || v > high {
				low, high = min(low, v), max(high, v)
			}
		}
		s.worst = max(1, (high-low)*(high-low))
	case o.Distance == Cosine && o.EDCNorm == OwnNorm:
		squares := mem.f64.take(x.Rows)
		for i := range squares {
			_, value := x.Row(i)
			squares[i] = squaredLength(value)
		}
		s.own, s.terms = true, newRowTerms(Cosine, squares, x.Cols, mem)
	}
	return &rowTable{s, x.Rows, x.Cols, 2 * x.Cols, paddedIndex(x.Rows, mem), ""}
}

func (s *observedRows) add(sum []float64, i int, sign float32) {
	index, value := s.Row(i)
	value, weight := value[:len(index)], float64(sign)
	for p, j := range index {
		cell := (*[2]float64)(sum[2*int(j):])
		cell[0] += weight * float64(value[p])
		cell[1] += weight
	}
}

func (s *observedRows) mean(centre []float32, sum []float64, _ int, _ []float64) {
	for j := range centre {
		centre[j] = s.holes[j]
		if count := sum[2*j+1]; count > 0 {
			centre[j] = notHole(float32(sum[2*j] / count))
		}
	}
}

func (s *observedRows) row(centre []float32, i int, _ []float64) {
	copy(centre, s.holes)
	index, value := s.Row(i)
	for p, j := range index {
		centre[j] = notHole(value[p])
	}
}

func (s *observedRows) prepare(c *centres) {
	c.pack()
	if s.own {
		c.setTerms(Cosine)
	}
}

func (s *observedRows) distances(out []float32, c *centres, rows []int32, tile []float32) {
	c.byTiles(out, rows, tile, func(rows []int32) {
		switch {
		case s.own:
			s.cells().Product(tile, rows, c.panels)
		case s.distance == Cosine:
			s.cells().PartialCosine(tile, rows, c.panels)
		default:
			s.cells().PartialEuclidean(tile, rows, c.panels, s.worst)
		}
	})
	if s.own {
		s.terms.from(rows[0]).toDistances(out, len(rows), out, len(rows), c)
	}
}
