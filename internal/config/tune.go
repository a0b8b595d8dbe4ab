package config

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// Tuning is a method's tune table. In each trial every candidate runs on a
// validation split of the problem, and the method then runs with the best one's keys.
type Tuning struct {
	Keys   []MethodKey
	Grid   []Sweep // the values of each key
	Sample int     // the number of candidates drawn from the grid; 0 means all of them
	// The method's candidates are the runners From to To-1.
	From, To int
}

// Candidate is one setting of a method's tuned keys.
type Candidate struct {
	Method int           // index into Methods
	Values []study.Value // one for each of Tuning.Keys
}

// tunes reports whether tune and tune_sample in a method's table are ours. To a
// command, a tune that is not a table is a parameter.
func tunes(table *node) bool {
	raw, found := table.get("tune")
	_, isTable := raw.(map[string]any)
	return !table.doc.format1 && (isTable || !found || !table.has("command"))
}

// resolveTuned deals with a key that a method's table both tunes and gives a
// value. That is an error in a file, and on the command line the later one wins.
func resolveTuned(table *node) {
	tune := table.table("tune")
	for _, name := range tune.keys() {
		switch plain, tuned := table.doc.lastSet(table.path+name), table.doc.lastSet(tune.path+name); {
		case !table.has(name):
		case plain > tuned:
			tune.remove(name)
		case plain < tuned:
			table.remove(name)
		default:
			tune.fail(name, "this key is both tuned and given a value; keep one")
		}
	}
}

func (c *Config) decodeTuning(table *node, m *Method) {
	n := table.table("tune").keptCase()
	if len(n.values) == 0 {
		if table.has("tune_sample") && !table.has("tune") {
			table.fail("tune_sample", "this key needs tune, the values to draw from")
		}
		return
	}
	switch {
	case !c.Study.Tunable:
		n.fail("", "the %s study has no validation split to tune on", c.Study.Name)
	case m.Reference:
		n.fail("", "a reference method sees the truth, so it cannot be tuned")
	}
	t, size := new(Tuning), 1.0
	for _, name := range n.keys() {
		key, ok := c.methodKey(n, name, m, name)
		if !ok {
			return
		}
		if key.IsPath() {
			n.fail(name, "a path cannot be tuned; sweep it")
		}
		if slices.ContainsFunc(t.Keys, func(other MethodKey) bool { return other.Name == key.Name }) {
			n.fail(name, "given twice; keep one")
		}
		var values Sweep
		size *= float64(values.decode(n, name, &key.Key, MaxPoints))
		if m.Program != nil {
			m.Program.mayRead(values.Values)
		}
		t.Keys, t.Grid = append(t.Keys, key), append(t.Grid, values)
	}
	table.bind(study.Int(&t.Sample, "tune_sample", 1, MaxCandidates, ""))
	if float64(t.Sample) >= size {
		t.Sample = 0
	}
	if t.Sample == 0 && size > MaxCandidates {
		n.fail("", "the grid has %.0f candidates and the limit is %d; give tune_sample to try only some of them", size, MaxCandidates)
	}
	if !n.failed() {
		m.Tuning = t
	}
}

func (c *Config) listCandidates() {
	for method, m := range c.Methods {
		if m.Tuning == nil {
			continue
		}
		m.Tuning.From = c.Runners()
		for _, places := range m.Tuning.choose(sim.Stream(c.Seed, 0, "tune")) {
			candidate := Candidate{Method: method}
			for i, place := range places {
				candidate.Values = append(candidate.Values, m.Tuning.Grid[i].Values[place])
			}
			c.Candidates = append(c.Candidates, candidate)
		}
		m.Tuning.To = c.Runners()
	}
}

// choose returns the candidates in the order of the grid, each as the place of
// its value in every key's list. A larger sample holds the smaller ones.
func (t *Tuning) choose(rng *rand.Rand) [][]int {
	lengths := make([]int, len(t.Grid))
	for i := range lengths {
		lengths[i] = len(t.Grid[i].Values)
	}
	if t.Sample == 0 {
		return combin.Cartesian(lengths)
	}
	var drawn [][]int
	for len(drawn) < t.Sample {
		places := make([]int, len(lengths))
		for i, length := range lengths {
			places[i] = rng.IntN(length)
		}
		if at, known := slices.BinarySearchFunc(drawn, places, slices.Compare); !known {
			drawn = slices.Insert(drawn, at, places)
		}
	}
	return drawn
}

// CandidateName returns text such as "rank=5 reg=0.1" for a runner that is a candidate.
func (c *Config) CandidateName(runner int) string {
	candidate := c.Candidates[runner-len(c.Methods)]
	parts := make([]string, len(candidate.Values))
	for i, v := range candidate.Values {
		parts[i] = c.Methods[candidate.Method].Tuning.Keys[i].Name + "=" + v.String()
	}
	return strings.Join(parts, " ")
}

// Tunes reports whether the method tunes the key of that name.
func (m *Method) Tunes(name string) bool {
	return m.Tuning != nil && slices.ContainsFunc(m.Tuning.Keys, func(k MethodKey) bool { return k.Name == name })
}

// String spells the tune table as TOML.
func (t *Tuning) String() string {
	parts := make([]string, len(t.Keys))
	for i, key := range t.Keys {
		parts[i] = bareKey(key.Name) + " = " + cmp.Or(t.Grid[i].span, list(t.Grid[i].Values, study.Value.TOML))
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}
