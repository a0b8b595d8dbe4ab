// Package figure draws a table of results as figures fit to print, each with
// its numbers as a LaTeX table. It knows no study by name: a config's [[figure]]
// tables and the study's declarations decide everything.
package figure

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// What one figure can show legibly, and draw quickly.
const (
	maxPanels     = 24
	maxCurves     = 16   // in a panel
	maxCategories = 40   // along x
	maxPoints     = 400  // of a curve
	allPoints     = 6000 // of a part, unless its curves would get fewer than maxTableRows
	maxTableRows  = 25   // of a curve
)

// Figure is one figure, ready to be written in any format.
type Figure struct {
	Name    string // of its files
	Caption string

	notes       []string      // what is drawn otherwise than asked; the figure says it too
	spec        config.Figure // the keys that hold for the whole figure
	parts       []*part
	readings    []ReadingBlock // in place of parts
	replaced    []string       // which metrics gave way to others; the figure does not say it
	configTitle string
	shortfall   string
	config      *config.Config
	sheet       *sheet
}

// panel is one pair of axes.
type panel struct {
	title  string
	curves []curve
}

// curve is one series of a panel. It has a point for each of the part's steps,
// with a mean of NaN where the metric is undefined.
type curve struct {
	method  int    // -1 if the methods lie along x
	variant string // what tells it from the method's other curves
	label   string
	style   style
	points  []point
}

type point struct{ x, y stats.Summary }

func (p point) defined() bool { return p.x.N > 0 && p.y.N > 0 }

// All returns the table's figures in the order of the config.
func All(t *table.Table) []*Figure {
	var figures []*Figure
	for _, group := range figureSpecs(t.Config) {
		figures = append(figures, build(t, group))
	}
	return figures
}

// build makes one figure of the tables that share a name.
func build(t *table.Table, specs []config.Figure) *Figure {
	f := &Figure{Name: specs[0].Name, configTitle: t.Config.Title, shortfall: t.Shortfall(), config: t.Config}
	f.spec.Width = t.Config.FigureWidth
	if specs[0].Kind == "" && f.Name != t.Config.Name { // the title could not tell the default figures apart
		f.configTitle = ""
	}
	var series []config.Dimension
	for _, s := range specs {
		w := &f.spec
		w.Title, w.Caption, w.Note = cmp.Or(w.Title, s.Title), cmp.Or(w.Caption, s.Caption), cmp.Or(w.Note, s.Note)
		w.Width, w.PanelHeight, w.Columns = cmp.Or(w.Width, s.Width), cmp.Or(w.PanelHeight, s.PanelHeight), cmp.Or(w.Columns, s.Columns)
		if s.Kind != config.KindHeatMap {
			series = append(series, s.Series...)
		}
	}
	var split []config.Figure
	for _, spec := range specs {
		split = append(split, byDataSet(t, spec)...)
	}
	for _, spec := range f.drawable(t, split) {
		room := maxPanels - len(f.panels())
		if room <= 0 {
			f.note("Only the first %d panels are shown.", maxPanels)
			break
		}
		p := place(t, spec, series)
		p.thin(room, f)
		p.gather()
		if len(p.panels[0].curves) == 0 {
			f.note("No value of %s lies at the chosen points; summary.csv shows what there is.", t.Config.Study.Metrics[spec.Y[0]].Name)
		}
		f.parts = append(f.parts, p)
	}
	f.styleCurves(t.Config)
	f.Caption = f.caption()
	f.sheet = f.layOut()
	return f
}

// Notes returns sentences on what is drawn otherwise than asked.
func (f *Figure) Notes() []string {
	notes := slices.Concat(f.replaced, f.notes)
	if f.sheet.lacksGlyphs {
		return append(notes, "The font lacks some characters of the text, so the PNG and the PDF show boxes for them.")
	}
	return notes
}

// drawable replaces the metrics that the data does not define.
func (f *Figure) drawable(t *table.Table, specs []config.Figure) []config.Figure {
	main, metrics := t.MainMetric(), t.Config.Study.Metrics
	defined := func(asked []int) []int {
		return slices.DeleteFunc(slices.Clone(asked), func(m int) bool {
			absent := !t.Has(m) && t.Has(main)
			if absent {
				f.replaced = addOnce(f.replaced, metrics[m].Label+" is undefined for this data and these methods.")
			}
			return absent
		})
	}
	hasMain := slices.ContainsFunc(specs, func(s config.Figure) bool { return len(s.Y) == 0 || slices.Contains(s.Y, main) })
	var kept []config.Figure
	for _, s := range specs {
		if len(s.XMetric) > 0 && len(defined(s.XMetric)) == 0 {
			s.XMetric, s.XLabel, s.XScale = nil, "", ""
		}
		asked := s.Y
		s.Y = defined(asked)
		if len(asked) > 0 && len(s.Y) == 0 {
			if hasMain {
				continue
			}
			f.replaced = addOnce(f.replaced, metrics[main].Label+" is shown instead.")
			s.YLabel, s.YScale, s.YRange, s.PanelTitle, hasMain = "", "", [2]float64{}, "", true
			f.spec.Title, f.spec.Caption, f.spec.Note, f.configTitle = "", "", "", "" // they speak of another metric
		}
		if len(s.Y) == 0 {
			s.Y = []int{main}
		}
		// Only metrics of one unit can share an axis.
		all := s.Y
		for rest := all; len(rest) > 0; {
			unit := metrics[rest[0]].Unit
			s.Y = slices.DeleteFunc(slices.Clone(rest), func(m int) bool { return metrics[m].Unit != unit })
			if s.Kind == config.KindHeatMap { // and no two can share its cells
				s.Y = rest[:1]
			} else if len(rest) < len(all) {
				s.YLabel = ""
			}
			rest = slices.DeleteFunc(slices.Clone(rest), func(m int) bool { return slices.Contains(s.Y, m) })
			kept = append(kept, s)
			s.YRange = [2]float64{}
		}
	}
	return kept
}

func (f *Figure) note(format string, args ...any) {
	f.notes = addOnce(f.notes, fmt.Sprintf(format, args...))
}

func addOnce(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}

func (f *Figure) panels() []*panel {
	var all []*panel
	for _, p := range f.parts {
		all = append(all, p.panels...)
	}
	return all
}

// Width returns the figure's width in points.
func (f *Figure) Width() float64 { return f.sheet.width.Points() }

// AtWidth returns the figure laid out anew, at that width in points.
func (f *Figure) AtWidth(points float64) *Figure {
	other := *f
	other.spec.Width = points
	other.sheet = other.layOut()
	return &other
}

// Format is one kind of file that a figure is saved as.
type Format struct {
	Extension, Label string
	Write            func(f *Figure, w io.Writer) error
}

// Formats lists every kind of file, SVG first. Each gives the same bytes on every run.
var Formats = []Format{{".svg", "SVG", (*Figure).writeSVG}, {".png", "PNG", (*Figure).writePNG},
	{".pdf", "PDF", (*Figure).writePDF}, {".tex", "LaTeX table", (*Figure).writeTeX}}

// Formats returns the formats that suit the figure. One of verdicts has no numbers for a table.
func (f *Figure) Formats() []Format {
	if f.readings != nil {
		return Formats[:3]
	}
	return Formats
}
