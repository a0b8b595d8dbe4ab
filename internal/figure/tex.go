package figure

import (
	"bytes"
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

	// In two columns, a table spans both if its figure does. In one, table* is just a table.
	begin, end := "\\begin{table}[htbp]\n", "\\end{table}\n"
	if f.Width() > widestColumn {
		begin, end = "\\begin{table*}[htbp]\n", "\\end{table*}\n"
	}
	var b bytes.Buffer
	fmt.Fprintf(&b, "%% %s each run replaces this file, so edit a copy.\n%% Needs \\usepackage{booktabs}.\n%s", mark(f.Name), begin)
	fmt.Fprintf(&b, "\\caption{%s}\n\\label{tab:%s}\n\\smallskip\\centering\\footnotesize\\setlength{\\tabcolsep}{%dpt}\n",
		escapeTeX(strings.Join(strings.Fields(caption), " ")), notInLabel.ReplaceAllString(f.Name, "-"), texPadding/2)
	used, floats := len(caption)/60, 1
	for _, g := range grids {
		for _, block := range g.split(min(texWidth, f.sheet.width)) {
			used += len(block.Rows) + 6
			if used > texRows+12 && bytes.HasSuffix(b.Bytes(), []byte("\\medskip\n")) {
				b.WriteString(end)
				floats++
				if floats%10 == 0 { // LaTeX holds only so many waiting floats
					b.WriteString("\\clearpage\n")
				}
				fmt.Fprintf(&b, "%s\\centering\\footnotesize\\setlength{\\tabcolsep}{%dpt}\nTable~\\thetable, continued. %s\\par\\smallskip\n",
					begin, texPadding/2, escapeTeX(f.shortfall))
				used = len(block.Rows) + 6
			}
			block.writeTabular(&b, min(texWidth, f.sheet.width))
		}
	}
	b.WriteString(end)
	_, err := w.Write(b.Bytes())
	return err
}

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
		for _, rows := range pages(narrow.Rows) {
			blocks = append(blocks, Grid{Title: g.Title, Header: narrow.Header, Rows: rows})
		}
	}
	return blocks
}

// pages cuts rows into even stretches of at most texRows, between panels if it can.
func pages(rows []Row) [][]Row {
	var all [][]Row
	for len(rows) > texRows {
		count := (len(rows) + texRows - 1) / texRows
		end := (len(rows) + count - 1) / count
		for at := end; at > 0; at-- {
			if len(rows[at]) == 1 {
				end = at
				break
			}
		}
		all, rows = append(all, rows[:end]), rows[end:]
	}
	return append(all, rows)
}

func (g Grid) writeTabular(b *bytes.Buffer, room vg.Length) {
	widths, n := g.widths(), len(g.Header)
	var total vg.Length
	for _, w := range widths {
		total += w + texPadding
	}
	// fitted sets a text that is too wide for its column in a box that wraps it.
	fitted := func(s string, width vg.Length, ragged string) string {
		if texWidthOf(s) <= width {
			return strings.ReplaceAll(escapeTeX(s), ` $\pm$ `, `$\pm$`)
		}
		return fmt.Sprintf(`\parbox[b]{%.0fpt}{\%s %s\strut}`, width, ragged, escapeTeX(s))
	}
	line := func(row []string) {
		cells := make([]string, n)
		for i, cell := range row {
			ragged := "raggedleft"
			if i == 0 {
				ragged = "raggedright"
			}
			cells[i] = fitted(cell, widths[i]+max(0, room-total)/vg.Length(n), ragged)
		}
		fmt.Fprintf(b, "%s \\\\\n", strings.Join(cells, " & "))
	}
	fmt.Fprintf(b, "\\begin{tabular}{@{}l%s@{}}\n\\toprule\n& \\multicolumn{%d}{c@{}}{%s} \\\\\n\\cmidrule(l){2-%d}\n",
		strings.Repeat("r", n-1), n-1, fitted(g.Title, room-widths[0]-texPadding, "centering"), n)
	line(g.Header)
	b.WriteString("\\midrule\n")
	for i, row := range g.Rows {
		if len(row) > 1 {
			line(row)
			continue
		}
		if i > 0 {
			b.WriteString("\\addlinespace\n")
		}
		fmt.Fprintf(b, "\\multicolumn{%d}{@{}l}{\\itshape %s} \\\\\n", n, fitted(row[0], room-texPadding, "raggedright"))
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\\par\\medskip\n")
}
