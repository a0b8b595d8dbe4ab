//go:build !arm64

package kernel

// overlapNEON lets Overlap compile where its NEON branch cannot be taken.
var overlapNEON = overlapGo
