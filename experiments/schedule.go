package experiments

import (
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// job is a trial that has work left, or one candidate of tuning on such a trial.
type job struct {
	point, repeat int
	from, to      int // its runners; see Config.Runners
	shard         int // counts from 1
	runs          int // methods to run
}

// jobs returns the unfinished work, repeat by repeat, so that a run that is
// stopped early has covered every point equally. A trial's candidates come just
// before its methods, each as a job of its own, so that workers can share them.
//
// The shards are consecutive stretches of that order, of equal work, so trials
// that share their data mostly share a shard. A trial's shard does not depend
// on what is finished.
func (p *Plan) jobs(t *table.Table, shards int) []job {
	c := p.Config
	work, perRepeat := make([]float64, c.Points()), 0.0
	for point := range work {
		for runner := range c.Runners() {
			if _, first := c.Slot(point, runner); first {
				work[point] += max(p.needs[point].Work, 1)
			}
		}
		perRepeat += work[point]
	}
	var jobs []job
	add := func(j job, from, to int) {
		j.from, j.to = from, to
		for runner := from; runner < to; runner++ {
			if isDue(t, j, runner) {
				j.runs++
			}
		}
		if j.runs > 0 {
			jobs = append(jobs, j)
		}
	}
	for repeat := range c.Repeats {
		before := float64(repeat) * perRepeat
		for _, point := range p.order {
			j := job{point: point, repeat: repeat}
			j.shard = min(shards, 1+int((before+work[point]/2)/(perRepeat*float64(c.Repeats))*float64(shards)))
			before += work[point]
			for candidate := len(c.Methods); candidate < c.Runners(); candidate++ {
				add(j, candidate, candidate+1)
			}
			add(j, 0, len(c.Methods))
		}
	}
	return jobs
}

// isDue reports whether the runner has yet to run on the job's trial.
func isDue(t *table.Table, j job, runner int) bool {
	_, first := t.Config.Slot(j.point, runner)
	return first && t.Runs(j.point, runner)[j.repeat].State != table.Done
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
	jobs  []job
	taken int
	cache study.Cache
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
