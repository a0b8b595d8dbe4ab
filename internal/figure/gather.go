package figure

import (
	"cmp"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// gather reads the part's panels and curves from the table, and names them.
func (p *part) gather() {
	for _, at := range p.along.places {
		p.steps = append(p.steps, p.placeName(p.along, at))
	}
	p.xLabel = p.text(p.along.Name, p.along.Label)
	for _, metric := range p.spec.XMetric {
		p.xLabel = p.metricLabel(metric)
	}
	p.xLabel, p.yLabel = cmp.Or(p.spec.XLabel, p.xLabel), p.metricsLabel()
	if !p.isHeatMap() { // there it names the colours, and y_label the rows
		p.yLabel = cmp.Or(p.spec.YLabel, p.yLabel)
	}

	// A title names the panel's own values and, unless the user gives one, the lone values that were picked.
	titled := slices.Clone(p.panel)
	for _, s := range p.fixed {
		picked := slices.ContainsFunc(p.spec.Where, func(f config.Filter) bool { return f.Dimension == s.Dimension })
		if picked && isData(p.table.Config, s.Dimension) {
			titled = slices.Insert(titled, 0, s)
		} else if p.spec.PanelTitle == "" && (picked || s.Dimension == p.spec.X) {
			titled = append(titled, s)
		}
	}
	for _, cell := range p.cells(config.Cell{}, slices.Concat(p.fixed, p.panel)) {
		pan := &panel{title: join(append([]string{p.spec.PanelTitle}, p.names(cell, titled)...))}
		for _, cell := range p.cells(cell, p.series) {
			for _, metric := range p.spec.Y {
				if c := p.curve(cell, metric); p.isHeatMap() || slices.ContainsFunc(c.points, point.defined) {
					pan.curves = append(pan.curves, c)
				}
			}
		}
		if p.isHeatMap() { // an empty row keeps its place
			if slices.ContainsFunc(pan.curves, func(c curve) bool { return slices.ContainsFunc(c.points, point.defined) }) {
				p.panels = append(p.panels, pan)
			}
			continue
		}
		// No method is ever left out, so many of them take several panels.
		n := len(pan.curves)
		count := max(1, (n+maxCurves-1)/maxCurves)
		for curves := range slices.Chunk(pan.curves, max(1, (n+count-1)/count)) {
			p.panels = append(p.panels, &panel{title: pan.title, curves: curves})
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
	if len(others) < len(p.series) {
		names = p.ownNames(cell, others)
	}
	if p.along.IsMethod() {
		c.method = -1
	} else if len(others) < len(p.series) {
		c.label = p.methodLabel(cell.Method)
	}
	if len(p.spec.Y) > 1 {
		m := p.table.Config.Study.Metrics[metric]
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
			pt.x = stats.Summarise([]float64{p.value(p.along, at).Number})
		}
		c.points = append(c.points, pt)
	}
	return c
}
