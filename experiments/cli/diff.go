package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/internal/figure"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
)

func diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show the paired changes between two result folders",
		Long: `Compare two result folders or references of the same study. For each metric it
lists every method at every sweep point, with both means and the paired change.
A change that may be chance is shown as ~. It runs no trial and writes no file.
To fail a build on a change, use check.`,
		Example: "  cbirlab diff results/reference/mine results/mine",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("diff takes two result folders, and got %d; see cbirlab diff --help", len(args))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, dirs []string) error {
			before, beforeManifest, err := readResults(cmd.ErrOrStderr(), dirs[0], nil)
			if err != nil {
				return err
			}
			after, afterManifest, err := readResults(cmd.ErrOrStderr(), dirs[1], nil)
			if err != nil {
				return err
			}
			if from, to := before.Config.Study.Name, after.Config.Study.Name; from != to {
				return fmt.Errorf("%s is of the %s study and %s of the %s study, so they have nothing to compare", dirs[0], from, dirs[1], to)
			}
			w := cmd.OutOrStdout()
			fmt.Fprintf(w, "old: %s\nnew: %s\n", figure.Plain(dirs[0]), figure.Plain(dirs[1]))
			for _, d := range store.Differences(before.Config, beforeManifest, after.Config, afterManifest) {
				fmt.Fprintf(w, "  %s\n", figure.Plain(d.Text))
			}
			report.PrintDiff(w, before, after)
			if lack := before.Shortfall(); lack != "" {
				return failure{fmt.Errorf("%s: %s", dirs[0], lack)}
			}
			if lack := after.Shortfall(); lack != "" {
				return failure{fmt.Errorf("%s: %s", dirs[1], lack)}
			}
			return nil
		},
	}
}
