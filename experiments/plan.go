package experiments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
	"github.com/cbirlab/cbirlab/internal/store"
)

// MaxWorkers is the most workers that a run may have.
const MaxWorkers = 4096

// Plan is a config whose files have been read and whose every sweep point has
// been checked, ready to run.
type Plan struct {
	// Config is the config given, less the reference methods if its data has no
	// known truth.
	Config *Config

	inputs *study.Inputs
	begun  time.Time     // before any file was read
	notes  []string      // on the data, for the reader of the results
	needs  []study.Needs // by point, of its most demanding method
	order  []int         // the points, with those that share their stages side by side
	family []int         // by point; equal for those that share their stages

	// read says, of each model key that a method sets for itself, whether any point reads it.
	read   map[string]bool
	stamps map[*program.Spec]store.Stamps // of each command's files, when a folder was opened
}

// NewPlan checks everything that can be checked before any trial runs.
func NewPlan(ctx context.Context, c *Config, o Options) (*Plan, error) {
	if c == nil || c.Study == nil {
		return nil, errors.New("a plan needs a config that Load has returned")
	}
	if o.Workers < 0 || o.Workers > MaxWorkers {
		return nil, fmt.Errorf("%d workers is not allowed; expected 1 to %d", o.Workers, MaxWorkers)
	}
	p := &Plan{Config: c, inputs: study.NewInputs(ctx, o), begun: time.Now(), read: map[string]bool{}}
	p.inputs.Seed, p.inputs.Repeats, p.inputs.Tuned = c.Seed, c.Repeats, len(c.Candidates) > 0
	for _, metric := range c.Scored {
		p.inputs.Metrics = append(p.inputs.Metrics, c.Study.Metrics[metric].Name)
	}
	p.inputs.NamedMetrics = c.NamesMetrics()
	idle, err := c.CheckEffects()
	if err = cmp.Or(err, checkPlain(c)); err != nil {
		return nil, err
	}
	if err := checkPrograms(ctx, c); err != nil {
		return nil, err
	}
	if err := p.suitDefaults(); err != nil {
		return nil, err
	}
	c = p.Config
	if _, err := c.CheckEffects(); err != nil { // again, since a method that did not suit the data may have gone
		return nil, err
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
	for _, name := range slices.Sorted(maps.Keys(p.read)) {
		if !p.read[name] {
			return nil, fmt.Errorf("%s: %s: this key has no effect under the method's other keys; remove it", c.Source, name)
		}
	}
	if err := p.dropReferences(); err != nil {
		return nil, err
	}
	for _, note := range slices.Concat(p.Config.Notes, idle, p.notes) {
		fmt.Fprintln(p.inputs.Messages, "note:", note)
	}
	p.arrange()
	return p, nil
}

// SendMessagesTo sends the plan's further messages, such as its progress, to w.
func (p *Plan) SendMessagesTo(w io.Writer) { p.inputs.Messages = w }

// check prepares a point for each method and candidate, and returns what the most
// demanding one needs.
func (p *Plan) check(point int) (study.Needs, error) {
	c := p.Config
	at, err := p.prepare(point)
	if err != nil {
		return study.Needs{}, err
	}
	top := at.Needs()
	most, variants := top, 0.0
	for runner := range c.Runners() {
		m, own := c.MethodAt(point, runner), top
		variant, err := p.prepareVariant(point, &m)
		if err == nil && variant != nil {
			own = variant.Needs()
		}
		for _, o := range m.Overrides {
			key := c.Study.Keys[o.Key].Name
			name := "method." + m.Name + "." + strings.TrimPrefix(key, "model.")
			p.read[name] = p.read[name] || m.Program != nil || !slices.Contains(own.Unread, key)
		}
		isTuned := runner < len(c.Methods) && c.Methods[runner].Tuning != nil // it runs only as its candidates
		if err == nil && m.Program == nil && !isTuned {
			err = own.Refused[c.Study.Methods[m.Base].Name]
		}
		if err != nil {
			return most, fmt.Errorf("method.%s: %w", m.Name, err)
		}
		if m.Program != nil && !m.Program.SendsBinary() {
			own.Bytes = max(own.Bytes, numberBytes*own.RequestNumbers)
		}
		if variant != nil && runner < len(c.Methods) {
			variants += own.VariantBytes
		}
		most.Bytes, most.Scores = max(most.Bytes, own.Bytes), max(most.Scores, own.Scores)
	}
	most.Bytes += variants
	for _, note := range top.Notes {
		if d := c.DatasetAt(point); d != nil {
			note = d.Name + ": " + note
		}
		if !slices.Contains(p.notes, note) {
			p.notes = append(p.notes, note)
		}
	}
	return most, nil
}

func (p *Plan) prepare(point int) (study.Point, error) {
	return p.Config.Study.Definition.At(p.Config.At(point), p.inputs)
}

// prepareVariant prepares the point under a method's own model keys. It returns
// nil if the method has none.
func (p *Plan) prepareVariant(point int, m *config.Method) (study.Point, error) {
	if len(m.Overrides) == 0 {
		return nil, nil
	}
	values := p.Config.At(point)
	for _, o := range m.Overrides {
		values[o.Key] = o.Value
	}
	return p.Config.Study.Definition.At(values, p.inputs)
}

// dropReferences leaves out the methods that need a truth that the data lacks.
func (p *Plan) dropReferences() (err error) {
	var dropped []string
	for _, m := range p.Config.Methods {
		if m.Reference {
			dropped = append(dropped, m.Name)
		}
	}
	if dropped == nil || !slices.ContainsFunc(p.needs, func(n study.Needs) bool { return n.Real }) {
		return nil
	}
	why := strings.Join(dropped, " and ") + " cannot run on data whose truth is unknown"
	if len(dropped) == len(p.Config.Methods) {
		return fmt.Errorf("%s: methods: %s", p.Config.Source, why)
	}
	fmt.Fprintln(p.inputs.Messages, "note:", why)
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
