// Package tabletest makes tables of given numbers, for the tests of what reads tables.
package tabletest

import (
	"testing"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Study has the methods a, b, c and the reference truth; the keys data.x,
// data.file and model.y; the metrics error and gain; and the axis scope.
var Study = &config.Study{
	Name: "toy",
	Keys: []study.Key{
		study.Float(new(float64), "data.x", -1e9, 1e9, ""),
		study.Path(new(string), "data.file", ""),
		study.Float(new(float64), "model.y", -1e9, 1e9, ""),
	},
	Methods:        []study.DeclaredMethod{named("a"), named("b"), named("c"), {MethodInfo: study.MethodInfo{Name: "truth", Reference: true}}},
	DefaultMethods: []string{"a", "b"},
	Metrics:        []study.MetricInfo{{Name: "error", Better: study.Lower, Floor: 0.001}, {Name: "gain", Better: study.Higher}},
	OutsideMethods: true, Tunable: true,
	Axes: []study.Axis{{Name: "scope"}},
}

func named(name string) study.DeclaredMethod {
	return study.DeclaredMethod{MethodInfo: study.MethodInfo{Name: name}}
}

// Trial is one method on one trial.
type Trial struct {
	Method string
	X, Y   float64
	Repeat int
}

// Parse reads a config of Study that lacks only its study key.
func Parse(text string, sets ...string) (*config.Config, error) {
	return config.Parse("toy.toml", ".", []byte("study = \"toy\"\n"+text), sets, []*config.Study{Study})
}

// New returns the finished table of a config, in which the metric error has the given values.
func New(tb testing.TB, text string, value func(Trial) float64, sets ...string) *table.Table {
	tb.Helper()
	c, err := Parse(text, sets...)
	if err != nil {
		tb.Fatal(err)
	}
	t := table.New(c)
	Add(t, table.Score{}, value)
	return t
}

// Add gives every run one more score of that kind, which must sort after those it has.
func Add(t *table.Table, kind table.Score, value func(Trial) float64) {
	c := t.Config
	for point := range c.Points() {
		at := c.At(point)
		x := at[0].Number
		y := at[2].Number
		for method, m := range c.Methods {
			if _, first := c.Slot(point, method); !first {
				continue
			}
			runs := t.Runs(point, method)
			for repeat := range runs {
				kind.Value = value(Trial{Method: m.Name, X: x, Y: y, Repeat: repeat})
				runs[repeat].State, runs[repeat].Scores = table.Done, append(runs[repeat].Scores, kind)
			}
		}
	}
}
