package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/sim/photos"
)

func featuresCommand() *cobra.Command {
	var (
		colourFloor float64
		workers     int
	)
	cmd := &cobra.Command{
		Use:   "features FOLDER",
		Short: "Print the image table of a folder of photos",
		Long: `Print an image table: image, database, 13 colour features and 6 texture features.

Each subfolder is a database. A photo's id is its path, starting with FOLDER as
you typed it. JPEG, PNG, GIF, WebP, TIFF and BMP files are read; others are skipped.`,
		Example: "  cbirlab features photos > table.csv",
		Args:    oneArgument("FOLDER"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(checkColourFloor(colourFloor), checkWorkers(workers)); err != nil {
				return err
			}
			folder, err := photos.FindPhotos(args[0])
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.ErrOrStderr(), folder.Summary)
			meter := progress.Start(cmd.ErrOrStderr(), "photos", len(folder.Paths))
			raw, err := folder.Measure(cmd.Context(), workers, func() { meter.Add(1) })
			if meter.Stop(); err != nil {
				return err
			}
			return failed(folder.Table(raw, colourFloor).Write(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().Float64Var(&colourFloor, "colour-floor", features.DefaultColourFloor, "colour shares below this become 0")
	cmd.Flags().IntVar(&workers, "workers", machine.CPUs(), "photos to decode at once")
	return cmd
}
