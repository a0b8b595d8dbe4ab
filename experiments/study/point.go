package study

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Point is a study at one sweep point.
type Point interface {
	Needs() Needs
	// Run takes one method through the four roles. It returns the scores of each of
	// the task's metrics.
	Run(t *Trial, task *Task) ([][]Score, error)
	// WriteData writes the trial's data into dir. It reads only the task's Data.
	WriteData(t *Trial, task *Task, dir string) error
}

// Task says which method to run at a point, and how to score it.
type Task struct {
	Data Program // makes the data, if data.generator is OutsideData

	Method  int     // index into the table of methods, unless there is a Program
	Own     []Value // of the method's own keys; nil means their defaults
	Program Program
	Variant Point // the point under a variant's model keys; nil if it has none

	Metrics []MetricTask
	// Validation scores the method on a split of the problem, and never on the truth.
	Validation bool
	SaveIn     string // a folder for the answer, or ""
}

// MetricTask names a metric of the table by its index, unless it has a Program.
type MetricTask struct {
	Name    string
	Metric  int
	Program Program
}

type point[S, D, P, A, T any] struct {
	study     *Study[S, D, P, A, T]
	settings  *S
	generator generation
	needs     Needs
}

// At implements [Definition].
func (s *Study[S, D, P, A, T]) At(values []Value, in *Inputs) (Point, error) {
	p := &point[S, D, P, A, T]{study: s}
	p.settings, p.generator = s.settings(values)
	var err error
	if s.Prepare != nil {
		p.needs, err = s.Prepare(p.settings, in)
	}
	return p, err
}

func (p *point[S, D, P, A, T]) Needs() Needs { return p.needs }

func (p *point[S, D, P, A, T]) Run(t *Trial, task *Task) ([][]Score, error) {
	s := p.study
	problem, truth, err := p.split(t, task)
	if err != nil {
		return nil, err
	}
	if variant, ok := task.Variant.(*point[S, D, P, A, T]); ok && s.Pose != nil {
		problem = s.Pose(variant.settings, problem)
	}
	if task.Program == nil && s.Methods[task.Method].Reference {
		t.truth = truth
	}
	answer, err := s.Answer(t, task, problem)
	if err != nil {
		return nil, err
	}
	scores := make([][]Score, len(task.Metrics))
	for i, m := range task.Metrics {
		if m.Program != nil {
			scores[i], err = s.Outside.Metric(t, m.Program, answer, truth)
		} else {
			scores[i], err = s.Metrics[m.Metric].Score(t, answer, truth)
		}
		if err == nil && slices.ContainsFunc(scores[i], func(s Score) bool { return math.IsInf(s.Value, 0) }) {
			err = errors.New("its value is infinite")
		}
		if err != nil {
			return nil, fmt.Errorf("scoring %s: %w", m.Name, err)
		}
	}
	switch {
	case task.SaveIn == "":
		return scores, nil
	case s.WriteAnswer == nil:
		return nil, fmt.Errorf("the %s study cannot save an answer", s.Name)
	}
	return scores, s.WriteAnswer(t, p.settings, answer, truth, task.SaveIn)
}

// split makes the data and splits it. No method pays for either, so the clock is
// not read.
func (p *point[S, D, P, A, T]) split(t *Trial, task *Task) (problem P, truth T, err error) {
	clock := t.Clock
	t.Clock = nil
	defer func() { t.Clock = clock }()

	data, err := p.data(t, task)
	if err == nil {
		problem, truth, err = p.study.Split(t, p.settings, data)
	}
	if err != nil || !task.Validation {
		return problem, truth, err
	}
	t.validation = true
	return p.study.Resplit(t, p.settings, problem)
}

func (p *point[S, D, P, A, T]) data(t *Trial, task *Task) (D, error) {
	s, g := p.study, p.generator
	if g.name == OwnData {
		return s.Data(t, p.settings)
	}
	// Trials that share a cache agree on every data key that is not late, and a
	// generator's keys never are. So the generator's name tells its data apart.
	data, err := get(t, s, g.name, func(t *Trial, _ string) (D, error) {
		if g.index < 0 {
			return s.Outside.Data(t, task.Data, p.settings)
		}
		return s.Generators[g.index].run(t.Stream("generator"), g.values)
	})
	if err != nil {
		return data, fmt.Errorf("generating the data: %w", err)
	}
	return data, nil
}

func (p *point[S, D, P, A, T]) WriteData(t *Trial, task *Task, dir string) error {
	if p.study.WriteData == nil {
		return fmt.Errorf("the %s study cannot write its data", p.study.Name)
	}
	data, err := p.data(t, task)
	if err != nil {
		return err
	}
	return p.study.WriteData(t, p.settings, data, dir)
}

// Answer runs the task's method on a problem, and checks and completes its answer.
// Trials and the commands that work directly on users' files both go through it.
func (s *Study[S, D, P, A, T]) Answer(t *Trial, task *Task, problem P) (answer A, err error) {
	shown, restore := problem, func(a A) A { return a }
	if s.Shuffle != nil && t.truth == nil && (task.Program != nil || !s.Methods[task.Method].KeepsOrder) {
		if shown, restore, err = s.Shuffle(t, problem); err != nil {
			return answer, err
		}
	}
	err = t.Timed(func() (err error) {
		if task.Program != nil {
			answer, err = s.Outside.Method(t, task.Program, shown)
		} else {
			answer, err = s.Methods[task.Method].Fit.run(t, shown, task.Own)
		}
		if err != nil {
			return err
		}
		if s.Check != nil {
			if err := s.Check(shown, answer); err != nil {
				return fmt.Errorf("bad answer: %w", err)
			}
		}
		answer = restore(answer)
		if s.Complete != nil {
			answer, err = s.Complete(t, problem, answer)
		}
		return err
	})
	return answer, err
}
