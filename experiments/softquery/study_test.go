package softquery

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
	"github.com/cbirlab/cbirlab/algos/factors"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// small has 30 users of 63 cells.
var small = []string{"data.clusters=3", "data.users_per_cluster=10", "data.images=21", "model.k=8"}

func splitOf(tb testing.TB, t *study.Trial, sets ...string) (*Problem, *Truth) {
	s := Study.Settings(trialtest.New(tb, Study, slices.Concat(small, sets)...).Config.Values)
	s.data.Sigma = noiseStep * s.noise
	d, _ := s.data.Data(t)
	p, truth, err := split(t, s, d)
	if err != nil {
		tb.Fatal(err)
	}
	return p, truth
}

// Every method gives each user a membership from 0 to 1 in every cell, and leaves
// its input alone.
func TestMethodsAnswerInEveryCorner(t *testing.T) {
	for _, corner := range []string{"model.k=8", "model.k=1", "model.k=30", "model.impute_k=30", "model.trusted=0", "model.trusted=1000",
		"model.selectivity=0", "model.terms=0", "model.terms=1", "model.closeness=observed", "model.distance=euclidean",
		"model.interpolations=1", "data.noise=100", "data.missing=0.999"} {
		trial := trialtest.Trial(t)
		p, _ := splitOf(t, trial, corner)
		before := slices.Concat(p.Cells.Value, p.System)
		for method, m := range Study.Methods {
			block := &algos.Matrix{Rows: p.Cells.Rows, Cols: p.Cells.Cols, Data: slices.Repeat([]float32{-1}, p.Cells.Rows*p.Cells.Cols)}
			a, err := Study.Answer(trial, &study.Task{Method: method}, p)
			if err == nil {
				err = a.profiles(block, 0)
			}
			overshoot := float32(1e-6)
			if m.Name == "mix" { // scoring clamps it
				overshoot = 0.5
			}
			if err != nil || slices.ContainsFunc(block.Data, func(v float32) bool { return !(v >= -overshoot && v <= 1+overshoot) }) {
				t.Errorf("%s, %s: %v, or a membership outside 0 to 1", corner, m.Name, err)
			}
			if !slices.Equal(before, slices.Concat(p.Cells.Value, p.System)) {
				t.Errorf("%s, %s: changed its input", corner, m.Name)
			}
		}
	}
}

func TestAPlugInSeesNoHiddenCellAndMeetsTheSameSystem(t *testing.T) {
	trial := trialtest.Trial(t)
	p, truth := splitOf(t, trial)
	shown, restore, _ := shuffle(trial, p)
	m, _ := shown.SoftModel(trial)
	if want := algos.ColumnMeans(p.Cells); !slices.Equal(shown.System, want) || !slices.Equal(m.System, want) || slices.Equal(p.System, want) {
		t.Error("a plug-in's system profile is not the mean of the observed cells")
	}
	direct, _ := aggregate(trial, p, soft.Eq1)
	mapped, _ := aggregate(trial, shown, soft.Eq1)
	if diff := cmp.Diff(trialtest.Score(t, metrics, direct, truth), trialtest.Score(t, metrics, restore(mapped), truth)); diff != "" {
		t.Error(diff)
	}
}

func truthOf(t *testing.T, d *ratings.Data, seen, hidden *algos.Matrix, images int) *Truth {
	held := algos.Observed(hidden)
	truth, err := truthStage.Get(trialtest.Trial(t), truthInput{ratings.Split{Observed: algos.Observed(seen),
		Truth: &ratings.Truth{Data: d, Hidden: func() *algos.Sparse { return held }}}, images, false})
	if err != nil {
		t.Fatal(err)
	}
	return truth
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
	text, err := os.ReadFile("../../algos/testdata/soft-query.json")
	if err == nil {
		err = json.Unmarshal(text, &file)
	}
	if err != nil {
		t.Fatal(err)
	}
	c := file.Case
	complete, seen := &algos.Matrix{Rows: 3, Cols: 6, Data: slices.Concat(c.Complete...)}, algos.NewMatrix(3, 6)
	for p, v := range slices.Concat(c.Observed...) {
		seen.Data[p] = float32(math.NaN())
		if v != nil {
			seen.Data[p] = *v
		}
	}
	hidden := algos.NewMatrix(3, 6)
	for p, v := range seen.Data {
		hidden.Data[p] = float32(math.NaN())
		if math.IsNaN(float64(v)) {
			hidden.Data[p] = complete.Data[p]
		}
	}
	truth := truthOf(t, &ratings.Data{Complete: complete}, seen, hidden, 3)
	got := trialtest.Score(t, metrics, &Answer{Stored: 9, Profile: func(u int, cells []float32) { copy(cells, c.Expected.Answers.SQ[u]) }}, truth)
	want := map[string]float64{"quality": c.Expected.Quality, "improvement": c.Expected.Improvement, "storage": 50,
		"quality_hidden": c.Expected.Hidden, "rmse": 0.413851} // the last by hand, over the five holes
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 0)); diff != "" {
		t.Error(diff)
	}
}

func TestRealUsersWithNothingHeldOutAreNotScored(t *testing.T) {
	hole := float32(math.NaN())
	truth := truthOf(t, &ratings.Data{}, &algos.Matrix{Rows: 2, Cols: 2, Data: []float32{hole, hole, 0.4, 0.3}},
		&algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0.3, 0.4, hole, hole}}, 2)
	if q, e := qualityHidden(truth.cir, truth).Value, rmse(truth.cir, truth).Value; math.Abs(q-0.96) > 1e-6 || math.Abs(e-0.1) > 1e-6 {
		t.Errorf("got %v and %v, want 0.24/0.25 and 0.1", q, e)
	}
}

func TestProfilesAreClampedAndCheckedLikePredictions(t *testing.T) {
	_, truth := splitOf(t, trialtest.Trial(t))
	constant := func(v float32) *Answer {
		return &Answer{Profile: func(_ int, cells []float32) { copy(cells, slices.Repeat([]float32{v}, len(cells))) }}
	}
	if diff := cmp.Diff(trialtest.Score(t, metrics, constant(1), truth), trialtest.Score(t, metrics, constant(1.2), truth)); diff != "" {
		t.Error(diff)
	}
	for _, v := range []float32{4, float32(math.NaN())} {
		if _, err := truth.measure(trialtest.Trial(t), constant(v)); err == nil {
			t.Errorf("memberships of %v were scored", v)
		}
	}
}

// With few ratings for each user, the latent factors take most of the memory.
func TestTheMemoryEstimateCoversMix(t *testing.T) {
	s := Study.Settings(trialtest.New(t, Study, "data.users_per_cluster=1000", "data.images=4", "model.k=2", "model.impute_k=2").Config.Values)
	needs, err := s.prepare(study.NewInputs(t.Context(), study.Options{}))
	if least := (factors.Options{}).Bytes(6000, 12, 28_800); err != nil || needs.Bytes < least {
		t.Errorf("got %.0f bytes and %v, but the factors alone take %.0f", needs.Bytes, err, least)
	}
}

func BenchmarkSoftQueryTrial(b *testing.B) {
	for _, usersPerCluster := range []int{50, 500} {
		for _, m := range Study.Methods {
			setup := trialtest.New(b, Study, "methods="+m.Name, fmt.Sprint("data.users_per_cluster=", usersPerCluster))
			b.Run(fmt.Sprint(m.Name, "/", 6*usersPerCluster), func(b *testing.B) {
				for b.Loop() {
					setup.Scores(b, trialtest.Trial(b))
				}
			})
		}
	}
}
