package retrieval

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/algos/partition"
)

// MMM is the Markov Model Mediator of Shyu et al. (2004), for every set of
// databases at once: one database gives a local model (section 2.1.1), a cluster
// an integrated one (Definition 3), and all of them MMM Serial.
//
// The affinities of Eq. 4 are held as their sparse factors, the patterns, so the
// model is no larger than the trace. It is safe for concurrent use.
type MMM struct {
	*ImageIndex
	Trace []Pattern

	start    []int32 // image i lies in the patterns holder[start[i]:start[i+1]]
	holder   []int32
	coAccess func() partition.Links
	space    func() *diffusedSpace
}

// NewMMM builds the model of a trace, which must not change afterwards.
func NewMMM(index *ImageIndex, trace []Pattern) (*MMM, error) {
	n := len(index.Database)
	m := &MMM{ImageIndex: index, Trace: trace, start: make([]int32, n+1)}
	for k, p := range trace {
		for u, i := range p.Images {
			if i < 0 || i >= n || u > 0 && i <= p.Images[u-1] {
				return nil, fmt.Errorf("pattern %d must list images from 0 to %d in rising order, but has %d at place %d", k, n-1, i, u)
			}
			m.start[i+1]++
		}
		if !slices.Contains(p.Images, p.Query) {
			return nil, fmt.Errorf("pattern %d does not list its query, image %d", k, p.Query)
		}
		if !(p.Freq > 0 && p.Freq <= 1e100) {
			return nil, fmt.Errorf("the query of image %d has frequency %g; above 0 to 1e100 is allowed", p.Query, p.Freq)
		}
	}
	for i := range n {
		m.start[i+1] += m.start[i]
	}
	m.holder = make([]int32, m.start[n])
	next := slices.Clone(m.start)
	for k, p := range trace {
		for _, i := range p.Images {
			m.holder[next[i]] = int32(k)
			next[i]++
		}
	}
	m.coAccess, m.space = sync.OnceValue(m.countCoAccess), sync.OnceValue(m.learnSpace)
	return m, nil
}

// holders returns the patterns that hold an image, in rising order. An image
// from outside the corpus, -1, has none.
func (m *MMM) holders(image int) []int32 {
	if image < 0 {
		return nil
	}
	return m.holder[m.start[image]:m.start[image+1]]
}

// affinities returns the non-zero cells of an image's row of Eq. 4 that lie in
// the chosen databases, and their sum. Dividing by the sum gives the row of the
// transition matrix A.
func (m *MMM) affinities(s *scanner, image int, within []bool) (row []Hit, sum float64) {
	for _, k := range m.holders(image) {
		p := &m.Trace[k]
		for _, i := range p.Images {
			if within[m.Database[i]] {
				if s.mass[i] == 0 {
					row = append(row, Hit{Image: i})
				}
				s.mass[i] += p.Freq
				sum += p.Freq
			}
		}
	}
	for u, cell := range row {
		row[u].Score, s.mass[cell.Image] = s.mass[cell.Image], 0
	}
	return row, sum
}

// scanner lends the buffers for one query, which the caller puts back in m.scratch.
func (m *MMM) scanner() *scanner {
	s := m.scratch.Get().(*scanner)
	if s.mass == nil || len(s.patternMass) < len(m.Trace) { // models may share an index, and so its scanners
		s.mass, s.patternMass = make([]float64, len(m.Database)), make([]float64, len(m.Trace))
	}
	return s
}

// affinity returns one cell of Eq. 4.
func (m *MMM) affinity(a, b int) float64 {
	few, many := m.holders(a), m.holders(b)
	if len(few) > len(many) {
		few, many = many, few
	}
	sum := 0.0
	for _, k := range few {
		if _, shared := slices.BinarySearch(many, k); shared {
			sum += m.Trace[k].Freq
		}
	}
	return sum
}

// accesses returns how many times the patterns list an image of each database.
// It is the divisor of Eq. 5, in which frequencies play no part.
func (m *MMM) accesses() []float64 {
	accesses := make([]float64, m.Databases)
	for i, d := range m.Database {
		accesses[d] += float64(len(m.holders(i)))
	}
	return accesses
}

// visit is the part of a pattern that lies in one database.
type visit struct {
	database, images int
	last             int     // image
	logP             float64 // of Eq. 2 and 3
}

// visits calls use with the visits of each pattern. If step is not nil, a
// visit's logP sums it over the visit's images; before is -1 for the first.
func (m *MMM) visits(step func(p *Pattern, before, image int) float64, use func(p *Pattern, visits []visit)) {
	var visits []visit
	place := make([]int, m.Databases) // in visits, plus 1
	for k := range m.Trace {
		p := &m.Trace[k]
		visits = visits[:0]
		for _, i := range p.Images {
			d := m.Database[i]
			if place[d] == 0 {
				visits = append(visits, visit{database: d, last: -1})
				place[d] = len(visits)
			}
			v := &visits[place[d]-1]
			if step != nil {
				v.logP += step(p, v.last, i)
			}
			v.images, v.last = v.images+1, i
		}
		use(p, visits)
		for _, v := range visits {
			place[v.database] = 0
		}
	}
}

// Adjustment is the factor F of Eq. 1, which the paper leaves undefined. Its
// argument n counts the images that a pattern has in the two databases.
type Adjustment string

// The readings of F.
const (
	AdjustPow10 Adjustment = "pow10" // 10^n
	AdjustNone  Adjustment = "none"  // 1
	AdjustRoot  Adjustment = "root"  // the nth root of the whole term
)

// Similarity returns the similarity of every two databases by Eq. 1-3. The state
// sequence of a database is its images in a pattern, in rising order, and each
// emits the largest feature of the pattern's query.
func (m *MMM) Similarity(adjust Adjustment) (partition.Links, error) {
	if adjust != AdjustPow10 && adjust != AdjustNone && adjust != AdjustRoot {
		return nil, fmt.Errorf("the adjustment is %q; pow10, none and root are allowed", adjust)
	}
	// The sum of each image's affinities within its own database.
	localSum, inDatabase := make([]float64, len(m.Database)), make([]float64, m.Databases)
	m.visits(nil, func(p *Pattern, visits []visit) {
		for _, v := range visits {
			inDatabase[v.database] = float64(v.images) * p.Freq
		}
		for _, i := range p.Images {
			localSum[i] += inDatabase[m.Database[i]]
		}
	})
	const popular = 32 // patterns; the affinity of two such images is worth keeping
	known, accesses := map[[2]int]float64{}, m.accesses()
	peak := 0
	step := func(p *Pattern, before, i int) float64 {
		if i == p.Images[0] {
			query := m.Features.Row(p.Query)
			peak = slices.Index(query, slices.Max(query))
		}
		emitted := float64(m.Features.Row(i)[peak])
		if before < 0 {
			return math.Log(emitted * float64(len(m.holders(i))) / accesses[m.Database[i]])
		}
		affinity, ok := known[[2]int{before, i}]
		if !ok {
			if affinity = m.affinity(before, i); min(len(m.holders(before)), len(m.holders(i))) > popular {
				known[[2]int{before, i}] = affinity
			}
		}
		return math.Log(emitted * affinity / localSum[before])
	}
	return m.sumPairs(step, func(a, b *visit) float64 {
		const highest = 600 // keeps every sum finite
		logP, n := a.logP+b.logP, float64(a.images+b.images)
		switch adjust {
		case AdjustPow10:
			logP += float64(n * math.Ln10)
		case AdjustRoot:
			logP /= n
		}
		return math.Exp(min(logP, highest))
	}), nil
}

// CoAccess returns, for every two databases, the number of pairs of their images
// that share a pattern. The caller must not change it.
func (m *MMM) CoAccess() partition.Links { return m.coAccess() }

func (m *MMM) countCoAccess() partition.Links {
	return m.sumPairs(nil, func(a, b *visit) float64 { return float64(a.images * b.images) })
}

// sumPairs sums a term over every two visits of each pattern.
func (m *MMM) sumPairs(step func(p *Pattern, before, image int) float64, term func(a, b *visit) float64) partition.Links {
	s := partition.NewLinks(m.Databases)
	m.visits(step, func(_ *Pattern, visits []visit) {
		for u := range visits {
			for v := range u {
				i, j := visits[u].database, visits[v].database
				s[i][j] += term(&visits[u], &visits[v])
				s[j][i] = s[i][j]
			}
		}
	})
	return s
}

// Adaptive chooses databases for one query, with no fixed clusters: the image's
// own, then those that hold most of its affinity, then those most often accessed
// with its own. To choose, it reads the image's row of Eq. 4; outside counts the
// images of that row that lie in no chosen database.
func (m *MMM) Adaptive(image, capacity int) (databases []int, outside int, err error) {
	if image < 0 || image >= len(m.Database) || capacity < 1 {
		return nil, 0, fmt.Errorf("cannot choose %d databases for image %d of %d", capacity, image, len(m.Database))
	}
	home := m.Database[image]
	pull, count := make([]Hit, m.Databases), make([]int, m.Databases)
	for d := range pull {
		pull[d] = Hit{Image: d, tie: m.CoAccess()[home][d]}
	}
	s := m.scanner()
	defer m.scratch.Put(s)
	row, _ := m.affinities(s, image, slices.Repeat([]bool{true}, m.Databases))
	for _, cell := range row {
		pull[m.Database[cell.Image]].Score += cell.Score
		count[m.Database[cell.Image]]++
	}
	pull[home].Score, outside = math.Inf(1), len(row)
	for _, d := range bestHits(pull, capacity) {
		databases = append(databases, d.Image)
		outside -= count[d.Image]
	}
	return databases, outside, nil
}
