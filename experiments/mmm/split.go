package mmm

import (
	"errors"
	"fmt"
	"sync"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// Task is a corpus to search, with the log to learn from and the queries to answer.
type Task struct {
	Index   *retrieval.ImageIndex
	Train   []retrieval.Pattern
	Queries []int // distinct images

	log    sim.Trace            // Train as a validation split needs it: with its times, and unmerged
	shared *[]retrieval.Pattern // stands for Train if other tasks have the same, else nil
}

// Problem is all that a method receives.
type Problem struct {
	*Task
	Model
	Top int // how many images of a ranking are scored

	unranked bool // no metric reads the rankings, so the study need not make them
}

// with returns the problem of another task or other model keys.
func (p *Problem) with(task *Task, m Model) *Problem { return &Problem{task, m, p.Top, p.unranked} }

// Truth is what scores an answer.
type Truth struct {
	*Data
	*Tested
	// Top is the depth of the ranking metrics, or 0 if they are not scored.
	Top int
	// Real is set on a user's own images or log, which are one sample of queries.
	Real bool

	// serial is the problem of MMM Serial under the config's own keys, whatever a
	// variant sets for itself.
	serial *Problem
}

// Tested holds the test patterns of a task. Each counts as often as its Freq says.
type Tested struct {
	Tests []retrieval.Pattern
	// Place gives the place of each query image among the task's queries. A real log
	// may test one image many times, and a method ranks for it once.
	Place map[int]int

	task         *Task
	conceptSizes func() map[int]int
}

func newTested(d *Data, index *retrieval.ImageIndex, train sim.Trace, tests []retrieval.Pattern) *Tested {
	tested := &Tested{Tests: tests, Place: map[int]int{}, task: &Task{Index: index, Train: train.Patterns, log: train}}
	if train.Times != nil {
		tested.task.Train, tested.Tests = sim.MergePatterns(train.Patterns), sim.MergePatterns(tests)
	}
	for _, p := range tests {
		if _, seen := tested.Place[p.Query]; !seen {
			tested.Place[p.Query] = len(tested.task.Queries)
			tested.task.Queries = append(tested.task.Queries, p.Query)
		}
	}
	tested.conceptSizes = sync.OnceValue(func() map[int]int {
		sizes := map[int]int{}
		for _, concept := range d.Concept {
			sizes[concept]++
		}
		return sizes
	})
	return tested
}

type splitInput struct {
	data  *Data
	users sim.TraceOptions
	split sim.SplitOptions
}

var splitStage = study.NewStage(func(t *study.Trial, in splitInput) (_ *Tested, err error) {
	d, index := in.data, in.data.index
	if index == nil {
		if index, err = retrieval.NewImageIndex(d.Corpus); err != nil {
			return nil, err
		}
	}
	train, tests := sim.Trace{Patterns: d.Log, Times: d.times}, sim.Trace{Patterns: d.tests}
	switch {
	case d.tests != nil:
	case d.Log == nil:
		return simulate(t, usersInput{d, index, in.users})
	case in.split.Kind == sim.SplitKFold:
		in.split.Fold = t.Repeat
		train, tests, err = sim.SplitTrace(train, in.split, t.CommonStream("folds"))
	default:
		train, tests, err = sim.SplitTrace(train, in.split, t.Stream("holdout"))
	}
	return newTested(d, index, train, tests.Patterns), err
})

type usersInput struct {
	data    *Data
	index   *retrieval.ImageIndex
	options sim.TraceOptions
}

var usersStage = study.NewStage(func(t *study.Trial, in usersInput) (*sim.Users, error) {
	return sim.NewUsers(in.index, in.data.Concept, in.options, t.Stream("trace"))
})

// simulate returns the queries of simulated users. Both values of data.test_pool
// share one training log, and so all that is learnt from it.
func simulate(t *study.Trial, in usersInput) (*Tested, error) {
	warmOnly := in.options.WarmTests
	in.options.WarmTests = false
	users, err := usersStage.Get(t, in)
	if err != nil {
		return nil, err
	}
	tests, err := users.Tests(in.options.Test, warmOnly)
	tested := newTested(in.data, in.index, sim.Trace{Patterns: users.Train}, tests)
	tested.task.shared = &users.Train
	return tested, err
}

func split(t *study.Trial, s *Settings, d *Data) (*Problem, *Truth, error) {
	if d == nil || d.Collection == nil || d.Corpus == nil || (d.Concept != nil || d.Log == nil && d.tests == nil) && len(d.Concept) != len(d.Database) {
		return nil, nil, errors.New("the generator must give a corpus, and either a log or a concept for each image")
	}
	tested, err := splitStage.Get(t, splitInput{d, s.usersOf(len(d.Database)), s.split})
	if err != nil {
		return nil, nil, err
	}
	p, truth := s.pose(d, tested)
	return p, truth, nil
}

// pose returns the problem of a split, and its truth.
func (s *Settings) pose(d *Data, tested *Tested) (*Problem, *Truth) {
	serial := &Problem{Task: tested.task, Model: s.Model, Top: widestScope}
	serial.Ranker = retrieval.RankMMM
	truth := &Truth{Data: d, Tested: tested, Real: s.isReal(), serial: serial}
	if s.isReal() || s.namedMetrics || s.top != defaultTop {
		truth.Top = s.top
	}
	return &Problem{tested.task, s.Model, s.depth(), s.unranked}, truth
}

// validationOf returns the split of a training log that imitates a split of the
// whole. In place of a fold it holds out a random share of the same size.
func validationOf(o sim.SplitOptions) sim.SplitOptions {
	if o.Kind == sim.SplitKFold {
		return sim.SplitOptions{Kind: sim.SplitRandom, Holdout: 1 / float64(o.Folds)}
	}
	return o
}

type resplitInput struct {
	task      *Task
	split     sim.SplitOptions
	simulated bool
}

// resplitStage has no concepts to judge by, so an image is relevant to a held-out
// query if that query's pattern lists it.
var resplitStage = study.NewStage(func(t *study.Trial, in resplitInput) (*Tested, error) {
	train, tests, err := sim.SplitTrace(in.task.log, in.split, t.Stream("holdout"))
	if err != nil {
		return nil, fmt.Errorf("the training log leaves no validation split: %w", err)
	}
	for k := 0; k < len(tests.Patterns) && in.simulated; k++ {
		tests.Patterns[k].Freq = 1 // as for simulated tests
	}
	return newTested(unlabelled(in.task), in.task.Index, train, tests.Patterns), nil
})

func unlabelled(task *Task) *Data {
	return &Data{Collection: &sim.Collection{Corpus: task.Index.Corpus}}
}

func resplit(t *study.Trial, s *Settings, p *Problem) (*Problem, *Truth, error) {
	tested, err := resplitStage.Get(t, resplitInput{p.Task, validationOf(s.split), !s.hasLog() && s.generator == study.OwnData})
	if err != nil {
		return nil, nil, err
	}
	smaller, truth := s.pose(unlabelled(p.Task), tested)
	return smaller, truth, nil
}
