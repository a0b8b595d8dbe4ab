package figure

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cbirlab/cbirlab/internal/stats"
)

// traces are a panel's curves in the coordinates of the sheet.
type traces struct {
	all            []trace
	joined, banded bool
	radius         vg.Length
}

type trace struct {
	style style
	spots []spot
}

// spot is one point of a trace.
type spot struct {
	defined, marked bool
	at              vg.Point
	aside           vg.Length      // how far its marker and bars are moved from at
	bars            [2][2]vg.Point // the ends of the intervals of y and of x, relative to at
}

// joined reports whether a curve's points are joined by a line.
func (p *part) joined() bool { return !p.categorical && len(p.steps) > 1 }

func (fr *frame) traces() *traces {
	p, size := fr.part, fr.area.Size()
	ts := &traces{joined: p.joined(), banded: p.joined() && len(p.spec.XMetric) == 0, radius: fr.radius()}
	if size.X < 130 {
		ts.radius *= 0.85
	}
	locate := func(x, y float64) vg.Point {
		if fr.sideways {
			x, y = y, x
		}
		return fr.area.Min.Add(vg.Point{X: size.X * vg.Length(fr.across.Normalize(0, 0, x)), Y: size.Y * vg.Length(fr.up.Normalize(0, 0, y))})
	}
	// On a dense curve every few points get a marker, each curve starting elsewhere.
	every := 1
	if room := int(size.X / 11); ts.joined && len(p.steps) > max(12, room) {
		every = 3 * len(p.steps) / max(room, 9)
	}
	n := len(fr.panel.curves)
	for i, c := range fr.panel.curves {
		t := trace{style: c.style, spots: make([]spot, len(c.points))}
		for j, pt := range c.points {
			if !pt.defined() {
				continue
			}
			if p.categorical { // the curves share each category's width
				pt.x.Mean += (float64(i) - float64(n-1)/2) * min(0.15, 0.7/float64(n))
			}
			s := spot{defined: true, at: locate(pt.x.Mean, pt.y.Mean)}
			alone := (j == 0 || !c.points[j-1].defined()) && (j+1 == len(c.points) || !c.points[j+1].defined())
			s.marked = alone || !ts.joined || !c.style.reference && j%every == i*every/n
			for end := range 2 {
				s.bars[0][end] = locate(pt.x.Mean, bound(pt.y, end)).Sub(s.at)
				s.bars[1][end] = locate(bound(pt.x, end), pt.y.Mean).Sub(s.at)
			}
			t.spots[j] = s
			if p.stepStyles != nil && n == 1 {
				ts.all = append(ts.all, trace{style: p.stepStyles[j], spots: []spot{s}})
			}
		}
		if p.stepStyles == nil || n > 1 {
			ts.all = append(ts.all, t)
		}
	}
	if !p.categorical && every == 1 && ts.dodge(fr.area, size.X/vg.Length(len(p.steps))) {
		fr.dodged = true
	}
	// References lie beneath the rest.
	slices.SortStableFunc(ts.all, func(a, b trace) int { return cmp.Compare(b.style.line().Width, a.style.line().Width) })
	return ts
}

// bound returns the low or the high end of the interval, or the mean if there is none.
func bound(s stats.Summary, end int) float64 {
	if math.IsNaN(s.Low) {
		return s.Mean
	}
	return [2]float64{s.Low, s.High}[end]
}

// dodge sets side by side the markers that would hide each other, within the
// area and the room between steps. It reports whether it moved any.
func (ts *traces) dodge(area vg.Rectangle, room vg.Length) (moved bool) {
	for step := 0; len(ts.all) > 0 && step < len(ts.all[0].spots); step++ {
		var left []*spot
		for _, t := range ts.all {
			if t.spots[step].marked {
				left = append(left, &t.spots[step])
			}
		}
		for len(left) > 0 {
			var group []*spot
			first := left[0].at
			left = slices.DeleteFunc(left, func(s *spot) bool {
				d := s.at.Sub(first)
				near := d.Dot(d) < 3*ts.radius*ts.radius
				if near {
					group = append(group, s)
				}
				return near
			})
			pitch := min(1.9*ts.radius, min(20, 0.7*room)/vg.Length(len(group)))
			spread := pitch * vg.Length(len(group)-1)
			start := min(max(first.X-spread/2, area.Min.X+ts.radius), area.Max.X-spread) - first.X
			for i, s := range group {
				s.aside = start + pitch*vg.Length(i)
			}
			moved = moved || len(group) > 1
		}
	}
	return moved
}

// Plot draws the intervals, then the lines, then the markers.
func (ts *traces) Plot(c draw.Canvas, _ *plot.Plot) {
	for _, t := range ts.all {
		var bars [][]vg.Point
		for _, run := range t.runs() {
			if ts.banded && len(run) > 1 {
				band := make([]vg.Point, 2*len(run))
				for i, s := range run {
					band[i], band[len(band)-1-i] = s.at.Add(s.bars[0][0]), s.at.Add(s.bars[0][1])
				}
				c.FillPolygon(t.style.band(), c.ClipPolygonY(band))
				continue
			}
			for _, s := range run {
				for _, bar := range s.bars {
					if bar[0] != bar[1] {
						bars = append(bars, []vg.Point{s.marker().Add(bar[0]), s.marker().Add(bar[1])})
					}
				}
			}
		}
		c.StrokeLines(draw.LineStyle{Color: t.style.colour, Width: 0.8}, c.ClipLinesXY(bars...)...)
	}
	for _, t := range ts.all {
		for _, run := range t.runs() {
			line := make([]vg.Point, len(run))
			for i, s := range run {
				line[i] = s.at
			}
			if ts.joined && len(line) > 1 {
				c.StrokeLines(t.style.line(), c.ClipLinesY(line)...)
			}
		}
	}
	for _, t := range ts.all {
		var centres []vg.Point
		for _, s := range t.spots {
			if s.marked && c.Contains(s.at) {
				centres = append(centres, s.marker())
			}
		}
		t.style.mark(c, ts.radius, centres...)
	}
}

func (s spot) marker() vg.Point { return s.at.Add(vg.Point{X: s.aside}) }

// runs returns the stretches of the trace between its undefined points.
func (t trace) runs() [][]spot {
	var runs [][]spot
	from := 0
	for i := 0; i <= len(t.spots); i++ {
		if i == len(t.spots) || !t.spots[i].defined {
			runs, from = append(runs, t.spots[from:i]), i+1
		}
	}
	return runs
}
