package figure

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/internal/config"
)

func TestEachDataSetHasItsOwnScaleAndMainMetric(t *testing.T) {
	f := All(fill(t, twoSets+"dataset.three.x = 3\n", func(c config.Cell, metric, _ int) float64 {
		if c.Point == 2 && metric == 0 {
			return math.NaN()
		}
		return math.Pow10(c.Point) * float64(2+c.Method)
	}))[0]
	var got []string
	for i, fr := range f.sheet.frames {
		got = append(got, fr.panel.title+": "+fr.across.label)
		if scale := math.Pow10(i); fr.across.low < 1.9*scale || fr.across.high > 3.1*scale {
			t.Errorf("%s runs from %g to %g", fr.panel.title, fr.across.low, fr.across.high)
		}
	}
	if diff := cmp.Diff([]string{"one: Error (%)", "two: Error (%)", "three: Score (%)"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestListedMetricsAreDrawnAndTimed(t *testing.T) {
	results := fill(t, "title = 'Mine'\nscore.metrics = ['score', 'seconds', 'error']\n", rising)
	for method := range results.Config.Methods {
		for repeat := range results.Config.Repeats {
			results.Runs(0, method)[repeat].Seconds = float64(1 + 2*method)
		}
	}
	var got []string
	figures := All(results)
	for _, f := range figures {
		got = append(got, f.Name+": "+f.Caption)
	}
	if diff := cmp.Diff([]string{"toy: Mine.", "toy-error: Error (%) by method.", "toy-seconds: Score (%) against CPU time (s)."}, got); diff != "" {
		t.Fatal(diff)
	}
	if b := figures[2].panels()[0].curves[1].points[0]; b.x.Mean != 3 || b.y.Mean != 1101 {
		t.Errorf("method b lies at (%g, %g)", b.x.Mean, b.y.Mean)
	}
}

func TestTableGivesWayToAFigureOfItsName(t *testing.T) {
	files := Files(fill(t, "[[figure]]\nname = 'Toy-Table'", rising).Config)
	if !slices.Contains(files, "Toy-Table.tex") || !slices.Contains(files, "toy-table-2.tex") {
		t.Errorf("the files are %v", files)
	}
}

func TestHeatMap(t *testing.T) {
	f := All(fill(t, sweepXY+"[[figure]]\nkind = 'heatmap'", func(c config.Cell, metric, repeat int) float64 {
		if c.Point%2 == 0 && c.Method == 1 {
			return math.NaN()
		}
		return 20 + float64(c.Point+10*c.Method)
	}))[0]
	text := svgText(t, f)
	// The cells go row by row from the bottom; data.y varies fastest among the points.
	checkTexts(t, text, []string{"Error (%)", "(a) Method A", "20.0 22.0 24.0 21.0 23.0 25.0", "(b) Method B", "31.0 33.0 35.0", "Size (cm)", "data.y"})
	if rows := f.panels()[1].curves; len(rows) != 2 || rows[0].points[0].defined() {
		t.Error("an empty row did not keep its place")
	}
	if scale := f.parts[0].heatScale(); scale.Normalize(0, 0, 20) > 0.1 || scale.Normalize(0, 0, 35) < 0.9 {
		t.Errorf("the colours run from %g to %g", scale.low, scale.high)
	}
	checkTexts(t, string(written(t, f, ".tex")), []string{"35", "data.y = 6"})

	own := All(fill(t, "[sweep]\n'method.b.word' = ['red', 'blue']\n'data.x' = [1, 2]\n'data.y' = [1, 2]\n"+
		"[[figure]]\nkind = 'heatmap'\nx = 'method.b.word'\ny = 'method'\nwhere.data.y = 1", constant(1)))[0]
	if text := svgText(t, own); strings.Count(text, "1.00") < 8 || len(own.panels()) != 2 {
		t.Errorf("a map with methods up its side says: %s", text)
	}
}

func TestReadingsFigure(t *testing.T) {
	f := Readings("r", "Caption.", []ReadingBlock{{
		Keys:   []ReadingKey{{"model.a", []string{"x", "y"}}, {"model.b", []string{"a value far too long to fit into one of the cells", "2", "3"}}},
		Claims: []ClaimRow{{"C1", "It is so", "depends", []Outcome{Holds, Holds, Fails, Holds, Inconclusive, Holds}}}}})
	for _, f := range []*Figure{f, f.AtWidth(config.ColumnWidth)} {
		checkTexts(t, svgText(t, f), []string{"model.a x y", "from light to dark", "cells, 2, 3", "C1 It is so depends"})
		// The legend has one box of each colour.
		if holds, fails := strings.Count(f.SVG(), "#0072B2"), strings.Count(f.SVG(), "#F0A04B"); holds != 5 || fails != 2 {
			t.Errorf("%d boxes say holds, and %d fails", holds, fails)
		}
	}
}
