package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

const screenWidth = 80

// printSummary writes the standings of the papers' claims, in one screen of a terminal.
func (x *index) printSummary(w io.Writer) {
	for _, p := range x.Papers {
		held := 0
		for _, f := range p.Fitted {
			held += f.Held
		}
		fmt.Fprintf(w, "%s: %s; a reading chosen to fit makes %d hold\n", p.Authors, delimited.Count(len(p.Claims), "claim"), held)
		for _, standing := range append(slices.Clone(claims.Standings), "") {
			if ids := p.idsWith(standing); ids != "" {
				printWrapped(w, cmp.Or(string(standing), "unknown"), ids)
			}
		}
		for _, c := range p.MainClaims() {
			printWrapped(w, c.ID, c.Says)
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, "A reading is one way to settle what a paper leaves open. always: holds under")
	fmt.Fprintln(w, "some and fails under none; never: the reverse; depends: holds under some and")
	fmt.Fprintln(w, "fails under others (by the key in brackets); open: no reading decides.")
	for _, e := range x.Entries {
		if shortfall := e.Table.Shortfall(); shortfall != "" {
			fmt.Fprintf(w, "%s: %s\n", e.Name, shortfall)
		}
	}
}

// idsWith lists the claims of a standing by the key that decides them.
func (p *paper) idsWith(standing claims.Standing) string {
	var keys []string
	ids := map[string][]string{}
	for _, c := range p.Claims {
		if c.Standing != standing {
			continue
		}
		if ids[c.DecidingKey] == nil {
			keys = append(keys, c.DecidingKey)
		}
		ids[c.DecidingKey] = append(ids[c.DecidingKey], c.ID)
	}
	groups := make([]string, len(keys))
	for i, key := range keys {
		groups[i] = strings.Join(ids[key], " ")
		if key != "" {
			groups[i] += " (" + key + ")"
		}
	}
	return strings.Join(groups, ", ")
}

// printWrapped writes text beside a label, on as many lines as it takes.
func printWrapped(w io.Writer, label, text string) {
	line := fmt.Sprintf("  %-7s", label)
	margin := strings.Repeat(" ", len(line))
	for word := range strings.FieldsSeq(text) {
		if len(line)+1+len(word) > screenWidth {
			fmt.Fprintln(w, line)
			line = margin
		}
		line += " " + word
	}
	fmt.Fprintln(w, line)
}
