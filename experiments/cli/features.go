package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/photos"
)

// featuresFlags are the flags of the features command.
type featuresFlags struct {
	out         string
	colourFloor float64
	workers     int
}

func featuresCommand() *cobra.Command {
	var f featuresFlags
	cmd := &cobra.Command{
		Use:   "features FOLDER",
		Short: "Make the image table of a folder of photos",
		Long: `Make an image table: image, database, 13 colour features and 6 texture features.

Each subfolder is a database. A photo's id is its path, starting with FOLDER as
you typed it. JPEG, PNG, GIF, WebP, TIFF and BMP files are read; others are skipped.
Photos that cannot be read are named and left out, and the exit code is then 1.

With --out, the next run measures only the photos that are new or have changed.
What it needs for that is kept in a hidden file beside the table.`,
		Example: "  cbirlab features photos --out table.csv",
		Args:    oneArgument("FOLDER"),
		RunE:    func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&f.out, "out", "", "write the table to this `file`, or bring it up to date (default: print it)")
	cmd.Flags().Float64Var(&f.colourFloor, "colour-floor", features.DefaultColourFloor, "colour shares below this become 0")
	cmd.Flags().IntVar(&f.workers, "workers", machine.CPUs(), "photos to decode at once")
	return cmd
}

func (f *featuresFlags) run(cmd *cobra.Command, path string) error {
	if err := cmp.Or(checkColourFloor(f.colourFloor), checkWorkers(f.workers), checkOutput("--out", f.out, path), checkOwnTable(f.out)); err != nil {
		return err
	}
	folder, err := photos.FindPhotos(path)
	if err != nil {
		return err
	}
	if f.out != "" {
		folder.Cache = filepath.Join(filepath.Dir(f.out), "."+filepath.Base(f.out)+".cache")
	}
	fmt.Fprintln(cmd.ErrOrStderr(), folder.Summary)
	meter := progress.Start(cmd.ErrOrStderr(), "photos", len(folder.Paths))
	release := holdExit() // so that an interrupted run keeps what it has measured
	raw, unreadable := folder.Measure(cmd.Context(), f.workers, func() { meter.Add(1) })
	release()
	meter.Stop()
	if len(raw) == 0 {
		return unreadable
	}
	table := folder.Table(raw, f.colourFloor)
	if f.out == "" {
		return failed(errors.Join(table.Write(cmd.OutOrStdout()), unreadable))
	}
	err = replace.File(f.out, table.Write)
	if err == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "%s: %s; %d measured, %d unchanged\n", f.out, delimited.Count(len(raw), "photo"), len(raw)-folder.Reused, folder.Reused)
	}
	return failed(errors.Join(err, unreadable))
}

// checkOwnTable refuses to replace a file that this command did not write, or to
// which columns have been added since.
func checkOwnTable(path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return nil //nolint:nilerr // there is nothing to lose
	}
	header, _ := delimited.Read(path, delimited.Options{}, func(r *delimited.Reader) ([]string, error) {
		r.TakeHeader()
		return r.Names, nil
	})
	if !slices.Equal(header, append([]string{"image", "database"}, features.ImageFeatureNames()...)) {
		return fmt.Errorf("--out %s would replace a file whose columns are not those that cbirlab features writes; choose another name, or remove it", path)
	}
	return nil
}
