package config

import "slices"

// Study is what a study declares of itself. It is all that configs, the store,
// statistics, figures and the gate know of any study.
type Study struct {
	Name, About    string
	Keys           []Key
	Methods        []Builtin
	DefaultMethods []string
	// Metrics come in order of interest: the main metric of a run is the first
	// one that is defined on its data.
	Metrics []Metric
	Axes    []Axis // at most MaxAxes
}

// Builtin describes a built-in method.
type Builtin struct {
	Name, Label, Help string
	// Reference marks a method that sees the truth. It is a yardstick, not a
	// competitor, and is drawn as one.
	Reference bool
}

// Metric describes one figure that a study reports.
type Metric struct {
	Name, Label, Unit, Help string
	Better                  Direction
	// Floor is the smallest change of a mean that the gate takes seriously.
	Floor float64
}

// Direction says which way a metric improves.
type Direction int

// The directions. A metric's value times its direction is larger when better.
const (
	Lower  Direction = -1
	Higher Direction = 1
)

// MaxAxes is the most axes that a study may have.
const MaxAxes = 2

// Axis is a breakdown that a study reports within one trial, such as the scope
// of a retrieval. Its positions are positive whole numbers; 0 is "all".
type Axis struct {
	Name, Label string
	// Detail marks a breakdown too fine to keep in a reference, unless a figure
	// or a claim uses it.
	Detail bool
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
	return slices.IndexFunc(s.Metrics, func(m Metric) bool { return m.Name == name })
}
