package mmm

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// sortedTable writes 1,000 images that nothing tells apart, sorted by concept, and
// returns the overrides that test them with no log. The first concept has 500
// images, and 50 others have 10 each, so a blind ranking is 25% accurate.
func sortedTable(t *testing.T, row func(image int) string) []string {
	var text strings.Builder
	text.WriteString("image,database,concept,x,y\n")
	for i := range 1000 {
		fmt.Fprintf(&text, "i%d,all,c%d,%s\n", i, max(0, i/10-49), row(i))
	}
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	return []string{"data.table=" + path, "data.train_queries=0", "data.test_queries=400", "methods=serial", "score.metrics=accuracy"}
}

// Ties that went by the table's order would list the first concept, and score 50%.
func TestTiesLearnNothingFromATableSortedByConcept(t *testing.T) {
	for name, row := range map[string]func(int) string{
		"equal rows": func(int) string { return "1,2" },
		"zeros":      func(int) string { return "0,0" },
		"two kinds":  func(i int) string { return []string{"1,0", "0,1"}[i%2] },
	} {
		sets := sortedTable(t, row)
		for _, ranker := range retrieval.Rankers() {
			scores := trialtest.New(t, Study, append(sets, "model.ranker="+string(ranker))...).Scores(t, trialtest.Trial(t))
			if got := scores["accuracy"]; got < 12 || got > 38 {
				t.Errorf("%s, %s: the accuracy is %.1f%%, want about 25%%", name, ranker, got)
			}
		}
	}
}

func TestAnOutsideMethodLearnsNothingFromTheOrderOfImages(t *testing.T) {
	setup := trialtest.New(t, Study, sortedTable(t, func(int) string { return "1,2" })...)
	setup.Task.Program = trialtest.Func(func(line []byte) string {
		var request struct{ Queries []int }
		if err := json.Unmarshal(line, &request); err != nil {
			t.Fatal(err)
		}
		rankings := make([][]int, len(request.Queries))
		for u, q := range request.Queries {
			for step := 1; step <= 10; step++ {
				rankings[u] = append(rankings[u], (q+step)%1000)
			}
		}
		answer, _ := json.Marshal(map[string][][]int{"rankings": rankings})
		return string(answer)
	})
	if got := setup.Scores(t, trialtest.Trial(t))["accuracy[10 0]"]; got < 20 || got > 30 {
		t.Errorf("the next ten images are %.1f%% accurate, want about 25%%", got)
	}
}

// The clock counts bytes allocated, which unlike time is the same in every run.
func TestAMethodPaysTheSameWhateverRanBefore(t *testing.T) {
	allocated := func() time.Duration {
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return time.Duration(stats.TotalAlloc)
	}
	for _, ranker := range retrieval.Rankers() {
		for _, method := range []string{"random", "adaptive"} {
			sets := []string{"data={images=1500, concepts=6, test_queries=2}", "score.metrics=accuracy", "model.ranker=" + string(ranker)}
			setup, before := trialtest.New(t, Study, append(sets, "methods="+method)...), trialtest.New(t, Study, append(sets, "methods=coaccess")...)
			shared := new(study.Cache)
			first, other, second := trialtest.Trial(t), study.NewTrial(t.Context(), 1, shared), study.NewTrial(t.Context(), 1, shared)
			first.Clock, other.Clock, second.Clock = allocated, allocated, allocated
			setup.Scores(t, first)
			before.Scores(t, other)
			setup.Scores(t, second)
			a, b := first.Spent(), second.Spent()
			buffers := 100_000 + a/20 // of the searches, which a pool may or may not still hold
			if a <= 0 || (a-b).Abs() > buffers {
				t.Errorf("%s, %s: %d bytes when it runs first, and %d after another method", method, ranker, a, b)
			}
		}
	}
}

// Each image's feature is its number, so a method can tell which it was before the
// shuffle. Its answer must come back in those numbers.
func TestAShuffledAnswerIsMappedBack(t *testing.T) {
	const images, databases = 14, 7
	corpus := &retrieval.Corpus{Features: algos.NewMatrix(images, 1), Databases: databases}
	for i := range images {
		corpus.Features.Data[i], corpus.Database = float32(i), append(corpus.Database, i%databases)
	}
	index, err := retrieval.NewImageIndex(corpus)
	if err != nil {
		t.Fatal(err)
	}
	p, restore, err := shuffle(trialtest.Trial(t), &Problem{Task: &Task{Index: index, Queries: []int{3, 8, 1, 12, 5}}})
	if err != nil {
		t.Fatal(err)
	}
	number := func(image int) int { return int(p.Index.Features.Data[image]) }
	a := &Answer{Clusters: make([]int, databases), Route: func(image int) ([]int, int, error) { return []int{p.Index.Database[image]}, number(image), nil }}
	for image, d := range p.Index.Database {
		a.Clusters[d], a.Shards = number(image)%databases, append(a.Shards, number(image))
	}
	for _, q := range p.Queries {
		a.Reads, a.Rankings = append(a.Reads, []int{number(q)}), append(a.Rankings, []int{q})
	}
	a = restore(a)
	route, outside, _ := a.Route(9)
	got := fmt.Sprint(a.Clusters, a.Shards, a.Reads, a.Rankings, route, outside)
	if want := "[0 1 2 3 4 5 6] [0 1 2 3 4 5 6 7 8 9 10 11 12 13] [[3] [8] [1] [12] [5]] [[3] [8] [1] [12] [5]] [2] 9"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
