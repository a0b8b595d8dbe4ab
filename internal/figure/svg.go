package figure

import (
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"
)

// WriteSVG writes the figure as SVG, with its text as text.
func (f *Figure) WriteSVG(w io.Writer) error {
	c := vgsvg.New(f.sheet.width, f.sheet.height)
	f.sheet.draw(c)
	var svg strings.Builder
	if _, err := c.WriteTo(&svg); err != nil {
		return err
	}
	// vgsvg names one font, which few machines have, on every text. Name it once,
	// with its look-alikes. Users' text has its quotes escaped, so it cannot match.
	_, err := strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"`,
		`xmlns:xlink="http://www.w3.org/1999/xlink">`, `font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round">`+
			"\n<desc>"+html.EscapeString(Plain(f.Caption+" "+f.Key()))+"</desc>",
	).WriteString(w, svg.String())
	return err
}
