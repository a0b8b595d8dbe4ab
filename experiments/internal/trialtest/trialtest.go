// Package trialtest runs single trials of a study, for the tests of the studies.
package trialtest

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// Setup is the first method of a config at its first sweep point.
type Setup struct {
	Config *config.Config
	Point  study.Point
	Task   *study.Task
}

// New prepares a study's defaults under the overrides, which name one method.
func New(tb testing.TB, definition study.Definition, sets ...string) *Setup {
	tb.Helper()
	declared, err := definition.Declare()
	if err != nil {
		tb.Fatal(err)
	}
	c, err := config.Load(declared.Name, sets, []*study.Declaration{declared})
	if err != nil {
		tb.Fatal(err)
	}
	m, in := c.MethodAt(0, 0), study.NewInputs(tb.Context(), study.Options{})
	s := &Setup{Config: c, Task: &study.Task{Method: m.Base, Own: m.Own}}
	for _, metric := range c.Scored {
		s.Task.Metrics = append(s.Task.Metrics, study.MetricTask{Name: c.Study.Metrics[metric].Name, Metric: metric})
		in.Metrics = append(in.Metrics, c.Study.Metrics[metric].Name)
	}
	in.NamedMetrics = c.NamesMetrics()
	values := c.At(0)
	s.Point, err = definition.At(values, in)
	for _, o := range m.Overrides {
		values[o.Key] = o.Value
	}
	if err == nil && m.Overrides != nil {
		s.Task.Variant, err = definition.At(values, in)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// Trial returns a trial of seed 1 with an empty cache.
func Trial(tb testing.TB) *study.Trial { return study.NewTrial(tb.Context(), 1, new(study.Cache)) }

// Try runs the method and returns its scores by name. A score that has a position
// on an axis is named as in "accuracy[10 0]".
func (s *Setup) Try(t *study.Trial) (map[string]float64, error) {
	byMetric, err := s.Point.Run(t, s.Task)
	named := map[string]float64{}
	for i, scores := range byMetric {
		Name(named, s.Task.Metrics[i].Name, scores)
	}
	return named, err
}

// Name adds a metric's scores to named.
func Name(named map[string]float64, metric string, scores []study.Score) {
	for _, score := range scores {
		if score.At == [study.MaxAxes]int{} {
			named[metric] = score.Value
		} else {
			named[fmt.Sprint(metric, score.At)] = score.Value
		}
	}
}

// Scores is Try for a method that must not fail.
func (s *Setup) Scores(tb testing.TB, t *study.Trial) map[string]float64 {
	tb.Helper()
	named, err := s.Try(t)
	if err != nil {
		tb.Fatalf("%v: %v", s.Config.Sets, err)
	}
	return named
}

// Score returns the scores of an answer under each metric that is not optional.
func Score[A, T any](tb testing.TB, metrics []study.Metric[A, T], answer A, truth T) map[string]float64 {
	tb.Helper()
	named, t := map[string]float64{}, Trial(tb)
	for _, m := range metrics {
		if m.Optional {
			continue
		}
		scores, err := m.Score(t, answer, truth)
		if err != nil {
			tb.Fatalf("%s: %v", m.Name, err)
		}
		Name(named, m.Name, scores)
	}
	return named
}

// Func is an outside program written in Go: it turns a line of JSON into another.
type Func func(request []byte) string

// Ask implements study.Program.
func (f Func) Ask(_ context.Context, _ uint32, request, answer any) (time.Duration, error) {
	line, err := json.Marshal(request)
	if err != nil {
		return 0, err
	}
	return 0, program.Decode([]byte(f(line)), answer)
}

// Reply returns the program that always gives the same answer.
func Reply(answer string) Func { return func([]byte) string { return answer } }
