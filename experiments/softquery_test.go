package experiments

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/sim"
)

// smallSoftSettings returns prepared settings of 30 users, after change.
func smallSoftSettings(t testing.TB, change func(*softSettings)) *softSettings {
	t.Helper()
	s := defaultSoftSettings()
	s.data.cube.Clusters, s.data.cube.UsersPerCluster, s.data.cube.Images, s.cluster.K = 3, 10, 21, 8
	change(&s)
	if _, err := s.prepare(nil); err != nil {
		t.Fatal(err)
	}
	return &s
}

func newSoftTrial(t testing.TB, workers int) *trial {
	return &trial{ctx: t.Context(), seed: 1, workers: workers, stages: new(stages)}
}

func softScores(t testing.TB, tr *trial, s *softSettings, m method[softMethod]) map[string]float64 {
	t.Helper()
	scores, err := softTrial(tr, s, s, m)
	if err != nil {
		t.Fatal(err)
	}
	return softScoresByName(scores)
}

func softScoresByName(scores []score) map[string]float64 {
	byName := map[string]float64{}
	for _, s := range scores {
		byName[s.metric] = s.value
	}
	return byName
}

// softCorners changes one key at a time, mostly to an end of its range.
var softCorners = map[string]func(*softSettings){
	"plain":            func(*softSettings) {},
	"one cluster":      func(s *softSettings) { s.cluster.K = 1 },
	"all users":        func(s *softSettings) { s.cluster.K = 30 },
	"impute_k":         func(s *softSettings) { s.imputeK = 30 },
	"nobody trusted":   func(s *softSettings) { s.soft.Trusted = 0 },
	"all trusted":      func(s *softSettings) { s.soft.Trusted = 1000 },
	"random trust":     func(s *softSettings) { s.soft.Selectivity = 0 },
	"exact numbers":    func(s *softSettings) { s.soft.Terms = 0 },
	"one term":         func(s *softSettings) { s.soft.Terms = 1 },
	"observed":         func(s *softSettings) { s.closeness = algos.ObservedCloseness },
	"euclidean":        func(s *softSettings) { s.cluster.Distance = algos.Euclidean },
	"no reclustering":  func(s *softSettings) { s.cluster.Interpolations = 1 },
	"all noise":        func(s *softSettings) { s.noise = 100 },
	"nearly all holes": func(s *softSettings) { s.data.hide.Missing = 0.999 },
}

// Every method must give each user a membership from 0 to 1 in every cell, leave
// its input alone, and score the same whatever ran before it or beside it.
func TestSoftMethodsKeepTheContract(t *testing.T) {
	shared := newSoftTrial(t, 3)
	for name, change := range softCorners {
		s := smallSoftSettings(t, change)
		for _, m := range softStudy.methods {
			checked := m
			checked.run = func(tr *trial, p softProblem) (softAnswer, error) {
				before := slices.Concat(p.observed.Value, p.system)
				a, err := m.run(tr, p)
				for user := 0; a.predict != nil && user < p.observed.Rows; user++ {
					cells := slices.Repeat([]float32{-1}, p.observed.Cols)
					if a.predict(user, cells); slices.ContainsFunc(cells, func(v float32) bool { return !(v >= 0 && v <= 1+1e-6) }) {
						err = fmt.Errorf("%s, %s: user %d got %v", name, m.name, user, cells)
					}
				}
				if !slices.Equal(before, slices.Concat(p.observed.Value, p.system)) {
					t.Errorf("%s, %s: changed its input", name, m.name)
				}
				return a, err
			}
			alone := softScores(t, newSoftTrial(t, 1), s, checked)
			if diff := cmp.Diff(alone, softScores(t, shared, s, m)); diff != "" || len(alone) != len(softStudy.metrics) {
				t.Errorf("%s, %s: alone it scores %v; with shared stages:\n%s", name, m.name, alone, diff) // NaN differs from itself
			}
		}
	}
}

func TestSoftStagesAreShared(t *testing.T) {
	tr := newSoftTrial(t, 1)
	for _, k := range []int{4, 8} {
		for _, trusted := range []int{1, 2} {
			for _, m := range softStudy.methods {
				softScores(t, tr, smallSoftSettings(t, func(s *softSettings) { s.cluster.K, s.soft.Trusted = k, trusted }), m)
			}
		}
	}
	for name, want := range map[string]int{"completed": 1, "representatives": 2, "trust": 4} {
		if got := len(tr.stages.known[name]); got != want {
			t.Errorf("stage %q ran %d times, want %d", name, got, want)
		}
	}
}

// The case comes from an independent NumPy implementation.
func TestSoftScoresWorkedCase(t *testing.T) {
	var file struct {
		Case struct {
			Complete [][]float32
			Observed [][]*float32
			Expected struct {
				Answers     struct{ SQ [][]float32 }
				Quality     float64 `json:"quality_sq"`
				Hidden      float64 `json:"quality_sq_hidden"`
				Improvement float64 `json:"improvement_percent"`
			}
		} `json:"soft_query"`
	}
	text, err := os.ReadFile("../algos/testdata/soft-query.json")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := file.Case
	truth, seen := &algos.Matrix{Rows: 3, Cols: 6, Data: slices.Concat(c.Complete...)}, algos.NewMatrix(3, 6)
	for p, v := range slices.Concat(c.Observed...) {
		if seen.Data[p] = float32(math.NaN()); v != nil {
			seen.Data[p] = *v
		}
	}
	y := newSoftYardstick(&profiles{observed: algos.Observed(seen), truth: &sim.Cube{Cells: truth}}, 3)
	got := y.score(new(trial), softAnswer{stored: 9, predict: func(u int, cells []float32) { copy(cells, c.Expected.Answers.SQ[u]) }})
	want := map[string]float64{"quality": c.Expected.Quality, "improvement": c.Expected.Improvement, "storage": 50,
		"quality_hidden": c.Expected.Hidden, "rmse": 0.413851} // the last by hand, over the five holes
	if diff := cmp.Diff(want, softScoresByName(got), cmpopts.EquateApprox(1e-4, 0)); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkSoftQueryTrial(b *testing.B) {
	for _, usersPerCluster := range []int{50, 500} {
		s := smallSoftSettings(b, func(s *softSettings) {
			*s = defaultSoftSettings()
			s.data.cube.UsersPerCluster = usersPerCluster
		})
		for _, m := range softStudy.methods {
			b.Run(fmt.Sprint(m.name, "/", s.data.users), func(b *testing.B) {
				for b.Loop() {
					softScores(b, newSoftTrial(b, 1), s, m)
				}
			})
		}
	}
}

func TestRealUsersWithNothingHeldOutAreNotScored(t *testing.T) {
	hole := float32(math.NaN())
	y := newSoftYardstick(&profiles{
		observed: algos.Observed(&algos.Matrix{Rows: 2, Cols: 2, Data: []float32{hole, hole, 0.4, 0.3}}),
		held:     algos.Observed(&algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0.3, 0.4, hole, hole}}),
	}, 0)
	if math.Abs(y.cir.qualityHidden-0.96) > 1e-6 || math.Abs(y.cir.rmse-0.1) > 1e-6 {
		t.Errorf("got %+v, want 0.24/0.25 and 0.1", y.cir)
	}
}
