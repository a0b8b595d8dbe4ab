package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/progress"
	"github.com/cbirlab/cbirlab/internal/replace"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// clusterFlags are the flags of the cluster command.
type clusterFlags struct {
	job               incomplete.ClusterJob
	reading           ratingsFlags
	centroids, filled string
	workers           int
}

const mostReruns = 1000

func clusterCommand() *cobra.Command {
	var f clusterFlags
	cmd := &cobra.Command{
		Use:   "cluster RATINGS",
		Short: "Cluster the users of a ratings file, and fill its holes",
		Long: `Cluster the users of a ratings file, long (user,item,rating) or wide (a row for
each user), and print user,cluster. Clusters are numbered from 1. Without -k,
loo chooses the number of clusters from the data and other methods take 6.
A summary on stderr says how stable each cluster is and what marks it out.`,
		Example: "  cbirlab cluster ratings.csv > clusters.csv\n" +
			"  cbirlab cluster ratings.csv -k 8 --method edc --centroids centroids.csv --filled filled.csv",
		Args: oneArgument("RATINGS"),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.job.Path = args[0]
			return f.run(cmd)
		},
	}
	flags, methods := cmd.Flags(), incomplete.ClusterMethods()
	flags.IntVarP(&f.job.K, "clusters", "k", 0, "number of clusters")
	flags.StringVar(&f.job.Method, "method", "loo", "one of "+strings.Join(methods, ", "))
	flags.StringVar(&f.centroids, "centroids", "", "write a row for each cluster to this `file`")
	flags.StringVar(&f.filled, "filled", "", "write a row for each user, with its holes filled, to this `file`")
	f.reading.register(cmd)
	flags.StringArrayVar(&f.job.Sets, "set", nil, "set a key of the model or the method, as `model.key=value`; may be repeated")
	flags.IntVar(&f.job.Reruns, "reruns", 0, "times to cluster again, to measure stability; 0 skips it (default: 5, and fewer on millions of ratings)")
	flags.Uint64Var(&f.job.Seed, "seed", 1, "seed of the method's random choices")
	flags.IntVar(&f.workers, "workers", machine.CPUs(), "threads to use; it never changes a result")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("method", cobra.FixedCompletions(methods, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (f *clusterFlags) check(cmd *cobra.Command) error {
	switch {
	case f.job.K < 1 && cmd.Flags().Changed("clusters"):
		return fmt.Errorf("-k %d is not allowed; expected 1 or more", f.job.K)
	case f.job.Reruns < 0 || f.job.Reruns > mostReruns:
		return fmt.Errorf("--reruns %d is not allowed; expected 0 to %d", f.job.Reruns, mostReruns)
	case f.filled != "" && f.centroids != "" && config.RealPath(f.filled) == config.RealPath(f.centroids):
		return fmt.Errorf("--centroids and --filled both name %s", f.filled)
	}
	if !cmd.Flags().Changed("reruns") {
		f.job.Reruns = study.Auto
	}
	f.job.ClustersOnly = f.filled == ""
	if err := f.reading.check(); err != nil {
		return err
	}
	f.job.Reading = f.reading.RatingsOptions
	return cmp.Or(checkWorkers(f.workers), checkOutput("--centroids", f.centroids, f.job.Path), checkOutput("--filled", f.filled, f.job.Path))
}

func (f *clusterFlags) run(cmd *cobra.Command) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	stop := showElapsed(cmd.ErrOrStderr(), "working")
	result, err := f.job.Run(cmd.Context(), experiments.Options{Workers: f.workers, Messages: cmd.ErrOrStderr()})
	stop()
	if err != nil {
		return err
	}
	err = f.writeFiles(cmd, result.Ratings, result.Fit)
	if err == nil {
		err = result.Ratings.WriteClusters(cmd.OutOrStdout(), result.Fit.Labels)
	}
	if err == nil { // last, so that it stays on the screen
		printClusterSummary(cmd.ErrOrStderr(), strings.ToLower(f.job.Method), result)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return failure{err}
	}
	return err
}

func (f *clusterFlags) writeFiles(cmd *cobra.Command, ratings *dataset.Ratings, fit *algos.Fit) error {
	if f.centroids != "" {
		if err := replace.File(f.centroids, func(w io.Writer) error { return ratings.WriteCentroids(w, fit.Centroids) }); err != nil {
			return err
		}
	}
	if f.filled == "" {
		return nil
	}
	meter := progress.Start(cmd.ErrOrStderr(), "filling users", len(ratings.Users))
	defer meter.Stop()
	return replace.File(f.filled, func(w io.Writer) error {
		return ratings.WriteFilled(w, fit.Predict, func() error {
			meter.Add(1)
			return cmd.Context().Err()
		})
	})
}
