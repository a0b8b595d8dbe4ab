package study

import "math/bits"

// Groups is the number of groups into which the users of real data are dealt.
// Leaving out one group at a time (a jackknife) shows how much a score depends
// on which users were sampled.
const Groups = 20

// Group returns the group of a user, or of a query. It depends on the number
// alone, so that every method, repeat and split of a file has the same groups.
// Each run of Groups numbers is dealt to all the groups from a start that looks
// random, which keeps the groups equal in size and free of any period in the file.
func Group(unit int) int {
	start, _ := bits.Mul64(mix(uint64(unit/Groups)), Groups)
	return (int(start) + unit) % Groups
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Mean is a weighted mean over users, or over queries, that also knows its value
// with each group of them left out. Its zero value is ready for use.
type Mean struct {
	sum, weight   float64
	sums, weights [Groups]float64
}

// Add adds one user's sum of values, and the number or weight of those values.
func (m *Mean) Add(unit int, sum, weight float64) {
	g := Group(unit)
	m.sum, m.weight = m.sum+sum, m.weight+weight
	m.sums[g], m.weights[g] = m.sums[g]+sum, m.weights[g]+weight
}

// Score returns the mean, which is NaN if nothing was added. Only a score on real
// data has left-out values: simulated users are drawn anew in each repeat, so
// the repeats already show their sampling.
func (m *Mean) Score(realData bool) Score {
	s := Score{Value: m.sum / m.weight}
	if !realData {
		return s
	}
	s.LeftOut = make([]float64, Groups)
	for out := range s.LeftOut {
		var sum, weight float64
		for g := range Groups {
			if g != out {
				sum, weight = sum+m.sums[g], weight+m.weights[g]
			}
		}
		s.LeftOut[out] = sum / weight
	}
	return s
}

// Map returns the score with f applied to its value and to its left-out values.
func (s Score) Map(f func(float64) float64) Score {
	return s.Combine(s, func(x, _ float64) float64 { return f(x) })
}

// Combine returns f of two scores of the same users, such as their difference.
func (s Score) Combine(other Score, f func(own, other float64) float64) Score {
	combined := Score{Value: f(s.Value, other.Value), At: s.At}
	for g, x := range s.LeftOut {
		combined.LeftOut = append(combined.LeftOut, f(x, other.LeftOut[g]))
	}
	return combined
}
