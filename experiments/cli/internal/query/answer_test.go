package query

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// gallery has two critics, whom ann trusts. Nobody has graded image c as dark,
// d has only attributes, and the mean of all memberships is 0.5.
func gallery(notes *strings.Builder) *System {
	hole, none := float32(math.NaN()), math.NaN()
	return &System{
		Memberships: &dataset.Memberships{Users: []string{"ann", "bob", "cy"}, Images: []string{"a", "b", "c"}, Classes: []string{"classic", "dark"},
			Cells: algos.Observed(&algos.Matrix{Rows: 3, Cols: 6, Data: []float32{
				0, hole, hole, hole, hole, hole,
				0.9, 0.2, hole, 0.5, 0.1, hole,
				0.6, 0.8, 0.9, hole, hole, hole,
			}})},
		Attributes: &dataset.Attributes{Images: []string{"d", "b", "a"}, Columns: []dataset.Attribute{
			{Name: "cost", Text: []string{"900", "5000", ""}, Numbers: []float64{900, 5000, none}},
			{Name: "made", Text: []string{"2020-01-31", "1999-12-01", "007"}, NotNumber: fmt.Errorf("line 2 is text")},
		}},
		Trust: &dataset.TrustList{ByUser: map[string][]dataset.TrustEntry{"ann": {{Evaluator: 1, Confidence: 0.8}, {Evaluator: 2, Confidence: 0.5}}}},
		Note:  func(line string) { fmt.Fprintln(notes, line) },
	}
}

func ask(s *System, text, user string) ([]Result, error) {
	q, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return s.Answer(context.Background(), q, user)
}

// The scores are worked by hand from Eq. 1 and the rules of fuzzy logic.
func TestAnswer(t *testing.T) {
	for _, c := range []struct{ text, user, want, note string }{
		{"classic", "ann", "[{c 0.72} {b 0.4} {d 0.4} {a 0}]", `1 stated by "ann", 1 from trusted evaluators, 2 wholly or partly from the system profile`},
		{"not dark", "ann", "[{b 0.92} {a 0.6} {c 0.6} {d 0.6}]", "4 wholly or partly"},
		{"classic and not dark or cost < 1000", "ann", "[{d 1} {c 0.6} {b 0.4} {a 0}]", `"cost" is missing for 2 images`},
		{"classic", "new", "[{c 0.9} {a 0.5} {b 0.5} {d 0.5}]", `user "new" is new, so the system profile answers`},
		{"classic", "bob", "[{a 0.9} {c 0.9} {d 0.5} {b 0.2}]", `user "bob" trusts nobody`},
		{"cost >= 5e3", "ann", "[{b 1} {a 0} {c 0} {d 0}]", ""},
		{"not cost < 5000", "ann", "[{b 1} {a 0} {c 0} {d 0}]", ""},
		{"not not cost != 5000", "ann", "[{d 1} {a 0} {b 0} {c 0}]", ""},
		{"made > 2000-01-01", "ann", "[{d 1} {a 0} {b 0} {c 0}]", ""},
		{"made = 007", "ann", "[{a 1} {b 0} {c 0} {d 0}]", ""},
		{"made = 7", "ann", "[{a 0} {b 0} {c 0} {d 0}]", `the nearest value is "007"`},
	} {
		var notes strings.Builder
		results, err := ask(gallery(&notes), c.text, c.user)
		if got := fmt.Sprint(results); err != nil || got != c.want || !strings.Contains(notes.String(), c.note) {
			t.Errorf("%s for %s: got %s, %v, notes %q; want %s, note %q", c.text, c.user, got, err, &notes, c.want, c.note)
		}
	}
}

func TestMistakesShowBeforeAnyClustering(t *testing.T) {
	for text, want := range map[string]string{
		"classic or drak":  `column 12: unknown class "drak"; did you mean "dark"?`,
		"dark or cots < 5": `column 9: unknown attribute "cots"; did you mean "cost"?`,
		"cost":             "is an attribute, not a class",
		"dark > 0.5":       "is a class, not an attribute",
		"cost < $5":        `column 8: attribute "cost" holds numbers`,
		"cost < nan":       "holds numbers",
		"made < 2000":      "line 2 is text",
	} {
		var notes strings.Builder
		s := gallery(&notes)
		s.Trust = nil
		if _, err := ask(s, text, "ann"); err == nil || !strings.Contains(err.Error(), want) || notes.Len() > 0 {
			t.Errorf("%s: got %v after %q, want %q", text, err, &notes, want)
		}
	}
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"classic and not (dark or cost <= 5e3)", `made != 'a''b' OR "dark"`, "((", "like(a, colour) and a,b", "\xff古 <"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		results, err := ask(gallery(new(strings.Builder)), text, "ann")
		if err != nil {
			if len(text) <= maxLength && !strings.HasSuffix(err.Error(), "^") {
				t.Fatalf("the error has no caret: %v", err)
			}
			return
		}
		for i, r := range results {
			if !(r.Score >= 0 && r.Score <= 1) || i > 0 && r.Score > results[i-1].Score {
				t.Fatalf("got %v, want scores falling from 1 to 0", results)
			}
		}
	})
}

func TestDeMorgan(t *testing.T) {
	clauses := rapid.SampledFrom([]string{"classic", "not dark", "cost < 1000", "made != 007", "(dark or not cost = 900)"})
	rapid.Check(t, func(t *rapid.T) {
		a, b, s := clauses.Draw(t, "a"), clauses.Draw(t, "b"), gallery(new(strings.Builder))
		left, err := ask(s, fmt.Sprintf("not (%s and %s)", a, b), "ann")
		right, _ := ask(s, fmt.Sprintf("not %s or not %s", a, b), "ann")
		if diff := cmp.Diff(left, right); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

// clustered returns a system on generated memberships, and their truth.
func clustered(t testing.TB, usersPerCluster, images int, missing float64) (*System, *algos.Matrix) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	cube, err := sim.NewCube(sim.CubeOptions{Clusters: 4, UsersPerCluster: usersPerCluster, Images: images, Classes: 2, Spread: 0.1}, rng)
	if err != nil {
		t.Fatal(err)
	}
	cells, err := sim.Hide(cube.Cells, sim.HideOptions{Missing: missing, Hiding: sim.HideUniform}, rng)
	if err != nil {
		t.Fatal(err)
	}
	return &System{Note: func(string) {}, Memberships: &dataset.Memberships{Cells: cells,
		Users: dataset.NumberedIDs("u", cells.Rows), Images: dataset.NumberedIDs("i", images), Classes: []string{"classic", "dark"}}}, cube.Cells
}

func TestDerivedTrustFindsTheUsersKind(t *testing.T) {
	s, truth := clustered(t, 20, 70, 0.4)
	s.Job.K = 4
	results, err := ask(s, "dark", "u1")
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		// A user strays up to 0.1 from the centre, and the cluster's mean a little too.
		if want := truth.Row(0)[70+slices.Index(s.Memberships.Images, r.Image)]; math.Abs(r.Score-float64(want)) > 0.2 {
			t.Errorf("%s: got %v, want about %v", r.Image, r.Score, want)
		}
	}
	s.Job.Workers = 3
	if again, _ := ask(s, "dark", "u1"); !slices.Equal(again, results) {
		t.Error("the workers changed the answer")
	}
}

func BenchmarkAnswer(b *testing.B) {
	for _, usersPerCluster := range []int{25, 1250} { // 20,000 and a million memberships
		s, _ := clustered(b, usersPerCluster, 1000, 0.9)
		stated := &dataset.TrustList{ByUser: map[string][]dataset.TrustEntry{"u1": {{Evaluator: 1, Confidence: 0.9}, {Evaluator: 2, Confidence: 0.7}}}}
		for i, trust := range []*dataset.TrustList{stated, nil} {
			b.Run(fmt.Sprint([]string{"stated", "derived"}[i], "/", len(s.Memberships.Cells.Value)), func(b *testing.B) {
				for s.Trust = trust; b.Loop(); {
					if _, err := ask(s, "classic and not dark", "u1"); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
