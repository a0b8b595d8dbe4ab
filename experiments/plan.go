package experiments

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/program"
)

// MaxWorkers is the most workers that a run may have.
const MaxWorkers = 4096

// Options says how to run a plan. None of them changes a result.
type Options struct {
	Workers  int       // 0 means one for each CPU
	Messages io.Writer // for progress, notes and failed trials; nil discards them
}

// Plan is a config whose files have been read and whose every sweep point has
// been checked, ready to run.
type Plan struct {
	// Config is the config given, less the reference methods if its data has no
	// known truth.
	Config *config.Config

	study  runnable
	inputs *inputs
	needs  []needs // by point, of its most demanding method
	order  []int   // the points, with those that share their stages side by side
	family []int   // by point; equal for those that share their stages
}

// NewPlan checks everything that can be checked before any trial runs.
func NewPlan(ctx context.Context, c *config.Config, o Options) (*Plan, error) {
	if o.Workers < 0 || o.Workers > MaxWorkers {
		return nil, fmt.Errorf("%d workers is not allowed; expected 1 to %d", o.Workers, MaxWorkers)
	}
	p := &Plan{Config: c, study: studies[slices.Index(Studies(), c.Study)],
		inputs: &inputs{ctx: ctx, messages: cmp.Or(o.Messages, io.Discard), workers: cmp.Or(o.Workers, machine.CPUs()), begun: time.Now()}}
	if err := checkPlain(c); err != nil {
		return nil, err
	}
	for _, m := range c.Methods {
		if m.Program == nil {
			continue
		}
		if _, err := program.Find(m.Program); err != nil {
			return nil, fmt.Errorf("%s: method.%s.command: %w", c.Source, m.Name, err)
		}
	}
	for point := range c.Points() {
		needed, err := p.check(point)
		if err != nil && len(c.Sweep) > 0 {
			err = fmt.Errorf("at %s: %w", c.PointName(point), err)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Source, err)
		}
		p.needs = append(p.needs, needed)
	}
	if err := p.dropReferences(); err != nil {
		return nil, err
	}
	for _, note := range p.Config.Notes {
		fmt.Fprintln(p.inputs.messages, "note:", note)
	}
	p.arrange()
	return p, nil
}

func (p *Plan) check(point int) (needs, error) {
	values := p.Config.At(point)
	top, err := p.study.settle(values, p.inputs)
	kept := 0.0
	for i := 0; err == nil && i < len(p.Config.Methods); i++ {
		m, own := &p.Config.Methods[i], top
		if len(m.Overrides) > 0 {
			own, err = p.study.settle(overridden(values, m), p.inputs)
		}
		if err == nil && m.Program == nil {
			err = own.refuses[p.Config.Study.Methods[m.Base].Name]
		}
		if err != nil {
			return needs{}, fmt.Errorf("method.%s: %w", m.Name, err)
		}
		if m.Program != nil {
			own.bytes = max(own.bytes, numberBytes*own.asked)
		} else if len(m.Overrides) > 0 {
			kept += own.kept
		}
		top.bytes, top.scores = max(top.bytes, own.bytes), max(top.scores, own.scores)
	}
	top.bytes += kept
	return top.needs, err
}

// dropReferences leaves out the methods that need a truth that the data lacks.
func (p *Plan) dropReferences() (err error) {
	var dropped []string
	for _, m := range p.Config.Methods {
		if m.Reference {
			dropped = append(dropped, m.Name)
		}
	}
	if dropped == nil || !slices.ContainsFunc(p.needs, func(n needs) bool { return !n.truth }) {
		return nil
	}
	why := strings.Join(dropped, " and ") + " cannot run on data whose truth is unknown"
	if len(dropped) == len(p.Config.Methods) {
		return fmt.Errorf("%s: methods: %s", p.Config.Source, why)
	}
	fmt.Fprintln(p.inputs.messages, "note:", why)
	p.Config, err = p.Config.KeepMethods(func(m config.Method) bool { return !m.Reference })
	return err
}

// arrange orders the points so that the keys of earlier stages change least
// often: first the keys that are not late, then as the study declares them.
func (p *Plan) arrange() {
	c := p.Config
	sweeps := make([]int, len(c.Sweep))
	for i := range sweeps {
		sweeps[i] = i
	}
	rank := func(sweep int) int {
		key := c.Sweep[sweep].Key
		if c.Study.Keys[key].IsLate() {
			return len(c.Study.Keys) + key
		}
		return key
	}
	slices.SortFunc(sweeps, func(a, b int) int { return rank(a) - rank(b) })

	p.order, p.family = make([]int, c.Points()), make([]int, c.Points())
	for point := range p.order {
		place := 0
		for _, sweep := range sweeps {
			place = place*len(c.Sweep[sweep].Values) + c.Position(point, sweep)
			if rank(sweep) < len(c.Study.Keys) {
				p.family[point] = place
			}
		}
		p.order[place] = point
	}
}

// Generate writes the data of one trial into dir, in the formats of users' files.
func (p *Plan) Generate(ctx context.Context, point, repeat int, dir string) error {
	at, threads, err := p.settleOne(point, repeat)
	if err != nil {
		return err
	}
	return at.generate(&trial{ctx: ctx, seed: p.Config.Seed, repeat: repeat, workers: threads, stages: new(stages)}, dir)
}

// settleOne prepares the point of a trial that the user has named.
func (p *Plan) settleOne(point, repeat int) (at settled, threads int, err error) {
	c := p.Config
	if point < 0 || point >= c.Points() || repeat < 0 || repeat >= c.Repeats {
		return at, 0, fmt.Errorf("%s has points 0 to %d and repeats 0 to %d, so no point %d with repeat %d",
			c.Source, c.Points()-1, c.Repeats-1, point, repeat)
	}
	crew, err := p.crew([]job{{point: point}})
	if err == nil {
		at, err = p.study.settle(c.At(point), p.inputs)
	}
	return at, crew.threads, err
}
