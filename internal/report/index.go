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

// index is what index.html shows.
type index struct {
	Pages    []*page
	Verdicts []verdict
}

// WriteIndex writes dir/index.html over several reports, and prints their verdicts.
func WriteIndex(dir string, reports []*Report, w io.Writer) error {
	var all index
	for _, r := range reports {
		p := *r.page
		p.Folder = link(config.Relative(dir, config.RealPath(r.Dir))) + "/"
		all.Pages = append(all.Pages, &p)
		for _, v := range p.Verdicts {
			v.Page = &p
			all.Verdicts = append(all.Verdicts, v)
		}
	}
	slices.SortStableFunc(all.Verdicts, func(a, b verdict) int { return compareIDs(a.ID, b.ID) })
	if err := save(dir, pageFile("index.html", "index", all)); err != nil {
		return err
	}

	var rows [][]string
	for _, v := range all.Verdicts {
		rows = append(rows, []string{v.ID, string(v.Verdict), v.Says})
	}
	printColumns(w, rows, func(int) bool { return false })
	for _, p := range all.Pages {
		if p.Shortfall != "" {
			fmt.Fprintf(w, "\n%s: %s\n", p.Name, p.Shortfall)
		}
	}
	fmt.Fprintf(w, "\n%s\n", tally(all.Verdicts))
	return nil
}

var idParts = regexp.MustCompile(`^(\D*)(\d*)([a-z]*)`)

// compareIDs puts S2a before S2b before S10. What follows those keeps the config's order.
func compareIDs(a, b string) int {
	x, y := idParts.FindStringSubmatch(a), idParts.FindStringSubmatch(b)
	return cmp.Or(strings.Compare(x[1], y[1]), cmp.Compare(len(x[2]), len(y[2])), slices.Compare(x[2:], y[2:]))
}
