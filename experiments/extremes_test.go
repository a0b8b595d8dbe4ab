package experiments

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// smallSizes replaces the upper bounds of the keys that set a trial's size.
var smallSizes = map[string][]string{
	"data.clusters": {"1", "2", "5"}, "data.users_per_cluster": {"1", "2", "9"}, "data.classes": {"1", "3"},
	"data.images": {"1", "2", "3", "17", "70"}, "data.databases": {"1", "2", "4"}, "data.groups": {"1", "1", "2"}, "data.concepts": {"1", "4", "10000"},
	"data.train_queries": {"0", "1", "12", "auto"}, "data.test_queries": {"1", "auto"}, "data.holdout": {"0.2", "0.8"},
	"model.k": {"1", "2", "5", "auto"}, "model.impute_k": {"1", "2", "auto"}, "model.restarts": {"1", "3"}, "model.interpolations": {"1", "3"},
}

// extremes returns the values of a key that are worth a try, from the way it describes itself.
func extremes(k study.Key) []string {
	values := []string{k.Default.TOML()}
	allowed := strings.TrimSuffix(k.Allowed(), `, or "auto"`)
	words := strings.Fields(allowed)
	switch {
	case smallSizes[k.Name] != nil:
		return slices.DeleteFunc(slices.Clone(smallSizes[k.Name]), func(text string) bool {
			x, err := strconv.ParseFloat(text, 64)
			_, valid := k.Accept(study.NumberValue(x))
			return err == nil && !valid
		})
	case strings.Contains(allowed, "|"):
		return strings.Split(allowed, " | ")
	case strings.HasPrefix(allowed, "a whole number"):
		return append(values, words[4], words[6])
	case strings.HasPrefix(allowed, "a number"):
		if values = append(values, "1e-300", "0.999999999999"); !strings.Contains(allowed, "above") {
			values = append(values, words[3])
		}
		if !strings.Contains(allowed, "below") {
			values = append(values, words[len(words)-1])
		}
	}
	return values
}

// degenerateFiles are the least that users' files can be.
var degenerateFiles = map[string]string{
	"one-user":     "user,item,rating\nu,a,1\nu,b,5\nu,c,2\nu,d,2\n",
	"one-item":     "user,item,rating\nu,a,1\nv,a,5\nw,a,2\nx,a,2\n",
	"constant":     "user,a,b,c\nu,3,3,\nv,3,,3\nw,,,\nx,3,3,3\n",
	"disjoint":     "user,item,rating\nu,a,0\nv,b,0\nw,c,1\nx,d,0\n",
	"one-database": "image,database,concept,f\ni,d,c,1\nj,d,c,1\nk,d,c,1\n",
	"all-zero":     "image,database,concept,f,g\ni,d,c,0,0\nj,e,c,0,0\nk,f,b,0,0\n",
	"far-apart":    "image,database,f,g\ni,d,1e18,0\nj,e,1e-40,1e-40\nk,e,0,1e18\n",
	"trace":        "query,image,freq\ni,j,1e18\nj,k,1e-30\nk,i,1\n",
}

// Whatever the planner accepts must run, and every figure must be defined, but
// those that the studies say may not be.
func TestEveryMethodRunsAtTheExtremesOfEveryKey(t *testing.T) {
	dir := t.TempDir()
	for name, text := range degenerateFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	ratings := []string{"", "", "", "", "ratings='one-user'", "ratings='one-item'", "ratings='constant', range=[3, 5]", "ratings='disjoint'"}
	for study, sources := range map[string][]string{"incomplete": ratings, "softquery": ratings,
		"mmm": {"", "", "", "table='one-database'", "table='all-zero'", "table='all-zero', trace='trace'", "table='far-apart', trace='trace'"},
	} {
		declared := Studies()[slices.IndexFunc(Studies(), func(s *config.Study) bool { return s.Name == study })]
		var methods []string
		for _, m := range declared.Methods {
			methods = append(methods, m.Name)
		}
		// A case that is refused counts as not drawn, so rapid draws another, and
		// fails if it finds too few that run.
		t.Run(study, rapid.MakeCheck(func(t *rapid.T) {
			text := fmt.Sprintf("study = %q\nrepeats = 1\ndata = {%s}", study, rapid.SampledFrom(sources).Draw(t, "files"))
			sets := []string{"methods=" + strings.Join(methods, ","), fmt.Sprint("seed=", rapid.IntRange(0, 1000).Draw(t, "seed"))}
			parse := func() *Config {
				c, err := config.Parse("c.toml", dir, []byte(text), sets, Studies())
				if err != nil {
					t.Fatal(err)
				}
				return c
			}
			for _, k := range declared.Keys {
				if !k.IsPath() && k.Name != "data.range" && k.Name != "data.layout" {
					sets = append(sets, k.Name+"="+rapid.SampledFrom(extremes(k)).Draw(t, k.Name))
				}
			}
			for range 2 { // dropping one key may leave another without effect
				c := parse()
				sets = slices.DeleteFunc(sets, func(set string) bool {
					name, _, _ := strings.Cut(set, "=")
					return declared.Key(name) >= 0 && c.Idle(declared.Key(name)) != ""
				})
			}
			plan, err := NewPlan(t.Context(), parse(), Options{Workers: 1})
			if err != nil {
				t.Skip(err)
			}
			results, err := plan.Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			for method, m := range plan.Config.Methods {
				requireDefined(t, declared, m.Name, slices.Contains(sets, "data.test_pool=warm"), results.Runs(0, method)[0])
			}
		}))
	}
}

func requireDefined(t *rapid.T, study *config.Study, method string, warm bool, run table.Run) {
	if run.State != table.Done {
		t.Fatalf("%s failed: %s", method, run.Error)
	}
	for _, s := range run.Scores {
		metric := study.Metrics[s.Metric].Name
		mayLack := slices.Contains([]string{"degradation", "improvement", "phi_access"}, metric) || // they divide by what may be 0
			study.Name == "softquery" && (metric == "rmse" || metric == "quality_hidden") || // no cell may be hidden
			study.Name == "mmm" && slices.Contains([]string{"ndcg", "map", "recall", "mrr", "precision"}, metric) || // each query may be alone in its concept
			warm || s.At[1] > 0 // no warm image may be left to test, and a cluster may have no query
		if math.IsNaN(s.Value) && !mayLack {
			t.Fatalf("%s: %s is undefined", method, metric)
		}
	}
}
