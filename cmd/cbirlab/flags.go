package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/machine"
)

// planFlags are the flags of every command that runs trials.
type planFlags struct {
	sets    []string
	workers int
}

func (f *planFlags) register(cmd *cobra.Command) {
	setFlag(cmd, &f.sets)
	cmd.Flags().IntVar(&f.workers, "workers", machine.CPUs(), "trials to run at once; it never changes a result")
}

func setFlag(cmd *cobra.Command, sets *[]string) {
	cmd.Flags().StringArrayVar(sets, "set", nil, "override a config key, as `key=value`; may be repeated")
}

// plan loads and checks a config.
func (f *planFlags) plan(ctx context.Context, cmd *cobra.Command, source string) (*experiments.Plan, error) {
	if f.workers < 1 || f.workers > experiments.MaxWorkers {
		return nil, fmt.Errorf("--workers %d is not allowed; expected 1 to %d", f.workers, experiments.MaxWorkers)
	}
	c, err := experiments.Load(source, f.sets...)
	if err != nil {
		return nil, err
	}
	return experiments.NewPlan(ctx, c, experiments.Options{Workers: f.workers, Messages: cmd.ErrOrStderr()})
}

// completeConfigs offers the embedded configs, and falls back to files.
func completeConfigs(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return configs.Names(), cobra.ShellCompDirectiveDefault
}

// oneArgument accepts exactly one argument, and names it if it is missing.
func oneArgument(name string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("%s takes one %s, and got %d; see cbirlab %[1]s --help", cmd.Name(), name, len(args))
		}
		return nil
	}
}
