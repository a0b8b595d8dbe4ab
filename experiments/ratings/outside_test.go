package ratings

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
)

func TestGuessesOnAnotherScaleAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		guesses []float32
		refused bool
	}{
		"stars":              {[]float32{1, 2, 3.5, 4, 5}, true},
		"percentages":        {[]float32{0, 40, 55, 100}, true},
		"standard scores":    {[]float32{-1.2, -0.4, 0, 0.3, 1.5}, true},
		"from -10 to 10":     {[]float32{-7, 0.5, 3, 9}, true},
		"a little overshoot": {[]float32{-0.1, 1.2, 1.05, -0.2}, false},
		"one wild guess":     {[]float32{0.2, 0.4, 0.9, 0.5, 30}, false},
	} {
		_, tableErr := AnswerMatrix("filled", [][]float32{c.guesses}, 1, len(c.guesses), 0)
		// The same guesses at the holes of a table whose many observed cells are right.
		_, holesErr := AnswerMatrix("filled", [][]float32{append(make([]float32, 90), c.guesses...)}, 1, 90+len(c.guesses), 90)
		var scale ScaleCheck
		if err := scale.Clamp(c.guesses); err != nil || slices.Min(c.guesses) < 0 || slices.Max(c.guesses) > 1 {
			t.Errorf("%s: clamped to %v, %v", name, c.guesses, err)
		}
		for _, err := range []error{tableErr, holesErr, scale.Err("them")} {
			if (err != nil) != c.refused {
				t.Errorf("%s: got %v; want refused = %t", name, err, c.refused)
			}
		}
	}
}

func TestPredictionsAfterTheFitAreChecked(t *testing.T) {
	hidden := &algos.Sparse{Rows: 1, Cols: 2, Start: []int{0, 2}, Index: []int32{0, 1}, Value: []float32{0, 1}}
	truth := &Truth{Hidden: func() *algos.Sparse { return hidden }}
	for reply, want := range map[string]string{
		`{"values":[-0.1,0.5]}`:  "[0 0.5]",
		`{"values":[2,5]}`:       "100% of the predictions lie far outside 0 to 1",
		`{"values":[0.5]}`:       "predict gave 1 values for 2 cells",
		`{"values":[0.5,null]}`:  "not a finite number",
		`{"values":[0.5,1e300]}`: "not a finite number",
		`{"value":[0.5,0.5]}`:    `unknown field "value"`,
	} {
		trial, got := trialtest.Trial(t), ""
		err := truth.Guesses(trial, askLater[float32](trial, trialtest.Reply(reply), "predict"), func(_ int, guesses, _ []float32) { got = fmt.Sprint(guesses) })
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %q; want %q", reply, got, want)
		}
	}
	if _, err := (&Reply{Functions: []string{"predcit"}}).Check(nil, nil, hidden); err == nil || !strings.Contains(err.Error(), `did you mean "predict"`) {
		t.Errorf("a misspelt function gave %v", err)
	}
}

func TestAGeneratorsRatingsAreSortedAndChecked(t *testing.T) {
	ask := func(reply string) (*Data, error) {
		return AskData[Settings](trialtest.Trial(t), trialtest.Reply(reply), nil)
	}
	d, err := ask(`{"rows":[2,0,0],"columns":[0,3,1],"values":[0.5,1,0.25],"users":4}`)
	want := &algos.Sparse{Rows: 4, Cols: 4, Start: []int{0, 2, 2, 3, 3}, Index: []int32{1, 3, 0}, Value: []float32{0.25, 1, 0.5}}
	if err != nil || !cmp.Equal(d.Cells, want) {
		t.Errorf("got %+v, %v; want %v", d, err, want)
	}
	for reply, want := range map[string]string{
		`{}`:                    "either",
		`{"table":[[1,0],[1]]}`: "table[1] has 1 cells; want 2",
		`{"rows":[0],"columns":[0,1],"values":[1]}`:         "as many of each",
		`{"rows":[0,0],"columns":[1,1],"values":[1,0]}`:     "row 0 and column 1 twice",
		`{"rows":[-1],"columns":[0],"values":[1]}`:          "must lie from 0",
		`{"rows":[3],"columns":[0],"values":[1],"users":2}`: "rows must lie from 0 to 1",
		`{"rows":[2000000000],"columns":[0],"values":[1]}`:  "the limit is",
	} {
		if _, err := ask(reply); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", reply, err, want)
		}
	}
}

func TestRankMayBeOnAnyScale(t *testing.T) {
	reply := trialtest.Reply(`{"values":[1000000002,1000000001,1000000002, 1e-70,1e-90,1e-80, 0.5,0.25,4]}`)
	out := make([]float32, 9)
	err := RankBy(askOrder(trialtest.Trial(t), reply, 3), 3)(out, 3, []int32{0, 1, 2})
	if want := []float32{1, 0, 1, 2, 0, 1, 0.5, 0.25, 4}; err != nil || !slices.Equal(out, want) {
		t.Errorf("got %v, %v; want %v", out, err, want)
	}
}
