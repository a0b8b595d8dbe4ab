package retrieval

// walkEdges bounds the work of a walk, whatever the log. A mass m moves along at
// most 1 + m·walkEdges of the edges that it could take.
const walkEdges = 1 << 16

// masses is a sparse vector of positive numbers.
type masses struct {
	at     []float64
	places []int32 // where it is not 0
}

func newMasses(n int) masses { return masses{at: make([]float64, n)} }

func (v *masses) add(place int, mass float64) {
	if v.at[place] == 0 {
		v.places = append(v.places, int32(place))
	}
	v.at[place] += mass
}

func (v *masses) reset() {
	for _, place := range v.places {
		v.at[place] = 0
	}
	v.places = v.places[:0]
}

// shortWalk is a random walk of two steps. A step goes from an image to one of its
// patterns, and on to one of that pattern's images.
type shortWalk struct {
	model    *MMM
	one, two masses // the chance of being on each image after so many steps
	patterns masses
}

func newShortWalk(m *MMM) *shortWalk {
	return &shortWalk{m, newMasses(len(m.Database)), newMasses(len(m.Database)), newMasses(len(m.Trace))}
}

// from shares a mass evenly among some warm images, and walks from them. The second
// step leaves only from the chosen databases.
func (w *shortWalk) from(seeds []Hit, mass float64, within []bool) {
	for _, seed := range seeds {
		divide(&w.patterns, w.model.holders(seed.Image), mass/float64(len(seeds)), seed.Image)
	}
	w.leavePatterns(&w.one)
	for _, i := range w.one.places {
		if within[w.model.Database[i]] {
			divide(&w.patterns, w.model.holders(int(i)), w.one.at[i], int(i))
		}
	}
	w.leavePatterns(&w.two)
}

func (w *shortWalk) leavePatterns(images *masses) {
	images.reset()
	for _, k := range w.patterns.places {
		divide(images, w.model.Trace[k].Images, w.patterns.at[k], int(k))
	}
	w.patterns.reset()
}

// divide shares a mass evenly among the targets or, if they are too many for it,
// among every nth. Each source starts at another, so that no target is favoured.
func divide[T int | int32](to *masses, targets []T, mass float64, source int) {
	stride := 1 + (len(targets)-1)/(1+int(mass*walkEdges))
	first := source % stride
	mass /= float64((len(targets) - first + stride - 1) / stride)
	for u := first; u < len(targets); u += stride {
		to.add(int(targets[u]), mass)
	}
}
