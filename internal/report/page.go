package report

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"

	"al.essio.dev/pkg/shellescape"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/stats"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

//go:embed page.html
var pageText string

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"tally": tally}).Parse(pageText))
})

func pageFile(name, templateName string, data any) file {
	return file{name, func(w io.Writer) error { return templates().ExecuteTemplate(w, templateName, data) }}
}

// The most that a page shows of each.
const (
	mostFailures = 20
	mostValues   = 12   // of a swept key
	mostError    = 2000 // characters
)

// page is what report.html shows of one run.
type page struct {
	Folder                        string // as a link from the page that shows this one
	Name, Title, Scope, Shortfall string
	Notes                         []string
	Figures                       []picture
	Verdicts                      []verdict
	NumberKey                     string
	Listings                      []listing
	Methods, Readings, Data       []setting
	Provenance                    []setting
	Failures                      []setting
	MoreFailures                  int
	Files                         []string
}

// picture is a figure within a page. It is drawn a second time for a phone's narrow screen.
type picture struct {
	*figure.Figure
	Link   string // of its files, without the extension
	Wide   template.URL
	Narrow template.Srcset
	Tables []figure.Grid
	Remark string
}

type verdict struct {
	*claims.Result
	Page *page // on the index only
}

// setting is a name with its value and what that means.
type setting struct {
	Name, Value, Help string
	Changed           bool // from the default
}

func (r *Report) newPage(m *store.Manifest, figures []*figure.Figure, verdicts []claims.Result, notes []string) *page {
	t, c := r.Table, r.Table.Config
	p := &page{Name: c.Name, Title: cmp.Or(c.Title, c.Name), Shortfall: t.Shortfall(), Notes: notes,
		Scope:   fmt.Sprintf("study: %s · sweep points: %d · repeats: %d · seed: %d", c.Study.Name, c.Points(), c.Repeats, c.Seed),
		Methods: methods(c), Provenance: provenance(m),
		Files: []string{store.ConfigFile, store.ManifestFile, store.TrialsFile, store.SummaryFile,
			store.ComparisonsFile, store.ClaimsFile, store.TimingsFile}}
	for _, input := range slices.Sorted(maps.Keys(m.Inputs)) { // the title may speak of simulated data
		if key, name, isData := strings.Cut(input, "="); isData {
			p.Scope += " · " + key + ": " + name
		}
	}
	for _, f := range figures {
		pic := picture{Figure: f, Link: link(f.Name), Wide: template.URL(dataURL(f))}
		pic.Tables, pic.Remark = f.Grids()
		if f.Width() > config.ColumnWidth {
			pic.Narrow = template.Srcset(dataURL(f.AtWidth(config.ColumnWidth)))
		}
		p.Figures = append(p.Figures, pic)
	}
	for i := range verdicts {
		p.Verdicts = append(p.Verdicts, verdict{Result: &verdicts[i]})
	}
	var over stats.Over
	for metric := range c.Study.Metrics {
		if t.Has(metric) {
			l := r.digest.list(metric)
			p.Listings, over = append(p.Listings, l), over|l.over
		}
	}
	p.NumberKey = figure.NumberKey(c, over)
	p.Readings, p.Data = settings(c, r.Dir)
	p.Failures = failures(t)
	p.MoreFailures = t.Count(table.Failed) - len(p.Failures)
	return p
}

// dataURL holds the whole figure, so that the page stands alone.
func dataURL(f *figure.Figure) string {
	return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(f.SVG()))
}

// link returns a relative path as a URL, whatever its # ? % or colon.
func link(path string) string { return (&url.URL{Path: path}).String() }

func methods(c *config.Config) []setting {
	var all []setting
	for i, m := range c.Methods {
		var about []string
		if m.Program != nil {
			about = append(about, "runs "+m.Program.String())
		} else {
			about = append(about, c.Study.Methods[m.Base].Help)
		}
		for _, o := range m.Overrides {
			about = append(about, c.Study.Keys[o.Key].Name+" = "+o.Value.String())
		}
		if m.Reference {
			about = append(about, "a reference, since it sees the truth")
		}
		if i == c.Baseline {
			about = append(about, "the baseline")
		}
		all = append(all, setting{Name: m.Name, Value: m.Label, Help: strings.Join(about, "; ")})
	}
	return all
}

// settings returns the model keys and the data keys that have an effect.
func settings(c *config.Config, dir string) (model, data []setting) {
	for at, k := range c.Study.Keys {
		taken := c.Taken(at)
		if c.Idle(at) != "" || k.IsPath() && len(taken) == 1 && taken[0].String() == "" {
			continue
		}
		var values []string
		for _, v := range taken[:min(len(taken), mostValues)] {
			if text := v.String(); k.IsPath() && text != "" {
				values = append(values, config.Relative(dir, text))
			} else {
				values = append(values, text)
			}
		}
		if len(taken) > mostValues {
			values = append(values, fmt.Sprintf("… (%d values)", len(taken)))
		}
		s := setting{Name: k.Name, Value: strings.Join(values, ", "), Help: k.Help}
		if s.Changed = s.Value != k.Default.String(); k.IsModel() {
			model = append(model, s)
		} else {
			data = append(data, s)
		}
	}
	return model, data
}

func provenance(m *store.Manifest) []setting {
	all := []setting{{Name: "cbirlab", Value: m.Version}, {Name: "SHA-256 of the program", Value: m.Build},
		{Name: "Go", Value: m.GoVersion + " on " + m.Platform}, {Name: "CPU", Value: m.CPU}, {Name: "Vector kernel", Value: m.Kernel}}
	for _, input := range slices.Sorted(maps.Keys(m.Inputs)) {
		all = append(all, setting{Name: "SHA-256 of " + input, Value: m.Inputs[input]})
	}
	return slices.DeleteFunc(all, func(s setting) bool { return s.Value == "" })
}

// failures returns the first failed runs, each with its error and the command that replays it.
func failures(t *table.Table) []setting {
	var all []setting
	c := t.Config
	for point := range c.Points() {
		for method, m := range c.Methods {
			for repeat, run := range t.Runs(point, method) {
				if run.State == table.Failed && len(all) < mostFailures {
					all = append(all, setting{
						Name:  strings.TrimSpace(fmt.Sprintf("%s, repeat %d %s", m.Name, repeat, c.PointName(point))),
						Value: fmt.Sprintf("%.*s", mostError, run.Error),
						Help: fmt.Sprintf("cbirlab replay %s --method %s --point %d --repeat %d",
							store.ConfigFile, shellescape.Quote(m.Name), point, repeat)})
				}
			}
		}
	}
	return all
}
