package table

// Sample is one figure, such as a metric or a difference of two, in each repeat.
type Sample struct {
	// Values go by repeat, so that samples can be paired. A value is NaN if the
	// figure is undefined in that trial, or a run is missing or failed.
	Values []float64
	// LeftOut has each repeat's Score.LeftOut. It is nil if no repeat has one. Its
	// rows may share the table's storage.
	LeftOut [][]float64
}

// Combine returns f of two samples of the same repeats, value by value.
func (s Sample) Combine(other Sample, f func(x, y float64) float64) Sample {
	each := func(a, b []float64) []float64 {
		if a == nil || b == nil {
			return nil
		}
		results := make([]float64, len(a))
		for i := range a {
			results[i] = f(a[i], b[i])
		}
		return results
	}
	combined := Sample{Values: each(s.Values, other.Values)}
	if s.LeftOut != nil && other.LeftOut != nil {
		combined.LeftOut = make([][]float64, len(s.Values))
		for repeat := range s.Values {
			combined.LeftOut[repeat] = each(s.LeftOut[repeat], other.LeftOut[repeat])
		}
	}
	return combined
}

// Minus returns the paired difference from another sample.
func (s Sample) Minus(other Sample) Sample {
	return s.Combine(other, func(x, y float64) float64 { return x - y })
}

// Map returns f of each value.
func (s Sample) Map(f func(x float64) float64) Sample {
	return s.Combine(s, func(x, _ float64) float64 { return f(x) })
}

// First returns the sample's first n repeats.
func (s Sample) First(n int) Sample {
	first := Sample{Values: s.Values[:n]}
	if s.LeftOut != nil {
		first.LeftOut = s.LeftOut[:n]
	}
	return first
}
