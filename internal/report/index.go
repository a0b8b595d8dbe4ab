package report

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
)

// IndexFile is the page over several result folders.
const IndexFile = "index.html"

const indexTitle = "cbirlab: figures and verdicts"

// index is what index.html shows.
type index struct {
	Title    string
	Pages    []*page
	Verdicts []verdict
	Readings []reading
}

// reading is a claim that has a verdict for each value of a key.
type reading struct {
	ID, Says, Key string
	Verdicts      []verdict
}

// add files a verdict under its claim.
func (x *index) add(v verdict) {
	if v.Key == "" {
		x.Verdicts = append(x.Verdicts, v)
		return
	}
	if n := len(x.Readings); n == 0 || x.Readings[n-1].ID != v.Claim || x.Readings[n-1].Verdicts[0].Page != v.Page {
		x.Readings = append(x.Readings, reading{ID: v.Claim, Says: v.Says, Key: v.Key})
	}
	last := &x.Readings[len(x.Readings)-1]
	last.Verdicts = append(last.Verdicts, v)
}

// WriteIndex writes dir/index.html over several reports, and prints their verdicts.
func WriteIndex(dir string, reports []*Report, w io.Writer) error {
	all := index{Title: indexTitle}
	for _, r := range reports {
		p := *r.page
		p.Folder = link(config.Relative(dir, config.RealPath(r.Dir))) + "/"
		all.Pages = append(all.Pages, &p)
		for _, v := range p.Verdicts {
			v.Page = &p
			all.add(v)
		}
	}
	slices.SortStableFunc(all.Verdicts, func(a, b verdict) int { return compareIDs(a.ID, b.ID) })
	slices.SortStableFunc(all.Readings, func(a, b reading) int { return compareIDs(a.ID, b.ID) })
	if err := save(dir, pageFile(IndexFile, "index", all)); err != nil {
		return err
	}
	all.print(w)
	return nil
}

func (x *index) print(w io.Writer) {
	noNumbers := func(int) bool { return false }
	var verdicts, readings [][]string
	for _, v := range x.Verdicts {
		verdicts = append(verdicts, []string{v.ID, string(v.Verdict), v.Says})
	}
	printColumns(w, verdicts, noNumbers)
	for _, r := range x.Readings {
		var values []string
		for _, v := range r.Verdicts {
			values = append(values, v.Value+" "+string(v.Verdict))
		}
		readings = append(readings, []string{r.ID, r.Key, strings.Join(values, ", ")})
	}
	fmt.Fprintf(w, "\n%s\n", tally(x.Verdicts))
	if readings != nil {
		fmt.Fprint(w, "\nThe same claims, under each reading of what the papers leave open:\n")
		printColumns(w, readings, noNumbers)
	}
	for _, p := range x.Pages {
		if p.Shortfall != "" {
			fmt.Fprintf(w, "\n%s: %s\n", p.Name, p.Shortfall)
		}
	}
}

var idParts = regexp.MustCompile(`^(\D*)(\d*)([a-z]*)`)

// compareIDs puts S2a before S2b before S10. What follows those keeps the config's order.
func compareIDs(a, b string) int {
	x, y := idParts.FindStringSubmatch(a), idParts.FindStringSubmatch(b)
	return cmp.Or(strings.Compare(x[1], y[1]), cmp.Compare(len(x[2]), len(y[2])), slices.Compare(x[2:], y[2:]))
}
