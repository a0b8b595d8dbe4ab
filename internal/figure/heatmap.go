package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// A heat map is a part whose only series runs up the side: each curve is a row of cells.
func (p *part) isHeatMap() bool { return p.spec.Kind == config.KindHeatMap }

// placeHeatMap gives a panel to each combination of the dimensions other than x and y.
// A method that neither of those affects would be of one colour, and gets none.
func (p *part) placeHeatMap(all []span) {
	c, x, y := p.table.Config, p.spec.X, p.spec.Series[0]
	p.categorical = true
	for _, s := range all {
		if s.IsMethod() && !slices.ContainsFunc(p.spec.Where, func(f config.Filter) bool { return f.Dimension.IsMethod() }) {
			affected := slices.DeleteFunc(slices.Clone(s.places), func(method int) bool { return !affects(c, x, method) && !affects(c, y, method) })
			if len(affected) > 0 {
				s.places = affected
			}
		}
		switch {
		case s.Dimension == x:
			p.along = s
		case s.Dimension == y:
			p.series = []span{s}
		case len(s.places) > 1 || s.IsMethod():
			p.panel = append(p.panel, s)
		default:
			p.fixed = append(p.fixed, s)
		}
	}
}

// heatColours run from low to high, and darken all the way, so they read in grey
// too. They are from Cynthia Brewer's scheme YlGnBu.
var heatColours = []uint32{0xFFFFD9, 0xC7E9B4, 0x7FCDBB, 0x41B6C4, 0x1D91C0, 0x225EA8, 0x0C2C84}

// heatColour returns the colour at a share of the way from low to high.
func heatColour(share float64) color.NRGBA {
	at := max(0, min(1, share)) * float64(len(heatColours)-1)
	i := min(int(at), len(heatColours)-2)
	from, to := rgb(heatColours[i]), rgb(heatColours[i+1])
	mix := func(a, b uint8) uint8 {
		return uint8(math.Round(float64(a) + float64((at-float64(i))*(float64(b)-float64(a)))))
	}
	return color.NRGBA{R: mix(from.R, to.R), G: mix(from.G, to.G), B: mix(from.B, to.B), A: 255}
}

// heatScale returns the axis that turns the part's means into colours.
func (p *part) heatScale() *axis {
	_, y := p.axes()
	if p.spec.YRange != [2]float64{} {
		return y
	}
	var values []stats.Summary // without their intervals, which no cell shows
	for _, pan := range p.panels {
		for _, c := range pan.curves {
			for _, pt := range c.points {
				if pt.defined() {
					values = append(values, stats.Summary{N: 1, Mean: pt.y.Mean})
				}
			}
		}
	}
	return fit(values, y.log)
}

// rowAxis returns the upright axis of a heat map.
func (s *sheet) rowAxis(p *part, width vg.Length) *axis {
	rows := p.series[0]
	a := &axis{low: -0.5, high: float64(len(rows.places)) - 0.5, label: p.rowLabel()}
	for _, at := range rows.places {
		a.names = append(a.names, strings.Join(s.wrap(p.placeName(rows, at), s.size, 0.4*width), "\n"))
	}
	return a
}

func (p *part) rowLabel() string {
	return cmp.Or(p.spec.YLabel, p.text(p.series[0].Name, p.series[0].Label))
}

// colourBars sets the scale of each heat map above the panels.
func (s *sheet) colourBars(f *Figure) {
	const steps, height = 48, 6
	maps := slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool { return !p.isHeatMap() })
	for row := range slices.Chunk(maps, max(1, int(s.width/160))) {
		room, top := s.width/vg.Length(len(row)), s.height
		width := min(170, room-30)
		for i, p := range row {
			label := p.yLabel
			if len(maps) > 1 { // say which panels it serves
				label, _, _ = strings.Cut(f.heading(p.panels[0]), " ")
				if n := len(p.panels); n > 1 {
					last, _, _ := strings.Cut(f.heading(p.panels[n-1]), " ")
					label += " to " + last
				}
				label += " " + p.yLabel
			}
			lines := s.wrap(label, s.size, room-2*edge)
			at := vg.Point{X: room*(vg.Length(i)+0.5) - width/2, Y: -top - vg.Length(len(lines))*s.leading - 2}
			s.write(lines, vg.Point{X: at.X + width/2, Y: -top}, s.size, draw.XCenter, 0, 0x000000)
			for step := range steps { // each runs on under the next, so that no seam shows
				from := width * vg.Length(step) / steps
				s.box(at.Add(vg.Point{X: from}), width-from, height, heatColour((float64(step)+0.5)/steps))
			}
			scale := p.heatScale()
			for _, t := range s.spacedTicks(scale, width) {
				if t.Label != "" {
					x := at.X + width*vg.Length(scale.Normalize(0, 0, t.Value))
					s.box(vg.Point{X: x - 0.25, Y: at.Y - height}, 0.5, 2, color.Black)
					s.write([]string{t.Label}, vg.Point{X: x, Y: at.Y - height - 1}, s.size-1, draw.XCenter, 0, 0x000000)
				}
			}
			s.height = max(s.height, -at.Y+height+s.leading+5)
		}
	}
}

// heatCells draws a panel's means as coloured cells, with their numbers if those fit.
type heatCells struct{ *frame }

// Plot implements plot.Plotter.
func (h heatCells) Plot(c draw.Canvas, _ *plot.Plot) {
	scale, rows := h.part.heatScale(), h.panel.curves
	if len(rows) == 0 {
		return
	}
	size := vg.Point{X: h.area.Size().X / vg.Length(len(h.part.steps)), Y: h.area.Size().Y / vg.Length(len(rows))}
	style := textStyle(h.size - 1)
	style.XAlign = draw.XCenter
	// Three digits of the largest value, or more if it takes them to tell the cells apart.
	decimals := max(decimalsFor(max(-scale.low, scale.high), 3), decimalsFor(scale.high-scale.low, 2))
	spell := func(x float64) string { return fixedPoint(x, decimals) }
	fits := size.Y > h.size && max(style.Width(spell(scale.low)), style.Width(spell(scale.high))) < size.X-1
	for row, curve := range rows {
		for column, pt := range curve.points {
			if !pt.defined() {
				continue
			}
			corner := h.area.Min.Add(vg.Point{X: size.X * vg.Length(column), Y: size.Y * vg.Length(row)})
			share := scale.Normalize(0, 0, pt.y.Mean)
			c.SetColor(heatColour(share))
			c.Fill(vg.Rectangle{Min: corner.Add(vg.Point{X: 0.3, Y: 0.3}), Max: corner.Add(size)}.Path())
			style.Color = color.Black
			if share > 0.62 {
				style.Color = color.White
			}
			if fits {
				c.FillText(style, corner.Add(size.Scale(0.5)).Sub(vg.Point{Y: 0.55 * style.Font.Size}), spell(pt.y.Mean))
			}
		}
	}
}
