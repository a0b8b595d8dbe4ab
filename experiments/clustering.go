package experiments

import (
	"fmt"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// kmeansKeys declares the model keys of k-means, apart from k.
func kmeansKeys(o *algos.ClusterOptions) []study.Key {
	return []study.Key{
		study.Choice(&o.Distance, "model.distance", "distance of k-means: 1 − Eq. 2, or the mean squared difference", algos.Cosine, algos.Euclidean).Labelled("Distance"),
		study.Int(&o.Restarts, "model.restarts", 1, 10_000, "runs of k-means, of which the best is kept").Labelled("Restarts of k-means"),
		study.Choice(&o.Init, "model.init", "seeding of k-means: greedy k-means++, or random users", algos.GreedyInit, algos.RandomInit),
		study.Int(&o.MaxIter, "model.max_iter", 1, 100_000, "most centroid updates in one run of k-means"),
	}
}

// eiciKeys declares the model keys of EL and of the interpolations that follow it.
func eiciKeys(o *algos.ClusterOptions) []study.Key {
	return []study.Key{
		study.Float(&o.ELThreshold, "model.el_threshold", 0, 1, "EL keeps the columns observed for this share of the users").Labelled("Threshold of EL (share observed)"),
		study.Float(&o.ELMinKeep, "model.el_min_keep", 0, 1, "EL keeps at least this share of the columns, and at least two").Labelled("Columns that EL keeps (least share)"),
		study.Int(&o.Interpolations, "model.interpolations", 1, 100, "times that EICI interpolates the holes").Labelled("Interpolations"),
		study.Choice(&o.Recluster, "model.recluster", "after interpolating, seed k-means afresh or start from the cluster means",
			algos.FreshRecluster, algos.WarmRecluster),
	}
}

// kmeansOnly returns o without the options that plain k-means ignores, as the
// key of a stage.
func kmeansOnly(o algos.ClusterOptions) algos.ClusterOptions {
	return algos.ClusterOptions{K: o.K, Distance: o.Distance, Restarts: o.Restarts, Init: o.Init, MaxIter: o.MaxIter}
}

// interpolated returns the fit of EL followed by the given number of rounds of
// interpolating and clustering: 0 is EL, 1 is EI and 2 is EICI. Each round is a
// stage, so the three methods share what they have in common.
func interpolated(t *trial, p *profiles, o algos.ClusterOptions, rounds int) (*algos.Fit, error) {
	key := struct {
		profilesID
		algos.ClusterOptions
	}{p.id, kmeansOnly(o)}
	key.ELThreshold, key.ELMinKeep, o.Workers = o.ELThreshold, o.ELMinKeep, t.workers
	if rounds == 0 {
		return stage(t, "el", key, func() (*algos.Fit, error) { return algos.EL(p.observed, o, t.stream("kmeans")) })
	}
	key.Recluster = o.Recluster
	name := fmt.Sprint("interpolation ", rounds)
	return stage(t, name, key, func() (*algos.Fit, error) {
		earlier, err := interpolated(t, p, o, rounds-1)
		if err != nil {
			return nil, err
		}
		return algos.Reinterpolate(p.observed, earlier, o, t.stream(name))
	})
}
