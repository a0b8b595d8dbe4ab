package figure

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math"
	"slices"

	"git.sr.ht/~sbinet/gg"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgimg"
)

// A PNG has the 300 dots an inch that print needs, unless that would pass maxPixels.
const (
	printDPI  = 300
	maxPixels = 6e6
)

func (f *Figure) writePNG(w io.Writer) error {
	s := f.sheet
	dpi := int(min(printDPI, 72*math.Sqrt(maxPixels/(s.width*s.height).Points())))
	img := image.NewRGBA(image.Rect(0, 0, int(s.width.Dots(float64(dpi))), int(s.height.Dots(float64(dpi)))))
	context := gg.NewContextForRGBA(img)
	context.SetLineCapButt()
	context.InvertY()
	s.draw(outlined{vgimg.NewWith(vgimg.UseImageWithContext(img, context), vgimg.UseDPI(dpi))})

	var encoded bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, paletted(img)); err != nil {
		return err
	}
	// After the header, a pHYs chunk gives the size on paper (PNG specification, 11.3.5.3).
	const header = 33
	perMetre := uint32(math.Round(float64(dpi) / 0.0254))
	size := append(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, perMetre), perMetre), 1)
	chunks := slices.Concat(pngChunk("pHYs", size), pngChunk("tEXt", []byte("Software\x00"+mark(f.Name))))
	_, err := w.Write(slices.Insert(encoded.Bytes(), header, chunks...))
	return err
}

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

// outlined fills each text's outlines as one path. vgimg would resample a bitmap
// of each glyph, which is slower and blurs it.
type outlined struct{ *vgimg.Canvas }

func (c outlined) FillString(face font.Face, at vg.Point, text string) {
	var buffer sfnt.Buffer
	var path vg.Path
	var previous sfnt.GlyphIndex
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	unit := face.Font.Size / vg.Length(em)
	place := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: at.X + vg.Length(p.X)*unit, Y: at.Y - vg.Length(p.Y)*unit}
	}
	// The font is built in, so the only error is a pair without kerning, which gives 0.
	for _, r := range text {
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		kern, _ := face.Face.Kern(&buffer, previous, glyph, em, 0)
		at.X += vg.Length(kern) * unit
		segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil)
		for _, s := range segments {
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				path.Move(place(s.Args[0]))
			case sfnt.SegmentOpLineTo:
				path.Line(place(s.Args[0]))
			default: // TrueType's curves are quadratic
				path.QuadTo(place(s.Args[0]), place(s.Args[1]))
			}
		}
		advance, _ := face.Face.GlyphAdvance(&buffer, glyph, em, 0)
		at.X, previous = at.X+vg.Length(advance)*unit, glyph
	}
	c.Fill(path)
}

// paletted returns img in its 256 commonest colours, told apart by five bits a
// channel. A figure has few colours, and this makes its PNG several times
// smaller and quicker to encode.
func paletted(img *image.RGBA) *image.Paletted {
	const white, blank = 1<<15 - 1, math.MaxUint64
	type bin struct{ count, r, g, b int }
	bins := make([]bin, white+1)
	// eachInked skips the blank paper two pixels at a time.
	eachInked := func(do func(pixel, bin int, rgb []byte)) {
		for i := 0; i < len(img.Pix); i += 4 {
			for i+8 < len(img.Pix) && binary.LittleEndian.Uint64(img.Pix[i:]) == blank {
				i += 8
			}
			p := img.Pix[i : i+3]
			if at := int(p[0]>>3)<<10 | int(p[1]>>3)<<5 | int(p[2]>>3); at != white {
				do(i/4, at, p)
			}
		}
	}
	var used []int
	eachInked(func(_, at int, p []byte) {
		b := &bins[at]
		if b.count == 0 {
			used = append(used, at)
		}
		b.count, b.r, b.g, b.b = b.count+1, b.r+int(p[0]), b.g+int(p[1]), b.b+int(p[2])
	})
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(bins[b].count, bins[a].count) })

	palette, index := color.Palette{color.White}, make([]uint8, len(bins))
	for _, at := range used {
		b := bins[at]
		mean := color.RGBA{R: uint8(b.r / b.count), G: uint8(b.g / b.count), B: uint8(b.b / b.count), A: 255}
		if len(palette) < 256 {
			index[at], palette = uint8(len(palette)), append(palette, mean)
		} else {
			index[at] = uint8(palette.Index(mean))
		}
	}
	out := image.NewPaletted(img.Rect, palette)
	eachInked(func(pixel, at int, _ []byte) { out.Pix[pixel] = index[at] })
	return out
}
