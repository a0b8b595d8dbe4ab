package experiments

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

// peakOf returns the most memory that work keeps alive, as frequent collections see it.
func peakOf(work func()) float64 {
	live := func() float64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return float64(sample[0].Value.Uint64())
	}
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	runtime.GC()
	runtime.GC() // the first one only demotes what pools hold
	before, peak, done := live(), 0.0, make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	for {
		select {
		case <-done:
			return max(peak, live()) - before
		case <-time.After(time.Millisecond):
			peak = max(peak, live())
		}
	}
}

// The pool allows a trial twice its estimate, so a lower one lets a run exhaust the
// memory. A far higher one refuses work that would fit.
func TestATrialTakesAboutTheMemoryThatItsStudyEstimates(t *testing.T) {
	for study, sets := range map[string][]string{
		"incomplete": {"data.users_per_cluster=300", "data.images=200", "model.restarts=1"},
		"softquery":  {"data.users_per_cluster=100", "model.restarts=1"},
		"mmm":        {"data.images=60000"},
	} {
		c, err := Load(study, append(sets, "repeats=1")...)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := NewPlan(t.Context(), c, Options{Workers: 1})
		if err != nil {
			t.Fatal(err)
		}
		var results *Results
		peak := peakOf(func() { results, err = plan.Run(t.Context()) })
		if err != nil || results.Shortfall() != "" {
			t.Fatalf("%s did not run: %v", study, err)
		}
		estimate := plan.needs[0].Bytes
		t.Logf("%s took %.1f MB, and its estimate is %.1f MB", study, peak/1e6, estimate/1e6)
		if peak > 2*estimate || peak < estimate/10 {
			t.Fail()
		}
	}
}
