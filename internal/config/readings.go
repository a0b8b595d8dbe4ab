package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// MaxReadings is the most combinations that a [readings] table may have.
const MaxReadings = 4096

// Choice is one line of [readings]: a key whose value a paper leaves open, or
// several keys that change together.
//
// A reading takes one option of every choice. The readings are numbered so that
// the first choice varies slowest, and reading 0 is the default one.
type Choice struct {
	Name    string      // the keys' names, joined by commas
	Options [][]Setting // each sets every key; the first is the default
}

// Readings returns the number of readings, which is 1 without a [readings] table.
func (c *Config) Readings() int {
	count := 1
	for _, choice := range c.Choices {
		count *= len(choice.Options)
	}
	return count
}

// Options returns the option that a reading takes of each choice.
func (c *Config) Options(reading int) []int {
	options := make([]int, len(c.Choices))
	for i, choice := range slices.Backward(c.Choices) {
		options[i] = reading % len(choice.Options)
		reading /= len(choice.Options)
	}
	return options
}

// Settings returns the value that a reading gives to each key of [readings].
func (c *Config) Settings(reading int) (settings []Setting) {
	for i, option := range c.Options(reading) {
		settings = append(settings, c.Choices[i].Options[option]...)
	}
	return settings
}

// HasReadings reports whether the named key is in [readings].
func (c *Config) HasReadings(key string) bool {
	return slices.ContainsFunc(c.Settings(0), func(s Setting) bool { return s.Key == c.Study.Key(key) })
}

// decodeReadings reads the [readings] table, and gives its keys their default values.
func (c *Config) decodeReadings(n, top *node) {
	names := n.keys()
	n.doc.sortAsGiven("readings.", names)
	var declared []int
	for _, name := range names {
		keys := c.readingKeys(n, name)
		for _, key := range keys {
			if slices.Contains(declared, key) {
				n.fail(name, "%s is given twice; keep one", c.Study.Keys[key].Name)
			}
			declared = append(declared, key)
		}
		choice := c.decodeChoice(n, name, keys)
		if !n.failed() && c.applyChoice(n, top, name, &choice) {
			c.Choices = append(c.Choices, choice)
		}
		if c.Readings() > MaxReadings {
			n.fail("", "there are at least %d combinations; the limit is %d", c.Readings(), MaxReadings)
		}
		if n.failed() {
			return
		}
	}
}

// readingKeys finds the keys that a line of [readings] names.
func (c *Config) readingKeys(n *node, name string) (keys []int) {
	for part := range strings.SplitSeq(name, ",") {
		part = strings.TrimSpace(part)
		switch key := c.declared.Key(part); {
		case key < 0:
			n.fail(name, "only data, model and score keys can have readings; %s", hint(c.declared, part, nil))
		case c.Study.Keys[key].IsPath() || part == study.MetricsKey:
			n.fail(name, "%s cannot have readings; several files belong in [dataset.NAME] tables, and several metrics in [score]", part)
		default:
			keys = append(keys, key)
		}
	}
	return keys
}

func (c *Config) decodeChoice(n *node, name string, keys []int) Choice {
	choice := Choice{Name: strings.Join(names(keys, func(key int) string { return c.Study.Keys[key].Name }), ", ")}
	raw, _ := n.get(name)
	listed := map[string]bool{}
	for _, item := range items(raw) {
		values := []any{item}
		if len(keys) > 1 {
			values = items(item)
		}
		if len(values) != len(keys) {
			n.fail(name, "%s is not allowed; expected a list of %d values, one for each key", literal(item), len(keys))
		}
		if n.failed() {
			return choice
		}
		option := make([]Setting, len(keys))
		for i, key := range keys {
			option[i].Key = key
			option[i].Value, _ = n.check(name, &c.Study.Keys[key], values[i])
		}
		if listed[spellOption(option)] {
			n.fail(name, "%s is listed twice", literal(item))
		}
		listed[spellOption(option)] = true
		choice.Options = append(choice.Options, option)
	}
	if choice.Options == nil {
		n.fail(name, "the list is empty; give the default value first, and then the others")
	}
	return choice
}

func spellOption(option []Setting) string {
	if len(option) == 1 {
		return option[0].Value.TOML()
	}
	return list(option, func(s Setting) string { return s.Value.TOML() })
}

// applyChoice gives the choice's keys their default values, and reports whether
// the choice stays. The command line may pin it to one option by setting one of
// its keys, or take it away by sweeping one.
func (c *Config) applyChoice(n, top *node, name string, choice *Choice) (stays bool) {
	stays = true
	givenAt := n.doc.lastSet(n.path + name)
	first := choice.Options[0]
	for i, s := range first {
		key := c.Study.Keys[s.Key].Name
		pinnedAt, sweptAt := n.doc.lastSet(key), n.doc.lastSet("sweep."+key)
		switch swept := c.sweepOf(s.Key) >= 0; {
		case sweptAt > max(givenAt, pinnedAt):
			stays = false
		case pinnedAt > givenAt:
			first[i].Value, choice.Options = c.Values[s.Key], choice.Options[:1]
		case swept && indexOf(c.Taken(s.Key), s.Value) < 0:
			n.fail(name, "%s is also swept, so its sweep must hold the default reading, %s", key, s.Value.TOML())
		case swept:
		case givenAt == 0 && top.has(key) && c.Values[s.Key].TOML() != s.Value.TOML():
			n.fail(name, "the first value is the default reading, but %s is set to %s; put that value first, or remove one of the two", key, c.Values[s.Key].TOML())
		default:
			c.Values[s.Key] = s.Value
		}
	}
	return stays
}

func indexOf(values []study.Value, v study.Value) int {
	return slices.IndexFunc(values, func(other study.Value) bool { return other.TOML() == v.TOML() })
}

// idleChoice says why a choice changes no result under any reading, or returns "".
func (c *Config) idleChoice(choice Choice) (why string) {
	all := *c
	all.Sweep = slices.Clone(c.Sweep)
	for _, other := range c.Choices {
		for i, s := range other.Options[0] {
			sweep := Sweep{Key: s.Key}
			for _, option := range other.Options {
				sweep.Values = append(sweep.Values, option[i].Value)
			}
			all.Sweep = slices.Insert(all.Sweep, 0, sweep) // it hides any sweep of the same key
		}
	}
	for _, s := range choice.Options[0] {
		why = all.noEffect(s.Key)
		if why == "" {
			break
		}
	}
	return why
}

// dropIdleChoices removes the choices that the command line has made pointless,
// as by moving the config to real data or by leaving out a method.
func (c *Config) dropIdleChoices(doc *document) {
	c.Choices = slices.DeleteFunc(slices.Clone(c.Choices), func(choice Choice) bool {
		reset := slices.ContainsFunc(choice.Options[0], func(s Setting) bool { return indexOf(c.Taken(s.Key), s.Value) < 0 })
		return reset || len(doc.sets) > 0 && !doc.overridden("readings."+choice.Name) && c.idleChoice(choice) != ""
	})
}

// checkChoices returns an error for a choice whose readings would all be the same.
func (c *Config) checkChoices() error {
	for _, choice := range c.Choices {
		if why := c.idleChoice(choice); why != "" && len(choice.Options) > 1 {
			return fmt.Errorf("%s: readings.%s: this key has no effect %s, so every reading would be the same; remove it", c.Source, choice.Name, why)
		}
	}
	return nil
}

// keepToDefaultReading limits a test to the default value of each key that is both
// swept and in [readings]. Figures show such a key's whole sweep, but a claim is
// judged under one reading at a time.
func (c *Config) keepToDefaultReading(n *node, t *Test, each Filter) {
	for _, s := range c.Settings(0) {
		sweep := c.sweepOf(s.Key)
		if sweep < 0 {
			continue
		}
		d := c.Dimensions()[sweep]
		if t.Where.find(d) >= 0 || slices.Contains([]Dimension{t.Along.Dimension, t.Over.Dimension, each.Dimension}, d) {
			n.fail("", "%s is in [readings], so the claim is judged at each of its values in turn; take it out of where, along, over and each", d.Name)
		}
		t.Where = append(t.Where, Filter{Dimension: d, Places: []int{indexOf(c.Taken(s.Key), s.Value)}})
	}
}

func (c *Config) encodeReadings(e *encoder) {
	if len(c.Choices) > 0 {
		e.table("readings")
	}
	for _, choice := range c.Choices {
		e.line(study.Quote(choice.Name), list(choice.Options, spellOption), "")
	}
}
