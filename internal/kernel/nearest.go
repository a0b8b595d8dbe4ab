package kernel

import "math"

// These routines take one value for each row of a block, and the block's length
// must be a multiple of Lanes.

// Affine turns the dot products of rows with one centre into distances:
// dst[i] = max(0, scale·dots[i]·scales[i] + bias + biases[i]). dst may be dots.
func Affine(dst, dots, scales, biases []float32, scale, bias float32) {
	n := len(dst)
	need(n%Lanes == 0)
	affine(dst, dots[:n], scales[:n], biases[:n], scale, bias)
}

func affineGo(dst, dots, scales, biases []float32, scale, bias float32) {
	for i := range dst {
		dst[i] = positive(float32(scale*dots[i]*scales[i]) + (bias + biases[i]))
	}
}

// positive is max(0, x), and 0 for NaN.
func positive(x float32) float32 {
	if x > 0 {
		return x
	}
	return 0
}

// Nearest finds each row's nearest of k centres, the first in a tie, and its
// two least distances. Row i is dist[c·len(labels) + i] from centre c.
func Nearest(labels []int32, best, second, dist []float32, k int) {
	n := len(labels)
	need(n%Lanes == 0)
	nearest(labels, best[:n], second[:n], dist[:k*n], k)
}

func nearestGo(labels []int32, best, second, dist []float32, k int) {
	for i := range labels {
		label, low, next := 0, float32(math.Inf(1)), float32(math.Inf(1))
		for c := range k {
			if d := dist[c*len(labels)+i]; d < low {
				label, low, next = c, d, low
			} else if d < next {
				next = d
			}
		}
		labels[i], best[i], second[i] = int32(label), low, next
	}
}

// MinSums sets sums[l] to the sum of min(near[i], dist[i]) where i%Lanes is l.
func MinSums(sums *[Lanes]float32, near, dist []float32) {
	need(len(near)%Lanes == 0)
	minSums(sums, near, dist[:len(near)])
}

func minSumsGo(sums *[Lanes]float32, near, dist []float32) {
	clear(sums[:])
	for i, d := range dist {
		sums[i%Lanes] += min(near[i], d)
	}
}

// Closer sets near[i] to dist[i], and labels[i] to label, wherever dist[i] is less.
func Closer(labels []int32, near, dist []float32, label int32) {
	n := len(near)
	need(n%Lanes == 0)
	closer(labels[:n], near, dist[:n], label)
}

func closerGo(labels []int32, near, dist []float32, label int32) {
	for i, d := range dist {
		if d < near[i] {
			labels[i], near[i] = label, d
		}
	}
}
