package delimited

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// matrixMarket reads the exchange format of Boisvert, Pozo and Remington (1996).
// Each cell of the matrix becomes a row: its row and column, from 1, and its value
// unless the matrix is a pattern.
type matrixMarket struct {
	*source
	dense, symmetric bool
	width            int    // of a line of data
	size             [2]int // rows and columns
	entries, read    int
	at               [2]int // the last cell of a dense matrix
	cells            []string
	mirror           bool // the last cell also stands across the diagonal
}

func (r *Reader) openMatrixMarket(src *source) error {
	m := &matrixMarket{source: src, at: [2]int{0, 1}}
	if err := m.start(); err != nil {
		r.stop(src.line, err)
		return err
	}
	r.next, r.Matrix, r.headerKnown = m.row, true, true
	return nil
}

// start reads the banner and the line of sizes.
func (m *matrixMarket) start() error {
	line, _ := m.next() // open has seen it
	banner := strings.Fields(strings.ToLower(line))
	if len(banner) != 5 || banner[1] != "matrix" || !slices.Contains([]string{"coordinate", "array"}, banner[2]) ||
		!slices.Contains([]string{"real", "double", "integer", "unsigned-integer", "pattern"}, banner[3]) ||
		!slices.Contains([]string{"general", "symmetric"}, banner[4]) {
		return errors.New("expected %%MatrixMarket matrix, then coordinate or array, then real, integer or pattern, then general or symmetric")
	}
	m.dense, m.symmetric = banner[2] == "array", banner[4] == "symmetric"
	wanted := 3
	switch {
	case m.dense:
		m.width, wanted = 1, 2
	case banner[3] == "pattern":
		m.width = 2
	default:
		m.width = 3
	}
	if err := m.fields(); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var sizes []int
	for _, text := range m.cells {
		if n, err := strconv.ParseUint(text, 10, 31); err == nil {
			sizes = append(sizes, int(n))
		}
	}
	if len(m.cells) != wanted || len(sizes) != wanted || m.symmetric && sizes[0] != sizes[1] {
		return errors.New("expected the matrix's numbers of rows and columns and, for coordinates, of entries")
	}
	m.size = [2]int(sizes)
	switch {
	case !m.dense:
		m.entries = sizes[2]
	case m.symmetric:
		m.entries = sizes[0] * (sizes[0] + 1) / 2
	default:
		m.entries = sizes[0] * sizes[1]
	}
	return nil
}

// fields splits the next line that is neither blank nor a comment into cells.
func (m *matrixMarket) fields() error {
	for m.cells = m.cells[:0]; len(m.cells) == 0; {
		line, err := m.next()
		if err != nil {
			return err
		}
		for field := range strings.FieldsSeq(line) {
			if field[0] == '%' || len(m.cells) > 3 {
				break
			}
			m.cells = append(m.cells, field)
		}
	}
	return nil
}

func (m *matrixMarket) row() (Row, error) {
	if m.mirror {
		m.cells[0], m.cells[1], m.mirror = m.cells[1], m.cells[0], false
		return Row{m.line, m.cells}, nil
	}
	err := m.fields()
	switch {
	case errors.Is(err, io.EOF) && m.read < m.entries:
		err = fmt.Errorf("the file ends after %d of the %d entries that it announces", m.read, m.entries)
	case err != nil:
		return Row{Line: m.line + 1}, err
	case m.read == m.entries:
		err = fmt.Errorf("the file has more than the %d entries that it announces", m.entries)
	case len(m.cells) != m.width:
		err = fmt.Errorf("expected %s on the line", Count(m.width, "number"))
	case m.dense:
		m.step()
	default:
		err = m.checkPlace()
	}
	m.read++
	m.mirror = err == nil && m.symmetric && m.cells[0] != m.cells[1]
	return Row{m.line, m.cells}, err
}

// step puts a dense matrix's next place before the value. The values run down
// each column, from the diagonal if the matrix is symmetric.
func (m *matrixMarket) step() {
	m.at[0]++
	if m.at[0] > m.size[0] {
		m.at = [2]int{1, m.at[1] + 1}
		if m.symmetric {
			m.at[0] = m.at[1]
		}
	}
	m.cells = slices.Insert(m.cells, 0, strconv.Itoa(m.at[0]), strconv.Itoa(m.at[1]))
}

func (m *matrixMarket) checkPlace() error {
	for i, noun := range [2]string{"row", "column"} {
		n, err := strconv.Atoi(m.cells[i])
		if err != nil || n < 1 || n > m.size[i] {
			return fmt.Errorf("%.40q is not a %s from 1 to %d", m.cells[i], noun, m.size[i])
		}
		m.cells[i] = strings.TrimLeft(m.cells[i], "+0")
	}
	return nil
}
