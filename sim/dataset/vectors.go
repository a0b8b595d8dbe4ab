package dataset

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/edsrzf/mmap-go"
	"github.com/sbinet/npyio/npy"
	"github.com/x448/float16"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/parallel"
)

// The limits on vectors, beside maxIDs rows.
const (
	maxVectorWidth = 1 << 20
	maxVectorValue = 1e18 // so that squares stay finite in a float32
)

// ReadVectors reads a matrix of finite numbers with a row for each image. The file
// is a NumPy .npy of any type of real number and either order, an .fvecs, or a
// table of numbers alone.
//
// With mapped, a .npy that holds float32 rows is mapped into memory for the life of
// the process and not copied. That is several times faster, and suits a short
// command; the file must not be written to meanwhile.
func ReadVectors(path string, mapped bool) (*algos.Matrix, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer f.Close() //nolint:errcheck // it is only read
	start := make([]byte, 12)
	_, _ = f.ReadAt(start, 0) // what is too short for either is read as a table
	describe := describeNpy
	switch {
	case [6]byte(start) == npy.Magic:
	case strings.EqualFold(filepath.Ext(path), ".fvecs"):
		describe = describeFvecs
	default:
		return readVectorTable(path)
	}
	m, err := readArray(f, start, describe, mapped)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// array says how a binary file stores a matrix.
type array struct {
	rows, cols int
	offset     int64 // of the data
	lead       int   // bytes before each row
	size       int   // bytes of a value
	byColumn   bool
	decode     func(b []byte) float32
	native     bool // the data is a []float32 as it stands
}

func readArray(f *os.File, start []byte, describe func(f *os.File, start []byte, size int64) (array, error), mapped bool) (*algos.Matrix, error) {
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	a, err := describe(f, start, info.Size())
	if err != nil {
		return nil, err
	}
	if a.rows < 1 || a.cols < 1 || a.rows > maxIDs || a.cols > maxVectorWidth {
		return nil, fmt.Errorf("it has %d rows of %d values; the limits are 1 to %s of 1 to %s",
			a.rows, a.cols, delimited.Count(maxIDs, "row"), delimited.Count(maxVectorWidth, "value"))
	}
	if size := a.offset + int64(a.rows)*int64(a.lead+a.cols*a.size); size != info.Size() {
		return nil, fmt.Errorf("it is cut short or damaged: %d rows of %d values take %d bytes, and it has %d", a.rows, a.cols, size, info.Size())
	}
	if err := machine.Require(4 * float64(a.rows) * float64(a.cols)); err != nil {
		return nil, fmt.Errorf("it %w", err)
	}
	m := &algos.Matrix{Rows: a.rows, Cols: a.cols}
	switch {
	case a.native && mapped:
		var bytes mmap.MMap
		bytes, err = mmap.Map(f, mmap.COPY, 0)
		if err == nil {
			m.Data = unsafe.Slice((*float32)(unsafe.Pointer(&bytes[a.offset])), a.rows*a.cols)
		}
	case a.native:
		m.Data = make([]float32, a.rows*a.cols)
		_, err = f.ReadAt(unsafe.Slice((*byte)(unsafe.Pointer(&m.Data[0])), 4*len(m.Data)), a.offset)
	default:
		m.Data = make([]float32, a.rows*a.cols)
		err = a.convert(m.Data, io.NewSectionReader(f, a.offset, info.Size()))
	}
	if err != nil {
		return nil, err
	}
	return m, checkFinite(m)
}

// convert reads the values into data, by rows.
func (a array) convert(data []float32, in io.Reader) error {
	lines, length, next, step := a.rows, a.cols, a.cols, 1
	if a.byColumn {
		lines, length, next, step = a.cols, a.rows, 1, a.cols
	}
	in = bufio.NewReaderSize(in, 1<<18)
	line := make([]byte, a.lead+length*a.size)
	for i := range lines {
		if _, err := io.ReadFull(in, line); err != nil {
			return err
		}
		if a.lead > 0 && int(binary.LittleEndian.Uint32(line)) != a.cols {
			return fmt.Errorf("row %d, counting from 0, does not have the %d values of the first", i, a.cols)
		}
		for j := range length {
			data[i*next+j*step] = a.decode(line[a.lead+j*a.size:])
		}
	}
	return nil
}

// describeFvecs describes the format of the TEXMEX corpus: each row is its length
// and then its values, all little-endian.
func describeFvecs(_ *os.File, start []byte, size int64) (array, error) {
	cols := int(binary.LittleEndian.Uint32(start))
	rowBytes := 4 + 4*int64(cols)
	return array{rows: int((size + rowBytes - 1) / rowBytes), cols: cols, lead: 4, size: 4, decode: decoders(binary.LittleEndian)["f4"]}, nil
}

func describeNpy(f *os.File, start []byte, size int64) (a array, err error) {
	errHeader := errors.New("its header is damaged, or is not that of a plain array of numbers")
	defer func() {
		if recover() != nil { // npyio trusts the header
			err = errHeader
		}
	}()
	if start[6] > 1 && int64(binary.LittleEndian.Uint32(start[8:])) > min(size, 1<<20) {
		return a, errHeader
	}
	r, err := npy.NewReader(f)
	if err != nil {
		return a, errHeader
	}
	header := r.Header.Descr
	order := binary.ByteOrder(binary.LittleEndian)
	if header.Type[0] == '>' {
		order = binary.BigEndian
	}
	decode, known := decoders(order)[header.Type[1:]]
	if !known {
		return a, fmt.Errorf("it holds the type %.40q, and vectors must be real numbers; save them with astype(\"float32\")", header.Type)
	}
	if len(header.Shape) != 2 {
		return a, fmt.Errorf("its shape is %v, and vectors need two dimensions: a row for each image", header.Shape)
	}
	a = array{rows: header.Shape[0], cols: header.Shape[1], size: int(header.Type[2] - '0'), byColumn: header.Fortran, decode: decode}
	a.offset, err = f.Seek(0, io.SeekCurrent)
	a.native = header.Type[1:] == "f4" && !a.byColumn && a.offset%4 == 0 && order.Uint16([]byte{0, 1}) == binary.NativeEndian.Uint16([]byte{0, 1})
	return a, err
}

// decoders returns a function for each of NumPy's types, which decodes the value
// that b starts with.
func decoders(o binary.ByteOrder) map[string]func(b []byte) float32 {
	return map[string]func(b []byte) float32{
		"f2": func(b []byte) float32 { return float16.Frombits(o.Uint16(b)).Float32() },
		"f4": func(b []byte) float32 { return math.Float32frombits(o.Uint32(b)) },
		"f8": func(b []byte) float32 { return float32(math.Float64frombits(o.Uint64(b))) },
		"b1": func(b []byte) float32 { return float32(b[0]) },
		"u1": func(b []byte) float32 { return float32(b[0]) },
		"u2": func(b []byte) float32 { return float32(o.Uint16(b)) },
		"u4": func(b []byte) float32 { return float32(o.Uint32(b)) },
		"u8": func(b []byte) float32 { return float32(o.Uint64(b)) },
		"i1": func(b []byte) float32 { return float32(int8(b[0])) },
		"i2": func(b []byte) float32 { return float32(int16(o.Uint16(b))) },
		"i4": func(b []byte) float32 { return float32(int32(o.Uint32(b))) },
		"i8": func(b []byte) float32 { return float32(int64(o.Uint64(b))) },
	}
}

// checkFinite names the first value that is NaN or too large. Its pass also brings
// a mapped file into memory, so the processors share it.
func checkFinite(m *algos.Matrix) error {
	const block = 1 << 20
	faults := make([]error, (len(m.Data)+block-1)/block)
	parallel.For(machine.CPUs(), len(faults), func(_, i int) {
		values := m.Data[i*block : min((i+1)*block, len(m.Data))]
		if at := firstUnusable(values); at >= 0 {
			faults[i] = fmt.Errorf("row %d, column %d, counting from 0, is %v; a value must be a number of size %g at most",
				(i*block+at)/m.Cols, (i*block+at)%m.Cols, values[at], maxVectorValue)
		}
	})
	return cmp.Or(faults...)
}

// firstUnusable returns the place of a NaN or of a value past the limit, or -1.
func firstUnusable(values []float32) int {
	// Without its sign, a float's bits rise with its size, and NaN's are highest.
	// Adding spare thus carries into the sign bit just where a value is unusable.
	const sign = 1 << 31
	spare := sign - 1 - math.Float32bits(maxVectorValue)
	carry := func(x float32) uint32 { return math.Float32bits(x)&^sign + spare }
	var carries uint32
	rest := values
	for ; len(rest) >= 8; rest = rest[8:] {
		carries |= carry(rest[0]) | carry(rest[1]) | carry(rest[2]) | carry(rest[3]) | carry(rest[4]) | carry(rest[5]) | carry(rest[6]) | carry(rest[7])
	}
	if carries&sign == 0 && len(rest) == 0 {
		return -1
	}
	return slices.IndexFunc(values, func(x float32) bool { return carry(x)&sign != 0 })
}

// readVectorTable reads a table whose every column is a feature.
func readVectorTable(path string) (*algos.Matrix, error) {
	return delimited.Read(path, delimited.Options{}, func(r *delimited.Reader) (*algos.Matrix, error) {
		first := r.Head[0].Cells
		// pandas numbers the columns that have no names.
		numbered := len(first) > 1 && slices.Equal(first, append([]string{"0"}, NumberedIDs("", len(first)-1)...))
		if numbered || first[0] == "" || delimited.IsText(first[0]) && !isList(first[0]) {
			r.TakeHeader()
		}
		cols := r.Others(-1)
		if r.Matrix || len(cols) == 0 || len(plainFeatures(r, cols)) < len(cols) {
			r.Refuse("a table of vectors must hold features alone, with a row for each image", "Give a table that also has ids as data.table (--table).")
		}
		features := newFeatureReader(r, cols)
		for r.Next() {
			features.read(r)
		}
		if features.rows == 0 {
			return nil, r.ErrorAt(0, -1, "found no vectors")
		}
		return features.matrix(), nil
	})
}
