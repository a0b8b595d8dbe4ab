package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments/mmm"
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
