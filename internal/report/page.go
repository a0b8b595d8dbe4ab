package report

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

const (
	mostFailures    = 20      // that a page lists
	largestDownload = 8 << 20 // bytes of a CSV file that a page holds
)

// page is what report.html shows of one run.
type page struct {
	Title, Scope    string
	Index           string // a link to the index that lists the folder, if one does
	Warnings, Notes []string
	Figures         []*picture

	claimList
	ReadingsNotRun bool

	Failures     []setting
	MoreFailures int

	Listings []metricTable
	Tables   []paperTable
	Tuned    figure.Grid
	Files    []download

	Sections []section

	Config              download
	ConfigText, Command string
	HasInputs           bool
	Provenance          []setting
}

// writePage writes report.html, after the files that it holds.
func (r *Report) writePage() (err error) {
	t, c := r.Table, r.Table.Config
	p := &page{Title: cmp.Or(c.Title, c.Name), Scope: r.Scope(), Figures: r.pictures, Tables: r.tables, Tuned: tunedGrid(t), Failures: failures(t),
		Sections: sections(c), ConfigText: publicConfig(c, r.Dir), HasInputs: hasInputs(c), Provenance: provenance(r.manifest)}
	p.MoreFailures = t.Count(table.Failed) - len(p.Failures)
	for _, note := range slices.Concat(r.manifest.Notes, c.Notes, r.claimNotes) {
		p.Notes = append(p.Notes, strings.ReplaceAll(note, c.Source+":", withoutFolders(c.Source)+":"))
	}
	if err := p.warn(r); err != nil {
		return err
	}
	p.claimList, err = newClaimList(c.Name+"-readings", "The claims under every reading.", r.claims())
	if err != nil {
		return err
	}
	p.ReadingsNotRun = slices.ContainsFunc(r.Verdicts, func(v claims.Result) bool { return v.Standing == "" })

	p.Config = newDownload(c.Name+".toml", "", []byte(p.ConfigText))
	p.Command = "cbirlab run " + shellescape.Quote("./"+p.Config.Name)
	files := []string{store.SummaryFile, store.ComparisonsFile, store.ClaimsFile}
	if t.CandidatesDone() > 0 {
		files = append(files, store.TunedFile)
	}
	if p.Readings != nil {
		p.Command += " --readings"
		files = append(files, store.ReadingsFile)
	}
	for _, name := range files {
		if err := p.offer(r.Dir, name); err != nil {
			return err
		}
	}
	for metric := range c.Study.Metrics {
		if t.Has(metric) {
			p.Listings = append(p.Listings, newMetricTable(t, metric, r.digest.list(metric)))
		}
	}
	return save(r.Dir, pageFile(store.PageFile, p))
}

// warn says where the page lacks runs, or shows other numbers than its folder or its index.
func (p *page) warn(r *Report) error {
	if shortfall := r.Table.Shortfall(); shortfall != "" {
		p.Warnings = append(p.Warnings, shortfall)
	}
	if shown := r.Table.Config.Runs(); shown != r.storedRuns {
		p.Warnings = append(p.Warnings, fmt.Sprintf("This page and its downloads cover %d method runs, as --set asked. "+
			"The folder's %s and %s cover %d; cbirlab report without --set shows those.", shown, store.TrialsFile, store.ConfigFile, r.storedRuns))
	}
	index, agrees, err := checkIndex(r.Dir)
	p.Index = index
	if index != "" && !agrees {
		p.Warnings = append(p.Warnings, "The index of all experiments shows an earlier run into this folder, whose numbers or standings differ from these.")
	}
	return err
}

// offer puts a file of the result folder into the page, unless it is too large.
func (p *page) offer(dir, name string) error {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	if info.Size() > largestDownload {
		p.Notes = append(p.Notes, name+" is too large for this page to hold; it is in the result folder.")
		return nil
	}
	content, err := os.ReadFile(filepath.Join(dir, name))
	p.Files = append(p.Files, newDownload(name, name, content))
	return err
}

// Scope says in one line what was run, and on which data: the title may speak of other data.
func (r *Report) Scope() string {
	c := r.Table.Config
	parts := []string{c.Name, "the " + c.Study.Name + " study"}
	if c.Points() > 1 {
		parts = append(parts, delimited.Count(c.Points(), "sweep point"))
	}
	parts = append(parts, delimited.Count(c.Repeats, "repeat"), fmt.Sprint("seed ", c.Seed))
	if names := slices.Sorted(maps.Values(inputNames(c))); len(names) > 0 {
		parts = append(parts, "data: "+strings.Join(names, ", "))
	}
	return strings.Join(parts, " · ")
}

// failures returns the first failed runs, each with the command that replays it.
func failures(t *table.Table) []setting {
	var all []setting
	c := t.Config
	for point := range c.Points() {
		for method, m := range c.Methods {
			for repeat, run := range t.Runs(point, method) {
				if run.State == table.Failed && len(all) < mostFailures {
					all = append(all, setting{
						Name: strings.TrimSpace(fmt.Sprintf("%s, repeat %d %s", m.Label, repeat, c.PointName(point))),
						Value: fmt.Sprintf("cbirlab replay %s --method %s --point %d --repeat %d",
							store.ConfigFile, shellescape.Quote(m.Name), point, repeat)})
				}
			}
		}
	}
	return all
}
