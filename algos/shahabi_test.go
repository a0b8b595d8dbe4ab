package algos

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/internal/sparse"
)

type clusterMethod func(*Sparse, ClusterOptions, *rand.Rand) (*Fit, error)

var shahabiMethods = map[string]clusterMethod{"InP": InP, "EL": EL, "EDC": EDC, "EI": EI, "EICI": EICI}

// fitsFrom runs the five methods from one start, with warm later runs.
func fitsFrom(t rapid.TB, x *Sparse, start *Matrix, o ClusterOptions) map[string]*Fit {
	must := func(fit *Fit, err error) *Fit {
		if err != nil {
			t.Fatal(err)
		}
		return fit
	}
	o.Recluster = WarmRecluster
	fits := map[string]*Fit{"InP": must(inp(x, start, o, nil)), "EL": must(el(x, start, o, nil)), "EDC": must(edc(x, start, o, nil))}
	fits["EI"] = must(Reinterpolate(x, fits["EL"], o, nil))
	fits["EICI"] = must(Reinterpolate(x, fits["EI"], o, nil))
	return fits
}

// gappedRows are rows in JSON, where null is a hole.
type gappedRows [][]*float32

func (rows gappedRows) matrix() *Matrix {
	m := NewMatrix(len(rows), len(rows[0]))
	for p, v := range slices.Concat(rows...) {
		m.Data[p] = gap
		if v != nil {
			m.Data[p] = *v
		}
	}
	return m
}

// distanceToRow is EDC's distance from a to a centre that is row b alone.
func distanceToRow(rows *Matrix, d Distance) float64 {
	mem := new(scratch)
	r := observedTable(Observed(rows), optionsFor(1, d), mem).newRun(1, mem)
	a := r.newAssignment(mem)
	r.row(r.centres.Row(0), 1, nil)
	r.prepare(r.centres)
	r.assignAll(a)
	return float64(a.near[0])
}

// The expected values come from an independent implementation in NumPy.
func TestClusteringWorkedCases(t *testing.T) {
	var cases struct {
		Eq2 []struct {
			Q, B       []float32
			Similarity float64
		}
		Distances []struct {
			A, B     []*float32
			Distance float64
		} `json:"edc_distance"`
		Clustering []struct {
			Name    string
			K       int
			Options struct {
				Threshold *float64 `json:"el_threshold"`
				MinKeep   float64  `json:"el_min_keep"`
				Norm      EDCNorm  `json:"edc_norm"`
			}
			Complete, Observed gappedRows
			Start              gappedRows `json:"initial_centroids"`
			Means              []float32  `json:"column_means"`
			Kept               []int      `json:"kept_dimensions"`
			Baseline           struct {
				Labels []int
				Dis0   float64
			}
			Expected map[string]struct {
				Labels    []int
				Centroids gappedRows
				Objective float64
			}
		}
	}
	text, err := os.ReadFile("testdata/soft-query.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(text, &cases); err != nil || len(cases.Eq2)*len(cases.Distances)*len(cases.Clustering) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	check := func(name string, want, got any) {
		t.Helper()
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 1e-9)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	for _, c := range cases.Eq2 {
		check("Eq. 2", c.Similarity, Similarity(c.Q, c.B))
	}
	for _, c := range cases.Distances {
		check("EDC's distance", c.Distance, distanceToRow(gappedRows{c.A, c.B}.matrix(), Cosine))
	}
	for _, c := range cases.Clustering {
		x, o := Observed(c.Observed.matrix()), optionsFor(c.K, Cosine)
		o.ELMinKeep = c.Options.MinKeep
		if c.Options.Threshold != nil {
			o.ELThreshold = *c.Options.Threshold
		}
		if c.Options.Norm != "" {
			o.EDCNorm = c.Options.Norm
		}
		check(c.Name+": column means", c.Means, ColumnMeans(x))
		check(c.Name+": kept columns", c.Kept, keptColumns(x, o))
		baseline, err := kmeansFrom(c.Complete.matrix(), c.Start.matrix(), o, nil)
		if err != nil {
			t.Fatal(err)
		}
		check(c.Name+": baseline", c.Baseline.Labels, baseline.Labels)
		check(c.Name+": Dis₀", c.Baseline.Dis0, baseline.Objective)
		fits := fitsFrom(t, x, c.Start.matrix(), o)
		for method, want := range c.Expected {
			check(c.Name+": "+method, &Fit{Labels: want.Labels, Centroids: want.Centroids.matrix(), Objective: want.Objective}, fits[method])
		}
	}
}

func TestWithNothingMissingAllFiveAreKMeans(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		_, m, start, o := lloydCase(t)
		o.MaxIter = 200 // a run that was cut short would go on in EI
		want, decided := plainLloyd(m, start, o)
		if !decided {
			t.Skip("a tie")
		}
		fits := fitsFrom(t, Observed(m), start, o)
		fits["k-means"], _ = kmeansFrom(m, start, o, nil)
		for name, got := range fits {
			if diff := fitDiff(want, got); diff != "" {
				t.Fatalf("%s (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestEICIIsELAndItsInterpolations(t *testing.T) {
	x, o := Observed(withGaps(seeded(1), blobs(seeded(2), 120, 60, 6), 0.7)), DefaultClusterOptions()
	rng := seeded(3)
	want, _ := EL(x, o, rng)
	for o.Interpolations = 1; o.Interpolations <= 3; o.Interpolations++ {
		earlier := want
		want, _ = Reinterpolate(x, earlier, o, rng)
		got, err := EICI(x, o, seeded(3))
		if err != nil || fitDiff(want, got) != "" || fitDiff(earlier, got) == "" {
			t.Errorf("EICI does not make %d interpolations; error %v", o.Interpolations, err)
		}
	}
}

func TestAwkwardTablesGiveFiniteFits(t *testing.T) {
	a, b := []float32{0.3, 0.7}, []float32{0.9, 0.1}
	for name, m := range map[string]*Matrix{
		"too few distinct rows": tableOf(a, a, a, b),
		"all rows alike":        tableOf(a, a, a, a),
		"empty column":          tableOf([]float32{0, gap}, []float32{1, gap}),
		"column unseen in one":  tableOf([]float32{1, 0, gap}, []float32{1, 0.1, gap}, []float32{0, 1, 1}, []float32{0.1, 1, 1}),
		"empty and zero rows":   tableOf(a, b, []float32{gap, gap}, []float32{0, 0}),
		"nothing shared":        tableOf([]float32{1, gap}, []float32{gap, 1}),
		"nothing observed":      tableOf([]float32{gap}, []float32{gap}, []float32{gap}),
		"extreme cells":         tableOf([]float32{sparse.MaxCell, -sparse.MaxCell}, []float32{1e-30, gap}, []float32{1e-14, 1e-44}, []float32{-sparse.MaxCell, gap}),
	} {
		for method, fitter := range shahabiMethods {
			for variant := range 8 * m.Rows {
				o := optionsFor(1+variant/8, []Distance{Cosine, Euclidean}[variant&1])
				o.Init, o.EDCNorm = []Init{GreedyInit, RandomInit}[variant>>1&1], []EDCNorm{CommonNorm, OwnNorm}[variant>>2&1]
				fit, err := fitter(Observed(m), o, seeded(1))
				if err != nil {
					t.Fatalf("%s, %s, %+v: %v", name, method, o, err)
				}
				used := len(slices.Compact(slices.Sorted(slices.Values(fit.Labels))))
				finite := fit.Objective >= 0 && fit.Objective+squaredLength(fit.Centroids.Data) < math.Inf(1)
				if !finite || used > o.K || used != fit.Centroids.Rows || len(fit.Labels) != m.Rows || len(fit.Centroids.Data) != used*m.Cols {
					t.Errorf("%s, %s, %+v: got %+v, centroids %v", name, method, o, fit, fit.Centroids)
				}
			}
		}
	}
}

func TestNothingSharedIsTheLargestDistance(t *testing.T) {
	for _, d := range []Distance{Cosine, Euclidean} {
		if got := distanceToRow(tableOf([]float32{1, gap}, []float32{gap, 1}), d); got != 1 {
			t.Errorf("%s: got %v, want 1", d, got)
		}
	}
	if got := distanceToRow(tableOf([]float32{1, gap}, []float32{gap, 5}), Euclidean); got != 16 {
		t.Errorf("on a scale from 1 to 5: got %v, want 16", got)
	}
}

func TestMeansAndOracleByHand(t *testing.T) {
	// Cluster 1 has nothing in column 1, and nobody has column 2.
	x, labels := Observed(tableOf([]float32{0, 0.25, gap}, []float32{0.5, 0.75, gap}, []float32{1, gap, gap})), []int{0, 0, 1}
	want := &Fit{Labels: labels, Centroids: tableOf([]float32{0.25, 0.5, 0.5}, []float32{1, 0.5, 0.5}), Objective: 0.125 / 3}
	got, err := Oracle(x, labels, optionsFor(9, Euclidean))
	if diff := fitDiff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
	filled := filling{shared: want.Centroids, labels: labels}.complete(x)
	if !slices.Equal(filled.Data, []float32{0, 0.25, 0.5, 0.5, 0.75, 0.5, 1, 0.5, 0.5}) {
		t.Errorf("interpolated %v", filled)
	}
	if _, err := Oracle(x, []int{0, -1, 1}, DefaultClusterOptions()); err == nil {
		t.Error("a negative label was accepted")
	}
}

func TestMethodsRefuseBadTables(t *testing.T) {
	for want, x := range map[string]*Sparse{
		"k is 5, but 4 rows":  Observed(NewMatrix(4, 2)),
		"offsets":             {Rows: 5, Cols: 2, Start: []int{0, 9, 1, 1, 1, 1}, Index: []int32{0}, Value: []float32{1}},
		"row 0 has column 2":  {Rows: 5, Cols: 2, Start: []int{0, 1, 1, 1, 1, 1}, Index: []int32{2}, Value: []float32{1}},
		"column 1 holds +Inf": {Rows: 5, Cols: 2, Start: []int{0, 1, 1, 1, 1, 1}, Index: []int32{1}, Value: []float32{float32(math.Inf(1))}},
	} {
		for name, method := range shahabiMethods {
			if _, err := method(x, optionsFor(5, Cosine), seeded(1)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got error %v, want %q", name, err, want)
			}
		}
	}
}

func BenchmarkShahabiMethods(b *testing.B) {
	for _, s := range []struct {
		rows, cols, k int
		missing       float64
	}{{180, 180, 6, 0.6}, {180, 180, 6, 0.9}, {750, 180, 15, 0.5}, {6000, 3700, 32, 0.96}} {
		rng := seeded(1)
		x := Observed(withGaps(rng, blobs(rng, s.rows, s.cols, s.k), s.missing))
		for _, name := range []string{"InP", "EL", "EDC", "EI", "EICI"} {
			b.Run(fmt.Sprintf("%s/%dx%d/missing=%v", name, s.rows, s.cols, s.missing), func(b *testing.B) {
				for b.Loop() {
					if _, err := shahabiMethods[name](x, optionsFor(s.k, Cosine), rng); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func TestEDCFillsHolesWithArbitraryValues(t *testing.T) {
	// Two plain groups. The first never observes column 2, nor the second column 3.
	x := Observed(&Matrix{Rows: 4, Cols: 4, Data: []float32{
		0.9, 0.1, gap, 0.5,
		0.9, 0.1, gap, 0.5,
		0.1, 0.9, 0.5, gap,
		0.1, 0.9, 0.5, gap,
	}})
	o := optionsFor(2, Cosine)
	o.EDCHoles = FillHoles
	fit, err := EDC(x, o, rand.New(rand.NewPCG(1, 2)))
	if err != nil {
		t.Fatal(err)
	}
	drawn := arbitraryRow(x, rand.New(rand.NewPCG(1, 2)))
	if slices.Min(drawn) < 0.1 || slices.Max(drawn) > 0.9 || drawn[2] == drawn[3] {
		t.Errorf("drew %v, want different values from 0.1 to 0.9", drawn)
	}
	for row, want := range map[int][]float32{0: {0.9, 0.1, drawn[2], 0.5}, 3: {0.1, 0.9, 0.5, drawn[3]}} {
		if got := fit.Centroids.Row(fit.Labels[row]); !slices.Equal(got, want) {
			t.Errorf("the centroid of row %d is %v, want %v", row, got, want)
		}
	}
}
