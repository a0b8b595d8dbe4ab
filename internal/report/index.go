package report

import (
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/store"
)

// IndexFile is the page over the result folders of the papers' configs.
const IndexFile = "index.html"

const indexTitle = "cbirlab: figures and verdicts"

//go:embed papers.toml
var papersText string

// FittedRun holds the reports of a study's figures under the reading that comes closest to its paper.
type FittedRun struct {
	claims.Fitted
	Reports []*Report
}

// index is what index.html shows.
type index struct {
	Title   string
	Papers  []*paper `toml:"paper"`
	Entries []*entry
}

// paper is one paper's part of the index. The first fields come from papers.toml.
type paper struct {
	Prefix                   string // of its configs' names
	Title, Authors, Citation string
	Idea, Data               string
	Headlines                []string // the ids of its main claims
	Terms                    [][2]string
	Choices                  map[string]string // plain words for the keys of its readings

	Figures []figurePair
	Entries []*entry
	Fitted  []claims.Fitted
	claimList
}

// entry is a result folder, as the index refers to it.
type entry struct {
	*Report
	Name, Title, Link string
	StaleWarning      template.HTML
}

// figurePair is a figure under the default reading, and perhaps under the closest one.
type figurePair struct {
	Default, Closest           *picture
	DefaultEntry, ClosestEntry *entry
}

// SideBySide reports whether both figures stay legible in half of the page.
func (p figurePair) SideBySide() bool {
	return p.Closest != nil && p.Default.Width() < config.TextWidth
}

// WriteIndex writes dir/index.html over the reports of the papers' configs, gives
// each of their pages a link to it, and prints the standings on terminal.
func WriteIndex(dir string, reports []*Report, fitted []FittedRun, terminal io.Writer) error {
	x := &index{Title: indexTitle}
	if _, err := toml.Decode(papersText, x); err != nil {
		return err
	}
	all := slices.Clone(reports)
	for _, f := range fitted {
		all = append(all, f.Reports...)
	}
	for _, r := range all {
		e, err := newEntry(dir, r)
		if err != nil {
			return err
		}
		x.Entries = append(x.Entries, e)
	}
	for _, p := range x.Papers {
		if err := p.fill(x.Entries[:len(reports)], x.Entries[len(reports):], fitted); err != nil {
			return err
		}
	}
	if err := save(dir, pageFile(IndexFile, x)); err != nil {
		return err
	}
	for _, r := range all {
		if err := r.writePage(); err != nil {
			return err
		}
	}
	x.printSummary(terminal)
	return nil
}

func newEntry(dir string, r *Report) (*entry, error) {
	c := r.Table.Config
	folder, err := folderFrom(dir, r.Dir)
	if err != nil {
		return nil, err
	}
	digest, err := digestOf(r.Dir)
	return &entry{Report: r, Name: c.Name, Title: cmp.Or(c.Title, c.Name), Link: link(path.Join(folder, store.PageFile)),
		StaleWarning: staleWarning(folder, digest)}, err
}

// fill gathers the paper's figures and claims from the entries of its configs.
func (p *paper) fill(entries, closest []*entry, fitted []FittedRun) (err error) {
	var all []claim
	for _, e := range entries {
		if !strings.HasPrefix(e.Name, p.Prefix) {
			continue
		}
		p.Entries = append(p.Entries, e)
		for _, c := range e.claims() {
			c.Entry = e
			all = append(all, c)
		}
		if !configs.IsFigure(e.Name) {
			continue
		}
		twin := slices.IndexFunc(closest, func(other *entry) bool { return other.Name == e.Name })
		for i, pic := range e.pictures {
			pair := figurePair{Default: pic, DefaultEntry: e}
			if twin >= 0 && i < len(closest[twin].pictures) {
				pair.Closest, pair.ClosestEntry = closest[twin].pictures[i], closest[twin]
			}
			p.Figures = append(p.Figures, pair)
		}
	}
	for _, f := range fitted {
		if slices.ContainsFunc(p.Entries, func(e *entry) bool { return e.Table.Config.Study.Name == f.Study }) {
			p.Fitted = append(p.Fitted, f.Fitted)
		}
	}
	slices.SortStableFunc(all, func(a, b claim) int { return compareIDs(a.ID, b.ID) })
	p.claimList, err = newClaimList(p.Prefix+"readings", "The claims of "+p.Authors+" under every reading.", all)
	return err
}

var idParts = regexp.MustCompile(`^(\D*)(\d*)([a-z]*)`)

// compareIDs puts S2a before S2b before S10. What follows those keeps the config's order.
func compareIDs(a, b string) int {
	x, y := idParts.FindStringSubmatch(a), idParts.FindStringSubmatch(b)
	return cmp.Or(strings.Compare(x[1], y[1]), cmp.Compare(len(x[2]), len(y[2])), slices.Compare(x[2:], y[2:]))
}
