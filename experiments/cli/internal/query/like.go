package query

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// Algorithms returns the evaluators that compare the images of a table, which may be nil.
func Algorithms(table *dataset.ImageTable) []softquery.Algorithm {
	if table == nil || slices.EqualFunc(table.Features, features.ImageFeatureNames(), strings.EqualFold) {
		return softquery.PhotoAlgorithms
	}
	return softquery.VectorAlgorithms
}

// like compiles a query by example. The images like the example are a class, whose
// evaluators are algorithms. As with an attribute, an image that the table lacks is
// neither like the example nor unlike it.
func (e *evaluation) like(n *node, negated bool) (clause, error) {
	if e.Table == nil {
		return nil, e.source.errorf(n.token, "like needs an image table; give one with --table")
	}
	chosen, err := e.algorithmsFor(n.aspect)
	if err != nil {
		return nil, err
	}
	example, err := e.Example(n.value.text)
	if err != nil {
		return nil, e.source.errorf(n.value, "%w", err)
	}
	return func() ([]float32, error) {
		all, rows := Algorithms(e.Table), e.Table.Corpus.Features
		// The system profile is the mean of all the evaluators, as for any class.
		memberships := make([][]float32, len(all))
		panel := softquery.Panel{System: make([]float32, rows.Rows), Cells: func(algorithm int) []float32 { return memberships[algorithm] }}
		var trusted []string
		for _, i := range chosen {
			memberships[i] = all[i].Memberships(rows, example)
			for row, m := range memberships[i] {
				panel.System[row] += m / float32(len(chosen))
			}
			if confidence, known := e.confidence(len(e.Memberships.Users) + i); known {
				panel.Trust = append(panel.Trust, softquery.Trust{Evaluator: i, Closeness: confidence, Confidence: confidence})
				trusted = append(trusted, fmt.Sprintf("%s %.2g", all[i].Name, confidence))
			}
		}
		job := e.Job
		if job.Method == "" || strings.EqualFold(job.Method, "mix") { // mix has no evaluators but its own
			job.Method, job.Sets = "sq", nil
		}
		scores, err := job.Stated(e.ctx, panel)
		if trusted == nil {
			e.notef("like %v: the mean of %s, since --trust names none of them", n.value, delimited.Count(len(chosen), "algorithm"))
		} else {
			e.notef("like %v: the confidences of %q are %s", n.value, e.user, strings.Join(trusted, ", "))
		}
		if lacking := len(e.images) - rows.Rows; lacking > 0 {
			e.notef("the table lacks %s, for which no like holds", delimited.Count(lacking, "image"))
		}
		values := slices.Repeat([]float32{bit[negated]}, len(e.images))
		for row, score := range scores {
			values[e.tablePlaces[row]] = score
		}
		return values, err
	}, nil
}

// algorithmsFor returns the places among Algorithms of those that compare an aspect,
// or of all if the query names none.
func (e *evaluation) algorithmsFor(aspect token) (chosen []int, err error) {
	name := strings.Replace(strings.ToLower(aspect.text), "color", "colour", 1)
	var aspects []string
	for i, a := range Algorithms(e.Table) {
		aspects = append(aspects, a.Aspect)
		if aspect.kind == tokenEnd || name == a.Aspect {
			chosen = append(chosen, i)
		}
	}
	switch {
	case chosen != nil:
		return chosen, nil
	case name == "colour" || name == "texture":
		return nil, e.source.errorf(aspect, "%v needs a table with the columns that cbirlab features writes", aspect)
	}
	return nil, e.source.errorf(aspect, "unknown aspect %v; %s", aspect, suggest.Hint(name, slices.Compact(aspects)))
}

// confidence returns the user's confidence in an evaluator. If the user states
// none it is the system profile's: the mean of those that other users state.
func (e *evaluation) confidence(evaluator int) (confidence float32, known bool) {
	if e.Trust == nil {
		return 0, false
	}
	for _, entry := range e.Trust.ByUser[e.user] {
		if entry.Evaluator == evaluator && !math.IsNaN(entry.Confidence) {
			return float32(entry.Confidence), true
		}
	}
	if e.meanConfidences == nil {
		e.meanConfidences = e.Trust.Means()
	}
	mean, known := e.meanConfidences[evaluator]
	return float32(mean), known
}
