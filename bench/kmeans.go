//go:build linux || darwin

package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/cbirlab/cbirlab/algos"
)

type shape struct {
	rows, cols, k int
	clustered     bool
}

var shapes = []shape{
	{180, 180, 6, true}, {180, 180, 6, false},
	{750, 180, 15, true}, {750, 180, 15, false},
	{300, 1500, 30, true}, {300, 1500, 30, false},
	{100000, 180, 64, true}, {100000, 180, 64, false}, {20000, 1500, 32, false},
}

func (s shape) String() string {
	kind := "uniform"
	if s.clustered {
		kind = "clustered"
	}
	return fmt.Sprintf("%dx%d k=%d %s", s.rows, s.cols, s.k, kind)
}

func (s shape) large() bool { return s.rows*s.cols > 1e6 }

// draw returns rows that are uniform on the unit cube, or within 0.2 of one of k
// such points, as the papers' users are.
func (s shape) draw(seed uint64) *algos.Matrix {
	rng, m, centres := rand.New(rand.NewPCG(seed, 0)), algos.NewMatrix(s.rows, s.cols), algos.NewMatrix(s.k, s.cols)
	for p := range centres.Data {
		centres.Data[p] = rng.Float32()
	}
	for i := range s.rows {
		for j, centre := range centres.Row(i % s.k) {
			v := rng.Float32()
			if s.clustered {
				v = min(max(centre+0.4*(v-0.5), 0), 1)
			}
			m.Row(i)[j] = v
		}
	}
	return m
}

// kMeans times whole fits against scikit-learn and faiss. All get the same matrices
// and 10 restarts, and take turns. scikit-learn and cbirlab stop when they converge
// or after 50 iterations, and faiss after its own 25.
func (b *bench) kMeans() error {
	if !slices.ContainsFunc(shapes, func(s shape) bool { return b.shapes.MatchString(s.String()) }) {
		return fmt.Errorf("no shape matches %q among %q", b.shapes, shapes)
	}
	fmt.Print("In brackets is the peer's objective against ours: above 0 is worse.\n\n")
	fmt.Println("| data | cbirlab, ms | scikit-learn ÷ cbirlab | its fastest form | faiss ÷ cbirlab | cosine ÷ Euclidean | speed-up on 2 workers |")
	fmt.Println("|---|--:|--:|---|--:|--:|--:|")
	for _, s := range shapes {
		if b.shapes.MatchString(s.String()) {
			if err := b.compareFits(s); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareFits prints one row. A small shape is fitted on 20 matrices, and the lesser
// time of two fits counts for each. A large shape is fitted once.
func (b *bench) compareFits(s shape) error {
	matrices, runs := 20, 2
	if s.large() {
		matrices, runs = 1, 1
	}
	var ours, cosine, onTwo, scikit, faiss tally
	var form string
	for i := range matrices {
		job := fitJob{peers: b.peers, seed: uint64(1 + i), runs: runs, options: algos.DefaultClusterOptions()}
		job.matrix, job.options.K = s.draw(job.seed), s.k
		var err error
		if job.path, err = save(b, "matrix", job.matrix.Data); err != nil {
			return err
		}
		if form == "" {
			if form, err = job.fastestForm(s); err != nil {
				return err
			}
		}
		err = cmp.Or(job.fit(&ours, algos.Euclidean, 1), job.ask(&scikit, form), job.ask(&faiss, "faiss float32"))
		if s.clustered {
			err = cmp.Or(err, job.fit(&cosine, algos.Cosine, 1))
		}
		if s.large() {
			err = cmp.Or(err, job.fit(&onTwo, algos.Euclidean, 2))
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("| %s | %.2f | %s | %s | %s | %s | %s |\n", s, 1000*ours.seconds/float64(matrices), scikit.against(ours), form,
		faiss.against(ours), ratio(cosine.seconds, ours.seconds), ratio(ours.elapsed, onTwo.elapsed))
	return nil
}

// A fitJob is one matrix for everyone to fit.
type fitJob struct {
	peers   *peers
	matrix  *algos.Matrix
	path    string // where the peers find it
	options algos.ClusterOptions
	seed    uint64
	runs    int
}

// fit adds a fit of ours to the tally.
func (j fitJob) fit(t *tally, distance algos.Distance, workers int) error {
	j.options.Distance, j.options.Workers = distance, workers
	var centres []float32
	start := time.Now()
	seconds, err := leastTime(j.runs, func() error {
		fit, err := algos.KMeans(j.matrix, j.options, rand.New(rand.NewPCG(j.seed, 1)))
		if err == nil {
			centres = fit.Centroids.Data
		}
		return err
	})
	t.elapsed += time.Since(start).Seconds()
	t.add(j.matrix, centres, seconds)
	return err
}

// ask adds a peer's fit to the tally.
func (j fitJob) ask(t *tally, form string) error {
	var answer struct {
		Seconds float64
		Centres []float32
	}
	err := j.peers.call(&answer, "kmeans", j.path, j.matrix.Cols, j.options.K, j.options.Restarts, j.options.MaxIter, j.seed, form, j.runs)
	t.add(j.matrix, answer.Centres, answer.Seconds)
	return err
}

// fastestForm tries each form of scikit-learn: three times on a small shape, and
// for a single restart on a large one.
func (j fitJob) fastestForm(s shape) (fastest string, _ error) {
	j.runs = 3
	if s.large() {
		j.runs, j.options.Restarts = 1, 1
	}
	least := math.Inf(1)
	for _, form := range []string{"lloyd float32", "elkan float32", "lloyd float64", "elkan float64"} {
		var t tally
		if err := j.ask(&t, form); err != nil {
			return "", err
		}
		if t.seconds < least {
			least, fastest = t.seconds, form
		}
	}
	return fastest, nil
}

// A tally sums one side's results over the matrices of a shape.
type tally struct {
	seconds, elapsed float64 // of CPU time, and on the clock
	objective        float64 // the squared distances to the nearest centre, worked out here for all alike
}

func (t *tally) add(m *algos.Matrix, centres []float32, seconds float64) {
	t.seconds += seconds
	for i := range m.Rows {
		near := math.Inf(1)
		for centre := range slices.Chunk(centres, m.Cols) {
			near = min(near, algos.Euclidean.Between(m.Row(i), centre))
		}
		t.objective += near
	}
}

func (t *tally) against(ours tally) string {
	return fmt.Sprintf("%.1f (%+.2f%%)", t.seconds/ours.seconds, 100*(t.objective/ours.objective-1))
}

// ratio is blank if either side was not measured.
func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", a/b)
}
