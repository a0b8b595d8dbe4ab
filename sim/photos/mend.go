package photos

import (
	"bytes"
	"errors"
	"image"
	"image/draw"
	"image/gif"
	"io"
	"math"
)

// Go's decoders read a few kinds of file differently from other tools. The
// functions here make them agree with Pillow.

// mendTIFF refuses the layouts that the decoder would misread, and turns round a
// fax whose 0 is black, which it takes for white.
func mendTIFF(img image.Image, t tags) error {
	fax := t["Compression"] == 3 || t["Compression"] == 4
	switch {
	case t["PlanarConfiguration"] == 2 && t["SamplesPerPixel"] > 1:
		return errors.New("tiff: each colour is stored apart")
	case t["FillOrder"] == 2 && !fax:
		return errors.New("tiff: the bits are stored in reverse")
	}
	if grey, ok := img.(*image.Gray); ok && fax && t["PhotometricInterpretation"] == 1 {
		for i, v := range grey.Pix {
			grey.Pix[i] = ^v
		}
	}
	return nil
}

// decodeGIF returns the first frame on the whole of its canvas. The decoder makes a
// transparent colour black, so the flag for it is cleared first.
func decodeGIF(f io.ReaderAt, canvas image.Rectangle) (image.Image, error) {
	flags, background := transparencyFlags(f)
	in := io.Reader(io.NewSectionReader(f, 0, math.MaxInt64))
	if flags > 0 {
		in = io.MultiReader(io.NewSectionReader(f, 0, flags), bytes.NewReader([]byte{0}), io.NewSectionReader(f, flags+1, math.MaxInt64))
	}
	img, err := gif.Decode(in)
	frame, ok := img.(*image.Paletted)
	if !ok || frame.Rect == canvas {
		return img, err
	}
	whole := image.NewRGBA(canvas)
	if int(background) < len(frame.Palette) {
		draw.Draw(whole, canvas, image.NewUniform(frame.Palette[background]), image.Point{}, draw.Src)
	}
	draw.Draw(whole, frame.Rect, frame, frame.Rect.Min, draw.Src)
	return whole, nil
}

// transparencyFlags returns where a GIF says that its first frame has a transparent
// colour, and which that is. Both are 0 if it has none.
func transparencyFlags(f io.ReaderAt) (place int64, colour uint8) {
	const extension, graphicControl = 0x21, 0xf9
	byteAt := func(at int64) byte {
		var b [1]byte
		_, _ = f.ReadAt(b[:], at) // the 0 that an error leaves ends both loops
		return b[0]
	}
	at := int64(13)
	if screen := byteAt(10); screen&0x80 != 0 {
		at += 6 << (screen & 7) // the global palette
	}
	for ; byteAt(at) == extension; at++ {
		if byteAt(at+1) == graphicControl && byteAt(at+3)&1 != 0 {
			return at + 3, byteAt(at + 6)
		}
		for at += 2; byteAt(at) != 0; {
			at += 1 + int64(byteAt(at))
		}
	}
	return 0, 0
}

// widenWebP mends the colours of a lossy WebP. Its luma runs from 16 to 235 and
// its chroma from 16 to 240 (ITU-R BT.601), but the decoder hands them to
// image.YCbCr, which means the full range of JPEG.
func widenWebP(img image.Image) {
	m, lossy := img.(*image.YCbCr)
	if withAlpha, ok := img.(*image.NYCbCrA); ok {
		m, lossy = &withAlpha.YCbCr, true
	}
	if !lossy {
		return
	}
	widen := func(plane []uint8, from, to, span float64) {
		var table [256]uint8
		for v := range table {
			table[v] = uint8(min(max(math.Round(to+(float64(v)-from)*255/span), 0), 255))
		}
		for i, v := range plane {
			plane[i] = table[v]
		}
	}
	widen(m.Y, 16, 0, 219)
	widen(m.Cb, 128, 128, 224)
	widen(m.Cr, 128, 128, 224)
}
