package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/report"
	"github.com/cbirlab/cbirlab/internal/store"
)

func reproduceCommand() *cobra.Command {
	var flags planFlags
	var out string
	cmd := &cobra.Command{
		Use:   "reproduce",
		Short: "Run both papers' experiments, draw their figures and judge their claims",
		Long: `Run every paper config into a folder of its own, and write index.html over
them all. A claim that fails is a finding, not an error.`,
		Example: "  cbirlab reproduce\n  cbirlab reproduce --set repeats=100 --out results/long",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("reproduce runs every paper config; for one, use: cbirlab run %s", shellWords(args[0]))
			}
			return nil
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			if err := report.IndexWritable(out); err != nil {
				return err
			}
			var sweeps []*experiments.Sweep
			for _, name := range figuresFirst(configs.Papers()) {
				plan, err := flags.plan(ctx, cmd, name)
				if err != nil {
					return err
				}
				sweep, err := openFolder(plan, filepath.Join(out, name), experiments.OpenOptions{})
				if err != nil {
					return err
				}
				sweeps = append(sweeps, sweep)
			}

			var reports []*report.Report
			var failures []error
			for i, sweep := range sweeps {
				start := time.Now()
				if err := runTrials(ctx, cmd, sweep, store.Shard{}); err != nil {
					return err
				}
				r, err := writeReport(cmd, sweep.Dir, sweep.Stored.Table, sweep.Stored.Table, sweep.Manifest)
				if err != nil {
					return err
				}
				reports, failures = append(reports, r), append(failures, failedRuns(sweep.Stored.Table))
				fmt.Fprintf(cmd.ErrOrStderr(), "[%d/%d] %s: %.1f s\n", i+1, len(sweeps), sweep.Config.Name, time.Since(start).Seconds())
			}
			if err := report.WriteIndex(out, reports, nil); err != nil {
				return failed(err)
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "figures and verdicts: %s\n", filepath.Join(out, report.IndexFile))
			return errors.Join(failures...)
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&out, "out", resultsDir, "the folder that gets one result folder for each config")
	return cmd
}

// figuresFirst puts the configs of the papers' own figures before the others.
func figuresFirst(names []string) []string {
	var figures, others []string
	for _, name := range names {
		if strings.Contains(name, "-fig") {
			figures = append(figures, name)
		} else {
			others = append(others, name)
		}
	}
	return append(figures, others...)
}
