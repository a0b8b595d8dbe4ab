//go:build linux || darwin

package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/cbirlab/cbirlab/algos"
)

// A tally sums one contestant's results over the matrices of a shape.
type tally struct{ seconds, elapsed, objective float64 }

// add fits m a few times, and counts the fastest.
func (t *tally) add(m *algos.Matrix, tries int, fit func() (answer, error)) error {
	best := answer{Seconds: math.Inf(1)}
	for range tries {
		a, err := fit()
		if err != nil {
			return err
		}
		if a.Seconds < best.Seconds {
			best = a
		}
	}
	t.seconds += best.Seconds
	t.elapsed += best.elapsed
	for i := range m.Rows {
		near := math.Inf(1)
		for centre := range slices.Chunk(best.Centres, m.Cols) {
			near = min(near, algos.Euclidean.Between(m.Row(i), centre))
		}
		t.objective += near
	}
	return nil
}

func (t tally) against(ours tally) string {
	return fmt.Sprintf("%.1f (%+.2f%%)", t.seconds/ours.seconds, 100*(t.objective/ours.objective-1))
}

// compare prints one row of the table. It hands each matrix to the peers at path.
func compare(py *python, path string, s shape, first uint64) error {
	matrices, tries := 20, 2
	if s.large() {
		matrices, tries = 1, 1
	}
	var ours, cosine, paired, byScikit, byFaiss tally
	var form peer
	o := algos.DefaultClusterOptions()
	for seed := first; seed < first+uint64(matrices); seed++ {
		m, r := s.draw(seed), request{path, s.cols, s.k, o.Restarts, o.MaxIter, seed, faiss}
		bytes, err := binary.Append(nil, binary.LittleEndian, m.Data)
		if err = cmp.Or(err, os.WriteFile(path, bytes, 0o600)); err == nil && seed == first {
			form, err = fastestForm(py, r, s)
		}
		if err != nil {
			return err
		}
		fit := func(t *tally, d algos.Distance, workers int) error {
			o.K, o.Distance, o.Workers = s.k, d, workers
			return t.add(m, tries, func() (answer, error) { return timedFit(m, o, seed) })
		}
		ask := func(t *tally, p peer) error {
			r.peer = p
			return t.add(m, tries, func() (answer, error) { return py.fit(r) })
		}
		err = cmp.Or(fit(&ours, algos.Euclidean, 1), ask(&byScikit, form), ask(&byFaiss, faiss))
		if s.clustered {
			err = cmp.Or(err, fit(&cosine, algos.Cosine, 1))
		}
		if s.large() {
			err = cmp.Or(err, fit(&paired, algos.Euclidean, 2))
		}
		if err != nil {
			return err
		}
	}
	fmt.Printf("| %s | %.2f | %s | %s %s | %s | %s | %s |\n", s, 1000*ours.seconds/float64(matrices),
		byScikit.against(ours), form.Algorithm, form.Type, byFaiss.against(ours),
		ratio(cosine.seconds, ours.seconds), ratio(ours.elapsed, paired.elapsed))
	return nil
}

// ratio is blank if either side was not measured.
func ratio(a, b float64) string {
	if a == 0 || b == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", a/b)
}

func timedFit(m *algos.Matrix, o algos.ClusterOptions, seed uint64) (answer, error) {
	var from, to unix.Timespec
	start, before := time.Now(), unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &from)
	fit, err := algos.KMeans(m, o, rand.New(rand.NewPCG(seed, 1)))
	if err = cmp.Or(err, before, unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &to)); err != nil {
		return answer{}, err
	}
	return answer{float64(to.Nano()-from.Nano()) / 1e9, fit.Centroids.Data, time.Since(start).Seconds()}, nil
}

// fastestForm tries each form of scikit-learn: three times over on a small shape,
// and for a single run on a large one.
func fastestForm(py *python, r request, s shape) (fastest peer, _ error) {
	forms, least := slices.Repeat(scikit, 3), math.Inf(1)
	if s.large() {
		forms, r.Restarts = scikit, 1
	}
	for _, r.peer = range forms {
		a, err := py.fit(r)
		if err != nil {
			return fastest, err
		}
		if a.Seconds < least {
			least, fastest = a.Seconds, r.peer
		}
	}
	return fastest, nil
}
