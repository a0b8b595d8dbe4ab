package figure

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
)

// TableFormat is one kind of file that a Table is saved as.
type TableFormat struct {
	Extension, Label string
	Text             func(*Table) string
}

// TableFormats lists every kind of file.
var TableFormats = []TableFormat{{".tex", "LaTeX", (*Table).tex}, {".md", "Markdown", (*Table).markdown}, {".html", "HTML", (*Table).document}}

// groups returns the runs of columns that share a heading, as indices.
func (t *Table) groups(columns []int) (groups [][]int) {
	for _, i := range columns {
		if n := len(groups); n > 0 && t.columns[groups[n-1][0]].place == t.columns[i].place {
			groups[n-1] = append(groups[n-1], i)
		} else {
			groups = append(groups, []int{i})
		}
	}
	return groups
}

// widths returns the room in LaTeX that the labels need, and then each column. Headers may wrap.
func (t *Table) widths() []vg.Length {
	g := Grid{Header: []string{"Method"}}
	for _, col := range t.columns {
		g.Header = append(g.Header, col.label)
	}
	for _, r := range t.rows {
		row := Row{r.label}
		for _, e := range r.entries {
			row = append(row, e.text+"00") // bold is wider, and a mark may follow
		}
		g.Rows = append(g.Rows, row)
	}
	widths := g.widths()
	for _, r := range t.rows { // a label that wraps is hard to match with its numbers
		if !r.isHeading() {
			widths[0] = max(widths[0], min(t.width/3, texWidthOf(r.label)))
		}
	}
	return widths
}

// parts cuts the columns into runs that fit the table's width, between groups if it can.
func (t *Table) parts() (parts [][]int) {
	widths := t.widths()
	fits := func(columns []int) bool {
		total := widths[0]
		for _, i := range columns {
			total += widths[1+i] + texPadding
		}
		return total <= t.width
	}
	for _, group := range t.groups(upTo(len(t.columns))) {
		pieces := [][]int{group}
		if !fits(group) {
			pieces = slices.Collect(slices.Chunk(group, 1))
		}
		for _, piece := range pieces {
			if n := len(parts); n > 0 && fits(slices.Concat(parts[n-1], piece)) {
				parts[n-1] = slices.Concat(parts[n-1], piece)
			} else {
				parts = append(parts, piece)
			}
		}
	}
	return parts
}

// tex returns table environments for \input. They need booktabs and nothing else.
func (t *Table) tex() string {
	floats := newFloats(t.Name, t.Caption, "", t.width)
	for _, columns := range t.parts() {
		for _, rows := range pages(t.rows, tableRow.isHeading) {
			floats.add(len(rows), t.tabular(columns, rows))
		}
	}
	return floats.text()
}

func (t *Table) tabular(columns []int, rows []tableRow) string {
	var b strings.Builder
	widths := t.widths()
	// The box centres a table that is wider than the text.
	fmt.Fprintf(&b, "\\makebox[\\linewidth]{\\begin{tabular}{@{}l%s@{}}\n\\toprule\n", strings.Repeat("r", len(columns)))
	if t.columns[0].group != "" {
		rules, next := "", 2
		for _, group := range t.groups(columns) {
			var room vg.Length
			for _, i := range group {
				room += widths[1+i] + texPadding
			}
			fmt.Fprintf(&b, `& \multicolumn{%d}{c}{%s} `, len(group), fittedTeX(t.columns[group[0]].group, room, "centering"))
			rules += fmt.Sprintf(`\cmidrule(lr){%d-%d}`, next, next+len(group)-1)
			next += len(group)
		}
		fmt.Fprintf(&b, "\\\\\n%s\n", rules)
	}
	b.WriteString("Method")
	for _, i := range columns {
		b.WriteString(" & " + fittedTeX(glueArrow(t.columns[i].label), widths[1+i], "raggedleft"))
	}
	b.WriteString(" \\\\\n\\midrule\n")
	for at, r := range rows {
		if r.isHeading() {
			b.WriteString(headingTeX(r.label, at > 0, 1+len(columns), t.width))
			continue
		}
		b.WriteString(fittedTeX(r.label, widths[0], "raggedright"))
		for _, i := range columns {
			e := r.entries[i]
			text := strings.ReplaceAll(escapeTeX(e.text), ` $\pm$ `, `$\pm$`)
			if e.best {
				text = `\textbf{` + text + "}"
			}
			// Every number is followed by the same room, so that the decimal points line up.
			fmt.Fprintf(&b, ` & %s\makebox[.5em][l]{%s}`, text, map[string]string{betterMark: `$^*$`, worseMark: `$^\dagger$`}[e.mark])
		}
		b.WriteString(" \\\\\n")
	}
	b.WriteString("\\bottomrule\n\\end{tabular}}\\par\\medskip\n")
	return b.String()
}

// glueArrow keeps the arrow that ends a column's label on the line of its last word.
func glueArrow(label string) string {
	return strings.NewReplacer(" ↑", "\u00a0↑", " ↓", "\u00a0↓").Replace(label)
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$]|^[-+=]")

func escapeMarkdown(s string) string { return markdownSyntax.ReplaceAllString(Plain(s), `\$0`) }

// markdown returns a table as GitHub renders it. That has one row of headers, so each names its group.
func (t *Table) markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "<!-- %s each run replaces this file, so edit a copy. -->\n\n| Method |", mark(t.Name))
	for _, col := range t.columns {
		if col.group != "" {
			col.label = col.group + ": " + col.label
		}
		fmt.Fprintf(&b, " %s |", escapeMarkdown(col.label))
	}
	fmt.Fprintf(&b, "\n|:--|%s\n", strings.Repeat("--:|", len(t.columns)))
	for _, r := range t.rows {
		if r.isHeading() {
			fmt.Fprintf(&b, "| *%s* |%s\n", escapeMarkdown(strings.TrimSpace(r.label)), strings.Repeat(" |", len(t.columns)))
			continue
		}
		fmt.Fprintf(&b, "| %s |", escapeMarkdown(r.label))
		for _, e := range r.entries {
			if e.best {
				e.text = "**" + e.text + "**"
			}
			fmt.Fprintf(&b, " %s%s |", e.text, escapeMarkdown(e.mark))
		}
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, "\n%s\n", escapeMarkdown(t.Caption))
	return b.String()
}

// HTML returns the table's elements, without its caption, for a page that styles them.
func (t *Table) HTML() string {
	var b strings.Builder
	text := func(s string) string { return html.EscapeString(Plain(s)) }
	for _, columns := range t.parts() {
		b.WriteString(`<div class="scroll" tabindex="0"><table><thead>`)
		if t.columns[0].group != "" {
			b.WriteString(`<tr><td class="name"></td>`)
			for _, group := range t.groups(columns) {
				fmt.Fprintf(&b, `<th class="over" colspan="%d">%s</th>`, len(group), text(t.columns[group[0]].group))
			}
			b.WriteString("</tr>\n")
		}
		b.WriteString(`<tr><th class="name"><span>Method</span></th>`)
		for _, i := range columns {
			fmt.Fprintf(&b, "<th>%s</th>", text(glueArrow(t.columns[i].label)))
		}
		b.WriteString("</tr></thead>\n")
		for _, r := range t.rows {
			if r.isHeading() {
				fmt.Fprintf(&b, "<tr><th class=\"group\" colspan=\"%d\"><span>%s</span></th></tr>\n", 1+len(columns), text(r.label))
				continue
			}
			fmt.Fprintf(&b, `<tr><th class="name"><span>%s</span></th>`, text(r.label))
			for _, i := range columns {
				e := r.entries[i]
				if e.best {
					e.text = "<b>" + e.text + "</b>"
				}
				fmt.Fprintf(&b, "<td>%s<sup>%s</sup></td>", e.text, e.mark)
			}
			b.WriteString("</tr>\n")
		}
		b.WriteString("</table></div>\n")
	}
	return b.String()
}

// document returns a page that holds the table alone.
func (t *Table) document() string {
	return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="` + mark(t.Name) + `">
<title>` + html.EscapeString(t.Name) + `</title>
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
p { max-width: 46rem }
.scroll { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; border-block: 1.5px solid; font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: right }
td { white-space: nowrap }
thead th { border-bottom: 1px solid; vertical-align: bottom }
sup { display: inline-block; width: .6em; text-align: left; line-height: 0 }
.over { text-align: center }
.name { position: sticky; left: 0; background: Canvas; text-align: left }
tbody th { font-weight: normal }
.group { text-align: left; font-style: italic }
</style>
` + t.HTML() + "<p>" + html.EscapeString(Plain(t.Caption)) + "</p>\n</html>\n"
}
