package delimited

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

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
		err = decoder.Decode(&page)
		if err == nil {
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
