package experiments

import (
	"math"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// An outside program's answer is refused, or else scored in finite numbers.
func FuzzOutsideAnswer(f *testing.F) {
	users := trialtest.New(f, incomplete.Study, "data.clusters=2", "data.users_per_cluster=2", "data.images=2", "data.classes=1", "model.restarts=1")
	images := trialtest.New(f, mmm.Study, "data.databases=3", "data.images=9", "data.concepts=3", "data.train_queries=3", "data.test_queries=2")
	for _, answer := range []string{
		`{"labels":[0,0,1,1]}`, `{"labels":[1,1,1,1],"centroids":[[0,0],[-1e6,1e6]]}`, `{"filled":[[0,0],[0,0],[1e-45,0],[1e6,null]]}`,
		`{"filled":[[0,0],[0,0],[1e-45,0],[1e6,1]]}`, `{"clusters":[2,2,0]}`, `{"clusters":[0,0,0],"rankings":[[],[1.0]]}`, `{"rankings":[null,[8,-1]]}`,
	} {
		f.Add([]byte(answer))
	}
	shared := new(study.Cache)
	f.Fuzz(func(t *testing.T, line []byte) {
		for _, setup := range []*trialtest.Setup{users, images} {
			setup.Task.Program = trialtest.Reply(string(line))
			scores, _ := setup.Try(study.NewTrial(t.Context(), 1, shared))
			for name, value := range scores {
				if math.IsNaN(value) && !strings.Contains(name, "[") || math.IsInf(value, 0) { // a cluster may have no query
					t.Errorf("%s is %v", name, value)
				}
			}
		}
	})
}
