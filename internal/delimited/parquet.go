package delimited

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// parquetRows reads a Parquet file. Each leaf of its schema is a column, and a
// list becomes one cell, as in "[0.5,2]".
type parquetRows struct {
	packed, given int64
	columns       []parquetColumn // in the schema's order
	index         pandasIndex
	groups        []parquet.RowGroup
	group         parquet.Rows // the one being read, or nil
	left          int64        // its rows that are yet to come
	batch, ready  []parquet.Row
	line          int
	text          []byte
	ends          []int // of each column's text
	cells         []string
}

type parquetColumn struct {
	name   string
	place  int // among the cells of a row
	list   bool
	filled int // the definition level of a list that has an element
	write  func(text []byte, v parquet.Value) []byte
}

func (r *Reader) openParquet(in *io.SectionReader) (err error) {
	defer guarded("Parquet", &err)
	file, err := parquet.OpenFile(in, in.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true), parquet.FileCompressionCodecs(boundedCodecs()...))
	if err != nil {
		return fmt.Errorf("the Parquet file is cut short or damaged (%w)", err)
	}
	if err := checkPages(in, file.Metadata()); err != nil {
		return err
	}
	p := &parquetRows{packed: in.Size(), groups: file.RowGroups(), index: readPandasIndex(file)}
	p.addColumns(file.Root())
	if len(p.columns) == 0 || len(p.columns) > maxColumns {
		return fmt.Errorf("the file has %d columns; the limit is %d", len(p.columns), maxColumns)
	}
	// The index comes first, as it does in a CSV file.
	if p.index.Name != "" {
		r.Names = []string{p.index.Name}
	}
	for _, inIndex := range []bool{true, false} {
		for i, c := range p.columns {
			if slices.Contains(p.index.columns, c.name) == inIndex {
				p.columns[i].place, r.Names = len(r.Names), append(r.Names, c.name)
			}
		}
	}
	p.cells, p.ends = make([]string, len(r.Names)), make([]int, len(p.columns)+1)
	p.batch = make([]parquet.Row, 1)
	if !slices.ContainsFunc(p.columns, func(c parquetColumn) bool { return c.list }) {
		p.batch = make([]parquet.Row, 1+4096/len(p.columns))
	}
	r.next, r.release, r.unit, r.headerKnown = p.row, p.closeGroup, "row", true
	return nil
}

func (p *parquetRows) addColumns(node *parquet.Column) {
	for _, c := range node.Columns() {
		if !c.Leaf() {
			p.addColumns(c)
			continue
		}
		column := parquetColumn{list: c.MaxRepetitionLevel() > 0, filled: c.MaxDefinitionLevel(), write: parquetWriter(c.Type())}
		if c.Optional() {
			column.filled--
		}
		path := c.Path()
		if column.list && len(path) > 2 && path[len(path)-2] == "list" {
			path = path[:len(path)-2] // the format adds "list.element"
		}
		column.name = strings.Join(path, ".")
		p.columns = append(p.columns, column)
	}
}

func (p *parquetRows) closeGroup() {
	if p.group != nil {
		_ = p.group.Close() // it is only read
	}
	p.group = nil
}

// fill makes some rows ready, or returns io.EOF.
func (p *parquetRows) fill() error {
	for len(p.ready) == 0 {
		if p.group == nil {
			if len(p.groups) == 0 {
				return io.EOF
			}
			p.group, p.left, p.groups = p.groups[0].Rows(), p.groups[0].NumRows(), p.groups[1:]
		}
		n, err := p.group.ReadRows(p.batch)
		p.ready, p.left = p.batch[:n], p.left-int64(n)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return fmt.Errorf("the Parquet file is damaged (%w)", err)
		case n == 0 && p.left != 0:
			return errors.New("the Parquet file is damaged (it does not hold the rows that it announces)")
		case n == 0:
			p.closeGroup()
		}
	}
	return nil
}

func (p *parquetRows) row() (row Row, err error) {
	defer guarded("Parquet", &err)
	for filled(row.Cells) == 0 {
		p.line++
		row.Line = p.line
		if err := p.fill(); err != nil {
			return row, err
		}
		p.text = p.text[:0]
		p.ready[0].Range(func(i int, values []parquet.Value) bool {
			p.text = p.columns[i].appendCell(p.text, values)
			p.ends[i+1] = len(p.text)
			return true
		})
		p.ready = p.ready[1:]
		size := int64(len(p.text) + len(p.cells))
		p.given += size
		if err := checkRow(p.packed, p.given, size); err != nil {
			return row, err
		}
		text := string(p.text)
		for i := range p.columns {
			p.cells[p.columns[i].place] = text[p.ends[i]:p.ends[i+1]]
		}
		if p.index.Name != "" {
			p.cells[0] = strconv.FormatInt(p.index.Start+int64(p.line-1)*p.index.Step, 10)
		}
		row.Cells = p.cells
	}
	return row, nil
}

func (c *parquetColumn) appendCell(text []byte, values []parquet.Value) []byte {
	switch first := values[0]; {
	case first.IsNull() && (!c.list || first.DefinitionLevel() < c.filled):
		return text
	case !c.list:
		return c.write(text, first)
	}
	separator := byte('[')
	for _, v := range values {
		text, separator = append(text, separator), ','
		if v.IsNull() {
			text = append(text, "null"...)
		} else if len(text) <= maxLineBytes { // past that, the row is refused
			text = c.write(text, v)
		}
	}
	return append(text, ']')
}
