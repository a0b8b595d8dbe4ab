package config

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// A key that is swept, or that is changed from its default, must have an effect.
// CheckEffects refuses the others. It is not a part of Parse, so that stored
// results open whatever their config says.

// taken returns every value that a key takes in a data set, which may be nil.
func (c *Config) taken(key int, d *Dataset) []study.Value {
	if v, ok := d.sets(key); ok {
		return []study.Value{v}
	}
	return c.Taken(key)
}

// unmet returns a condition of the key that no point of the data set meets, or nil.
func (c *Config) unmet(key int, d *Dataset) *study.Condition {
	conditions := c.Study.Keys[key].Conditions
	for i, condition := range conditions {
		met := c.waives(&condition, d) || slices.ContainsFunc(condition.Keys, func(name string) bool {
			if name == study.MetricsKey {
				return slices.ContainsFunc(c.Scored, func(metric int) bool {
					return c.MetricPrograms[metric] != nil || slices.Contains(condition.Values, c.Study.Metrics[metric].Name)
				})
			}
			other := c.Study.Key(name)
			return other >= 0 && slices.ContainsFunc(c.taken(other, d), func(v study.Value) bool {
				return slices.Contains(condition.Values, v.String()) != condition.Negated
			})
		})
		if !met {
			return &conditions[i]
		}
	}
	return nil
}

func (c *Config) waives(condition *study.Condition, d *Dataset) bool {
	if condition.OnlyWith != "" && !slices.ContainsFunc(c.taken(c.Study.Key(condition.OnlyWith), d), func(v study.Value) bool { return v.Text != "" }) {
		return true
	}
	return condition.UnlessTuned && len(c.Candidates) > 0
}

// explain words an unmet condition so that it follows "has no effect".
func explain(unmet *study.Condition) string {
	keys := strings.Join(unmet.Keys, " or ")
	switch {
	case keys == study.MetricsKey:
		return "unless " + keys + " lists " + strings.Join(unmet.Values, " or ")
	case unmet.Negated:
		return "without " + keys
	case unmet.Values[0] == "":
		return "when " + keys + " is set"
	}
	return "unless " + keys + " is " + strings.Join(unmet.Values, " or ")
}

// Idle says why the top-level value of a key has no effect on this config's data,
// as in "when data.ratings is set". It returns "" if the key has an effect.
func (c *Config) Idle(key int) (why string) {
	if len(c.Datasets) == 0 {
		if unmet := c.unmet(key, nil); unmet != nil {
			return explain(unmet)
		}
		return ""
	}
	why = "when every data set has its own"
	for i := range c.Datasets {
		if _, own := c.Datasets[i].sets(key); own {
			continue
		}
		unmet := c.unmet(key, &c.Datasets[i])
		if unmet == nil {
			return ""
		}
		why = explain(unmet)
	}
	return why
}

func (c *Config) isDefault(key int, v study.Value) bool {
	return v.TOML() == c.Study.Keys[key].Default.TOML()
}

// followOverrides lets the command line move a config to other data. The keys that
// described the data as written go with it, unless the command line gave them too.
func (c *Config) followOverrides(doc *document, simulatedAsWritten func() bool) {
	toRealData := len(doc.sets) > 0 && len(c.Inputs()) > 0 && simulatedAsWritten()
	moved := func(key int) bool {
		return c.Idle(key) != "" && slices.ContainsFunc(c.Study.Keys[key].Conditions, func(condition study.Condition) bool {
			return doc.changes(DatasetKey) || slices.ContainsFunc(condition.Keys, func(other string) bool {
				return doc.overridden(other) || doc.overridden("sweep."+other) || toRealData
			})
		})
	}
	for key, k := range c.declared.Keys {
		sweep := c.sweepOf(key)
		switch {
		case doc.overridden(k.Name) || doc.overridden("sweep."+k.Name):
		case sweep >= 0 && moved(key):
			c.Notes = append(c.Notes, k.Name+" is not swept, as it has no effect "+c.Idle(key))
			c.Sweep, c.Values[key] = slices.Delete(c.Sweep, sweep, sweep+1), k.Default
		case sweep < 0 && (moved(key) || toRealData && k.IsOfSimulation()):
			c.Values[key] = k.Default
		}
	}
}

// CheckEffects returns an error for a key that is swept or changed and has no
// effect. A model key that is only changed gets a note, since one [model] table
// may serve many lists of methods.
func (c *Config) CheckEffects() (notes []string, err error) {
	err = cmp.Or(c.refusals...)
	refuse := func(name, why, remedy string) {
		if err == nil {
			err = fmt.Errorf("%s: %s: this key has no effect %s%s", c.Source, name, why, remedy)
		}
	}
	const swept, changed = ", so every point would be the same; sweep another key", "; remove it"
	for key, k := range c.declared.Keys {
		switch why := c.noEffect(key); {
		case why == "":
		case len(c.Taken(key)) > 1:
			refuse("sweep."+k.Name, why, swept)
		case c.isDefault(key, c.Values[key]):
		case k.IsModel():
			notes = append(notes, k.Name+" has no effect "+why)
		default:
			refuse(k.Name, why, changed)
		}
	}
	for i, d := range c.Datasets {
		for _, o := range d.Overrides {
			if unmet := c.unmet(o.Key, &c.Datasets[i]); unmet != nil && !c.isDefault(o.Key, o.Value) {
				refuse("dataset."+d.Name+"."+shortName(c.Study.Keys[o.Key].Name), explain(unmet), changed)
			}
			if len(c.Taken(o.Key)) > 1 { // its rows would show values that it never had
				refuse("sweep."+c.Study.Keys[o.Key].Name, "on the data set "+d.Name+", which has its own", "; remove one of the two")
			}
		}
	}
	for method := range c.Methods {
		for _, key := range c.ownModelKeys(method) {
			if m := &c.Methods[method]; !c.reads(m, key) {
				refuse("method."+m.Name+"."+shortName(c.Study.Keys[key].Name), "on "+c.baseName(m), changed)
			}
		}
	}
	return notes, cmp.Or(err, c.checkChoices())
}

// noEffect says why neither the data, nor a method, nor a metric reads a key. It
// returns "" if one of them does.
func (c *Config) noEffect(key int) string {
	why := c.Idle(key)
	if why == "" && c.Study.Keys[key].IsModel() && !c.scoredWith(key) && !c.anyMethodReads(key) {
		return "on " + strings.Join(c.MethodNames(), ", ")
	}
	return why
}

func (c *Config) baseName(m *Method) string {
	if m.Program != nil {
		return "an outside method"
	}
	return c.Study.Methods[m.Base].Name
}

// noteUnused tells of a table that the run leaves out, and why. If the command line
// changed the table, that has no effect and is refused. If it only replaced the list
// that would name the table, the user knows.
func (c *Config) noteUnused(doc *document, table, list string) {
	if doc.changes(strings.ToLower(table)) {
		c.refusals = append(c.refusals, fmt.Errorf("%s: --set %s: this has no effect, as it is not in %s; add it there", c.Source, table, list))
	} else if !doc.overridden(list) {
		c.Notes = append(c.Notes, "["+table+"] does not run, as it is not in "+list)
	}
}

func shortName(key string) string { return key[strings.LastIndex(key, ".")+1:] }

// ownModelKeys returns the model keys that a method sets, sweeps or tunes for itself.
func (c *Config) ownModelKeys(method int) (keys []int) {
	runner := method
	if t := c.Methods[method].Tuning; t != nil {
		runner = t.From
	}
	for _, o := range c.MethodAt(0, runner).Overrides {
		keys = append(keys, o.Key)
	}
	return keys
}

func (c *Config) reads(m *Method, key int) bool {
	reads := c.Study.OutsideReads
	if m.Program == nil {
		reads = c.Study.Methods[m.Base].Reads
	}
	return reads == nil || slices.Contains(reads, c.Study.Keys[key].Name)
}

// anyMethodReads reports whether the top-level value of a model key reaches a method.
func (c *Config) anyMethodReads(key int) bool {
	for method := range c.Methods {
		if c.readsTopLevel(method, key) {
			return true
		}
	}
	return false
}

func (c *Config) readsTopLevel(method, key int) bool {
	return c.reads(&c.Methods[method], key) && !slices.Contains(c.ownModelKeys(method), key)
}

// scoredWith reports whether the metrics read a model key at some point.
func (c *Config) scoredWith(key int) bool {
	unless, by := c.Study.Keys[key].ScoredUnless, c.Study.Keys[key].ScoredBy
	if by != nil && !slices.ContainsFunc(c.Scored, func(metric int) bool { return slices.Contains(by, c.Study.Metrics[metric].Name) }) {
		return false
	}
	scoredIn := func(d *Dataset) bool {
		return !slices.ContainsFunc(unless, func(path string) bool {
			return !slices.ContainsFunc(c.taken(c.Study.Key(path), d), func(v study.Value) bool { return v.Text == "" })
		})
	}
	if len(c.Datasets) == 0 {
		return unless != nil && scoredIn(nil)
	}
	return unless != nil && slices.ContainsFunc(c.Datasets, func(d Dataset) bool { return scoredIn(&d) })
}

// HasFolds reports whether the repeats at a point are the folds of a cross-validation.
func (c *Config) HasFolds(point int) bool {
	folds := &c.Study.Folds
	return slices.ContainsFunc(folds.Keys, func(key string) bool { return slices.Contains(folds.Values, c.ValueAt(point, c.Study.Key(key)).Text) })
}
