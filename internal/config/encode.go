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

// Encode returns the config as TOML for a file in dir, with every key, its value
// and its help line. Loading that file gives the same config.
func (c *Config) Encode(dir string) []byte {
	var b bytes.Buffer
	line := func(key, value, help string) {
		if help == "" {
			fmt.Fprintf(&b, "%s = %s\n", key, value)
		} else {
			fmt.Fprintf(&b, "%-30s # %s\n", key+" = "+value, help)
		}
	}
	spell := func(key int, v study.Value) string {
		if c.Study.Keys[key].IsPath() && v.Text != "" {
			return study.Quote(Relative(dir, v.Text))
		}
		return v.TOML()
	}

	line("study", study.Quote(c.Study.Name), c.Study.About)
	line("title", study.Quote(c.Title), "")
	line("seed", strconv.FormatUint(c.Seed, 10), "Every random stream derives from it")
	line("repeats", strconv.Itoa(c.Repeats), "Trials at each sweep point")
	line("methods", list(c.MethodNames(), study.Quote), "")
	line("baseline", study.Quote(c.Methods[c.Baseline].Name), "Paired differences are taken against this method")

	for _, section := range []string{"data", "model"} {
		fmt.Fprintf(&b, "\n[%s]\n", section)
		for at, k := range c.Study.Keys {
			short, ok := strings.CutPrefix(k.Name, section+".")
			if help := fmt.Sprintf("%s (%s)", k.Help, k.Allowed()); ok && c.sweepOf(at) >= 0 {
				line("# "+short, "swept", help)
			} else if ok {
				line(short, spell(at, c.Values[at]), help)
			}
		}
	}

	b.WriteString("\n[sweep]\n")
	for _, s := range c.Sweep {
		line(study.Quote(c.Study.Keys[s.Key].Name), cmp.Or(s.span, list(s.Values, func(v study.Value) string { return spell(s.Key, v) })), "")
	}

	for _, m := range c.Methods {
		if p := m.Program; p != nil {
			fmt.Fprintf(&b, "\n[method.%s]\n", bareKey(m.Name))
			line("label", study.Quote(m.Label), "")
			encodeProgram(line, p, dir)
			writePairs(&b, m.parameters)
		} else if base := c.Study.Methods[m.Base]; m.Name != base.Name || m.Label != base.Label || len(m.Overrides) > 0 {
			fmt.Fprintf(&b, "\n[method.%s]\n", bareKey(m.Name))
			line("base", study.Quote(base.Name), "")
			line("label", study.Quote(m.Label), "")
			for _, o := range m.Overrides {
				line(strings.TrimPrefix(c.Study.Keys[o.Key].Name, "model."), spell(o.Key, o.Value), "")
			}
		}
	}

	for _, n := range c.figureTables {
		b.WriteString("\n[[figure]]\n")
		writePairs(&b, n.values)
	}
	for _, n := range c.claimTables {
		b.WriteString("\n[[claim]]\n")
		writePairs(&b, n.values)
	}
	if len(c.slurmTable) > 0 {
		b.WriteString("\n[slurm]\n")
		writePairs(&b, c.slurmTable)
	}
	return b.Bytes()
}

func list[T any](items []T, spell func(T) string) string {
	return "[" + strings.Join(names(items, spell), ", ") + "]"
}

func writePairs(b *bytes.Buffer, values map[string]any) {
	for _, pair := range pairs(values) {
		b.WriteString(pair + "\n")
	}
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
