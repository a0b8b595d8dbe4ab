package figure

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legendEntry is one item of the legend.
type legendEntry struct {
	label  string
	style  style
	joined bool // its points are joined by a line
}

// legend returns an entry for each look of curve.
func (f *Figure) legend() []legendEntry {
	var entries []legendEntry
	for _, p := range f.parts {
		if p.isHeatMap() {
			continue
		}
		for _, pan := range p.panels {
			for _, c := range pan.curves {
				if c.label != "" && !slices.ContainsFunc(entries, func(e legendEntry) bool { return e.label == c.label && e.style == c.style }) {
					entries = append(entries, legendEntry{c.label, c.style, p.joined()})
				}
			}
		}
	}
	return entries
}

// legend sets the entries above the panels, in as few rows of aligned columns as fit.
func (s *sheet) legend(entries []legendEntry) {
	const sample, pad, gap = 22, 3, 9
	room := s.width - 2*edge
	lines := make([][]string, len(entries))
	for i, e := range entries {
		lines[i] = s.wrap(e.label, s.size, room-sample-pad)
	}
	var lefts []vg.Length // of each column, and of one more
	for rows := 1; rows <= len(entries) && (lefts == nil || lefts[len(lefts)-1]-gap > room); rows++ {
		lefts = make([]vg.Length, (len(entries)+rows-1)/rows+1)
		for i := range entries {
			for _, line := range lines[i] {
				at := i%(len(lefts)-1) + 1
				lefts[at] = max(lefts[at], sample+pad+widthOf(line, s.size)+gap)
			}
		}
		for i := range lefts[1:] {
			lefts[i+1] += lefts[i]
		}
	}
	top := s.height
	for i, e := range entries {
		column := i % (len(lefts) - 1)
		if column == 0 {
			top = s.height
		}
		at := vg.Point{X: (s.width-lefts[len(lefts)-1]+gap)/2 + lefts[column], Y: -top}
		s.write(lines[i], at.Add(vg.Point{X: sample + pad}), s.size, draw.XLeft, 0, 0x000000)
		s.steps = append(s.steps, func(c draw.Canvas) {
			y := at.Y - 0.58*s.size
			if e.joined {
				c.StrokeLine2(e.style.line(), at.X, y, at.X+sample, y)
			}
			if !e.joined || !e.style.reference {
				e.style.mark(c, s.radius(), vg.Point{X: at.X + sample/2, Y: y})
			}
		})
		s.height = max(s.height, top+vg.Length(max(1, len(lines[i])))*s.leading+1.5)
	}
	s.height += 3
}
