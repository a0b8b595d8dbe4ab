package photos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/text/unicode/norm"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// photoRoom bounds the bytes of the photos that all workers hold together. A
// larger photo is decoded alone.
func photoRoom() int64 { return min(1600<<20, machine.Memory()/3) }

var (
	photoEndings = []string{".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp"}
	// clutter is what systems leave in folders, beside hidden files.
	clutter = []string{"thumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin"}
)

// PhotoFolder lists the photos in a folder and below it.
type PhotoFolder struct {
	// Paths holds each photo's path, which is also its id: the folder as it was
	// given and then the rest, with forward slashes. They are in natural order.
	Paths []string
	// Subfolder gives each photo's index in Subfolders, the folders directly
	// inside the given one. A photo in none has the given folder's own name.
	Subfolder  []int
	Subfolders []string
	// Summary says in one line what was found.
	Summary string
}

// FindPhotos lists a folder's photos by their endings, in any letter case. It
// follows links, and skips hidden files and other clutter.
func FindPhotos(folder string) (*PhotoFolder, error) {
	whole, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	w := photoWalk{own: filepath.Base(whole), seen: map[string]bool{}, skipped: map[string]int{}}
	if err := w.walk(folder, ""); err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, fmt.Errorf("cannot read %s: %w", cause.Path, cause.Err)
		}
		return nil, err
	}
	if len(w.Paths) == 0 {
		return nil, fmt.Errorf("%s holds no JPEG, PNG, GIF, WebP, TIFF or BMP photos%s", folder, w.describeSkipped())
	}
	w.Subfolders = slices.Compact(slices.SortedFunc(slices.Values(w.names), dataset.CompareIDs))
	for _, name := range w.names {
		at, _ := slices.BinarySearchFunc(w.Subfolders, name, dataset.CompareIDs)
		w.Subfolder = append(w.Subfolder, at)
	}
	w.Summary = fmt.Sprintf("%s: %s in %s%s", folder, delimited.Count(len(w.Paths), "photo"), delimited.Count(len(w.Subfolders), "folder"), w.describeSkipped())
	return &w.PhotoFolder, nil
}

type photoWalk struct {
	PhotoFolder
	own     string          // the name of the given folder
	names   []string        // of each photo's subfolder
	seen    map[string]bool // folders by their real paths, since links can loop
	skipped map[string]int  // other files, by ending
}

func (w *photoWalk) walk(dir, subfolder string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	target, err := filepath.Abs(dir)
	if err == nil {
		target, err = filepath.EvalSymlinks(target)
	}
	if err != nil || w.seen[target] {
		return err
	}
	w.seen[target] = true
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return dataset.CompareIDs(a.Name(), b.Name()) })
	for _, entry := range entries {
		name, kind := strings.ToLower(entry.Name()), entry.Type()
		if strings.HasPrefix(name, ".") || slices.Contains(clutter, name) {
			continue
		}
		path, isPhoto := filepath.Join(dir, entry.Name()), slices.Contains(photoEndings, filepath.Ext(name))
		if kind&fs.ModeSymlink != 0 {
			if info, err := os.Stat(path); err == nil {
				kind = info.Mode()
			} else if isPhoto {
				return err
			}
		}
		switch {
		case kind.IsDir():
			if err := w.walk(path, cmp.Or(subfolder, entry.Name())); err != nil {
				return err
			}
		case !isPhoto || !kind.IsRegular():
			w.skipped[cmp.Or(filepath.Ext(name), "with no ending")]++
		case !utf8.ValidString(path):
			return fmt.Errorf("%q is not named in UTF-8, and so cannot be an id; rename it", path)
		default:
			w.Paths = append(w.Paths, filepath.ToSlash(path))
			w.names = append(w.names, norm.NFC.String(cmp.Or(subfolder, w.own)))
		}
	}
	return nil
}

// describeSkipped names the commonest endings, so that photos in a format such
// as HEIC do not go missing unnoticed.
func (w *photoWalk) describeSkipped() string {
	if len(w.skipped) == 0 {
		return ""
	}
	endings := slices.SortedFunc(maps.Keys(w.skipped), func(a, b string) int { return cmp.Or(w.skipped[b]-w.skipped[a], strings.Compare(a, b)) })
	for i, ending := range endings {
		endings[i] = fmt.Sprint(w.skipped[ending], " ", ending)
	}
	if len(endings) > 5 {
		endings = append(endings[:5], "and more")
	}
	return "; skipped other files: " + strings.Join(endings, ", ")
}

// Measure returns the features of each photo, using up to the given number of
// workers. Any of them calls done, unless it is nil, after each photo. The
// error is that of the first photo that cannot be read.
func (p *PhotoFolder) Measure(ctx context.Context, workers int, done func()) ([]features.RawFeatures, error) {
	raw, errs := make([]features.RawFeatures, len(p.Paths)), make([]error, len(p.Paths))
	room := semaphore.NewWeighted(photoRoom())
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(workers, 1))
	for i, path := range p.Paths {
		if running.Err() != nil {
			break
		}
		group.Go(func() error {
			var held int64
			defer func() { room.Release(held) }()
			img, err := readPhoto(path, func(bytes int64) error {
				if err := room.Acquire(ctx, min(bytes, photoRoom())); err != nil {
					return err
				}
				held = min(bytes, photoRoom())
				return nil
			})
			if errs[i] = err; err != nil {
				return err
			}
			if raw[i] = features.MeasureImage(img); done != nil {
				done()
			}
			return nil
		})
	}
	if group.Wait() != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), cmp.Or(errs...))
	}
	return raw, nil
}

// Table returns the image table of the photos, given what Measure found. Each
// subfolder is a database.
func (p *PhotoFolder) Table(raw []features.RawFeatures, colourFloor float64) *dataset.ImageTable {
	names := features.ImageFeatureNames()
	rows := algos.NewMatrix(len(raw), len(names))
	for i := range raw {
		copy(rows.Row(i), raw[i].Normalised(colourFloor))
	}
	return &dataset.ImageTable{
		Images: p.Paths, Databases: p.Subfolders, Features: names, Summary: p.Summary,
		Corpus: &retrieval.Corpus{Features: rows, Database: p.Subfolder, Databases: len(p.Subfolders)},
	}
}
