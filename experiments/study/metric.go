package study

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
	// MeanOver names the positions, as in "scopes", if a value at "all" is their mean.
	MeanOver string
	// Detail marks a breakdown too fine to keep in a reference, unless a figure
	// or a claim uses it.
	Detail bool
}
