package algos

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// runFrom takes any table through one run from the given first assignment.
func runFrom(t *rowTable, labels []int, o ClusterOptions) *Fit {
	mem := new(scratch)
	a, fit := t.newAssignment(mem), new(Fit)
	for i, c := range labels {
		a.labels[i] = int32(c)
	}
	t.newRun(o.K, mem).converge(a, o.MaxIter)
	for i := range labels {
		fit.Labels = append(fit.Labels, int(a.labels[i]))
	}
	fit.Objective = a.objective
	return fit
}

func TestEveryFormOfRowsAgreesWithPlainLloyd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, m, start, o := lloydCase(t)
		want, decided := plainLloyd(m, start, o)
		if !decided {
			t.Skip("a tie")
		}
		once := o
		once.MaxIter = 1
		first, _ := plainLloyd(m, start, once)

		mem := new(scratch)
		dense := denseTable(m, rowSquares(m, mem), o, mem)
		packed := dense.rowSet.(*denseRows).packed(dense, o.K, mem)
		tables := map[string]*rowTable{
			"dense": dense, "packed": packed, "gram": packed.gram(1, mem),
			"observed": observedTable(Observed(m), o, mem),
			"filled":   sparseFilledTable(Observed(m), filling{shared: blobs(rng, 1, m.Cols, 0)}, o, mem),
		}
		for name, table := range tables {
			if diff := fitDiff(&Fit{Labels: want.Labels, Objective: want.Objective}, runFrom(table, first.Labels, o)); diff != "" {
				t.Fatalf("%s (-want +got):\n%s", name, diff)
			}
		}
	})
}

func TestEDCAgreesWithPlainLloyd(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, m, start, o := lloydCase(t)
		m = withGaps(rng, m, rapid.Float64Range(0, 0.4).Draw(t, "missing"))
		o.EDCNorm = rapid.SampledFrom([]EDCNorm{CommonNorm, OwnNorm}).Draw(t, "norm")
		want, decided := plainLloyd(m, start, o)
		if !decided {
			t.Skip("a tie")
		}
		x := Observed(m)
		for p, v := range want.Centroids.Data {
			if math.IsNaN(float64(v)) {
				want.Centroids.Data[p] = ColumnMeans(x)[p%m.Cols]
			}
		}
		got, err := edc(x, start, o, nil)
		if diff := fitDiff(want, got); err != nil || diff != "" {
			t.Fatalf("error %v (-want +got):\n%s", err, diff)
		}
	})
}

func TestFilledRowsAgreeWithTheirDenseForm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng, m, start, o := lloydCase(t)
		x, f := Observed(withGaps(rng, m, 0.6)), filling{shared: blobs(rng, 3, m.Cols, 0)}
		switch rapid.IntRange(0, 2).Draw(t, "filling") {
		case 1:
			for range m.Rows {
				f.labels = append(f.labels, rng.IntN(3))
			}
		case 2:
			f.weights = blobs(rng, m.Rows, 3, 2)
			for p := range f.weights.Data {
				f.weights.Data[p] /= 2
			}
		}
		want, decided := plainLloyd(f.complete(x), start, o)
		if !decided {
			t.Skip("a tie")
		}
		mem := new(scratch)
		if diff := fitDiff(want, sparseFilledTable(x, f, o, mem).fit(start, o, nil, mem)); diff != "" {
			t.Fatalf("(-want +got):\n%s", diff)
		}
	})
}

// Filled rows of a very sparse table are nearly parallel. A cosine in float32
// could not tell their centroids apart.
func TestVerySparseRowsFindTheirNearestCentroid(t *testing.T) {
	rng := seeded(1)
	x, o := Observed(withGaps(rng, blobs(rng, 200, 8000, 3), 0.998)), optionsFor(3, Cosine)
	fit, err := InP(x, o, rng)
	if err != nil {
		t.Fatal(err)
	}
	filled := filling{shared: tableOf(ColumnMeans(x))}.complete(x)
	for i, own := range fit.Labels {
		for c := range o.K {
			if gain := Cosine.Between(filled.Row(i), fit.Centroids.Row(own)) - Cosine.Between(filled.Row(i), fit.Centroids.Row(c)); gain > 1e-9 {
				t.Errorf("row %d is %g nearer to centroid %d than to its own", i, gain, c)
			}
		}
	}
}

func TestKMeansByHand(t *testing.T) {
	// The second start is so far off that its cluster begins empty, and takes (0, 0).
	m := tableOf([]float32{0, 0}, []float32{0, 2}, []float32{9, 2}, []float32{9, 4})
	want := &Fit{Labels: []int{1, 1, 0, 0}, Centroids: tableOf([]float32{9, 3}, []float32{0, 1}), Objective: 0.5}
	got, err := kmeansFrom(m, tableOf([]float32{6, 3}, []float32{99, 99}), optionsFor(2, Euclidean), nil)
	if diff := fitDiff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestKMeansFindsPlantedGroups(t *testing.T) {
	for _, c := range []struct {
		rows, cols, k int
		offset        float32
	}{{750, 180, 15, 0}, {3000, 40, 4, 0}, {6000, 180, 20, 0}, {300, 60, 5, 20000}} {
		for _, d := range []Distance{Cosine, Euclidean} {
			m := blobs(seeded(1), c.rows, c.cols, c.k)
			for p := range m.Data {
				m.Data[p] += c.offset
			}
			if c.offset > 0 && d == Cosine {
				continue // the rows then differ by less than a centroid's rounding
			}
			fit, err := KMeans(m, optionsFor(c.k, d), seeded(2))
			if err != nil {
				t.Fatal(err)
			}
			if runs := len(slices.Compact(fit.Labels)); runs != c.k {
				t.Errorf("%+v, %s: the labels form %d runs, want %d", c, d, runs, c.k)
			}
		}
	}
}

// With k = 2 there are two candidates for the second seed. From a first seed at
// 0 on a line, the rows at 1 and 3 are drawn with odds 1:9 and the one at 3 is
// better, so the one at 1 is kept only when drawn twice: once in 100.
func TestGreedySeedsFollowTheirLaw(t *testing.T) {
	const rows = 1000 // three blocks; the other rows are at 0, and have no weight
	m, mem, o := NewMatrix(rows, 1), new(scratch), optionsFor(2, Euclidean)
	m.Data[37], m.Data[981] = 1, 3
	table := denseTable(m, rowSquares(m, mem), o, mem)
	seconds := map[int32]int{}
	for seed := range uint64(5000) {
		mem := borrowScratch()
		a := table.newAssignment(mem)
		a.rng = seeded(seed)
		if table.seedGreedily([]*assignment{a}, o, mem); m.Data[a.seeds[0]] == 0 {
			seconds[a.seeds[1]]++
		}
		mem.release()
	}
	if len(seconds) != 2 || seconds[37] < 25 || seconds[37] > 80 || seconds[981] < 4800 {
		t.Errorf("second seeds %v, want row 37 about 50 times and else row 981", seconds)
	}
}

// Alone, a restart measures its own picks. In a batch it reads them from the
// distances between all rows.
func TestGreedySeedsDoNotDependOnTheBatch(t *testing.T) {
	m, mem, o := withGaps(seeded(1), blobs(seeded(2), 500, 30, 4), 0.3), new(scratch), optionsFor(12, Cosine)
	table := observedTable(Observed(m), o, mem)
	first := func(n int) *assignment {
		starts := make([]*assignment, n)
		for r := range starts {
			starts[r] = table.newAssignment(mem)
			starts[r].rng = seeded(uint64(r))
		}
		table.seedGreedily(starts, o, mem)
		return starts[0]
	}
	alone, batched := first(1), first(restartBatch)
	if !slices.Equal(alone.seeds, batched.seeds) || !slices.Equal(alone.labels, batched.labels) {
		t.Fatalf("seeds %v alone, but %v in a batch", alone.seeds, batched.seeds)
	}
	for i := range m.Rows {
		own := plainDistance(m.Row(i), m.Row(int(alone.seeds[alone.labels[i]])), o)
		for _, seed := range alone.seeds {
			if plainDistance(m.Row(i), m.Row(int(seed)), o) < own-1e-6 {
				t.Errorf("row %d is nearer to row %d than to its own seed", i, seed)
			}
		}
	}
}

func TestOnlyRenumberedStartsAreDropped(t *testing.T) {
	var starts []*assignment
	for _, labels := range [][]int32{{0, 0, 1, 2}, {2, 2, 0, 1}, {0, 1, 1, 2}, {0, 0, 1, 1}, {0, 0, 1, 1}, {1, 0, 0, 2}} {
		starts = append(starts, &assignment{labels: labels})
	}
	var kept []int
	for _, a := range distinctStarts(starts, 4, 3) {
		kept = append(kept, slices.Index(starts, a))
	}
	// Starts 3 and 4 have an empty cluster, which each may fill differently.
	if want := []int{0, 2, 3, 4}; !slices.Equal(kept, want) {
		t.Errorf("kept starts %v, want %v", kept, want)
	}
}

func TestWorkersDoNotChangeAFit(t *testing.T) {
	rng := seeded(1)
	for _, shape := range []struct {
		rows, cols int
		missing    float64
	}{{100, 200, 0.5}, {1100, 6, 0.3}, {1000, 400, 0.97}, {2100, 500, 0.7}} {
		x := Observed(withGaps(rng, blobs(rng, shape.rows, shape.cols, 3), shape.missing))
		for name, method := range map[string]clusterMethod{"InP": InP, "EDC": EDC} {
			for _, init := range []Init{GreedyInit, RandomInit} {
				o := optionsFor(4, Cosine)
				o.Init, o.Restarts, o.MaxIter = init, restartBatch+1, 4
				want, _ := method(x, o, seeded(2))
				o.Workers = 7
				got, err := method(x, o, seeded(2))
				if err != nil || got.Objective != want.Objective || !slices.Equal(got.Labels, want.Labels) || !slices.Equal(got.Centroids.Data, want.Centroids.Data) {
					t.Errorf("%s, %s, %+v: 7 workers gave another fit; error %v", name, init, shape, err)
				}
			}
		}
	}
}

func TestKMeansRefusesBadInput(t *testing.T) {
	good := blobs(seeded(1), 4, 2, 0)
	for want, change := range map[string]func(*Matrix, *ClusterOptions){
		"k is 5, but 4 rows":          func(_ *Matrix, o *ClusterOptions) { o.K = 5 },
		"k is 0":                      func(_ *Matrix, o *ClusterOptions) { o.K = 0 },
		`distance is "l1"`:            func(_ *Matrix, o *ClusterOptions) { o.Distance = "l1" },
		"restarts is 0":               func(_ *Matrix, o *ClusterOptions) { o.Restarts = 0 },
		"el_threshold is NaN":         func(_ *Matrix, o *ClusterOptions) { o.ELThreshold = math.NaN() },
		"row 1, column 1 holds NaN":   func(m *Matrix, _ *ClusterOptions) { m.Data[3] = gap },
		"row 0, column 0 holds 1e+30": func(m *Matrix, _ *ClusterOptions) { m.Data[0] = 1e30 },
		"7 cells for 4 rows":          func(m *Matrix, _ *ClusterOptions) { m.Data = m.Data[:7] },
		"0 columns":                   func(m *Matrix, _ *ClusterOptions) { m.Cols = 0 },
		"allow 1 to 1 clusters":       func(m *Matrix, _ *ClusterOptions) { m.Cols = MaxCentroidCells },
	} {
		m, o := &Matrix{4, 2, slices.Clone(good.Data)}, optionsFor(2, Cosine)
		change(m, &o)
		if _, err := KMeans(m, o, seeded(1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestSimilaritiesToCentroids(t *testing.T) {
	rng := seeded(1)
	for _, missing := range []float64{0.5, 0.98} {
		m, centroids := withGaps(rng, blobs(rng, 500, 70, 3), missing), blobs(rng, 19, 70, 0)
		x, f := Observed(m), filling{shared: blobs(rng, 1, 70, 0)}
		for rows, got := range map[*Matrix]*Matrix{m: ObservedSimilarities(x, centroids), f.complete(x): filledTable(x, f, DefaultClusterOptions(), new(scratch)).similarities(centroids, new(scratch))} {
			for p, s := range got.Data {
				if want := 1 - plainDistance(rows.Row(p/19), centroids.Row(p%19), optionsFor(1, Cosine)); math.Abs(float64(s)-want) > 1e-6 {
					t.Fatalf("row %d, centroid %d: got %v, want %v", p/19, p%19, s, want)
				}
			}
		}
	}
}

func BenchmarkKMeans(b *testing.B) {
	for _, s := range []struct{ rows, cols, k, groups int }{
		{180, 180, 6, 6}, {180, 180, 6, 0}, {180, 2, 6, 0}, {750, 180, 15, 15}, {750, 180, 15, 0},
		{300, 1500, 30, 30}, {300, 1500, 200, 6}, {100000, 180, 64, 64},
	} {
		b.Run(fmt.Sprintf("%dx%d/k=%d/groups=%d", s.rows, s.cols, s.k, s.groups), func(b *testing.B) {
			rng := seeded(1)
			m, o := blobs(rng, s.rows, s.cols, s.groups), optionsFor(s.k, Cosine)
			for b.Loop() {
				if _, err := KMeans(m, o, rng); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// Ten runs, each made alone and to its end, are the yardstick for ten that race.
func TestRacingRestartsLosesNothing(t *testing.T) {
	for _, c := range []struct {
		cols, finish int
		slack        float64
	}{{60, finalists, 1.0005}, {2, 10, 1 + 1e-6}} { // uniform rows leave the runs level only in many dimensions
		rng, m := seeded(1), NewMatrix(racedRows, c.cols)
		for p := range m.Data {
			m.Data[p] = rng.Float32()
		}
		mem := new(scratch)
		table := denseTable(m, rowSquares(m, mem), optionsFor(7, Euclidean), mem)
		run, best := table.newRun(7, mem), math.Inf(1)
		start := func(seed int) *assignment {
			a := table.newAssignment(mem)
			a.rng = seeded(uint64(seed))
			run.seedAtRandom(a)
			return a
		}
		var starts []*assignment
		for seed := range 10 {
			alone := start(seed)
			run.converge(alone, 30)
			best, starts = min(best, alone.objective), append(starts, start(seed))
		}
		finished, got := race([]*lloydRun{run}, starts, 30), math.Inf(1)
		for _, a := range finished {
			got = min(got, a.objective)
		}
		if len(finished) != c.finish || got > c.slack*best || got < best/(1+1e-6) {
			t.Errorf("%d columns: %d runs finished with %v, want %d with %v", c.cols, len(finished), got, c.finish, best)
		}
	}
}
