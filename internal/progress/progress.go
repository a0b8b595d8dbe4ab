// Package progress shows how far a long job has come: as a bar with the time
// left on a terminal, and as an occasional plain line anywhere else.
package progress

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// The pause between plain lines grows from one to the other, to keep long logs short.
const firstPause, longestPause = 5 * time.Second, time.Minute

// Meter counts finished steps. It is safe for concurrent use.
type Meter struct {
	name  string
	total int
	start time.Time
	done  atomic.Int64

	screen *mpb.Progress // nil off a terminal
	bar    *mpb.Bar

	mu        sync.Mutex
	w         io.Writer
	stopLines context.CancelFunc
}

// Start begins a meter of total steps on w. The caller must call Stop.
func Start(w io.Writer, name string, total int) *Meter {
	running, stop := context.WithCancel(context.Background())
	m := &Meter{w: w, name: name, total: total, start: time.Now(), stopLines: stop}
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) || os.Getenv("TERM") == "dumb" {
		go m.printLines(running)
		return m
	}
	m.screen = mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
	// With no total of its own the bar lives until Stop, and so can print
	// a message that follows the last step.
	m.bar = m.screen.AddBar(0,
		mpb.PrependDecorators(decor.Name(name+" ")),
		mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return m.status() })))
	m.bar.SetTotal(int64(total), false)
	return m
}

// printLines goes by the clock, so that a single long step shows life too.
func (m *Meter) printLines(running context.Context) {
	for pause := firstPause; ; pause = min(pause*11/10, longestPause) {
		select {
		case <-running.Done():
			return
		case <-time.After(pause):
			fmt.Fprintf(m, "%s: %s\n", m.name, m.status())
		}
	}
}

// Add records n more finished steps.
func (m *Meter) Add(n int) {
	m.done.Add(int64(n))
	if m.bar != nil {
		m.bar.IncrBy(n)
	}
}

// Write prints a message without disturbing the bar.
func (m *Meter) Write(p []byte) (int, error) {
	if m.screen != nil {
		return m.screen.Write(p)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.w.Write(p)
}

// Stop removes the bar. The meter prints nothing afterwards.
func (m *Meter) Stop() {
	if m.bar != nil {
		m.bar.Abort(true)
		m.screen.Wait()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.w = io.Discard
	m.stopLines()
}

func (m *Meter) status() string {
	done, spent := int(m.done.Load()), time.Since(m.start)
	text := fmt.Sprintf("%d of %d after %s", done, m.total, spent.Round(time.Second))
	if done == 0 {
		return text
	}
	left := time.Duration(float64(spent) * float64(m.total-done) / float64(done))
	return fmt.Sprintf("%s, %s left", text, left.Round(time.Second))
}
