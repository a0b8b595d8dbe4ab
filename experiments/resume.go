package experiments

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Sweep is a plan together with a result folder and what that already holds.
type Sweep struct {
	*store.Folder
	Stored *store.Stored
	plan   *Plan
}

// OpenOptions says which stored runs of outside code are run again, to see whether
// the rest can be trusted.
type OpenOptions struct {
	Shard       store.Shard // only this shard's
	TrustStored bool        // none
	// Within names the result folder that this one belongs to, if it belongs to one.
	// Outside code that was found to have changed there has changed here too.
	Within string
}

// Open reads what dir holds of the plan, and says on Messages what can be
// reused, and why the rest cannot. It writes nothing.
func (p *Plan) Open(dir string) (*Sweep, error) { return p.OpenWith(dir, OpenOptions{}) }

// OpenWith is Open with options.
func (p *Plan) OpenWith(dir string, o OpenOptions) (*Sweep, error) {
	if err := store.Usable(dir); err != nil {
		return nil, err
	}
	manifest, err := store.NewManifest(p.Config)
	if err != nil {
		return nil, err
	}
	manifest.Notes = p.notes
	manifest.KeepRevisions(cmp.Or(o.Within, dir))
	s := &Sweep{Folder: store.At(dir, p.Config, manifest), plan: p}
	if err := cmp.Or(s.CheckApart(), p.checkUnchanged()); err != nil {
		return nil, err
	}
	if err := s.dropStale(p.inputs.Context, o); err != nil {
		return nil, err
	}

	say := func(count int, format string, args ...any) {
		if count > 0 {
			fmt.Fprintf(p.inputs.Messages, "%s: %d %s\n", p.Config.Name, count, fmt.Sprintf(format, args...))
		}
	}
	done, all := s.Stored.Table.Count(table.Done)+s.Stored.Table.CandidatesDone(), p.Config.Runs()+p.Config.TuningRuns()
	say(done, "of %d method runs are already stored in %s", all, dir)
	if done == all {
		return s, nil
	}
	say(s.Stored.Table.Count(table.Failed), "failed before, and will be retried")
	say(s.Stored.Damaged, "stored lines are torn or damaged, and will be redone")
	if s.Stored.Foreign > 0 {
		reasons := strings.Join(s.Changes(Studies()), "; ")
		say(s.Stored.Foreign, "stored method runs are kept but not reused: %s", cmp.Or(reasons, "they belong to another config or build"))
	}
	return s, nil
}

// Left returns the number of method runs that the shard has yet to finish.
func (s *Sweep) Left(shard store.Shard) int { return countRuns(s.plan.share(s.Stored.Table, shard)) }

// UnfinishedShards returns which of count shards have work left, in rising order.
func (s *Sweep) UnfinishedShards(count int) []int {
	var shards []int
	for _, j := range s.plan.jobs(s.Stored.Table, count) {
		shards = append(shards, j.shard)
	}
	return slices.Compact(shards)
}

// Fits returns an error if one of the shard's trials, or their results, need more
// memory than this process may use.
func (s *Sweep) Fits(shard store.Shard) error {
	_, err := s.plan.sizePool(s.plan.share(s.Stored.Table, shard))
	return err
}

// Run runs the shard's unfinished trials, the failed ones too, into the folder
// and into Stored.Table. The zero shard is all trials.
func (s *Sweep) Run(ctx context.Context, shard store.Shard) error {
	if err := s.Claim(Studies()); err != nil {
		return err
	}
	jobs := s.plan.share(s.Stored.Table, shard)
	if len(jobs) == 0 && shard.Count == 0 {
		return nil
	}
	part, err := s.Append(shard)
	if err != nil {
		return err
	}
	err = s.plan.execute(ctx, s.Stored.Table, jobs, part)
	if err = cmp.Or(part.Close(err == nil), err); err != nil || shard.Count > 0 {
		return err
	}
	return s.CheckClaim(Studies())
}
