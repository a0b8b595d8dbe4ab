//go:build !arm64

package kernel

// productNEON lets Product compile where its NEON branch cannot be taken.
var productNEON = productGo
