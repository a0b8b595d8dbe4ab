package program

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/cbirlab/cbirlab/internal/machine"
)

// source holds the numbers of one field of an answer, in JSON or in binary. A
// list is one row.
type source interface {
	// open returns the length of each row.
	open(table bool) ([]int, error)
	// read fills numbers from a row, beginning at start. Rows are read in order.
	read(numbers []float64, row, start int) error
}

var errNotNumbers = errors.New("it is no list or table of numbers")

// fill stores the numbers of the named field in target.
func fill(name string, s source, target any) error {
	switch target.(type) {
	case *[]int, *[][]int:
		return fillWith[int](name, s, target, true)
	case *[]int32, *[][]int32:
		return fillWith[int32](name, s, target, true)
	case *[]float32, *[][]float32:
		return fillWith[float32](name, s, target, false)
	case *[]float64, *[][]float64:
		return fillWith[float64](name, s, target, false)
	}
	return fmt.Errorf("%q may not be an array: %w", name, errNotNumbers)
}

func fillWith[T number](name string, s source, target any, whole bool) error {
	table, isTable := target.(*[][]T)
	lengths, err := s.open(isTable)
	if err != nil {
		return fmt.Errorf("%q %w", name, err)
	}
	rows := make([][]T, len(lengths))
	var numbers []float64
	for i, length := range lengths {
		rows[i] = make([]T, length)
		for start := 0; start < length; start += chunk {
			count := min(chunk, length-start)
			numbers = slices.Grow(numbers[:0], count)[:count]
			if err := s.read(numbers, i, start); err != nil {
				return err
			}
			for j, x := range numbers {
				if whole && (x != math.Trunc(x) || math.Abs(x) > math.MaxInt32) {
					if isTable {
						name = fmt.Sprintf("%s[%d]", name, i)
					}
					return fmt.Errorf("%s[%d] is not a whole number of at most 31 bits", name, start+j)
				}
				rows[i][start+j] = T(x)
			}
		}
	}
	if isTable {
		*table = rows
	} else {
		*target.(*[]T) = rows[0]
	}
	return nil
}

func wrongForm(table bool) error {
	if table {
		return errors.New("must be a table of numbers, with two dimensions")
	}
	return errors.New("must be a list of numbers, with one dimension")
}

// decodeText stores a field of the answer's line in target. A null field counts as absent.
func decodeText(name string, text json.RawMessage, target any) error {
	if string(text) == "null" {
		return nil
	}
	if err := fill(name, &textSource{text: text}, target); !errors.Is(err, errNotNumbers) {
		return err
	}
	if err := json.Unmarshal(text, target); err != nil {
		return fmt.Errorf("%q: %w", name, err)
	}
	return nil
}

type textSource struct {
	text json.RawMessage
	rows [][]textNumber
}

// textNumber is a number in JSON, and NaN for null or a text. In a plain float64,
// null would pass as 0.
type textNumber float64

func (n *textNumber) UnmarshalJSON(text []byte) error {
	if text[0] == '[' {
		return errNotNumbers
	}
	x, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		x = math.NaN()
	}
	*n = textNumber(x)
	return nil
}

func (s *textSource) open(table bool) (lengths []int, err error) {
	if table {
		err = json.Unmarshal(s.text, &s.rows)
	} else {
		s.rows = make([][]textNumber, 1)
		err = json.Unmarshal(s.text, &s.rows[0])
	}
	if err != nil {
		return nil, wrongForm(table)
	}
	for _, row := range s.rows {
		lengths = append(lengths, len(row))
	}
	return lengths, nil
}

func (s *textSource) read(numbers []float64, row, start int) error {
	for j := range numbers {
		numbers[j] = float64(s.rows[row][start+j])
	}
	return nil
}

type binarySource struct {
	arrayHeader
	from  io.Reader
	limit int // in bytes
	bytes []byte
}

var typeSizes = map[string]int{"int32": 4, "int64": 8, "float32": 4, "float64": 8}

func (s *binarySource) open(table bool) ([]int, error) {
	var rows, columns int
	switch {
	case typeSizes[s.Type] == 0:
		return nil, fmt.Errorf("has the type %.20q; expected int32, int64, float32 or float64", s.Type)
	case table && len(s.Shape) == 2:
		rows, columns = s.Shape[0], s.Shape[1]
	case !table && len(s.Shape) == 1:
		rows, columns = 1, s.Shape[0]
	default:
		return nil, fmt.Errorf("has the shape %v, and %w", s.Shape, wrongForm(table))
	}
	const rowBytes = 32 // a row's slice and its length
	size := float64(rows) * (rowBytes + float64(columns)*float64(typeSizes[s.Type]))
	if rows < 0 || columns < 0 || size > float64(s.limit) {
		return nil, fmt.Errorf("has the shape %v, which does not fit in %d MiB, the limit for this request", s.Shape, s.limit>>20)
	}
	if size > MaxAnswer { // a smaller one has been allowed for
		if err := machine.Require(size); err != nil {
			return nil, err
		}
	}
	return slices.Repeat([]int{columns}, rows), nil
}

func (s *binarySource) read(numbers []float64, _, _ int) error {
	size := len(numbers) * typeSizes[s.Type]
	s.bytes = slices.Grow(s.bytes[:0], size)[:size]
	if _, err := io.ReadFull(s.from, s.bytes); err != nil {
		return err
	}
	order := binary.LittleEndian
	switch s.Type {
	case "int32":
		for j := range numbers {
			numbers[j] = float64(int32(order.Uint32(s.bytes[4*j:])))
		}
	case "int64":
		for j := range numbers {
			numbers[j] = float64(int64(order.Uint64(s.bytes[8*j:])))
		}
	case "float32":
		for j := range numbers {
			numbers[j] = float64(math.Float32frombits(order.Uint32(s.bytes[4*j:])))
		}
	case "float64":
		for j := range numbers {
			numbers[j] = math.Float64frombits(order.Uint64(s.bytes[8*j:]))
		}
	}
	return nil
}
