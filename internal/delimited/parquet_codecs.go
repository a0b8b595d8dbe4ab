package delimited

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/pierrec/lz4/v4"
)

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
