package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// Choice is the outcome of tuning one method in one trial.
type Choice struct {
	Runner int // the best candidate
	Metric int // by which it was chosen
	Value  float64
}

// Tuned returns the best candidate of a tuned method in a trial, by the first
// scored metric that the validation split defines. A tie goes to the earlier
// candidate. It is an error if a candidate has no result: the choice would then
// depend on which runs had failed.
func (t *Table) Tuned(point, method, repeat int) (Choice, error) {
	c := t.Config
	tuning := c.Methods[method].Tuning
	for runner := tuning.From; runner < tuning.To; runner++ {
		if t.Runs(point, runner)[repeat].State != Done {
			return Choice{}, fmt.Errorf("tuning failed at %s", c.CandidateName(runner))
		}
	}
	for _, metric := range c.Scored {
		best, sign := Choice{Runner: -1}, float64(c.Study.Metrics[metric].Better)
		for runner := tuning.From; runner < tuning.To; runner++ {
			scores := t.Runs(point, runner)[repeat].Scores
			at, found := slices.BinarySearchFunc(scores, Score{Metric: int32(metric)}, CompareScores)
			if found && !math.IsNaN(scores[at].Value) && (best.Runner < 0 || sign*scores[at].Value > sign*best.Value) {
				best = Choice{Runner: runner, Metric: metric, Value: scores[at].Value}
			}
		}
		if best.Runner >= 0 {
			return best, nil
		}
	}
	return Choice{}, errors.New("tuning failed: no scored metric is defined on the validation split")
}

// CandidatesDone returns the number of finished runs of tuning.
func (t *Table) CandidatesDone() int { return Count(t.candidates, Done) }

// WriteTuned writes tuned.csv: a row for each trial, tuned method and key, with
// the value that was chosen and its score on the validation split.
func (t *Table) WriteTuned(out io.Writer) error {
	c := t.Config
	dims := c.Dimensions()[:len(c.Sweep)+1]
	w := delimited.NewWriter(out)
	w.Header(append(Names(dims), "repeat", "key", "value", "metric", "validation")...)
	for point := range c.Points() {
		for method, m := range c.Methods {
			for repeat := 0; m.Tuning != nil && repeat < c.Repeats; repeat++ {
				choice, err := t.Tuned(point, method, repeat)
				if err != nil {
					continue // the method's own run has failed, and says why
				}
				for i, v := range c.Candidates[choice.Runner-len(c.Methods)].Values {
					WriteCell(w, c, config.Cell{Point: point, Method: method}, dims)
					w.Int(repeat)
					w.Text(m.Tuning.Keys[i].Name)
					writeValue(w, v)
					w.Text(c.Study.Metrics[choice.Metric].Name)
					w.Float(choice.Value)
					w.End()
				}
			}
		}
	}
	return w.Flush()
}
