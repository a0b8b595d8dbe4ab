package experiments

import (
	"sync"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// study is the definition of one study. S is the struct that its keys fill, and
// F the function type of its methods.
type definition[S, F any] struct {
	name, about    string
	methods        []method[F]
	defaultMethods []string
	metrics        []study.Metric
	axes           []study.Axis

	// defaults returns the default settings, and keys binds the keys to them.
	defaults func() S
	keys     func(s *S) []study.Key

	// prepare completes the settings of one sweep point: it reads their files
	// through in, replaces each config.Auto and checks the keys against each
	// other. It runs for every point and variant before any trial, and again
	// with each trial, so it must be cheap. Its errors name the keys at fault.
	prepare func(s *S, in *inputs) (needs, error)

	// trial runs and scores one method. The data and the yardstick come from top,
	// the point's settings; own adds the model keys that a variant overrides.
	trial func(t *trial, top, own *S, m method[F]) ([]score, error)

	// outside is the method that asks the trial's outside program and checks
	// its answer.
	outside F

	// generate writes the trial's data into dir, in the formats of users' files.
	generate func(t *trial, s *S, dir string) error

	bindings sync.Pool // of *binding[S]
}

// method is one line of a study's table of methods.
type method[F any] struct {
	name, label, help string
	reference         bool // it alone may see the truth
	run               F
}

// needs is what the planner must know of a trial before it runs.
type needs struct {
	bytes float64 // peak memory of its most demanding method
	kept  float64 // bytes of the stages that each variant adds
	work  float64 // cost relative to the study's other points, to balance shards
	truth bool    // the data has a known truth, so reference methods can run

	scores          float64 // of one method
	asked, answered float64 // numbers in a request to an outside program, and in its fullest answer

	refuses map[string]error // why a built-in method, by name, cannot run with these settings
}

// score is one figure of one trial. A metric that a method or the data does not
// have is left out; one that is undefined in this trial alone is NaN.
type score struct {
	metric string
	value  float64
	at     [study.MaxAxes]int // the position on each axis; 0 is "all"
}
