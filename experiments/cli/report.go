package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

func reportCommand() *cobra.Command {
	var sets []string
	var width string
	cmd := &cobra.Command{
		Use:   "report DIR",
		Short: "Redraw the tables, figures and page of a result folder",
		Long: `Merge what is stored in a result folder, shards included, and write its tables,
figures and page again. It runs no trial and no outside program. Use --set, or
edit DIR/config.toml, to change labels, figures, claims or the baseline.

The exit code is 1 if any run is missing or failed. The tables then say so, and
none that is whole is replaced.`,
		Example: `  cbirlab report results/shahabi-fig1a
  cbirlab report results/shahabi-fig1a --width column
  cbirlab report results/shahabi-fig1a --set 'method.edc.label=Partial distance'`,
		Args: oneArgument("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, manifest, err := readResults(cmd.ErrOrStderr(), args[0], sets)
			if err != nil {
				return err
			}
			if err := report.Writable(args[0], t.Config); err != nil {
				return err
			}
			if cmd.Flags().Changed("width") {
				points, err := config.ParseWidth(width)
				if err != nil {
					return fmt.Errorf("--width: %w", err)
				}
				t.Config.FigureWidth = points
			}
			for _, note := range t.Config.Notes {
				fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
			}
			whole := t // --set may show fewer rows, but trials.csv must agree with config.toml
			if len(sets) > 0 {
				if asStored, _, err := readResults(io.Discard, args[0], nil); err == nil {
					whole = asStored
				}
			}
			if t.Shortfall() != "" && whole.Shortfall() == "" {
				return failure{errors.New("--set asks for runs that the folder lacks, so no table was replaced; give it to cbirlab run to add them")}
			}
			return present(cmd, args[0], whole, t, manifest, nil)
		},
	}
	setFlag(cmd, &sets)
	cmd.Flags().StringVar(&width, "width", "", "draw every figure this wide: column, text, or a length such as 3.5in")
	return cmd
}

// readResults reads a result folder's records, or a reference's trials.csv. It
// refuses a folder with nothing to show, so that good tables are never replaced
// by empty ones.
func readResults(messages io.Writer, dir string, sets []string) (*table.Table, *store.Manifest, error) {
	if !store.HasParts(dir) {
		t, m, err := store.ReadReference(dir, sets, experiments.Studies())
		if inside, _ := fs.Glob(os.DirFS(dir), "*/"+store.ManifestFile); inside != nil && errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s holds result folders; name one, as in: cbirlab report %s", dir, shellWords(filepath.Join(dir, filepath.Dir(inside[0]))))
		}
		return t, m, err
	}
	folder, err := store.Open(dir, sets, experiments.Studies())
	if err != nil {
		return nil, nil, err
	}
	stored, err := folder.Read()
	switch {
	case err != nil:
		return nil, nil, err
	case stored.Table.Count(table.Missing) < folder.Config.Runs():
		nameMissing(messages, stored)
		return stored.Table, folder.Manifest, nil
	case stored.Foreign == 0:
		return nil, nil, failure{fmt.Errorf("%s holds no finished trial, so no table was replaced", filepath.Join(dir, store.PartsDir))}
	}
	return nil, nil, fmt.Errorf("%s: none of the %d stored method runs belongs to this config; a changed seed or key needs cbirlab run", dir, stored.Foreign)
}

// nameMissing says which shards and trials have no result.
func nameMissing(w io.Writer, stored *store.Stored) {
	const mostNamed = 10
	c := stored.Table.Config
	if stored.Table.Count(table.Missing) == 0 {
		return
	}
	var shards []string
	for _, shard := range stored.MissingShards() {
		shards = append(shards, shard.String())
	}
	if shards != nil {
		fmt.Fprintf(w, "missing or unfinished: shard %s\n", strings.Join(shards, ", "))
	}
	if stored.OtherBuild > 0 {
		fmt.Fprintf(w, "%d stored method runs come from another build and do not count; give every shard the same binary\n", stored.OtherBuild)
	}
	named := 0
	for point := range c.Points() {
		var gaps []string
		for method, m := range c.Methods {
			if n := table.Count(stored.Table.Runs(point, method), table.Missing); n > 0 {
				gaps = append(gaps, fmt.Sprintf("%s %d", m.Name, n))
			}
		}
		if gaps == nil {
			continue
		}
		named++
		if named > mostNamed {
			fmt.Fprintln(w, "and at further points")
			return
		}
		fmt.Fprintf(w, "%s: %s\n", strings.TrimSpace("missing repeats "+c.PointName(point)), strings.Join(gaps, ", "))
	}
}
