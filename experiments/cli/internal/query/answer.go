package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/softquery"
	softstudy "github.com/cbirlab/cbirlab/experiments/softquery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// System is the data and settings with which queries are answered.
type System struct {
	Memberships *dataset.Memberships
	Attributes  *dataset.Attributes // nil if there are none
	// Trust is nil if nobody states any. Its evaluators are the users of the
	// memberships and then the Algorithms. Unless it names a user, trust in people is
	// derived by clustering them.
	Trust *dataset.TrustList

	// Table has the features that like compares, or is nil. Example returns the
	// features of one of its images, or of a new photo.
	Table   *dataset.ImageTable
	Example func(name string) ([]float32, error)

	// Job combines the evaluators. With no method it is mix for derived trust, and
	// the paper's Eq. 1 for stated trust.
	Job softstudy.Job
	// Unseen leaves out the images that the user has graded in any class.
	Unseen bool

	// Note receives a line whenever there is something to tell the user, such as
	// that the system profile stood in.
	Note func(line string)
}

// Result is how far one image answers a query, from 0 to 1.
type Result struct {
	Image string
	Score float64
}

// Answer ranks, for one user, every image that has a membership, an attribute or
// a row in the table. Equal scores keep the order of the images in the
// memberships, which is that of their ids, and then in the other two files.
func (s *System) Answer(ctx context.Context, q *Query, user string) ([]Result, error) {
	e := &evaluation{System: s, ctx: ctx, source: q.source, user: user, images: slices.Clip(s.Memberships.Images), noted: map[string]bool{}}
	if s.Attributes != nil {
		e.places = e.place(s.Attributes.Images)
	}
	if s.Table != nil {
		e.tablePlaces = e.place(s.Table.Images)
	}
	root, err := e.compile(q.root, false)
	if err != nil {
		return nil, err
	}
	scores, err := root()
	if err != nil {
		return nil, err
	}
	// float32 holds six decimals, and rounding to them lets equal scores tie.
	rounded := make([]float64, len(scores))
	var order []int
	for i, seen := range e.seen() {
		rounded[i] = math.Round(1e6*float64(scores[i])) / 1e6
		if !seen {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(rounded[b], rounded[a]), a-b) })
	results := make([]Result, len(order))
	for rank, i := range order { // clamped only now, so that predictions beyond 0 or 1 keep their order
		results[rank] = Result{Image: e.images[i], Score: min(max(rounded[i], 0), 1)}
	}
	return results, nil
}

// seen marks the images that Unseen leaves out.
func (e *evaluation) seen() []bool {
	seen := make([]bool, len(e.images))
	if row := slices.Index(e.Memberships.Users, e.user); e.Unseen && row >= 0 {
		index, _ := e.Memberships.Cells.Row(row)
		for _, j := range index {
			seen[int(j)%len(e.Memberships.Images)] = true
		}
	}
	return seen
}

// evaluation is the state of one call of Answer.
type evaluation struct {
	*System
	ctx    context.Context
	source source
	user   string
	images []string
	// The place in images of each row of the attributes, and of the table.
	places, tablePlaces []int

	memberships     *profile // once a class has needed it
	meanConfidences map[int]float64
	noted           map[string]bool
}

// clause returns a new slice with a value for each image.
type clause func() ([]float32, error)

// place returns the places of some images, and adds those that are new.
func (e *evaluation) place(images []string) []int {
	known, places := make(map[string]int, len(e.images)), make([]int, len(images))
	for i, image := range e.images {
		known[image] = i
	}
	for i, image := range images {
		place, ok := known[image]
		if !ok {
			place, e.images = len(e.images), append(e.images, image)
		}
		places[i] = place
	}
	return places
}

func (e *evaluation) notef(format string, args ...any) {
	if line := fmt.Sprintf(format, args...); !e.noted[line] {
		e.noted[line] = true
		e.Note(line)
	}
}

// compile resolves every name under n, so that a mistake shows before any long
// work. negated says whether an odd number of nots stand above n.
func (e *evaluation) compile(n *node, negated bool) (clause, error) {
	if n.operator.kind == tokenComparison {
		return e.comparison(n, negated)
	}
	if n.kind == tokenLike {
		return e.like(n, negated)
	}
	if n.isName() {
		return e.class(n.token)
	}
	operands := make([]clause, len(n.operands))
	for i, operand := range n.operands {
		var err error
		if operands[i], err = e.compile(operand, negated != (n.kind == tokenNot)); err != nil {
			return nil, err
		}
	}
	return func() (values []float32, err error) {
		for _, operand := range operands {
			next, err := operand()
			switch {
			case err != nil:
				return nil, err
			case values == nil:
				values = next
			case n.kind == tokenAnd:
				softquery.FuzzyAnd(values, next)
			default:
				softquery.FuzzyOr(values, next)
			}
		}
		if n.kind == tokenNot {
			softquery.FuzzyNot(values)
		}
		return values, nil
	}, nil
}

func (e *evaluation) class(name token) (clause, error) {
	classes := e.Memberships.Classes
	class := slices.Index(classes, name.text)
	switch {
	case class < 0 && slices.Contains(e.attributeNames(), name.text):
		return nil, e.source.errorf(name, "%v is an attribute, not a class; compare it with a value by <, <=, >, >=, = or !=", name)
	case len(classes) == 0:
		return nil, e.source.errorf(name, "the class %v needs --memberships or --ratings", name)
	case class < 0:
		return nil, e.source.errorf(name, "unknown class %v; %s", name, suggest.Hint(name.text, classes))
	}
	return func() (_ []float32, err error) {
		if e.memberships == nil {
			if e.memberships, err = e.profile(); err != nil {
				return nil, err
			}
		}
		values, origins := e.memberships.class(class, len(e.Memberships.Images), len(e.images))
		line := fmt.Sprintf("class %v, %s: %d stated by %q", name, delimited.Count(len(values), "image"), origins[fromUser], e.user)
		if n := origins[fromEvaluators]; n > 0 {
			line += fmt.Sprintf(", %d from trusted evaluators", n)
		}
		if n := origins[fromSystem]; n > 0 {
			line += fmt.Sprintf(", %d wholly or partly from the system profile", n)
		}
		e.notef("%s", line)
		return values, nil
	}, nil
}

func (e *evaluation) attributeNames() (names []string) {
	for _, column := range cmp.Or(e.Attributes, &dataset.Attributes{}).Columns {
		names = append(names, column.Name)
	}
	return names
}
