package claims

import "slices"

// Closest returns the reading under which most of the claims hold, and then the
// fewest fail. Questions do not count. Among equals it takes the reading that
// changes the fewest keys. Keys that are not free keep their default values.
//
// The results may come from several configs of one study, which declare different
// keys. A claim is taken to be the same under every value of a key that its config
// does not declare.
func Closest(results []Result, free func(key string) bool) Reading {
	results = slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Question || r.Outcomes == nil })
	type candidate struct {
		reading      Reading
		held, failed int
	}
	candidates := []candidate{{}}
	for _, r := range results {
		var longer []candidate
		for _, c := range candidates {
			for _, o := range r.Outcomes {
				joined, agree := join(c.reading, o.Reading)
				if !agree || slices.ContainsFunc(o.Reading, func(s Setting) bool { return !s.Default && !free(s.Key) }) {
					continue
				}
				next := candidate{joined, c.held, c.failed}
				switch o.Verdict {
				case Holds:
					next.held++
				case Fails:
					next.failed++
				}
				longer = append(longer, next)
			}
		}
		if longer != nil {
			candidates = longer
		}
	}
	cost := func(c candidate) []int { return []int{-c.held, c.failed, len(c.reading.Sets())} }
	return slices.MinFunc(candidates, func(a, b candidate) int { return slices.Compare(cost(a), cost(b)) }).reading
}

// join returns the settings of both readings, unless they give one key two values.
func join(a, b Reading) (joined Reading, agree bool) {
	joined = slices.Clip(a)
	for _, s := range b {
		switch at := slices.IndexFunc(a, func(other Setting) bool { return other.Key == s.Key }); {
		case at < 0:
			joined = append(joined, s)
		case a[at].Value != s.Value:
			return nil, false
		}
	}
	return joined, true
}

// Count adds the verdicts on a paper's claims to the tally.
func (f *Fitted) Count(results []Result) {
	for _, r := range results {
		if r.Question {
			continue
		}
		f.Claims++
		switch r.Verdict {
		case Holds:
			f.Held++
		case Fails:
			f.Failed++
		}
	}
}
