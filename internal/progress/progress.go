// Package progress shows how far a long job has come: as a bar with the time
// left on a terminal, and as an occasional plain line anywhere else.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

// lineEvery is the pause between plain lines.
const lineEvery = 5 * time.Second

// Meter counts finished steps. It is safe for concurrent use.
type Meter struct {
	w     io.Writer
	name  string
	total int
	start time.Time

	screen *mpb.Progress // nil off a terminal
	bar    *mpb.Bar

	mu       sync.Mutex
	done     int
	lastLine time.Time
}

// Start begins a meter of total steps on w. The caller must call Stop.
func Start(w io.Writer, name string, total int) *Meter {
	m := &Meter{w: w, name: name, total: total, start: time.Now(), lastLine: time.Now()}
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		m.screen = mpb.New(mpb.WithOutput(w), mpb.WithWidth(40))
		// With no total of its own the bar lives until Stop, and so can print
		// a message that follows the last step.
		m.bar = m.screen.AddBar(0,
			mpb.PrependDecorators(decor.Name(name+" ")),
			mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string { return m.status(int(s.Current)) })))
		m.bar.SetTotal(int64(total), false)
	}
	return m
}

// Add records n more finished steps.
func (m *Meter) Add(n int) {
	if m.bar != nil {
		m.bar.IncrBy(n)
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.done += n
	if time.Since(m.lastLine) >= lineEvery {
		m.lastLine = time.Now()
		fmt.Fprintf(m.w, "%s: %s\n", m.name, m.status(m.done))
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

// Stop removes the bar.
func (m *Meter) Stop() {
	if m.bar != nil {
		m.bar.Abort(true)
		m.screen.Wait()
	}
}

func (m *Meter) status(done int) string {
	count := fmt.Sprintf("%d of %d", done, m.total)
	if done == 0 {
		return count
	}
	left := time.Duration(float64(time.Since(m.start)) * float64(m.total-done) / float64(done))
	return fmt.Sprintf("%s, %s left", count, left.Round(time.Second))
}
