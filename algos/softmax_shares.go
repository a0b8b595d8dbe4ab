package algos

import (
	"math"
	"slices"
)

// softmaxInPlace turns logarithms of weights into shares that sum to 1, and
// returns the logarithm of the weights' sum.
func softmaxInPlace(logs []float64) float64 {
	top, total := slices.Max(logs), 0.0
	for c, l := range logs {
		logs[c] = 0
		if l-top > -36 { // any less is lost in the sum
			logs[c] = quickExp(l - top)
			total += logs[c]
		}
	}
	scale := 1 / total
	for c := range logs {
		logs[c] *= scale
	}
	return top + math.Log(total)
}

// quickExp returns e^x for x from −700 to 0, within a relative 2e-7. It takes a
// third of the time of math.Exp, in which a sampler would otherwise live.
func quickExp(x float64) float64 {
	n := int64(float64(x*math.Log2E) - 0.5)
	r := x - float64(float64(n)*math.Ln2) // within ±ln(2)/2
	r2 := r * r
	series := 1 + r + float64(r2*(1./2+float64(r*(1./6))+float64(r2*(1./24+float64(r*(1./120))+float64(r2*(1./720))))))
	return series * math.Float64frombits(uint64(n+1023)<<52)
}
