// Package photos finds, decodes and measures the photos in a folder.
package photos

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/gif" // these register their formats with package image
	_ "image/jpeg"
	_ "image/png"
	"io"
	"math"
	"os"

	"github.com/bep/imagemeta"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/pixels"
)

// The limits on a photo. The largest phone cameras give 200 million pixels.
const (
	maxPhotoPixels = 250_000_000
	maxPhotoSide   = 65_535
)

// ReadPhoto decodes a JPEG, PNG, GIF, WebP, TIFF or BMP file, whatever its name,
// and turns it upright by its EXIF orientation.
func ReadPhoto(path string) (image.Image, error) {
	return readPhoto(path, func(int64) error { return nil })
}

// readPhoto calls admit with the bytes that it needs before it decodes.
func readPhoto(path string, admit func(bytes int64) error) (img image.Image, err error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close() //nolint:errcheck // it is only read
	config, format, err := image.DecodeConfig(fromStart(f))
	if err != nil {
		return nil, undecodable(path, err)
	}
	size := int64(config.Width) * int64(config.Height)
	if size < 1 || size > maxPhotoPixels || max(config.Width, config.Height) > maxPhotoSide {
		return nil, fmt.Errorf("%s has %d by %d pixels; the limits are 1 to %d a side and %d million in all",
			path, config.Width, config.Height, maxPhotoSide, maxPhotoPixels/1_000_000)
	}
	needed := size * pixelBytes(config.ColorModel)
	if err := admit(needed); err != nil {
		return nil, err
	}
	if err := machine.Require(float64(needed)); err != nil {
		return nil, fmt.Errorf("%s has %d by %d pixels and %w", path, config.Width, config.Height, err)
	}
	if img, _, err = image.Decode(fromStart(f)); err != nil {
		return nil, undecodable(path, err)
	}
	if format == "webp" {
		widenWebP(img)
	}
	return pixels.Upright(img, exifOrientation(f, format)), nil
}

// pixelBytes returns the most memory that decoding takes for a pixel. A progressive
// JPEG holds 4 bytes for each channel beside the image, and an interlaced PNG or a
// TIFF in one strip holds the image twice.
func pixelBytes(model color.Model) int64 {
	switch model {
	case color.YCbCrModel, color.RGBA64Model, color.NRGBA64Model:
		return 16
	case color.CMYKModel:
		return 24
	}
	return 8
}

// fromStart returns a reader of f. With Peek and ReadAt both, the TIFF decoder
// gets it as it is, and need not hold the file in memory.
func fromStart(f *os.File) io.Reader {
	return struct {
		*bufio.Reader
		io.ReaderAt
	}{bufio.NewReaderSize(io.NewSectionReader(f, 0, math.MaxInt64), 1<<15), f}
}

func undecodable(path string, err error) error {
	if errors.Is(err, image.ErrFormat) {
		return fmt.Errorf("%s is not a JPEG, PNG, GIF, WebP, TIFF or BMP image", path)
	}
	return fmt.Errorf("%s is cut short, damaged or of a rare kind (%w); save it again or move it away", path, err)
}

var exifFormats = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "tiff": imagemeta.TIFF, "webp": imagemeta.WebP}

// exifOrientation returns 0 if the file states none. Like a viewer, it takes a
// photo whose metadata is damaged as it is stored.
func exifOrientation(f *os.File, format string) int {
	orientation := 0
	if kind, ok := exifFormats[format]; ok {
		_, _ = imagemeta.Decode(imagemeta.Options{
			R: f, ImageFormat: kind, Sources: imagemeta.EXIF,
			ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Tag == "Orientation" && tag.Namespace == "IFD0" },
			HandleTag: func(tag imagemeta.TagInfo) error {
				value, _ := tag.Value.(uint16)
				orientation = int(value)
				return imagemeta.ErrStopWalking
			},
		})
	}
	return orientation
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
