//go:build unix

package replace

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAFileIsWholeAndStaysPrivate(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		fault error
		want  string
	}{{syscall.ENOSPC, "old"}, {nil, "new"}} {
		err := File(path, func(w io.Writer) error {
			_, _ = io.WriteString(w, "new")
			return c.fault
		})
		text, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if info, _ := os.Stat(path); !errors.Is(err, c.fault) || string(text) != c.want || info.Mode() != 0o600 || len(entries) != 1 {
			t.Errorf("after %v: %q with mode %v among %v", err, text, info.Mode(), entries)
		}
	}
}

func TestAllIsSyncedBeforeTheRename(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	t.Cleanup(func() { syncFile = (*os.File).Sync })
	var synced []byte
	syncFile = func(f *os.File) error {
		synced, _ = os.ReadFile(f.Name())
		return syscall.EIO
	}
	err := Bytes(path, []byte("new"), 0o666)
	if _, absent := os.Stat(path); !errors.Is(err, syscall.EIO) || string(synced) != "new" || absent == nil {
		t.Errorf("got %v after syncing %q; the file is there: %t", err, synced, absent == nil)
	}
}

func TestAnAbandonedWriteLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	err := File(filepath.Join(dir, "file"), func(io.Writer) error {
		Abandon()
		return nil
	})
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
		t.Errorf("got %v, and the files %v", err, entries)
	}
}
