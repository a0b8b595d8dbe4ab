package config

import (
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// Study is what a study declares of itself. It is all that configs, the store,
// statistics, figures and the gate know of any study.
type Study struct {
	Name, About    string
	Keys           []study.Key
	Methods        []Builtin
	DefaultMethods []string
	// Metrics come in order of interest: the main metric of a run is the first
	// one that is defined on its data.
	Metrics []study.Metric
	Axes    []study.Axis // at most MaxAxes
	// Population names what a real data set is a sample of, if that is not "users".
	Population string
}

// Builtin describes a built-in method.
type Builtin struct {
	Name, Label, Help string
	// Reference marks a method that sees the truth. It is a yardstick, not a
	// competitor, and is drawn as one.
	Reference bool
}

// Key returns the index of the named key, or -1.
func (s *Study) Key(name string) int {
	for i := range s.Keys {
		if s.Keys[i].Name == name {
			return i
		}
	}
	return -1
}

// Metric returns the index of the named metric, or -1.
func (s *Study) Metric(name string) int {
	return slices.IndexFunc(s.Metrics, func(m study.Metric) bool { return m.Name == name })
}
