package figure

import (
	"hash/crc32"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cbirlab/cbirlab/internal/config"
)

// style is how a curve looks. No two styles of a figure share both marker and
// fill, so they differ in grey too.
type style struct {
	colour    color.NRGBA
	marker    int // index into markers; each comes filled, then open
	dash      int // index into dashes
	reference bool
}

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

var (
	// The colours of Okabe and Ito's colour-blind-safe palette, without the
	// yellow, which is too pale for a line; then the darker of Paul Tol's "muted".
	colours = []uint32{0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9,
		0x332288, 0x999933, 0x882255, 0x000000, 0x44AA99, 0xAA4499, 0x117733}
	greys  = []uint32{0xC6C6C6, 0x888888, 0x555555}
	dashes = [][]vg.Length{nil, {5, 2}, {1.2, 1.6}, {6, 1.6, 1.2, 1.6}, {2.6, 1.6}, {9, 2.5}, {5, 1.4, 1.2, 1.4, 1.2, 1.4}}

	// A marker is a polygon: its corners, the angle of the first in degrees, the
	// radius that gives all about one weight, and a star's inner radius.
	markers = []struct{ corners, angle, radius, inner float64 }{
		{16, 0, 1, 1}, {4, 45, 1.25, 1}, {3, 90, 1.35, 1}, {4, 0, 1.3, 1}, {3, 270, 1.35, 1}, {10, 90, 1.5, 0.45},
		{3, 180, 1.35, 1}, {8, 45, 1.45, 0.42}, {3, 0, 1.35, 1}, {8, 0, 1.5, 0.42}, {5, 90, 1.15, 1}}
)

// nthStyle returns the nth style. The three cycles have lengths prime to each other,
// and each round of dashes starts one further on.
func nthStyle(n int) style {
	return style{colour: rgb(colours[n%len(colours)]), marker: n % (2 * len(markers)), dash: (n + n/len(dashes)) % len(dashes)}
}

// methodStyles returns each method's style, and some that differ from them all.
// So that a method looks the same in every figure, a built-in one's style follows
// from its place in the study, and any other's from its name.
func methodStyles(c *config.Config) (styles, spare []style) {
	var builtin []style
	references := 0
	for _, b := range c.Study.Methods {
		if b.Reference {
			builtin, references = append(builtin, greyStyle(references)), references+1
		} else {
			builtin = append(builtin, nthStyle(len(builtin)-references))
		}
	}
	styles = make([]style, len(c.Methods))
	for i, m := range c.Methods {
		if m.Base >= 0 && m.Name == c.Study.Methods[m.Base].Name {
			styles[i] = builtin[m.Base]
		}
	}
	for i, m := range c.Methods {
		switch {
		case styles[i] != style{}:
		case m.Reference:
			styles[i], references = greyStyle(references), references+1
		default:
			styles[i] = namedStyle(m.Name, styles)
		}
	}
	for n := range 2 * len(markers) {
		if next := nthStyle(len(markers) + 2 + n); !slices.ContainsFunc(styles, func(s style) bool { return !s.reference && s.marker == next.marker }) {
			spare = append(spare, next)
		}
	}
	if spare == nil {
		spare = []style{nthStyle(len(styles))}
	}
	return styles, spare
}

// namedStyle draws a style from a name. A colour, marker or dash that is taken
// gives way to the next free one.
func namedStyle(name string, taken []style) style {
	free := func(from, n int, same func(s style, at int) bool) int {
		for i := range n {
			if at := (from + i) % n; !slices.ContainsFunc(taken, func(s style) bool { return s != style{} && !s.reference && same(s, at) }) {
				return at
			}
		}
		return from % n
	}
	// The first five colours go to the papers' methods; the next five stand out from those.
	hash := int(crc32.ChecksumIEEE([]byte(name)) >> 1)
	palette := slices.Concat(colours[5+hash%5:10], colours[5:5+hash%5], colours[10:], colours[:5])
	return style{
		colour: rgb(palette[free(0, len(palette), func(s style, at int) bool { return s.colour == rgb(palette[at]) })]),
		marker: free(len(markers)+hash/5%7, 2*len(markers), func(s style, at int) bool { return s.marker == at }),
		dash:   free(hash/35, len(dashes), func(s style, at int) bool { return s.dash == at })}
}

func greyStyle(n int) style {
	return style{colour: rgb(greys[n%len(greys)]), marker: n % len(markers), dash: 2 * n % len(dashes), reference: true}
}

func (s style) line() draw.LineStyle {
	line := draw.LineStyle{Color: s.colour, Width: 1, Dashes: dashes[s.dash]}
	if s.reference {
		line.Width, line.Dashes = 2.6, nil
		for _, length := range dashes[s.dash] {
			line.Dashes = append(line.Dashes, 1.5*length)
		}
	}
	return line
}

// band returns the colour of the curve's interval.
func (s style) band() color.Color {
	s.colour.A = 46
	return s.colour
}

// mark draws the style's marker at each point, as one path.
func (s style) mark(c draw.Canvas, radius vg.Length, at ...vg.Point) {
	if len(at) == 0 {
		return
	}
	m := markers[s.marker%len(markers)]
	var path vg.Path
	for _, centre := range at {
		for i := range int(m.corners) {
			r := radius * vg.Length(m.radius)
			if i%2 == 1 {
				r *= vg.Length(m.inner)
			}
			sin, cos := math.Sincos((m.angle/180 + 2*float64(i)/m.corners) * math.Pi)
			corner := centre.Add(vg.Point{X: r * vg.Length(cos), Y: r * vg.Length(sin)})
			if i == 0 {
				path.Move(corner)
			} else {
				path.Line(corner)
			}
		}
		path.Close()
	}
	// With an odd number of shapes, each comes once filled and once open.
	c.SetColor(s.colour)
	if s.marker%2 == 1 && !s.reference {
		c.SetColor(color.White)
	}
	c.Fill(path)
	c.SetLineStyle(draw.LineStyle{Color: s.colour, Width: 0.7})
	c.Stroke(path)
}
