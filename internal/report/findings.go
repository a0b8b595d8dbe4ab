package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// standingWords say what so many claims of a standing do: one, and several.
var standingWords = map[claims.Standing][2]string{
	claims.Always:  {"holds under every reading that decides it", "hold under every reading that decides them"},
	claims.Depends: {"depends on the reading", "depend on the reading"},
	claims.Never:   {"fails under every reading that decides it", "fail under every reading that decides them"},
	claims.Open:    {"is decided by no reading", "are decided by no reading"},
}

// Findings returns a few sentences on the paper's claims. They say what the standings show, and no more.
func (p *paper) Findings() string {
	standings, deciding := map[claims.Standing]int{}, map[string]int{}
	for _, c := range p.Claims {
		standings[c.Standing]++
		if c.Standing == claims.Depends {
			deciding[c.DecidingKey]++
		}
	}
	var counts []string
	for _, s := range claims.Standings {
		if n := standings[s]; n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, standingWords[s][min(n-1, 1)]))
		}
	}
	if counts == nil {
		return ""
	}
	text := fmt.Sprintf("Of the %s that we took from the paper, %s.", delimited.Count(len(p.Claims), "claim"), inWords(counts))
	keys := slices.SortedFunc(maps.Keys(deciding), func(a, b string) int { return cmp.Or(deciding[b]-deciding[a], strings.Compare(a, b)) })
	var choices []string
	for _, key := range keys[:min(len(keys), 3)] {
		choices = append(choices, cmp.Or(p.Choices[key], key))
	}
	if choices != nil {
		text += fmt.Sprintf(" What most often decides is %s.", inWords(choices))
	}
	var held, all int
	for _, f := range p.Fitted {
		held, all = held+f.Held, all+f.Claims
	}
	if all > 0 {
		text += fmt.Sprintf(" Under the reading that comes closest to the paper, %d of %d hold on a fresh seed. That reading was chosen to fit, so it shows what is possible, not what is true.", held, all)
	}
	return text
}

// MainClaims returns the claims that the paper itself stresses.
func (p *paper) MainClaims() []claim {
	return slices.DeleteFunc(slices.Clone(p.Claims), func(c claim) bool { return !slices.Contains(p.Headlines, c.ID) })
}

// inWords joins items as in "a, b and c".
func inWords(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
