package pixels

import (
	"image"
	"image/color/palette"
	"math/rand/v2"
	"testing"
)

// Each fast path must agree with the image's own At, in every orientation.
func TestRowsAgreeWithAt(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(planes ...[]uint8) {
		for _, plane := range planes {
			_, _ = random.Read(plane)
		}
	}
	var images []image.Image
	for _, r := range []image.Rectangle{image.Rect(0, 0, 9, 7), image.Rect(3, 1, 8, 6), image.Rect(0, 0, 1, 1)} {
		grey, grey16, cmyk := image.NewGray(r), image.NewGray16(r), image.NewCMYK(r)
		rgba, rgba64, nrgba, nrgba64 := image.NewRGBA(r), image.NewRGBA64(r), image.NewNRGBA(r), image.NewNRGBA64(r)
		paletted, alpha := image.NewPaletted(r, palette.Plan9), image.NewAlpha(r)
		noise(grey.Pix, grey16.Pix, cmyk.Pix, rgba.Pix, rgba64.Pix, nrgba.Pix, nrgba64.Pix, paletted.Pix, alpha.Pix)
		for i := 0; i < len(nrgba64.Pix); i += 8 {
			nrgba64.Pix[i+6], nrgba64.Pix[i+7], rgba64.Pix[i+6], rgba64.Pix[i+7] = 255, 255, 255, 255
			rgba.Pix[i/2+3] |= uint8(255 * (i / 8 % 2))
		}
		images = append(images, grey, grey16, cmyk, rgba, rgba64, nrgba, nrgba64, paletted, alpha)
		for ratio := range chromaShifts {
			m := image.NewYCbCr(r, ratio)
			noise(m.Y, m.Cb, m.Cr)
			images = append(images, m)
		}
	}
	for _, stored := range images {
		for orientation := 1; orientation <= 8; orientation++ {
			img := Upright(stored, orientation)
			b := img.Bounds()
			row := make([]RGB, b.Dx())
			for y := range b.Dy() {
				Row(row, img, y)
				for x, got := range row {
					if want := straight(img.At(b.Min.X+x, b.Min.Y+y)); got != want {
						t.Fatalf("%T %v, orientation %d, at %d,%d: got %v, want %v", stored, stored.Bounds(), orientation, x, y, got, want)
					}
				}
			}
		}
	}
}
