package cli

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"github.com/cbirlab/cbirlab/internal/replace"
)

// stopGrace is how long an interrupted command gets to end its outside programs.
const stopGrace = 300 * time.Millisecond

// signalContext returns a context that ends on Ctrl-C, on SIGTERM, or when the
// terminal closes. Further signals change nothing: shells and schedulers often
// send two, and the second would cut short the cleaning up after the first.
func signalContext() context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...) //nolint:govet // it lasts as long as the process
	return ctx
}

// unsaved is read-locked by each holdExit.
var unsaved sync.RWMutex

// holdExit keeps an interrupted process alive until release is called. It is for
// work that must be put in order first: trials to store, or a job to cancel.
func holdExit() (release func()) {
	unsaved.RLock()
	return unsaved.RUnlock
}

// untilInterrupted runs a command and returns its error. Once ctx has ended it
// waits only for the grace and for holdExit, so that reading, judging and drawing
// need not look for signals. The caller must then exit.
func untilInterrupted(ctx context.Context, command func() error) error {
	done := make(chan error, 1)
	go func() { done <- command() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	unsaved.Lock()
	unsaved.Unlock() //nolint:staticcheck,gocritic // it only waits for the holders
	select {
	case err := <-done:
		if err != nil {
			return err
		}
	case <-time.After(stopGrace):
		replace.Abandon()
	}
	return ctx.Err()
}
