package figure

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

const twoSets = "dataset.one.x = 1\ndataset.two.x = 2\n"

// markdownRows returns the lines of a table's Markdown that hold its header and rows.
func markdownRows(t *Table) []string {
	var rows []string
	for line := range strings.SplitSeq(t.markdown(), "\n") {
		if strings.HasPrefix(line, "| ") {
			rows = append(rows, line)
		}
	}
	return rows
}

// Each difference from a is d + (-s, 0, s), so t = √3·d/s on 2 degrees of freedom, and
// p = 1 − t/√(t² + 2). With s = 0.1, |d| = 1 gives p = 0.0033 and |d| = 0.3 gives 0.035.
// Among the six comparisons of a metric, Holm's method keeps the first and not the second.
func TestTableWorkedByHand(t *testing.T) {
	means := [][]float64{{10, 9, 9.7, 5}, {20, 21, 20.0001, 15}} // by data set, then method
	results := fill(t, "methods = ['a', 'b', 'c', 'truth']\n"+twoSets, func(c config.Cell, _, repeat int) float64 {
		return means[c.Point][c.Method] + float64(min(1, c.Method)*(repeat-1))/10
	})
	withoutScopes(results)
	tab := Tables(results)[0]
	want := []string{
		`| Method | one: Error (%) ↓ | one: Score (%) ↑ | two: Error (%) ↓ | two: Score (%) ↑ |`,
		`| Method A | 10.00 | **10.00** | **20.00** | 20.00 |`,
		`| Method B | **9.00**\* | 9.00† | 21.00† | **21.00**\* |`,
		`| Method C | 9.70 | 9.70 | **20.00** | 20.00 |`,
		`| Method TRUTH (reference) | 5.00\* | 5.00† | 15.00\* | 15.00† |`,
	}
	if diff := cmp.Diff(want, markdownRows(tab)); diff != "" {
		t.Error(diff)
	}
	checkTexts(t, tab.Caption, []string{"better than that of Method A", "Holm", "cover the variation among repeats"})
	checkTexts(t, tab.HTML(), []string{`colspan="2">one</th>`, "<td><b>9.00</b><sup>*</sup></td><td>9.00<sup>†</sup></td>"})
	checkTexts(t, tab.tex(), []string{`\cmidrule(lr){2-3}\cmidrule(lr){4-5}`, `\textbf{9.00}\makebox[.5em][l]{$^*$} & 9.00\makebox[.5em][l]{$^\dagger$}`})
}

func withoutScopes(results *table.Table) {
	for point := range results.Config.Points() {
		for method := range results.Config.Methods {
			runs := results.Runs(point, method)
			for i := range runs {
				runs[i].Scores = runs[i].Scores[:2]
			}
		}
	}
}

func TestTableRowsAndBlocks(t *testing.T) {
	results := fill(t, "[sweep]\n'data.x' = [1, 2]\n'method.b.word' = ['red', 'blue']\n"+
		"[[figure]]\nkind = 'table'\ny = 'error'\ndecimals = 1\nintervals = true\nlabels = {error = 'E'}", func(c config.Cell, _, _ int) float64 {
		return []float64{float64(c.Point / 2), float64(c.Point) - 0.5}[c.Method]
	})
	var got []string
	for _, row := range markdownRows(Tables(results)[0]) {
		got = append(got, strings.NewReplacer(`\*`, "", "†", "").Replace(row))
	}
	want := []string{"| Method | E ↓ |",
		"| *Size = 1* | |", "| Method A | 0.0 ± 0.0 |", "| Method B, word = red | **−0.5 ± 0.0** |", "| Method B, word = blue | 0.5 ± 0.0 |",
		"| *Size = 2* | |", "| Method A | **1.0 ± 0.0** |", "| Method B, word = red | 1.5 ± 0.0 |", "| Method B, word = blue | 2.5 ± 0.0 |"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if figures := All(results); len(figures) != 1 {
		t.Errorf("a config with only a table has %d figures, want the default one", len(figures))
	}
}

func TestNothingIsBestAmongEquals(t *testing.T) {
	if got := markdownRows(Tables(fill(t, "", constant(2)))[0])[1]; got != "| Method A | 2.000 | 2.000 |" {
		t.Error(got)
	}
}

func TestTableKeepsTextAsTextAndCompiles(t *testing.T) {
	text := "methods = ['a', 'b', 'c', 'd', 'e', 'f']\n"
	for i, label := range awkwardTexts {
		text += "method." + "abcdef"[i:i+1] + ".label = " + study.Quote(label) + "\n"
	}
	for _, name := range []string{"a|b", "*c*", "d_1", "e", "f", "g", "h"} {
		text += "dataset." + study.Quote(name) + ".y = 1\n"
	}
	tab := Tables(fill(t, text+"sweep.data.x = {from = 1, to = 9, step = 1}\n[[figure]]\nkind = 'table'\nintervals = true", rising))[0]
	checkTexts(t, tab.markdown(), []string{`a\|b: Error`, `\*c\*`, `\</script\>`, `\[x\] \\input{y} \$z\$`})
	if page := tab.document(); strings.Contains(page, "script>") || strings.Count(page, "<td>") != 9*6*7*2 {
		t.Errorf("a label became markup, or the page has %d numbers", strings.Count(page, "<td>"))
	}
	dir := t.TempDir()
	save(t, dir, "table.tex", []byte(tab.tex()))
	for _, options := range []string{"onecolumn", "twocolumn"} {
		save(t, dir, "main.tex", []byte(`\documentclass[`+options+`]{article}\usepackage{booktabs}\begin{document}Text.\input{table}\end{document}`))
		log := run(t, dir, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main")
		if strings.Contains(log, "Overfull") || strings.Contains(log, "too large") {
			t.Errorf("the table does not fit the page:\n%s", log)
		}
		printed := run(t, dir, "pdftotext", "main.pdf", "-")
		checkTexts(t, printed, []string{"α = 0.5", "& 5%", "</script>", "a|b", "†"})
		if got := strings.Count(printed, "±"); got != 9*6*7*2+1 {
			t.Errorf("%s: the PDF has %d intervals, want one for each number and one in the caption", options, got)
		}
	}
}
