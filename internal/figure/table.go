package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/table"
)

// maxTableCells is the most numbers in a Table.
const maxTableCells = 20_000

// The marks of a significant difference from the baseline.
const (
	betterMark = "*"
	worseMark  = "†"
)

// Table is the table that a paper prints: methods down the side, and data sets
// and metrics across the top.
type Table struct {
	Name    string // of its files
	Caption string // with the key to its bold type and marks
	Notes   []string

	columns []column
	rows    []tableRow
	width   vg.Length
}

// column is one metric at one place across the top, such as a data set.
type column struct {
	group, label  string
	place, metric int
}

// tableRow is a method's results. One with no entries heads a block of rows.
type tableRow struct {
	label   string
	entries []entry

	cell config.Cell
}

// entry is one number of a Table.
type entry struct {
	text, mark string
	best       bool

	value stats.Summary
}

// Tables returns the tables of the results, in the order of the config.
func Tables(t *table.Table) []*Table {
	var tables []*Table
	for _, spec := range tableSpecs(t.Config) {
		tables = append(tables, tabulate(t, spec))
	}
	return tables
}

func tabulate(t *table.Table, spec config.Figure) *Table {
	c := t.Config
	tab := &Table{Name: spec.Name, width: vg.Length(cmp.Or(c.FigureWidth, spec.Width, config.TextWidth))}
	if len(spec.Y) == 0 {
		spec.Y = c.Scored
	}
	if d, found := dataDimension(c); found && spec.X.Name == "" {
		spec.X = d
	}
	p := tablePart(t, spec)
	if cells := size(slices.Concat(p.panel, p.series)) * len(p.along.places) * len(spec.Y); cells > maxTableCells {
		tab.Caption = fmt.Sprintf("The table would have %d numbers, and the limit is %d; choose fewer with where.", cells, maxTableCells)
		tab.Notes = []string{tab.Caption}
		return tab
	}
	tab.rows = p.tableRows()
	for _, place := range p.along.places {
		for _, metric := range spec.Y {
			tab.addColumn(p, place, metric)
		}
	}
	tab.spell(p)
	tab.markBest(c)
	tab.Caption = tab.caption(p, tab.markSignificant(p))
	return tab
}

// tablePart gives each dimension its role. X runs across the top. The method and
// the keys of single methods make the rows, as series, and all else the blocks, as panels.
func tablePart(t *table.Table, spec config.Figure) *part {
	c := t.Config
	p := &part{table: t, spec: spec, along: span{places: []int{0}}}
	for _, d := range c.Dimensions() {
		switch s := p.span(d, false); {
		case d == spec.X:
			p.along = s
		case d.IsMethod():
			p.series = slices.Insert(p.series, 0, s)
		case d.Sweep >= 0 && c.Sweep[d.Sweep].Own != nil:
			p.series = append(p.series, s)
		case d.Axis >= 0 && slices.Equal(s.places, []int{0}):
			p.fixed = append(p.fixed, s)
		default:
			p.panel = append(p.panel, s)
		}
	}
	return p
}

func (p *part) tableRows() (rows []tableRow) {
	for _, block := range p.cells(config.Cell{}, p.panel) {
		if len(p.panel) > 0 {
			rows = append(rows, tableRow{label: join(p.names(block, p.panel))})
		}
		for _, cell := range p.cells(block, p.series[:1]) {
			var own []span
			for _, s := range p.series[1:] {
				if affects(p.table.Config, s.Dimension, cell.Method) {
					own = append(own, s)
				} else {
					cell = p.move(cell, s, s.places[0])
				}
			}
			for _, cell := range p.cells(cell, own) {
				label := join(append([]string{p.methodLabel(cell.Method)}, p.ownNames(cell, own)...))
				rows = append(rows, tableRow{label: label, cell: cell, entries: []entry{}})
			}
		}
	}
	return rows
}

func (r tableRow) isHeading() bool { return r.entries == nil }

// addColumn adds the metric at a place across the top, unless no method has it there.
func (t *Table) addColumn(p *part, place, metric int) {
	values := make([]stats.Summary, len(t.rows))
	for i, r := range t.rows {
		if !r.isHeading() {
			values[i] = stats.Of(p.table.Get(p.move(r.cell, p.along, place), metric).Sample)
		}
	}
	if !slices.ContainsFunc(values, func(s stats.Summary) bool { return s.N > 0 }) {
		return
	}
	col := column{label: p.metricLabel(metric) + " ↑", place: place, metric: metric}
	if p.table.Config.Study.Metrics[metric].Better == study.Lower {
		col.label = p.metricLabel(metric) + " ↓"
	}
	if p.along.Name != "" {
		col.group = p.names(p.move(config.Cell{}, p.along, place), []span{p.along})[0]
	}
	t.columns = append(t.columns, col)
	for i, r := range t.rows {
		if !r.isHeading() {
			t.rows[i].entries = append(t.rows[i].entries, entry{value: values[i]})
		}
	}
}

// spell writes each number. All columns of a metric have the same decimals: unless
// the spec says how many, enough for four digits of its largest value, and at most four.
func (t *Table) spell(p *part) {
	largest := map[int]float64{}
	for _, r := range t.rows {
		for i, e := range r.entries {
			if e.value.N > 0 {
				metric := t.columns[i].metric
				largest[metric] = max(largest[metric], math.Abs(e.value.Mean))
			}
		}
	}
	for _, r := range t.rows {
		for i := range r.entries {
			e, decimals := &r.entries[i], p.spec.Decimals
			if decimals == study.Auto {
				size := largest[t.columns[i].metric]
				decimals = max(min(4, decimalsFor(size, 4)), decimalsFor(size, 2))
			}
			e.text = "–"
			if e.value.N > 0 {
				e.text = fixedPoint(e.value.Mean, decimals)
			}
			if half := e.value.High - e.value.Mean; p.spec.Intervals && !math.IsNaN(half) {
				e.text += " ± " + fixedPoint(half, decimals)
			}
		}
	}
}

// blocks cuts the rows before each heading.
func (t *Table) blocks() (blocks [][]tableRow) {
	for i, r := range t.rows {
		if i == 0 || r.isHeading() {
			blocks = append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], r)
	}
	return blocks
}

// markBest marks, in each column of each block, the best mean and all that are
// printed the same, unless that is all of them. A method that sees the truth does not compete.
func (t *Table) markBest(c *config.Config) {
	for _, block := range t.blocks() {
		for i, col := range t.columns {
			var rivals []*entry
			for _, r := range block {
				if !r.isHeading() && !c.Methods[r.cell.Method].Reference && r.entries[i].value.N > 0 {
					rivals = append(rivals, &r.entries[i])
				}
			}
			if len(rivals) < 2 {
				continue
			}
			sign := float64(c.Study.Metrics[col.metric].Better)
			best := slices.MaxFunc(rivals, func(a, b *entry) int { return cmp.Compare(sign*a.value.Mean, sign*b.value.Mean) })
			behind := func(e *entry) bool { return strings.Fields(e.text)[0] != strings.Fields(best.text)[0] }
			anyBehind := slices.ContainsFunc(rivals, behind)
			for _, e := range rivals {
				e.best = anyBehind && !behind(e)
			}
		}
	}
}

// markSignificant marks the differences from the baseline that comparisons.csv
// finds significant after Holm's correction. It returns what their tests cover.
func (t *Table) markSignificant(p *part) (over stats.Over) {
	type key struct {
		cell   config.Cell
		metric int
	}
	entries := map[key]*entry{}
	for _, r := range t.rows {
		for i := range r.entries {
			entries[key{p.move(r.cell, p.along, t.columns[i].place), t.columns[i].metric}] = &r.entries[i]
		}
	}
	for c := range stats.Comparisons(p.table) {
		e := entries[key{c.Cell, c.Metric}]
		if e == nil || math.IsNaN(c.Holm) {
			continue
		}
		over |= c.Difference.Over
		if c.Holm < stats.Alpha {
			e.mark = worseMark
			if c.Difference.Mean*float64(p.table.Config.Study.Metrics[c.Metric].Better) > 0 {
				e.mark = betterMark
			}
		}
	}
	return over
}

func (t *Table) caption(p *part, tested stats.Over) string {
	c := p.table.Config
	var over stats.Over
	for _, r := range t.rows {
		for _, e := range r.entries {
			over |= e.value.Over
		}
	}
	sentences := []string{sentence(cmp.Or(p.spec.Caption, c.Title, "The results of each method")), meansKey(c)}
	if p.spec.Intervals {
		sentences[1] = NumberKey(c, over)
	}
	if len(c.Methods) > 1 {
		sentences = append(sentences, "Arrows show which way is better, and the best means are in bold.")
	}
	if tested != 0 {
		sentences = append(sentences, fmt.Sprintf("%s marks a result better than that of %s, and %s a worse one, at p < %g in a paired test "+
			"with Holm's correction over all comparisons of the metric. The tests cover %s.",
			betterMark, p.methodLabel(c.Baseline), worseMark, stats.Alpha, tested.Text(c)))
	}
	return strings.Join(strings.Fields(strings.Join(append(sentences, p.spec.Note, p.table.Shortfall()), " ")), " ")
}
