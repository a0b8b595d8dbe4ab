package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// columns returns how many panels go in a row.
func (f *Figure) columns(width vg.Length) int {
	n, narrowest := len(f.panels()), vg.Length(150)
	named := slices.ContainsFunc(f.parts, func(p *part) bool { return p.along.IsMethod() || p.isHeatMap() })
	if len(f.parts) == 1 && !named && (n > 4 || n == 4 && width < 300) {
		narrowest = 110 // they share their axes
	}
	most := max(1, int(width/narrowest))
	if f.spec.Columns > 0 {
		return max(1, min(n, f.spec.Columns, int(width/100)))
	}
	// Rows that follow the last panel dimension read as a table.
	if spans := f.parts[0].panel; len(f.parts) == 1 && len(spans) > 1 {
		for columns := most; columns > 1; columns-- {
			if len(spans[len(spans)-1].places)%columns == 0 {
				return min(n, columns)
			}
		}
	}
	rows := (n + most - 1) / most
	return (n + rows - 1) / rows
}

// panels sets the panels in rows, with data areas of one size. A label that all
// panels have is written once.
func (s *sheet) panels(f *Figure) {
	columns := f.columns(s.width)
	cell := (s.width - 2*edge) / vg.Length(columns)
	var frames []*frame
	for _, p := range f.parts {
		x, y := p.axes()
		for _, pan := range p.panels {
			fr := s.newFrame(p, pan, x, y, cell)
			fr.bare = len(frames)%columns > 0 && fr.sharesTicks(frames[len(frames)-1])
			frames = append(frames, fr)
		}
	}
	s.frames = frames
	rows := vg.Length((len(frames) + columns - 1) / columns)
	height := cmp.Or(vg.Length(f.spec.PanelHeight), min(0.72*cell, 0.3*cell+85, max(80, 400/rows)))
	if len(f.parts) == 1 && f.parts[0].isHeatMap() && f.spec.PanelHeight == 0 {
		height = min(height, 32*vg.Length(len(frames[0].up.names)))
	}
	for _, fr := range frames {
		height = max(height, fr.leastHeight())
	}
	oneAcross := !slices.ContainsFunc(frames, func(fr *frame) bool { return fr.across.label != frames[0].across.label })
	oneUp := !slices.ContainsFunc(frames, func(fr *frame) bool { return fr.up.label != frames[0].up.label })
	upLabel := func(fr *frame, panels vg.Length) []string { return s.wrap(fr.up.label, s.size, panels*height+20) }

	// Each column's margin holds its tick labels, and the label of their axis.
	margins, width := make([]vg.Length, columns), s.width-2*edge-2-gutter*vg.Length(columns-1)
	for i, fr := range frames {
		margin := fr.setUpTicks(height)
		if !oneUp {
			margin += vg.Length(len(upLabel(fr, 1)))*s.leading + 3
		} else if i%columns == 0 {
			margin += vg.Length(len(upLabel(fr, rows)))*s.leading + 3
		}
		margins[i%columns] = max(margins[i%columns], margin)
	}
	for _, margin := range margins {
		width -= margin
	}
	width = max(20, width/vg.Length(columns))

	var first, last vg.Rectangle
	for row := range slices.Chunk(frames, columns) {
		titles, titleLines := make([][]string, len(row)), 0
		for i, fr := range row {
			titles[i] = s.wrap(f.heading(fr.panel), s.size, width+4)
			titleLines = max(titleLines, len(titles[i]))
		}
		top := -s.height - vg.Length(titleLines)*s.leading - 3
		left := vg.Length(edge)
		for i, fr := range row {
			area := vg.Rectangle{Min: vg.Point{X: left + margins[i], Y: top - height}, Max: vg.Point{X: left + margins[i] + width, Y: top}}
			s.write(titles[i], vg.Point{X: area.Min.X, Y: top + vg.Length(len(titles[i]))*s.leading + 3}, s.size, draw.XLeft, 0, 0x000000)
			bottom := area.Min.Y - fr.set(area)
			if !oneUp {
				s.write(upLabel(fr, 1), vg.Point{X: left, Y: top - height/2}, s.size, draw.XCenter, math.Pi/2, 0x000000)
			}
			if !oneAcross {
				lines := s.wrap(fr.across.label, s.size, width+10)
				s.write(lines, vg.Point{X: area.Min.X + width/2, Y: bottom}, s.size, draw.XCenter, 0, 0x000000)
				bottom -= vg.Length(len(lines))*s.leading + 2
			}
			s.height, left = max(s.height, -bottom), area.Max.X+gutter
			first, last = cmp.Or(first, area), area
		}
		s.height += 3
	}
	if oneUp {
		s.write(upLabel(frames[0], rows), vg.Point{X: edge, Y: (first.Max.Y + last.Min.Y) / 2}, s.size, draw.XCenter, math.Pi/2, 0x000000)
	}
	if oneAcross {
		lines := s.wrap(frames[0].across.label, s.size, s.width-edge-first.Min.X)
		s.write(lines, vg.Point{X: (first.Min.X + s.width - edge) / 2, Y: 3 - s.height}, s.size, draw.XCenter, 0, 0x000000)
		s.height += vg.Length(len(lines))*s.leading - 2
	}
}

// heading returns the panel's title, after its letter if there are several.
func (f *Figure) heading(pan *panel) string {
	if all := f.panels(); len(all) > 1 {
		at := slices.Index(all, pan)
		return strings.TrimSpace("(" + strings.Repeat(string(rune('a'+at%26)), at/26+1) + ") " + pan.title)
	}
	return pan.title
}
