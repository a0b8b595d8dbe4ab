package retrieval

import (
	"fmt"
	"math"
	"slices"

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

	start  []int32 // image i lies in the patterns holder[start[i]:start[i+1]]
	holder []int32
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

// Adaptive chooses databases for one query, with no fixed clusters: the image's
// own, then those that hold most of its affinity, then those most often accessed
// with its own, which coAccess gives as CoAccess does. To choose, it reads the
// image's row of Eq. 4; outside counts the images of that row that lie in no chosen
// database.
func (m *MMM) Adaptive(image, capacity int, coAccess partition.Links) (databases []int, outside int, err error) {
	if image < 0 || image >= len(m.Database) || capacity < 1 || len(coAccess) != m.Databases {
		return nil, 0, fmt.Errorf("cannot choose %d databases for image %d of %d", capacity, image, len(m.Database))
	}
	home := m.Database[image]
	pull, count := make([]Hit, m.Databases), make([]int, m.Databases)
	for d := range pull {
		pull[d] = Hit{Image: d, tie: coAccess[home][d]}
	}
	s := m.scanner()
	defer m.scratch.Put(s)
	row, _ := m.affinities(s, image, slices.Repeat([]bool{true}, m.Databases))
	for _, cell := range row {
		pull[m.Database[cell.Image]].Score += cell.Score
		count[m.Database[cell.Image]]++
	}
	pull[home].Score, outside = math.Inf(1), len(row)
	for _, d := range tieRanks(nil).best(pull, capacity) {
		databases = append(databases, d.Image)
		outside -= count[d.Image]
	}
	return databases, outside, nil
}
