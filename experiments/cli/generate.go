package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
)

func generateCommand() *cobra.Command {
	var flags planFlags
	var out string
	var point, repeat int
	cmd := &cobra.Command{
		Use:   "generate CONFIG --out DIR",
		Short: "Write one trial's data in the formats of users' files",
		Long: `Write the data of one trial, by default the first, as files that the other
commands and other tools can read. An existing file is never changed.`,
		Example:           "  cbirlab generate shahabi-fig1a --set data.missing=0.6 --out data\n  cbirlab cluster data/ratings.csv",
		Args:              oneArgument("CONFIG"),
		ValidArgsFunction: completeConfigs,
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return errors.New("generate needs --out DIR")
			}
			plan, err := flags.plan(cmd.Context(), cmd, args[0])
			if err != nil {
				return err
			}
			moved, err := writeNew(out, "--out", func(draft string) error { return plan.Generate(cmd.Context(), point, repeat, draft) })
			for _, path := range moved {
				fmt.Fprintln(cmd.OutOrStdout(), path)
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&out, "out", "", "the folder to write into")
	trialFlags(cmd, &point, &repeat)
	return cmd
}

// writeNew lets write fill a draft folder, and then moves its files into dir, which
// the user named with the flag.
func writeNew(dir, flag string, write func(draft string) error) (paths []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(dir, ".tmp-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // hidden, and of no use
	if err := write(draft); err != nil {
		return nil, err
	}
	return moveNew(draft, dir, flag)
}

// moveNew moves the files of one folder into another, unless that would change a
// file that is there.
func moveNew(from, to, flag string) (paths []string, err error) {
	entries, err := os.ReadDir(from)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		path := filepath.Join(to, entry.Name())
		old, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if fresh, _ := os.ReadFile(filepath.Join(from, entry.Name())); err != nil || !bytes.Equal(old, fresh) {
			return nil, fmt.Errorf("%s exists with other content; remove it, or choose another folder with %s", path, flag)
		}
	}
	for _, entry := range entries {
		path := filepath.Join(to, entry.Name())
		if err := os.Rename(filepath.Join(from, entry.Name()), path); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
