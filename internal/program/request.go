package program

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
)

// message is a request, ready to be written.
type message struct {
	id      int
	request reflect.Value
	line    []byte
	headers []arrayHeader
	arrays  []func(io.Writer) error
}

func newMessage(id int, call Call, request any, inBinary bool) (*message, error) {
	m := &message{id: id, request: reflect.Indirect(reflect.ValueOf(request)), headers: []arrayHeader{}}
	if inBinary {
		rest := m.takeArrays("", m.request)
		rest["arrays"] = m.headers
		request = rest
	}
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	if call.Parameters == nil {
		call.Parameters = []byte("{}")
	}
	m.line = fmt.Appendf(nil, `{"id":%d,"seed":%d,"parameters":%s`, id, call.Seed, call.Parameters)
	if call.Metric != "" {
		name, _ := json.Marshal(call.Metric) // a text always encodes
		m.line = fmt.Appendf(m.line, `,"metric":%s`, name)
	}
	if len(body) > len("{}") {
		m.line = append(m.line, ',')
	}
	m.line = append(append(m.line, body[1:]...), '\n')
	return m, nil
}

// takeArrays queues the lists and tables of numbers in a struct, and returns its
// other fields. An array in an inner struct is named as in "truth.values".
func (m *message) takeArrays(prefix string, v reflect.Value) map[string]any {
	rest := map[string]any{}
	for _, f := range fieldsOf(v) {
		name, value := prefix+f.name, f.value.Interface()
		switch inner := reflect.Indirect(reflect.ValueOf(value)); {
		case f.optional && f.value.IsZero():
		case inner.Kind() == reflect.Struct:
			rest[f.name] = m.takeArrays(name+".", inner)
		case take[int](m, name, "int32", value), take[int32](m, name, "int32", value),
			take[float32](m, name, "float32", value), take[float64](m, name, "float64", value):
		default:
			rest[f.name] = value
		}
	}
	return rest
}

// take queues value if it is a list of T, or a table of T whose rows are equally long.
func take[T number](m *message, name, typeName string, value any) bool {
	var rows [][]T
	var shape []int
	switch x := value.(type) {
	case []T:
		rows, shape = [][]T{x}, []int{len(x)}
	case [][]T:
		if len(x) == 0 || slices.ContainsFunc(x, func(row []T) bool { return len(row) != len(x[0]) }) {
			return false
		}
		rows, shape = x, []int{len(x), len(x[0])}
	default:
		return false
	}
	m.headers = append(m.headers, arrayHeader{name, typeName, shape})
	m.arrays = append(m.arrays, func(w io.Writer) error { return writeRows(w, rows) })
	return true
}

func writeRows[T number](w io.Writer, rows [][]T) (err error) {
	var bytes []byte
	for _, row := range rows {
		for part := range slices.Chunk(row, chunk) {
			if whole, ok := any(part).([]int); ok {
				bytes = bytes[:0]
				for _, x := range whole {
					bytes = binary.LittleEndian.AppendUint32(bytes, uint32(x))
				}
			} else if bytes, err = binary.Append(bytes[:0], binary.LittleEndian, part); err != nil {
				return err
			}
			if _, err := w.Write(bytes); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *message) write(w *bufio.Writer) error {
	if _, err := w.Write(m.line); err != nil {
		return err
	}
	for _, array := range m.arrays {
		if err := array(w); err != nil {
			return err
		}
	}
	return w.Flush()
}

// has reports whether the request has a field of that name.
func (m *message) has(name string) bool {
	return name == "seed" || name == "metric" || name == "parameters" ||
		slices.ContainsFunc(fieldsOf(m.request), func(f field) bool { return f.name == name })
}
