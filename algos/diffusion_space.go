package algos

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// The constants of the diffused space, chosen on seeds from 1000 up.
const (
	logOffset      = 0.1 // added before the logarithm, in units of the feature's mean non-zero value
	diffusionSteps = 4
	diffusionOwn   = 0.2  // share of its own features that an image keeps at each step
	noiseShrinkage = 0.02 // of the noise's covariance, towards a sphere
	// With more features than this, their correlations are ignored: they would
	// cost more than the search, and few traces could estimate them.
	mostCorrelated = 128
)

// diffusedSpace places images so that those which users access together lie
// close. It is learned once, from the training patterns alone:
//
//  1. Features are shares, so take their logarithms.
//  2. Diffuse them over the patterns. An image moves towards the mean of the
//     images that it was accessed with, which averages its noise away.
//  3. What the diffusion removed is noise. Whiten it, so that the directions in
//     which related images differ count least.
type diffusedSpace struct {
	offset    []float32   // of each feature
	whiten    [][]float32 // row f weighs the features that end with f
	lowest    []float32   // of each coordinate, before it was shifted to 0
	positions *Matrix
	links     []int32 // how many patterns hold each image with another

	all, linked *l1Table
}

func (m *MMM) learnSpace() *diffusedSpace {
	b := m.Features
	d := &diffusedSpace{offset: make([]float32, b.Cols), positions: NewMatrix(b.Rows, b.Cols), links: make([]int32, b.Rows)}
	sum, count := make([]float64, b.Cols), make([]uint32, b.Cols)
	for i := range b.Rows {
		for f, v := range b.Row(i) {
			sum[f] += float64(v)
			count[f] += min(math.Float32bits(v)<<1, 1)
		}
	}
	for f := range d.offset {
		d.offset[f] = float32(logOffset * sum[f] / float64(max(1, count[f])))
	}
	for i := range b.Rows {
		d.logarithm(d.positions.Row(i), b.Row(i))
	}
	patterns := slices.DeleteFunc(slices.Clone(m.Trace), func(p Pattern) bool { return len(p.Images) < 2 })
	for _, p := range patterns {
		for _, i := range p.Images {
			d.links[i]++
		}
	}
	d.whiten = whitening(d.diffuse(patterns))

	d.lowest = slices.Repeat([]float32{math.MaxFloat32}, b.Cols)
	for i := range b.Rows {
		row := d.positions.Row(i)
		d.whitenRow(row)
		for f, v := range row {
			if v < d.lowest[f] {
				d.lowest[f] = v
			}
		}
	}
	for i := range b.Rows {
		addScaled(d.positions.Row(i), -1, d.lowest)
	}
	linked := newShelf(m.Corpus, slices.DeleteFunc(slices.Clone(m.all.image), func(i int32) bool { return i < 0 || d.links[i] == 0 }))
	d.all, d.linked = newL1Table(&m.all, d.positions), newL1Table(&linked, d.positions)
	return d
}

// logarithm gives log2(1 + feature/offset), drawn straight between powers of 2.
// That is what the bits of a float32 hold, so it is quick and the same on every
// machine.
func (d *diffusedSpace) logarithm(out, features []float32) {
	for f, v := range features {
		out[f] = float32(int32(math.Float32bits(v+d.offset[f])-math.Float32bits(d.offset[f]))) / (1 << 23)
	}
}

// diffuse moves the linked images, and returns how far each has moved.
func (d *diffusedSpace) diffuse(patterns []Pattern) *Matrix {
	y := d.positions
	var linked []int
	for i, links := range d.links {
		if links > 0 {
			linked = append(linked, i)
		}
	}
	own, means := NewMatrix(len(linked), y.Cols), NewMatrix(len(patterns), y.Cols)
	for u, i := range linked {
		copy(own.Row(u), y.Row(i))
	}
	for range diffusionSteps {
		clear(means.Data)
		for k, p := range patterns {
			for _, i := range p.Images {
				addScaled(means.Row(k), 1/float32(len(p.Images)), y.Row(i))
			}
		}
		for u, i := range linked {
			clear(y.Row(i))
			addScaled(y.Row(i), diffusionOwn, own.Row(u))
		}
		for k, p := range patterns {
			for _, i := range p.Images {
				addScaled(y.Row(i), (1-diffusionOwn)/float32(d.links[i]), means.Row(k))
			}
		}
	}
	for u, i := range linked {
		addScaled(own.Row(u), -1, y.Row(i))
	}
	return own
}

// whitening returns the rows of the inverse Cholesky factor of the noise's
// covariance. The fewer the rows of noise, the more that is shrunk to a sphere.
func whitening(noise *Matrix) [][]float32 {
	n, whiten := noise.Cols, make([][]float32, noise.Cols)
	moments, samples, spread := make([][]float32, n), 0.0, 0.0
	for f := range moments {
		if moments[f] = make([]float32, 1); n <= mostCorrelated {
			moments[f] = make([]float32, f+1)
		}
	}
	for i := 0; i < noise.Rows; i += noise.Rows/(256*n) + 1 { // 128 samples a feature are plenty
		row := noise.Row(i)
		for f, moment := range moments {
			addScaled(moment, row[f], row[f+1-len(moment):f+1])
		}
		samples++
	}
	for _, moment := range moments {
		spread += float64(moment[len(moment)-1])
	}
	if spread < 1e-6*samples || samples == 0 {
		return slices.Repeat([][]float32{{1}}, n) // no noise to learn from
	}
	sphere := spread / float64(n) * (noiseShrinkage + float64(min(n, mostCorrelated))/samples)
	if n > mostCorrelated {
		for f, moment := range moments {
			whiten[f] = []float32{float32(math.Sqrt(samples / (float64(moment[0]) + sphere)))}
		}
		return whiten
	}
	covariance := mat.NewSymDense(n, nil)
	for f, moment := range moments {
		for g, v := range moment {
			covariance.SetSym(f, g, float64(v)/samples)
		}
		covariance.SetSym(f, f, (float64(moment[f])+sphere)/samples)
	}
	// The sphere keeps the covariance well conditioned, so neither step can fail.
	var factor mat.Cholesky
	var inverse mat.TriDense
	factor.Factorize(covariance)
	_ = inverse.InverseTri(factor.RawU())
	for f := range whiten {
		for g := range f + 1 {
			whiten[f] = append(whiten[f], float32(inverse.At(g, f)))
		}
	}
	return whiten
}

func (d *diffusedSpace) whitenRow(row []float32) {
	for f, weights := range slices.Backward(d.whiten) {
		var sum float32
		for g, v := range row[f+1-len(weights) : f+1] {
			sum += float32(weights[g] * v)
		}
		row[f] = sum
	}
}

// place returns a copy of the query's position.
func (d *diffusedSpace) place(q ImageQuery) []float32 {
	if q.Image >= 0 {
		return slices.Clone(d.positions.Row(q.Image))
	}
	position := make([]float32, len(q.Features))
	d.logarithm(position, q.Features)
	d.whitenRow(position)
	addScaled(position, -1, d.lowest)
	return position
}

func addScaled(sum []float32, weight float32, row []float32) {
	for f, v := range row[:len(sum)] {
		sum[f] += float32(weight * v)
	}
}
