package photos

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// rowOfFile returns the row of a table that is the photo in a file, however the file
// is named. ids are the table's, and tablePath is where it lies.
//
// An id is a path from the directory in which the table was made, and that is not
// recorded. It is taken to be the present one or the table's. Failing both, a row
// is the photo if its id is the end of the file's path and sameFeatures agrees.
func rowOfFile(file, tablePath string, ids []string, sameFeatures func(row int) bool) (row int, known bool) {
	info, err := os.Stat(file)
	if err != nil {
		return 0, false
	}
	absolute, _ := filepath.Abs(file) // a failure here only leaves a path empty
	target, _ := filepath.EvalSymlinks(absolute)
	paths := []string{norm.NFC.String(filepath.ToSlash(absolute)), norm.NFC.String(filepath.ToSlash(target))}
	var endings []int
	for row, id := range ids {
		name := norm.NFC.String(path.Base(id))
		if !slices.ContainsFunc(paths, func(p string) bool { return strings.EqualFold(path.Base(p), name) }) {
			continue
		}
		for _, place := range []string{id, filepath.Join(filepath.Dir(tablePath), id)} {
			if other, err := os.Stat(place); err == nil && os.SameFile(info, other) {
				return row, true
			}
		}
		ending := "/" + strings.TrimLeft(norm.NFC.String(id), "./")
		if slices.ContainsFunc(paths, func(p string) bool { return strings.HasSuffix(p, ending) }) {
			endings = append(endings, row)
		}
	}
	slices.SortStableFunc(endings, func(a, b int) int { return len(ids[b]) - len(ids[a]) })
	if i := slices.IndexFunc(endings, sameFeatures); i >= 0 {
		return endings[i], true
	}
	return 0, false
}

// Find returns the row of a table that a name stands for, as an id or as the path
// of a photo, and its features. For a new photo the row is -1, and the features are
// measured with the given colour floor. tablePath is where the table lies.
func Find(name string, table *dataset.ImageTable, tablePath string, colourFloor float64) (row int, measured []float32, err error) {
	for _, id := range []string{name, norm.NFC.String(filepath.ToSlash(filepath.Clean(name)))} {
		if row := slices.Index(table.Images, id); row >= 0 {
			return row, table.Corpus.Features.Row(row), nil
		}
	}
	if _, err := os.Stat(name); err != nil {
		return -1, nil, fmt.Errorf("%.200q is neither an image of %s nor a file; %s", name, tablePath, suggest.Hint(name, table.Images))
	}
	measure := sync.OnceValues(func() ([]float32, error) {
		if !slices.EqualFunc(table.Features, features.ImageFeatureNames(), strings.EqualFold) {
			return nil, fmt.Errorf("%s is not in %s, and a new photo needs a table with the columns that cbirlab features writes", name, tablePath)
		}
		photo, err := ReadPhoto(name)
		if err != nil {
			return nil, err
		}
		return features.MeasureImage(photo).Normalised(colourFloor), nil
	})
	// Features of the user's own cannot be measured here, so the path alone then decides.
	row, known := rowOfFile(name, tablePath, table.Images, func(row int) bool {
		measured, err := measure()
		return err != nil || slices.EqualFunc(measured, table.Corpus.Features.Row(row), func(a, b float32) bool { return max(a-b, b-a) < 1e-4 })
	})
	if known {
		return row, table.Corpus.Features.Row(row), nil
	}
	measured, err = measure()
	return -1, measured, err
}
