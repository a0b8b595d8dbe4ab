package softquery

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/cbirlab/cbirlab/algos/factors"

	"github.com/cbirlab/cbirlab/algos"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/cache"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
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

// Methods names the methods of the study.
func Methods() []string { return config.DirectMethods(Study) }

// Check reports a method or a key that the job cannot take.
func (job Job) Check() error {
	_, _, err := job.load(study.NewInputs(context.Background(), study.Options{}))
	return err
}

func (job Job) load(in *study.Inputs) (*Settings, *study.Task, error) {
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

// A table's size is its users plus its columns.
const (
	maxClustering = 100_000_000 // k times the size, at about 30 bytes each
	// Above this size the representatives come from one run of k-means. Restarts
	// matter to the filling of holes, but little to them.
	largeTable = 100_000
)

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
	p := &Problem{Cells: x, Images: x.Cols, System: algos.ColumnMeans(x), oneRun: x.Rows+x.Cols > largeTable,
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
	if err != nil || user < 0 {
		return cmp.Or(a, new(Answer)).newcomer, err
	}
	if a.unclamped != nil {
		a.Profile = a.unclamped
	}
	row := algos.NewMatrix(1, p.Cells.Cols)
	return row.Data, a.profiles(row, user, new(ratings.ScaleCheck))
}

// keptSystem is a soft query system with the hash of all that it was built from.
type keptSystem struct {
	From  [sha256.Size]byte
	Model *soft.SoftModel
}

// keep returns the system that an earlier job built from the same cells and keys,
// or else builds it.
func (job Job) keep(in *study.Inputs, p *Problem, kind string, build func() (*soft.SoftModel, error)) (*soft.SoftModel, error) {
	x, k, path := p.Cells, p.Model.Cluster.K, ""
	if job.Source != "" {
		path = cache.Path("trust-"+kind, job.Source)
	}
	hash := sha256.New()
	fmt.Fprintln(hash, job.Seed, p.Model, x.Cols, x.Start)
	_ = binary.Write(hash, binary.LittleEndian, x.Index) // a hash takes any bytes
	_ = binary.Write(hash, binary.LittleEndian, x.Value)
	from := [sha256.Size]byte(hash.Sum(nil))
	if kept := cache.Load[keptSystem](path); kept.From == from {
		fmt.Fprintln(in.Messages, "trust: as derived by an earlier query")
		return kept.Model, nil
	}
	bytes := float64(30*k*(x.Rows+x.Cols) + 16*len(x.Value))
	if kind == "mix" {
		bytes += factors.Options{}.Bytes(x.Rows, x.Cols, len(x.Value))
	}
	if err := machine.Require(bytes); err != nil {
		return nil, fmt.Errorf("deriving trust with %d representatives %w; give a smaller -k, or --trust", k, err)
	}
	fmt.Fprintf(in.Messages, "deriving trust: clustering %s into %s, of which each user trusts %d\n",
		delimited.Count(x.Rows, "user"), delimited.Count(k, "representative"), min(k, p.Model.Trust.Trusted))
	m, err := build()
	if err == nil {
		cache.Save(path, keptSystem{from, m})
	}
	return m, err
}
