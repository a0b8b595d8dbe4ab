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

// isProgram reports whether the table names outside code.
func (n *node) isProgram() bool { return n.has("command") || n.has("function") }

// decodeProgram reads the keys that say how to start outside code. It returns the
// table's other keys as written, less those in own, which the caller reads.
func decodeProgram(n *node, own ...string) (spec *program.Spec, parameters map[string]any) {
	spec = new(program.Spec)
	own = slices.Concat(own, []string{"workdir", "files", "timeout"})
	if n.has("command") {
		own = append(own, "command", "protocol")
		decodeCommand(n, spec)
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

	parameters = maps.Clone(n.values)
	maps.DeleteFunc(parameters, func(key string, _ any) bool { return slices.Contains(own, strings.ToLower(key)) })
	if _, err := json.Marshal(parameters); err != nil {
		n.fail("", "the parameters cannot be sent as JSON: %v", err)
	}
	return spec, parameters
}

func decodeCommand(n *node, spec *program.Spec) {
	spec.Dir = n.resolve("command", ".")
	n.texts("command", &spec.Command)
	if len(spec.Command) == 0 || spec.Command[0] == "" {
		n.fail("command", `expected the program and its arguments, as in ["python3", "mine.py"]`)
	}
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

// encodeProgram writes the keys that decodeProgram reads, for a file in dir.
func encodeProgram(line func(key, value, help string), spec *program.Spec, dir string) {
	if spec.Function != "" {
		line("function", study.Quote(spec.Function), "")
		line("python", study.Quote(spec.Python), "The interpreter")
	} else {
		line("command", list(spec.Command, study.Quote), "")
	}
	if spec.Binary {
		line("protocol", `"binary"`, "Arrays travel as raw bytes")
	}
	line("workdir", study.Quote(Relative(dir, spec.Dir)), "The program starts in this folder")
	line("files", list(spec.Files, study.Quote), "Further files that its answers depend on")
	line("timeout", study.NumberValue(float64(spec.Timeout.Milliseconds())/1000).TOML(), "Seconds for one answer")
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
