package photos

import (
	"errors"
	"image"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/internal/cache"
)

func TestOnlyChangedPhotosAreMeasuredAgain(t *testing.T) {
	flag, black := photoBytes(t, ".bmp", paintFlag(image.NewGray(flagBounds))), photoBytes(t, ".bmp", image.NewGray(flagBounds))
	dir, file := photoFolder(t, map[string][]byte{"a/1.bmp": flag, "a/2.bmp": flag, "b/3.bmp": black}), filepath.Join(t.TempDir(), "new", "cache")
	check := func(change string, err error, reused int) {
		t.Helper()
		folder, errFolder := FindPhotos(dir)
		if err := errors.Join(err, errFolder); err != nil {
			t.Fatal(err)
		}
		want, _ := folder.Measure(t.Context(), 2, nil)
		folder.Cache = file
		got, err := folder.Measure(t.Context(), 2, nil)
		if err != nil || !slices.Equal(got, want) || folder.Reused != reused {
			t.Errorf("%s: reused %d, want %d; error %v; same features: %v", change, folder.Reused, reused, err, slices.Equal(got, want))
		}
		if kept := len(cache.Load[map[string]measured](file)); kept != len(want) {
			t.Errorf("%s: the cache holds %d photos of %d", change, kept, len(want))
		}
	}
	check("the first run", nil, 0)
	check("no change", nil, 3)
	check("a new photo", os.WriteFile(filepath.Join(dir, "b/4.bmp"), flag, 0o666), 3)
	check("a deleted photo", os.Remove(filepath.Join(dir, "a/1.bmp")), 3)
	if runtime.GOOS != "windows" {
		path := filepath.Join(dir, "a/2.bmp")
		info, err := os.Stat(path)
		time.Sleep(20 * time.Millisecond) // a tick of the file system's clock
		check("an edit that keeps size and date", errors.Join(err, os.WriteFile(path, black, 0o666), os.Chtimes(path, info.ModTime(), info.ModTime())), 2)
	}
	data, err := os.ReadFile(file)
	data[len(data)/2] ^= 1
	check("a damaged cache", errors.Join(err, os.WriteFile(file, data, 0o666)), 0)
	t.Chdir(dir)
	dir = "."
	check("another name for the folder", nil, 3)
}

func TestADamagedPhotoIsNamedOnEveryRun(t *testing.T) {
	dir := photoFolder(t, map[string][]byte{"a/1.bmp": photoBytes(t, ".bmp", image.NewGray(flagBounds)), "a/2.bmp": []byte("BM")})
	file := filepath.Join(t.TempDir(), "cache")
	for run := range 2 {
		folder, err := FindPhotos(dir)
		if err != nil {
			t.Fatal(err)
		}
		folder.Cache = file
		raw, err := folder.Measure(t.Context(), 1, nil)
		if len(raw) != 1 || err == nil || !strings.Contains(err.Error(), "2.bmp") {
			t.Errorf("run %d: %d photos and %v", run, len(raw), err)
		}
	}
}

func TestKnown(t *testing.T) {
	dir := photoFolder(t, map[string][]byte{"a/1.png": nil, "b/1.png": nil, "copy/a/1.png": nil, "a/2.png": nil})
	ids := []string{"b/1.png", "a/1.png"}
	t.Chdir(filepath.Join(dir, "a"))
	for _, c := range []struct {
		file, table string
		same        bool
		row         int // or -1
	}{
		{"1.png", "../table.csv", false, 1},
		{"../b/1.png", "../table.csv", false, 0},
		{"1.png", "elsewhere/table.csv", true, 1},
		{"../copy/a/1.png", "../table.csv", false, -1},
		{"2.png", "../table.csv", true, -1},
	} {
		row, known := rowOfFile(c.file, c.table, ids, func(int) bool { return c.same })
		if known != (c.row >= 0) || known && row != c.row {
			t.Errorf("%+v: got row %d, known %v", c, row, known)
		}
	}
}
