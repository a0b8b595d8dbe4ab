package softquery

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
)

// softCases holds worked cases from an independent NumPy implementation.
type softCases struct {
	Fuzzy map[string][]float32
	Eq1   []struct {
		Name                           string
		Confidence, System, Eq1, Wmean []float32
		Memberships                    [][]*float32
	}
	SoftQuery struct {
		Options                             SoftOptions
		Complete, Observed, Representatives [][]*float32
		RepresentativeStandards             [][]*float32 `json:"representative_standards"`
		UserStandards                       [][]*float32 `json:"user_standards"`
		Expected                            struct {
			System                        []float32
			Closeness, Confidence, Stored [][]float32
			Trusted                       [][]int
			Answers                       map[string][][]float32
		}
	} `json:"soft_query"`
}

func readSoftCases(t *testing.T) (c softCases) {
	t.Helper()
	text, err := os.ReadFile("../testdata/soft-query.json")
	if err == nil {
		err = json.Unmarshal(text, &c)
	}
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// softMatrix turns nulls into NaN.
func softMatrix(rows [][]*float32) *algos.Matrix {
	m := &algos.Matrix{Rows: len(rows)}
	for _, row := range rows {
		m.Cols = len(row)
		for _, v := range row {
			if v == nil {
				v = new(float32(math.NaN()))
			}
			m.Data = append(m.Data, *v)
		}
	}
	return m
}

func checkSoft[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 0)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func aggregated(aggregate Aggregation, p Panel) []float32 {
	answer := slices.Repeat([]float32{7}, len(p.System)) // nothing of it may survive
	aggregate(p, answer)
	return answer
}

func TestFuzzyRules(t *testing.T) {
	c := readSoftCases(t).Fuzzy
	and, or, notA, compound := slices.Clone(c["a"]), slices.Clone(c["a"]), slices.Clone(c["a"]), slices.Clone(c["b"])
	FuzzyAnd(and, c["b"])
	FuzzyOr(or, c["b"])
	FuzzyNot(notA)
	FuzzyNot(compound)
	FuzzyOr(compound, c["a"])
	FuzzyAnd(compound, c["feature"])
	for name, got := range map[string][]float32{"a_and_b": and, "a_or_b": or, "not_a": notA, "a_or_not_b_all_and_feature": compound} {
		checkSoft(t, name, got, c[name])
	}
}

func TestEq1WorkedCases(t *testing.T) {
	for _, c := range readSoftCases(t).Eq1 {
		var trust []Trust
		for e, confidence := range c.Confidence {
			trust = append(trust, Trust{Evaluator: e, Confidence: confidence})
		}
		p := NewPanel(c.System, algos.Observed(softMatrix(c.Memberships)), trust)
		checkSoft(t, c.Name+": Eq1", aggregated(Eq1, p), c.Eq1)
		checkSoft(t, c.Name+": WeightedMean", aggregated(WeightedMean, p), c.Wmean)
	}
}

func TestSoftQueryWorkedCase(t *testing.T) {
	c := readSoftCases(t).SoftQuery
	want, cells := c.Expected, softMatrix(c.Representatives)
	closeness := algos.ObservedSimilarities(algos.Observed(softMatrix(c.Observed)), cells)
	c.Options.Selectivity = 1
	m := SoftModel{System: algos.ColumnMeans(algos.Observed(softMatrix(c.Complete))), Stored: inTerms(cells, softMatrix(c.RepresentativeStandards)),
		Trust: chooseTrust(closeness, softMatrix(c.UserStandards), c.Options, nil)}
	checkSoft(t, "system profile", m.System, want.System)
	checkSoft(t, "closeness", closeness.Data, slices.Concat(want.Closeness...))
	checkSoft(t, "stored", m.Stored.Data, slices.Concat(want.Stored...))
	for u, list := range m.Trust {
		var trust []Trust
		for i, e := range want.Trusted[u] {
			trust = append(trust, Trust{e, want.Closeness[u][e], want.Confidence[u][i]})
		}
		checkSoft(t, fmt.Sprint("trust of user ", u), list, trust)
		for name, aggregate := range map[string]Aggregation{"SQ": Eq1, "wmean": WeightedMean,
			"softmax": SoftmaxAt(0.02)} { // the case's temperature
			checkSoft(t, fmt.Sprint(name, " for user ", u), aggregated(aggregate, m.Panel(u)), want.Answers[name][u])
		}
	}
}

func randomCells(rows, cols int, rng *rand.Rand) *algos.Matrix {
	m := algos.NewMatrix(rows, cols)
	for p := range m.Data {
		m.Data[p] = rng.Float32()
	}
	return m
}

// The paper writes Eq. 1 as the maximum over terms f of f times the largest
// membership among the evaluators trusted with confidence f.
func TestEq1GroupedByTermIsThePlainMaximum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		terms := drawStandards(1, rapid.IntRange(1, 7).Draw(t, "terms"), rng).Data
		cells := randomCells(rapid.IntRange(1, 12).Draw(t, "evaluators"), rapid.IntRange(1, 70).Draw(t, "images"), rng)
		p := Panel{System: make([]float32, cells.Cols), Cells: cells.Row}
		for e := range cells.Rows {
			p.Trust = append(p.Trust, Trust{Evaluator: e, Confidence: terms[rng.IntN(len(terms))]})
		}
		for j, got := range aggregated(Eq1, p) {
			var want float32
			for _, f := range terms {
				var largest float32
				for _, trust := range p.Trust {
					if trust.Confidence == f {
						largest = max(largest, cells.Row(trust.Evaluator)[j])
					}
				}
				want = max(want, f*largest)
			}
			if got != want {
				t.Fatalf("image %d: got %v, want %v", j, got, want)
			}
		}
	})
}

func TestRoundToTermsTakesTheLowerInATie(t *testing.T) {
	values := make([]float32, 5)
	roundToTerms(values, []float32{0, 0.375, 0.376, 0.75, 1}, []float32{0.25, 0.5, 1})
	checkSoft(t, "rounded", values, []float32{0.25, 0.25, 0.5, 0.5, 1})
}

// With closeness falling by index, a user trusts representative 0 exactly when
// it is known, which has the probability known/k.
func TestSelectivity(t *testing.T) {
	const users, k = 4000, 10
	closeness := &algos.Matrix{Rows: users, Cols: k, Data: slices.Repeat([]float32{1, .9, .8, .7, .6, .5, .4, .3, .2, .1}, users)}
	for selectivity, known := range map[float64]float64{0: 3, 0.41: 5, 0.7: 7, 1: 10} {
		first := 0.0
		o := SoftOptions{Trusted: 3, Selectivity: selectivity}
		for _, list := range chooseTrust(closeness, algos.NewMatrix(users, 0), o, rand.New(rand.NewPCG(1, 2))) {
			if len(list) != 3 || list[0].Evaluator >= list[1].Evaluator || list[1].Evaluator >= list[2].Evaluator {
				t.Fatalf("selectivity %v: got %v, want three, closest first", selectivity, list)
			}
			if list[0].Evaluator == 0 {
				first++
			}
		}
		if got := k * first / users; math.Abs(got-known) > 0.3 { // four standard errors
			t.Errorf("selectivity %v: users know %.2f representatives, want %v", selectivity, got, known)
		}
	}
}

func TestTrustTiesAndLimits(t *testing.T) {
	r := &algos.Representatives{Cells: algos.NewMatrix(3, 1), Closeness: &algos.Matrix{Rows: 1, Cols: 3, Data: []float32{0.5, 0.5, 0.5}}}
	for trusted, want := range map[int][]Trust{0: {}, 2: {{0, .5, .5}, {1, .5, .5}}, 9: {{0, .5, .5}, {1, .5, .5}, {2, .5, .5}}} {
		m, err := NewSoftModel([]float32{0}, r, SoftOptions{Trusted: trusted, Selectivity: 1}, rand.New(rand.NewPCG(1, 2)))
		if err != nil {
			t.Fatal(err)
		}
		checkSoft(t, fmt.Sprint("trusted ", trusted), m.Trust[0], want)
	}
	for _, o := range []SoftOptions{{Trusted: -1}, {Selectivity: 1.1}, {Selectivity: math.NaN()}, {Terms: -1}, {Terms: MaxTerms + 1}} {
		if _, err := NewSoftModel([]float32{0}, r, o, nil); err == nil {
			t.Errorf("%+v was accepted", o)
		}
	}
	if _, err := NewSoftModel(nil, r, DefaultSoftOptions(), nil); err == nil {
		t.Error("a system profile of the wrong length was accepted")
	}
}

func BenchmarkAggregation(b *testing.B) {
	for _, cols := range []int{1500, 1_000_000} {
		cells := randomCells(4, cols, rand.New(rand.NewPCG(1, 2)))
		p := Panel{System: cells.Row(3), Cells: cells.Row, Trust: []Trust{{0, .98, .9}, {1, .95, .9}, {2, .8, .7}}}
		for i, aggregate := range []Aggregation{Eq1, WeightedMean, Softmax} {
			b.Run(fmt.Sprint([]string{"sq", "wmean", "softmax"}[i], "/", cols), func(b *testing.B) {
				for answer := make([]float32, cols); b.Loop(); {
					aggregate(p, answer)
				}
			})
		}
	}
}
