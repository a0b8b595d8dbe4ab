package ranking

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/algos"
)

func Example() {
	var r Result
	r.Judge([]int32{7, 3, 9, 4}, []int32{3, 4, 5})
	for _, m := range Measures {
		fmt.Printf("%s %.4f\n", m.Name, m.Of(r, 4))
	}
	// Output:
	// ndcg 0.4982
	// map 0.3333
	// recall 0.6667
	// mrr 0.5000
}

func TestWorkedMeasures(t *testing.T) {
	second := 1 / math.Log2(3)
	for _, c := range []struct {
		name  string
		r     Result
		depth int
		want  [5]float64 // precision, recall, AP, RR, nDCG
	}{
		{"more relevant than ranks", Result{[]bool{true, true}, 8}, 2, [5]float64{1, 0.25, 0.25, 1, 1}},
		{"a short list", Result{[]bool{false, true}, 2}, 10, [5]float64{0.1, 0.5, 0.25, 0.5, second / (1 + second)}},
		{"a hit beyond the depth", Result{[]bool{false, true}, 1}, 1, [5]float64{}},
		{"nothing relevant", Result{[]bool{false}, 0}, 5, [5]float64{}},
		{"no depth", Result{[]bool{true}, 1}, 0, [5]float64{}},
	} {
		got := [5]float64{c.r.Precision(c.depth), c.r.Recall(c.depth), c.r.AveragePrecision(c.depth), c.r.ReciprocalRank(c.depth), c.r.NDCG(c.depth)}
		if !slices.EqualFunc(got[:], c.want[:], func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

func TestTopAgreesWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	odd := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	var s Selector
	for range 2000 {
		scores, depth, seed := make([]float32, rng.IntN(60)), rng.IntN(20), rng.Uint64()
		var excluded, want []int32
		for i := range scores {
			scores[i] = float32(rng.IntN(12) - 6)
			if rng.IntN(8) == 0 {
				scores[i] = odd[rng.IntN(len(odd))]
			}
			if rng.IntN(3) == 0 {
				excluded = append(excluded, int32(i))
			} else {
				want = append(want, int32(i))
			}
		}
		number := func(i int32) float32 { return slices.MaxFunc([]float32{odd[2], scores[i]}, cmp.Compare) }
		slices.SortFunc(want, func(a, b int32) int {
			return cmp.Or(cmp.Compare(number(b), number(a)), cmp.Compare(scramble(seed, b), scramble(seed, a)))
		})
		want = want[:min(depth, len(want))]
		if got := s.Top(scores, excluded, depth, seed); !slices.Equal(got, want) {
			t.Fatalf("the top %d of %v without %v: got %v, want %v", depth, scores, excluded, got, want)
		}
	}
}

func everyUser(n int) (users []int32, rated *algos.Sparse) {
	for u := range n {
		users = append(users, int32(u))
	}
	return users, &algos.Sparse{Rows: n, Start: make([]int, n+1)}
}

func TestTiesFavourNoItem(t *testing.T) {
	users, rated := everyUser(20_000)
	rated.Cols = 10
	var first [10]float64
	err := Recommend(func([]float32, int, []int32) error { return nil }, rated, users, 3, 1, func(_ int32, items []int32) { first[items[0]]++ })
	if err != nil {
		t.Fatal(err)
	}
	if slices.Min(first[:]) < 1850 || slices.Max(first[:]) > 2150 { // 3.5 standard deviations
		t.Errorf("times that each item came first: %v; want about 2000", first)
	}
}

func TestRecommendInBlocks(t *testing.T) {
	users, rated := everyUser(100)
	rated.Cols = 5001
	for u := range users { // each has rated the item that scores highest
		rated.Index, rated.Value, rated.Start[u+1] = append(rated.Index, int32(u)), append(rated.Value, 1), u+1
	}
	blocks, visited := 0, 0
	score := func(out []float32, stride int, block []int32) error {
		blocks++
		for r, user := range block {
			for item := range stride {
				out[r*stride+item] = -float32((item - int(user) + rated.Cols) % rated.Cols)
			}
		}
		return nil
	}
	err := Recommend(score, rated, users, 2, 1, func(user int32, items []int32) {
		visited++
		if !slices.Equal(items, []int32{user + 1, user + 2}) {
			t.Errorf("user %d got %v", user, items)
		}
	})
	if err != nil || blocks < 2 || visited != len(users) {
		t.Errorf("visited %d users in %d blocks: %v", visited, blocks, err)
	}
	broken := errors.New("broken")
	if err := Recommend(func([]float32, int, []int32) error { return broken }, rated, users, 2, 1, nil); !errors.Is(err, broken) {
		t.Errorf("got %v, want the scorer's error", err)
	}
}

func TestIDsStayOneField(t *testing.T) {
	var run, qrels bytes.Buffer
	lists := maps.All(map[string][]string{"#1 Ann": {"a b", "a%20b", "é\u00a0\n", ""}})
	if err := errors.Join(WriteRun(&run, "my run", lists), WriteQrels(&qrels, lists)); err != nil {
		t.Fatal(err)
	}
	want := "%231%20Ann Q0 a%20b 1 4 my%20run\n%231%20Ann Q0 a%2520b 2 3 my%20run\n%231%20Ann Q0 é%C2%A0%0A 3 2 my%20run\n%231%20Ann Q0 % 4 1 my%20run\n"
	if run.String() != want || !strings.HasPrefix(qrels.String(), "%231%20Ann 0 a%20b 1\n") {
		t.Errorf("got\n%s%s", &run, &qrels)
	}
}

func TestMeasuresEqualTrecEval(t *testing.T) {
	if _, err := exec.LookPath("trec_eval"); err != nil {
		t.Skip("needs trec_eval")
	}
	const depth = 10
	rng := rand.New(rand.NewPCG(3, 4))
	draw := func(most int) (numbers []int32, names []string) {
		for _, i := range rng.Perm(30)[:1+rng.IntN(most)] {
			numbers, names = append(numbers, int32(i)), append(names, fmt.Sprint("film ", i))
		}
		return numbers, names
	}
	lists, judgments, want := map[string][]string{}, map[string][]string{}, map[string]float64{}
	for q := range 200 {
		query := strconv.Itoa(q)
		var list, relevant []int32
		list, lists[query] = draw(depth)
		relevant, judgments[query] = draw(20)
		slices.Sort(relevant)
		var r Result
		r.Judge(list, relevant)
		want["P_10 "+query], want["recall_10 "+query], want["map_cut_10 "+query] = r.Precision(depth), r.Recall(depth), r.AveragePrecision(depth)
		want["recip_rank "+query], want["ndcg_cut_10 "+query] = r.ReciprocalRank(depth), r.NDCG(depth)
	}
	var run, qrels bytes.Buffer
	command := exec.Command("trec_eval", strings.Fields("-q -n -m P.10 -m recall.10 -m map_cut.10 -m recip_rank -m ndcg_cut.10 qrels.txt run.txt")...)
	command.Dir = t.TempDir()
	if err := errors.Join(WriteRun(&run, "test", maps.All(lists)), WriteQrels(&qrels, maps.All(judgments)),
		os.WriteFile(filepath.Join(command.Dir, "run.txt"), run.Bytes(), 0o600),
		os.WriteFile(filepath.Join(command.Dir, "qrels.txt"), qrels.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	out, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		f := strings.Fields(line)
		name := f[0] + " " + f[1]
		if ours := fmt.Sprintf("%.4f", want[name]); ours != f[2] {
			t.Errorf("%s: we have %s, trec_eval has %s", name, ours, f[2])
		}
		delete(want, name)
	}
	if len(want) > 0 {
		t.Errorf("trec_eval left out %d values", len(want))
	}
}
