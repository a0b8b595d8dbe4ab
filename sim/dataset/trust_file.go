package dataset

import (
	"maps"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// TrustList holds the evaluators whom each user trusts.
type TrustList struct {
	ByUser map[string][]TrustEntry // in the file's order
	// Summary says in one line what was read.
	Summary string
}

// TrustEntry is a user's confidence in one evaluator.
type TrustEntry struct {
	Evaluator  int     // an index of the evaluators given to ReadTrust
	Confidence float64 // NaN if the cell is empty
}

// Means returns the mean of the stated confidences in each evaluator who has any.
func (t *TrustList) Means() map[int]float64 {
	sums, counts := map[int]float64{}, map[int]float64{}
	for _, user := range slices.Sorted(maps.Keys(t.ByUser)) {
		for _, entry := range t.ByUser[user] {
			if !math.IsNaN(entry.Confidence) {
				sums[entry.Evaluator] += entry.Confidence
				counts[entry.Evaluator]++
			}
		}
	}
	for evaluator, count := range counts {
		sums[evaluator] /= count
	}
	return sums
}

// ReadTrust reads the columns user, evaluator and confidence. An evaluator must
// be one of evaluators. A confidence is a number or a word of the trusting user's,
// as in ReadMemberships.
func ReadTrust(path string, terms *Terms, evaluators []string, format Format) (*TrustList, error) {
	columns := []delimited.Column{userColumn, evaluatorColumn, confidenceColumn}
	return delimited.Read(path, format.options("", columns...), func(r *delimited.Reader) (*TrustList, error) {
		at := placeColumns(r, terms, columns)
		t := &TrustList{ByUser: map[string][]TrustEntry{}}
		places, lines := placesOf(evaluators), pairLines{}
		for r.Next() {
			user, name := composed(r.ID(at[0])), composed(r.ID(at[1]))
			evaluator, known := places[name]
			if !known {
				r.Fail(at[1], "evaluator %.40q has no memberships and is no algorithm; %s", name, suggest.Hint(name, evaluators))
			}
			x, stated := terms.read(r, at[2], user)
			if !stated {
				x = math.NaN()
			}
			lines.add(r, user, "evaluator", name)
			t.ByUser[user] = append(t.ByUser[user], TrustEntry{evaluator, x})
		}
		t.Summary = r.Describe("%s by %s", delimited.Count(len(lines), "confidence"), delimited.Count(len(t.ByUser), "user"))
		return t, nil
	})
}
