package figure

import (
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/stats"
)

var awkwardTexts = []string{"Müller", "α = 0.5", "a_b & 5%", "</script>", "=1+1", `[x] \input{y} $z$`}

// labelled returns a figure whose six methods have the awkward texts as labels.
func labelled(t *testing.T, caption string) *Figure {
	text := "methods = ['a', 'b', 'c', 'd', 'e', 'f']\n"
	for i, label := range awkwardTexts {
		text += "method." + "abcdef"[i:i+1] + ".label = " + study.Quote(label) + "\n"
	}
	text += sweepX + "[[figure]]\nname = 'a_é'\ncaption = " + study.Quote(caption) + "\n[[figure]]\nname = 'a_é'\nx = 'method'\npanel = 'scope'"
	return All(fill(t, text, rising))[0]
}

// run runs a tool in dir and returns its output. The test is skipped without the tool.
func run(t *testing.T, dir, tool string, args ...string) string {
	if _, err := exec.LookPath(tool); err != nil {
		t.Skip(err)
	}
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return string(out)
}

func save(t *testing.T, dir, name string, content []byte) {
	if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
		t.Fatal(err)
	}
}

func checkTexts(t *testing.T, shown string, texts []string) {
	t.Helper()
	for _, want := range texts {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in: %s", want, shown)
		}
	}
}

func TestTextIsShownAsTypedInSVG(t *testing.T) {
	checkTexts(t, svgText(t, labelled(t, "</desc>\x01")), awkwardTexts)
}

func TestTextIsShownAsTypedInPDF(t *testing.T) {
	dir := t.TempDir()
	save(t, dir, "f.pdf", written(t, labelled(t, "x"), ".pdf"))
	checkTexts(t, run(t, dir, "pdftotext", "f.pdf", "-"), awkwardTexts)
}

func TestMissingGlyphsAreReported(t *testing.T) {
	f := All(fill(t, "[[figure]]\ntitle = '中文 😀'\nwidth = 'column'", rising))[0]
	checkTexts(t, strings.Join(f.Notes(), " "), []string{"font lacks"})
	checkTexts(t, svgText(t, f), []string{"中文 😀"})
	written(t, f, ".pdf")
	written(t, f, ".png")
}

func TestTablesCompile(t *testing.T) {
	every := "中 Ж ą ș ẫ ΐ ά \x00 \n\n ^^M"
	for _, r := range slices.Sorted(maps.Keys(texSymbols)) {
		every += " " + string(r)
	}
	for r := rune(0x20); r < 0x180; r++ {
		every += " " + string(r)
	}
	dir := t.TempDir()
	save(t, dir, "texts.tex", written(t, labelled(t, every), ".tex"))
	long := fill(t, sixLines+"[sweep]\n'data.x' = {from = 1, to = 40, step = 1}\n'data.y' = [1, 2, 3]\n[[figure]]\nwidth = 'column'", rising)
	save(t, dir, "long.tex", written(t, All(long)[0], ".tex"))
	save(t, dir, "main.tex", []byte(`\documentclass{article}\usepackage{booktabs}\begin{document}\input{texts}\clearpage\input{long}\end{document}`))
	log := run(t, dir, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main")
	if strings.Contains(log, "Overfull") || strings.Contains(log, "too large") {
		t.Errorf("a table does not fit the page:\n%s", log)
	}
	checkTexts(t, run(t, dir, "pdftotext", "main.pdf", "-"), []string{"α = 0.5", "& 5%", "</script>", "=1+1", `\input{y} $z$`, "[U+4E2D]"})
}

func TestEscapeTeX(t *testing.T) {
	for text, want := range map[string]string{
		"Müller": `M\"{u}ller`, "Mu\u0308ller": `M\"{u}ller`, "α = 0.5": `$\alpha$ = 0.5`, "a_b & 5%": `a{\_}b {\&} 5{\%}`,
		"-1 k-means --x": "$-$1 k-means -{}-x", "中": `\texttt{[U+4E2D]}`,
	} {
		if got := escapeTeX(text); got != want {
			t.Errorf("escapeTeX(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestNumber(t *testing.T) {
	for _, c := range []struct {
		n          int
		mean, half float64
		want       string
	}{
		{30, 604.36, 12.3, "604 ± 12"}, {30, 0.40095, 0.006, "0.401 ± 0.006"}, {30, 0.97726, 0.00047, "0.9773 ± 0.0005"},
		{30, 12345.6, 0, "12346 ± 0"}, {30, 0, 0, "0 ± 0"}, {1, 1.0 / 3, math.NaN(), "0.3333"}, {0, math.NaN(), math.NaN(), "–"},
	} {
		if got := Number(stats.Summary{N: c.n, Mean: c.mean, High: c.mean + c.half}); got != c.want {
			t.Errorf("%g ± %g is spelled %q, want %q", c.mean, c.half, got, c.want)
		}
	}
}
