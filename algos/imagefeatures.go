package algos

import (
	"image"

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
	var counts [colourKeys]int
	rgb, keys, texture := make([]pixels.RGB, size.X), make([]uint8, size.X), newWaveletSums(size.X, size.Y)
	for y := range size.Y {
		pixels.Row(rgb, img, y)
		findColourKeys(keys, rgb)
		for _, key := range keys {
			counts[key%colourKeys]++
		}
		texture.add(rgb, y)
	}
	for key, n := range counts {
		raw[colourBins[key]] += float64(n)
	}
	for bin := range ImageColours {
		raw[bin] /= float64(size.X * size.Y)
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

// A pixel's key is its hue's sector of 15 degrees plus 4, or one of these.
const (
	blackKey = 29 + iota
	greyKey
	whiteKey
	colourKeys
)

// colourBins gives the bin of each key.
var colourBins = [colourKeys]uint8{
	11, 12, 12, 3, // sectors 20 to 23, which come out as -4 to -1
	3, 4, 4, 5, 5, 6, 6, 7, 7, 7, 8, 8, 8, 9, 9, 9, 9, 10, 10, 11, 11,
	blackKey: 0, greyKey: 1, whiteKey: 2,
}

// reciprocals holds 2^22/C rounded up: a product with it, shifted, divides by C
// exactly for all that findColourKeys divides.
var reciprocals = func() (table [256]int) {
	for c := 1; c < len(table); c++ {
		table[c] = (1<<22 + c - 1) / c
	}
	return table
}()

// findColourKeys gives each pixel's key. With M the largest channel and C the
// chroma, a pixel is black if its value M/255 is below 0.2; else grey, or white
// from a value of 0.8, if its saturation C/M is below 0.2; else its hue decides.
//
// On photos a branch is a coin toss, and the compiler avoids one only for values
// that index nothing. Hence excess, and the counting left to the caller.
func findColourKeys(keys []uint8, row []pixels.RGB) {
	for x, p := range row {
		r, g, b := int(p.R), int(p.G), int(p.B)
		lesser := r - excess(r, g)
		most := b + excess(r+g-lesser, b)
		chroma := most - lesser + excess(lesser, b)
		hue := r - g + 5*chroma // in sixths of the circle, plus one, times C
		if green := b - r + 3*chroma; g == most {
			hue = green
		}
		if red := g - b + chroma; r == most {
			hue = red
		}
		key := 4 * hue * reciprocals[uint8(chroma)] >> 22
		if pale := greyKey + (most+256-204)>>8; 5*chroma < most {
			key = pale
		}
		if most < 51 {
			key = blackKey
		}
		keys[x] = uint8(key)
	}
}

// excess is max(a-b, 0) without a branch.
func excess(a, b int) int { return (a - b) &^ ((a - b) >> 63) }
