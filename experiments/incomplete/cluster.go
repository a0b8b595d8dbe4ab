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
}

// ClusterMethods names the methods that need no truth.
func ClusterMethods() []string { return config.DirectMethods(Study) }

// Run reads the file and clusters its users.
func (job ClusterJob) Run(ctx context.Context, o study.Options) (*dataset.Ratings, *algos.Fit, error) {
	in := study.NewInputs(ctx, o)
	c, task, err := config.Direct(Study, job.Method, job.Sets, in.Messages)
	if err != nil {
		return nil, nil, err
	}
	s := Study.Settings(c.Values)
	s.data.Path, s.data.Reading = job.Path, job.Reading
	if job.K > 0 && c.Gives("model.k") {
		return nil, nil, errors.New("-k and --set model.k both give the number of clusters; keep one")
	}
	s.model.K = cmp.Or(job.K, s.model.K)
	if err := s.data.Read(in); err != nil {
		return nil, nil, err
	}
	if job.K > s.data.Users {
		return nil, nil, fmt.Errorf("-k %d asks for more clusters than the %d users of %s", job.K, s.data.Users, job.Path)
	}
	needs, err := s.needs()
	if err != nil {
		return nil, nil, err
	}
	if err := machine.Require(needs.Bytes); err != nil {
		return nil, nil, fmt.Errorf("clustering %s %w", job.Path, err)
	}
	t := study.NewTrial(ctx, job.Seed, new(study.Cache))
	t.Workers = machine.ThreadsWithin(float64(machine.Free()), needs.Bytes, in.Workers)
	d, _ := s.data.Data(t) // it has been read
	a, err := Study.Answer(t, task, s.problem(d, d.Cells))
	if err != nil {
		return nil, nil, err
	}
	fit, err := a.asFit(t)
	return d.File, fit, err
}

// asFit returns the answer's clusters together with its best predictions.
func (a *Answer) asFit(t *study.Trial) (*algos.Fit, error) {
	fit, err := a.Clusters(t)
	if fit == nil {
		return nil, cmp.Or(err, errors.New("the method predicts ratings, but forms no clusters"))
	}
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
