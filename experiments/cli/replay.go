package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/internal/suggest"
	"github.com/cbirlab/cbirlab/internal/table"
)

func replayCommand() *cobra.Command {
	var flags planFlags
	var name, save string
	var point, repeat int
	cmd := &cobra.Command{
		Use:   "replay CONFIG --method M",
		Short: "Run one method on one trial, to debug it or save its answer",
		Long: `Run one method on one trial by itself and print its rows. A panic shows its
stack, and an outside program's stderr is passed through. Nothing is stored.

With --save, the answer is written into a folder: predictions.csv for ratings,
and TREC's run.txt and qrels.txt for a ranking. An existing file is never changed.`,
		Example:           "  cbirlab replay shahabi-fig1a --method eici --point 5 --repeat 2\n  cbirlab replay paper.toml --method loo --save answer",
		Args:              oneArgument("CONFIG"),
		ValidArgsFunction: completeConfigs,
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := flags.plan(cmd.Context(), cmd, args[0])
			if err != nil {
				return err
			}
			c, ctx := plan.Config, cmd.Context()
			method := c.Method(name)
			if method < 0 {
				return fmt.Errorf("--method: %q is not a method of %s; %s", name, c.Source, suggest.Hint(name, c.MethodNames()))
			}
			var run table.Run
			replay := func(saveIn string) (err error) {
				run, err = plan.Replay(ctx, point, method, repeat, saveIn)
				if err == nil && run.State == table.Failed {
					return failure{errors.New(run.Error)}
				}
				return err
			}
			var saved []string
			if save == "" {
				err = replay("")
			} else {
				saved, err = writeNew(save, "--save", replay)
			}
			for _, path := range saved {
				fmt.Fprintln(cmd.ErrOrStderr(), "wrote", path)
			}
			if err != nil {
				return err
			}
			t := table.New(c)
			t.Runs(point, method)[repeat] = run
			return failed(t.WriteTrials(cmd.OutOrStdout()))
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&name, "method", "", "the method to run")
	cmd.Flags().StringVar(&save, "save", "", "a folder to write the method's answer into")
	trialFlags(cmd, &point, &repeat)
	return cmd
}

func trialFlags(cmd *cobra.Command, point, repeat *int) {
	cmd.Flags().IntVar(point, "point", 0, "the sweep point or data set, counted from 0 in the order of trials.csv")
	cmd.Flags().IntVar(repeat, "repeat", 0, "the repeat, counted from 0")
}
