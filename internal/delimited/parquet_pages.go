package delimited

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/cbirlab/cbirlab/internal/machine"
)

// The limits on one page of a Parquet file, the piece of a column that is unpacked
// at a time. Writers aim at 1 MiB.
const (
	maxPageBytes  = 256 << 20
	maxPageValues = 1 << 25
)

// checkPages applies the limits to the header of each page, since the library
// allocates whatever one announces.
func checkPages(in *io.SectionReader, meta *format.FileMetaData) error {
	var unpacked int64
	buffered := bufio.NewReader(nil)
	for _, group := range meta.RowGroups {
		var memory int64 // a page of each column is held at once
		for i := range group.Columns {
			chunk := &group.Columns[i].MetaData
			start := chunk.DataPageOffset
			if chunk.DictionaryPageOffset != 0 {
				start = chunk.DictionaryPageOffset
			}
			buffered.Reset(io.NewSectionReader(in, start, chunk.TotalCompressedSize))
			size, held, err := measurePages(buffered)
			if err != nil {
				return err
			}
			unpacked, memory = unpacked+size, memory+held
			if err := checkSize(in.Size(), unpacked, 0); err != nil {
				return err
			}
		}
		if err := machine.Require(float64(memory)); err != nil {
			return fmt.Errorf("unpacking the file %w; save it with smaller pages, or as CSV", err)
		}
	}
	return nil
}

// measurePages returns the least that a column's pages unpack to, and the most
// memory that reading them takes at one time.
func measurePages(chunk *bufio.Reader) (unpacked, held int64, err error) {
	decoder := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(chunk))
	var dictionary, largest int64
	for {
		if _, err := chunk.Peek(1); errors.Is(err, io.EOF) {
			return unpacked, dictionary + largest, nil
		}
		var page format.PageHeader
		if err = decoder.Decode(&page); err == nil {
			_, err = chunk.Discard(int(page.CompressedPageSize))
		}
		if err != nil {
			return 0, 0, fmt.Errorf("the Parquet file is damaged (%v)", err) //nolint:errorlint // an io.EOF here is not the table's end
		}
		size := int64(max(page.UncompressedPageSize, page.CompressedPageSize))
		values := int64(max(page.DataPageHeader.V.NumValues, page.DataPageHeaderV2.V.NumValues, page.DictionaryPageHeader.V.NumValues))
		if size > maxPageBytes || values > maxPageValues {
			return 0, 0, fmt.Errorf("a page of the file holds %d MiB and %s; the limits are %d MiB and %s",
				size>>20, Count(int(values), "value"), maxPageBytes>>20, Count(maxPageValues, "value"))
		}
		// A page is held packed, unpacked and decoded, and a row may be all of it.
		unpacked += max(size, values)
		if page.Type == format.DictionaryPage {
			dictionary += 3*size + 8*values
		} else {
			largest = max(largest, 3*size+64*values)
		}
	}
}

var errPageSize = errors.New("a page unpacks to more than it announces")

// boundedCodec unpacks no more than fits in the room that a page's header asked
// for. The library's own codecs go on for as long as there is data.
type boundedCodec struct {
	compress.Codec
	decode func(room, packed []byte) ([]byte, error)
}

func (c boundedCodec) Decode(room, packed []byte) ([]byte, error) { return c.decode(room, packed) }

func boundedCodecs() []compress.Codec {
	return []compress.Codec{
		boundedCodec{&parquet.Snappy, func(room, packed []byte) ([]byte, error) {
			if n, err := snappy.DecodedLen(packed); err == nil && n > cap(room) {
				return nil, errPageSize
			}
			return snappy.Decode(room, packed)
		}},
		boundedCodec{&parquet.Lz4Raw, func(room, packed []byte) ([]byte, error) {
			n, err := lz4.UncompressBlock(packed, room[:cap(room)])
			return room[:n], err
		}},
		boundedCodec{&parquet.Zstd, func(room, packed []byte) ([]byte, error) { return zstdDecoder().DecodeAll(packed, room[:0]) }},
		boundedCodec{&parquet.Brotli, func(room, packed []byte) ([]byte, error) {
			return readInto(room, brotli.NewReader(bytes.NewReader(packed)))
		}},
		boundedCodec{&parquet.Gzip, func(room, packed []byte) ([]byte, error) {
			z, err := gzip.NewReader(bytes.NewReader(packed))
			if err != nil {
				return nil, err
			}
			return readInto(room, z)
		}},
	}
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(1)) // only a wrong option fails
	return d
})

// readInto fills room from r, which must then be at its end.
func readInto(room []byte, r io.Reader) ([]byte, error) {
	if _, err := io.ReadFull(r, room); err != nil {
		return nil, err
	}
	if more, err := io.CopyN(io.Discard, r, 1); more > 0 {
		return nil, errPageSize
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return room, nil
}
