package study

import (
	"context"
	"math"
	"strings"
	"testing"
	"time"
)

func TestStagesDoNotPileUp(t *testing.T) {
	stage, cache := NewStage(func(*Trial, [2]int) (int, error) { return 0, nil }), new(Cache)
	for position := range 100 {
		for variant := range 2 {
			trial := NewTrial(t.Context(), 1, cache)
			trial.Position = position
			_, _ = stage.Get(trial, [2]int{position, variant})
		}
	}
	if got := len(cache.results[stage].([]*cached[[2]int, int])); got != 2 {
		t.Errorf("%d results are held, want the 2 of the last point", got)
	}
}

func TestAValidationSplitHasItsOwnStreamsAndStages(t *testing.T) {
	draw, cache := NewStage(func(t *Trial, _ int) (uint64, error) { return t.Stream("draw").Uint64(), nil }), new(Cache)
	full, validation := NewTrial(t.Context(), 1, cache), NewTrial(t.Context(), 1, cache)
	validation.validation = true
	first, _ := draw.Get(validation, 0)
	second, _ := draw.Get(full, 0)
	if first == second || second != full.Stream("draw").Uint64() {
		t.Error("the full data was given what the validation split computed")
	}
}

type slowProgram struct{ now *time.Duration }

func (p slowProgram) Ask(context.Context, uint32, any, any) (time.Duration, error) {
	*p.now += 10_000 // the transfer
	return 1000, nil
}

// A method pays for each of its stages once, whoever computed them, and for the
// time of its program but not for the transfer.
func TestAMethodsTimeDoesNotDependOnWhatRanBefore(t *testing.T) {
	var now time.Duration
	inner := NewStage(func(*Trial, int) (int, error) { now += 100; return 0, nil })
	outer := NewStage(func(t *Trial, _ int) (int, error) { now += 10; return inner.Get(t, 0) })
	for _, primed := range []*Stage[int, int]{nil, inner, outer} {
		trial := NewTrial(t.Context(), 1, new(Cache))
		trial.Clock = func() time.Duration { return now }
		if primed != nil { // as a metric or another method would
			_, _ = primed.Get(trial, 0)
		}
		_ = trial.Timed(func() error {
			now++
			_, _ = outer.Get(trial, 0)
			_, _ = inner.Get(trial, 0)
			return trial.Ask(slowProgram{&now}, nil, nil)
		})
		now += 5 // scoring
		if got := trial.Spent(); got != 1111 {
			t.Errorf("charged %d, want 1111", got)
		}
	}
}

func TestAStageThatPanickedFailsItsOtherUsers(t *testing.T) {
	stage, trial := NewStage(func(*Trial, int) (*int, error) { panic("out of cheese") }), NewTrial(t.Context(), 1, new(Cache))
	func() {
		defer func() { _ = recover() }()
		_, _ = stage.Get(trial, 0)
	}()
	if _, err := stage.Get(trial, 0); err == nil {
		t.Error("a stage that panicked gave a result")
	}
}

func TestMeanLeavesOutEachGroup(t *testing.T) {
	var m Mean
	sizes := make([]int, Groups)
	for user := range 3 * Groups {
		sizes[Group(user)]++
		m.Add(user, 2*float64(Group(user)), 2)
	}
	s := m.Score(true)
	for g, got := range s.LeftOut {
		if want := (190 - float64(g)) / 19; sizes[g] != 3 || math.Abs(got-want) > 1e-12 {
			t.Errorf("group %d has %d users, and without it the mean is %v; want 3 and %v", g, sizes[g], got, want)
		}
	}
	if s.Value != 9.5 || len(s.LeftOut) != Groups || m.Score(false).LeftOut != nil {
		t.Errorf("got %+v", s)
	}
}

func TestAStudyThatIsNotWellFormedIsRefused(t *testing.T) {
	type toy = Study[int, int, int, int, int]
	fit := Plain(func(*Trial, int) (int, error) { return 0, nil })
	for want, spoil := range map[string]func(*toy){
		"<nil>":             func(*toy) {},
		`method "a" twice`:  func(s *toy) { s.AddMethod(s.Methods[0]) },
		`"Big" must match`:  func(s *toy) { s.AddMethod(Method[int, int]{MethodInfo{Name: "Big"}, fit}) },
		"has no Fit":        func(s *toy) { s.AddMethod(Method[int, int]{MethodInfo: MethodInfo{Name: "b"}}) },
		"a direction":       func(s *toy) { s.Metrics[0].Better = 0 },
		`"seconds" twice`:   func(s *toy) { s.Metrics[0].Name = "seconds" },
		`"size" must match`: func(s *toy) { s.Keys = func(n *int) []Key { return []Key{Int(n, "size", 0, 9, "")} } },
		"needs Data":        func(s *toy) { s.Data = nil },
	} {
		s := &toy{Name: "toy", Data: func(*Trial, *int) (int, error) { return 0, nil },
			Split:   func(*Trial, *int, int) (int, int, error) { return 0, 0, nil },
			Methods: []Method[int, int]{{MethodInfo{Name: "a"}, fit}},
			Metrics: []Metric[int, int]{{MetricInfo{Name: "m", Better: Lower}, func(*Trial, int, int) ([]Score, error) { return One(0) }}}}
		spoil(s)
		if _, err := s.Declare(); (err == nil) != (want == "<nil>") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
