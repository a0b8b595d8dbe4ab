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
	flags.StringVar(&f.job.Table, "table", "", "the image table, a `file` of image[,database],<feature>...")
	flags.StringVar(&f.job.Vectors, "vectors", "", "the images' vectors, a .npy or .fvecs `file` with a row for each row of the table")
	flags.StringVar(&f.job.Trace, "trace", "", "the query log, a `file` of query,image[,freq]")
	columnsFlag(cmd, &f.job.Columns, "image=file,database=2")
	flags.StringVar(&f.job.TraceColumns, "trace-columns", "", "the `roles` of the log's columns, as in query=session,image=item")
	encodingFlag(cmd, &f.job.Encoding)
	flags.StringVar(&f.job.Method, "method", method, "one of "+strings.Join(methods, ", "))
	flags.StringArrayVar(&f.job.Sets, "set", nil, "set a model key, as `model.key=value`; may be repeated")
	flags.Uint64Var(&f.job.Seed, "seed", 1, "seed of the random method")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(methods, cobra.ShellCompDirectiveNoFileComp)))
}

func (f *imageFlags) check(cmd *cobra.Command) error {
	switch job := &f.job; {
	case job.Table+job.Vectors+job.Trace == "":
		return fmt.Errorf("%s needs --table, --vectors or --trace; cbirlab features makes a table from photos", cmd.Name())
	case job.Capacity < 1 && cmd.Flags().Changed("capacity"):
		return fmt.Errorf("--capacity %d is not allowed; expected 1 or more", job.Capacity)
	case job.Columns != "" && job.Table == "":
		return errors.New("--columns describes --table, which is not given; --trace-columns describes the log")
	case job.TraceColumns != "" && job.Trace == "":
		return errors.New("--trace-columns needs --trace FILE, a query log")
	}
	return nil
}

func partitionCommand() *cobra.Command {
	var f imageFlags
	methods := slices.DeleteFunc(mmm.ImageMethods(), func(m string) bool { return m == "serial" || m == "adaptive" })
	cmd := &cobra.Command{
		Use:   "partition --trace FILE [--table FILE]",
		Short: "Cluster image databases by their query log",
		Long: `Group the databases that users access together, and print database,cluster.
Clusters are numbered from 1. The method of Shyu et al. (2004) is greedy.
Without a table, each image of the log is a database of its own.`,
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
			stop := showLife(cmd.ErrOrStderr(), "building the model")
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
