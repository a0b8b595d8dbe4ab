package figure

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// gather reads the part's panels and curves from the table, and names them.
func (p *part) gather() {
	for _, at := range p.along.places {
		p.steps = append(p.steps, p.stepName(at))
	}
	p.xLabel = p.text(p.along.Name, p.along.Label)
	for _, metric := range p.spec.XMetric {
		p.xLabel = p.metricLabel(metric)
	}
	p.xLabel, p.yLabel = cmp.Or(p.spec.XLabel, p.xLabel), cmp.Or(p.spec.YLabel, p.metricsLabel())

	// A title names the panel's own values and, unless the user gives one, the lone values that were picked.
	titled := slices.Clone(p.panel)
	for _, s := range p.fixed {
		picked := slices.ContainsFunc(p.spec.Where, func(f config.Filter) bool { return f.Dimension == s.Dimension })
		if p.spec.PanelTitle == "" && (picked || s.Dimension == p.spec.X) {
			titled = append(titled, s)
		}
	}
	for _, cell := range p.cells(config.Cell{}, slices.Concat(p.fixed, p.panel)) {
		pan := &panel{title: join(append([]string{p.spec.PanelTitle}, p.names(cell, titled)...))}
		for _, cell := range p.cells(cell, p.series) {
			for _, metric := range p.spec.Y {
				if c := p.curve(cell, metric); slices.ContainsFunc(c.points, point.defined) {
					pan.curves = append(pan.curves, c)
				}
			}
		}
		if len(pan.curves) > 0 {
			p.panels = append(p.panels, pan)
		}
	}
	if len(p.panels) == 0 {
		p.panels = []*panel{{title: p.spec.PanelTitle}}
	}
}

func (p *part) curve(cell config.Cell, metric int) curve {
	c := curve{method: cell.Method}
	others := slices.DeleteFunc(slices.Clone(p.series), span.IsMethod)
	names := p.names(cell, others)
	if p.along.IsMethod() {
		c.method = -1
	} else if len(others) < len(p.series) {
		c.label = p.methodLabel(cell.Method)
	}
	if m := p.table.Config.Study.Metrics[metric]; len(p.spec.Y) > 1 {
		names = append(names, p.text(m.Name, m.Label))
		// Several metrics of one method need not repeat its name.
		if len(others) < len(p.series) && len(p.series[0].places) == 1 {
			c.label = ""
		}
	}
	c.variant = join(names)

	for _, at := range p.along.places {
		cell = p.move(cell, p.along, at)
		pt := point{y: stats.Of(p.table.Get(cell, metric).Sample)}
		switch {
		case len(p.spec.XMetric) > 0:
			pt.x = stats.Of(p.table.Get(cell, p.spec.XMetric[0]).Sample)
		case p.categorical:
			pt.x = stats.Summarise([]float64{float64(len(c.points))})
		default:
			x := p.value(p.along, at).Number
			pt.x = stats.Summarise([]float64{x})
		}
		c.points = append(c.points, pt)
	}
	return c
}

// text returns the user's text for a name, or else the usual one.
func (p *part) text(name, usual string) string {
	return cmp.Or(p.spec.Labels[strings.ToLower(name)], usual)
}

func (p *part) methodLabel(method int) string {
	m := p.table.Config.Methods[method]
	if m.Reference && !strings.Contains(strings.ToLower(m.Label), "reference") {
		m.Label += " (reference)"
	}
	return p.text(m.Name, m.Label)
}

func (p *part) metricLabel(metric int) string {
	m := p.table.Config.Study.Metrics[metric]
	return p.text(m.Name, MetricLabel(m))
}

// MetricLabel returns a metric's label with its unit.
func MetricLabel(m study.Metric) string {
	if m.Unit == "" {
		return m.Label
	}
	return m.Label + " (" + m.Unit + ")"
}

// metricsLabel names the y axis. Metrics that share it keep their units.
func (p *part) metricsLabel() string {
	if len(p.spec.Y) == 1 {
		return p.metricLabel(p.spec.Y[0])
	}
	var labels []string
	for _, metric := range p.spec.Y {
		labels = append(labels, MetricLabel(p.table.Config.Study.Metrics[metric]))
	}
	return join(labels)
}

// stepName names a place along x.
func (p *part) stepName(at int) string {
	switch {
	case p.along.Name == "":
		return ""
	case p.along.IsMethod():
		return p.methodLabel(at)
	}
	value := p.value(p.along, at).String()
	return p.text(p.along.Name+"="+value, cmp.Or(value, "none"))
}

// names returns a text such as "Noise level = 5" for the cell's place in each span.
func (p *part) names(cell config.Cell, spans []span) []string {
	var names []string
	for _, s := range spans {
		value := p.table.Config.Coordinate(cell, s.Dimension).String()
		label, _, _ := strings.Cut(s.Label, " (") // the unit is for an axis
		name := p.text(s.Name, label) + " = " + cmp.Or(value, "none")
		if s.IsMethod() {
			name = p.methodLabel(cell.Method)
		} else if s.Axis >= 0 && cell.At[s.Axis] > 0 { // "Cluster 2"
			name = p.text(s.Name, label) + " " + value
		}
		names = append(names, p.text(s.Name+"="+value, name))
	}
	return names
}

// join makes one phrase of several, leaving out the empty ones.
func join(phrases []string) string {
	text := ""
	for _, phrase := range phrases {
		if text == "" {
			text = phrase
		} else if phrase != "" {
			text += ", " + lowerFirst(phrase)
		}
	}
	return text
}

// lowerFirst undoes the capital that starts a phrase, and leaves names such as "EDC" and "InP".
func lowerFirst(phrase string) string {
	word, _, _ := strings.Cut(phrase, " ")
	if len(word) < 3 || word[0] > unicode.MaxASCII || strings.ContainsFunc(word[1:], unicode.IsUpper) {
		return phrase
	}
	return strings.ToLower(phrase[:1]) + phrase[1:]
}
