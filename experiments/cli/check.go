package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/gate"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

type checkFlags struct {
	planFlags
	against, share        string
	floors                []string
	all, update, markdown bool
}

func checkCommand() *cobra.Command {
	var flags checkFlags
	cmd := &cobra.Command{
		Use:   "check CONFIG...",
		Short: "Rerun configs, and fail if they are worse than their references",
		Long: `Run each config afresh and compare it, trial by trial, with the reference in
DIR/<name>/. The exit code is 1 if a mean is clearly worse by more than the
tolerance, a verdict flips, a trial fails, a point is missing, or the reference
is absent or from another config. --set changes the fresh side only.`,
		Example: `  cbirlab check mine.toml --update
  cbirlab check mine.toml --tolerance 2% --floor rmse=0.001
  cbirlab check shahabi-fig1a --set model.restarts=1
  cbirlab check --all --markdown`,
		ValidArgsFunction: completeConfigs,
		RunE: func(cmd *cobra.Command, sources []string) error {
			if flags.all {
				sources = append(configs.SelfContained(), sources...)
			}
			if len(sources) == 0 {
				return errors.New("check takes one CONFIG or more, or --all; see cbirlab check --help")
			}
			ctx := cmd.Context()
			return flags.check(ctx, cmd, sources)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&flags.against, "against", filepath.Join(resultsDir, "reference"), "the folder `DIR` that holds a reference for each config")
	cmd.Flags().BoolVar(&flags.all, "all", false, "check every embedded config that needs no file of yours")
	cmd.Flags().BoolVar(&flags.update, "update", false, "store the fresh run as the reference")
	cmd.Flags().BoolVar(&flags.markdown, "markdown", false, "print Markdown, for a CI summary")
	cmd.Flags().StringVar(&flags.share, "tolerance", "1%", "how far a mean may move, as a `share` of the reference's")
	cmd.Flags().StringArrayVar(&flags.floors, "floor", nil, "the smallest tolerance of a metric, as `metric=value`; may be repeated")
	return cmd
}

// checkJob is one config with its reference.
type checkJob struct {
	plan      *experiments.Plan
	manifest  *store.Manifest
	dir       string
	reference *table.Table // nil if faults says why it cannot be used
	faults    []string
}

func (f *checkFlags) check(ctx context.Context, cmd *cobra.Command, sources []string) error {
	tolerance, err := gate.ParseTolerance(f.share, f.floors, experiments.Studies())
	if err != nil {
		return err
	}
	var all []*checkJob
	for _, source := range sources {
		g, err := f.open(ctx, cmd, source)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(all, func(other *checkJob) bool { return strings.EqualFold(other.dir, g.dir) }) {
			return fmt.Errorf("%s: an earlier config has the same name, and so the same reference, %s", source, g.dir)
		}
		all = append(all, g)
	}

	var failing []string
	for i, g := range all {
		passed, err := f.run(ctx, cmd, g, tolerance)
		if err != nil {
			return err
		}
		all[i] = nil // its data and its reference are no longer needed
		if !passed {
			failing = append(failing, g.plan.Config.Name)
		}
	}
	if failing != nil {
		return failure{fmt.Errorf("check failed: %s", strings.Join(failing, ", "))}
	}
	return nil
}

// open plans a config and reads its reference, so that bad input is found before any work.
func (f *checkFlags) open(ctx context.Context, cmd *cobra.Command, source string) (*checkJob, error) {
	plan, err := f.plan(ctx, cmd, source)
	if err != nil {
		return nil, err
	}
	g := &checkJob{plan: plan, dir: filepath.Join(f.against, plan.Config.Name)}
	if g.manifest, err = store.NewManifest(plan.Config); err != nil {
		return nil, err
	}
	if f.update {
		if err := store.UsableForReference(g.dir); err != nil {
			return nil, fmt.Errorf("--update: %w; remove it, or choose another folder with --against", err)
		}
	}
	reference, manifest, err := store.ReadReference(g.dir, nil, experiments.Studies())
	switch {
	case errors.Is(err, fs.ErrNotExist), err != nil && f.update:
		g.faults = []string{fmt.Sprintf("there is no reference in %s; store one with --update", g.dir)}
		return g, nil
	case err != nil:
		return nil, fmt.Errorf("%w; restore the reference, or replace it with --update", err)
	}

	stored, fresh := gate.Experiment{Config: reference.Config, Manifest: manifest}, gate.Experiment{Config: plan.Config, Manifest: g.manifest}
	written := asWritten(fresh)
	for _, text := range gate.Mismatches(stored, written, fresh) {
		g.faults = append(g.faults, "the reference is from another config: "+text)
	}
	if g.faults != nil {
		g.faults = append(g.faults, "if that is meant, store a new one with --update")
		return g, nil
	}
	if lost := gate.Mismatches(stored, fresh, fresh); f.update && lost != nil {
		return nil, fmt.Errorf("--update with --set would replace %s by a reference that %s cannot match (%s); edit the config, or choose another folder with --against",
			g.dir, source, strings.Join(lost, "; "))
	}
	g.reference = reference
	return g, nil
}

// asWritten returns the experiment without its overrides, if it is valid so.
func asWritten(e gate.Experiment) gate.Experiment {
	if len(e.Config.Sets) == 0 {
		return e
	}
	c, err := experiments.Load(e.Config.Source)
	if err != nil {
		return e
	}
	m, err := store.NewManifest(c)
	if err != nil {
		return e
	}
	return gate.Experiment{Config: c, Manifest: m}
}

// run runs one config, prints its comparison, and stores it if asked to.
func (f *checkFlags) run(ctx context.Context, cmd *cobra.Command, g *checkJob, tolerance gate.Tolerance) (passed bool, err error) {
	show := (*gate.Result).Print
	if f.markdown {
		show = (*gate.Result).PrintMarkdown
	}
	result := &gate.Result{Name: g.plan.Config.Name, Faults: g.faults}
	if g.reference == nil && !f.update {
		show(result, cmd.OutOrStdout())
		return false, nil
	}
	release := holdExit()
	fresh, err := g.plan.Run(ctx)
	release()
	if err != nil {
		return false, err
	}
	if _, _, err := claims.Judge(fresh); err != nil { // a claim selects no rows
		return false, err
	}
	if g.reference == nil {
		result.Faults = gate.FailedTrials(fresh)
	} else {
		result = gate.Compare(g.reference, fresh, tolerance)
	}
	switch {
	case f.update && fresh.Shortfall() != "":
		result.Notes = append(result.Notes, "a run with failed trials is not stored")
	case f.update:
		if err := g.store(fresh, result); err != nil {
			return false, failed(err)
		}
	}
	show(result, cmd.OutOrStdout())
	return result.Passed(), nil
}

func (g *checkJob) store(fresh *table.Table, result *gate.Result) error {
	if err := store.WriteReference(g.dir, fresh, g.manifest); err != nil {
		return err
	}
	result.StoredIn = g.dir
	stored := gate.Experiment{Config: fresh.Config, Manifest: g.manifest}
	if written := asWritten(stored); gate.Mismatches(stored, written, written) != nil {
		result.Notes = append(result.Notes, "this reference matches only a check with the same --set, not the config as written")
	}
	return report.WriteSmall(g.dir, fresh)
}
