package cli

import (
	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
)

func showCommand() *cobra.Command {
	var sets []string
	cmd := &cobra.Command{
		Use:               "show CONFIG",
		Short:             "Print a config with every key, default and help line, ready to edit",
		Long:              "Print a config with every key, default and help line. A study's name gives its defaults.",
		Example:           "  cbirlab show shahabi-fig1a > mine.toml\n  cbirlab show mmm",
		Args:              oneArgument("CONFIG"),
		ValidArgsFunction: completeConfigs,
		RunE: func(cmd *cobra.Command, args []string) error {
			c, err := experiments.Load(args[0], sets...)
			if err != nil {
				return err
			}
			_, err = cmd.OutOrStdout().Write(c.Encode("."))
			return failed(err)
		},
	}
	setFlag(cmd, &sets)
	return cmd
}
