package algos

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
)

// unusedRow draws uniformly from the rows that are not yet seeds.
func (a *assignment) unusedRow(rows int) int {
	for {
		if i := a.rng.IntN(rows); !slices.Contains(a.seeds, i) {
			return i
		}
	}
}

// seedAtRandom takes distinct rows as centres, and assigns every row to one.
func (r *lloydRun) seedAtRandom(a *assignment) {
	for c := range r.centres.Rows {
		a.seeds = append(a.seeds, a.unusedRow(r.rows))
		r.row(r.centres.Row(c), a.seeds[c], r.spare)
	}
	r.prepare(r.centres)
	r.assignAll(a)
}

// seedGreedily is greedy k-means++ (Arthur and Vassilvitskii 2007), and leaves
// every row assigned to its nearest seed. For each seed after the first it draws
// 2 + ⌊ln k⌋ rows, each in proportion to its distance from the seeds so far, and
// keeps the one that leaves the least sum of those distances. Both distances are
// already squares of lengths. The restarts go in step, so that one pass over the
// table measures the candidates of all.
func (t *rowTable) seedGreedily(starts []*assignment, o ClusterOptions, mem *scratch) {
	trials := greedyTrials(o.K)
	s := t.newSeeding(len(starts)*trials, o.Workers, mem)
	winners := make([]int, len(starts))
	for _, a := range starts {
		for i := range t.rows {
			a.near[i] = float32(math.Inf(1))
		}
		clear(a.near[t.rows:]) // padding has no weight
	}
	for c := range o.K {
		each := trials
		if c == 0 {
			each = 1
		}
		s.picks = s.picks[:0]
		for r, a := range starts {
			for range each {
				if c > 0 && s.totals[winners[r]] > 0 {
					s.picks = append(s.picks, s.draw(a, winners[r]))
				} else {
					s.picks = append(s.picks, a.unusedRow(t.rows))
				}
			}
		}
		s.measure(starts, each)
		for r, a := range starts {
			totals := s.totals[r*each:][:each]
			winners[r] = r*each + slices.Index(totals, slices.Min(totals))
			a.seeds = append(a.seeds, s.picks[winners[r]])
		}
		inParallel(o.Workers, len(s.dist), func(_, b int) {
			from := b * blockRows
			n := len(t.block(from))
			for r, a := range starts {
				kernel.Closer(a.labels[from:], a.near[from:][:n], s.dist[b][winners[r]*n:], int32(c))
			}
		})
	}
}

func greedyTrials(k int) int { return 2 + int(math.Log(float64(k))) }

// seeding holds one round's candidates. What each would leave is summed in three
// levels, so that a weighted draw reads only a few of the rows.
type seeding struct {
	*rowTable
	candidates *centres
	picks      []int       // their rows
	dist       [][]float32 // for each block, as distances gives them
	tiles      [][]float32 // for each worker
	spare      []float64

	totals []float64 // by candidate
	blocks []float32 // by candidate and block
	lanes  []float32 // by candidate, block and lane
}

func (t *rowTable) newSeeding(most, workers int, mem *scratch) *seeding {
	s := &seeding{rowTable: t, candidates: t.newCentres(most, mem), picks: make([]int, 0, most), spare: mem.f64.take(t.width)}
	for from := 0; from < t.rows; from += blockRows {
		s.dist = append(s.dist, mem.f32.take(eights(most)*len(t.block(from))))
	}
	for range max(1, min(workers, len(s.dist))) {
		s.tiles = append(s.tiles, newTile(most, mem))
	}
	s.totals, s.blocks, s.lanes = mem.f64.take(most), mem.f32.take(most*len(s.dist)), mem.f32.take(most*len(s.dist)*kernel.Lanes)
	return s
}

// measure scores the picks, of which each start has the given number.
func (s *seeding) measure(starts []*assignment, each int) {
	s.candidates.Rows = len(s.picks)
	for p, i := range s.picks {
		s.row(s.candidates.Row(p), i, s.spare)
	}
	s.prepare(s.candidates)
	blocks := len(s.dist)
	inParallel(len(s.tiles), blocks, func(worker, b int) {
		from := b * blockRows
		rows := s.block(from)
		s.distances(s.dist[b], s.candidates, rows, s.tiles[worker])
		for p, i := range s.picks {
			dist := s.dist[b][p*len(rows):][:len(rows)]
			if from <= i && i < from+blockRows {
				dist[i-from] = 0 // even for an empty row, so that none is drawn twice
			}
			l := (*[kernel.Lanes]float32)(s.lanes[(p*blocks+b)*kernel.Lanes:])
			kernel.MinSums(l, starts[p/each].near[from:][:len(rows)], dist)
			s.blocks[p*blocks+b] = l[0] + l[1] + l[2] + l[3] + (l[4] + l[5] + l[6] + l[7]) +
				(l[8] + l[9] + l[10] + l[11] + (l[12] + l[13] + l[14] + l[15]))
		}
	})
	for p := range s.picks {
		s.totals[p] = 0
		for _, sum := range s.blocks[p*blocks:][:blocks] {
			s.totals[p] += float64(sum)
		}
	}
}

// draw picks a row in proportion to a.near, which is what the winner left.
func (s *seeding) draw(a *assignment, winner int) int {
	blocks := len(s.dist)
	b, rest := walkWeights(s.blocks[winner*blocks:][:blocks], 1, float64(a.rng.Float64()*s.totals[winner]))
	lane, rest := walkWeights(s.lanes[(winner*blocks+b)*kernel.Lanes:][:kernel.Lanes], 1, rest)
	first := b*blockRows + lane
	i, _ := walkWeights(a.near[first:min((b+1)*blockRows, s.rows)], kernel.Lanes, rest)
	return first + i
}

// walkWeights lays every step-th weight end to end, and returns the one under
// the point u and how far into it u lies. If rounding has left u beyond the end
// it takes the last weight above zero.
func walkWeights(weights []float32, step int, u float64) (at int, rest float64) {
	for i := 0; i < len(weights); i += step {
		if w := float64(weights[i]); w > 0 {
			if at, rest = i, u; u < w {
				break
			}
			u -= w
		}
	}
	return at, rest
}
