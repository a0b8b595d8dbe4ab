package algos

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

// unusedRow draws uniformly from the rows that are not yet seeds.
func (a *assignment) unusedRow(rows int) int32 {
	for {
		if i := int32(a.rng.IntN(rows)); !slices.Contains(a.seeds, i) {
			return i
		}
	}
}

// seedAtRandom takes distinct rows as centres, and assigns every row to one.
func (r *lloydRun) seedAtRandom(a *assignment) {
	for c := range r.centres.Rows {
		a.seeds = append(a.seeds, a.unusedRow(r.rows))
		r.row(r.centres.Row(c), int(a.seeds[c]), r.spare)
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
	s := t.newSeeding(len(starts)*trials, o, mem)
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
		parallel.For(o.Workers, len(s.dist), func(_, b int) {
			from := b * blockRows
			for r, a := range starts {
				dist := s.distancesOf(winners[r], b)
				kernel.Closer(a.labels[from:], a.near[from:][:len(dist)], dist, int32(c))
			}
		})
	}
}

func greedyTrials(k int) int { return 2 + int(math.Log(float64(k))) }

// seeding holds one round's candidates. What each would leave is summed in three
// levels, so that a weighted draw reads only a few of the rows.
type seeding struct {
	*rowTable
	picks      []int32 // the candidates' rows
	candidates *centres
	dist       [][]float32 // for each block, as distances gives them
	everyRow   bool        // dist holds the distances from every row, not only the picks
	tiles      [][]float32 // for each worker
	spare      []float64

	totals []float64 // by candidate
	blocks []float32 // by candidate and block
	lanes  []float32 // by candidate, block and lane
}

func (t *rowTable) newSeeding(picks int, o ClusterOptions, mem *scratch) *seeding {
	s := &seeding{rowTable: t, picks: make([]int32, 0, picks), spare: mem.f64.take(t.width)}
	// If a small table will yield more picks than it has rows, measure each row once.
	measured := picks
	s.everyRow = picks*(o.K-1) > t.rows && t.rows*max(t.rows, t.width) <= 1<<22
	if s.everyRow {
		measured = t.rows
	}
	s.candidates = t.newCentres(measured, mem)
	for from := 0; from < t.rows; from += blockRows {
		s.dist = append(s.dist, mem.f32.take(eights(measured)*len(t.block(from))))
	}
	for range max(1, min(o.Workers, len(s.dist))) {
		s.tiles = append(s.tiles, newTile(measured, mem))
	}
	s.totals, s.blocks, s.lanes = mem.f64.take(picks), mem.f32.take(picks*len(s.dist)), mem.f32.take(picks*len(s.dist)*kernel.Lanes)
	if s.everyRow {
		s.setCandidates(t.index[:t.rows])
		parallel.For(len(s.tiles), len(s.dist), func(worker, b int) { s.distances(s.dist[b], s.candidates, t.block(b*blockRows), s.tiles[worker]) })
	}
	return s
}

func (s *seeding) setCandidates(rows []int32) {
	s.candidates.Rows = len(rows)
	for p, i := range rows {
		s.row(s.candidates.Row(p), int(i), s.spare)
	}
	s.prepare(s.candidates)
}

// distancesOf returns the distances from pick p to the rows of block b.
func (s *seeding) distancesOf(p, b int) []float32 {
	if s.everyRow {
		p = int(s.picks[p])
	}
	n := len(s.block(b * blockRows))
	return s.dist[b][p*n:][:n]
}

// measure scores the picks, of which each start has the given number.
func (s *seeding) measure(starts []*assignment, each int) {
	if !s.everyRow {
		s.setCandidates(s.picks)
	}
	blocks := len(s.dist)
	parallel.For(len(s.tiles), blocks, func(worker, b int) {
		from := b * blockRows
		if !s.everyRow {
			s.distances(s.dist[b], s.candidates, s.block(from), s.tiles[worker])
		}
		for p, i := range s.picks {
			dist := s.distancesOf(p, b)
			if self := int(i) - from; 0 <= self && self < blockRows {
				dist[self] = 0 // even for an empty row, so that none is drawn twice
			}
			l := (*[kernel.Lanes]float32)(s.lanes[(p*blocks+b)*kernel.Lanes:])
			kernel.MinSums(l, starts[p/each].near[from:][:len(dist)], dist)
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
func (s *seeding) draw(a *assignment, winner int) int32 {
	blocks := len(s.dist)
	b, rest := walkWeights(s.blocks[winner*blocks:][:blocks], 1, float64(a.rng.Float64()*s.totals[winner]))
	lane, rest := walkWeights(s.lanes[(winner*blocks+b)*kernel.Lanes:][:kernel.Lanes], 1, rest)
	first := b*blockRows + lane
	i, _ := walkWeights(a.near[first:min((b+1)*blockRows, s.rows)], kernel.Lanes, rest)
	return int32(first + i)
}

// walkWeights lays every step-th weight end to end, and returns the one under
// the point u and how far into it u lies. If rounding has left u beyond the end
// it takes the last weight above zero.
func walkWeights(weights []float32, step int, u float64) (at int, rest float64) {
	for i := 0; i < len(weights); i += step {
		if w := float64(weights[i]); w > 0 {
			at, rest = i, u
			if u < w {
				break
			}
			u -= w
		}
	}
	return at, rest
}
