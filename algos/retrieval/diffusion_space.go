package retrieval

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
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
	offset    []float32   // of each feature; nil in a space of directions
	whiten    [][]float32 // row f weighs the features that end with f
	positions *algos.Matrix
	linked    []int32 // the images that share a pattern with another, in the order of the layout
}

// learnSpace takes all three steps, with the constants of the diffusion ranker.
func (m *MMM) learnSpace(b *shareRows) *diffusedSpace {
	d := logarithmSpace(b)
	d.learn(m, &b.layout, smoothing{diffusionSteps, diffusionOwn})
	return d
}

// logarithmSpace takes the first of the three steps.
func logarithmSpace(b *shareRows) *diffusedSpace {
	d := &diffusedSpace{offset: make([]float32, b.Cols), positions: algos.NewMatrix(b.Rows, b.Cols)}
	sum, count := make([]float64, b.Cols), make([]int, b.Cols)
	for i := range b.Rows {
		for f, v := range b.Row(i) {
			sum[f] += float64(v)
			count[f] += countIf(v != 0)
		}
	}
	for f := range d.offset {
		d.offset[f] = float32(logOffset * sum[f] / float64(max(1, count[f])))
	}
	for i := range b.Rows {
		d.logarithm(d.positions.Row(i), b.Row(i))
	}
	return d
}

// smoothing says how many steps features diffuse for, and what share of its own an
// image keeps at each.
type smoothing struct {
	steps int
	own   float32
}

// learn takes the other two steps.
func (d *diffusedSpace) learn(m *MMM, l *layout, by smoothing) {
	d.linked = slices.DeleteFunc(slices.Clone(l.image), func(i int32) bool { return m.links(int(i)) == 0 })
	d.whiten = whitening(diffuse(m, d.linked, d.positions, by))
	d.whitenRows(d.positions)
}

// logarithm approximates log2(1 + feature/offset). The bits of a float32, read as a
// whole number, are its logarithm interpolated linearly between powers of 2, so
// this is quick and the same on every machine.
func (d *diffusedSpace) logarithm(out, features []float32) {
	for f, v := range features {
		out[f] = float32(int32(math.Float32bits(v+d.offset[f])-math.Float32bits(d.offset[f]))) / (1 << 23)
	}
}

// links returns how many patterns hold an image with another.
func (m *MMM) links(image int) (n int) {
	for _, k := range m.holders(image) {
		if len(m.Trace[k].Images) > 1 {
			n++
		}
	}
	return n
}

// diffuse moves the rows of the linked images, and returns how far each has moved.
func diffuse(m *MMM, linked []int32, y *algos.Matrix, by smoothing) (noise *algos.Matrix) {
	// A step is two sparse products: each pattern takes the mean of its images, and
	// each image the mean of its patterns.
	toPatterns, toImages := newSparseRows(len(m.holder)), newSparseRows(len(m.holder))
	place, every := make([]int, y.Rows), upTo(max(len(linked), len(m.Trace)))
	for u, i := range linked {
		place[i] = u
		share := (1 - by.own) / float32(m.links(int(i)))
		for _, k := range m.holders(int(i)) {
			toImages.add(int(k), float64(share))
		}
		toImages.endRow()
	}
	for _, p := range m.Trace {
		if len(p.Images) > 1 { // the mean of a lone image is left at 0
			for _, i := range p.Images {
				toPatterns.add(place[i], 1/float64(len(p.Images)))
			}
		}
		toPatterns.endRow()
	}

	const lanes = kernel.Lanes // features that diffuse together
	noise = algos.NewMatrix(len(linked), y.Cols)
	own, moved, means := algos.NewMatrix(len(linked), lanes), algos.NewMatrix(len(linked), lanes), algos.NewMatrix(len(m.Trace), lanes)
	for f := 0; f < y.Cols && len(linked) > 0; f += lanes {
		for u, i := range linked {
			copy(own.Row(u), y.Row(int(i))[f:])
		}
		copy(moved.Data, own.Data)
		for range by.steps {
			toPatterns.Product(means.Data, every[:means.Rows], kernel.Panels{Depth: moved.Rows, Data: moved.Data})
			toImages.Product(moved.Data, every[:moved.Rows], kernel.Panels{Depth: means.Rows, Data: means.Data})
			kernel.AddScaled(moved.Data, own.Data, by.own)
		}
		kernel.AddScaled(own.Data, moved.Data, -1)
		for u, i := range linked {
			copy(y.Row(int(i))[f:], moved.Row(u))
			copy(noise.Row(u)[f:], own.Row(u))
		}
	}
	return noise
}

// whitening returns the rows of the inverse Cholesky factor of the noise's
// covariance. The fewer the rows of noise, the more that is shrunk to a sphere.
func whitening(noise *algos.Matrix) [][]float32 {
	n, whiten := noise.Cols, make([][]float32, noise.Cols)
	moments, samples, spread := make([][]float32, n), 0.0, 0.0
	for f := range moments {
		moments[f] = make([]float32, 1)
		if n <= mostCorrelated {
			moments[f] = make([]float32, f+1)
		}
	}
	for i := 0; i < noise.Rows; i += noise.Rows/(256*n) + 1 { // 128 to 256 samples for each feature are plenty
		row := noise.Row(i)
		for f, moment := range moments {
			kernel.AddScaled(moment, row[f+1-len(moment):f+1], row[f])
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

// whitenRows transposes a block of rows at a time, so that one vector instruction
// works on the same feature of many rows.
func (d *diffusedSpace) whitenRows(m *algos.Matrix) {
	block := min(m.Rows, 128)
	in, out := algos.NewMatrix(m.Cols, block), algos.NewMatrix(m.Cols, block)
	for first := 0; first < m.Rows; first += block {
		rows, n := m.Data[first*m.Cols:], min(block, m.Rows-first)
		kernel.Transpose(in.Data, block, rows, m.Cols, n, m.Cols)
		clear(out.Data)
		for f, weights := range d.whiten {
			for g, weight := range weights {
				kernel.AddScaled(out.Row(f), in.Row(f+1-len(weights)+g), weight)
			}
		}
		kernel.Transpose(rows, m.Cols, out.Data, block, m.Cols, n)
	}
}

// place returns a copy of the query's position.
func (d *diffusedSpace) place(q query) []float32 {
	if q.image >= 0 {
		return slices.Clone(d.positions.Row(q.image))
	}
	position := make([]float32, len(q.features))
	if d.offset == nil {
		addDirection(position, q.features)
	} else {
		d.logarithm(position, sharesOf(q.features))
	}
	d.whitenRows(&algos.Matrix{Rows: 1, Cols: len(position), Data: position})
	return position
}
