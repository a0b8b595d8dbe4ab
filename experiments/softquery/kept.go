package softquery

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/cbirlab/cbirlab/algos/factors"
	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/cache"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
)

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
