package config

import (
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// decodeMetrics reads the [metric.NAME] tables, and settles which metrics are scored.
func (c *Config) decodeMetrics(tables, top *node) {
	defined := tables.keys()
	tables.doc.sortAsGiven("metric.", defined)
	c.MetricPrograms = map[int]*Program{}
	for _, name := range defined {
		c.decodeMetric(tables.table(name), strings.ToLower(name))
	}
	at := c.Study.Key(study.MetricsKey)
	if at < 0 || len(c.Values[at].List) == 0 {
		for metric, m := range c.Study.Metrics {
			if !m.Optional {
				c.Scored = append(c.Scored, metric)
			}
		}
		return
	}
	var listed []study.Value
	for _, item := range c.Values[at].List {
		for name := range strings.SplitSeq(item.String(), ",") {
			metric := c.anyMetric(top, study.MetricsKey, strings.TrimSpace(name))
			if slices.Contains(c.Scored, metric) {
				top.fail(study.MetricsKey, "%q is listed twice", name)
			}
			c.Scored, listed = append(c.Scored, metric), append(listed, study.TextValue(c.Study.Metrics[metric].Name))
		}
	}
	c.Values[at].List = listed
	for _, name := range defined {
		if !slices.Contains(c.Scored, c.Study.Metric(strings.ToLower(name))) {
			c.noteUnused(top.doc, "metric."+name, study.MetricsKey)
		}
	}
	if len(listed) == 1 && listed[0].Text == study.Seconds.Name {
		top.fail(study.MetricsKey, "name a metric of accuracy beside seconds")
	}
}

func (c *Config) decodeMetric(n *node, name string) {
	switch {
	case !study.PlainName.MatchString(name):
		n.fail("", "a metric's name is a letter followed by letters, digits, _ or -")
	case c.Study.Metric(name) >= 0:
		n.fail("", "the %s study already has a metric of this name", c.Study.Name)
	case !c.Study.OutsideMetrics:
		n.fail("", "the %s study takes no outside metrics", c.Study.Name)
	case !n.isProgram():
		n.fail("", `give function, as in function = "mine.py:%s", or command`, name)
	case !n.has("better"):
		n.fail("better", `this key is required; expected "higher" or "lower"`)
	}
	m, better := study.MetricInfo{Name: name, Label: name, Better: study.Lower}, ""
	n.bind(study.Choice(&better, "better", "", "higher", "lower"))
	if better == "higher" {
		m.Better = study.Higher
	}
	n.text("label", &m.Label)
	n.text("unit", &m.Unit)
	n.bind(study.Float(&m.Floor, "floor", 0, 1e15, ""))
	c.MetricPrograms[len(c.Study.Metrics)] = decodeProgram(n, "better", "label", "unit", "floor")
	c.Study.Metrics = append(c.Study.Metrics, m)
}

// anyMetric finds a metric of the study by name, and reports an error under key otherwise.
func (c *Config) anyMetric(n *node, key, name string) int {
	at := c.Study.Metric(strings.ToLower(name))
	if at < 0 {
		n.fail(key, "%q is not a metric of the %s study; %s", name, c.Study.Name,
			suggest.Hint(name, names(c.Study.Metrics, func(m study.MetricInfo) string { return m.Name })))
	}
	return max(at, 0)
}

// metric is anyMetric for a metric that the run has. Every run has seconds.
func (c *Config) metric(n *node, key, name string) int {
	at := c.anyMetric(n, key, name)
	if !slices.Contains(c.Scored, at) && !strings.EqualFold(name, study.Seconds.Name) {
		n.fail(key, "%q is not scored; add it to %s", name, study.MetricsKey)
	}
	return at
}
