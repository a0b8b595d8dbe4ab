package experiments

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// smallIncomplete returns prepared settings of 24 users and 21 cells, after change.
func smallIncomplete(t testing.TB, change func(*incompleteSettings)) *incompleteSettings {
	t.Helper()
	s := incomplete.defaults()
	s.data.cube.Clusters, s.data.cube.UsersPerCluster, s.data.cube.Images, s.model.K = 3, 8, 7, 3
	change(&s)
	if _, err := s.prepare(nil); err != nil {
		t.Fatal(err)
	}
	return &s
}

func freshTrial(t testing.TB, workers int) *trial {
	return &trial{ctx: t.Context(), seed: 1, workers: workers, stages: new(stages)}
}

func incompleteNamed(name string) method[incompleteMethod] {
	return incomplete.methods[slices.IndexFunc(incomplete.methods, func(m method[incompleteMethod]) bool { return m.name == name })]
}

func incompleteScores(t testing.TB, tr *trial, top, own *incompleteSettings, m method[incompleteMethod]) map[string]float64 {
	t.Helper()
	scores, err := incompleteTrial(tr, top, own, m)
	if err != nil {
		t.Fatalf("%s: %v", m.name, err)
	}
	return softScoresByName(scores)
}

// incompleteCorners moves keys to the ends of their ranges.
var incompleteCorners = map[string]func(*incompleteSettings){
	"plain":        func(*incompleteSettings) {},
	"one cluster":  func(s *incompleteSettings) { s.model.K = 1 },
	"all users":    func(s *incompleteSettings) { s.model.K = 24 },
	"k chosen":     func(s *incompleteSettings) { s.chooseK = true },
	"euclidean":    func(s *incompleteSettings) { s.model.Distance = algos.Euclidean },
	"one step":     func(s *incompleteSettings) { s.model.Restarts, s.model.MaxIter = 1, 1 },
	"random seeds": func(s *incompleteSettings) { s.model.Init = algos.RandomInit },
	"warm":         func(s *incompleteSettings) { s.model.Recluster = algos.WarmRecluster },
	"EL keeps all": func(s *incompleteSettings) { s.model.ELMinKeep = 1 },
	"no holes":     func(s *incompleteSettings) { s.data.hide.Missing = 0 },
	"empty rows":   func(s *incompleteSettings) { s.data.hide.Missing = 0.97 },
	"no cells":     func(s *incompleteSettings) { s.data.hide.Missing, s.chooseK = 0.9999, true },
	"one column seen": func(s *incompleteSettings) {
		s.data.hide = sim.HideOptions{Missing: 0.95, Hiding: sim.HidePopular, Skew: 100}
	},
	"only ones seen": func(s *incompleteSettings) {
		s.data.cube.Spread, s.data.hide = 1, sim.HideOptions{Missing: 0.98, Hiding: sim.HideValue, Skew: 100}
	},
	"equal rows": func(s *incompleteSettings) { s.data.cube.Spread, s.model.K = 0, 5 },
	"one cell": func(s *incompleteSettings) {
		s.data.cube, s.data.hide.Missing, s.model.K = sim.CubeOptions{Clusters: 1, UsersPerCluster: 1, Images: 1, Classes: 1}, 0, 1
	},
	"many users": func(s *incompleteSettings) { s.data.cube.UsersPerCluster, s.data.cube.Spread = 100, 1 },
}

// Every method must label each user, give finite centroids and predictions,
// leave its input alone, and answer alike for any number of workers and whatever
// ran before it.
func TestIncompleteMethodsKeepTheContract(t *testing.T) {
	for name, change := range incompleteCorners {
		s := smallIncomplete(t, change)
		shared := freshTrial(t, 3)
		for _, m := range incomplete.methods {
			var answers [][]float32
			checked := m
			checked.run = func(tr *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
				x := p.observed
				if p.held != nil || p.truth != nil && !m.reference {
					t.Errorf("%s was shown the truth", m.name)
				}
				before := fmt.Sprint(*x)
				fit, err := m.run(tr, p, s)
				if err != nil {
					return nil, err
				}
				if before != fmt.Sprint(*x) {
					t.Errorf("%s, %s: changed its input", name, m.name)
				}
				k := fit.Centroids.Rows
				if len(fit.Labels) != x.Rows || slices.Min(fit.Labels) < 0 || slices.Max(fit.Labels) >= k || len(fit.Centroids.Data) != k*x.Cols {
					t.Fatalf("%s, %s: labels %v and %d cells of %d centroids", name, m.name, fit.Labels, len(fit.Centroids.Data), k)
				}
				answer := append(slices.Clone(fit.Centroids.Data), float32(fit.Objective))
				for cell := range x.Rows * x.Cols {
					answer = append(answer, fit.Predict(cell/x.Cols, cell%x.Cols))
				}
				if at := slices.IndexFunc(answer, func(v float32) bool { return !(v >= -1 && v <= 2) }); at >= 0 {
					t.Errorf("%s, %s: answered %v", name, m.name, answer[at])
				}
				answers = append(answers, answer)
				return fit, nil
			}
			alone, together := incompleteScores(t, freshTrial(t, 1), s, s, checked), incompleteScores(t, shared, s, s, checked)
			if diff := cmp.Diff(alone, together, cmpopts.EquateNaNs()); diff != "" || !slices.Equal(answers[0], answers[1]) {
				t.Errorf("%s, %s: two runs differ\n%s", name, m.name, diff)
			}
		}
	}
}

func TestSharedFitsFollowTheirKeys(t *testing.T) {
	shared, eici := freshTrial(t, 1), incompleteNamed("eici")
	for _, name := range []string{"plain", "one cluster", "euclidean", "one step", "random seeds", "warm", "EL keeps all", "empty rows"} {
		s := smallIncomplete(t, incompleteCorners[name])
		if diff := cmp.Diff(incompleteScores(t, freshTrial(t, 1), s, s, eici), incompleteScores(t, shared, s, s, eici)); diff != "" {
			t.Errorf("%s reused a fit made under other keys:\n%s", name, diff)
		}
	}
	tr, s := freshTrial(t, 1), smallIncomplete(t, incompleteCorners["plain"])
	for _, name := range []string{"el", "ei", "eici"} {
		tr.workers++
		incompleteScores(t, tr, s, s, incompleteNamed(name))
	}
	for name, results := range tr.stages.known {
		if len(results) != 1 {
			t.Errorf("stage %q ran %d times, want once", name, len(results))
		}
	}
}

func TestAVariantKeepsTheYardstick(t *testing.T) {
	top := smallIncomplete(t, incompleteCorners["plain"])
	own := smallIncomplete(t, func(s *incompleteSettings) { s.model.K, s.model.Distance, s.dis = 9, algos.Euclidean, disOwn })
	m := incompleteNamed("oracle") // its answer depends on none of those keys
	if diff := cmp.Diff(incompleteScores(t, freshTrial(t, 1), top, top, m), incompleteScores(t, freshTrial(t, 1), top, own, m)); diff != "" {
		t.Error(diff)
	}
}

// Two users, (0, 0) and (1, 1), have one centroid at (0.5, 0.5): Dis₀ is 0.25.
func TestIncompleteScoresByHand(t *testing.T) {
	hole := float32(math.NaN())
	p := &profiles{
		observed: algos.Observed(&algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0, hole, hole, 1}}),
		truth:    &sim.Cube{Cells: &algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0, 0, 1, 1}}, Labels: []int{0, 1}},
	}
	fit := &algos.Fit{Labels: []int{0, 0}, Centroids: &algos.Matrix{Rows: 1, Cols: 2, Data: []float32{1.5, 0.5}}, Objective: 0.125}
	for reading, dis := range map[disReading]float64{disModel: 0.75, disPartition: 0.25, disOwn: 0.125} {
		s := smallIncomplete(t, func(s *incompleteSettings) { s.model.K, s.model.Distance, s.dis = 1, algos.Euclidean, reading })
		scores, err := scoreFit(freshTrial(t, 1), p, fit, s, s)
		// The guess of 1.5 is clamped to 1, so the errors are 0.5 and 0.
		want := map[string]float64{"dis": dis, "degradation": 400*dis - 100, "ari": 0, "rmse": math.Sqrt(0.125)}
		if diff := cmp.Diff(want, softScoresByName(scores)); diff != "" || err != nil {
			t.Errorf("%s: %v\n%s", reading, err, diff)
		}
	}
	s := smallIncomplete(t, incompleteCorners["equal rows"])
	if got := incompleteScores(t, freshTrial(t, 1), s, s, incompleteNamed("edc"))["degradation"]; !math.IsNaN(got) {
		t.Errorf("degradation over a baseline of 0 is %v, want undefined", got)
	}
}

func TestThinningKeepsTheHeldOutCells(t *testing.T) {
	s := smallIncomplete(t, incompleteCorners["no holes"])
	whole, _ := s.data.profiles(freshTrial(t, 1))
	s.data.ratings = &dataset.Ratings{Cells: whole.observed}
	all, _ := s.data.profiles(freshTrial(t, 1))
	s.data.hide.Missing = 0.25
	thin, _ := s.data.profiles(freshTrial(t, 1))
	if got := []int{len(all.held.Value), len(all.observed.Value), len(thin.observed.Value)}; !slices.Equal(got, []int{101, 403, 302}) {
		t.Errorf("of 504 cells, held, trained on and left are %v", got)
	}
	if diff := cmp.Diff(all.held, thin.held); diff != "" {
		t.Error(diff)
	}
}

func TestOutsideFitsAreCheckedAndCompleted(t *testing.T) {
	hole := float32(math.NaN())
	x := algos.Observed(&algos.Matrix{Rows: 3, Cols: 2, Data: []float32{1, 0, 0, 1, hole, 0.5}})
	o := algos.DefaultClusterOptions()
	o.K, o.Distance = 2, algos.Euclidean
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
		var answer fitAnswer
		if err := json.Unmarshal([]byte(text), &answer); err != nil {
			t.Fatal(err)
		}
		fit, err := answer.fit(freshTrial(t, 1), x, o)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d: %v %v", slices.Index(fit.Labels, fit.Labels[2]), fit.Predict(2, 0), fit.Predict(2, 1))
		}
		if err == nil && got != want || !strings.Contains(got, want) {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
	request, _ := json.Marshal(fitRequest{observedCellsOf(x), 2, o.Distance})
	if want := `{"users":3,"cells":2,"rows":[0,0,1,1,2],"columns":[0,1,0,1,1],"values":[1,0,0,1,0.5],"k":2,"distance":"euclidean"}`; string(request) != want {
		t.Errorf("the request is %s, want %s", request, want)
	}
}

// BenchmarkIncomplete times one scored trial of each method, its data aside.
func BenchmarkIncomplete(b *testing.B) {
	for _, users := range []int{30, 1000} {
		s := smallIncomplete(b, func(s *incompleteSettings) {
			s.data.cube, s.data.hide.Missing, s.model.K = defaultCube().cube, 0.9, 6
			s.data.cube.UsersPerCluster = users
		})
		p, _ := s.data.profiles(freshTrial(b, 1))
		for _, m := range incomplete.methods {
			b.Run(fmt.Sprintf("%s/%d", m.name, 6*users), func(b *testing.B) {
				for b.Loop() {
					tr := freshTrial(b, 1)
					fit, err := m.run(tr, p, s)
					if err == nil {
						_, err = scoreFit(tr, p, fit, s, s)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkClusterJob times the cluster command's work, reading included.
func BenchmarkClusterJob(b *testing.B) {
	for _, users := range []int{30, 1000} {
		dir := b.TempDir()
		s := smallIncomplete(b, func(s *incompleteSettings) {
			s.data.cube = defaultCube().cube
			s.data.cube.UsersPerCluster = users
		})
		if err := generateIncomplete(freshTrial(b, 1), s, dir); err != nil {
			b.Fatal(err)
		}
		job := ClusterJob{Path: filepath.Join(dir, "ratings.csv"), Method: "loo"}
		b.Run(fmt.Sprint(6*users), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := job.Run(b.Context(), Options{Workers: 1, Messages: io.Discard}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
