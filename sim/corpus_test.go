package sim

import (
	"fmt"
	"log"
	"math"
	"slices"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

func indexedCollection(t *testing.T, o CorpusOptions, repeat int) (*Collection, *retrieval.ImageIndex) {
	t.Helper()
	c, err := NewCollection(o, Stream(1, repeat, "corpus"))
	if err != nil {
		t.Fatal(err)
	}
	index, err := retrieval.NewImageIndex(c.Corpus)
	if err != nil {
		t.Fatal(err)
	}
	return c, index
}

func TestDatabaseSizes(t *testing.T) {
	if got, want := databaseSizes(12, 18_700), []int{1350, 1350, 1400, 1400, 1400, 1450, 1500, 1550, 1600, 1650, 1800, 2250}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for _, c := range [][2]int{{1, 5}, {12, 12}, {25, 26}, {120, 1_000_000}} {
		sizes, sum := databaseSizes(c[0], c[1]), 0
		for _, size := range sizes {
			sum += size
		}
		if len(sizes) != c[0] || sum != c[1] || slices.Min(sizes) < 1 {
			t.Errorf("%d databases of %d images: %v", c[0], c[1], sizes)
		}
	}
}

func TestAtFullLocalityEveryImageIsAtHome(t *testing.T) {
	o := CorpusOptions{DealOptions{6, 3, 1}, 600, 9, 1, 0.05}
	drawn, _ := indexedCollection(t, o, 0)
	dealt, source, err := Deal(drawn.Features, drawn.Concept, o.DealOptions, Stream(1, 0, "deal"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []*Collection{drawn, dealt} {
		for i, d := range c.Database {
			if c.Concept[i]%3 != c.Group[d] {
				t.Fatalf("image %d has concept %d in group %d", i, c.Concept[i], c.Group[d])
			}
		}
	}
	for i, from := range source {
		if !slices.Equal(dealt.Features.Row(i), drawn.Features.Row(from)) || dealt.Concept[i] != drawn.Concept[from] {
			t.Fatalf("dealt image %d is not image %d", i, from)
		}
	}
	if slices.Sort(source); len(slices.Compact(source)) != 600 {
		t.Error("some image was not dealt")
	}
}

func TestTraceMatchesAnIndependentImplementation(t *testing.T) {
	// NumPy, over 20 seeds: 54.7 ± 0.3% of images are warm, and a pattern holds
	// 13.8 ± 0.2. The margins are 4 combined standard errors, with 5 repeats here.
	var warm, size float64
	for repeat := range 5 {
		c, index := indexedCollection(t, CorpusOptions{DealOptions{12, 3, 0.8}, 18_700, 72, 1.05, 0.05}, repeat)
		train, test, err := NewTrace(index, c.Concept, TraceOptions{1400, 160, true, 0.5, 50, 0.9, 0.01, 100, 1, 0}, Stream(1, repeat, "trace"))
		if err != nil || len(train) != 1400 || len(test) != 160 {
			t.Fatal(len(train), len(test), err)
		}
		held, asked, issued := map[int]bool{}, map[int]bool{}, 0.0
		for _, p := range train {
			asked[p.Query], issued, size = true, issued+p.Freq, size+float64(len(p.Images))/1400/5
			for _, i := range p.Images {
				held[i] = true
			}
		}
		warm += float64(len(held)) / 187 / 5
		if len(asked) != 1400 || issued != 1873 { // the sum of ceil(100/r)
			t.Errorf("%d distinct queries were issued %g times", len(asked), issued)
		}
		if slices.ContainsFunc(test, func(p retrieval.Pattern) bool { return asked[p.Query] || !held[p.Query] }) {
			t.Error("a warm test is cold, or is a training query")
		}
	}
	if math.Abs(warm-54.7) > 2.7 || math.Abs(size-13.8) > 1.8 {
		t.Errorf("%.1f%% of images are warm and a pattern holds %.1f", warm, size)
	}
}

// At a popularity of 1 the two databases draw 2/3 and 1/3 of the queries, though one
// is nine times as large. The margin is 4 standard errors.
func TestADatabaseDrawsQueriesByItsRankWhateverItsSize(t *testing.T) {
	const small, queries = 20_000, 1000
	database := append(make([]int, small), slices.Repeat([]int{1}, 9*small)...)
	index, err := retrieval.NewImageIndex(&retrieval.Corpus{Features: algos.NewMatrix(len(database), 0), Database: database, Databases: 2})
	if err != nil {
		t.Fatal(err)
	}
	rng := Stream(1, 0, "trace")
	drawn := newQueryUrn(index, 1, rng).draw(queries, rng)
	share := float64(len(slices.DeleteFunc(drawn, func(i int) bool { return i >= small }))) / queries
	if math.Abs(min(share, 1-share)-1.0/3) > 0.06 {
		t.Errorf("the small database drew %.3f of the queries", share)
	}
}

func TestSkewIsTheShareOfPatternsWithTheCommonestImage(t *testing.T) {
	c, index := indexedCollection(t, CorpusOptions{DealOptions{12, 3, 0.8}, 18_700, 72, 1.05, 0.05}, 0)
	train, _, err := NewTrace(index, c.Concept, TraceOptions{1400, 0, false, 0.5, 50, 0.9, 0.01, 100, 1, 0.5}, Stream(1, 0, "trace"))
	if _, invalid := retrieval.NewMMM(index, train); err != nil || invalid != nil {
		t.Fatal(err, invalid)
	}
	patterns := make([]float64, len(c.Concept))
	for _, p := range train {
		for _, i := range p.Images {
			patterns[i]++
		}
	}
	// The first margin is 4 standard errors. The real logs leave 0% and 14% cold.
	commonest := slices.Max(patterns) / 1400
	cold := 1 - float64(len(slices.DeleteFunc(patterns, func(n float64) bool { return n == 0 })))/18_700
	if math.Abs(commonest-0.5) > 0.054 || cold > 0.14 {
		t.Errorf("the commonest image is in %.3f of the patterns, and %.3f of the images are in none", commonest, cold)
	}
	t.Log(commonest, cold)
}

func ExampleNewTrace() {
	c, err := NewCollection(CorpusOptions{DealOptions: DealOptions{Databases: 4, Groups: 2, Locality: 0.8},
		Images: 400, Concepts: 8, Spread: 1, ColourFloor: 0.05}, Stream(1, 0, "corpus"))
	if err != nil {
		log.Fatal(err)
	}
	index, err := retrieval.NewImageIndex(c.Corpus)
	if err != nil {
		log.Fatal(err)
	}
	// These users mark all five images that they are shown.
	train, test, err := NewTrace(index, c.Concept, TraceOptions{Train: 30, Test: 5, Shown: 5, Hit: 1, Noise: 1, MaxFreq: 10}, Stream(1, 0, "trace"))
	fmt.Println(len(train), len(test), len(train[0].Images), train[0].Freq, err)
	// Output: 30 5 6 10 <nil>
}
