package experiments

import (
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// job is a trial that has work left.
type job struct {
	point, repeat int
	shard         int // counts from 1
	runs          int // methods to run
}

// jobs returns the unfinished trials, repeat by repeat, so that a run that is
// stopped early has covered every point equally.
//
// The shards are consecutive stretches of that order, of equal work, so trials
// that share their data mostly share a shard. A trial's shard does not depend
// on what is finished.
func (p *Plan) jobs(t *table.Table, shards int) []job {
	var perRepeat float64
	for _, n := range p.needs {
		perRepeat += max(n.work, 1)
	}
	var jobs []job
	for repeat := range p.Config.Repeats {
		before := float64(repeat) * perRepeat
		for _, point := range p.order {
			work := max(p.needs[point].work, 1)
			j := job{point: point, repeat: repeat}
			j.shard = min(shards, 1+int((before+work/2)/(perRepeat*float64(p.Config.Repeats))*float64(shards)))
			before += work
			for method := range p.Config.Methods {
				if t.Runs(point, method)[repeat].State != table.Done {
					j.runs++
				}
			}
			if j.runs > 0 {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// share returns the unfinished trials of one shard.
func (p *Plan) share(t *table.Table, shard store.Shard) []job {
	return slices.DeleteFunc(p.jobs(t, shard.Count), func(j job) bool { return j.shard != shard.Index })
}

func (p *Plan) describe(point int) string {
	if len(p.Config.Sweep) == 0 {
		return p.Config.Source
	}
	return p.Config.Source + " at " + p.Config.PointName(point)
}

// batch is a run of jobs that share their stages.
type batch struct {
	jobs   []job
	taken  int
	stages stages
}

// queue hands out jobs. A worker keeps to one batch, so that it seldom waits
// for another's stage; once no fresh batch is left, it helps with the longest.
type queue struct {
	mu     sync.Mutex
	family []int
	fresh  []job
	open   []*batch
}

// next returns the batch that follows from current and a position in it, or nil.
func (q *queue) next(current *batch) (*batch, int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	left := func(b *batch) int { return len(b.jobs) - b.taken }
	if current == nil || left(current) == 0 {
		q.open = slices.DeleteFunc(q.open, func(b *batch) bool { return left(b) == 0 })
		switch {
		case len(q.fresh) > 0:
			first, end := q.fresh[0], 1
			for end < len(q.fresh) && q.fresh[end].repeat == first.repeat && q.family[q.fresh[end].point] == q.family[first.point] {
				end++
			}
			current = &batch{jobs: q.fresh[:end]}
			q.fresh, q.open = q.fresh[end:], append(q.open, current)
		case len(q.open) > 0:
			current = slices.MaxFunc(q.open, func(a, b *batch) int { return left(a) - left(b) })
		default:
			return nil, 0
		}
	}
	current.taken++
	return current, current.taken - 1
}
