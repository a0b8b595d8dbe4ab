package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

func testStudy() *config.Study {
	var x, y float64
	word := "red"
	s := &config.Study{Name: "toy", DefaultMethods: []string{"a", "b"},
		Keys: []study.Key{study.Float(&x, "data.x", -1e9, 1e9, "").Labelled("Size (cm)"), study.Float(&y, "data.y", -1e9, 1e9, ""),
			study.Choice(&word, "model.word", "", "red", "green", "blue")},
		Metrics: []study.MetricInfo{{Name: "error", Label: "Error", Unit: "%", Better: study.Lower}, {Name: "score", Label: "Score", Unit: "%", Better: study.Higher}},
		Axes:    []study.Axis{{Name: "scope", Label: "Scope"}}}
	s.Keys, s.Metrics = append(s.Keys, study.Texts(new([]string), study.MetricsKey, "")), append(s.Metrics, study.Seconds)
	for name := range strings.FieldsSeq("a b c d e f truth") {
		s.Methods = append(s.Methods, study.DeclaredMethod{MethodInfo: study.MethodInfo{Name: name, Label: "Method " + strings.ToUpper(name), Reference: name == "truth"}})
	}
	return s
}

type source func(cell config.Cell, metric, repeat int) float64

// rising gives every cell a mean of its own, and the repeats a spread about it.
func rising(cell config.Cell, metric, repeat int) float64 {
	return float64(1+cell.Point+100*cell.Method+10*cell.At[0]+1000*metric) + float64(repeat-1)/10
}

func constant(x float64) source { return func(config.Cell, int, int) float64 { return x } }

// fill returns the table of a config with three repeats, and scopes all, 1 and 2.
func fill(t rapid.TB, text string, value source) *table.Table {
	t.Helper()
	c, err := config.Parse("toy.toml", ".", []byte("study = 'toy'\nrepeats = 3\n"+text), nil, []*config.Study{testStudy()})
	if err != nil {
		t.Fatal(err)
	}
	c.Name = "toy"
	results := table.New(c)
	for point := range c.Points() {
		for method := range c.Methods {
			for repeat := range c.Repeats {
				run := &results.Runs(point, method)[repeat]
				run.State = table.Done
				for i := range 6 {
					cell := config.Cell{Point: point, Method: method, At: [study.MaxAxes]int{i / 2}}
					run.Scores = append(run.Scores, table.Score{At: [study.MaxAxes]int32{int32(i / 2)}, Metric: int32(i % 2), Value: value(cell, i%2, repeat)})
				}
			}
		}
	}
	return results
}

func written(t rapid.TB, f *Figure, extension string) []byte {
	t.Helper()
	var b bytes.Buffer
	if err := Formats[slices.IndexFunc(Formats, func(f Format) bool { return f.Extension == extension })].Write(f, &b); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

// svgText checks that the SVG is well formed and finite, and returns what its text elements say.
func svgText(t rapid.TB, f *Figure) string {
	t.Helper()
	var lines []string
	var element string
	for decoder := xml.NewDecoder(bytes.NewReader(written(t, f, ".svg"))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return strings.Join(lines, " ")
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			element = token.Name.Local
			for _, a := range token.Attr {
				if strings.Contains(a.Value, "NaN") || strings.Contains(a.Value, "Inf") {
					t.Fatalf("the SVG has %s=%q", a.Name.Local, a.Value)
				}
			}
		case xml.CharData:
			if element == "text" {
				lines, element = append(lines, string(token)), ""
			}
		}
	}
}

// outline gives each panel as "title: label | label".
func outline(f *Figure) []string {
	var all []string
	for _, pan := range f.panels() {
		var labels []string
		for _, c := range pan.curves {
			labels = append(labels, c.label)
		}
		all = append(all, pan.title+": "+strings.Join(labels, " | "))
	}
	return all
}

const (
	sweepX   = "[sweep]\n'data.x' = [1, 2, 3]\n"
	sweepXY  = sweepX + "'data.y' = [5, 6]\n"
	sixLines = "methods = ['a', 'b', 'c', 'd', 'e', 'truth']\n"
)

func TestPlacement(t *testing.T) {
	six := "Method A | Method B | Method C | Method D | Method E | Method TRUTH (reference)"
	for _, c := range []struct {
		name, text, steps string
		want              []string
	}{
		{"nothing swept", "", "Method A,Method B", []string{": "}},
		{"first swept key", sweepX, "1,2,3", []string{": Method A | Method B"}},
		{"a free key makes series", sweepXY, "1,2,3",
			[]string{": Method A, data.y = 5 | Method A, data.y = 6 | Method B, data.y = 5 | Method B, data.y = 6"}},
		{"or panels", sixLines + sweepXY, "1,2,3", []string{"data.y = 5: " + six, "data.y = 6: " + six}},
		{"one value", "[sweep]\n'data.x' = [4]\n[[figure]]\nx = 'data.x'", "Method A,Method B", []string{"Size = 4: "}},
		{"words", "[sweep]\n'model.word' = ['red', 'blue']", "red,blue", []string{": Method A | Method B"}},
		{"an axis", sweepX + "[[figure]]\nx = 'scope'\nwhere = {'data.x' = 2}", "1,2", []string{"Size = 2: Method A | Method B"}},
		{"panels by axis", sweepX + "[[figure]]\npanel = 'scope'\nwhere = {method = 'b'}\nlabels = {'scope=all' = 'Overall'}", "1,2,3",
			[]string{"Overall: Method B", "Scope 1: Method B", "Scope 2: Method B"}},
		{"two metrics", sweepX + "[[figure]]\ny = ['error', 'score']\nwhere = {method = 'a'}", "1,2,3", []string{": Error | Score"}},
		{"metric against metric", sweepX + "[[figure]]\nx = 'error'\ny = 'score'", "1,2,3", []string{": Method A | Method B"}},
		{"a shared name", sweepX + "[[figure]]\nname = 'one'\n[[figure]]\nname = 'ONE'\ny = 'score'\npanel_title = 'Second'", "1,2,3",
			[]string{": Method A | Method B", "Second: Method A | Method B"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			figures := All(fill(t, c.text, rising))
			if len(figures) != 1 {
				t.Fatalf("got %d figures, want 1", len(figures))
			}
			if diff := cmp.Diff(c.want, outline(figures[0])); diff != "" {
				t.Error(diff)
			}
			if got := strings.Join(figures[0].parts[0].steps, ","); got != c.steps {
				t.Errorf("x runs over %s, want %s", got, c.steps)
			}
		})
	}
}

// The half-width is t(0.975, 2) × 0.1/√3 = 0.248, from a table of Student's t.
func TestGridHoldsEachCellUnaveraged(t *testing.T) {
	grids, _ := All(fill(t, sweepXY+"[[figure]]\npanel = 'data.y'\nwhere = {'data.x' = [1, 3]}", rising))[0].Grids()
	want := []Grid{{Title: "Error (%)", Header: []string{"Size (cm)", "Method A", "Method B"}, Rows: []Row{
		{"(a) data.y = 5"}, {"1", "1.00 ± 0.25", "101.00 ± 0.25"}, {"3", "5.00 ± 0.25", "105.00 ± 0.25"},
		{"(b) data.y = 6"}, {"1", "2.00 ± 0.25", "102.00 ± 0.25"}, {"3", "6.00 ± 0.25", "106.00 ± 0.25"}}}}
	if diff := cmp.Diff(want, grids); diff != "" {
		t.Error(diff)
	}
}

func TestUnaffectedMethodIsDrawnOnce(t *testing.T) {
	f := All(fill(t, sweepXY, func(c config.Cell, _, _ int) float64 { return float64(c.Method * c.Point) }))[0]
	if diff := cmp.Diff([]string{": Method A | Method B, data.y = 5 | Method B, data.y = 6"}, outline(f)); diff != "" {
		t.Error(diff)
	}
}

func TestMetricsOfOtherUnitsGetOtherPanels(t *testing.T) {
	results := fill(t, sweepX+"[[figure]]\ny = ['error', 'score']", rising)
	results.Config.Study.Metrics[1].Unit = "points"
	if f := All(results)[0]; len(f.parts) != 2 || f.parts[1].yLabel != "Score (points)" {
		t.Errorf("the panels are %q", outline(f))
	}
}

func TestDefaultNames(t *testing.T) {
	var names []string
	for _, f := range All(fill(t, "[[figure]]\n[[figure]]\nname = 'own'\n[[figure]]", rising)) {
		names = append(names, f.Name)
	}
	if diff := cmp.Diff([]string{"toy", "own", "toy-2"}, names); diff != "" {
		t.Error(diff)
	}
}

func TestMethodKeepsItsStyle(t *testing.T) {
	first := All(fill(t, "methods = ['a', 'd']\n"+sweepX, rising))[0].legend()
	second := All(fill(t, "methods = ['d', 'mine', 'truth']\nmethod.mine.base = 'd'\n"+sweepX, rising))[0].legend()
	third := All(fill(t, "methods = ['mine', 'd']\nmethod.mine.base = 'd'\n"+sweepX, rising))[0].legend()
	if first[1] != second[0] || third[0] != second[1] || second[1].style == second[0].style || !second[2].style.reference {
		t.Errorf("the legends are %v and %v", first, second)
	}
}

func TestUndefinedMetricGivesWay(t *testing.T) {
	results := fill(t, sweepX+"[[figure]]\ny = 'error'\ny_label = 'Wrong now'", func(c config.Cell, metric, repeat int) float64 {
		return []float64{math.NaN(), rising(c, metric, repeat)}[metric]
	})
	f := All(results)[0]
	if diff := cmp.Diff([]string{"Error is undefined for this data and these methods.", "Score is shown instead."}, f.Notes()); diff != "" {
		t.Error(diff)
	}
	// What goes into a paper speaks only of what it shows.
	text := svgText(t, f) + string(written(t, f, ".tex"))
	if !strings.Contains(text, "Score (%)") || strings.Contains(text, "undefined") || strings.Contains(text, "Wrong now") {
		t.Errorf("the figure says: %s", text)
	}
}

func TestNoMethodIsLeftOut(t *testing.T) {
	var names, variants []string
	for i := range 45 {
		names = append(names, fmt.Sprintf("'m%d'", i))
		variants = append(variants, fmt.Sprintf("method.m%d = {base = 'a', label = 'No. %[1]d.'}\n", i))
	}
	methods := "methods = [" + strings.Join(names, ", ") + "]\n" + strings.Join(variants, "")
	for _, rest := range []string{"", sweepX, sweepXY, sweepX + "[[figure]]\npanel = 'method'"} {
		f := All(fill(t, methods+rest, rising))[0]
		drawn, table := svgText(t, f), string(written(t, f, ".tex"))
		for i := range names {
			if label := fmt.Sprintf("No. %d.", i); !strings.Contains(drawn, label) || !strings.Contains(table, label) {
				t.Errorf("with %q, the figure or its table lacks %s", rest, label)
			}
		}
	}
}

func TestMeanOverAnAxisIsCalledOne(t *testing.T) {
	for spec, want := range map[string]string{"": "Error (%), mean over scopes", "x = 'scope'": "Error (%)", "where.scope = 2": "Error (%)"} {
		results := fill(t, sweepX+"[[figure]]\n"+spec, rising)
		results.Config.Study.Axes[0].MeanOver = "scopes"
		if got := All(results)[0].parts[0].yLabel; got != want {
			t.Errorf("with %q the axis is called %q, want %q", spec, got, want)
		}
	}
}

func TestEmptyFigureSaysWhy(t *testing.T) {
	notes := All(fill(t, "[[figure]]\nwhere = {scope = 7}", rising))[0].Notes()
	checkTexts(t, strings.Join(notes, " "), []string{"No value of error"})
}

func TestShortfallIsShown(t *testing.T) {
	results := fill(t, sweepX, rising)
	results.Runs(1, 0)[2] = table.Run{State: table.Failed}
	f := All(results)[0]
	for _, text := range []string{svgText(t, f), string(written(t, f, ".tex"))} {
		if !strings.Contains(text, results.Shortfall()) {
			t.Errorf("no word of the failure in: %s", text)
		}
	}
}

func TestAwkwardValues(t *testing.T) {
	const log = "[[figure]]\nscale = 'log'\nx_scale = 'log'\nwidth = 'column'\n"
	for name, c := range map[string]struct {
		text  string
		value source
	}{
		"one point":           {"[sweep]\n'data.x' = [4]\n" + log, rising},
		"flat at 0.5":         {sweepX + log, constant(0.5)},
		"flat at 1":           {sweepX + log, constant(1)},
		"flat at 0":           {sweepX + log, constant(0)},
		"nothing defined":     {sweepX + log, constant(math.NaN())},
		"zero and negative":   {"[sweep]\n'data.x' = [-5, 0, 100]\n" + log, func(c config.Cell, _, _ int) float64 { return []float64{-3, 0, 600}[c.Point] }},
		"an undefined point":  {sweepX + log, func(c config.Cell, _, r int) float64 { return []float64{1, math.NaN(), float64(r)}[c.Point] }},
		"six at column width": {sixLines + sweepX + log, rising},
	} {
		t.Run(name, func(t *testing.T) {
			f := All(fill(t, c.text, c.value))[0]
			svgText(t, f)
			written(t, f, ".pdf")
			written(t, f, ".tex")
			if img, err := png.Decode(bytes.NewReader(written(t, f, ".png"))); err != nil || img.Bounds().Dx() != 992 { // 84 mm at 300 dpi
				t.Fatalf("the PNG is not a column wide: %v", err)
			}
			checkInRange(t, f)
		})
	}
}

// checkInRange checks that every mean lies within its axes.
func checkInRange(t rapid.TB, f *Figure) {
	for _, p := range f.parts {
		x, y := p.axes()
		for _, pan := range p.panels {
			for _, c := range pan.curves {
				for _, pt := range c.points {
					if u, v := x.Normalize(0, 0, pt.x.Mean), y.Normalize(0, 0, pt.y.Mean); pt.defined() && (!(min(u, v) > 0) || max(u, v) >= 1) {
						t.Fatalf("(%g, %g) is drawn at (%g, %g) of the axes", pt.x.Mean, pt.y.Mean, u, v)
					}
				}
			}
		}
	}
}

func TestAnyValuesCanBeDrawn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pool := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1e100, 1e100), rapid.Just(math.NaN())), 1, 7).Draw(t, "values")
		text := sweepX + "[[figure]]\nscale = '" + rapid.SampledFrom([]string{"auto", "log", "linear"}).Draw(t, "scale") + "'\n" +
			rapid.SampledFrom([]string{"", "x = 'method'", "x = 'score'", "x = 'score'\nx_scale = 'log'", "series = ['data.x', 'method']", "panel = 'method'"}).Draw(t, "placement")
		spread := rapid.IntRange(0, 1).Draw(t, "spread")
		f := All(fill(t, text, func(c config.Cell, m, r int) float64 { return pool[(c.Point+3*c.Method+m+spread*r)%len(pool)] }))[0]
		svgText(t, f)
		written(t, f, ".tex")
		checkInRange(t, f)
	})
}

func TestSeriesThatCoincideStayApart(t *testing.T) {
	f := All(fill(t, sixLines+sweepX+"[[figure]]\nwidth = 'column'", constant(5)))[0]
	legend := f.legend()
	for i, a := range legend {
		for _, b := range legend[:i] {
			if a.style.reference == b.style.reference && (a.style.marker == b.style.marker || a.style.dash == b.style.dash) {
				t.Errorf("%s and %s look alike in grey", a.label, b.label)
			}
		}
	}
	frame := f.sheet.frames[0]
	var places []float64
	for _, trace := range frame.traces().all {
		if s := trace.spots[1]; s.marked {
			places = append(places, s.marker().X.Points())
		}
	}
	slices.Sort(places)
	for i := range 4 {
		if gap := places[i+1] - places[i]; gap < 1.5*f.sheet.radius().Points() {
			t.Errorf("markers lie at %v", places)
		}
	}
}

func TestLegendLiesOutsideTheData(t *testing.T) {
	for _, width := range []string{"50mm", "column", "text"} {
		f := All(fill(t, sixLines+sweepXY+"[[figure]]\nlabels = {a = '"+strings.Repeat("long ", 30)+"'}\nwidth = '"+width+"'", rising))[0]
		alone := &sheet{width: f.sheet.width, height: edge, size: f.sheet.size, leading: f.sheet.leading}
		alone.legend(f.legend())
		for _, fr := range f.sheet.frames {
			if a := fr.area; a.Max.Y > -alone.height || a.Min.Y < -f.sheet.height || a.Min.X < 0 || a.Max.X > f.sheet.width {
				t.Errorf("at width %s the legend ends at %v, and a panel covers %v", width, -alone.height, a)
			}
		}
	}
}

func TestHugeSweepIsThinnedAndSaysSo(t *testing.T) {
	f := All(fill(t, "[sweep]\n'data.x' = {from = 1, to = 300, step = 1}\n'data.y' = {from = 1, to = 30, step = 1}", rising))[0]
	want := []string{"24 of the 30 values of data.y are shown; summary.csv has all.", "125 of the 300 values of data.x are shown; summary.csv has all."}
	if diff := cmp.Diff(want, f.Notes()); diff != "" {
		t.Error(diff)
	}
	if steps := f.parts[0].steps; steps[0] != "1" || steps[len(steps)-1] != "300" {
		t.Errorf("x runs from %s to %s", steps[0], steps[len(steps)-1])
	}
	if grids, remark := f.Grids(); remark == "" || len(grids[0].Rows) > maxPanels*(maxTableRows+1) {
		t.Errorf("the table has %d rows and says %q", len(grids[0].Rows), remark)
	}
}

func TestSameBytesEachTime(t *testing.T) {
	results := fill(t, sweepXY+"[[figure]]\ntitle = 'α ± é'\nwidth = 'column'", rising)
	for _, format := range Formats {
		if !bytes.Equal(written(t, All(results)[0], format.Extension), written(t, All(results)[0], format.Extension)) {
			t.Errorf("%s differs between two runs", format.Extension)
		}
	}
}

func BenchmarkFormats(b *testing.B) {
	for name, text := range map[string]string{
		"one":   sixLines + "[sweep]\n'data.x' = {from = 1, to = 9, step = 1}",
		"eight": "[sweep]\n'data.x' = [1, 2, 3, 4, 5]\n'data.y' = {from = 1, to = 8, step = 1}",
		"huge":  "[sweep]\n'data.x' = {from = 1, to = 300, step = 1}\n'data.y' = {from = 1, to = 30, step = 1}"} {
		results := fill(b, text, rising)
		for _, format := range Formats {
			b.Run(name+format.Extension, func(b *testing.B) {
				for b.Loop() {
					written(b, All(results)[0], format.Extension)
				}
			})
		}
	}
}
