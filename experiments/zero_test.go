package experiments

import (
	"math/rand/v2"
	"testing"

	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/experiments/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
)

func errorOf[T any](_ T, err error) error { return err }

func TestZeroValuesGiveErrorsAndNoPanics(t *testing.T) {
	ctx := t.Context()
	c, err := Load("incomplete")
	if err != nil {
		t.Fatal(err)
	}
	plan, err := NewPlan(ctx, c, Options{})
	if err != nil {
		t.Fatal(err)
	}
	type empty = study.Study[int, int, int, int, int]
	for name, call := range map[string]func() error{
		"no config":      func() error { return errorOf(NewPlan(ctx, nil, Options{})) },
		"empty config":   func() error { return errorOf(NewPlan(ctx, new(Config), Options{})) },
		"no source":      func() error { return errorOf(Load("")) },
		"no study":       func() error { return Register(nil) },
		"empty study":    func() error { return Register(new(empty)) },
		"empty method":   func() error { return Register(&empty{Methods: make([]study.Method[int, int], 1)}) },
		"empty metric":   func() error { return Register(&empty{Metrics: make([]study.Metric[int, int], 1)}) },
		"empty key":      func() error { return Register(&empty{Keys: func(*int) []study.Key { return make([]study.Key, 1) }}) },
		"no such method": func() error { return errorOf(plan.Replay(ctx, 0, len(c.Methods), 0, "")) },
		"cluster job":    func() error { return errorOf(incomplete.ClusterJob{}.Run(ctx, Options{})) },
		"search job":     func() error { return errorOf(mmm.ImageJob{}.Open(ctx, Options{})) },
		"stated query":   func() error { return errorOf(softquery.Job{}.Stated(ctx, soft.Panel{})) },
		"derived query":  func() error { return errorOf(softquery.Job{}.Derived(ctx, nil, 0)) },
		"partition job": func() error {
			_, _, err := mmm.ImageJob{}.Partition(ctx, Options{})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if cause := recover(); cause != nil {
					t.Error(cause)
				}
			}()
			if call() == nil {
				t.Error("no error")
			}
		})
	}
}

func TestAGeneratorNeedsNoKeys(t *testing.T) {
	s := &study.Study[int, int, int, int, int]{Name: "plain",
		Data:    func(*study.Trial, *int) (int, error) { return 0, nil },
		Split:   func(_ *study.Trial, _ *int, data int) (int, int, error) { return data, data, nil },
		Methods: []study.Method[int, int]{{MethodInfo: study.MethodInfo{Name: "same"}, Fit: study.Plain(func(_ *study.Trial, x int) (int, error) { return x, nil })}},
		Metrics: []study.Metric[int, int]{{MetricInfo: study.MetricInfo{Name: "size", Better: study.Lower},
			Score: func(_ *study.Trial, answer, _ int) ([]study.Score, error) { return study.One(float64(answer)) }}},
	}
	s.AddGenerator(study.NewGenerator("seven", "", 0, nil, func(*rand.Rand, int) (int, error) { return 7, nil }))
	if got := trialtest.New(t, s, "data.generator=seven").Scores(t, trialtest.Trial(t)); got["size"] != 7 {
		t.Errorf("got %v", got)
	}
}
