package config

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/program"
)

// defaultTimeout is how many seconds outside code may take over one answer.
const defaultTimeout = 120

// Program is outside code in the role of a method, a metric or a generator.
type Program struct {
	*program.Spec
	Parameters []byte   // a JSON object
	Texts      []string // the texts among the parameters, since they may name files

	parameters map[string]any // as written, for Encode
}

// with returns a copy of the program in which one parameter has another value.
func (p *Program) with(name string, v study.Value) *Program {
	changed := *p
	changed.parameters = maps.Clone(p.parameters)
	changed.parameters[name] = rawOf(v)
	changed.Parameters, _ = marshalParameters(p.Spec, changed.parameters) // it took the others, and v is finite
	return &changed
}

// marshalParameters returns the parameters as JSON. A function gets 1.0 as a float,
// since libraries such as scikit-learn give 1 another meaning.
func marshalParameters(spec *program.Spec, parameters map[string]any) ([]byte, error) {
	if spec.Function == "" {
		return json.Marshal(parameters)
	}
	return json.Marshal(withPoints(parameters))
}

// withPoints returns a decoded value whose floats keep their decimal point in JSON.
func withPoints(raw any) any {
	switch x := raw.(type) {
	case float64:
		return json.Number(literal(x))
	case map[string]any:
		table := make(map[string]any, len(x))
		for key, value := range x {
			table[key] = withPoints(value)
		}
		return table
	case []any, []map[string]any:
		list := []any{}
		for _, item := range items(x) {
			list = append(list, withPoints(item))
		}
		return list
	}
	return raw
}

// mayRead notes the texts among values that a parameter is swept or tuned over.
func (p *Program) mayRead(values []study.Value) {
	for _, v := range values {
		p.Texts = append(p.Texts, textsIn(rawOf(v))...)
	}
}

// Repeats reports whether a parameter has the short name and the value of a model key.
func (p *Program) Repeats(key string, v study.Value) bool {
	raw, _ := (&node{doc: new(document), values: p.parameters}).get(shortName(key))
	given, ok := valueOf(raw)
	return ok && strings.EqualFold(given.TOML(), v.TOML())
}

// ParameterNames returns the names of the parameters, in order.
func (p *Program) ParameterNames() []string { return slices.Sorted(maps.Keys(p.parameters)) }

// programKeys are the keys of any program, which cannot be parameters.
var programKeys = []string{"command", "workdir", "files", "timeout"}

// isProgram reports whether the table names outside code.
func (n *node) isProgram() bool { return n.has("command") || n.has("function") }

// decodeProgram reads the keys that say how to start outside code. The table's other
// keys are its parameters, less those in own, which the caller reads.
func decodeProgram(n *node, own ...string) *Program {
	spec := new(program.Spec)
	own = slices.Concat(own, programKeys)
	if n.has("command") {
		decodeCommand(n, spec)
		if !n.doc.format1 {
			own = append(own, "protocol")
			decodeProtocol(n, spec)
		}
	} else {
		own = append(own, "function", "python")
		decodeFunction(n, spec)
	}
	var dir string
	n.bind(study.Path(&dir, "workdir", ""))
	if dir != "" {
		spec.Dir = dir
	}
	n.texts("files", &spec.Files)
	seconds := float64(defaultTimeout)
	n.bind(study.Float(&seconds, "timeout", 0.001, 1e6, ""))
	spec.Timeout = time.Duration(math.Round(1000*seconds)) * time.Millisecond

	parameters := maps.Clone(n.values)
	maps.DeleteFunc(parameters, func(key string, _ any) bool { return slices.Contains(own, strings.ToLower(key)) })
	encoded, err := marshalParameters(spec, parameters)
	if err != nil {
		n.fail("", "the parameters cannot be sent as JSON: %v", err)
	}
	return &Program{Spec: spec, Parameters: encoded, Texts: textsIn(parameters), parameters: parameters}
}

func decodeCommand(n *node, spec *program.Spec) {
	spec.Dir = n.resolve("command", ".")
	n.texts("command", &spec.Command)
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		n.fail("command", `expected the program and its arguments, as in ["python3", "mine.py"]`)
	}
}

func decodeProtocol(n *node, spec *program.Spec) {
	// A program may well have a parameter called function, such as "rbf".
	if raw, _ := n.get("function"); strings.Contains(literal(raw), ".py:") {
		n.fail("function", "give a command or a function, not both")
	}
	protocol := "json"
	n.bind(study.Choice(&protocol, "protocol", "", "json", "binary"))
	spec.Binary = protocol == "binary"
}

func decodeFunction(n *node, spec *program.Spec) {
	spec.Dir, spec.Python = n.resolve("function", "."), "python3"
	n.text("function", &spec.Function)
	if colon := strings.LastIndex(spec.Function, ":"); colon < 1 || colon == len(spec.Function)-1 {
		n.fail("function", `%q is not allowed; expected a file or module and a function in it, as in "mine.py:fit"`, spec.Function)
	}
	n.text("python", &spec.Python)
}

// encode writes the keys that decodeProgram reads.
func (p *Program) encode(e *encoder) {
	if p.Function != "" {
		e.line("function", study.Quote(p.Function), "")
		e.line("python", study.Quote(p.Python), "The interpreter")
	} else {
		e.line("command", list(p.Command, study.Quote), "")
	}
	if p.Binary {
		e.line("protocol", `"binary"`, "Arrays travel as raw bytes")
	}
	e.line("workdir", study.Quote(Relative(e.dir, p.Dir)), "The program starts in this folder")
	e.line("files", list(p.Files, study.Quote), "Further files that its answers depend on")
	e.line("timeout", study.NumberValue(float64(p.Timeout.Milliseconds())/1000).TOML(), "Seconds for one answer")
	e.pairs(p.parameters)
}

// textsIn returns the texts in a decoded value, however deep they lie.
func textsIn(raw any) (texts []string) {
	switch x := raw.(type) {
	case string:
		return []string{x}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(x)) {
			texts = append(texts, textsIn(x[key])...)
		}
	case []any, []map[string]any:
		for _, item := range items(x) {
			texts = append(texts, textsIn(item)...)
		}
	}
	return texts
}
