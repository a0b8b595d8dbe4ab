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
	matrices, tries, forms, speedUp := 20, 3, scikit, ""
	if s.large() {
		matrices, tries = 1, 1
	}
	var ours, cosine, paired tally
	theirs, o := map[peer]*tally{faiss: {}}, algos.DefaultClusterOptions()
	for _, p := range scikit {
		theirs[p] = new(tally)
	}
	for seed := first; seed < first+uint64(matrices); seed++ {
		m, r := s.draw(seed), request{path, s.cols, s.k, o.Restarts, o.MaxIter, seed, faiss}
		fit := func(t *tally, d algos.Distance, workers int) error {
			o.K, o.Distance, o.Workers = s.k, d, workers
			return t.add(m, tries, func() (answer, error) { return timedFit(m, o, seed) })
		}
		bytes, err := binary.Append(nil, binary.LittleEndian, m.Data)
		err = cmp.Or(err, os.WriteFile(path, bytes, 0o600), fit(&ours, algos.Euclidean, 1), fit(&cosine, algos.Cosine, 1))
		if err == nil && s.large() {
			forms, err = fastestForm(py, r)
			err = cmp.Or(err, fit(&paired, algos.Euclidean, 2))
			speedUp = fmt.Sprintf("%.2f", ours.elapsed/paired.elapsed)
		}
		if err != nil {
			return err
		}
		for _, r.peer = range append(slices.Clone(forms), faiss) {
			if err := theirs[r.peer].add(m, tries, func() (answer, error) { return py.fit(r) }); err != nil {
				return err
			}
		}
	}
	form := slices.MinFunc(forms, func(a, b peer) int { return cmp.Compare(theirs[a].seconds, theirs[b].seconds) })
	fmt.Printf("| %s | %.2f | %s | %s %s | %s | %.2f | %s |\n", s, 1000*ours.seconds/float64(matrices),
		theirs[form].against(ours), form.Algorithm, form.Type, theirs[faiss].against(ours), cosine.seconds/ours.seconds, speedUp)
	return nil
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

// fastestForm returns the one form of scikit-learn that is fastest in a single run.
func fastestForm(py *python, r request) (fastest []peer, _ error) {
	least := math.Inf(1)
	r.Restarts = 1
	for _, r.peer = range scikit {
		a, err := py.fit(r)
		if err != nil {
			return nil, err
		}
		if a.Seconds < least {
			least, fastest = a.Seconds, []peer{r.peer}
		}
	}
	return fastest, nil
}
