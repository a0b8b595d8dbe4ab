package softquery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// Job asks a method of the study for one user's memberships, with nothing held out.
type Job struct {
	Method string   // one of Methods, in any letter case
	Sets   []string // the method's own keys, as "method.softmax.temperature=0.1"
	// Derived trust has K representatives (0 to choose), and a user trusts at most
	// Trusted of them (0 for the paper's three).
	K, Trusted int
	Seed       uint64
	// Source is the file of the memberships. Unless it is "", derived trust is kept
	// in the user's cache directory, for the next job on the same memberships.
	Source string
	study.Options
}

// Methods names the methods of the study that rank by their memberships.
func Methods() []string {
	return slices.DeleteFunc(config.DirectMethods(Study), func(name string) bool { return name == "popular" })
}

// Check reports a method or a key that the job cannot take.
func (job Job) Check() error {
	_, _, err := job.load(study.NewInputs(context.Background(), study.Options{}))
	return err
}

func (job Job) load(in *study.Inputs) (*Settings, *study.Task, error) {
	if strings.EqualFold(job.Method, "popular") {
		return nil, nil, errors.New("--method popular counts grades, and so gives no memberships; cir gives every user the mean grades")
	}
	c, task, err := config.Direct(Study, job.Method, job.Sets, in.Messages)
	if err != nil {
		return nil, nil, err
	}
	for key, flag := range map[string]string{"model.k": "-k", "model.trusted": "--trusted"} {
		if c.Gives(key) {
			return nil, nil, fmt.Errorf("--set %s is not allowed here; use %s", key, flag)
		}
	}
	s := Study.Settings(c.Values)
	if !c.Gives("model.terms") {
		s.model.Trust.Terms = 0 // numbers stay exact, as no user has put them into words
	}
	if job.Trusted > 0 {
		s.model.Trust.Trusted = job.Trusted
	}
	return s, task, nil
}

// Stated aggregates the evaluators whom a user has named.
func (job Job) Stated(ctx context.Context, panel soft.Panel) ([]float32, error) {
	_, task, err := job.load(study.NewInputs(ctx, study.Options{}))
	if err != nil {
		return nil, err
	}
	nothing := &algos.Sparse{Rows: 1, Cols: len(panel.System), Start: []int{0, 0}}
	p := &Problem{Cells: nothing, Images: nothing.Cols, System: panel.System, stated: &panel}
	return answerFor(study.NewTrial(ctx, job.Seed, new(study.Cache)), task, p, 0)
}

// maxClustering bounds k times the sum of a table's users and columns. Each of those
// numbers takes about 30 bytes.
const maxClustering = 100_000_000

// Derived answers for a row of x from the representatives that the method finds.
// A user of -1 has graded nothing. The last column of x is empty, and stands for
// every pair that nobody has graded. A membership may lie a little outside [0, 1].
func (job Job) Derived(ctx context.Context, x *algos.Sparse, user int) ([]float32, error) {
	in := study.NewInputs(ctx, job.Options)
	s, task, err := job.load(in)
	if err != nil {
		return nil, err
	}
	k, most := job.K, min(x.Rows, maxClustering/(x.Rows+x.Cols))
	if k == 0 {
		k = max(1, min(algos.DefaultRepresentatives, most))
	}
	if k < 1 || k > most {
		return nil, fmt.Errorf("-k is %d, but %s and %s allow at most %d representatives",
			k, delimited.Count(x.Rows, "user"), delimited.Count(x.Cols-1, "graded pair"), most)
	}
	s.model.Cluster.K = k
	p := &Problem{Cells: x, Images: x.Cols, System: algos.ColumnMeans(x),
		Model: s.model.resolved(x.Rows, min(k, algos.DefaultClusterOptions().K))}
	p.source = &source{cells: x, system: p.System}
	p.keep = func(kind string, build func() (*soft.SoftModel, error)) (*soft.SoftModel, error) {
		return job.keep(in, p, kind, build)
	}
	if user < 0 && Study.Methods[task.Method].Name != "mix" { // only mix has a system profile of its own
		return p.System, nil
	}
	t := study.NewTrial(ctx, job.Seed, new(study.Cache))
	t.Workers = in.Workers
	return answerFor(t, task, p, user)
}

func answerFor(t *study.Trial, task *study.Task, p *Problem, user int) ([]float32, error) {
	a, err := Study.Answer(t, task, p)
	if err != nil {
		return nil, err
	}
	if user < 0 {
		return a.newcomer, nil
	}
	row := algos.NewMatrix(1, p.Cells.Cols)
	return row.Data, a.profiles(row, user)
}
