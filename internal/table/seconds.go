package table

import (
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
)

// SecondsMetric names the one metric that is no Score but a run's Seconds. So it
// stays out of trials.csv, whose bytes must be the same in every run. It has one
// value for the whole run, which Get returns at every position of the axes.
const SecondsMetric = "seconds"

// ShowsSeconds reports whether the config asks for that metric. Only then is it
// among the table's series, and so in summary.csv, which otherwise never varies.
func (t *Table) ShowsSeconds() bool { return t.showsSeconds }

// IsSeconds reports whether the metric with that index is SecondsMetric.
func (t *Table) IsSeconds(metric int) bool { return metric == t.seconds }

func usesMetric(c *config.Config, metric int) bool {
	inFigure := func(f config.Figure) bool { return slices.Contains(f.Y, metric) || slices.Contains(f.XMetric, metric) }
	inClaim := func(claim config.Claim) bool {
		return slices.ContainsFunc(claim.Tests, func(test config.Test) bool { return test.Metric == metric })
	}
	return slices.ContainsFunc(c.Figures, inFigure) || slices.ContainsFunc(c.Claims, inClaim)
}
