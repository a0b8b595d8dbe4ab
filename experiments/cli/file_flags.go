package cli

import (
	"fmt"
	"strings"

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

// ratingsFlags say how to read a file of ratings.
type ratingsFlags struct {
	dataset.RatingsOptions
	scale []float64
}

func (f *ratingsFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Float64SliceVar(&f.scale, "range", nil, "the scale's `low,high` (default: the lowest and highest rating)")
	flags.Lookup("range").DefValue = "" // or the help adds "(default [])"
	flags.StringSliceVar(&f.MissingValues, "missing-values", nil, "`cells` that mean \"not rated\", beside empty ones and NA")
	flags.StringVar(&f.Duplicates, "duplicates", "error", "for a rating given twice: "+strings.Join(dataset.DuplicateRules, ", "))
	flags.StringVar(&f.Layout, "layout", "auto", "long (a row for each rating), wide (a row for each user), or auto: the only one that fits")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("layout", cobra.FixedCompletions(dataset.Layouts, cobra.ShellCompDirectiveNoFileComp)))
	columnsFlag(cmd, &f.Columns, "user=uid,item=film,rating=3")
	encodingFlag(cmd, &f.Encoding)
}

// check completes the options.
func (f *ratingsFlags) check() error {
	if f.scale != nil && (len(f.scale) != 2 || !(f.scale[0] < f.scale[1])) {
		return fmt.Errorf("--range %v is not allowed; expected low,high, as in --range=-10,10", f.scale)
	}
	copy(f.Range[:], f.scale)
	return nil
}
