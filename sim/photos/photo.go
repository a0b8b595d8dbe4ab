// Package photos finds, decodes and measures the photos in a folder.
package photos

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // these register their formats with package image
	_ "image/png"
	"io"
	"math"
	"os"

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
	if format == "gif" {
		img, err = decodeGIF(f, image.Rect(0, 0, config.Width, config.Height))
	} else {
		img, _, err = image.Decode(fromStart(f))
	}
	tags := readTags(f, format)
	if err == nil && format == "tiff" {
		err = mendTIFF(img, tags)
	}
	if err != nil {
		return nil, undecodable(path, err)
	}
	if format == "webp" {
		widenWebP(img)
	}
	return pixels.Upright(img, int(tags["Orientation"])), nil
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
