package figure

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A table is set at 8 pt, within the figure's width and the text of LaTeX's
// article class. One that is wider or longer goes on in further blocks.
const (
	texWidth   = 345
	texPadding = 6 // points between columns
	texRows    = 42

	widestColumn = 252 // points: the 3.5 in of IEEE
)

var notInLabel = regexp.MustCompile(`[^A-Za-z0-9.-]+`)

// writeTeX writes table environments for \input. They need booktabs and nothing else.
func (f *Figure) writeTeX(w io.Writer) error {
	grids, remark := f.Grids()
	caption := strings.Join(slices.Concat([]string{f.Caption, f.NumberKey()}, f.notes, []string{remark, f.shortfall}), " ")

	floats := newFloats(f.Name, caption, f.shortfall, f.sheet.width)
	for _, g := range grids {
		for _, block := range g.split(min(texWidth, f.sheet.width)) {
			floats.add(len(block.Rows), block.tabular(min(texWidth, f.sheet.width)))
		}
	}
	_, err := io.WriteString(w, floats.text())
	return err
}

// floats sets tabulars in as many table environments as they need to fit their pages.
type floats struct {
	b                      strings.Builder
	environment, continued string
	count                  int // of environments
	tabulars, lines        int // in the last of them
}

// newFloats starts the first environment. Each later one repeats the remark.
func newFloats(name, caption, remark string, width vg.Length) *floats {
	const style = `\centering\footnotesize\setlength{\tabcolsep}{3pt}` // half of texPadding
	f := &floats{environment: "table", count: 1, lines: len(caption) / 60,
		continued: style + "\nTable~\\thetable, continued. " + escapeTeX(remark) + "\\par\\smallskip\n"}
	// In two columns, a wide table spans both. In one, table* is just a table.
	if width > widestColumn {
		f.environment = "table*"
	}
	fmt.Fprintf(&f.b, "%% %s each run replaces this file, so edit a copy.\n%% Needs \\usepackage{booktabs}.\n\\begin{%s}[htbp]\n", mark(name), f.environment)
	fmt.Fprintf(&f.b, "\\caption{%s}\n\\label{tab:%s}\n\\smallskip%s\n",
		escapeTeX(strings.Join(strings.Fields(caption), " ")), notInLabel.ReplaceAllString(name, "-"), style)
	return f
}

func (f *floats) add(rows int, tabular string) {
	const overhead = 6 // lines of a tabular's header, rules and margin
	if f.tabulars > 0 && f.lines+rows+overhead > texRows+2*overhead {
		fmt.Fprintf(&f.b, "\\end{%s}\n", f.environment)
		f.count, f.tabulars, f.lines = f.count+1, 0, 0
		if f.count%10 == 0 { // LaTeX holds only so many waiting floats
			f.b.WriteString("\\clearpage\n")
		}
		fmt.Fprintf(&f.b, "\\begin{%s}[htbp]\n%s", f.environment, f.continued)
	}
	f.tabulars, f.lines = f.tabulars+1, f.lines+rows+overhead
	f.b.WriteString(tabular)
}

func (f *floats) text() string { return f.b.String() + "\\end{" + f.environment + "}\n" }

// texWidthOf estimates a text's width in Computer Modern at 8 pt.
func texWidthOf(s string) vg.Length {
	return widthOf(Plain(s), 8) - 2*vg.Length(strings.Count(s, " ± "))
}

// widths returns the room that each column needs. Headers and names may wrap.
func (g Grid) widths() []vg.Length {
	const wrapAt = 90
	widths := make([]vg.Length, len(g.Header))
	for i, header := range g.Header {
		widths[i] = min(wrapAt/2, 1.1*texWidthOf(header))
		for word := range strings.FieldsSeq(header) {
			widths[i] = max(widths[i], min(wrapAt, 1.1*texWidthOf(word)))
		}
		for _, row := range g.Rows {
			if len(row) > 1 {
				widths[i] = max(widths[i], min(wrapAt, texWidthOf(row[i])))
			}
		}
	}
	return widths
}

// split cuts the grid into blocks that fit the width and a page. Each has the first column.
func (g Grid) split(width vg.Length) []Grid {
	widths := g.widths()
	most, used := 0, widths[0]+texPadding
	for _, w := range slices.Backward(slices.Sorted(slices.Values(widths[1:]))) {
		used += w + texPadding
		if used <= width+texPadding || most == 0 {
			most++
		}
	}
	var blocks []Grid
	for _, narrow := range g.AtMostColumns(most) {
		for _, rows := range pages(narrow.Rows, func(r Row) bool { return len(r) == 1 }) {
			blocks = append(blocks, Grid{Title: g.Title, Header: narrow.Header, Rows: rows})
		}
	}
	return blocks
}

// pages cuts rows into even stretches of at most texRows, before a heading if it can.
func pages[R any](rows []R, isHeading func(R) bool) [][]R {
	var all [][]R
	for len(rows) > texRows {
		count := (len(rows) + texRows - 1) / texRows
		end := (len(rows) + count - 1) / count
		for at := end; at > 0; at-- {
			if isHeading(rows[at]) {
				end = at
				break
			}
		}
		all, rows = append(all, rows[:end]), rows[end:]
	}
	return append(all, rows)
}

// fittedTeX sets a text that is too wide for its column in a box that wraps it.
func fittedTeX(s string, width vg.Length, ragged string) string {
	if texWidthOf(s) <= width {
		return strings.ReplaceAll(escapeTeX(s), ` $\pm$ `, `$\pm$`)
	}
	return fmt.Sprintf(`\parbox[b]{%.0fpt}{\%s %s\strut}`, width, ragged, escapeTeX(s))
}

// headingTeX returns the line that heads a block of rows.
func headingTeX(text string, spaced bool, columns int, room vg.Length) string {
	line := fmt.Sprintf("\\multicolumn{%d}{@{}l}{\\itshape %s} \\\\\n", columns, fittedTeX(text, room-texPadding, "raggedright"))
	if spaced {
		return "\\addlinespace\n" + line
	}
	return line
}

func (g Grid) tabular(room vg.Length) string {
	b := new(strings.Builder)
	widths, n := g.widths(), len(g.Header)
	var total vg.Length
	for _, w := range widths {
		total += w + texPadding
	}
	line := func(row []string) {
		cells := make([]string, n)
		for i, cell := range row {
			ragged := "raggedleft"
			if i == 0 {
				ragged = "raggedright"
			}
			cells[i] = fittedTeX(cell, widths[i]+max(0, room-total)/vg.Length(n), ragged)
		}
		fmt.Fprintf(b, "%s \\\\\n", strings.Join(cells, " & "))
	}
	fmt.Fprintf(b, "\\begin{tabular}{@{}l%s@{}}\n\\toprule\n& \\multicolumn{%d}{c@{}}{%s} \\\\\n\\cmidrule(l){2-%d}\n",
		strings.Repeat("r", n-1), n-1, fittedTeX(g.Title, room-widths[0]-texPadding, "centering"), n)
	line(g.Header)
	b.WriteString("\\midrule\n")
	for i, row := range g.Rows {
		if len(row) > 1 {
			line(row)
			continue
		}
		b.WriteString(headingTeX(row[0], i > 0, n, room))
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\\par\\medskip\n")
	return b.String()
}
