package dataset

import (
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/machine"
)

func TestWhatDoesNotFitInMemoryIsRefused(t *testing.T) {
	ratings := saved(t, "user,item,rating\n"+strings.Repeat("u,i,1\n", 2<<20))
	defer func(memory func() int64) { machine.Memory = memory }(machine.Memory)
	machine.Memory = func() int64 { return 4 << 20 }

	_, err := ReadRatings(ratings, RatingsOptions{})
	wantError(t, "ratings", err, "f.csv, line...too large for...memory")
}
