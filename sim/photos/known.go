package photos

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Known returns the row of a table that is the photo in a file, however the file
// is named. ids are the table's, and tablePath is where it lies.
//
// An id is a path from the directory in which the table was made, and that is not
// recorded. It is taken to be the present one or the table's. Failing both, a row
// is the photo if its id is the end of the file's path and sameFeatures agrees.
func Known(file, tablePath string, ids []string, sameFeatures func(row int) bool) (row int, known bool) {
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
