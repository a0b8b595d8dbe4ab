package figure

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	// maxDefaultRows is the most methods × sweep points of a table that nobody asked for.
	maxDefaultRows = 300
	// maxDataPanels is the most data sets that get panels of their own unasked.
	maxDataPanels = 12
)

// Files returns the names of the files of the config's figures and tables, in every format.
func Files(c *config.Config) []string {
	var names []string
	for _, group := range figureSpecs(c) {
		for _, format := range Formats {
			names = append(names, group[0].Name+format.Extension)
		}
	}
	for _, spec := range tableSpecs(c) {
		for _, format := range TableFormats {
			names = append(names, spec.Name+format.Extension)
		}
	}
	return names
}

func isTable(spec config.Figure) bool { return spec.Kind == config.KindTable }

// figureSpecs names the [[figure]] tables that are drawn, and groups those of one name.
func figureSpecs(c *config.Config) [][]config.Figure {
	specs := slices.DeleteFunc(slices.Clone(c.Figures), isTable)
	if len(specs) == 0 {
		specs = defaultFigures(c)
	}
	var groups [][]config.Figure
	unnamed := 0
	for _, spec := range specs {
		if spec.Name == "" {
			unnamed++
			spec.Name = numbered(c.Name, unnamed)
		}
		// Some file systems do not tell letter case.
		at := slices.IndexFunc(groups, func(g []config.Figure) bool { return strings.EqualFold(g[0].Name, spec.Name) })
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], spec)
	}
	return groups
}

// defaultFigures draws the main metric, each further one that score.metrics lists,
// and, if that lists seconds, the main metric against the time taken.
func defaultFigures(c *config.Config) []config.Figure {
	specs := []config.Figure{{}}
	if at := c.Study.Key(study.MetricsKey); at < 0 || len(c.Values[at].List) == 0 {
		return specs
	}
	seconds := c.Study.Metric(study.Seconds.Name)
	accuracy := slices.DeleteFunc(slices.Clone(c.Scored), func(metric int) bool { return metric == seconds })
	specs[0].Y = accuracy[:1]
	for _, metric := range accuracy[1:] {
		specs = append(specs, config.Figure{Name: c.Name + "-" + c.Study.Metrics[metric].Name, Y: []int{metric}})
	}
	if slices.Contains(c.Scored, seconds) {
		specs = append(specs, config.Figure{Name: c.Name + "-" + study.Seconds.Name, Y: accuracy[:1], XMetric: []int{seconds}})
	}
	return specs
}

// tableSpecs names the [[figure]] tables of the kind "table". Without one, a run
// gets the table of all its results, unless that would be too long to read.
func tableSpecs(c *config.Config) []config.Figure {
	specs := slices.DeleteFunc(slices.Clone(c.Figures), func(spec config.Figure) bool { return !isTable(spec) })
	if len(specs) == 0 && c.Points()*len(c.Methods) <= maxDefaultRows {
		specs = []config.Figure{{Kind: config.KindTable, Decimals: study.Auto}}
	}
	taken := slices.Concat(figureSpecs(c)...)
	for i := range specs {
		// A figure has a .tex file too, so a table whose name one of them has takes the next that is free.
		base := specs[i].Name
		if base == "" {
			base = c.Name + "-table"
		}
		specs[i].Name = base
		for n := 2; slices.ContainsFunc(taken, func(other config.Figure) bool { return strings.EqualFold(other.Name, specs[i].Name) }); n++ {
			specs[i].Name = numbered(base, n)
		}
		taken = append(taken, specs[i])
	}
	return specs
}

func numbered(name string, n int) string {
	if n == 1 {
		return name
	}
	return fmt.Sprintf("%s-%d", name, n)
}

// isData reports whether the dimension chooses among data sets.
func isData(c *config.Config, d config.Dimension) bool {
	return d.Sweep >= 0 && (d.Name == config.DatasetKey || c.Study.Keys[c.Sweep[d.Sweep].Key].IsPath() && !c.Study.Keys[c.Sweep[d.Sweep].Key].IsModel())
}

// dataDimension returns the first dimension that chooses among data sets.
func dataDimension(c *config.Config) (d config.Dimension, found bool) {
	for _, d := range c.Dimensions() {
		if isData(c, d) {
			return d, true
		}
	}
	return d, false
}

// byDataSet returns the spec once for each data set, since their scores lie on
// scales of their own. It leaves a spec that compares data sets along x or as series.
func byDataSet(t *table.Table, spec config.Figure) []config.Figure {
	c := t.Config
	d, found := dataDimension(c)
	if !found || d == spec.X || slices.Contains(spec.Series, d) {
		return []config.Figure{spec}
	}
	places := c.Places(spec.Where, d)
	if len(places) < 2 || len(places) > maxDataPanels {
		return []config.Figure{spec}
	}
	spec.Panel = slices.DeleteFunc(slices.Clone(spec.Panel), func(other config.Dimension) bool { return other == d })
	others := slices.DeleteFunc(slices.Clone(spec.Where), func(filter config.Filter) bool { return filter.Dimension == d })
	var specs []config.Figure
	for _, place := range places {
		own := spec
		own.Where = append(slices.Clip(others), config.Filter{Dimension: d, Places: []int{place}})
		// Simulated and real data have different main metrics.
		if at := slices.IndexFunc(c.Scored, func(metric int) bool { return definedIn(t, metric, d, place) }); at >= 0 && len(spec.Y) == 0 {
			own.Y = c.Scored[at : at+1]
		}
		specs = append(specs, own)
	}
	return specs
}

// definedIn reports whether any run at that place of a swept key has a value of the metric.
func definedIn(t *table.Table, metric int, d config.Dimension, place int) bool {
	var cell config.Cell
	for cell.Point = range t.Config.Points() {
		for cell.Method = range t.Config.Methods {
			if t.Config.Index(cell, d) == place && stats.Of(t.Get(cell, metric).Sample).N > 0 {
				return true
			}
		}
	}
	return false
}

// affects reports whether a method runs anew for each place in the dimension.
func affects(c *config.Config, d config.Dimension, method int) bool {
	if d.Sweep < 0 || len(c.Sweep[d.Sweep].Values) < 2 {
		return d.Sweep < 0
	}
	_, first := c.Slot(c.Moved(config.Cell{}, d, 1).Point, method)
	return first
}
