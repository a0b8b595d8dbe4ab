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

// imageFlags are the flags of the commands that read an image table.
type imageFlags struct {
	job mmm.ImageJob
}

func (f *imageFlags) register(cmd *cobra.Command, method string, methods []string) {
	flags := cmd.Flags()
	flags.StringVar(&f.job.Table, "table", "", "the image table, a `file` of image,database,<feature>...")
	flags.StringVar(&f.job.Trace, "trace", "", "the query log, a `file` of query,image[,freq]")
	flags.StringVar(&f.job.Method, "method", method, "one of "+strings.Join(methods, ", "))
	flags.StringArrayVar(&f.job.Sets, "set", nil, "set a model key, as `model.key=value`; may be repeated")
	flags.Uint64Var(&f.job.Seed, "seed", 1, "seed of the random method")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(methods, cobra.ShellCompDirectiveNoFileComp)))
}

// open reads the files and runs the method. The user's --set overrides sets.
func (f *imageFlags) open(cmd *cobra.Command, sets ...string) (*mmm.ImageSearch, error) {
	if f.job.Table == "" {
		return nil, fmt.Errorf("%s needs --table FILE; cbirlab features makes one from photos", cmd.Name())
	}
	if f.job.Capacity < 1 && cmd.Flags().Changed("capacity") {
		return nil, fmt.Errorf("--capacity %d is not allowed; expected 1 or more", f.job.Capacity)
	}
	job := f.job
	job.Sets = slices.Concat(sets, job.Sets)
	defer showLife(cmd.ErrOrStderr(), "building the model")()
	return job.Open(cmd.Context(), experiments.Options{Messages: cmd.ErrOrStderr()})
}

func partitionCommand() *cobra.Command {
	var f imageFlags
	methods := slices.DeleteFunc(mmm.ImageMethods(), func(m string) bool { return m == "serial" || m == "adaptive" })
	cmd := &cobra.Command{
		Use:   "partition --table FILE --trace FILE",
		Short: "Cluster image databases by their query log",
		Long: `Group the databases that users access together, and print database,cluster.
Clusters are numbered from 1. The method of Shyu et al. (2004) is greedy.`,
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
			found, err := f.open(cmd)
			if err != nil {
				return err
			}
			out := delimited.NewWriter(cmd.OutOrStdout())
			out.Header("database", "cluster")
			for d, name := range found.Table.Databases {
				out.Text(name)
				out.Int(found.Clusters[d] + 1)
				out.End()
			}
			return failed(out.Flush())
		},
	}
	f.register(cmd, "coaccess", methods)
	cmd.Flags().IntVar(&f.job.Capacity, "capacity", 4, "most databases in a cluster")
	return cmd
}
