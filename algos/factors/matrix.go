package factors

import (
	"math"
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

const (
	lanes       = kernel.Lanes
	mostColumns = windows * (1 + MostFactors)
)

// A matrix is tall and thin: it has a row for each user or item, and a multiple
// of lanes columns.
type matrix struct {
	rows, cols int
	data       []float32
}

func newMatrix(rows, cols int) matrix { return matrix{rows, cols, make([]float32, rows*cols)} }

func (m matrix) row(i int) []float32 { return m.data[i*m.cols:][:m.cols] }

func (m matrix) clone() matrix { return matrix{m.rows, m.cols, slices.Clone(m.data)} }

// span returns at most n rows, starting at row from.
func (m matrix) span(from, n int) matrix {
	n = min(n, m.rows-from)
	return matrix{n, m.cols, m.data[from*m.cols:][:n*m.cols]}
}

// panels returns the columns in the form that the kernels multiply by. It uses
// storage if that is large enough.
func (m matrix) panels(storage []float32) kernel.Panels {
	if m.cols == lanes {
		return kernel.Panels{Depth: m.rows, Data: m.data}
	}
	if len(storage) < len(m.data) {
		storage = make([]float32, len(m.data))
	}
	for i := range m.rows {
		for c := 0; c < m.cols; c += lanes {
			part := *vector(m.row(i)[c:], 0) // a copy that cannot overlap needs no call
			*vector(storage[c*m.rows:], i) = part
		}
	}
	return kernel.Panels{Depth: m.rows, Data: storage[:len(m.data)]}
}

// blockRows is the number of rows in one task of a product.
const blockRows = 128

func blocks(rows, size int) int { return (rows + size - 1) / size }

// counting holds 0, 1, 2 and so on, for the kernels that take a list of rows.
var counting = func() (c [max(blockRows, mostColumns)]int32) {
	for i := range c {
		c[i] = int32(i)
	}
	return c
}()

// multiply replaces m by m·b, for a square b.
func (m matrix) multiply(b matrix, workers int) {
	panels, products := b.panels(nil), newMatrix(max(1, workers), blockRows*m.cols)
	parallel.For(workers, blocks(m.rows, blockRows), func(worker, block int) {
		part := m.span(block*blockRows, blockRows)
		kernel.Product(products.row(worker), m.cols, part.data, counting[:part.rows], panels)
		copy(part.data, products.row(worker))
	})
}

// scaleRows multiplies each row by its own factor.
func (m matrix) scaleRows(workers int, factor func(row int) float32) {
	parallel.For(workers, blocks(m.rows, blockRows), func(_, block int) {
		for i := block * blockRows; i < min(m.rows, (block+1)*blockRows); i++ {
			scale(m.row(i), factor(i))
		}
	})
}

// cross returns mᵀ·b, row by row.
func (m matrix) cross(b matrix, workers int) []float64 {
	const mostTasks = 16
	size, taskRows := m.cols*b.cols, blockRows*max(4, blocks(m.rows, mostTasks*blockRows))
	sums := make([]float64, blocks(m.rows, taskRows)*size)
	parallel.For(workers, len(sums)/size, func(_, task int) {
		room := crossRooms.Get().(*crossRoom)
		defer crossRooms.Put(room)
		for from := task * taskRows; from < min(m.rows, (task+1)*taskRows); from += blockRows {
			part := m.span(from, blockRows)
			kernel.Transpose(room.turned[:], part.rows, part.data, m.cols, part.rows, m.cols)
			kernel.Product(room.product[:], b.cols, room.turned[:], counting[:m.cols], b.span(from, blockRows).panels(room.packed[:]))
			kernel.Add(sums[task*size:], room.product[:size], 1)
		}
	})
	for task := size; task < len(sums); task += size { // in order, so that the workers cannot reach the answer
		for p, sum := range sums[task:][:size] {
			sums[p] += sum
		}
	}
	return sums[:size]
}

type crossRoom struct {
	turned, packed [mostColumns * blockRows]float32
	product        [mostColumns * mostColumns]float32
}

var crossRooms = sync.Pool{New: func() any { return new(crossRoom) }}

// orthonormalise gives the columns length 1 and sets them at right angles, so that
// the first c span what they did before. One that adds no direction becomes zero.
func (m matrix) orthonormalise(workers int) {
	m.multiply(fromFloat64(inverseRoot(m.cross(m, workers), m.cols), m.cols), workers)
}

func fromFloat64(cells []float64, cols int) matrix {
	m := newMatrix(len(cells)/cols, cols)
	kernel.Scale(m.data, cells, 1)
	return m
}

// inverseRoot returns the upper triangular w for which wᵀ·a·w is the identity.
// The n by n matrix a is symmetric and positive.
// Where its column depends on the earlier ones, that of w is zero.
func inverseRoot(a []float64, n int) []float64 {
	const resolution = 1e-4 // of sums that were taken in float32
	w, overlaps := make([]float64, n*n), make([]float64, n)
	for c := range n { // Gram-Schmidt, in the inner product that a defines
		rest := a[c*n+c]
		for earlier := range c {
			overlaps[earlier] = 0
			for i := range earlier + 1 {
				overlaps[earlier] += float64(w[i*n+earlier] * a[c*n+i])
			}
			rest -= float64(overlaps[earlier] * overlaps[earlier])
		}
		if rest <= resolution*a[c*n+c] {
			continue
		}
		scale := 1 / math.Sqrt(rest)
		for i := range c {
			w[i*n+c] = -scale * dot(w[i*n+i:i*n+c], overlaps[i:])
		}
		w[c*n+c] = scale
	}
	return w
}

func dot(a, b []float64) (sum float64) {
	for i, x := range a {
		sum += float64(x * b[i])
	}
	return sum
}

func scale(x []float32, factor float32) {
	for i := range x {
		x[i] *= factor
	}
}
