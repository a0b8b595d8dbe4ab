package incomplete

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// ClusterJob asks for one method of the incomplete study on a whole ratings
// file, with nothing held out.
type ClusterJob struct {
	Path    string
	Reading dataset.RatingsOptions
	Method  string   // one of ClusterMethods, in any letter case
	K       int      // 0 leaves it to model.k
	Sets    []string // model keys and the method's own, as "model.restarts=20"
	Seed    uint64
	// Reruns is how many times the method runs again to measure the clusters'
	// stability. With study.Auto it is 5, falling to 1 as the ratings grow from 1 to 5 million.
	Reruns int
	// ClustersOnly says that no prediction is wanted, which makes LOO quicker.
	ClustersOnly bool
}

// Clustering is the answer to a ClusterJob.
type Clustering struct {
	Ratings *dataset.Ratings
	Fit     *algos.Fit
	Asked   int // the number of clusters that -k or model.k gave, or 0

	Stability algos.Stability  // with no reruns if there is only one cluster
	Portraits []algos.Portrait // one for each cluster
}

// marksShown is the most items that a portrait names in each of its lists.
const marksShown = 3

// ClusterMethods names the methods that need no truth.
func ClusterMethods() []string { return config.DirectMethods(Study) }

// Run reads the file and clusters its users.
func (job ClusterJob) Run(ctx context.Context, o study.Options) (*Clustering, error) {
	in := study.NewInputs(ctx, o)
	c, task, err := config.Direct(Study, job.Method, job.Sets, in.Messages)
	if err != nil {
		return nil, err
	}
	s := Study.Settings(c.Values)
	s.data.Path, s.data.Reading = job.Path, job.Reading
	if job.K > 0 && c.Gives("model.k") {
		return nil, errors.New("-k and --set model.k both give the number of clusters; keep one")
	}
	s.model.K = cmp.Or(job.K, s.model.K)
	if err := s.data.Read(in); err != nil {
		return nil, err
	}
	if job.K > s.data.Users {
		return nil, fmt.Errorf("-k %d asks for more clusters than the %d users of %s", job.K, s.data.Users, job.Path)
	}
	needs, err := s.needs()
	if err != nil {
		return nil, err
	}
	if err := machine.Require(needs.Bytes); err != nil {
		return nil, fmt.Errorf("clustering %s %w", job.Path, err)
	}
	t := study.NewTrial(ctx, job.Seed, new(study.Cache))
	d, _ := s.data.Data(t) // it has been read
	workers := machine.ThreadsWithin(float64(machine.Free()), needs.Bytes, in.Workers)
	cluster := func(cells *algos.Sparse, seed uint64) (*algos.Fit, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		t := study.NewTrial(ctx, seed, new(study.Cache))
		t.Workers = workers
		p := s.problem(d, cells)
		p.Model.K = min(p.Model.K, cells.Rows)
		a, err := Study.Answer(t, task, p)
		if err != nil {
			return nil, err
		}
		return a.distinctClusters(t)
	}

	s.model.ClustersOnly = job.ClustersOnly
	fit, err := cluster(d.Cells, job.Seed)
	if err != nil {
		return nil, err
	}
	result, k := &Clustering{Ratings: d.File, Fit: fit, Asked: max(0, s.model.K)}, fit.Centroids.Rows
	result.Portraits, err = algos.Portraits(d.Cells, fit.Labels, k, marksShown)
	if err != nil || k == 1 || job.Reruns == 0 {
		return result, err
	}
	if job.Reruns == study.Auto {
		job.Reruns = min(5, max(1, 5_000_000/len(d.Cells.Value)))
	}
	s.model.ClustersOnly = true
	sideBySide := min(workers, int(float64(machine.Free())/(2*needs.Bytes))) // as many reruns as the memory holds
	result.Stability, err = algos.MeasureStability(d.Cells, fit.Labels, k, job.Reruns, sideBySide, func(sample *algos.Sparse, seed uint64) ([]int, error) {
		again, err := cluster(sample, seed)
		if err != nil {
			return nil, err
		}
		return again.Labels, nil
	}, t.Stream("reruns"))
	return result, err
}

// distinctClusters returns the answer's clusters, with equal ones joined, together
// with its best predictions.
func (a *Answer) distinctClusters(t *study.Trial) (*algos.Fit, error) {
	fit, err := a.Clusters(t)
	if fit == nil {
		return nil, cmp.Or(err, errors.New("the method predicts ratings, but forms no clusters"))
	}
	fit.JoinEqualClusters()
	if fit.Estimate != nil || a.Predict == nil && a.Filled == nil {
		return fit, nil
	}
	predict, err := a.Predictor(t)
	return &algos.Fit{Labels: fit.Labels, Centroids: fit.Centroids, Objective: fit.Objective, Estimate: func(user, j int) float32 {
		guess := []float32{0}
		if predict([]int32{int32(user)}, []int32{int32(j)}, guess) != nil {
			return float32(math.NaN())
		}
		return guess[0]
	}}, err
}
