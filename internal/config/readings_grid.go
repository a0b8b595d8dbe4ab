package config

import (
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// Grid is a config that runs what the claims of another need under some of its
// readings. It sweeps the keys of [readings], so the readings share their data and
// their stages, and it leaves out the methods and metrics that no claim names.
type Grid struct {
	*Config
	Covers []int // the readings

	of *Config
}

// Grids returns the grids that together cover every reading. There is one, unless
// some keys change together: a sweep would cross them, so each of their options
// has a grid of its own.
func (c *Config) Grids() ([]Grid, error) {
	var groups [][]int
	groupOf := map[string]int{}
	for reading := range c.Readings() {
		options := c.Options(reading)
		for i, choice := range c.Choices {
			if len(choice.Options[0]) == 1 {
				options[i] = 0
			}
		}
		name := fmt.Sprint(options)
		if _, known := groupOf[name]; !known {
			groupOf[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[name]] = append(groups[groupOf[name]], reading)
	}
	grids := make([]Grid, len(groups))
	for i, readings := range groups {
		var err error
		grids[i], err = c.Grid(readings)
		if err != nil {
			return nil, err
		}
	}
	return grids, nil
}

// Grid returns the grid over the values that the keys take in the given
// readings, with some further overrides.
func (c *Config) Grid(readings []int, further ...string) (Grid, error) {
	sets := append(c.claimedOnly(), further...)
	for i, s := range c.Settings(0) {
		values := study.Value{Form: study.FormList}
		for _, reading := range readings {
			if v := c.Settings(reading)[i].Value; indexOf(values.List, v) < 0 {
				values.List = append(values.List, v)
			}
		}
		sets = append(sets, "sweep."+c.Study.Keys[s.Key].Name+"="+values.TOML())
	}
	bare := *c
	bare.Choices, bare.figureTables, bare.claimTables = nil, nil, nil
	derive := func() (*Config, error) { return Parse(c.Source, ".", bare.Encode("."), sets, []*Study{c.declared}) }
	grid, err := derive()
	if err != nil {
		return Grid{}, fmt.Errorf("%w (under [readings])", err)
	}
	// Some keys may matter only to what was left out.
	for key, k := range c.declared.Keys {
		if grid.noEffect(key) != "" && (len(grid.Taken(key)) > 1 || !grid.isDefault(key, grid.Values[key])) {
			sets = append(sets, k.Name+"="+k.Default.TOML())
		}
	}
	grid, err = derive()
	if err != nil {
		return Grid{}, err
	}
	grid.Name, grid.Sets, grid.Notes = c.Name+" readings", slices.Concat(c.Sets, sets), nil
	return Grid{Config: grid, Covers: readings, of: c}, nil
}

// claimedOnly returns the overrides that keep just the methods and the metrics
// that some claim names.
func (c *Config) claimedOnly() (sets []string) {
	var methods, metrics []int
	for _, claim := range c.Claims {
		for _, t := range claim.Tests {
			methods, metrics = slices.Concat(methods, c.Subjects(t), t.Against), append(metrics, t.Metric)
		}
	}
	slices.Sort(methods)
	sets = []string{"methods=" + list(slices.Compact(methods), func(m int) string { return study.Quote(c.Methods[m].Name) })}

	claimed := slices.DeleteFunc(slices.Clone(c.Scored), func(metric int) bool {
		picksCandidates := metric == c.Scored[0] && len(c.Candidates) > 0
		return !picksCandidates && !slices.Contains(metrics, metric)
	})
	names := list(claimed, func(metric int) string { return study.Quote(c.Study.Metrics[metric].Name) })
	if onlyTime := names == "[]" || names == "["+study.Quote(study.Seconds.Name)+"]"; !onlyTime && c.Study.Key(study.MetricsKey) >= 0 {
		sets = append(sets, study.MetricsKey+"="+names)
	}
	return sets
}

// Point returns the grid's point for a point of the original config under a reading.
func (g Grid) Point(point, reading int) (own int) {
	values := slices.Clone(g.of.Values)
	for i, s := range g.of.Sweep {
		values[s.Key] = s.Values[g.of.Position(point, i)]
	}
	for _, s := range g.of.Settings(reading) {
		values[s.Key] = s.Value
	}
	for _, s := range g.Sweep {
		v := values[g.of.Study.Key(g.Study.Keys[s.Key].Name)]
		own = own*len(s.Values) + max(0, indexOf(s.Values, v)) // a key without effect keeps one value
	}
	return own
}
