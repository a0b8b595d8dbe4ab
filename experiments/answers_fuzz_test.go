package experiments

import (
	"encoding/json"
	"io"
	"math"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
)

// tinySettings returns a study's settings under some overrides.
func tinySettings[S, F any](f *testing.F, s *definition[S, F], sets ...string) *S {
	c, err := Load(s.name, sets...)
	if err != nil {
		f.Fatal(err)
	}
	settings, _, err := s.settings(c.Values, &inputs{ctx: f.Context(), messages: io.Discard})
	if err != nil {
		f.Fatal(err)
	}
	return settings
}

// An outside program's answer is refused, or else scored in finite numbers.
func FuzzOutsideAnswer(f *testing.F) {
	users := tinySettings(f, incomplete, "data.clusters=2", "data.users_per_cluster=2", "data.images=2", "data.classes=1", "model.restarts=1")
	images := tinySettings(f, mmm, "data.databases=3", "data.images=9", "data.concepts=3", "data.train_queries=3", "data.test_queries=2")
	for _, answer := range []string{
		`{"labels":[0,0,1,1]}`, `{"labels":[1,1,1,1],"centroids":[[0,0],[-1e6,1e6]]}`, `{"filled":[[0,0],[0,0],[1e-45,0],[1e6,null]]}`,
		`{"filled":[[0,0],[0,0],[1e-45,0],[1e6,1]]}`, `{"clusters":[2,2,0]}`, `{"clusters":[0,0,0],"rankings":[[],[1.0]]}`, `{"rankings":[null,[8,-1]]}`,
	} {
		f.Add([]byte(answer))
	}
	shared := new(stages)
	f.Fuzz(func(t *testing.T, line []byte) {
		one := &trial{ctx: t.Context(), workers: 1, stages: shared}
		clustered, _ := incompleteTrial(one, users, users, method[incompleteMethod]{run: func(t *trial, p *profiles, s *incompleteSettings) (*algos.Fit, error) {
			var answer fitAnswer
			if err := json.Unmarshal(line, &answer); err != nil {
				return nil, err
			}
			return answer.fit(t, p.observed, s.options(t))
		}})
		retrieved, _ := mmmTrial(one, images, images, method[mmmMethod]{run: func(*mmmTask) (*mmmAnswer, error) {
			var answer outsideRetrieval
			err := json.Unmarshal(line, &answer)
			return answer.plain(), err
		}})
		for _, s := range append(clustered, retrieved...) {
			if s.at[1] == 0 && math.IsNaN(s.value) || math.IsInf(s.value, 0) { // a cluster may have no query
				t.Errorf("%s is %v", s.metric, s.value)
			}
		}
	})
}
