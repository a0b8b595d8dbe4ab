// Package replace writes files so that a reader, a crash or a full disk meets
// either the old content or the whole of the new.
package replace

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/rogpeppe/go-internal/robustio"
)

// TempPrefix starts the name of a temporary file, which a killed process may leave behind.
const TempPrefix = ".tmp-"

// File writes path through a buffered temporary file beside it, then renames
// that into place. A failed write is reported even if write ignores it.
func File(path string, write func(w io.Writer) error) error {
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		mode = old.Mode().Perm() // a private file stays private
	}
	return create(path, mode, write)
}

// Bytes replaces path with data.
func Bytes(path string, data []byte, mode fs.FileMode) error {
	return create(path, mode, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// unfinished holds the names of the temporary files that are being written.
var unfinished sync.Map

// Abandon removes the temporary files of the writes under way. It is for a
// process that is about to exit without waiting for them.
func Abandon() {
	for temp := range unfinished.Range {
		_ = os.Remove(temp.(string)) // it may have been renamed meanwhile
	}
}

// syncFile is replaced by tests, since a sync leaves no trace.
var syncFile = (*os.File).Sync

func create(path string, mode fs.FileMode, write func(w io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), TempPrefix+rand.Text())
	unfinished.Store(temp, nil)
	defer unfinished.Delete(temp)
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	buffered := bufio.NewWriterSize(f, 1<<16)
	// Without the sync, a power cut could leave the new name on an empty file.
	err = cmp.Or(write(buffered), buffered.Flush(), syncFile(f), f.Close())
	if err == nil {
		err = robustio.Rename(temp, path) // it retries while Windows has the file open
	}
	if err != nil {
		_ = os.Remove(temp) // the first error is the one to report
		return cannotWrite(path, err)
	}
	return nil
}

// cannotWrite names the file that the user knows, not the temporary one.
func cannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}
