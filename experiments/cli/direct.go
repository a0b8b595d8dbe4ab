package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// What the commands that work directly on users' files have in common.

// checkOutput refuses, before any work, a file that cannot be written or that
// is the input.
func checkOutput(flag, path, input string) error {
	if path == "" {
		return nil
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return fmt.Errorf("%s %s: there is no folder %s", flag, path, filepath.Dir(path))
	}
	if old, err := os.Stat(path); err == nil {
		if source, _ := os.Stat(input); os.SameFile(old, source) {
			return fmt.Errorf("%s %s would overwrite the input", flag, path)
		} else if !old.Mode().IsRegular() {
			return fmt.Errorf("%s %s is not a plain file", flag, path)
		}
	}
	return nil
}

// showElapsed prints a line now and then until stop is called, for work whose
// length is not known.
func showElapsed(w io.Writer, doing string) (stop func()) {
	start, ticker, done := time.Now(), time.NewTicker(5*time.Second), make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-ticker.C:
				fmt.Fprintf(w, "%s: %s so far\n", doing, time.Since(start).Round(time.Second))
			}
		}
	})
	return func() {
		close(done)
		printer.Wait()
	}
}
