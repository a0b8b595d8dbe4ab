package retrieval

import (
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/partition"
)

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
	likelihoods, err := m.Likelihoods()
	if err != nil {
		return nil, err
	}
	return likelihoods.Similarity(adjust)
}

// Likelihoods holds Eq. 2 and 3 for each visit of each pattern to a database. They
// are nearly all the work of [MMM.Similarity], and the same under every adjustment.
type Likelihoods struct {
	databases int
	visits    []visit
	ends      []int // of each pattern's visits
}

// Likelihoods works out Eq. 2 and 3.
func (m *MMM) Likelihoods() (*Likelihoods, error) {
	if err := m.CheckShares("the similarity of Eq. 1-3"); err != nil {
		return nil, err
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
	b, affinities, accesses := m.shares(), m.stepAffinities(), m.accesses()
	peak, cell := 0, -1
	step := func(p *Pattern, before, i int) float64 {
		cell++
		if i == p.Images[0] {
			query := b.Row(p.Query)
			peak = slices.Index(query, slices.Max(query))
		}
		emitted := float64(b.Row(i)[peak])
		if before < 0 {
			return math.Log(emitted * float64(len(m.holders(i))) / accesses[m.Database[i]])
		}
		return math.Log(emitted * affinities[cell] / localSum[before])
	}
	l := &Likelihoods{databases: m.Databases, visits: make([]visit, 0, min(len(m.holder), len(m.Trace)*m.Databases))}
	m.visits(step, func(_ *Pattern, visits []visit) {
		l.visits = append(l.visits, visits...)
		l.ends = append(l.ends, len(l.visits))
	})
	return l, nil
}

// Similarity is [MMM.Similarity].
func (l *Likelihoods) Similarity(adjust Adjustment) (partition.Links, error) {
	if adjust != AdjustPow10 && adjust != AdjustNone && adjust != AdjustRoot {
		return nil, fmt.Errorf("the adjustment is %q; pow10, none and root are allowed", adjust)
	}
	term := func(a, b *visit) float64 {
		const highest = 600 // keeps every sum finite
		logP, n := a.logP+b.logP, float64(a.images+b.images)
		switch adjust {
		case AdjustPow10:
			logP += float64(n * math.Ln10)
		case AdjustRoot:
			logP /= n
		}
		return math.Exp(min(logP, highest))
	}
	s, start := partition.NewLinks(l.databases), 0
	for _, end := range l.ends {
		addPairs(s, l.visits[start:end], term)
		start = end
	}
	return s, nil
}

// stepAffinities returns a value for each image of each pattern, in their order:
// its affinity with the pattern's previous image of the same database, if any.
func (m *MMM) stepAffinities() []float64 {
	// Finding what two images share costs a search for each pattern of the rarer.
	// Where both have more patterns than this, one row of Eq. 4 serves many steps.
	const rare = 32
	type step struct{ cell, to int }
	affinities, later := make([]float64, 0, len(m.holder)), map[int][]step{}
	m.visits(func(_ *Pattern, before, i int) float64 {
		affinity := 0.0
		if min(len(m.holders(before)), len(m.holders(i))) > rare {
			later[before] = append(later[before], step{len(affinities), i})
		} else {
			affinity = m.affinity(before, i)
		}
		affinities = append(affinities, affinity)
		return 0
	}, func(*Pattern, []visit) {})
	if len(later) == 0 {
		return affinities
	}
	row := make([]float64, len(m.Database))
	for from, steps := range later {
		for _, s := range steps {
			row[s.to] = 0
		}
		for _, k := range m.holders(from) {
			p := &m.Trace[k]
			at, _ := slices.BinarySearch(p.Images, from)
			for _, i := range p.Images[at+1:] {
				row[i] += p.Freq
			}
		}
		for _, s := range steps {
			affinities[s.cell] = row[s.to]
		}
	}
	return affinities
}

// CoAccess returns, for every two databases, the number of pairs of their images
// that share a pattern.
func (m *MMM) CoAccess() partition.Links {
	s := partition.NewLinks(m.Databases)
	m.visits(nil, func(_ *Pattern, visits []visit) {
		addPairs(s, visits, func(a, b *visit) float64 { return float64(a.images * b.images) })
	})
	return s
}

// addPairs adds to the links a term for every two visits of one pattern.
func addPairs(s partition.Links, visits []visit, term func(a, b *visit) float64) {
	for u := range visits {
		for v := range u {
			i, j := visits[u].database, visits[v].database
			s[i][j] += term(&visits[u], &visits[v])
			s[j][i] = s[i][j]
		}
	}
}
