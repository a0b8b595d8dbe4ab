package figure

import (
	"image/color"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// typeface has the metrics of Arial and Helvetica, which journals ask for and
// which stand in for it where an SVG is opened.
var typeface = font.Font{Typeface: "Liberation", Variant: "Sans"}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: font.From(typeface, size), Handler: plot.DefaultTextHandler}
}

func widthOf(line string, size vg.Length) vg.Length {
	face := font.DefaultCache.Lookup(typeface, size)
	return face.Width(line)
}

// Plain returns a user's text on one line, with accents composed and without the
// control characters that XML forbids and a terminal obeys.
func Plain(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, norm.NFC.String(s))
}

// wrap breaks s into lines no wider than width, within a word if it must.
func (s *sheet) wrap(words string, size, width vg.Length) []string {
	var lines []string
	line := ""
	for word := range strings.FieldsSeq(Plain(words)) {
		if line != "" && widthOf(line+" "+word, size) <= width {
			line += " " + word
			continue
		}
		if line != "" {
			lines, line = append(lines, line), ""
		}
		for _, r := range word {
			if line != "" && widthOf(line+string(r), size) > width {
				lines, line = append(lines, line), ""
			}
			line += string(r)
		}
	}
	if line != "" {
		lines = append(lines, line)
	}
	face := font.DefaultCache.Lookup(typeface, size).Face
	for _, r := range strings.Join(lines, "") {
		if glyph, _ := face.GlyphIndex(nil, r); glyph == 0 {
			s.lacksGlyphs = true
		}
	}
	return lines
}
