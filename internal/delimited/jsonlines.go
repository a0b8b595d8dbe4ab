package delimited

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonLines reads an object from each line. The keys of the first rows are the
// columns, in the order that they appear, and a key that a row lacks is a hole.
type jsonLines struct {
	*source
	r       *Reader
	columns map[string]int
	lines   []int // the last line on which each column had its key
	cells   []string
}

func (r *Reader) openJSONLines(src *source) error {
	j := &jsonLines{source: src, r: r, columns: map[string]int{}}
	r.next, r.Names, r.headerKnown = j.row, []string{}, true
	return nil
}

func (j *jsonLines) row() (Row, error) {
	for {
		row := Row{Line: j.line + 1}
		line, err := j.next()
		if err != nil {
			return row, err
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		if err := j.split(line); err != nil {
			return row, err
		}
		row.Cells = j.cells
		if filled(row.Cells) > 0 {
			return row, nil
		}
	}
}

func (j *jsonLines) split(line string) (err error) {
	// gjson is the faster by far, but trusts its input and has no limit on nesting.
	// Python writes a hole as NaN, which is not JSON but which gjson reads.
	if !json.Valid([]byte(strings.ReplaceAll(line, "NaN", "1.0"))) {
		return fmt.Errorf("this is not JSON (%w); each line must hold one whole object", json.Unmarshal([]byte(line), new(struct{})))
	}
	object := gjson.Parse(line)
	if !object.IsObject() {
		return errors.New("the line holds no JSON object")
	}
	clear(j.cells)
	object.ForEach(func(key, value gjson.Result) bool {
		err = j.set(key.Str, value)
		return err == nil
	})
	return err
}

func (j *jsonLines) set(key string, value gjson.Result) error {
	col, known := j.columns[key]
	switch settled := j.r.width > 0; {
	case known:
	case settled && j.r.EveryColumn && value.Type == gjson.Number:
		return fmt.Errorf("the key %.40q is not in the first %d rows, which settle the columns; add it to the first, as null", key, sampleRows)
	case settled:
		return nil
	case len(j.cells) == maxColumns:
		return errManyCells
	default:
		col, key = len(j.cells), strings.Clone(key)
		j.columns[key], j.r.Names, j.cells, j.lines = col, append(j.r.Names, key), append(j.cells, ""), append(j.lines, 0)
	}
	if j.lines[col] == j.line {
		return fmt.Errorf("the key %.40q stands twice", key)
	}
	j.lines[col] = j.line
	switch value.Type {
	case gjson.Null:
	case gjson.String:
		j.cells[col] = value.Str
	default:
		j.cells[col] = value.Raw // so that a long id keeps every digit
	}
	return nil
}
