package sim

import (
	"image"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/internal/machine"
)

func TestWhatDoesNotFitInMemoryIsRefused(t *testing.T) {
	ratings := saved(t, "user,item,rating\n"+strings.Repeat("u,i,1\n", 2<<20))
	photos := photoFolder(t, map[string][]byte{"a.png": photoBytes(t, ".png", image.NewGray(image.Rect(0, 0, 1000, 1000)))})
	defer func(memory func() int64) { machine.Memory = memory }(machine.Memory)
	machine.Memory = func() int64 { return 4 << 20 }

	_, err := ReadRatings(ratings, RatingsOptions{})
	wantError(t, "ratings", err, "f.csv, line...too large for...memory")
	_, err = ReadPhoto(filepath.Join(photos, "a.png"))
	wantError(t, "photo", err, "a.png has 1000 by 1000 pixels and needs about 0.01 GB of memory")
}
