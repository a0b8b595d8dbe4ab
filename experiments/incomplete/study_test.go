package incomplete

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// small has 24 users of 21 cells.
var small = []string{"data.clusters=3", "data.users_per_cluster=8", "data.images=7"}

// corners moves keys to the ends of their ranges.
var corners = []string{
	"", "model.k=1", "model.k=24", "model.distance=euclidean", "model.restarts=1 model.max_iter=1", "model.init=random",
	"model.recluster=warm", "model.el_min_keep=1", "data.missing=0", "data.missing=0.97", "data.missing=0.9999",
	"data.missing=0.95 data.hiding=popular data.skew=100", "data.spread=1 data.missing=0.98 data.hiding=value data.skew=100",
	"data.spread=0 model.k=5", "data.clusters=1 data.users_per_cluster=1 data.images=1 data.classes=1 data.missing=0",
	"data.users_per_cluster=100 data.spread=1",
}

func splitOf(tb testing.TB, t *study.Trial, sets ...string) (*Problem, *Truth) {
	s := Study.Settings(trialtest.New(tb, Study, sets...).Config.Values)
	d, err := s.data.Data(t)
	if err != nil {
		tb.Fatal(err)
	}
	p, truth, err := split(t, s, d)
	if err != nil {
		tb.Fatal(err)
	}
	return p, truth
}

// Every method gives predictions near the scale and leaves its input alone,
// whether or not it may choose k.
func TestMethodsAnswerInEveryCorner(t *testing.T) {
	for i, corner := range corners {
		trial := trialtest.Trial(t)
		p, _ := splitOf(t, trial, append(strings.Fields(strings.Join(small, " ")), strings.Fields(corner)...)...)
		p.ChooseK = i%2 == 0
		before := fmt.Sprint(*p.Cells)
		for method, m := range Study.Methods {
			if m.Reference {
				continue
			}
			a, err := Study.Answer(trial, &study.Task{Method: method}, p)
			if err != nil {
				t.Fatalf("%s, %s: %v", corner, m.Name, err)
			}
			predict, _ := a.Predictor(trial)
			for cell := range int32(p.Cells.Rows * p.Cells.Cols) {
				guess, cols := []float32{0}, int32(p.Cells.Cols)
				if err := predict([]int32{cell / cols}, []int32{cell % cols}, guess); err != nil || !(guess[0] >= -1 && guess[0] <= 2) {
					t.Fatalf("%s, %s: answered %v, %v", corner, m.Name, guess, err)
				}
			}
			if before != fmt.Sprint(*p.Cells) {
				t.Fatalf("%s, %s: changed its input", corner, m.Name)
			}
		}
	}
}

func TestELIsSharedByEIAndEICI(t *testing.T) {
	trial := trialtest.Trial(t)
	p, _ := splitOf(t, trial, small...)
	first, _ := ratings.Interpolated(trial, p.Cells, p.Model, 1)
	p.Model.Interpolations, p.Model.EDCNorm = 5, algos.OwnNorm
	if again, _ := ratings.Interpolated(trial, p.Cells, p.Model, 1); first == nil || again != first {
		t.Error("EI ran again for keys that it does not read")
	}
}

func TestAVariantKeepsTheYardstick(t *testing.T) {
	sets := append(slices.Clip(small), "methods=oracle") // its answer depends on none of these keys
	plain := trialtest.New(t, Study, sets...).Scores(t, trialtest.Trial(t))
	variant := trialtest.New(t, Study, append(sets, "method.oracle={k=9, distance='euclidean', dis='own'}")...).Scores(t, trialtest.Trial(t))
	if diff := cmp.Diff(plain, variant); diff != "" {
		t.Error(diff)
	}
}

// Two users, (0, 0) and (1, 1), have one centroid at (0.5, 0.5): Dis₀ is 0.25.
func TestScoresByHand(t *testing.T) {
	hole := float32(math.NaN())
	known := &ratings.Truth{
		Data: &ratings.Data{Complete: &algos.Matrix{Rows: 2, Cols: 2, Data: []float32{0, 0, 1, 1}}, Labels: []int{0, 1}},
		Hidden: func() *algos.Sparse {
			return algos.Observed(&algos.Matrix{Rows: 2, Cols: 2, Data: []float32{hole, 0, 1, hole}})
		},
	}
	o := algos.DefaultClusterOptions()
	o.K, o.Distance = 1, algos.Euclidean
	for reading, dis := range map[disReading]float64{disModel: 0.43, disPartition: 0.25, disOwn: 0.125} {
		a, _ := FromFit(&algos.Fit{Labels: []int{0, 0}, Centroids: &algos.Matrix{Rows: 1, Cols: 2, Data: []float32{1.1, 0.5}}, Objective: 0.125}, nil)
		a.problem = &Problem{Model: o}
		// The guess of 1.1 is clamped to 1, so the errors are 0.5 and 0.
		want := map[string]float64{"dis": dis, "degradation": 400*dis - 100, "ari": 0, "rmse": math.Sqrt(0.125)}
		if diff := cmp.Diff(want, trialtest.Score(t, metrics, a, &Truth{Truth: known, model: o, dis: reading}), cmpopts.EquateApprox(1e-6, 0)); diff != "" {
			t.Errorf("%s:\n%s", reading, diff)
		}
	}
	equalRows := trialtest.New(t, Study, append(slices.Clip(small), "methods=edc", "data.spread=0", "model.k=5")...)
	if got := equalRows.Scores(t, trialtest.Trial(t))["degradation"]; !math.IsNaN(got) {
		t.Errorf("degradation over a baseline of 0 is %v, want undefined", got)
	}
}

// A method that treats all users alike gives the same answer through the shuffle.
func TestAnswersAreMappedBackFromTheShuffle(t *testing.T) {
	trial := trialtest.Trial(t)
	p, truth := splitOf(t, trial, small...)
	firstCell := func(p *Problem) *Answer {
		a := &Answer{Filled: algos.NewMatrix(p.Cells.Rows, p.Cells.Cols)}
		for user := range p.Cells.Rows {
			index, value := p.Cells.Row(user)
			a.Labels = append(a.Labels, int(index[0])%3)
			copy(a.Filled.Row(user), slices.Repeat(value[:1], p.Cells.Cols))
		}
		return a
	}
	shown, restore, _ := shuffle(trial, p)
	direct, _ := complete(trial, p, firstCell(p))
	mapped, _ := complete(trial, p, restore(firstCell(shown)))
	if diff := cmp.Diff(trialtest.Score(t, metrics, direct, truth), trialtest.Score(t, metrics, mapped, truth)); diff != "" || slices.Equal(p.Cells.Value, shown.Cells.Value) {
		t.Errorf("the users were not shuffled, or the scores differ:\n%s", diff)
	}
}

// BenchmarkIncomplete times one scored trial of each method, its data aside.
func BenchmarkIncomplete(b *testing.B) {
	for _, users := range []int{30, 1000} {
		p, truth := splitOf(b, trialtest.Trial(b), "data.missing=0.9", fmt.Sprint("data.users_per_cluster=", users))
		for method, m := range Study.Methods {
			if m.Reference {
				continue
			}
			b.Run(fmt.Sprintf("%s/%d", m.Name, 6*users), func(b *testing.B) {
				for b.Loop() {
					a, err := Study.Answer(trialtest.Trial(b), &study.Task{Method: method}, p)
					if err != nil {
						b.Fatal(err)
					}
					trialtest.Score(b, metrics, a, truth)
				}
			})
		}
	}
}

func TestEachRerunOfAClusterJobHasANewSeed(t *testing.T) {
	dir, setup := t.TempDir(), trialtest.New(t, Study, "data.users_per_cluster=5")
	if err := setup.Point.WriteData(trialtest.Trial(t), setup.Task, dir); err != nil {
		t.Fatal(err)
	}
	inp, draws := &Study.Methods[0], map[uint64]bool{}
	defer func(before Method) { *inp = before }(*inp)
	inp.Fit = Clusterer(func(x *algos.Sparse, o algos.ClusterOptions, rng *rand.Rand) (*algos.Fit, error) {
		draws[rng.Uint64()] = true
		return algos.InP(x, o, rng)
	})
	job := ClusterJob{Path: filepath.Join(dir, "ratings.csv"), Method: "inp", Reruns: 3}
	if _, err := job.Run(t.Context(), study.Options{Workers: 1}); err != nil || len(draws) != 4 {
		t.Errorf("a run and 3 reruns had %d random streams: %v", len(draws), err)
	}
}

// BenchmarkClusterJob times the cluster command's work, reading included.
func BenchmarkClusterJob(b *testing.B) {
	for _, users := range []int{30, 1000} {
		dir, setup := b.TempDir(), trialtest.New(b, Study, fmt.Sprint("data.users_per_cluster=", users))
		if err := setup.Point.WriteData(trialtest.Trial(b), setup.Task, dir); err != nil {
			b.Fatal(err)
		}
		job := ClusterJob{Path: filepath.Join(dir, "ratings.csv"), Method: "loo"}
		b.Run(fmt.Sprint(6*users), func(b *testing.B) {
			for b.Loop() {
				if _, err := job.Run(b.Context(), study.Options{Workers: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// The quick ways of ranking must order the items as the predictions do.
func TestRankingFollowsThePredictions(t *testing.T) {
	trial := trialtest.Trial(t)
	p, truth := splitOf(t, trial, small...)
	for _, name := range []string{"edc", "bias"} {
		a, err := Study.Answer(trial, &study.Task{Method: slices.IndexFunc(methods, func(m Method) bool { return m.Name == name })}, p)
		if err != nil {
			t.Fatal(err)
		}
		quick, _ := a.Scoring(trial, truth)
		var lists [2][]int32
		for i, s := range []*ratings.Scoring{quick, {Truth: quick.Truth, Predict: quick.Predict}} {
			if err := s.Recommend(trial, func(_ int32, items, _ []int32) { lists[i] = append(lists[i], items...) }); err != nil {
				t.Fatal(err)
			}
		}
		if quick.Rank == nil || len(lists[0]) == 0 || !slices.Equal(lists[0], lists[1]) {
			t.Errorf("%s ranks %v, and its predictions %v", name, lists[0], lists[1])
		}
	}
}

// Users rate the items at random, and each of two kinds likes its own half of them.
// So only the values of the ratings can tell which items are relevant.
func TestLatentFactorsRankWhatIsRelevant(t *testing.T) {
	rng, text := rand.New(rand.NewPCG(1, 2)), []byte("user,item,rating\n")
	for cell := range 200 * 40 {
		if user, item := cell/40, cell%40; rng.IntN(2) == 0 {
			text = fmt.Appendf(text, "u%d,i%d,%d\n", user, item, 11+3*((user+item)%2)+rng.IntN(2))
		}
	}
	path := filepath.Join(t.TempDir(), "r.csv")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	recall := func(method string) float64 {
		sets := []string{"methods=" + method, "data.ratings=" + path, "score.metrics=recall", "score.relevant=14", "score.top=15", "model.k=1"}
		return trialtest.New(t, Study, sets...).Scores(t, trialtest.Trial(t))["recall"]
	}
	if popular, factors, loo := recall("popular"), recall("factors"), recall("loo"); popular > 0.75 || factors < 0.95 || loo < 0.95 {
		t.Errorf("recall is %.2f for popular, %.2f for factors and %.2f for loo", popular, factors, loo)
	}
}
