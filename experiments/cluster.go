package experiments

import (
	"context"
	"fmt"

	"github.com/cbirlab/cbirlab/algos"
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
	Sets    []string // model keys, as "model.restarts=20"
	Seed    uint64
}

// ClusterMethods names the methods of the incomplete study that need no truth.
func ClusterMethods() []string { return incomplete.directMethods() }

// Run reads the file and clusters its users.
func (job ClusterJob) Run(ctx context.Context, o Options) (*dataset.Ratings, *algos.Fit, error) {
	m, err := incomplete.directMethod(job.Method)
	if err != nil {
		return nil, nil, err
	}
	s, err := job.settings()
	if err != nil {
		return nil, nil, err
	}
	if err := s.data.read(&inputs{ctx: ctx, messages: o.Messages}); err != nil {
		return nil, nil, err
	}
	if job.K > s.data.users {
		return nil, nil, fmt.Errorf("-k %d asks for more clusters than the %d users of %s", job.K, s.data.users, job.Path)
	}
	if err := s.settleK(); err != nil {
		return nil, nil, err
	}
	bytes := s.needs().bytes
	if err := machine.Require(bytes); err != nil {
		return nil, nil, fmt.Errorf("clustering %s %w", job.Path, err)
	}
	t := &trial{ctx: ctx, seed: job.Seed, workers: threadsWithin(float64(machine.Free()), bytes, o.Workers), stages: &stages{}}
	fit, err := m.run(t, &profiles{observed: s.data.ratings.Cells}, s)
	return s.data.ratings, fit, err
}

func (job ClusterJob) settings() (*incompleteSettings, error) {
	s, err := incomplete.withModelKeys(job.Sets)
	if err != nil {
		return nil, err
	}
	if s.data.path, s.data.reading = job.Path, job.Reading; job.K > 0 {
		s.model.K = job.K
	}
	return s, nil
}
