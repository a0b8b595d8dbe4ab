package cli

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/mmm"
)

// Each file draws its values from one of these, so that many are constant or all zero.
var awkwardValues = [][]string{{"0", "1"}, {"0"}, {"3"}, {"0", "1e-44", "1e-30"}, {"1e18", "1e-30", "0"}, {"1e18", "-1e18"}, {"1", "2", "5", ""}}

var notFinite = regexp.MustCompile(`\b(NaN|Inf)\b`)

// answersOrRefuses requires finite results, or else a refusal of the input.
func answersOrRefuses(t *rapid.T, files map[string]string, args ...string) {
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var stdout, stderr bytes.Buffer
	code := execute(t.Context(), args, &stdout, &stderr)
	for _, name := range []string{"centroids.csv", "filled.csv"} {
		text, _ := os.ReadFile(name)
		stdout.Write(text)
		_ = os.Remove(name) // most commands write neither
	}
	if code != 0 && code != exitBadInput || notFinite.MatchString(stdout.String()+stderr.String()) {
		t.Fatalf("%q on %q: exit %d\n%s%s", args, files, code, &stdout, &stderr)
	}
}

// drawRows returns a header and some rows, each made by row from its number.
func drawRows(t *rapid.T, header string, least, most int, row func(i int) string) string {
	for i := range rapid.IntRange(least, most).Draw(t, "rows") {
		header += "\n" + row(i)
	}
	return header + "\n"
}

func drawOne[T any](t *rapid.T, items ...T) T { return rapid.SampledFrom(items).Draw(t, "choice") }

func TestClusterOnDegenerateRatings(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		values, items := drawOne(t, awkwardValues...), drawOne(t, 1, 2, 5)
		ratings := drawRows(t, "user,item,rating", 1, 12, func(i int) string { return fmt.Sprintf("u%d,i%d,%s", i/items, i%items, drawOne(t, values...)) })
		answersOrRefuses(t, map[string]string{"r.csv": ratings}, "cluster", "r.csv", "--method", drawOne(t, incomplete.ClusterMethods()...),
			drawOne(t, "--range=0,5", "--range=-1e18,1e18", "--seed=2"), drawOne(t, "--seed=2", "-k1", "-k2", "-k3"),
			"--set", "model.distance="+drawOne(t, "cosine", "euclidean"),
			"--centroids", "centroids.csv", "--filled", "filled.csv")
	})
}

func TestSearchAndPartitionOnDegenerateTables(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		values, databases, features := drawOne(t, awkwardValues...), drawOne(t, 1, 2, 6), drawOne(t, "a", "a,b,c")
		table := drawRows(t, "image,database,"+features, 1, 6, func(i int) string {
			row := fmt.Sprintf("i%d,d%d", i, i%databases)
			for range strings.SplitSeq(features, ",") {
				row += "," + drawOne(t, values...)
			}
			return row
		})
		image := rapid.IntRange(0, strings.Count(table, "\n")-2)
		freq := drawOne(t, "1", "1e18", "1e-300")
		trace := drawRows(t, "query,image,freq", 0, 8, func(int) string {
			return fmt.Sprintf("i%d,i%d,%s", image.Draw(t, "query"), image.Draw(t, "image"), freq)
		})
		args := drawOne(t, []string{"partition"}, []string{"search", "i0", "--ranker", string(drawOne(t, retrieval.Rankers()...))})
		answersOrRefuses(t, map[string]string{"table.csv": table, "trace.csv": trace}, append(args, "--table", "table.csv", "--trace", "trace.csv",
			"--method", drawOne(t, mmm.ImageMethods()...), "--capacity", drawOne(t, "1", "2", "2000"),
			"--set", "model.adjust="+drawOne(t, "pow10", "none", "root"))...)
	})
}

func TestQueryOnDegenerateMemberships(t *testing.T) {
	t.Chdir(t.TempDir())
	rapid.Check(t, func(t *rapid.T) {
		values, images := drawOne(t, []string{"0"}, []string{"1"}, []string{"0", "1e-44", "high", ""}), drawOne(t, 1, 3)
		files := map[string]string{
			"m.csv": drawRows(t, "user,image,class,value", 1, 9, func(i int) string {
				return fmt.Sprintf("u%d,i%d,dark,%s", i/images, i%images, drawOne(t, values...))
			}),
			"trust.csv": drawRows(t, "user,evaluator,confidence", 0, 2, func(i int) string { return fmt.Sprintf("u1,u%d,%s", i, drawOne(t, values...)) }),
		}
		answersOrRefuses(t, files, "query", drawOne(t, "dark", "not dark or dark"), "--memberships", "m.csv", "--user", drawOne(t, "u0", "u1", "new"),
			"--method", drawOne(t, "sq", "softmax", "wmean", "cir"), drawOne(t, "--trust=trust.csv", "--trusted=1", "--trusted=9", "-k1", "-k2"))
	})
}
