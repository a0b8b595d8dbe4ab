// Package features measures the colours and textures of a photo, as Shyu et al.
// (2004) name them.
package features

import (
	"image"
	"sync"

	"github.com/cbirlab/cbirlab/internal/pixels"
)

// ImageColours is how many of an image's features are colours; the other six
// are textures.
const ImageColours = 13

// DefaultColourFloor is the share below which a colour usually counts as absent.
const DefaultColourFloor = 0.05

// ImageFeatureNames names the 19 features of an image, in order.
func ImageFeatureNames() []string {
	return []string{
		"black", "grey", "white", "red", "red_yellow", "yellow", "yellow_green",
		"green", "green_blue", "blue", "blue_purple", "purple", "purple_red",
		"horizontal_mean", "horizontal_variance", "vertical_mean", "vertical_variance", "diagonal_mean", "diagonal_variance",
	}
}

// RawFeatures holds an image's share of pixels in each colour bin, and then the
// mean size and the variance of its wavelet coefficients in each direction.
// Shyu et al. (2004) name these features; every threshold is ours.
type RawFeatures [ImageColours + 6]float64

// MeasureImage returns the features of an image's 8-bit RGB pixels, ignoring
// alpha. It holds a few rows at a time. An empty image gives zeros.
func MeasureImage(img image.Image) RawFeatures {
	var raw RawFeatures
	size := img.Bounds().Size()
	if img.Bounds().Empty() {
		return raw
	}
	var counts [256]int
	rgb, bins, texture := make([]pixels.RGB, size.X), make([]uint8, size.X), newWaveletSums(size.X, size.Y)
	for y := range size.Y {
		pixels.Row(rgb, img, y)
		findColourBins(bins, rgb)
		for _, bin := range bins {
			counts[bin]++
		}
		texture.add(rgb, y)
	}
	for bin, n := range counts[:ImageColours] {
		raw[bin] = float64(n) / float64(size.X*size.Y)
	}
	copy(raw[ImageColours:], texture.features())
	return raw
}

// Normalised returns the image's row of a Corpus: colour shares below
// colourFloor become 0, as Eq. 7 expects some to be, and the row sums to 1.
func (f RawFeatures) Normalised(colourFloor float64) []float32 {
	sum := 0.0
	for i := range f {
		if i < ImageColours && f[i] < colourFloor {
			f[i] = 0
		}
		sum += f[i]
	}
	row := make([]float32, len(f))
	for i, x := range f {
		if x > 0 {
			row[i] = float32(x / sum)
		}
	}
	return row
}

// hue is what the differences R-G and G-B say of a pixel.
type hue struct {
	bin    uint8 // if the pixel is neither dark nor pale
	lead   uint8 // of the largest channel over G
	chroma uint16
}

// hues holds each hue at (R-G+256)*512 + G-B+256. A photo uses a small part of
// it, which stays in the cache.
var hues = sync.OnceValue(func() *[512 * 512]hue {
	sectorBins := [24]uint8{3, 4, 4, 5, 5, 6, 6, 7, 7, 7, 8, 8, 8, 9, 9, 9, 9, 10, 10, 11, 11, 12, 12, 3} // of 15° each
	table := new([512 * 512]hue)
	for i := range table {
		r, g, b := i/512-256, 0, 256-i%512
		most := max(r, g, b)
		c := most - min(r, g, b)
		if c == 0 || c > 255 {
			continue
		}
		angle := r - g + 4*c // in sixths of the circle, times c
		switch most {
		case r:
			angle = (g - b + 6*c) % (6 * c)
		case g:
			angle = b - r + 2*c
		}
		table[i] = hue{sectorBins[4*angle/c], uint8(most), uint16(c)}
	}
	return table
})

// findColourBins gives each pixel's bin. It is black if its HSV value is below
// 0.2; else grey, or white from a value of 0.8, if its saturation is below 0.2;
// else its hue decides.
//
// The processor cannot predict these choices on a photo. The compiler makes them
// without a branch only if the result is no index, so the caller does the counting.
func findColourBins(bins []uint8, row []pixels.RGB) {
	table := hues()
	for x, p := range row {
		r, g, b := int(p.R), int(p.G), int(p.B)
		h := &table[((r-g+256)*512+g-b+256)&(len(table)-1)]
		bin, most := int(h.bin), g+int(h.lead)
		pale := 1 + (most+256-204)>>8 // grey, or white from 204
		if 5*int(h.chroma) < most {
			bin = pale
		}
		if most < 51 {
			bin = 0
		}
		bins[x] = uint8(bin)
	}
}
