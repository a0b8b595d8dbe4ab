package gate

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Tolerance is how far a mean may move.
type Tolerance struct {
	Share  float64            // of the reference's mean
	Floors map[string]float64 // by metric, in place of the study's own
}

func (t Tolerance) of(m study.MetricInfo, reference float64) float64 {
	floor, set := t.Floors[m.Name]
	if !set {
		floor = m.Floor
	}
	return max(floor, t.Share*math.Abs(reference))
}

// ParseTolerance reads a share, as "2%" or "0.02", and floors, as "rmse=0.001".
func ParseTolerance(share string, floors []string, studies []*config.Study) (Tolerance, error) {
	digits, percent := strings.CutSuffix(share, "%")
	x, ok := size(digits)
	if !ok || !percent && x >= 1 { // a bare 2 is meant as 2%, and would let everything pass
		return Tolerance{}, fmt.Errorf("--tolerance %q is not allowed; expected a percentage such as 2%%, or a share below 1 such as 0.02", share)
	}
	if percent {
		x /= 100
	}
	t := Tolerance{Share: x, Floors: map[string]float64{}}

	var metrics []string
	for _, declared := range studies {
		for _, m := range declared.Metrics {
			metrics = append(metrics, m.Name)
		}
	}
	metrics = slices.Compact(slices.Sorted(slices.Values(metrics)))
	for _, floor := range floors {
		name, value, _ := strings.Cut(strings.ToLower(floor), "=")
		t.Floors[name], ok = size(value)
		if !ok {
			return t, fmt.Errorf("--floor %q is not allowed; expected a metric and a number from 0, as in rmse=0.001", floor)
		}
		if !slices.Contains(metrics, name) {
			return t, fmt.Errorf("--floor: %q is not a metric; %s", name, suggest.Hint(name, metrics))
		}
	}
	return t, nil
}

func size(text string) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && x >= 0 && x <= 1e15
}
