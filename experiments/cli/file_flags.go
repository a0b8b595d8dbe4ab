package cli

import (
	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/sim/dataset"
)

// The flags that say how to read a user's files.

func columnsFlag(cmd *cobra.Command, columns *string, example string) {
	cmd.Flags().StringVar(columns, "columns", "", "the `roles` of columns, by name or position, as in "+example)
}

func encodingFlag(cmd *cobra.Command, encoding *string) {
	cmd.Flags().StringVar(encoding, "encoding", "", "the `name` of the files' encoding, such as latin1 (default UTF-8)")
}

// layoutFlags adds --layout, --columns and --encoding for a file of ratings.
func layoutFlags(cmd *cobra.Command, opt *dataset.RatingsOptions) {
	cmd.Flags().StringVar(&opt.Layout, "layout", "auto", "long (a row for each rating), wide (a row for each user), or auto: the only one that fits")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("layout", cobra.FixedCompletions(dataset.Layouts, cobra.ShellCompDirectiveNoFileComp)))
	columnsFlag(cmd, &opt.Columns, "user=uid,item=film,rating=3")
	encodingFlag(cmd, &opt.Encoding)
}
