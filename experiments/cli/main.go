// Package cli holds the commands of cbirlab, so that another module can build its
// own binary with further methods, metrics, generators and studies.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/store"
)

// The exit codes.
const (
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

// failure marks an error that is not the fault of the input: a failed trial, a
// failed gate, or results that could not be written.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed marks err, if there is one, as a failure.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Main runs the command line of this process, and exits. The commands know the
// built-in studies, with whatever has been added to their tables, and those given.
func Main(studies ...study.Definition) {
	if err := experiments.Register(studies...); err != nil {
		fmt.Fprintln(os.Stderr, "cbirlab:", err)
		os.Exit(exitBadInput)
	}
	machine.PaceCollector()
	os.Exit(execute(signalContext(), os.Args[1:], os.Stdout, os.Stderr))
}

// execute runs one command line and returns the exit code.
func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(args)
	output := &checkedWriter{w: stdout}
	root.SetOut(output)
	root.SetErr(stderr)
	err := untilInterrupted(ctx, func() error {
		err := root.ExecuteContext(ctx)
		return cmp.Or(output.err, err)
	})
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintln(stderr, "cbirlab: interrupted")
		return exitInterrupted
	}
	fmt.Fprintln(stderr, "cbirlab:", err)
	if _, ok := errors.AsType[failure](err); ok || errors.Is(err, syscall.ENOSPC) {
		return exitFailed
	}
	return exitBadInput
}

// checkedWriter remembers the first error, so that no command has to look at the
// result of each print.
type checkedWriter struct {
	w   io.Writer
	err error
}

func (c *checkedWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	if err != nil && c.err == nil {
		c.err = failure{fmt.Errorf("cannot print the output: %w", err)}
	}
	return n, err
}

func init() { cobra.AddTemplateFunc("build", store.Build) }

const about = `cbirlab runs experiments on recommendation and image retrieval. It reruns two
papers, on soft queries and on the Markov Model Mediator, and compares your own
methods on your own data.

An experiment is described by a CONFIG, which is a TOML file or the name of one
that is built in. "cbirlab list" names those, and "cbirlab show" prints one to edit.`

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "cbirlab",
		Short:         "Experiments on soft queries and Markov Model Mediator image retrieval",
		Long:          about,
		Example:       "  cbirlab reproduce\n  cbirlab show incomplete > mine.toml\n  cbirlab run mine.toml --set repeats=3",
		Version:       store.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate(`cbirlab {{.Version}}, build {{printf "%.12s" build}}` + "\n")
	root.SetFlagErrorFunc(explainFlag)
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Experiments:", reproduceCommand(), runCommand(), reportCommand(), checkCommand(), diffCommand(), replayCommand(),
		listCommand(), showCommand(), generateCommand())
	group("On your own files, with no config:", clusterCommand(), queryCommand(), featuresCommand(), partitionCommand(), searchCommand())
	return root
}
