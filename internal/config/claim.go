package config

import (
	"math"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// MaxChecks is the most estimates that one test of a claim may take.
const MaxChecks = 1_000_000

// Claim is one [[claim]] table: a statement, and the tests that must all hold.
type Claim struct {
	ID, Says, Source string
	// Question marks a question of the config's author, which its source does not assert.
	Question bool
	Tests    []Test
	// Most weakens the claim from all of its checks to more than half of them.
	Most bool
	// Each lists the values of a swept key that get a verdict of their own. It
	// has no places if the claim has one verdict.
	Each Filter
}

// Test bounds one measure of one metric, in every cell that it selects.
type Test struct {
	Measure Measure
	Bounds  Bounds
	Metric  int
	Methods []int   // nil: each competitor that has the metric, but those of Against
	Against []int   // each is paired with each of Methods
	Along   Filter  // but for a trend, each of its places is paired with each later one; none if unused
	Over    Filter  // the metric is averaged over its places; none if unused
	Ideal   float64 // a ratio or a spread is one of distances from this value, unless it is 0
	Where   Where   // without Along and Over
}

// Measure is what a test estimates. It is also the key that holds the bounds.
type Measure string

// The measures.
const (
	Mean       Measure = "mean"
	Spread     Measure = "spread"     // the coefficient of variation over the repeats
	Difference Measure = "difference" // between two methods
	Change     Measure = "change"     // along a key, of a value or of a difference
	Trend      Measure = "trend"      // along a key: the least-squares change for each step
	Ratio      Measure = "ratio"      // between two methods, or along a key
)

// Bounds is an interval. An end that is not given is infinite.
type Bounds struct {
	Low, High         float64
	OpenLow, OpenHigh bool // the end itself is excluded
}

var (
	measures = []string{string(Mean), string(Spread), string(Difference), string(Change), string(Trend), string(Ratio)}
	testKeys = slices.Concat([]string{"metric", "method", "against", "along", "over", "where", "ideal"}, measures)
)

func (c *Config) decodeClaim(n *node) Claim {
	var claim Claim
	n.only(slices.Concat([]string{"id", "says", "source", "kind", "holds_in", "each", "and"}, testKeys)...)
	n.text("id", &claim.ID)
	n.text("says", &claim.Says)
	n.text("source", &claim.Source)
	switch {
	case claim.ID == "":
		n.fail("id", `this key is required; expected a short name, such as "H1"`)
	case claim.Says == "":
		n.fail("says", "this key is required; expected the claim in words")
	case slices.ContainsFunc(c.Claims, func(other Claim) bool { return other.ID == claim.ID }):
		n.fail("id", "%q is the id of an earlier claim", claim.ID)
	}
	kind, share := "claim", "all"
	n.bind(study.Choice(&kind, "kind", "", "claim", "question"))
	claim.Question = kind == "question"
	n.bind(study.Choice(&share, "holds_in", "", "all", "most"))
	claim.Most = share == "most"

	claim.Tests = []Test{c.decodeTest(n)}
	for _, further := range n.tables("and") {
		further.only(testKeys...)
		claim.Tests = append(claim.Tests, c.decodeTest(further))
	}
	if n.has("each") {
		claim.Each = c.decodeSpan(n, "each", claim.Tests[0].Where)
		for i, t := range claim.Tests {
			if t.Along.Dimension == claim.Each.Dimension || t.Over.Dimension == claim.Each.Dimension {
				n.fail("each", "%q is also the key of along or of over; expected another key", claim.Each.Dimension.Name)
			}
			if i > 0 && t.Where.find(claim.Each.Dimension) >= 0 {
				n.fail("and", "only the first test may limit %s, the key of each", claim.Each.Dimension.Name)
			}
		}
	}
	for i := range claim.Tests {
		c.keepToDefaultReading(n, &claim.Tests[i], claim.Each)
	}
	return claim
}

func (c *Config) decodeTest(n *node) Test {
	var t Test
	var metric string
	n.text("metric", &metric)
	if metric == "" {
		n.fail("metric", "this key is required; expected %s", strings.Join(names(c.Study.Metrics, func(m study.MetricInfo) string { return m.Name }), " | "))
	}
	t.Metric = c.metric(n, "metric", metric)

	given := slices.DeleteFunc(slices.Clone(measures), func(key string) bool { return !n.has(key) })
	if len(given) != 1 {
		n.fail("", "expected exactly one of the keys %s, as in difference = { below = 0 }", strings.Join(measures, ", "))
		return t
	}
	t.Measure, t.Bounds = Measure(given[0]), decodeBounds(n.table(given[0]))
	n.bind(study.Float(&t.Ideal, "ideal", -1e15, 1e15, ""))

	t.Where = c.decodeWhere(n.table("where"))
	for _, f := range t.Where {
		if f.Dimension.IsMethod() {
			n.fail("where.method", "a claim names its methods with the keys method and against")
		}
		distinct(n, "where."+f.Dimension.Name, f.Places)
	}
	if n.has("along") {
		t.Along = c.decodeSpan(n, "along", t.Where)
		t.Where = slices.DeleteFunc(t.Where, func(f Filter) bool { return f.Dimension == t.Along.Dimension })
		if len(t.Along.Places) < 2 {
			n.fail("along", "selects no rows: it needs two values of %s or more", t.Along.Dimension.Name)
		}
	}
	if n.has("over") {
		t.Over = c.decodeSpan(n, "over", t.Where)
		t.Where = slices.DeleteFunc(t.Where, func(f Filter) bool { return f.Dimension == t.Over.Dimension })
		if t.Over.Dimension == t.Along.Dimension {
			n.fail("over", "%q is also the key of along; expected another key", t.Over.Dimension.Name)
		}
	}
	t.checkPairing(n)
	c.decodeSides(n, &t)
	if checks := c.checks(t); checks > MaxChecks {
		n.fail("", "the test has %.0f checks, and the limit is %d; choose fewer points with where", checks, MaxChecks)
	}
	return t
}

// checkPairing refuses the keys that the test's measure has no use for.
func (t *Test) checkPairing(n *node) {
	against, along, alone := n.has("against"), n.has("along"), t.Measure == Mean || t.Measure == Spread
	switch {
	case n.has("ideal") && t.Measure != Ratio && t.Measure != Spread:
		n.fail("ideal", "this key belongs to a ratio or a spread only")
	case alone && against:
		n.fail("against", "%s takes one method at a time; compare methods with difference or ratio", t.Measure)
	case along && (alone || t.Measure == Difference):
		n.fail("along", "%s takes one point at a time; compare points with change, trend or ratio", t.Measure)
	case (t.Measure == Change || t.Measure == Trend) && !along:
		n.fail(string(t.Measure), "needs along, the swept key over which the metric changes")
	case t.Measure == Ratio && against && along:
		n.fail("ratio", "takes against or along, not both")
	}
}

// decodeSides reads the methods on the two sides of the test.
func (c *Config) decodeSides(n *node, t *Test) {
	read := func(key string) []int {
		if !n.has(key) {
			return nil
		}
		return distinct(n, key, c.places(n, key, c.Dimensions()[len(c.Sweep)]))
	}
	t.Methods, t.Against = read("method"), read("against")
	if t.Against == nil && (t.Measure == Difference || t.Measure == Ratio) && !n.has("along") {
		t.Against = []int{c.Baseline}
	}
	for _, method := range t.Methods {
		if slices.Contains(t.Against, method) {
			n.fail("method", "%q would be compared with itself; name other methods in against (by default the baseline)", c.Methods[method].Name)
		}
	}
	if len(c.Subjects(*t)) == 0 {
		n.fail("method", "selects no rows: no method is left to test")
	}
}

// Subjects returns the methods that the test is about.
func (c *Config) Subjects(t Test) []int {
	methods := t.Methods
	for i, m := range c.Methods {
		if t.Methods == nil && !m.Reference && !slices.Contains(t.Against, i) {
			methods = append(methods, i)
		}
	}
	return methods
}

// decodeSpan reads the name of a swept key or axis, and gives it the places that
// where allows.
func (c *Config) decodeSpan(n *node, key string, where Where) Filter {
	var name string
	n.text(key, &name)
	d, _ := c.dimension(n, key, name)
	if d.IsMethod() {
		n.fail(key, "%q is not allowed; expected a swept key or an axis", name)
		return Filter{}
	}
	if d.Axis >= 0 && where.find(d) < 0 {
		n.fail(key, "list the positions of %s in where, as in where = { %[1]s = [1, 2] }", d.Name)
	}
	return Filter{Dimension: d, Places: c.Places(where, d)}
}

// find returns the index of the filter on the dimension, or -1.
func (w Where) find(d Dimension) int {
	return slices.IndexFunc(w, func(f Filter) bool { return f.Dimension == d })
}

// Places returns the places of a swept key or axis that pass w, as Passes has it.
func (c *Config) Places(w Where, d Dimension) []int {
	if at := w.find(d); at >= 0 {
		return w[at].Places
	}
	if d.Axis >= 0 {
		return []int{0}
	}
	places := make([]int, len(c.Sweep[d.Sweep].Values))
	for i := range places {
		places[i] = i
	}
	return places
}

// checks counts the estimates that the test takes.
func (c *Config) checks(t Test) float64 {
	count := float64(len(c.Subjects(t)) * max(1, len(t.Against)))
	for _, d := range c.Dimensions() {
		switch along := float64(len(t.Along.Places)); {
		case d == t.Along.Dimension && t.Measure != Trend:
			count *= along * (along - 1) / 2
		case d != t.Along.Dimension && d != t.Over.Dimension && !d.IsMethod():
			count *= float64(len(c.Places(t.Where, d)))
		}
	}
	return count
}

// distinct refuses a repeated place, which would count one check twice.
func distinct(n *node, key string, places []int) []int {
	if len(slices.Compact(slices.Sorted(slices.Values(places)))) < len(places) {
		n.fail(key, "a value is listed twice")
	}
	return places
}

func decodeBounds(n *node) Bounds {
	keys := []string{"above", "at_least", "below", "at_most", "near", "within"}
	n.only(keys...)
	b := Bounds{Low: math.Inf(-1), High: math.Inf(1), OpenLow: n.has("above"), OpenHigh: n.has("below")}
	var near, within float64
	for i, field := range []*float64{&b.Low, &b.Low, &b.High, &b.High, &near, &within} {
		n.bind(study.Float(field, keys[i], -1e15, 1e15, ""))
	}
	switch margin := n.has("near") || n.has("within"); {
	case len(n.values) == 0:
		n.fail("", "expected bounds, from the keys %s", strings.Join(keys, ", "))
	case margin && (!n.has("near") || within <= 0 || len(n.values) > 2):
		n.fail("", "expected near and a margin above 0, alone, as in { near = 0, within = 0.01 }; a difference that is merely not significant proves nothing")
	case margin:
		b.Low, b.High = near-within, near+within
	case b.OpenLow && n.has("at_least"), b.OpenHigh && n.has("at_most"):
		n.fail("", "expected at most one lower and one upper bound")
	case b.Low >= b.High:
		n.fail("", "the lower bound must lie below the upper; for no effect, state a margin, as in { near = 0, within = 0.01 }")
	}
	return b
}
