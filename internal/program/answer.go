package program

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/internal/suggest"
)

// MaxAnswer is the most bytes in an answer's line of JSON.
const MaxAnswer = 256 << 20

// receipt holds what an answer says besides the fields that were asked for.
type receipt struct {
	spent  time.Duration
	timed  bool   // the program has reported its time
	loaded Loaded // by a function, since its last answer
}

// readAnswer reads the answer to m, which may hold limit bytes.
func (p *Process) readAnswer(m *message, limit int, answer any) (r receipt, err error) {
	line, err := readLine(p.answers, min(limit, MaxAnswer))
	if err != nil {
		return r, err
	}
	var given map[string]json.RawMessage
	var id int
	if json.Unmarshal(line, &given) != nil {
		err = errors.New("the answer is not a JSON object with finite numbers; print messages to stderr")
	} else if json.Unmarshal(given["id"], &id) != nil || id != m.id {
		err = fmt.Errorf(`the answer must repeat the request's "id", %d`, m.id)
	}
	if err != nil {
		p.misprint = fmt.Sprintf("\nand on stdout: %.80q", line)
		return r, err
	}
	delete(given, "id")

	var seconds *float64
	var arrays []arrayHeader
	var failure string
	own := map[string]any{"seconds": &seconds, "arrays": &arrays}
	if p.spec.Function != "" {
		own["loaded"], own["error"] = &r.loaded, &failure
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if text, ok := given[name]; ok && json.Unmarshal(text, own[name]) != nil {
			return r, fmt.Errorf("bad answer: %q is not in the form that the protocol gives it", name)
		}
		delete(given, name)
	}
	switch {
	case failure != "":
		return r, errors.New(failure)
	case seconds == nil:
	case *seconds < 0 || *seconds > 1e9:
		return r, fmt.Errorf(`bad answer: "seconds" is %g`, *seconds)
	default:
		r.spent, r.timed = time.Duration(*seconds*float64(time.Second)), true
	}
	if err := decodeFields(m, given, arrays, p.answers, limit, answer); err != nil {
		return r, fmt.Errorf("bad answer: %w", err)
	}
	return r, nil
}

// Decode reads an answer's line of JSON, without its id, as [Process.Ask] does.
func Decode(line []byte, answer any) error {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(line, &given); err != nil {
		return err
	}
	return decodeFields(&message{request: reflect.ValueOf(struct{}{})}, given, nil, nil, 0, answer)
}

func readLine(from *bufio.Reader, limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := from.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > limit:
			return nil, fmt.Errorf("the answer is longer than %d MiB, the limit for this request", limit>>20)
		case err == nil:
			return line[:len(line)-1], nil
		case errors.Is(err, io.EOF) && len(line) > 0:
			return line, nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// decodeFields fills the struct answer from the line's fields and from the arrays
// that follow it.
func decodeFields(m *message, given map[string]json.RawMessage, arrays []arrayHeader, from io.Reader, limit int, answer any) error {
	targets := map[string]any{}
	for _, f := range fieldsOf(reflect.ValueOf(answer).Elem()) {
		targets[strings.ToLower(f.name)] = f.value.Addr().Interface()
	}
	unknown := func(name string) error {
		return fmt.Errorf("it has the unknown field %.40q; %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(targets))))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		target, known := targets[name]
		switch {
		case known:
			if err := decodeText(name, given[name], target); err != nil {
				return err
			}
		case !m.has(name): // a program may answer by adding to the request
			return unknown(name)
		}
	}
	for _, array := range arrays {
		target, known := targets[array.Name]
		if !known {
			return unknown(array.Name)
		}
		if _, twice := given[array.Name]; twice {
			return fmt.Errorf("it has %q twice", array.Name)
		}
		given[array.Name] = nil
		if err := fill(array.Name, &binarySource{arrayHeader: array, from: from, limit: limit}, target); err != nil {
			return err
		}
	}
	return nil
}
