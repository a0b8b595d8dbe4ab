package retrieval

import (
	"math"
	"math/rand/v2"
	"slices"
)

// usualWeights are those of a log that is too short to learn from, and priorStrength
// is how firmly a longer one is drawn towards them.
var usualWeights = signals{byNearness: 2, byOneStep: 0.5, byTwoSteps: 0.5, byPopularity: leastWeight}

const (
	priorStrength = 10
	leastWeight   = 1e-6 // so that a signal which is not trusted still breaks ties
)

// These bound the work of learning the weights.
const (
	heldOutEvery = 5 // one pattern in so many is held out,
	mostHeldOut  = 500
	mostAccessed = 16 // and so many of its images are told apart
	drawnOthers  = 32 // from so many others.
)

// The features lead, with leadFactor times their weight, if that puts clearGain times
// as many held-out images in the first judgedRanks, for up to mostRanked patterns.
const (
	leadFactor, clearGain   = 8, 1.1
	judgedRanks, mostRanked = 30, 200
)

// lesson holds the signals that the query of a held-out pattern gives to some of the
// pattern's images, and to some others.
type lesson struct{ accessed, others []signals }

// learnWeights holds out some patterns, builds a blend on the rest, and returns the
// weights that best tell the held-out images from images drawn at random.
//
// The others are random, and not the query's near misses, because a log lists only
// what some search engine showed. A near miss may be a good image that nobody saw,
// and weights that avoided those would learn to imitate that engine.
func learnWeights(m *MMM, cells *cellIndex) signals {
	var kept, held []Pattern
	every, joining := max(heldOutEvery, 1+len(m.Trace)/mostHeldOut), 0
	for _, p := range m.Trace {
		joining += countIf(joinsImages(p))
		if joinsImages(p) && joining%every == 0 {
			held = append(held, p)
		} else {
			kept = append(kept, p)
		}
	}
	if held == nil {
		return usualWeights
	}
	rest, _ := NewMMM(m.ImageIndex, kept) // part of a trace that has been checked
	search, s := newBlend(rest, cells, usualWeights).searches.Get().(*blendSearch), rest.scanner()
	defer rest.scratch.Put(s)
	everywhere := slices.Repeat([]bool{true}, m.Databases)
	rng := rand.New(rand.NewPCG(0, 0)) // a fixed sample, so that the weights depend on the log alone
	var lessons []lesson
	start := func(p Pattern) bool { return search.start(s, query{p.Query, m.Features.Row(p.Query), everywhere}) }
	for _, p := range held {
		if start(p) {
			lessons = append(lessons, search.lessonOf(p, rng))
		}
	}
	fitted := fitWeights(lessons)

	// The fit serves the whole ranking. Where users also open many well-known images,
	// each of them seldom, the first ranks are better left to the features.
	led := fitted
	led[byNearness] = leadFactor * max(fitted[byNearness], usualWeights[byNearness])
	foundByFit, foundByLead := 0, 0
	for _, p := range evenlySpaced(held, min(len(held), mostRanked)) {
		if start(p) {
			foundByFit += search.found(p, fitted)
			foundByLead += search.found(p, led)
		}
	}
	if float64(foundByLead) > clearGain*float64(foundByFit) {
		return led
	}
	return fitted
}

// found sets the weights, and counts the pattern's images in the first ranks.
func (b *blendSearch) found(p Pattern, weights signals) (n int) {
	b.weights = weights
	for _, hit := range b.rank(judgedRanks) {
		n += countIf(slices.Contains(p.Images, hit.Image))
	}
	return n
}

func (b *blendSearch) lessonOf(p Pattern, rng *rand.Rand) (l lesson) {
	signalsOf := func(image int) signals {
		x := b.bonuses(image)
		x[byNearness] = b.nearness(image)
		return x
	}
	for _, u := range rng.Perm(len(p.Images))[:min(mostAccessed, len(p.Images))] {
		if p.Images[u] != p.Query {
			l.accessed = append(l.accessed, signalsOf(p.Images[u]))
		}
	}
	for range drawnOthers {
		image := rng.IntN(len(b.Database))
		if _, accessed := slices.BinarySearch(p.Images, image); !accessed {
			l.others = append(l.others, signalsOf(image))
		}
	}
	return l
}

// fitWeights minimises, by Newton's method with no weight below leastWeight,
//
//	priorStrength/2 |w - usualWeights|² + Σ ln(1 + Σ exp(w·other - w·accessed))
//
// where the outer sum is over the accessed images, and the inner over their lesson's
// others. That is a conditional logit model (McFadden 1974), and the loss is convex.
func fitWeights(lessons []lesson) signals {
	const mostSteps, tolerance = 40, 1e-7
	best, stride := lossAt(usualWeights, lessons), 1.0
	for range mostSteps {
		w := best.lowestPoint()
		for j := range w {
			w[j] = max(leastWeight, best.weights[j]+float64(stride*(w[j]-best.weights[j])))
		}
		next := lossAt(w, lessons)
		switch {
		case math.Abs(next.value-best.value) <= tolerance*best.value:
			return best.weights
		case next.value < best.value:
			best, stride = next, 1
		default:
			stride /= 4
		}
	}
	return best.weights
}

// localLoss is the loss at some weights, with its first and second derivatives.
type localLoss struct {
	weights  signals
	value    float64
	gradient signals
	hessian  [signalCount]signals
}

func lossAt(w signals, lessons []lesson) *localLoss {
	loss := &localLoss{weights: w}
	for j := range w {
		gap := w[j] - usualWeights[j]
		loss.value += float64(priorStrength / 2 * gap * gap)
		loss.gradient[j], loss.hessian[j][j] = priorStrength*gap, priorStrength
	}
	for _, l := range lessons {
		if l.others == nil {
			continue
		}
		rivals, mean, covariance := softMaximum(l.others, &w)
		for _, x := range l.accessed {
			behind := rivals - x.dot(&w)
			miss := 1 / (1 + math.Exp(-behind)) // the chance that one of the others wins
			loss.value += max(behind, 0) + math.Log1p(math.Exp(-math.Abs(behind)))
			for j := range x {
				loss.gradient[j] += float64(miss * (mean[j] - x[j]))
				for k := range x {
					loss.hessian[j][k] += float64(miss * (covariance[j][k] + float64((1-miss)*(mean[j]-x[j])*(mean[k]-x[k]))))
				}
			}
		}
	}
	return loss
}

// softMaximum returns ln Σ exp(w·x), and the moments of the x when each counts as its term does.
func softMaximum(xs []signals, w *signals) (value float64, mean signals, covariance [signalCount]signals) {
	highest, total := math.Inf(-1), 0.0
	for _, x := range xs {
		highest = max(highest, x.dot(w))
	}
	for _, x := range xs {
		total += math.Exp(x.dot(w) - highest)
	}
	value = highest + math.Log(total)
	for _, x := range xs {
		share := math.Exp(x.dot(w) - value)
		for j := range x {
			mean[j] += float64(share * x[j])
			for k := range x {
				covariance[j][k] += float64(share * x[j] * x[k])
			}
		}
	}
	for j := range mean {
		for k := range mean {
			covariance[j][k] -= float64(mean[j] * mean[k])
		}
	}
	return value, mean, covariance
}

// lowestPoint minimises the quadratic that the derivatives describe, one weight at a time.
func (l *localLoss) lowestPoint() signals {
	const sweeps = 500
	var move signals
	for range sweeps {
		for j := range move {
			slope := l.gradient[j] + l.hessian[j].dot(&move)
			move[j] = max(leastWeight-l.weights[j], move[j]-slope/l.hessian[j][j])
		}
	}
	for j := range move {
		move[j] += l.weights[j]
	}
	return move
}
