package config

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// encoder writes a config for a file in dir.
type encoder struct {
	bytes.Buffer
	dir string
}

func (e *encoder) table(names ...string) {
	for i, name := range names {
		names[i] = bareKey(name)
	}
	fmt.Fprintf(e, "\n[%s]\n", strings.Join(names, "."))
}

func (e *encoder) line(key, value, help string) {
	if help == "" {
		fmt.Fprintf(e, "%s = %s\n", key, value)
	} else {
		fmt.Fprintf(e, "%-30s # %s\n", key+" = "+value, help)
	}
}

func (e *encoder) pairs(values map[string]any) {
	for _, pair := range pairs(values) {
		e.WriteString(pair + "\n")
	}
}

func (e *encoder) spell(k *study.Key, v study.Value) string {
	if k.IsPath() && v.Text != "" {
		return study.Quote(Relative(e.dir, v.Text))
	}
	return v.TOML()
}

// key writes a key with its help line, or only the help if its value comes from elsewhere.
func (e *encoder) key(name string, k *study.Key, v study.Value, elsewhere string) {
	help := fmt.Sprintf("%s (%s)", k.Help, k.Allowed())
	if elsewhere != "" {
		e.line("# "+name, elsewhere, help)
	} else {
		e.line(name, e.spell(k, v), help)
	}
}

// Encode returns the config as TOML for a file in dir, with every key, its value
// and its help line. Loading that file gives the same config.
func (c *Config) Encode(dir string) []byte {
	e := &encoder{dir: dir}
	e.line("study", study.Quote(c.Study.Name), c.Study.About)
	e.line("title", study.Quote(c.Title), "")
	e.line("seed", strconv.FormatUint(c.Seed, 10), "Every random stream derives from it")
	e.line("repeats", strconv.Itoa(c.Repeats), "Trials at each sweep point")
	e.line("methods", list(c.MethodNames(), study.Quote), "")
	e.line("baseline", study.Quote(c.Methods[c.Baseline].Name), "Paired differences are taken against this method")

	for _, section := range sections {
		e.table(section)
		for at, k := range c.Study.Keys {
			if short, ok := strings.CutPrefix(k.Name, section+"."); ok && c.sweepOf(at) >= 0 {
				e.key(short, &k, c.Values[at], "swept")
			} else if ok {
				e.key(short, &k, c.Values[at], "")
			}
		}
	}
	e.table("sweep")
	for _, s := range c.Sweep {
		if k := &c.Study.Keys[s.Key]; k.Name != DatasetKey {
			e.line(study.Quote(k.Name), cmp.Or(s.span, list(s.Values, func(v study.Value) string { return e.spell(k, v) })), "")
		}
	}
	c.encodeReadings(e)
	c.encodeDatasets(e)
	for method := range c.Methods {
		c.encodeMethod(e, method)
	}
	c.encodeMetrics(e)

	for _, n := range c.figureTables {
		e.WriteString("\n[[figure]]\n")
		e.pairs(n.values)
	}
	for _, n := range c.claimTables {
		e.WriteString("\n[[claim]]\n")
		e.pairs(n.values)
	}
	if len(c.slurmTable) > 0 {
		e.table("slurm")
		e.pairs(c.slurmTable)
	}
	return e.Bytes()
}

func (c *Config) encodeDatasets(e *encoder) {
	for _, d := range c.Datasets {
		e.table("dataset", d.Name)
		for _, o := range d.Overrides {
			if k := &c.Study.Keys[o.Key]; k.Name != study.GeneratorKey || d.Program == nil {
				e.line(strings.TrimPrefix(k.Name, "data."), e.spell(k, o.Value), "")
			}
		}
		if d.Program != nil {
			d.Program.encode(e)
		}
	}
}

func (c *Config) encodeMethod(e *encoder, method int) {
	m := &c.Methods[method]
	var base study.DeclaredMethod
	if m.Program == nil {
		base = c.Study.Methods[m.Base]
		if m.Name == base.Name && m.Label == base.Label && len(m.Overrides)+len(m.Own) == 0 && m.Tuning == nil {
			return
		}
	}
	e.table("method", m.Name)
	if m.Program == nil {
		e.line("base", study.Quote(base.Name), "")
	}
	e.line("label", study.Quote(m.Label), "")
	for _, o := range m.Overrides {
		k := &c.Study.Keys[o.Key]
		name := shortName(k.Name)
		if m.Program != nil || slices.ContainsFunc(base.Keys, func(own study.Key) bool { return own.Name == name }) {
			name = study.Quote(k.Name)
		}
		e.line(name, e.spell(k, o.Value), "")
	}
	for i, k := range base.Keys {
		elsewhere := ""
		if m.Tunes(k.Name) {
			elsewhere = "tuned"
		} else if c.Study.Key("method."+m.Name+"."+k.Name) >= 0 {
			elsewhere = "swept"
		}
		e.key(k.Name, &k, m.Own[i], elsewhere)
	}
	if t := m.Tuning; t != nil {
		e.line("tune", t.String(), "")
		if t.Sample > 0 {
			e.line("tune_sample", strconv.Itoa(t.Sample), "Candidates drawn from that grid")
		}
	}
	if m.Program != nil {
		m.Program.encode(e)
	}
}

func (c *Config) encodeMetrics(e *encoder) {
	for _, metric := range slices.Sorted(maps.Keys(c.MetricPrograms)) {
		m := &c.Study.Metrics[metric]
		e.table("metric", m.Name)
		e.line("better", study.Quote(m.Better.String()), "")
		e.line("label", study.Quote(m.Label), "")
		e.line("unit", study.Quote(m.Unit), "")
		e.line("floor", study.NumberValue(m.Floor).TOML(), "The smallest change of its mean that the gate takes seriously")
		c.MetricPrograms[metric].encode(e)
	}
}

func list[T any](items []T, spell func(T) string) string {
	return "[" + strings.Join(names(items, spell), ", ") + "]"
}

// leading are the keys that a reader looks for first, in reverse.
var leading = []string{"step", "to", "from", "y", "x", "title", "says", "name", "id"}

func pairs(values map[string]any) []string {
	keys := slices.Sorted(maps.Keys(values))
	slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(leading, b) - slices.Index(leading, a) })
	return names(keys, func(key string) string { return bareKey(key) + " = " + literal(values[key]) })
}

var bare = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func bareKey(key string) string {
	if bare.MatchString(key) {
		return key
	}
	return study.Quote(key)
}

// literal spells a decoded value as TOML on one line.
func literal(raw any) string {
	switch x := raw.(type) {
	case string:
		return study.Quote(x)
	case float64:
		text := strings.ToLower(strconv.FormatFloat(x, 'g', -1, 64))
		if x == math.Trunc(x) && !strings.ContainsAny(text, "en") {
			text += ".0"
		}
		return text
	case time.Time:
		return x.Format(time.RFC3339Nano)
	case map[string]any:
		return "{ " + strings.Join(pairs(x), ", ") + " }"
	case []any, []map[string]any:
		return list(items(x), literal)
	}
	return fmt.Sprint(raw)
}
