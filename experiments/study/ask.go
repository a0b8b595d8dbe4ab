package study

import (
	"errors"
	"fmt"
	"math"
)

// AskData asks an outside generator for the trial's data.
func (t *Trial) AskData(program Program, reply any) error {
	_, err := program.Ask(t.Context, t.Stream("generator").Uint32(), struct {
		Call string `json:"call"`
	}{"generate"}, reply)
	return err
}

// Units describes the users, or the queries, over which a metric is a mean.
type Units struct {
	Count   int
	Weights []float64 // nil gives each the weight 1
	Numbers []int     // by which each is known in every repeat; nil means their places
	Real    bool      // they are the same in every repeat; see [Mean.Score]
}

// ErrNeedsRankings is how an outside metric asks to be called again, with the
// rankings in the answer. They are too costly to send to every metric.
var ErrNeedsRankings = errors.New("the metric needs rankings, and this answer has none")

// AskScore has an outside metric score an answer. The answer and the truth are
// structs with JSON tags. The metric gives one number, or one for each unit, whose
// mean then gets an interval over the units.
func (t *Trial) AskScore(program Program, answer, truth any, units Units) ([]Score, error) {
	request := struct {
		Call   string `json:"call"`
		Answer any    `json:"answer"`
		Truth  any    `json:"truth"`
	}{"score", answer, truth}
	reply := struct {
		Value  *float64  `json:"value"`
		Values []float64 `json:"values"`
		Needs  string    `json:"needs"`
	}{}
	if err := t.Ask(program, request, &reply); err != nil {
		return nil, err
	}
	switch {
	case reply.Needs == "rankings":
		return nil, ErrNeedsRankings
	case reply.Needs != "":
		return nil, errors.New(`bad answer: "needs" may only be "rankings"`)
	case reply.Value != nil && reply.Values != nil:
		return nil, errors.New(`bad answer: it has both "value" and "values"`)
	case reply.Value != nil:
		return One(*reply.Value)
	case reply.Values == nil:
		return One(math.NaN())
	case len(reply.Values) != units.Count:
		return nil, fmt.Errorf("bad answer: it has %d numbers; want one number, or one for each of the %d users or queries", len(reply.Values), units.Count)
	}
	var mean Mean
	for unit, x := range reply.Values {
		number, weight := unit, 1.0
		if units.Numbers != nil {
			number = units.Numbers[unit]
		}
		if units.Weights != nil {
			weight = units.Weights[unit]
		}
		if math.IsInf(x, 0) {
			return nil, fmt.Errorf("bad answer: values[%d] is infinite", unit)
		}
		if !math.IsNaN(x) {
			mean.Add(number, float64(x*weight), weight)
		}
	}
	return []Score{mean.Score(units.Real)}, nil
}
