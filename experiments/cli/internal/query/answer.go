package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// System is the data and settings with which queries are answered.
type System struct {
	Memberships *dataset.Memberships
	Attributes  *dataset.Attributes // nil if there are none
	Trust       *dataset.TrustList  // nil to derive trust by clustering the users
	// Aggregate combines the trusted evaluators. If it is nil none is consulted.
	Aggregate softquery.Aggregation

	// Derived trust has K representatives (0 to choose), and a user trusts the
	// closest Trusted of them.
	K, Trusted int
	Seed       uint64
	Workers    int

	// Note receives a line whenever there is something to tell the user, such as
	// that the system profile stood in.
	Note func(line string)
}

// Result is how far one image answers a query, from 0 to 1.
type Result struct {
	Image string
	Score float64
}

// Answer ranks, for one user, every image that has a membership or an
// attribute. Equal scores keep the order of the images in the memberships,
// which is that of their ids, and then in the attributes.
func (s *System) Answer(q *Query, user string) ([]Result, error) {
	e := &evaluation{System: s, source: q.source, user: user, images: slices.Clip(s.Memberships.Images), noted: map[string]bool{}}
	e.placeAttributes()
	root, err := e.compile(q.root, false)
	if err != nil {
		return nil, err
	}
	if e.usesClasses {
		if e.memberships, err = s.profile(user); err != nil {
			return nil, err
		}
	}
	// Six decimals are all that float32 holds, and rounding to them lets equal
	// scores tie. A key is the score's distance from 1, then the image.
	const unit = 1e6
	keys := make([]uint64, len(e.images))
	for i, score := range root() {
		keys[i] = uint64(unit-math.Round(unit*float64(min(score, 1))))<<32 | uint64(i)
	}
	slices.Sort(keys)
	results := make([]Result, len(keys))
	for i, key := range keys {
		results[i] = Result{Image: e.images[uint32(key)], Score: (unit - float64(key>>32)) / unit}
	}
	return results, nil
}

// evaluation is the state of one call of Answer.
type evaluation struct {
	*System
	source source
	user   string
	images []string
	places []int // in images, of each row of the attributes

	usesClasses bool
	memberships *profile
	noted       map[string]bool
}

// clause returns a new slice with a value for each image.
type clause func() []float32

// placeAttributes adds the images that have attributes but no memberships.
func (e *evaluation) placeAttributes() {
	if e.Attributes == nil {
		return
	}
	known := make(map[string]int, len(e.images))
	for i, image := range e.images {
		known[image] = i
	}
	for _, image := range e.Attributes.Images {
		place, ok := known[image]
		if !ok {
			place, e.images = len(e.images), append(e.images, image)
		}
		e.places = append(e.places, place)
	}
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
	return func() []float32 {
		values := operands[0]()
		if n.kind == tokenNot {
			softquery.FuzzyNot(values)
		}
		for _, operand := range operands[1:] {
			if n.kind == tokenAnd {
				softquery.FuzzyAnd(values, operand())
			} else {
				softquery.FuzzyOr(values, operand())
			}
		}
		return values
	}, nil
}

func (e *evaluation) class(name token) (clause, error) {
	classes := e.Memberships.Classes
	class := slices.Index(classes, name.text)
	switch {
	case class < 0 && slices.Contains(e.attributeNames(), name.text):
		return nil, e.source.errorf(name, "%v is an attribute, not a class; compare it with a value by <, <=, >, >=, = or !=", name)
	case class < 0:
		return nil, e.source.errorf(name, "unknown class %v; %s", name, suggest.Hint(name.text, classes))
	}
	e.usesClasses = true
	return func() []float32 {
		values, origins := e.memberships.class(class, len(e.Memberships.Images), len(e.images))
		line := fmt.Sprintf("class %v, %s: %d stated by %q", name, delimited.Count(len(values), "image"), origins[fromUser], e.user)
		if n := origins[fromEvaluators]; n > 0 {
			line += fmt.Sprintf(", %d from trusted evaluators", n)
		}
		if n := origins[fromSystem]; n > 0 {
			line += fmt.Sprintf(", %d wholly or partly from the system profile", n)
		}
		e.notef("%s", line)
		return values
	}, nil
}

func (e *evaluation) attributeNames() (names []string) {
	for _, column := range cmp.Or(e.Attributes, &dataset.Attributes{}).Columns {
		names = append(names, column.Name)
	}
	return names
}
