package partition

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"
)

type partitionCase struct {
	Capacity                                                 int
	S                                                        Links
	Phi                                                      []float64
	Greedy, Pruned, Branch, Single, Complete, Average, Exact [][]int
	Refined                                                  [][]int `json:"branch_then_refine"`
}

var polynomialPartitioners = map[string]func(Links, int) ([]int, error){
	"greedy": Links.Greedy, "pruned": Links.Pruned, "branch": Links.Branch, "refined": Links.Refined,
	"single": Links.SingleLink, "complete": Links.CompleteLink, "average": Links.AverageLink,
}

func sortedClusters(labels []int) [][]int {
	return slices.SortedFunc(slices.Values(ClusterMembers(labels)), slices.Compare)
}

func randomLinks(d int, zeros float64, rng *rand.Rand) Links {
	s := NewLinks(d)
	for i := range s {
		for j := range i {
			if rng.Float64() >= zeros {
				s[i][j] = float64(rng.IntN(1000))
				s[j][i] = s[i][j]
			}
		}
	}
	return s
}

func TestPartitionersOnWorkedCases(t *testing.T) {
	var cases struct {
		Twelve    partitionCase `json:"partition_12"`
		Reducible partitionCase `json:"partition_reducible"`
	}
	text, err := os.ReadFile("../testdata/mmm.json")
	if err = errors.Join(err, json.Unmarshal(text, &cases)); err != nil {
		t.Fatal(err)
	}
	c := cases.Twelve
	for name, want := range map[string][][]int{"greedy": c.Greedy, "pruned": c.Pruned, "branch": c.Branch,
		"refined": c.Refined, "single": c.Single, "complete": c.Complete, "average": c.Average} {
		labels, _ := polynomialPartitioners[name](c.S, c.Capacity)
		near(t, name, sortedClusters(labels), want)
	}
	labels, _ := c.S.Exact(c.Capacity)
	near(t, "exact", sortedClusters(labels), c.Exact)
	for _, c := range []partitionCase{cases.Twelve, cases.Reducible} {
		near(t, "phi", c.S.Stationary(), c.Phi)
		labels, _ = c.S.Greedy(c.Capacity)
		near(t, "greedy", sortedClusters(labels), c.Greedy)
	}
	near(t, "phi without links", NewLinks(4).Stationary(), []float64{0.25, 0.25, 0.25, 0.25})
}

func TestPartitionersKeepTheCapacityAndNeverBeatExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		d := 1 + rng.IntN([]int{12, 90}[rng.IntN(2)])
		s, capacity := randomLinks(d, float64(rng.IntN(3))/2, rng), 1+rng.IntN(d/3+3)
		within := func(labels []int) (sum float64) {
			for i := range s {
				for j := range i {
					if labels[i] == labels[j] {
						sum += s[i][j]
					}
				}
			}
			return sum
		}
		var best []int
		if d <= 12 {
			best, _ = s.Exact(capacity)
		}
		for name, cut := range polynomialPartitioners {
			labels, err := cut(s, capacity)
			members := ClusterMembers(labels)
			if err != nil || len(members) != (d+capacity-1)/capacity ||
				slices.ContainsFunc(members, func(m []int) bool { return len(m) == 0 || len(m) > capacity }) {
				t.Fatalf("%s at capacity %d: %v, %v", name, capacity, members, err)
			}
			if best != nil && within(labels) > within(best) {
				t.Fatalf("%s keeps %g, exact only %g", name, within(labels), within(best))
			}
		}
	})
}

func TestPackingSearchesPastBestFit(t *testing.T) {
	// Best fit puts the two 3s together; only 3+2+2 twice fills two bins of 7.
	if packClusters([]int{3, 3, 2, 2, 2, 2}, 2, 7) == nil || packClusters([]int{3, 3, 2}, 2, 4) != nil {
		t.Error("wrong verdict on a packing")
	}
}

func TestExactRefusesWhatItCannotFinish(t *testing.T) {
	for _, size := range [][2]int{{28, 4}, {120, 4}, {2000, 1000}, {66, 2}, {12, 5}, {12, 0}} {
		if _, err := NewLinks(size[0]).Exact(size[1]); err == nil {
			t.Errorf("%d databases at capacity %d: no error", size[0], size[1])
		}
	}
	if err := CheckExact(24, 4); err != nil {
		t.Error(err)
	}
}

func BenchmarkPartition(b *testing.B) {
	for _, d := range []int{12, 120, 1200} {
		s := randomLinks(d, 0, rand.New(rand.NewPCG(1, 0)))
		for name, cut := range polynomialPartitioners {
			b.Run(fmt.Sprintf("%s/%d", name, d), func(b *testing.B) {
				for b.Loop() {
					if _, err := cut(s, 4); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func near(t *testing.T, what string, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 1e-15)); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
