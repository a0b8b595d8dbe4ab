package dataset

import (
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

func TestWhatDoesNotFitInMemoryIsRefused(t *testing.T) {
	ratings := filetest.Saved(t, "user,item,rating\n"+strings.Repeat("u,i,1\n", 2<<20))
	defer func(memory func() int64) { machine.Memory = memory }(machine.Memory)
	machine.Memory = func() int64 { return 4 << 20 }

	_, err := ReadRatings(ratings, RatingsOptions{})
	filetest.WantError(t, "ratings", err, "f.csv, line...too large for...memory")
}
