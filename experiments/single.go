package experiments

import (
	"context"
	"fmt"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Generate writes the data of one trial into dir, in the formats of users' files.
func (p *Plan) Generate(ctx context.Context, point, repeat int, dir string) error {
	w, at, err := p.single(point, repeat)
	if err != nil {
		return err
	}
	defer w.close()
	b := &batch{jobs: []job{{point: point, repeat: repeat}}}
	return w.explain(at.WriteData(w.trial(ctx, b, 0), &study.Task{Data: w.generator(point)}, dir))
}

// Replay runs one method on one trial by itself, tuning it first if it is tuned,
// and stores nothing. Messages gets whatever an outside program writes to standard
// error. Unless saveIn is "", the method's answer is written into that folder.
func (p *Plan) Replay(ctx context.Context, point, method, repeat int, saveIn string) (Run, error) {
	if method < 0 || method >= len(p.Config.Methods) {
		return Run{}, fmt.Errorf("%s has methods 0 to %d, so no method %d", p.Config.Source, len(p.Config.Methods)-1, method)
	}
	w, at, err := p.single(point, repeat)
	if err != nil {
		return Run{}, err
	}
	defer w.pin()()
	defer w.close()
	b, runner := &batch{jobs: []job{{point: point, repeat: repeat}}}, method
	if tuning := p.Config.Methods[method].Tuning; tuning != nil {
		results := table.New(p.Config)
		for candidate := tuning.From; candidate < tuning.To; candidate++ {
			run := w.run(ctx, at, b, 0, candidate, true)
			if run.State == table.Failed {
				run.Error = fmt.Sprintf("tuning at %s: %s", p.Config.CandidateName(candidate), run.Error)
				return run, ctx.Err()
			}
			results.Runs(point, candidate)[repeat] = run
		}
		choice, err := results.Tuned(point, method, repeat)
		if err != nil {
			return Run{State: table.Failed, Error: err.Error()}, nil
		}
		runner = choice.Runner
		fmt.Fprintln(p.inputs.Messages, "tuning chose", p.Config.CandidateName(runner))
	}
	w.saveIn = saveIn
	return w.run(ctx, at, b, 0, runner, false), ctx.Err()
}

// single prepares a trial that the user has named, and a worker for it.
func (p *Plan) single(point, repeat int) (*worker, study.Point, error) {
	c := p.Config
	if point < 0 || point >= c.Points() || repeat < 0 || repeat >= c.Repeats {
		return nil, nil, fmt.Errorf("%s has points 0 to %d and repeats 0 to %d, so no point %d with repeat %d",
			c.Source, c.Points()-1, c.Repeats-1, point, repeat)
	}
	size, err := p.sizePool([]job{{point: point}})
	if err != nil {
		return nil, nil, err
	}
	at, err := p.prepare(point)
	return p.newWorker(size, new(histories), true), at, err
}
