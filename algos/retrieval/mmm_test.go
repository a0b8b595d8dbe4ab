package retrieval

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/partition"
)

// mmmCases holds worked cases from an independent NumPy implementation.
type mmmCases struct {
	Model struct {
		Capacity     int
		Database     []int
		Raw          [][]float64 `json:"raw_features"`
		Trace        []Pattern
		Aff          [][]float64
		ALocal       [][]float64 `json:"A_local"`
		AIntegrated  [][]float64 `json:"A_integrated"`
		PiLocal      []float64   `json:"Pi_local"`
		S, Coaccess  partition.Links
		SByOption    map[string]partition.Links `json:"S_by_option"`
		Phi          []float64
		Clusters     [][]int
		WorkedImages []struct {
			Image          int
			G              []float64
			GClamp         []float64 `json:"G_clamp"`
			SSSerial       []float64 `json:"SS_serial"`
			SSCluster      []float64 `json:"SS_cluster"`
			RankingSerial  []int     `json:"ranking_serial"`
			RankingCluster []int     `json:"ranking_cluster"`
			Adaptive       []int     `json:"adaptive_databases"`
		} `json:"queries"`
	}
}

func workedMMM(t *testing.T) (*mmmCases, *MMM) {
	t.Helper()
	text, err := os.ReadFile("../testdata/mmm.json")
	cases := new(mmmCases)
	if err == nil {
		err = json.Unmarshal(text, cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cases, modelOf(t, cases.Model.Raw, cases.Model.Database, cases.Model.Trace)
}

// search builds a ranker and asks it one query.
func search(m *MMM, q ImageQuery, o SearchOptions, top int) ([]Hit, error) {
	searcher, err := m.Build(o)
	if err != nil {
		return nil, err
	}
	hits, err := searcher.Search([]ImageQuery{q}, top)
	if err != nil {
		return nil, err
	}
	return hits[0], nil
}

func modelOf(t interface{ Fatal(...any) }, raw [][]float64, database []int, trace []Pattern) *MMM {
	c := &Corpus{Features: algos.NewMatrix(len(raw), len(raw[0])), Database: database, Databases: slices.Max(database) + 1}
	for i, row := range raw {
		for f, v := range row {
			c.Features.Row(i)[f] = float32(v)
		}
	}
	index, err := NewImageIndex(c)
	if err != nil {
		t.Fatal(err)
	}
	m, err := NewMMM(index, trace)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// randomMMM has images in no order of database, with zero features, zero rows
// and exact copies.
func randomMMM(t *rapid.T) (*MMM, *rand.Rand) {
	rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	images, features, databases := 2+rng.IntN(700), 1+rng.IntN(22), 1+rng.IntN(7)
	raw, database := make([][]float64, images), make([]int, images)
	for i := range raw {
		raw[i], database[i] = make([]float64, features), rng.IntN(databases)
		for f := range raw[i] {
			raw[i][f] = max(0, rng.ExpFloat64()-0.3)
		}
		if i > 0 && rng.IntN(20) == 0 {
			raw[i] = raw[rng.IntN(i)]
		}
	}
	trace := make([]Pattern, rng.IntN(60))
	for k := range trace {
		picked := rng.Perm(images)[:1+rng.IntN(min(images, 30))]
		trace[k] = Pattern{Query: picked[0], Images: slices.Sorted(slices.Values(picked)), Freq: float64(1 + rng.IntN(9))}
	}
	return modelOf(t, raw, database, trace), rng
}

func nearMMM(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 1e-15)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// transitionRow returns an image's row of A in the model of the given databases.
func transitionRow(m *MMM, image int, databases []int) []float64 {
	within, dense := make([]bool, m.Databases), make([]float64, len(m.Database))
	for _, d := range databases {
		within[d] = true
	}
	row, sum := m.affinities(m.scanner(), image, within)
	for _, cell := range row {
		dense[cell.Image] = cell.Score / sum
	}
	return dense
}

func TestMMMWorkedModel(t *testing.T) {
	cases, m := workedMMM(t)
	want := cases.Model
	for i, d := range m.Database {
		for j := range m.Database {
			nearMMM(t, "aff", m.affinity(i, j), want.Aff[i][j])
		}
		nearMMM(t, "local A", transitionRow(m, i, []int{d}), want.ALocal[i])
		nearMMM(t, "integrated A", transitionRow(m, i, want.Clusters[d%2]), want.AIntegrated[i])
		nearMMM(t, "local Pi", float64(len(m.holders(i)))/m.accesses()[d], want.PiLocal[i])
	}
	want.SByOption["adjust=pow10"] = want.S
	for option, links := range want.SByOption {
		got, _ := m.Similarity(Adjustment(strings.TrimPrefix(option, "adjust=")))
		nearMMM(t, option, got, links)
	}
	nearMMM(t, "phi", want.S.Stationary(), want.Phi)
	nearMMM(t, "co-access", m.CoAccess(), want.Coaccess)
	labels, _ := m.CoAccess().Refined(want.Capacity)
	nearMMM(t, "clusters", slices.SortedFunc(slices.Values(partition.ClusterMembers(labels)), slices.Compare), want.Clusters)
}

func TestMMMWorkedQueries(t *testing.T) {
	cases, m := workedMMM(t)
	for _, want := range cases.Model.WorkedImages {
		cluster := cases.Model.Clusters[m.Database[want.Image]%2]
		for _, c := range []struct {
			databases []int
			options   SearchOptions
			scores    []float64
			ranking   []int
		}{
			{nil, SearchOptions{Ranker: RankFeatures}, want.G, nil},
			{nil, SearchOptions{Ranker: RankFeatures, Clamp: true}, want.GClamp, nil},
			{nil, SearchOptions{Ranker: RankMMM}, want.SSSerial, want.RankingSerial},
			{cluster, SearchOptions{Ranker: RankMMM}, want.SSCluster, want.RankingCluster},
		} {
			hits, err := search(m, ImageQuery{Image: want.Image, Databases: c.databases}, c.options, 99)
			if err != nil || len(hits) < 7 {
				t.Fatal(hits, err)
			}
			for _, hit := range hits {
				nearMMM(t, "score", hit.Score, c.scores[hit.Image])
			}
			if c.ranking != nil {
				nearMMM(t, "ranking", imagesOf(hits), c.ranking)
			}
		}
		databases, _, _ := m.Adaptive(want.Image, cases.Model.Capacity, m.CoAccess())
		slices.Sort(databases)
		nearMMM(t, "adaptive", databases, want.Adaptive)
	}
	// Image 1 shares patterns with 0 to 3 and 8 to 10, which are searched, and with 6.
	if _, outside, _ := m.Adaptive(1, 2, m.CoAccess()); outside != 1 {
		t.Errorf("adaptive reads %d images outside its databases, want 1", outside)
	}
}

func imagesOf(hits []Hit) []int {
	images := []int{}
	for _, hit := range hits {
		images = append(images, hit.Image)
	}
	return images
}

// clusterOf returns the image's database and a random choice of others.
func clusterOf(m *MMM, image int, rng *rand.Rand) []int {
	return slices.DeleteFunc(rng.Perm(m.Databases), func(d int) bool { return d != m.Database[image] && rng.IntN(2) == 0 })
}

func TestDefinition3EqualsTheModelOfTheUnion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m, rng := randomMMM(t)
		s := rng.IntN(len(m.Database))
		cluster, home := clusterOf(m, s, rng), m.Database[s]
		f := make([]float64, len(m.Database))
		var inCluster, atHome float64
		for _, p := range m.Trace {
			for _, i := range p.Images {
				if slices.Contains(p.Images, s) && slices.Contains(cluster, m.Database[i]) {
					f[i], inCluster = f[i]+p.Freq, inCluster+p.Freq
					if m.Database[i] == home {
						atHome += p.Freq
					}
				}
			}
		}
		stay := 1.0
		for i, v := range f {
			if v > 0 && m.Database[i] != home {
				stay -= v / inCluster
			}
		}
		for i, got := range transitionRow(m, s, cluster) {
			want := 0.0
			if f[i] > 0 {
				want = f[i] / inCluster
				if m.Database[i] == home {
					want = stay * f[i] / atHome
				}
			}
			if math.Abs(got-want) > 1e-12 {
				t.Fatalf("A[%d,%d] is %g, want %g", s, i, got, want)
			}
		}
	})
}

func TestMMMRefusesBadInput(t *testing.T) {
	_, m := workedMMM(t)
	index := func(value float32, database int) error {
		_, err := NewImageIndex(&Corpus{Features: &algos.Matrix{Rows: 1, Cols: 1, Data: []float32{value}}, Database: []int{database}, Databases: 1})
		return err
	}
	model := func(p Pattern) error { _, err := NewMMM(m.ImageIndex, []Pattern{p}); return err }
	ask := func(q ImageQuery, databases []int, o SearchOptions) error {
		q.Databases = databases
		_, err := search(m, q, o, 1)
		return err
	}
	l1 := SearchOptions{Ranker: RankL1}
	for name, err := range map[string]error{
		"infinite":      index(float32(math.Inf(1)), 0),
		"NaN":           index(float32(math.NaN()), 0),
		"database":      index(1, 1),
		"unsorted":      model(Pattern{1, []int{2, 1}, 1}),
		"unknown image": model(Pattern{1, []int{1, 16}, 1}),
		"no query":      model(Pattern{3, []int{1, 2}, 1}),
		"frequency":     model(Pattern{1, []int{1, 2}, 0}),
		"query":         ask(ImageQuery{Image: 16}, nil, l1),
		"features":      ask(ImageQuery{Image: -1, Features: []float32{1}}, nil, l1),
		"route":         ask(ImageQuery{}, []int{4}, l1),
		"ranker":        ask(ImageQuery{}, nil, SearchOptions{}),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestStepAffinitiesAreThoseOfEq4(t *testing.T) {
	// Few images in many patterns, so that both ways to find an affinity are taken.
	rng, trace := rand.New(rand.NewPCG(1, 2)), make([]Pattern, 300)
	for k := range trace {
		images := rng.Perm(8 + rng.IntN(32))[:5]
		trace[k] = Pattern{images[0], slices.Sorted(slices.Values(images)), 1 + rng.Float64()}
	}
	m := modelOf(t, slices.Repeat([][]float64{{1}}, 40), slices.Repeat([]int{0, 1}, 20), trace)
	var want []float64
	m.visits(func(_ *Pattern, before, i int) float64 {
		want = append(want, m.affinity(before, i))
		return 0
	}, func(*Pattern, []visit) {})
	if got := m.stepAffinities(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
