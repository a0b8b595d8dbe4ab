// Package pixels reads the rows of any image as 8-bit RGB, upright and without
// copying the image.
package pixels

import (
	"image"
	"image/color"
)

// RGB is a pixel without its alpha.
type RGB struct{ R, G, B uint8 }

// turned is a view of an image that is stored mirrored or on its side.
type turned struct {
	image.Image
	size                 image.Point
	origin, right, below image.Point // the top left pixel, and the steps from it, as stored
}

// Upright returns a view of img as it should be seen, given its EXIF
// orientation from 1 to 8. Any other value leaves it as it is.
func Upright(img image.Image, orientation int) image.Image {
	if orientation < 2 || orientation > 8 {
		return img
	}
	b := img.Bounds()
	t := &turned{Image: img, size: b.Size(), origin: b.Min, right: image.Pt(1, 0), below: image.Pt(0, 1)}
	switch orientation {
	case 2, 3, 7, 8:
		t.origin.X, t.right.X = b.Max.X-1, -1
	}
	switch orientation {
	case 3, 4, 6, 7:
		t.origin.Y, t.below.Y = b.Max.Y-1, -1
	}
	if orientation >= 5 {
		t.size, t.right, t.below = image.Pt(b.Dy(), b.Dx()), t.below, t.right
	}
	return t
}

func (t *turned) Bounds() image.Rectangle { return image.Rectangle{Max: t.size} }

func (t *turned) At(x, y int) color.Color {
	p := t.origin.Add(t.right.Mul(x)).Add(t.below.Mul(y))
	return t.Image.At(p.X, p.Y)
}

// Row fills row, which is as long as img is wide, with the yth row from the top.
func Row(row []RGB, img image.Image, y int) {
	if t, ok := img.(*turned); ok {
		line(row, t.Image, t.origin.Add(t.below.Mul(y)), t.right)
	} else {
		line(row, img, img.Bounds().Min.Add(image.Pt(0, y)), image.Pt(1, 0))
	}
}

// line reads the pixels at p, p + step and so on. Of 16 bits it keeps the upper 8.
func line(row []RGB, img image.Image, p, step image.Point) {
	// packed reads pixels of size bytes, whose channels lie gap bytes apart.
	packed := func(pix []uint8, at, stride, size, gap int) {
		for i := range row {
			row[i] = RGB{pix[at], pix[at+gap], pix[at+2*gap]}
			at += step.X*size + step.Y*stride
		}
	}
	// premultiplied is packed for pixels that are scaled by their alpha, which
	// nearly all leave as they are.
	premultiplied := func(pix []uint8, at, stride, size, gap int) {
		packed(pix, at, stride, size, gap)
		for i := range row {
			if pix[at+3*gap] != 0xff {
				row[i] = straight(img.At(p.X+i*step.X, p.Y+i*step.Y))
			}
			at += step.X*size + step.Y*stride
		}
	}
	switch m := img.(type) {
	case *image.YCbCr:
		lineYCbCr(row, m, p, step)
	case *image.NYCbCrA:
		lineYCbCr(row, &m.YCbCr, p, step)
	case *image.Gray:
		packed(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 1, 0)
	case *image.Gray16:
		packed(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 2, 0)
	case *image.NRGBA:
		packed(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 4, 1)
	case *image.NRGBA64:
		packed(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 8, 2)
	case *image.RGBA:
		premultiplied(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 4, 1)
	case *image.RGBA64:
		premultiplied(m.Pix, m.PixOffset(p.X, p.Y), m.Stride, 8, 2)
	case *image.CMYK:
		for i := range row {
			c := m.CMYKAt(p.X, p.Y)
			row[i].R, row[i].G, row[i].B = color.CMYKToRGB(c.C, c.M, c.Y, c.K)
			p = p.Add(step)
		}
	case *image.Paletted:
		var palette [256]RGB // an index past the palette is black
		for i, c := range m.Palette[:min(len(m.Palette), len(palette))] {
			palette[i] = straight(c)
		}
		for i := range row {
			row[i], p = palette[m.ColorIndexAt(p.X, p.Y)], p.Add(step)
		}
	default:
		for i := range row {
			row[i], p = straight(img.At(p.X, p.Y)), p.Add(step)
		}
	}
}

func straight(c color.Color) RGB {
	n := color.NRGBAModel.Convert(c).(color.NRGBA)
	return RGB{n.R, n.G, n.B}
}

// chromaShifts gives log2 of the pixels that share a chroma sample.
var chromaShifts = map[image.YCbCrSubsampleRatio]image.Point{
	image.YCbCrSubsampleRatio444: {0, 0}, image.YCbCrSubsampleRatio422: {1, 0},
	image.YCbCrSubsampleRatio420: {1, 1}, image.YCbCrSubsampleRatio440: {0, 1},
	image.YCbCrSubsampleRatio411: {2, 0}, image.YCbCrSubsampleRatio410: {2, 1},
}

func lineYCbCr(row []RGB, m *image.YCbCr, p, step image.Point) {
	shift, known := chromaShifts[m.SubsampleRatio]
	if !known || m.Rect.Min != (image.Point{}) {
		for i := range row {
			c := m.YCbCrAt(p.X, p.Y)
			row[i], p = fromYCbCr(c.Y, c.Cb, c.Cr), p.Add(step)
		}
		return
	}
	// Only one coordinate, t, changes along a line.
	t, dt, by, yStride, cStride := p.X, step.X, uint(shift.X), 1, 1
	p.X = 0
	if dt == 0 {
		p, t, dt, by, yStride, cStride = image.Pt(t, 0), p.Y, step.Y, uint(shift.Y), m.YStride, m.CStride
	}
	chroma := m.COffset(p.X, p.Y)
	y, cb, cr := m.Y[m.YOffset(p.X, p.Y):], m.Cb[chroma:], m.Cr[chroma:]
	for i := range row {
		c := t >> (by & 3) * cStride
		row[i] = fromYCbCr(y[t*yStride], cb[c], cr[c])
		t += dt
	}
}

// fromYCbCr equals color.YCbCrToRGB, in a form that the compiler inlines.
func fromYCbCr(y, cb, cr uint8) RGB {
	l, b, r := int32(y)*0x10101, int32(cb)-128, int32(cr)-128
	return RGB{clamp(l + 91881*r), clamp(l - 22554*b - 46802*r), clamp(l + 116130*b)}
}

func clamp(x int32) uint8 { return uint8(min(max(x>>16, 0), 255)) }
