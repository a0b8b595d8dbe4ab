package mmm

import (
	"fmt"
	"testing"

	"github.com/cbirlab/cbirlab/experiments/internal/trialtest"
)

// BenchmarkMMMStudy times one trial of MMM Serial and MMM Cluster, data included,
// on corpora of the paper's size and of ten times that.
func BenchmarkMMMStudy(b *testing.B) {
	for _, scale := range []int{1, 10} {
		size := fmt.Sprintf("data={images=%d, train_queries=%d, databases=%d, groups=%d, concepts=%d}", 18_700*scale, paperTrainQueries*scale, 12*scale, 3*scale, 72*scale)
		serial, greedy := trialtest.New(b, Study, size, "methods=serial"), trialtest.New(b, Study, size, "methods=greedy")
		b.Run(fmt.Sprint("x", scale), func(b *testing.B) {
			for b.Loop() {
				t := trialtest.Trial(b)
				serial.Scores(b, t)
				greedy.Scores(b, t)
			}
		})
	}
}
