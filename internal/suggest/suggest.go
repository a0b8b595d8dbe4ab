// Package suggest words the "did you mean" part of an error.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	mostListed  = 24 // names that a message lists
	longestName = 80 // bytes of a name that are compared
)

// Nearest returns the name with the fewest edits from word, ignoring case, or
// "" if there are no names.
func Nearest(word string, names []string) string {
	fold := func(s string) string { return strings.ToLower(s[:min(len(s), longestName)]) }
	nearest, fewest := "", 0
	for i, name := range names {
		if edits := levenshtein.ComputeDistance(fold(word), fold(name)); i == 0 || edits < fewest {
			nearest, fewest = name, edits
		}
	}
	return nearest
}

// Hint returns text such as `did you mean "edc"? Allowed: inp, el, edc`. A long
// list of names is left out.
func Hint(word string, names []string) string {
	if len(names) == 0 {
		return "there are none to choose from"
	}
	hint := fmt.Sprintf("did you mean %q?", Nearest(word, names))
	if len(names) > mostListed {
		return hint
	}
	return hint + " Allowed: " + strings.Join(names, ", ")
}
