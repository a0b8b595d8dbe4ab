package config

import (
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// States reports whether the file or an override gives or sweeps a key. It also
// takes "methods", and the table of a method, as in "method.greedy".
func (c *Config) States(name string) bool {
	key := c.Study.Key(name)
	return slices.Contains(c.stated, strings.ToLower(name)) || key >= 0 && c.sweepOf(key) >= 0
}

// NamesMetrics reports whether the config says which metrics to score.
func (c *Config) NamesMetrics() bool {
	at := c.Study.Key(study.MetricsKey)
	return at >= 0 && len(c.Values[at].List) > 0
}

// With returns the config under further overrides, which do not count as the user's.
func (c *Config) With(sets ...string) (*Config, error) {
	changed, err := Parse(c.Source, ".", c.Encode("."), sets, []*Study{c.declared})
	if err != nil {
		return nil, err
	}
	changed.Name, changed.Sets, changed.Notes = c.Name, c.Sets, slices.Concat(c.Notes, changed.Notes)
	return changed, nil
}
