package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

func partitionCommand() *cobra.Command {
	var f imageFlags
	methods := slices.DeleteFunc(mmm.ImageMethods(), func(m string) bool { return m == "serial" || m == "adaptive" })
	cmd := &cobra.Command{
		Use:   "partition --trace FILE [--table FILE]",
		Short: "Cluster image databases by their query log",
		Long: `Group the databases that users access together, and print database,cluster.
Clusters are numbered from 1. The method of Shyu et al. (2004) is greedy.
If no table gives the databases, each image is a database of its own.`,
		Example: "  cbirlab partition --table table.csv --trace trace.csv\n" +
			"  cbirlab partition --table table.csv --trace trace.csv --capacity 3 --method greedy",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !slices.Contains(methods, strings.ToLower(f.job.Method)) {
				return fmt.Errorf("--method %q is not allowed; %s", f.job.Method, suggest.Hint(f.job.Method, methods))
			}
			if f.job.Trace == "" {
				return errors.New("partition needs --trace FILE, a query log")
			}
			if err := f.check(cmd); err != nil {
				return err
			}
			stop := showElapsed(cmd.ErrOrStderr(), "building the model")
			databases, clusters, err := f.job.Partition(cmd.Context(), experiments.Options{Messages: cmd.ErrOrStderr()})
			stop()
			if err != nil {
				return err
			}
			out := delimited.NewWriter(cmd.OutOrStdout())
			out.Header("database", "cluster")
			for d, name := range databases {
				out.Text(name)
				out.Int(clusters[d] + 1)
				out.End()
			}
			return failed(out.Flush())
		},
	}
	f.register(cmd, "coaccess", methods)
	cmd.Flags().IntVar(&f.job.Capacity, "capacity", 4, "most databases in a cluster")
	return cmd
}
