package mmm

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/sim"
)

// tiny has the databases {0, 1}, {2, 3} and {4}, and tests images 0 and 4.
func tiny(t *testing.T) (*Problem, *Truth) {
	corpus := &retrieval.Corpus{Features: algos.NewMatrix(5, 1), Database: []int{0, 0, 1, 1, 2}, Databases: 3}
	index, err := retrieval.NewImageIndex(corpus)
	if err != nil {
		t.Fatal(err)
	}
	tested := newTested(index, nil, []retrieval.Pattern{{Query: 0, Images: []int{0, 3}}, {Query: 4, Images: []int{2, 3, 4}}})
	d := &Data{Collection: &sim.Collection{Corpus: corpus, Concept: []int{0, 0, 0, 1, 1}, Group: []int{1, 1, 0}}}
	return &Problem{tested.task, defaults().Model}, newTruth(d, tested, defaults().Model)
}

func TestScoresWorkedCase(t *testing.T) {
	// By hand. The first query finds 1, 2 and 3, of which two share its concept and
	// one is in its pattern. The second is alone in its cluster; Serial finds it 3.
	for concepts, want := range map[bool]map[string]float64{
		true: {"accuracy[10 0]": 10, "accuracy[50 0]": 2, "accuracy": 4.567, "accuracy[10 1]": 20, "accuracy[10 2]": 0,
			"serial_accuracy[10 2]": 10, "loss[10 0]": 5, "cost": 50, "switches": 0.5, "ari": 1},
		false: {"accuracy[10 1]": 10, "serial_accuracy[10 2]": 20},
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
		`{}`:                                         "neither",
		`{"clusters":[]}`:                            "0 entries for 3 databases",
		`{"clusters":[0,0,0]}`:                       "capacity",
		`{"clusters":[0,1,-1]}`:                      "clusters[2] is -1",
		`{"clusters":[0,1,null]}`:                    "null is not",
		`{"rankings":[[1.5],[]]}`:                    "1.5 is not",
		`{"rankings":[[1]]}`:                         "1 entries for 2 queries",
		`{"rankings":[[5],[]]}`:                      "from 0 to 4",
		`{"rankings":[[1],[4]]}`:                     "rankings[1][0] is 4, the query itself",
		`{"rankings":[[1,1],[]]}`:                    "already",
		`{"clusters":[0,0,1],"rankings":[[4],[]]}`:   "outside the query's cluster",
		`{"clusters":[0,0,1.0],"rankings":[[3],[]]}`: "<nil>",
	} {
		var answer outsideRetrieval
		err := json.Unmarshal([]byte(text), &answer)
		if err == nil {
			err = checkAnswer(p, answer.plain())
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestSpearman(t *testing.T) {
	// From scipy.stats.spearmanr.
	if got := spearman([]float64{1, 2, 3, 4, 5}, []float64{5, 6, 7, 8, 7}); math.Abs(got-0.8207826816681233) > 1e-12 {
		t.Errorf("got %v", got)
	}
}
