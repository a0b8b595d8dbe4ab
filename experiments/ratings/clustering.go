package ratings

import (
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// KMeansKeys declares the model keys of k-means, apart from k.
func KMeansKeys(o *algos.ClusterOptions) []study.Key {
	return []study.Key{
		study.Choice(&o.Distance, "model.distance", "distance of k-means: 1 − Eq. 2, or the mean squared difference", algos.Cosine, algos.Euclidean).Labelled("Distance"),
		study.Int(&o.Restarts, "model.restarts", 1, 10_000, "runs of k-means, of which the best is kept").Labelled("Restarts of k-means"),
		study.Choice(&o.Init, "model.init", "seeding of k-means: greedy k-means++, or random users", algos.GreedyInit, algos.RandomInit),
		study.Int(&o.MaxIter, "model.max_iter", 1, 100_000, "most centroid updates in one run of k-means"),
	}
}

// EICIKeys declares the model keys of EL and of the interpolations that follow it.
func EICIKeys(o *algos.ClusterOptions) []study.Key {
	return []study.Key{
		study.Float(&o.ELThreshold, "model.el_threshold", 0, 1, "EL keeps the columns observed for this share of the users").Labelled("Threshold of EL (share observed)"),
		study.Float(&o.ELMinKeep, "model.el_min_keep", 0, 1, "EL keeps at least this share of the columns, and at least two").Labelled("Columns that EL keeps (least share)"),
		study.Int(&o.Interpolations, "model.interpolations", 1, 100, "times that EICI interpolates the holes").Labelled("Interpolations"),
		study.Choice(&o.Recluster, "model.recluster", "after interpolating, seed k-means afresh or start from the cluster means",
			algos.FreshRecluster, algos.WarmRecluster),
	}
}

// The names of the model keys that k-means, EL and the interpolations read, each
// with those of the one before.
var (
	KMeansReads = []string{"model.k", "model.distance", "model.restarts", "model.init", "model.max_iter"}
	ELReads     = slices.Concat(KMeansReads, []string{"model.el_threshold", "model.el_min_keep"})
	EIReads     = slices.Concat(ELReads, []string{"model.recluster"})
)

// KMeansOptions returns the defaults with those of o that k-means reads. A stage
// that is given them is shared by the points that differ in the others.
func KMeansOptions(o algos.ClusterOptions) algos.ClusterOptions {
	plain := algos.DefaultClusterOptions()
	plain.K, plain.Distance, plain.Restarts, plain.Init, plain.MaxIter = o.K, o.Distance, o.Restarts, o.Init, o.MaxIter
	return plain
}

var stepStage = study.NewStage(func(t *study.Trial, step algos.Step) (*algos.Fit, error) {
	step.Options.Workers = t.Workers
	if step.Round == 0 {
		return step.Run(t.Stream("kmeans"))
	}
	return step.Run(t.Stream(fmt.Sprint("interpolation ", step.Round)))
})

// Interpolated returns the fit of EL followed by so many rounds of interpolating
// and clustering: 0 is EL, 1 is EI and 2 is EICI. Each round is a stage, so the
// three methods share what they have in common.
func Interpolated(t *study.Trial, x *algos.Sparse, o algos.ClusterOptions, rounds int) (*algos.Fit, error) {
	own := KMeansOptions(o)
	own.ELThreshold, own.ELMinKeep, own.Recluster = o.ELThreshold, o.ELMinKeep, o.Recluster
	return algos.EICIBySteps(x, own, rounds, func(step algos.Step) (*algos.Fit, error) { return stepStage.Get(t, step) })
}
