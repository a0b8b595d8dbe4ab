package study

import "sync"

// Study is one kind of experiment. S is the struct that its keys fill, D its
// data, P the problem that a method is handed, A an answer, and T the truth.
//
// Name, Data, Split, Methods and Metrics are required. Every function must give
// the same result for the same settings and random streams, and must leave its
// arguments unchanged, since trials share them.
type Study[S, D, P, A, T any] struct {
	Name, About string
	// Population names what real data is a sample of, if that is not "users".
	Population string

	// Defaults holds the default settings, and Keys binds the keys to a copy.
	// Keys named "data.…" describe the data, "model.…" are shared by the methods,
	// and "score.…" belong to the metrics.
	Defaults S
	Keys     func(s *S) []Key

	// Prepare completes the settings of one sweep point: it reads their files,
	// replaces each [Auto] and checks the keys against each other. It runs for
	// every point before any trial, and again with each trial, so it must be
	// cheap. Its errors name the keys at fault.
	Prepare func(s *S, in *Inputs) (Needs, error)

	// Data returns the trial's data, unless the config names a generator.
	Data       func(t *Trial, s *S) (D, error)
	Generators []Generator[D]

	// Split divides the data into a problem and its truth. Data and Split run for
	// every method, so they keep costly work in a [Stage].
	Split func(t *Trial, s *S, data D) (P, T, error)
	// Resplit divides a problem again, into a smaller problem and the part of it
	// that was held out. A study without it cannot tune.
	Resplit func(t *Trial, s *S, problem P) (P, T, error)
	// Folds holds when the repeats are the folds of one cross-validation. A stored
	// trial then serves only runs with the same number of repeats.
	Folds Condition

	// Pose returns the problem under a variant's own model keys. A study whose
	// problem holds no model key needs none.
	Pose func(own *S, problem P) P
	// Shuffle returns the problem in an order that says nothing of the truth, and
	// the function that puts an answer to it back into the first order.
	Shuffle func(t *Trial, problem P) (P, func(A) A, error)

	Methods        []Method[P, A]
	DefaultMethods []string // all of them if it is empty
	// Check refuses a malformed answer to the problem as the method saw it.
	Check func(problem P, answer A) error
	// Complete derives the parts of an answer that a method may leave out. Its
	// time counts as the method's.
	Complete func(t *Trial, problem P, answer A) (A, error)

	// Metrics come in order of interest: the main metric of a run is the first
	// one that is defined on its data.
	Metrics []Metric[A, T]
	Axes    []Axis // at most MaxAxes

	// Outside lets programs and Python functions take a role.
	Outside Outside[S, D, P, A, T]

	// WriteData writes a trial's data into dir, in the formats of users' files.
	WriteData func(t *Trial, s *S, data D, dir string) error
	// WriteAnswer writes a method's answer into dir.
	WriteAnswer func(t *Trial, s *S, answer A, truth T, dir string) error

	// Declaring the keys costs as much as a small trial, so bindings are reused.
	bindings sync.Pool
}

// Outside holds the functions that put a role's question to a [Program] and
// check its reply. A role whose function is nil is closed to programs.
type Outside[S, D, P, A, T any] struct {
	Data   func(t *Trial, program Program, s *S) (D, error)
	Method func(t *Trial, program Program, problem P) (A, error)
	Metric func(t *Trial, program Program, answer A, truth T) ([]Score, error)
	// Reads is [MethodInfo.Reads] for every outside method.
	Reads []string
}

// AddMethod adds a method to the study's table. Like AddMetric and AddGenerator,
// it must be called before any config is loaded.
func (s *Study[S, D, P, A, T]) AddMethod(m Method[P, A]) { s.Methods = append(s.Methods, m) }

// AddMetric adds a metric to the study's table.
func (s *Study[S, D, P, A, T]) AddMetric(m Metric[A, T]) { s.Metrics = append(s.Metrics, m) }

// AddGenerator adds a generator to the study's table.
func (s *Study[S, D, P, A, T]) AddGenerator(g Generator[D]) { s.Generators = append(s.Generators, g) }

// Needs is what the planner must know of a trial before it runs. The zero value
// describes a small trial on simulated data.
type Needs struct {
	Bytes        float64 // peak memory of its most demanding method
	VariantBytes float64 // of the stages that each variant adds
	Work         float64 // cost relative to the study's other points, to balance shards
	Scores       float64 // the number of scores of one method

	// RequestNumbers and AnswerNumbers count the numbers in a request to an
	// outside program and in its fullest answer.
	RequestNumbers, AnswerNumbers float64

	Real bool // the data has no known truth, so reference methods cannot run

	// Unread names the model keys that no method reads under the others' values.
	Unread []string
	// Refused says why a method of the table, by name, cannot run with these settings.
	Refused map[string]error
	// Defaults holds overrides, such as "model.ranker=cosine", that suit the data
	// better than the study's defaults. Each applies unless the config states its key
	// or, for a method's key, has a table for that method.
	Defaults []string
	// Unsuited names the default methods to leave out, unless the config lists its methods.
	Unsuited []string
	// Notes tell the reader of the results what to know about the data.
	Notes []string
}
