//go:build linux || darwin

// Command bench times whole k-means fits against scikit-learn and faiss, and
// prints a Markdown table.
//
//	go run ./bench -python PATH [-quick] [-shape REGEXP] [-seed N]
//
// All get the same matrices, 10 restarts and one thread, and take turns. A time
// is CPU time, without loading the data. A small shape is fitted on 20 matrices,
// each twice, and its time is the mean of the lesser times. A large shape is
// fitted once. scikit-learn runs as the fastest of lloyd and elkan in float32 and
// float64, found by a trial on the first matrix. It and cbirlab stop when they
// settle or after 50 iterations, and faiss after its own 25.
// The objective is the squared distance to the nearest centre, worked out here
// for all alike.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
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

func main() {
	interpreter := flag.String("python", "python3", "a Python that has scikit-learn and faiss")
	quick := flag.Bool("quick", false, "skip the large shapes")
	only := flag.String("shape", "", "run the shapes that match this regular expression, such as '750x180.*uniform'")
	seed := flag.Uint64("seed", 1, "seed of the first matrix")
	flag.Parse()
	log.SetFlags(0)
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	chosen := slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return *quick && s.large() || !pattern.MatchString(s.String()) })
	if len(chosen) == 0 {
		log.Fatalf("no shape matches %q among %q", *only, shapes)
	}
	if err := run(*interpreter, chosen, *seed); err != nil {
		log.Fatal(err)
	}
}

func run(interpreter string, chosen []shape, seed uint64) error {
	dir, err := os.MkdirTemp("", "cbirlab-bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	py, err := startPython(interpreter)
	if err != nil {
		return err
	}
	fmt.Printf("%s on %s kernels; %s. In brackets: the peer's objective against ours (above 0 is worse).\n\n", runtime.Version(), kernel.Name(), py.versions)
	fmt.Println("| data | cbirlab, ms | scikit-learn ÷ cbirlab | its fastest form | faiss ÷ cbirlab | cosine ÷ Euclidean | speed-up on 2 workers |")
	fmt.Println("|---|--:|--:|---|--:|--:|--:|")
	for _, s := range chosen {
		if err = compare(py, filepath.Join(dir, "matrix"), s, seed); err != nil {
			break
		}
	}
	return cmp.Or(err, py.stop())
}
