package mmm

import (
	"errors"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// Task is a corpus to search, with the log to learn from and the queries to answer.
type Task struct {
	Index   *retrieval.ImageIndex
	Train   []retrieval.Pattern
	Queries []int // distinct images
}

// Problem is all that a method receives.
type Problem struct {
	*Task
	Model
}

// Truth is what scores an answer.
type Truth struct {
	*Data
	*Tested
	// serial is the problem of MMM Serial under the config's own keys, whatever a
	// variant sets for itself.
	serial *Problem
}

// Tested holds the test patterns of a task.
type Tested struct {
	Tests []retrieval.Pattern
	// Place gives the place of each query image among the task's queries. A real log
	// may test one image many times, and a method ranks for it once.
	Place map[int]int

	task *Task
}

func newTested(index *retrieval.ImageIndex, train, tests []retrieval.Pattern) *Tested {
	tested := &Tested{Tests: tests, Place: map[int]int{}, task: &Task{Index: index, Train: train}}
	for _, p := range tests {
		if _, seen := tested.Place[p.Query]; !seen {
			tested.Place[p.Query] = len(tested.task.Queries)
			tested.task.Queries = append(tested.task.Queries, p.Query)
		}
	}
	return tested
}

type splitInput struct {
	data    *Data
	users   sim.TraceOptions
	holdout float64
}

var splitStage = study.NewStage(func(t *study.Trial, in splitInput) (_ *Tested, err error) {
	d, index := in.data, in.data.index
	if index == nil {
		if index, err = retrieval.NewImageIndex(d.Corpus); err != nil {
			return nil, err
		}
	}
	var train, tests []retrieval.Pattern
	if d.Log != nil {
		train, tests, err = sim.HoldOut(d.Log, in.holdout, t.Stream("holdout"))
	} else {
		train, tests, err = sim.NewTrace(index, d.Concept, in.users, t.Stream("trace"))
	}
	return newTested(index, train, tests), err
})

func split(t *study.Trial, s *Settings, d *Data) (*Problem, *Truth, error) {
	if d == nil || d.Collection == nil || d.Corpus == nil || d.Log == nil && len(d.Concept) != len(d.Database) {
		return nil, nil, errors.New("the generator must give a corpus, and either a log or a concept for each image")
	}
	tested, err := splitStage.Get(t, splitInput{d, s.usersOf(len(d.Database)), s.holdout})
	if err != nil {
		return nil, nil, err
	}
	return &Problem{tested.task, s.Model}, newTruth(d, tested, s.Model), nil
}

func newTruth(d *Data, tested *Tested, m Model) *Truth {
	m.Ranker = retrieval.RankMMM
	return &Truth{Data: d, Tested: tested, serial: &Problem{tested.task, m}}
}
