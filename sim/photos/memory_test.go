package photos

import (
	"image"
	"path/filepath"
	"testing"

	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/internal/filetest"
)

func TestWhatDoesNotFitInMemoryIsRefused(t *testing.T) {
	folder := photoFolder(t, map[string][]byte{"a.png": photoBytes(t, ".png", image.NewGray(image.Rect(0, 0, 1000, 1000)))})
	defer func(memory func() int64) { machine.Memory = memory }(machine.Memory)
	machine.Memory = func() int64 { return 4 << 20 }

	_, err := ReadPhoto(filepath.Join(folder, "a.png"))
	filetest.WantError(t, "photo", err, "a.png has 1000 by 1000 pixels and needs about 0.01 GB of memory")
}
