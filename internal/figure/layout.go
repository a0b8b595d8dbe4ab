package figure

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cbirlab/cbirlab/internal/config"
)

const (
	singleWidth = 129 * vg.Millimeter // a column and a half
	edge        = 3                   // points left blank around the figure
	gutter      = 9                   // points between panels
)

// sheet is a figure laid out. It fills from the top: while it does, height is
// how far down it has come, and y is minus the distance from the top.
type sheet struct {
	width, height vg.Length
	size, leading vg.Length // of the text
	frames        []*frame
	steps         []func(draw.Canvas)

	dodged, lacksGlyphs bool
}

func (s *sheet) draw(on vg.CanvasSizer) {
	c := draw.New(on)
	if _, isWhite := on.(outlined); !isWhite {
		c.SetColor(rgb(0xFFFFFF))
		c.Fill(c.Path())
	}
	c.Push()
	c.Translate(vg.Point{Y: s.height})
	for _, step := range s.steps {
		step(c)
	}
	c.Pop()
}

func (f *Figure) layOut() *sheet {
	s := &sheet{width: cmp.Or(vg.Length(f.spec.Width), config.TextWidth), height: edge, size: 8}
	if len(f.panels()) == 1 && f.spec.Width == 0 {
		s.width = singleWidth
	}
	if len(f.panels()) == 1 && s.width > 100*vg.Millimeter {
		s.size = 9
	}
	s.leading = 1.2 * s.size

	s.paragraph(f.spec.Title, s.size+1.5, draw.XCenter, 0x000000)
	s.legend(f.legend())
	s.grid(f)
	s.paragraph(f.spec.Note, s.size-1, draw.XLeft, 0x333333)
	s.paragraph(strings.Join(f.Notes, " "), s.size-1, draw.XLeft, 0x333333)
	s.paragraph(f.shortfall, s.size-1, draw.XLeft, 0xB00020)
	s.height = vg.Length(math.Ceil(s.height.Points() + edge))
	return s
}

// paragraph adds text across the sheet.
func (s *sheet) paragraph(words string, size vg.Length, align draw.XAlignment, colour uint32) {
	if lines := s.wrap(words, size, s.width-2*edge); len(lines) > 0 {
		x := edge - vg.Length(align)*(s.width-2*edge)
		s.write(lines, vg.Point{X: x, Y: -s.height - 2}, size, align, 0, colour)
		s.height += vg.Length(len(lines))*1.2*size + 4
	}
}

// write sets lines from the top of the first. Turned by a quarter, their top is to the left.
func (s *sheet) write(lines []string, at vg.Point, size vg.Length, align draw.XAlignment, turn float64, colour uint32) {
	style := textStyle(size)
	style.XAlign, style.Rotation, style.Color = align, turn, rgb(colour)
	s.steps = append(s.steps, func(c draw.Canvas) {
		for i, line := range lines {
			down := size * (1.2*vg.Length(i) + 1)
			if turn == 0 {
				c.FillText(style, vg.Point{X: at.X, Y: at.Y - down}, line)
			} else {
				c.FillText(style, vg.Point{X: at.X + down, Y: at.Y}, line)
			}
		}
	})
}

// entry is one item of the legend.
type entry struct {
	label  string
	style  style
	joined bool // its points are joined by a line
}

// legend returns an entry for each look of curve.
func (f *Figure) legend() []entry {
	var entries []entry
	for _, p := range f.parts {
		for _, pan := range p.panels {
			for _, c := range pan.curves {
				if c.label != "" && !slices.ContainsFunc(entries, func(e entry) bool { return e.label == c.label && e.style == c.style }) {
					entries = append(entries, entry{c.label, c.style, p.joined()})
				}
			}
		}
	}
	return entries
}

// legend sets the entries above the panels, in as few rows of aligned columns as fit.
func (s *sheet) legend(entries []entry) {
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

// radius returns the size of a marker.
func (s *sheet) radius() vg.Length { return s.size / 4 }

// columns returns how many panels go in a row.
func (f *Figure) columns(width vg.Length) int {
	n, narrowest := len(f.panels()), vg.Length(150)
	named := slices.ContainsFunc(f.parts, func(p *part) bool { return p.along.IsMethod() })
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

// grid sets the panels in rows, with data areas of one size. A label that all
// panels have is written once.
func (s *sheet) grid(f *Figure) {
	columns := f.columns(s.width)
	cell := (s.width - 2*edge) / vg.Length(columns)
	var frames []*frame
	for _, p := range f.parts {
		x, y := p.axes()
		for _, pan := range p.panels {
			fr := s.newFrame(p, pan, x, y, cell)
			fr.bare = len(f.parts) == 1 && len(frames)%columns > 0
			frames = append(frames, fr)
		}
	}
	s.frames = frames
	rows := vg.Length((len(frames) + columns - 1) / columns)
	height := cmp.Or(vg.Length(f.spec.PanelHeight), min(0.72*cell, 0.3*cell+85, max(80, 400/rows)))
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
			if lines := s.wrap(fr.across.label, s.size, width+10); !oneAcross {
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
	if lines := s.wrap(frames[0].across.label, s.size, s.width-edge-first.Min.X); oneAcross {
		s.write(lines, vg.Point{X: (first.Min.X + s.width - edge) / 2, Y: 3 - s.height}, s.size, draw.XCenter, 0, 0x000000)
		s.height += vg.Length(len(lines))*s.leading - 2
	}
}

// heading returns the panel's title, after its letter if there are several.
func (f *Figure) heading(pan *panel) string {
	if all := f.panels(); len(all) > 1 {
		return strings.TrimSpace("(" + string(rune('a'+slices.Index(all, pan))) + ") " + pan.title)
	}
	return pan.title
}
