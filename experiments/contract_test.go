package experiments

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// smallData makes a trial of each study quick, and hard enough for keys to matter.
var smallData = map[string][]string{
	"incomplete": {"data.clusters=3", "data.users_per_cluster=8", "data.images=7", "data.spread=0.6", "data.missing=0.7"},
	"softquery":  {"data.clusters=3", "data.users_per_cluster=10", "data.images=21", "data.spread=0.6", "data.missing=0.7", "model.k=8"},
	"mmm":        {"data.images=600", "data.concepts=9", "data.test_queries=12"},
}

// otherValues returns valid values of a key that differ from its default.
func otherValues(k study.Key) []string {
	if k.Kind == study.KindChoice {
		return slices.DeleteFunc(slices.Clone(k.Choices), func(choice string) bool { return choice == k.Default.Text })
	}
	for _, x := range []float64{0.3, 1, 2} {
		if _, valid := k.Accept(study.NumberValue(x)); valid && x != k.Default.Number {
			return []string{fmt.Sprint(x)}
		}
	}
	return nil
}

// Every method of every study scores the same alone, on one worker, as it does on
// three with the stages that other methods and keys have left in the cache. And a
// model key that it does not claim to read changes nothing, for the runner runs
// it only once for all the values of such a key.
func TestEveryMethodKeepsTheContract(t *testing.T) {
	for _, d := range Studies() {
		if smallData[d.Name] == nil {
			continue
		}
		shared := new(study.Cache)
		for _, m := range d.Methods {
			run := func(sets ...string) map[string]float64 {
				setup := trialtest.New(t, d.Definition, slices.Concat(smallData[d.Name], sets)...)
				together := study.NewTrial(t.Context(), 1, shared)
				together.Workers = 3
				alone := setup.Scores(t, trialtest.Trial(t))
				if diff := cmp.Diff(alone, setup.Scores(t, together), cmpopts.EquateNaNs()); diff != "" {
					t.Errorf("%s %v: sharing stages changes the scores:\n%s", d.Name, sets, diff)
				}
				return alone
			}
			plain := run("methods=" + m.Name)
			for _, k := range d.Keys {
				if !k.IsModel() {
					continue
				}
				for _, value := range otherValues(k) {
					changed := run("methods="+m.Name, "method."+m.Name+"."+k.Name+"="+value)
					if m.Reads != nil && !slices.Contains(m.Reads, k.Name) && !cmp.Equal(plain, changed, cmpopts.EquateNaNs()) {
						t.Errorf("%s of the %s study reads %s, and does not say so", m.Name, d.Name, k.Name)
					}
				}
			}
		}
	}
}

// The generator lists users by their true cluster. With next to no cells observed
// nothing else tells of the clusters, so no method may find them.
func TestNoMethodLearnsFromTheOrderOfUsers(t *testing.T) {
	const repeats = 10
	byPosition := trialtest.Func(func([]byte) string {
		return `{"labels": [` + strings.Repeat("0,", 20) + strings.Repeat("1,", 20) + strings.Repeat("2,", 19) + "2]}"
	})
	for _, name := range append(incomplete.ClusterMethods(), "outside") {
		setup := trialtest.New(t, incomplete.Study, "data.clusters=3", "data.users_per_cluster=20", "data.missing=0.999", "methods="+strings.Replace(name, "outside", "inp", 1))
		if name == "outside" {
			setup.Task.Program = byPosition
		}
		mean := 0.0
		for repeat := range repeats {
			trial := trialtest.Trial(t)
			trial.Repeat = repeat
			mean += setup.Scores(t, trial)["ari"] / repeats
		}
		if mean > 0.05 {
			t.Errorf("%s has an ARI of %.2f from no data", name, mean)
		}
	}
}
