package figure

import (
	"cmp"
	"image/color"
	"math"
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
	if _, isPNG := on.(outlined); !isPNG { // a PNG starts out white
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
	if f.readings != nil {
		s.readings(f.readings)
	} else {
		s.legend(f.legend())
		s.colourBars(f)
		s.panels(f)
	}
	s.paragraph(f.spec.Note, s.size-1, draw.XLeft, 0x333333)
	s.paragraph(strings.Join(f.notes, " "), s.size-1, draw.XLeft, 0x333333)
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

// box fills a rectangle from its top left corner.
func (s *sheet) box(at vg.Point, width, height vg.Length, colour color.Color) {
	area := vg.Rectangle{Min: vg.Point{X: at.X, Y: at.Y - height}, Max: vg.Point{X: at.X + width, Y: at.Y}}
	s.steps = append(s.steps, func(c draw.Canvas) {
		c.SetColor(colour)
		c.Fill(area.Path())
	})
}

// radius returns the size of a marker.
func (s *sheet) radius() vg.Length { return s.size / 4 }
