package photos

import (
	"context"
	"maps"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/internal/cache"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// measured is what the cache holds of one photo, under its path below the folder.
type measured struct {
	Stamp    cache.Stamp
	Features features.RawFeatures
}

// UserCache returns a file for PhotoFolder.Cache in the user's cache directory, or
// "" if there is no such directory.
func UserCache(folder string) string { return cache.Path("photos", folder) }

// photoRoom bounds the bytes of the photos that all workers hold together. A
// larger photo is decoded alone.
func photoRoom() int64 { return min(1600<<20, machine.Memory()/3) }

// UnreadableError names each file of a folder that could not be measured.
type UnreadableError []error

func (e UnreadableError) Error() string {
	lines := []string{delimited.Count(len(e), "file") + " could not be read:"}
	for _, err := range e {
		lines = append(lines, err.Error())
	}
	return strings.Join(lines, "\n  ")
}

// Measure returns the features of each photo, using up to the given number of
// workers. Any of them calls done, unless it is nil, after each photo.
//
// Photos that cannot be read are taken out of p. Measure then returns the features
// of the others, and an UnreadableError.
func (p *PhotoFolder) Measure(ctx context.Context, workers int, done func()) ([]features.RawFeatures, error) {
	old := cache.Load[map[string]measured](p.Cache)
	photos, errs := make([]measured, len(p.Paths)), make([]error, len(p.Paths))
	room := semaphore.NewWeighted(photoRoom())
	var group errgroup.Group
	group.SetLimit(max(workers, 1))
	for i, path := range p.Paths {
		group.Go(func() error {
			// The stamp comes first, so that a change while reading shows next time.
			stamp := cache.StampOf(path)
			photos[i] = old[p.below(path)]
			if stamp != photos[i].Stamp || stamp == (cache.Stamp{}) {
				photos[i].Stamp = stamp
				photos[i].Features, errs[i] = measurePhoto(ctx, path, room)
			}
			if done != nil {
				done()
			}
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs

	fresh := map[string]measured{}
	var raw []features.RawFeatures
	var paths, folders []string
	unreadable := UnreadableError(p.unreadable)
	p.Reused = 0
	for i, path := range p.Paths {
		if errs[i] != nil {
			unreadable = append(unreadable, errs[i])
			continue
		}
		if photos[i] == old[p.below(path)] {
			p.Reused++
		}
		fresh[p.below(path)] = photos[i]
		raw, paths, folders = append(raw, photos[i].Features), append(paths, path), append(folders, p.Subfolders[p.Subfolder[i]])
	}
	if !maps.Equal(old, fresh) {
		cache.Save(p.Cache, fresh)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if unreadable == nil {
		return raw, nil
	}
	p.setPhotos(paths, folders)
	return raw, unreadable
}

// below returns a photo's path from the folder, which does not depend on how that
// was typed.
func (p *PhotoFolder) below(path string) string {
	return strings.TrimPrefix(path, filepath.ToSlash(filepath.Clean(p.folder))+"/")
}

func measurePhoto(ctx context.Context, path string, room *semaphore.Weighted) (raw features.RawFeatures, err error) {
	if ctx.Err() != nil {
		return raw, ctx.Err()
	}
	var held int64
	defer func() { room.Release(held) }()
	img, err := readPhoto(path, func(bytes int64) error {
		if err := room.Acquire(ctx, min(bytes, photoRoom())); err != nil {
			return err
		}
		held = min(bytes, photoRoom())
		return nil
	})
	if err != nil {
		return raw, err
	}
	return features.MeasureImage(img), nil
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
