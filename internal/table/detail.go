package table

import (
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
)

// WithoutDetail returns a copy of the table without the breakdown along each axis
// that is marked as detail and that no figure or claim uses.
func (t *Table) WithoutDetail() *Table {
	less := new(*t)
	less.runs = slices.Clone(t.runs)
	for axis, a := range t.Config.Study.Axes {
		if !a.Detail || usesDimension(t.Config, a.Name) {
			continue
		}
		for i, run := range less.runs {
			less.runs[i].Scores = slices.DeleteFunc(slices.Clone(run.Scores), func(s Score) bool { return s.At[axis] != 0 })
		}
	}
	return less
}

func usesDimension(c *config.Config, name string) bool {
	var used []config.Dimension
	var filters config.Where
	for _, f := range c.Figures {
		used, filters = slices.Concat(used, f.Series, f.Panel, []config.Dimension{f.X}), append(filters, f.Where...)
	}
	for _, claim := range c.Claims {
		for _, test := range claim.Tests {
			filters = append(append(filters, test.Along), test.Where...)
		}
	}
	for _, f := range filters {
		used = append(used, f.Dimension)
	}
	return slices.ContainsFunc(used, func(d config.Dimension) bool { return d.Name == name })
}
