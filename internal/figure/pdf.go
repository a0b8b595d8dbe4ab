package figure

import (
	"image"
	"image/color"
	"io"
	"math"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

func (f *Figure) writePDF(w io.Writer) error {
	doc := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: f.sheet.width.Points(), Ht: f.sheet.height.Points()}})
	// Fixed dates and a sorted catalogue give the same bytes on every run.
	doc.SetCreationDate(time.Unix(0, 0).UTC())
	doc.SetModificationDate(time.Unix(0, 0).UTC())
	doc.SetCatalogSort(true)
	doc.SetCreator(mark(f.Name), false)
	doc.AddUTF8FontFromBytes("sans", "", liberationsansregular.TTF)
	doc.AddPage()
	doc.SetLineCapStyle("butt")
	doc.SetLineJoinStyle("round")
	f.sheet.draw(pdfCanvas{doc, f.sheet})
	return doc.Output(w)
}

// pdfCanvas stands in for vgpdf, which garbles all text but ASCII and embeds the
// whole font. This one embeds the glyphs in use, and text can be searched. It
// draws straight paths only. fpdf's y runs down the page.
type pdfCanvas struct {
	doc   *fpdf.Fpdf
	sheet *sheet
}

func (c pdfCanvas) y(y vg.Length) float64 { return (c.sheet.height - y).Points() }

func (c pdfCanvas) Size() (w, h vg.Length)              { return c.sheet.width, c.sheet.height }
func (c pdfCanvas) SetLineWidth(w vg.Length)            { c.doc.SetLineWidth(w.Points()) }
func (c pdfCanvas) Push()                               { c.doc.TransformBegin() }
func (c pdfCanvas) Pop()                                { c.doc.TransformEnd() }
func (c pdfCanvas) Rotate(angle float64)                { c.doc.TransformRotate(angle*180/math.Pi, 0, c.y(0)) }
func (c pdfCanvas) Translate(p vg.Point)                { c.doc.TransformTranslate(p.X.Points(), -p.Y.Points()) }
func (c pdfCanvas) Scale(x, y float64)                  { c.doc.TransformScale(100*x, 100*y, 0, c.y(0)) }
func (c pdfCanvas) Stroke(path vg.Path)                 { c.paint(path, "D") }
func (c pdfCanvas) Fill(path vg.Path)                   { c.paint(path, "F") }
func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) {}

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for i, length := range pattern {
		lengths[i] = length.Points()
	}
	c.doc.SetDashPattern(lengths, offset.Points())
}

func (c pdfCanvas) SetColor(colour color.Color) {
	v := color.NRGBAModel.Convert(colour).(color.NRGBA)
	for _, set := range []func(r, g, b int){c.doc.SetFillColor, c.doc.SetDrawColor, c.doc.SetTextColor} {
		set(int(v.R), int(v.G), int(v.B))
	}
	c.doc.SetAlpha(float64(v.A)/255, "Normal")
}

func (c pdfCanvas) paint(path vg.Path, how string) {
	for _, step := range path {
		switch step.Type {
		case vg.MoveComp:
			c.doc.MoveTo(step.Pos.X.Points(), c.y(step.Pos.Y))
		case vg.CloseComp:
			c.doc.ClosePath()
		default:
			c.doc.LineTo(step.Pos.X.Points(), c.y(step.Pos.Y))
		}
	}
	c.doc.DrawPath(how)
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.doc.SetFont("sans", "", face.Font.Size.Points())
	c.doc.SetFontSize(face.Font.Size.Points()) // SetFont may think it set already, though Pop has undone that
	c.doc.Text(at.X.Points(), c.y(at.Y), strings.Map(func(r rune) rune {
		if glyph, _ := face.Face.GlyphIndex(nil, r); glyph == 0 {
			return '□'
		}
		return r
	}, text))
}
