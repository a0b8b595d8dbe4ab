package claims

import (
	"math"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

// series is one metric in one cell, with what a check must know about it.
type series struct {
	table.Sample
	largest    float64 // of its absolute values
	found      bool    // the method has the metric there, or has not run
	incomplete bool    // a run is missing or failed
	sparse     bool    // the metric is undefined in most repeats
}

// seriesCache reads each series of a table once, however many checks use it.
type seriesCache struct {
	*table.Table
	known map[seriesKey]*series
}

type seriesKey struct {
	config.Cell
	metric int
}

func (t *seriesCache) series(cell config.Cell, metric int) *series {
	key := seriesKey{cell, metric}
	if s := t.known[key]; s != nil {
		return s
	}
	read := t.Get(cell, metric)
	s := &series{Sample: read.Sample, incomplete: read.Unfinished > 0, found: read.Unfinished == len(read.Values) || t.Reports(cell, metric)}
	undefined := -read.Unfinished
	for _, x := range read.Values {
		if math.IsNaN(x) {
			undefined++
		} else {
			s.largest = max(s.largest, math.Abs(x))
		}
	}
	s.sparse = 2*undefined > len(read.Values)
	t.known[key] = s
	return s
}
