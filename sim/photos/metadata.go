package photos

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/bep/imagemeta"
)

// tags holds the EXIF or TIFF tags that say how a photo's pixels are meant. One
// that the file lacks is 0.
type tags map[string]uint16

var usedTags = []string{"Orientation", "Compression", "PhotometricInterpretation", "FillOrder", "PlanarConfiguration", "SamplesPerPixel"}

// readTags takes a photo whose metadata is damaged as it is stored, as a viewer does.
func readTags(f io.ReaderAt, format string) tags {
	found := tags{}
	options := imagemeta.Options{
		R: io.NewSectionReader(f, 0, math.MaxInt64), ImageFormat: imagemeta.TIFF, Sources: imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && slices.Contains(usedTags, tag.Tag) },
		HandleTag: func(tag imagemeta.TagInfo) error {
			found[tag.Tag], _ = tag.Value.(uint16)
			if format != "tiff" && tag.Tag == "Orientation" {
				return imagemeta.ErrStopWalking
			}
			return nil
		},
	}
	switch format {
	case "jpeg":
		options.ImageFormat = imagemeta.JPEG
	case "png", "webp":
		options.R = exifChunk(f, format)
	case "tiff":
	default:
		return found
	}
	_, _ = imagemeta.Decode(options)
	return found
}

// exifChunk returns the EXIF of a PNG or WebP file, which has the form of a TIFF
// file. It is empty if there is none. Many writers put JPEG's marker before it.
func exifChunk(f io.ReaderAt, format string) *io.SectionReader {
	at, marker := int64(8), []byte("Exif\x00\x00")
	if format == "webp" {
		at = 12
	}
	head := make([]byte, 8+len(marker))
	for {
		if _, err := f.ReadAt(head, at); err != nil {
			return io.NewSectionReader(f, 0, 0)
		}
		// A chunk of PNG ends in a checksum, and one of WebP at an even place.
		name, size, trailer := head[4:8], int64(binary.BigEndian.Uint32(head)), int64(4)
		if format == "webp" {
			name, size = head[:4], int64(binary.LittleEndian.Uint32(head[4:]))
			trailer = size % 2
		}
		if bytes.EqualFold(name, []byte("exif")) {
			if bytes.Equal(head[8:], marker) {
				at, size = at+int64(len(marker)), max(size-int64(len(marker)), 0)
			}
			return io.NewSectionReader(f, at+8, size)
		}
		at += 8 + size + trailer
	}
}
