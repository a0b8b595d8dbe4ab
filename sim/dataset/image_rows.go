package dataset

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/delimited"
)

// imageRows reads a column in which each image must stand once.
type imageRows struct {
	ids   []string // as they are spelt, since they may name files
	lines []int
}

// read adds the image of the current row.
func (m *imageRows) read(r *delimited.Reader, col int) {
	m.ids, m.lines = append(m.ids, strings.Clone(r.ID(col))), append(m.lines, r.Line)
	checkLimit(r, len(m.ids), maxIDs, "image")
	checkNotRounded(r, col, r.Cell(col))
}

// check returns an error if there are no images, or if one stands twice. Sorted
// hashes clear a million ids several times faster than a map does.
func (m *imageRows) check(r *delimited.Reader, col int) error {
	if r.Err() != nil || len(m.ids) == 0 {
		return r.ErrorAt(0, -1, "found no images")
	}
	seed, hashes := maphash.MakeSeed(), make([]uint64, len(m.ids))
	for i, id := range m.ids {
		hashes[i] = maphash.String(seed, composed(id))
	}
	slices.Sort(hashes)
	if len(slices.Compact(hashes)) == len(m.ids) {
		return nil
	}
	lines := map[string]int{}
	for i, id := range m.ids {
		if line, ok := lines[composed(id)]; ok {
			return r.ErrorAt(m.lines[i], col, "image %.80q is also on %s; give each image one row and an id of its own", id, r.Where(line))
		}
		lines[composed(id)] = m.lines[i]
	}
	return nil
}
