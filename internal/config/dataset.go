package config

import (
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// DatasetKey is the swept key that a config with [dataset.NAME] tables gains.
const DatasetKey = "dataset"

// Dataset is one [dataset.NAME] table.
type Dataset struct {
	Name      string
	Overrides []Setting // they win over [data]
	Program   *Program  // nil unless a program generates the data
}

// DatasetAt returns the data set of a point, or nil if the config names none.
func (c *Config) DatasetAt(point int) *Dataset {
	if len(c.Datasets) == 0 {
		return nil
	}
	return &c.Datasets[c.Position(point, 0)]
}

// decodeDatasets reads the tables, or those that sweep.dataset lists, and makes
// them the first swept key.
func (c *Config) decodeDatasets(tables, sweep *node) {
	defined := tables.keys()
	tables.doc.sortAsGiven("dataset.", defined)
	listed := defined
	sweep.texts(DatasetKey, &listed)
	s := Sweep{Key: len(c.Study.Keys)}
	for _, name := range listed {
		at := slices.IndexFunc(defined, func(d string) bool { return strings.EqualFold(d, name) })
		switch {
		case at < 0:
			sweep.fail(DatasetKey, "there is no [dataset.%s]; %s", name, suggest.Hint(name, defined))
			return
		case slices.ContainsFunc(c.Datasets, func(d Dataset) bool { return d.Name == defined[at] }):
			sweep.fail(DatasetKey, "%q is listed twice", name)
		case strings.TrimSpace(name) != name || name == "":
			tables.fail(name, "a data set's name may not be empty, or begin or end with a space")
		}
		c.Datasets = append(c.Datasets, c.decodeDataset(tables.table(defined[at]), defined[at]))
		s.Values = append(s.Values, study.TextValue(defined[at]))
	}
	if s.Values == nil {
		if defined != nil {
			sweep.fail(DatasetKey, "the list is empty; give at least one value")
		}
		return
	}
	s.Shown = s.Values
	c.Sweep = append(c.Sweep, s)
	c.addKey(study.Key{Name: DatasetKey, Label: "Data set", Kind: study.KindChoice, Choices: listed}, s.Values[0])
}

func (c *Config) addKey(k study.Key, v study.Value) {
	c.Study.Keys, c.Values = append(c.Study.Keys, k), append(c.Values, v)
}

func (c *Config) decodeDataset(table *node, name string) Dataset {
	d, n := Dataset{Name: name}, table.dotted()
	generated := table.isProgram()
	if generated && !c.Study.OutsideData {
		n.fail("", "the %s study takes no outside generators", c.Study.Name)
		return d
	} else if generated {
		d.Overrides = []Setting{{Key: c.Study.Key(study.GeneratorKey), Value: study.TextValue(study.OutsideData)}}
	}
	taken := []string{"data", "model", "score"}
	for _, key := range n.keys() {
		at := max(c.Study.Key("data."+key), c.Study.Key(key))
		if at < 0 {
			at = c.Study.Key("score." + key)
		}
		switch {
		case generated && (at < 0 || c.unmet(at, &d) != nil):
			// The study would not read it, so it is for the program.
		case at < 0:
			n.fail(key, "unknown key; %s", hint(c.Study, key, nil))
		case c.Study.Keys[at].Name == study.MetricsKey:
			n.fail(key, "all data sets have the same metrics; list them under [score]")
		default:
			v, _ := n.read(key, &c.Study.Keys[at])
			d.Overrides, taken = append(d.Overrides, Setting{Key: at, Value: v}), append(taken, key)
		}
	}
	if generated {
		d.Program = decodeProgram(table, taken...)
	}
	return d
}

// sets returns the value that the data set gives to a key, if it gives one.
func (d *Dataset) sets(key int) (study.Value, bool) {
	for i := 0; d != nil && i < len(d.Overrides); i++ {
		if d.Overrides[i].Key == key {
			return d.Overrides[i].Value, true
		}
	}
	return study.Value{}, false
}
