package kernel

import (
	"math"
	"runtime"
)

// fma returns a·b + c, rounded once.
func fma(a, b, c float32) float32 {
	if runtime.GOARCH == "arm64" {
		return a*b + c // the compiler fuses this, as TestFMA confirms
	}
	return emulateFMA(a, b, c)
}

// emulateFMA works in float64, where the product is exact. Rounding the sum
// twice can go wrong only if the first rounding lands halfway between two
// float32, so a sum that may have is first rounded to odd.
func emulateFMA(a, b, c float32) float32 {
	p := float64(a) * float64(b)
	s := p + float64(c)
	bits := math.Float64bits(s)
	if bits&(1<<28-1) != 0 {
		return float32(s)
	}
	t := s - p
	switch lost := (p - (s - t)) + (float64(c) - t); {
	case lost*s > 0:
		bits++
	case lost*s < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}
