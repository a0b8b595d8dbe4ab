package incomplete

import (
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/factors"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var methods = []Method{
	unshuffled("inp", "InP", "fill holes with column means, then cluster", ratings.KMeansReads, Clusterer(algos.InP)),
	unshuffled("el", "EL", "cluster on the well-observed columns only", ratings.ELReads, elThen(0)),
	unshuffled("edc", "EDC", "cluster with distances over the shared cells", slices.Concat(ratings.KMeansReads, edcKeys), Clusterer(algos.EDC)),
	unshuffled("ei", "EI", "EL, fill holes with cluster means, and cluster again", ratings.EIReads, elThen(1)),
	unshuffled("eici", "EICI", "EI, then fill and cluster once more", append(slices.Clip(ratings.EIReads), "model.interpolations"), study.Plain(eici)),
	{MethodInfo: study.MethodInfo{Name: "oracle", Label: "Oracle", Help: "the true clusters with their observed means", Reference: true, Reads: objectiveKeys}, Fit: study.WithTruth(oracle)},
	{MethodInfo: study.MethodInfo{Name: "bayes", Label: "Bayes floor", Help: "the true clusters and the generator's law", Reference: true, Reads: objectiveKeys}, Fit: study.WithTruth(bayes)},
	unshuffled("mean", "Mean", "one cluster; predicts the column mean", distanceKey, oneCluster(algos.Mean)),
	unshuffled("bias", "Bias", "one cluster; predicts an item term plus a user offset", distanceKey, oneCluster(algos.Bias)),
	unshuffled("em", "InP-EM", "fill holes from a Gaussian mixture, then cluster", ratings.KMeansReads, Clusterer(algos.EM)),
	unshuffled("kpod", "k-POD", "refill holes from the centroids until they converge", ratings.KMeansReads, Clusterer(algos.KPOD)),
	unshuffled("loo", "LOO", "a leave-one-out Bayesian mixture, annealed; it can choose k", slices.Concat(ratings.KMeansReads, edcKeys), study.Plain(leaveOneOut)),
	{MethodInfo: study.MethodInfo{Name: "factors", Label: "Factors", Help: "Bayesian latent factors that also learn from who rated what; it ranks too", Reads: factorsReads},
		Fit: study.WithKeys(factors.Options{}, factorsKeys, latentFactors)},
	{MethodInfo: study.MethodInfo{Name: "popular", Label: "Popular", Help: "ranks items by their number of ratings; predicts the column mean", Reads: distanceKey}, Fit: study.Plain(popular)},
}

var (
	factorsReads  = []string{"model.k", "model.restarts", "model.init", "model.max_iter"}
	distanceKey   = []string{"model.distance"}
	edcKeys       = []string{"model.edc_norm", "model.edc_holes"}
	objectiveKeys = slices.Concat(distanceKey, edcKeys)
)

// unshuffled returns a method whose published numbers follow from the order in which
// the split leaves the users. Any other method gets them shuffled.
func unshuffled(name, label, help string, reads []string, fit study.Fit[*Problem, *Answer]) Method {
	return Method{MethodInfo: study.MethodInfo{Name: name, Label: label, Help: help, Reads: reads, KeepsOrder: true}, Fit: fit}
}

// Clusterer makes the Fit of a method from a function like those of package algos.
func Clusterer(cluster func(*algos.Sparse, algos.ClusterOptions, *rand.Rand) (*algos.Fit, error)) study.Fit[*Problem, *Answer] {
	// As a stage, one fit serves all the values of a key that only the metrics read.
	type input struct {
		cells   *algos.Sparse
		options algos.ClusterOptions
	}
	fit := study.NewStage(func(t *study.Trial, in input) (*algos.Fit, error) {
		return cluster(in.cells, in.options, t.Stream("kmeans"))
	})
	return study.Plain(func(t *study.Trial, p *Problem) (*Answer, error) {
		return FromFit(fit.Get(t, input{p.Cells, p.Options(t)}))
	})
}

func oneCluster(fit func(*algos.Sparse, algos.ClusterOptions) (*algos.Fit, error)) study.Fit[*Problem, *Answer] {
	return study.Plain(func(t *study.Trial, p *Problem) (*Answer, error) { return FromFit(fit(p.Cells, p.Options(t))) })
}

// elThen makes a method of EL and so many rounds of interpolation.
func elThen(rounds int) study.Fit[*Problem, *Answer] {
	return study.Plain(func(t *study.Trial, p *Problem) (*Answer, error) {
		return FromFit(ratings.Interpolated(t, p.Cells, p.Model, rounds))
	})
}

func eici(t *study.Trial, p *Problem) (*Answer, error) {
	return FromFit(ratings.Interpolated(t, p.Cells, p.Model, p.Model.Interpolations))
}

func leaveOneOut(t *study.Trial, p *Problem) (*Answer, error) {
	o := p.Options(t)
	if p.ChooseK {
		o.K = 0
	}
	return FromFit(algos.LOO(p.Cells, o, t.Stream("loo")))
}

func factorsKeys(o *factors.Options) []study.Key {
	return []study.Key{
		study.Int(&o.Factors, "factors", 1, factors.MostFactors, "latent factors; auto is 15, or 31 if users and items have 32 ratings on average").Labelled("Latent factors").OrAuto(),
		study.Int(&o.Sweeps, "sweeps", factors.LeastSweeps, 100_000, "sweeps of the sampler; auto is 160, or down to 80 on millions of ratings").Labelled("Sweeps").OrAuto(),
		study.Bool(&o.ValuesOnly, "values_only", "predict from the ratings' values alone, and not also from who rated what").Labelled("Values only"),
	}
}

func latentFactors(t *study.Trial, p *Problem, o factors.Options) (*Answer, error) {
	o.Factors, o.Sweeps = max(0, o.Factors), max(0, o.Sweeps) // package factors spells study.Auto as 0
	return FromFit(algos.Factors(p.Cells, p.Options(t), o, t.Stream("factors")))
}

// popular ranks the items by how many training ratings they have, alike for every
// user. A count is no rating, so it predicts each item's mean.
func popular(t *study.Trial, p *Problem) (*Answer, error) {
	a, err := FromFit(algos.Mean(p.Cells, p.Options(t)))
	if err != nil {
		return nil, err
	}
	a.Rank = ratings.RankByPopularity(p.Cells)
	return a, nil
}

func oracle(t *study.Trial, p *Problem, truth *Truth) (*Answer, error) {
	if truth.Labels == nil {
		return nil, errors.New("the generator gave no true clusters")
	}
	return FromFit(algos.Oracle(p.Cells, truth.Labels, p.Options(t)))
}

func bayes(t *study.Trial, p *Problem, truth *Truth) (*Answer, error) {
	return FromFit(algos.Bayes(p.Cells, truth.Labels, truth.spread, p.Options(t)))
}
