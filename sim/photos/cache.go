package photos

import (
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/cache"
)

// measured is what the cache holds of one photo, under its path below the folder.
type measured struct {
	Stamp    cache.Stamp
	Features features.RawFeatures
}

// UserCache returns a file for PhotoFolder.Cache in the user's cache directory, or
// "" if there is no such directory.
func UserCache(folder string) string { return cache.Path("photos", folder) }
