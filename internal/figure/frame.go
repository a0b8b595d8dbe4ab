package figure

import (
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const tickLength = 3

// frame is a panel on a sheet.
type frame struct {
	*sheet
	part       *part
	panel      *panel
	across, up *axis
	sideways   bool // the categories run down the side, where long names have room
	bare       bool // it shares the tick labels of the panel to its left
	upTicks    []plot.Tick
	area       vg.Rectangle // of its data
}

// newFrame returns the frame for a panel that gets about that width.
func (s *sheet) newFrame(p *part, pan *panel, x, y *axis, width vg.Length) *frame {
	fr := &frame{sheet: s, part: p, panel: pan, across: x, up: y}
	if p.isHeatMap() {
		fr.up = s.rowAxis(p, width)
		return fr
	}
	side := *x
	side.low, side.high, side.names = x.high, x.low, nil // the first is at the top
	for _, name := range x.names {
		fr.sideways = fr.sideways || p.along.IsMethod() || widthOf(Plain(name), s.size)+4 > (width-45)/vg.Length(len(x.names))
		side.names = append(side.names, strings.Join(s.wrap(name, s.size, 0.4*width), "\n"))
	}
	if p.along.IsMethod() && p.spec.XLabel == "" {
		side.label = ""
	}
	if fr.sideways {
		fr.across, fr.up = y, &side
	}
	return fr
}

// sharesTicks reports whether the tick labels of the panel to the left serve this one too.
func (fr *frame) sharesTicks(left *frame) bool {
	return fr.part == left.part || fr.up.names != nil && slices.Equal(fr.up.names, left.up.names) && fr.up.label == left.up.label
}

// leastHeight returns the height that the names down the side need.
func (fr *frame) leastHeight() vg.Length {
	var each vg.Length
	for _, name := range fr.up.names {
		each = max(each, vg.Length(strings.Count(name, "\n")+1)*fr.leading+2)
	}
	if !fr.part.isHeatMap() { // the curves lie side by side at each name
		each = max(each, min(24, 4*vg.Length(len(fr.panel.curves))))
	}
	return each * vg.Length(len(fr.up.names))
}

// setUpTicks chooses the ticks of the upright axis and returns the width that they take.
func (fr *frame) setUpTicks(height vg.Length) (width vg.Length) {
	fr.upTicks = fr.up.ticks(height, 20)
	for i, t := range fr.upTicks {
		if fr.bare && !t.IsMinor() {
			fr.upTicks[i].Label = " "
		} else if !fr.bare {
			width = max(width, textStyle(fr.size).Width(t.Label+" "))
		}
	}
	return width + tickLength
}

// spacedTicks returns the ticks of a level axis, without labels that would collide.
func (s *sheet) spacedTicks(a *axis, width vg.Length) []plot.Tick {
	ticks := a.ticks(width, 34)
	end := width + edge + 4
	for i, t := range slices.Backward(ticks) {
		ticks[i].Label = Plain(t.Label)
		centre, half := width*vg.Length(a.Normalize(0, 0, t.Value)), widthOf(ticks[i].Label, s.size)/2
		if centre+half+2 > end {
			ticks[i].Label = ""
		} else if !t.IsMinor() {
			end = centre - half
		}
	}
	return ticks
}

// set puts the panel on the sheet with its data in area, and returns the height
// that its tick labels take beneath.
func (fr *frame) set(area vg.Rectangle) vg.Length {
	fr.area = area
	p := plot.New()
	p.BackgroundColor = nil
	setUp := func(to *plot.Axis, from *axis, ticks []plot.Tick) {
		to.Min, to.Max, to.Scale, to.Padding = min(from.low, from.high), max(from.low, from.high), from, 0
		to.Tick.Marker, to.Tick.Length, to.Tick.Label.Font = plot.ConstantTicks(ticks), tickLength, textStyle(fr.size).Font
		to.Label.TextStyle.Font = to.Tick.Label.Font // the gap after the tick labels is measured in it
	}
	setUp(&p.X, fr.across, fr.spacedTicks(fr.across, area.Size().X))
	setUp(&p.Y, fr.up, fr.upTicks)
	rule := draw.LineStyle{Color: rgb(0xE6E6E6), Width: 0.4}
	grid := &plotter.Grid{Horizontal: rule}
	if fr.sideways {
		grid = &plotter.Grid{Vertical: rule}
	}
	if fr.part.isHeatMap() {
		p.Add(heatCells{fr})
	} else {
		p.Add(grid, fr.traces())
	}

	// A plot takes its margins from the canvas that it is given; so give it the
	// area and the margins.
	outer := area
	for range 3 {
		inner := p.DataCanvas(draw.Canvas{Rectangle: outer}).Rectangle
		outer.Min, outer.Max = outer.Min.Add(area.Min.Sub(inner.Min)), outer.Max.Add(area.Max.Sub(inner.Max))
	}
	fr.steps = append(fr.steps, func(c draw.Canvas) { p.Draw(draw.Canvas{Canvas: c.Canvas, Rectangle: outer}) })
	if len(fr.panel.curves) == 0 {
		fr.write([]string{"No results"}, area.Min.Add(area.Size().Scale(0.5)), fr.size, draw.XCenter, 0, 0x555555)
	}
	return area.Min.Y - outer.Min.Y + 2
}
