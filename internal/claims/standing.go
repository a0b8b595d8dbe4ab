package claims

import (
	"cmp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// Standing sums up the verdicts on a claim over every reading of its config.
type Standing string

// The standings.
const (
	Always  Standing = "always"  // it holds under some readings and fails under none
	Never   Standing = "never"   // it fails under some readings and holds under none
	Depends Standing = "depends" // it holds under some readings and fails under others
	Open    Standing = "open"    // no reading decides it
)

// Standings lists the standings in the order in which summaries show them.
var Standings = []Standing{Always, Depends, Never, Open}

// Reading gives one value to each key of [readings], in the config's order.
type Reading []Setting

// Setting is the value of one key under a reading.
type Setting struct {
	Key, Value string // as --set takes them
	Default    bool   // the default reading has this value too
	Linked     bool   // the key changes together with the one before it
}

// ByChoice returns a setting for each line of [readings]. Keys that change together
// share one, with a value such as "6 and 50".
func (r Reading) ByChoice() (choices []Setting) {
	for _, s := range r {
		if !s.Linked {
			choices = append(choices, s)
			continue
		}
		last := &choices[len(choices)-1]
		last.Key, last.Value, last.Default = last.Key+", "+s.Key, last.Value+" and "+s.Value, last.Default && s.Default
	}
	return choices
}

// Sets returns the overrides, as "key=value", that turn the default reading into r.
func (r Reading) Sets() []string {
	var sets []string
	for _, s := range r {
		if !s.Default {
			sets = append(sets, s.Key+"="+s.Value)
		}
	}
	return sets
}

// Flags returns the --set flags that select r, quoted for a shell.
func (r Reading) Flags() string {
	var words []string
	for _, s := range r {
		words = append(words, "--set", shellescape.Quote(s.Key+"="+s.Value))
	}
	return strings.Join(words, " ")
}

// String names the reading by how it differs from the default one.
func (r Reading) String() string {
	return cmp.Or(strings.Join(r.Sets(), " "), "the default reading")
}

// Outcome is the verdict on a claim under one reading.
type Outcome struct {
	Reading             Reading
	Verdict             Verdict
	Estimate, Low, High float64 // of the check that decides; NaN where undefined
	Note                string  // what limits the verdict, or what a second seed said; usually ""
}

// Fitted is the reading of one study under which most of a paper's claims hold.
// It is chosen to fit the paper, so it shows what is possible, not what is true.
type Fitted struct {
	Study   string
	Reading Reading
	Seed    uint64 // a fresh one, which played no part in the choice
	// Claims counts the paper's claims in the study; Held and Failed are their verdicts on Seed.
	Claims, Held, Failed int
}

// standingOf returns the standing that follows from some verdicts.
func standingOf(verdicts ...Verdict) Standing {
	holds, fails := slices.Contains(verdicts, Holds), slices.Contains(verdicts, Fails)
	switch {
	case holds && fails:
		return Depends
	case holds:
		return Always
	case fails:
		return Never
	}
	return Open
}
