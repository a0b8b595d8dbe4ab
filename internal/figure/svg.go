package figure

import (
	"html"
	"io"
	"strings"

	"gonum.org/v1/plot/vg/vgsvg"
)

func (f *Figure) writeSVG(w io.Writer) error {
	_, err := io.WriteString(w, f.SVG())
	return err
}

// SVG returns the figure as SVG, with its text as text.
func (f *Figure) SVG() string {
	c := vgsvg.New(f.sheet.width, f.sheet.height)
	f.sheet.draw(c)
	var svg strings.Builder
	_, _ = c.WriteTo(&svg) // a Builder takes everything
	// vgsvg names one font, which few machines have, on every text. Name it once,
	// with its look-alikes. Users' text has its quotes escaped, so it cannot match.
	return strings.NewReplacer(
		`"font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`, `"`,
		`xmlns:xlink="http://www.w3.org/1999/xlink">`, `font-family="Liberation Sans,Arial,Helvetica,sans-serif" stroke-linejoin="round">`+
			"\n<desc>"+html.EscapeString(Plain(f.Caption+" "+f.Key()))+"</desc>\n<metadata>"+mark(f.Name)+"</metadata>",
	).Replace(svg.String())
}
