package factors

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/sparse"
)

// A prior is what a row's terms are expected to be before its ratings are seen.
// Each is normal about features·B, with a variance of its own. The features say
// how many ratings the row has and which ones, but not their values. B and the
// variances are learnt from all the rows of the side, as in Macau (Simm et al. 2017).
type prior struct {
	features matrix // orthonormal over the rows that have ratings
	rated    int    // the number of those rows

	precision []float64     // of each term
	pull      matrix        // B, with each column times its term's precision
	panels    kernel.Panels // of pull
}

// The features are a constant, the logarithm of the number of ratings, and the
// pattern's directions from the strongest down. A band is the features between two
// of these bounds, which are taken to be equally useful. How useful is learnt.
var bands = [...]int{0, 1, 2, 4, 8, 16, 32, patternWidth}

// firstPrecision is that of every term as sampling starts.
const firstPrecision = 10

func newPrior(cells *sparse.Table, embedding matrix, width int, o Options) *prior {
	p := &prior{pull: newMatrix(patternWidth, width), precision: slices.Repeat([]float64{firstPrecision}, width)}
	p.panels = p.pull.panels(nil)
	features := newMatrix(cells.Rows, patternWidth)
	var counts []int
	for i := range cells.Rows {
		n, row := count(cells, i), features.row(i)
		if n == 0 {
			continue
		}
		counts = append(counts, n)
		if !o.ValuesOnly {
			copy(row[2:], embedding.row(i))
			scale(row, 1/damping(cells, i)) // so that a row's ratings are summed over the root of their number
			row[1] = float32(math.Log(float64(n)))
		}
		row[0] = 1
	}
	features.orthonormalise(o.Workers)
	features.orthonormalise(o.Workers) // those that are nearly alike leave the first pass at wrong angles
	p.features, p.rated = features, len(counts)
	slices.Sort(counts)
	p.describeUnrated(cells, counts[len(counts)/10])
	return p
}

// describeUnrated gives each row without ratings the mean features of the rows
// that have at most few. Its own would lie outside all that B is learnt from.
func (p *prior) describeUnrated(cells *sparse.Table, few int) {
	sum, rows := make([]float64, patternWidth), 0.0
	for i := range cells.Rows {
		if n := count(cells, i); n > 0 && n <= few {
			kernel.Add(sum, p.features.row(i), 1)
			rows++
		}
	}
	for i := range cells.Rows {
		if count(cells, i) == 0 {
			kernel.Scale(p.features.row(i), sum, 1/rows)
		}
	}
}

// start sets the system of a group of rows to the prior's part of it.
func (p *prior) start(g *group, from, rows int) {
	clear(g.system)
	for f, precision := range p.precision {
		diagonal := vector(g.row(g.system, f), f)
		for r := range diagonal {
			diagonal[r] = float32(precision)
		}
	}
	kernel.Product(g.spare, g.width, p.features.span(from, rows).data, counting[:rows], p.panels)
	kernel.Transpose(g.row(g.system, g.width), lanes, g.spare, g.width, lanes, g.width)
}

// learn estimates the variances, and draws B, from the rows' present terms.
func (p *prior) learn(draws matrix, terms, workers int, rng *rand.Rand) {
	const leastSquares = 0.5 // added to each term's sum of squares, so that none dies out for good
	// The features are orthonormal, so these are the least-squares coefficients.
	fitted, squares := p.features.cross(draws, workers), draws.cross(draws, workers)
	width := draws.cols
	shares := p.shares(fitted, terms)
	for f, share := range shares {
		explained := 0.0
		for d := range share {
			explained += float64(share[d] * fitted[d*width+f] * fitted[d*width+f])
		}
		precision := float64(p.rated) / (max(0, squares[f*width+f]-explained) + leastSquares)
		for d := range share {
			p.pull.row(d)[f] = float32(float64(share[d]*fitted[d*width+f]*precision) + float64(math.Sqrt(share[d]*precision)*rng.NormFloat64()))
		}
		p.precision[f] = precision
	}
	p.panels = p.pull.panels(p.panels.Data)
}

// shares returns, for each term and feature, the share of the fitted coefficient
// that is not chance. A coefficient of a useless feature has the term's variance,
// so the share is 1 − variance/(the band's mean square), as in the rule of James
// and Stein. A narrow band says little, so the factors borrow from one another.
func (p *prior) shares(fitted []float64, terms int) [][patternWidth]float64 {
	const borrowed = 8 // coefficients, of the size that is usual for a factor
	shares, sizes := make([][patternWidth]float64, terms), make([]float64, terms)
	for b, to := range bands[1:] {
		from, usual := bands[b], 0.0
		for f := range sizes {
			sizes[f] = 0
			for d := from; d < to; d++ {
				x := fitted[d*p.pull.cols+f]
				sizes[f] += float64(x * x * p.precision[f])
			}
			if f > 0 {
				usual += sizes[f] / float64((terms-1)*(to-from))
			}
		}
		for f, size := range sizes {
			n := float64(to - from)
			if f > 0 {
				n, size = n+borrowed, size+float64(borrowed*usual)
			}
			for d := from; d < to && size > n; d++ {
				shares[f][d] = 1 - n/size
			}
		}
	}
	return shares
}
