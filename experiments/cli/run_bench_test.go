package cli

import (
	"bytes"
	"io"
	"slices"
	"testing"

	"github.com/cbirlab/cbirlab/configs"
)

func mustExecute(b *testing.B, args ...string) {
	b.Helper()
	var messages bytes.Buffer
	if execute(b.Context(), args, io.Discard, &messages) != 0 {
		b.Fatal(&messages)
	}
}

// BenchmarkConfig runs each embedded config on one worker, drawing included.
func BenchmarkConfig(b *testing.B) {
	for _, name := range configs.SelfContained() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustExecute(b, "run", name, "--workers", "1", "--out", b.TempDir())
			}
		})
	}
}

// BenchmarkHarness measures what the harness itself costs, on 100,000 trials so
// small that their methods cost next to nothing, and what it costs to run them
// again once they are finished.
func BenchmarkHarness(b *testing.B) {
	const trials = 100_000
	for _, shape := range []struct{ name, repeats, missing string }{
		{"many-repeats", "1000", "{from=0,to=0.495,step=0.005}"},
		{"many-points", "1", "{from=0,to=0.499995,step=0.000005}"},
	} {
		args := []string{"run", "shahabi-fig1a", "--workers", "1"}
		for _, set := range []string{"methods=edc", "figure=[]", "claim=[]", "repeats=" + shape.repeats, "sweep.data.missing=" + shape.missing,
			"data.clusters=2", "data.users_per_cluster=2", "data.images=4", "data.classes=1", "model.restarts=1"} {
			args = append(args, "--set", set)
		}
		var finished []string
		b.Run(shape.name+"/run", func(sub *testing.B) {
			for sub.Loop() {
				finished = slices.Concat(args, []string{"--out", b.TempDir()})
				mustExecute(sub, finished...)
			}
			sub.ReportMetric(float64(sub.Elapsed().Microseconds())/float64(sub.N)/trials, "µs/trial")
		})
		b.Run(shape.name+"/rerun", func(b *testing.B) {
			for b.Loop() {
				mustExecute(b, finished...)
			}
		})
	}
}
