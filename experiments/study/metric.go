package study

// MetricInfo describes one figure that a study reports.
type MetricInfo struct {
	Name, Label, Unit, Help string
	Better                  Direction
	// Floor is the smallest change of a mean that the gate takes seriously.
	Floor float64
	// Optional marks a metric that is scored only if score.metrics names it.
	Optional bool
}

// Metric is one line of a study's table of metrics: A is the answer and T the truth.
type Metric[A, T any] struct {
	MetricInfo
	// Score returns no score if the answer or the data lacks what the metric
	// measures, and NaN if the metric is undefined in this trial alone.
	Score func(t *Trial, answer A, truth T) ([]Score, error)
}

// Score is one figure of one trial.
type Score struct {
	Value float64
	At    [MaxAxes]int // the position on each of the study's axes; 0 is "all"
	// LeftOut holds, on real data, the value with each group of users left out in
	// turn. Intervals then cover the sampling of the users. [Mean] computes it.
	LeftOut []float64
}

// One returns a single score, as a metric's function returns it.
func One(value float64) ([]Score, error) { return []Score{{Value: value}}, nil }

// Seconds is the metric that every study has: the processor time of a method.
var Seconds = MetricInfo{Name: "seconds", Label: "CPU time", Unit: "s", Better: Lower, Optional: true,
	Help: "processor time of the method, with the stages that it shares; it is kept in timings.csv"}

// Direction says which way a metric improves.
type Direction int

// The directions. A metric's value times its direction is larger when better.
const (
	Lower  Direction = -1
	Higher Direction = 1
)

// String returns "lower" or "higher".
func (d Direction) String() string {
	if d == Lower {
		return "lower"
	}
	return "higher"
}

// MaxAxes is the most axes that a study may have.
const MaxAxes = 2

// Axis is a breakdown that a study reports within one trial, such as the scope
// of a retrieval. Its positions are positive whole numbers; 0 is "all".
type Axis struct {
	Name, Label string
	// MeanOver names the positions, as in "scopes", if a value at "all" is their mean.
	MeanOver string
	// Detail marks a breakdown too fine to keep in a reference, unless a figure
	// or a claim uses it.
	Detail bool
}
