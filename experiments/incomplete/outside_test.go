package incomplete

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
)

func TestOutsideFitsAreCheckedAndCompleted(t *testing.T) {
	hole := float32(math.NaN())
	p := &Problem{Cells: algos.Observed(&algos.Matrix{Rows: 3, Cols: 2, Data: []float32{1, 0, 0, 1, hole, 0.5}}), Model: algos.DefaultClusterOptions()}
	p.Model.K, p.Model.Distance = 2, algos.Euclidean
	// want holds the last user's companion and its two predictions, or the error.
	for text, want := range map[string]string{
		`{"labels": [0, 1, 0]}`:                                           "0: 1 0.25",
		`{"centroids": [[1, 0], [0.25, 0.75]]}`:                           "1: 0.25 0.75",
		`{"labels": [0, 1, 0], "centroids": [[1, 0], [0, 1]]}`:            "0: 1 0",
		`{"filled": [[1, 0], [0, 1], [0.125, 0.5]]}`:                      "1: 0.125 0.5",
		`{"labels": [0, 1, 0], "filled": [[1, 0], [0, 1], [0.125, 0.5]]}`: "0: 0.125 0.5",

		`{}`:                                      "none of",
		`{"labels": [0, 1]}`:                      "2 entries; want 3",
		`{"labels": [0, 1, 2]}`:                   "labels[2] is not a whole number from 0 to 1",
		`{"labels": [0, -1, 1]}`:                  "labels[1]",
		`{"labels": [0.5, 1, 1]}`:                 "labels[0]",
		`{"labels": [0, null, 1]}`:                "labels[1]",
		`{"centroids": [[1, 0]]}`:                 "1 rows; want 2",
		`{"centroids": [[1, 0], [1]]}`:            "centroids[1] has 1 cells; want 2",
		`{"centroids": [[1, 0], [1, "1"]]}`:       "centroids[1][1] is not a number",
		`{"filled": [[1, 0], [0, 1], [null, 0]]}`: "filled[2][0] is not a number",
		`{"filled": [[1, 0], [0, 1], [1e99, 0]]}`: "filled[2][0] is not a number",
	} {
		trial := trialtest.Trial(t)
		a, err := askMethod(trial, trialtest.Func(func(request []byte) string {
			if want := `{"users":3,"cells":2,"rows":[0,0,1,1,2],"columns":[0,1,0,1,1],"values":[1,0,0,1,0.5],"k":2,"distance":"euclidean","relevant":0}`; string(request) != want {
				t.Errorf("the request is %s, want %s", request, want)
			}
			return text
		}), p)
		if err == nil {
			err = checkAnswer(p, a)
		}
		got := fmt.Sprint(err)
		if err == nil {
			a.problem = p
			fit, _ := a.distinctClusters(trial)
			got = fmt.Sprintf("%d: %v %v", slices.Index(fit.Labels, fit.Labels[2]), fit.Predict(2, 0), fit.Predict(2, 1))
		}
		if err == nil && got != want || !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
