package program

import (
	"cmp"
	"reflect"
	"strings"
)

// field is a field of a request or an answer, under its name in JSON.
type field struct {
	name     string
	value    reflect.Value
	optional bool
}

// fieldsOf lists the fields of a struct as package json sees them.
func fieldsOf(v reflect.Value) (fields []field) {
	for _, f := range reflect.VisibleFields(v.Type()) {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		if f.IsExported() && !f.Anonymous && name != "-" {
			fields = append(fields, field{cmp.Or(name, f.Name), v.FieldByIndex(f.Index), strings.Contains(options, "omit")})
		}
	}
	return fields
}

// arrayHeader announces an array whose bytes follow the line of JSON. They are
// little-endian, and a table comes row by row.
type arrayHeader struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

// number is what the lists and tables of requests and answers may hold.
type number interface {
	int | int32 | float32 | float64
}

// chunk is how many numbers are converted at a time, so that no array is ever
// held twice.
const chunk = 1 << 14
