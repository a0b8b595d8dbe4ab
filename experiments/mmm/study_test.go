package mmm

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// tiny has the databases {0, 1}, {2, 3} and {4}, and tests images 0 and 4.
func tiny(t *testing.T) (*Problem, *Truth) {
	corpus := &retrieval.Corpus{Features: algos.NewMatrix(5, 1), Database: []int{0, 0, 1, 1, 2}, Databases: 3}
	index, err := retrieval.NewImageIndex(corpus)
	if err != nil {
		t.Fatal(err)
	}
	d := &Data{Collection: &sim.Collection{Corpus: corpus, Concept: []int{0, 0, 0, 1, 1}, Group: []int{1, 1, 0}}}
	s := defaults()
	s.namedMetrics = true
	return s.pose(d, newTested(d, index, sim.Trace{}, []retrieval.Pattern{{Query: 0, Images: []int{0, 3}, Freq: 1}, {Query: 4, Images: []int{2, 3, 4}, Freq: 1}}))
}

func TestScoresWorkedCase(t *testing.T) {
	// By hand. The first query finds 1, 2 and 3, of which two share its concept and
	// one is in its pattern. The second is alone in its cluster; Serial finds it 3.
	for concepts, want := range map[bool]map[string]float64{
		true: {"accuracy[10 0]": 10, "accuracy[50 0]": 2, "accuracy": 4.567, "accuracy[10 1]": 20, "accuracy[10 2]": 0,
			"serial_accuracy[10 2]": 10, "loss[10 0]": 5, "cost": 50, "switches": 0.5, "ari": 1,
			"ceiling[10 0]": 15, "ceiling[50 0]": 3, "precision": 0.1, "recall": 0.5, "map": 0.5, "mrr": 0.5, "ndcg": 0.5},
		false: {"accuracy[10 1]": 10, "serial_accuracy[10 2]": 20, "ceiling[10 0]": 15, "mrr": 1.0 / 6, "ndcg": 0.25},
	} {
		p, truth := tiny(t)
		if !concepts {
			truth.Concept = nil
		}
		a, _ := complete(trialtest.Trial(t), p, &Answer{Clusters: []int{0, 0, 1}})
		scores := trialtest.Score(t, metrics, a, truth)
		for name, value := range want {
			if got, found := scores[name]; !found || math.Abs(got-value) > 1e-3 {
				t.Errorf("%s is %v, want %v", name, got, value)
			}
		}
	}
}

func TestAnswersAreChecked(t *testing.T) {
	p, _ := tiny(t)
	p.Capacity = 2
	for text, want := range map[string]string{
		`{}`:                     "neither",
		`{"clusters":[]}`:        "0 entries for 3 databases",
		`{"clusters":[0,0,0]}`:   "capacity",
		`{"clusters":[0,1,-1]}`:  "clusters[2] is -1",
		`{"shards":[0,0,1,1,2]}`: "go together",
		`{"shards":[0,0,1,1,2],"reads":[[0],[1]],"clusters":[0,0,1]}`:   "give one",
		`{"shards":[0,0,1,1],"reads":[[0],[1]]}`:                        "4 entries for 5 images",
		`{"shards":[0,0,1,1,2],"reads":[[0]]}`:                          "1 entries for 2 queries",
		`{"shards":[0,0,1,1,2000],"reads":[[0],[1]]}`:                   "shards[4] is 2000",
		`{"shards":[0,0,1,1,2],"reads":[[0],[1,-1]]}`:                   "reads[1][1] is -1",
		`{"shards":[0,0,1,1,2],"reads":[[0],[1]],"rankings":[[1],[0]]}`: "a shard that the query does not read",
		`{"rankings":[[1]]}`:                                            "1 entries for 2 queries",
		`{"rankings":[[5],[]]}`:                                         "from 0 to 4",
		`{"rankings":[[1],[4]]}`:                                        "rankings[1][0] is 4, the query itself",
		`{"rankings":[[1,1],[]]}`:                                       "already",
		`{"clusters":[0,0,1],"rankings":[[4],[]]}`:                      "outside the query's cluster",
		`{"clusters":[0,0,1],"rankings":[[3],[]]}`:                      "<nil>",
	} {
		answer, err := askMethod(trialtest.Trial(t), trialtest.Reply(text), p)
		if err == nil {
			err = checkAnswer(p, answer)
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestShardsAreRankedAndPaidFor(t *testing.T) {
	// The first query reads images 2, 3 and 4, naming one shard twice; the second reads nothing.
	p, truth := tiny(t)
	a, err := complete(trialtest.Trial(t), p, &Answer{Shards: []int{0, 0, 1, 3, 1}, Reads: [][]int{{1, 3, 1, 7}, {}}})
	if err != nil || fmt.Sprint(a.Rankings) != "[[2 3 4] []]" {
		t.Fatalf("got %+v, %v", a, err)
	}
	if cost := trialtest.Score(t, metrics, a, truth)["cost"]; cost != 30 {
		t.Errorf("the cost is %v, want 30", cost)
	}
}

func TestATestCountsAsOftenAsItOccurred(t *testing.T) {
	p, truth := tiny(t)
	a, _ := complete(trialtest.Trial(t), p, &Answer{Clusters: []int{0, 0, 1}})
	truth.Tests = append(truth.Tests, truth.Tests[0], truth.Tests[0])
	repeated := trialtest.Score(t, metrics, a, truth)
	a.accuracy, truth.Tests = accuracies{}, truth.Tests[:2]
	truth.Tests[0].Freq = 3
	if weighted := trialtest.Score(t, metrics, a, truth); fmt.Sprint(weighted) != fmt.Sprint(repeated) || weighted["accuracy[10 0]"] != 15 {
		t.Errorf("three copies give %v\na frequency of 3 gives %v", repeated, weighted)
	}
}

func TestRealScoresLeaveOutEachGroupOfQueries(t *testing.T) {
	p, truth := tiny(t)
	truth.Real = true
	a, _ := complete(trialtest.Trial(t), p, &Answer{Clusters: []int{0, 0, 1}})
	for name, want := range map[string][2]float64{"accuracy": {0, 9.133}, "loss": {4.567, 0}, "cost": {20, 80}, "switches": {1, 0}, "map": {0, 1}} {
		at := slices.IndexFunc(metrics, func(m Metric) bool { return m.Name == name })
		scores, err := metrics[at].Score(trialtest.Trial(t), a, truth)
		if err != nil {
			t.Fatal(err)
		}
		for u, query := range []int{0, 4} {
			if got := scores[0].LeftOut[study.Group(query)]; math.Abs(got-want[u]) > 1e-3 {
				t.Errorf("%s without query %d is %v, want %v", name, query, got, want[u])
			}
		}
	}
}

func TestSpearman(t *testing.T) {
	// From scipy.stats.spearmanr.
	if got := spearman([]float64{1, 2, 3, 4, 5}, []float64{5, 6, 7, 8, 7}); math.Abs(got-0.8207826816681233) > 1e-12 {
		t.Errorf("got %v", got)
	}
}
