// Package replace writes files so that a reader, a crash or a full disk meets
// either the old content or the whole of the new.
package replace

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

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

func create(path string, mode fs.FileMode, write func(w io.Writer) error) error {
	temp := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return cannotWrite(path, err)
	}
	buffered := bufio.NewWriterSize(f, 1<<16)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(temp, path)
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
