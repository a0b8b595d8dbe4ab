package softquery

// The rules of fuzzy logic, which combine the clauses of a soft query (Shahabi &
// Chen, section 3.1.1). A clause is one value from 0 to 1 for each image, and
// each rule leaves its result in a, which must not be shorter than b.

// FuzzyAnd sets a to min(a, b).
func FuzzyAnd(a, b []float32) {
	for i, v := range b {
		a[i] = min(a[i], v)
	}
}

// FuzzyOr sets a to max(a, b).
func FuzzyOr(a, b []float32) {
	for i, v := range b {
		a[i] = max(a[i], v)
	}
}

// FuzzyNot sets a to 1 - a.
func FuzzyNot(a []float32) {
	for i, v := range a {
		a[i] = 1 - v
	}
}
