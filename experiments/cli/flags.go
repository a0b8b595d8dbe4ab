package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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
	cmd.Flags().IntVar(&f.workers, "workers", machine.CPUs(), "threads to use; it never changes a result")
}

func setFlag(cmd *cobra.Command, sets *[]string) {
	cmd.Flags().StringArrayVar(sets, "set", nil, "override a config key, as `key=value`; may be repeated")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("set", completeKeys))
}

// plan loads and checks a config.
func (f *planFlags) plan(ctx context.Context, cmd *cobra.Command, source string) (*experiments.Plan, error) {
	if err := checkWorkers(f.workers); err != nil {
		return nil, err
	}
	c, err := experiments.Load(source, f.sets...)
	if err != nil {
		return nil, err
	}
	plan, err := experiments.NewPlan(ctx, c, experiments.Options{Workers: f.workers, Messages: cmd.ErrOrStderr()})
	if err != nil && configs.NeedsFiles(source) && len(f.sets) == 0 {
		err = fmt.Errorf("%w; this config runs on your own files, so name them with --set, as docs/findings.md shows", err)
	}
	return plan, err
}

func checkWorkers(n int) error {
	if n < 1 || n > experiments.MaxWorkers {
		return fmt.Errorf("--workers %d is not allowed; expected 1 to %d", n, experiments.MaxWorkers)
	}
	return nil
}

func checkColourFloor(floor float64) error {
	if !(floor >= 0 && floor <= 1) {
		return fmt.Errorf("--colour-floor is %g; 0 to 1 is allowed", floor)
	}
	return nil
}

// explainFlag points from a wrong flag to the right one.
func explainFlag(cmd *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && cmd.Flags().Lookup("set") != nil {
		if name := unknown.GetSpecifiedName(); slices.Contains(runKeys, name) || strings.Contains(name, ".") {
			return fmt.Errorf("%w; give a config's key as --set %s=VALUE", err, name)
		}
	}
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if number, ok := errors.AsType[*strconv.NumError](err); ok {
			takes := map[string]string{"ParseInt": "a whole number", "ParseUint": "a whole number from 0", "ParseFloat": "a number", "ParseBool": "true or false"}
			err = fmt.Errorf("--%s takes %s, and got %q", bad.GetFlag().Name, takes[number.Func], bad.GetValue())
			if errors.Is(number, strconv.ErrRange) {
				err = fmt.Errorf("%w, which is too large", err)
			}
		}
	}
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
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
