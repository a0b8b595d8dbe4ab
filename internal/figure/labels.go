package figure

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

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
	var whole []config.Dimension // the axes that are at "all" throughout
	for _, s := range p.fixed {
		if s.Axis >= 0 && s.places[0] == 0 {
			whole = append(whole, s.Dimension)
		}
	}
	return p.text(m.Name, labelWithUnit(p.table.Config, metric)+averaged(p.table, metric, whole))
}

// OverallLabel names a metric's value with every axis of the study at "all".
func OverallLabel(t *table.Table, metric int) string {
	return labelWithUnit(t.Config, metric) + averaged(t, metric, t.Config.Dimensions())
}

// averaged returns words such as ", mean over scopes" if the metric at "all" is a
// mean over one of the dimensions.
func averaged(t *table.Table, metric int, dims []config.Dimension) (words string) {
	for _, d := range dims {
		if d.Axis < 0 {
			continue
		}
		if over := t.Config.Study.Axes[d.Axis].MeanOver; over != "" && len(positions(t, d.Axis, metric)) > 1 {
			words += ", mean over " + over
		}
	}
	return words
}

// PointLabel names a sweep point by the labels of its keys.
func PointLabel(t *table.Table, point int) string {
	p := &part{table: t}
	var swept []span
	for _, d := range t.Config.Dimensions()[:len(t.Config.Sweep)] {
		swept = append(swept, span{Dimension: d})
	}
	return join(p.names(config.Cell{Point: point}, swept))
}

// shortLabel returns a dimension's label without the unit, which is for an axis.
func shortLabel(d config.Dimension) string {
	label, _, _ := strings.Cut(d.Label, " (")
	return label
}

// labelWithUnit returns a metric's label with its unit. One that cuts a ranking at
// score.top names that depth, as in "nDCG@10", unless the depth is swept.
func labelWithUnit(c *config.Config, metric int) string {
	m := c.Study.Metrics[metric]
	servesIt := func(when study.Condition) bool { return slices.Contains(when.Values, m.Name) }
	if top := c.Study.Key("score.top"); top >= 0 && len(c.Taken(top)) == 1 && slices.ContainsFunc(c.Study.Keys[top].Conditions, servesIt) {
		m.Label += "@" + c.Values[top].String()
	}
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
		labels = append(labels, labelWithUnit(p.table.Config, metric))
	}
	return join(labels)
}

// placeName names a place along an axis.
func (p *part) placeName(s span, at int) string {
	switch {
	case s.Name == "":
		return ""
	case s.IsMethod():
		return p.methodLabel(at)
	}
	value := p.value(s, at).String()
	return p.text(s.Name+"="+value, valueName(p.table.Config, s.Dimension, value))
}

// valueName spells a dimension's value. An empty path of data stands for simulated data.
func valueName(c *config.Config, d config.Dimension, value string) string {
	// With as many files as values, the data has come from another key's file.
	data, _ := dataDimension(c)
	if value == "" && d == data && len(c.Inputs()) < len(c.Sweep[d.Sweep].Values) {
		return "simulated"
	}
	return cmp.Or(value, "none")
}

// names returns a text such as "Noise level = 5" for the cell's place in each span.
func (p *part) names(cell config.Cell, spans []span) []string {
	var names []string
	for _, s := range spans {
		value := p.table.Config.Coordinate(cell, s.Dimension).String()
		label := shortLabel(s.Dimension)
		name := p.text(s.Name, label) + " = " + cmp.Or(value, "none")
		first, _ := dataDimension(p.table.Config)
		switch {
		case s.IsMethod():
			name = p.methodLabel(cell.Method)
		case s.Dimension == first:
			name = valueName(p.table.Config, first, value)
		case s.Axis >= 0 && cell.At[s.Axis] > 0: // "Cluster 2"
			name = p.text(s.Name, label) + " " + value
		}
		names = append(names, p.text(s.Name+"="+value, name))
	}
	return names
}

// ownNames is names for a text that already names the cell's method, so that a key of that method need not.
func (p *part) ownNames(cell config.Cell, spans []span) []string {
	spans = slices.Clone(spans)
	for i, s := range spans {
		if c := p.table.Config; s.Sweep >= 0 && c.Sweep[s.Sweep].Own != nil && c.Sweep[s.Sweep].Method == cell.Method {
			spans[i].Label = c.Sweep[s.Sweep].Own.Name
		}
	}
	return p.names(cell, spans)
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
