package experiments

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/sim"
)

// Every method, with every ranker, gives a valid answer on a corpus of any size.
// It gives the same one alone as after the others.
func TestMMMMethodsKeepTheContract(t *testing.T) {
	for _, images := range []int{12, 900} {
		s := defaultMMMSettings()
		s.corpus.Images, s.corpus.Concepts, s.users.Test = images, 9, min(20, images/2)
		if _, err := s.prepare(nil); err != nil {
			t.Fatal(err)
		}
		shared := mmmTrialOf(t)
		for _, m := range mmmMethods {
			for _, ranker := range retrieval.Rankers() {
				own := s
				own.Ranker = ranker
				scores, err := mmmTrial(shared, &s, &own, m)
				alone, _ := mmmTrial(mmmTrialOf(t), &s, &own, m)
				if err != nil || fmt.Sprint(scores) != fmt.Sprint(alone) {
					t.Fatalf("%s, %s: %v\nshared: %v\nalone: %v", m.name, ranker, err, scores, alone)
				}
				for _, got := range scores {
					undefined := math.IsNaN(got.value) && (got.at[1] > 0 || got.metric == "phi_access")
					if mmm.declare().Metric(got.metric) < 0 || !(math.Abs(got.value) <= 100) && !undefined {
						t.Errorf("%s, %s: %+v", m.name, ranker, got)
					}
				}
				data, _ := s.data(shared)
				task := data.task(shared, own.mmmModelKeys)
				if m.reference {
					task.groups = data.Group
				}
				answer, err := task.answer(m.run)
				if err == nil {
					err = task.check(answer) // with the rankings filled in
				}
				if err != nil {
					t.Errorf("%s, %s: %v", m.name, ranker, err)
				}
			}
		}
	}
}

// tinyMMM has the databases {0, 1}, {2, 3} and {4}, and tests images 0 and 4.
func tinyMMM(t *testing.T) *mmmData {
	corpus := &retrieval.Corpus{Features: algos.NewMatrix(5, 1), Database: []int{0, 0, 1, 1, 2}, Databases: 3}
	index, err := retrieval.NewImageIndex(corpus)
	if err != nil {
		t.Fatal(err)
	}
	return &mmmData{Collection: &sim.Collection{Corpus: corpus, Concept: []int{0, 0, 0, 1, 1}, Group: []int{1, 1, 0}}, index: index,
		test: []retrieval.Pattern{{Query: 0, Images: []int{0, 3}}, {Query: 4, Images: []int{2, 3, 4}}}}
}

func TestMMMScoresWorkedCase(t *testing.T) {
	// By hand. The first query finds 1, 2 and 3, of which two share its concept and
	// one is in its pattern. The second is alone in its cluster; Serial finds it 3.
	for concepts, want := range map[bool][]string{
		true: {"accuracy[10 0]=10", "accuracy[50 0]=2", "accuracy[0 0]=4.567", "accuracy[10 1]=20", "accuracy[10 2]=0",
			"serial_accuracy[10 2]=10", "loss[10 0]=5", "cost[0 0]=50", "switches[0 0]=0.5", "ari[0 0]=1"},
		false: {"accuracy[10 1]=10", "serial_accuracy[10 2]=20"},
	} {
		d := tinyMMM(t)
		if !concepts {
			d.Concept = nil
		}
		task := d.task(mmmTrialOf(t), defaultMMMSettings().mmmModelKeys)
		answer, _ := task.answer(func(*mmmTask) (*mmmAnswer, error) { return &mmmAnswer{clusters: []int{0, 0, 1}}, nil })
		serial, _ := searchSerially(task)
		scores, err := d.score(answer, serial, make([]float64, 3))
		var got []string
		for _, s := range scores {
			got = append(got, fmt.Sprintf("%s%v=%.4g", s.metric, s.at, s.value))
		}
		for _, line := range want {
			if !slices.Contains(got, line) {
				t.Errorf("no %s in %v, %v", line, got, err)
			}
		}
	}
}

func TestMMMAnswersAreChecked(t *testing.T) {
	task := tinyMMM(t).task(mmmTrialOf(t), mmmModelKeys{Capacity: 2})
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
			err = task.check(answer.plain())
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
