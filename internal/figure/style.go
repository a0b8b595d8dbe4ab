package figure

import (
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
	greys  = []uint32{0xBBBBBB, 0x888888, 0x555555}
	dashes = [][]vg.Length{nil, {5, 2}, {1.2, 1.6}, {6, 1.6, 1.2, 1.6}, {2.6, 1.6}, {9, 2.5}, {5, 1.4, 1.2, 1.4, 1.2, 1.4}}

	// A marker is a polygon: its corners, the angle of the first in degrees, the
	// radius that gives all about one weight, and a star's inner radius.
	markers = []struct{ corners, angle, radius, inner float64 }{
		{16, 0, 1, 1}, {4, 45, 1.25, 1}, {3, 90, 1.35, 1}, {4, 0, 1.3, 1}, {3, 270, 1.35, 1}, {10, 90, 1.5, 0.45},
		{3, 180, 1.35, 1}, {8, 45, 1.45, 0.42}, {3, 0, 1.35, 1}, {8, 0, 1.5, 0.42}, {5, 90, 1.15, 1}}
)

// nthStyle returns the nth style. The three cycles have lengths prime to each other.
func nthStyle(n int) style {
	return style{colour: rgb(colours[n%len(colours)]), marker: n % (2 * len(markers)), dash: n % len(dashes)}
}

// methodStyles returns each method's style, and the styles that are left. A
// built-in method's follows from its place in the study, so that it is the same
// in every figure; variants and programs take those that the config leaves free.
func methodStyles(c *config.Config) (styles, spare []style) {
	var builtin, greyed []style
	for _, b := range c.Study.Methods {
		if b.Reference {
			greyed = append(greyed, greyStyle(len(greyed)))
			builtin = append(builtin, greyed[len(greyed)-1])
		} else {
			builtin = append(builtin, nthStyle(len(builtin)-len(greyed)))
		}
	}
	styles = make([]style, len(c.Methods))
	for i, m := range c.Methods {
		if m.Base >= 0 && m.Name == c.Study.Methods[m.Base].Name {
			styles[i] = builtin[m.Base]
		}
	}
	for n := range len(c.Methods) + 2*len(markers) {
		if !slices.Contains(styles, nthStyle(n)) {
			spare = append(spare, nthStyle(n))
		}
	}
	for i, m := range c.Methods {
		switch {
		case styles[i] != style{}:
		case m.Reference:
			styles[i] = greyStyle(len(greyed))
			greyed = append(greyed, styles[i])
		default:
			styles[i], spare = spare[0], spare[1:]
		}
	}
	return styles, spare
}

func greyStyle(n int) style {
	return style{colour: rgb(greys[n%len(greys)]), marker: n % len(markers), dash: 2 * n % len(dashes), reference: true}
}

// shade returns the nth of a cycle of darker and lighter forms of a colour.
func shade(c color.NRGBA, n int) color.NRGBA {
	amount := []float64{0, -0.5, 0.38, -0.25, 0.2}[n%5]
	mix := func(x uint8) uint8 { return uint8(float64(x)*(1-math.Abs(amount)) + 255*max(0, amount)) }
	return color.NRGBA{R: mix(c.R), G: mix(c.G), B: mix(c.B), A: 255}
}

// dress gives every curve its style and its full label.
func (f *Figure) dress(c *config.Config) {
	styles, spare := methodStyles(c)
	varied := make([]bool, len(c.Methods))
	for method := range varied {
		varied[method] = f.varies(method)
	}
	type key struct {
		method  int
		variant string
	}
	given, kin := map[key]style{}, map[int]int{} // kin counts each method's styles
	for _, p := range f.parts {
		if p.along.IsMethod() {
			for _, method := range p.along.places {
				p.stepStyles = append(p.stepStyles, styles[method])
			}
		}
		for _, pan := range p.panels {
			for i := range pan.curves {
				cv := &pan.curves[i]
				if cv.method >= 0 && !varied[cv.method] && cv.label != "" && len(p.spec.Y) == 1 {
					cv.variant = ""
				}
				k := key{cv.method, cv.variant}
				if cv.label = join([]string{cv.label, cv.variant}); !slices.ContainsFunc(p.series, span.IsMethod) {
					k.method = -1 // the panel or x tells the method
				}
				namesake := slices.IndexFunc(c.Methods, func(m config.Method) bool { return m.Label == cv.label })
				switch _, known := given[k]; {
				case known:
				case cv.label == "" && cv.method >= 0:
					cv.style = styles[cv.method]
					continue
				case namesake >= 0 && cv.variant != "":
					given[k] = styles[namesake]
				case k.method >= 0 && (kin[k.method] == 0 || cv.variant == ""):
					given[k], kin[k.method] = styles[k.method], max(1, kin[k.method])
				default:
					next := spare[0]
					spare = append(spare[1:], next)
					if k.method >= 0 && len(p.series[0].places) > 1 { // among several methods, the hue tells which
						next.colour, next.reference = shade(styles[k.method].colour, kin[k.method]), styles[k.method].reference
						kin[k.method]++
					}
					given[k] = next
				}
				cv.style = given[k]
			}
			pan.curves = slices.CompactFunc(pan.curves, func(a, b curve) bool {
				return a.method == b.method && a.label == b.label && samePoints(a, b)
			})
		}
	}
}

// varies reports whether the method's curves need telling apart. They do not if
// some panel has several of them, and in no panel do they differ.
func (f *Figure) varies(method int) bool {
	several := false
	for _, pan := range f.panels() {
		own := slices.DeleteFunc(slices.Clone(pan.curves), func(c curve) bool { return c.method != method })
		if slices.ContainsFunc(own, func(c curve) bool { return !samePoints(c, own[0]) }) {
			return true
		}
		several = several || len(own) > 1
	}
	return !several
}

func samePoints(a, b curve) bool {
	return slices.EqualFunc(a.points, b.points, func(p, q point) bool {
		return p.defined() == q.defined() && (!p.defined() || p.x.Mean == q.x.Mean && p.y.Mean == q.y.Mean)
	})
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
			if corner := centre.Add(vg.Point{X: r * vg.Length(cos), Y: r * vg.Length(sin)}); i == 0 {
				path.Move(corner)
			} else {
				path.Line(corner)
			}
		}
		path.Close()
	}
	// With an odd number of shapes, each comes once filled and once open.
	if c.SetColor(s.colour); s.marker%2 == 1 && !s.reference {
		c.SetColor(color.White)
	}
	c.Fill(path)
	c.SetLineStyle(draw.LineStyle{Color: s.colour, Width: 0.7})
	c.Stroke(path)
}
