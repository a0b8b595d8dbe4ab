package figure

import (
	"image/color"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
)

// shade returns the nth of a cycle of darker and lighter forms of a colour.
func shade(c color.NRGBA, n int) color.NRGBA {
	amount := []float64{0, -0.5, 0.38, -0.25, 0.2}[n%5]
	mix := func(x uint8) uint8 { return uint8(float64(x)*(1-math.Abs(amount)) + 255*max(0, amount)) }
	return color.NRGBA{R: mix(c.R), G: mix(c.G), B: mix(c.B), A: 255}
}

// styleCurves gives every curve its style and its full label.
func (f *Figure) styleCurves(c *config.Config) {
	styles, spare := methodStyles(c)
	varied := make([]bool, len(c.Methods))
	for method := range varied {
		varied[method] = f.varies(method)
	}
	type key struct {
		method  int
		variant string
	}
	given, used := map[key]style{}, map[int]int{} // used counts each method's styles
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
				cv.label = join([]string{cv.label, cv.variant})
				if !slices.ContainsFunc(p.series, span.IsMethod) {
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
				case k.method >= 0 && (used[k.method] == 0 || cv.variant == ""):
					given[k], used[k.method] = styles[k.method], max(1, used[k.method])
				default:
					next := spare[0]
					spare = append(spare[1:], next)
					if k.method >= 0 && (len(p.series[0].places) > 1 || size(p.series)*len(p.spec.Y) <= 3) { // the hue tells the method
						next.colour, next.reference = shade(styles[k.method].colour, used[k.method]), styles[k.method].reference
						used[k.method]++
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
