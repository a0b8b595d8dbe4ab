// Package config reads, checks and writes experiment configs. A Config that has
// been loaded is valid, and has every default filled in.
package config

import (
	"iter"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// The limits on a config.
const (
	MaxBytes      = 2 << 20 // of its file
	MaxNesting    = 32
	MaxKeys       = 10_000
	MaxPoints     = 1_000_000
	MaxRepeats    = 1_000_000
	MaxShards     = 100_000
	MaxCandidates = 10_000    // of one tuned method
	MaxRuns       = 5_000_000 // sweep points × repeats × methods
)

// Config is one experiment.
type Config struct {
	Name   string // of its result folder and its figures
	Source string // the file or embedded name, as the user gave it
	Sets   []string

	Study    *Study
	Title    string
	Seed     uint64
	Repeats  int
	Methods  []Method
	Baseline int // index into Methods

	Candidates []Candidate // of every tuned method, in the order of Methods
	Datasets   []Dataset   // none unless the config has [dataset.NAME] tables

	// Scored has the metrics of the run, as indices into Study.Metrics, the main one
	// first. MetricPrograms has the programs of those that the config defines.
	Scored         []int
	MetricPrograms map[int]*Program

	Values  []study.Value // one for each of Study.Keys; see At for the swept ones
	Sweep   []Sweep
	Choices []Choice // the lines of [readings]
	Figures []Figure
	Claims  []Claim
	Slurm   Slurm

	// FigureWidth, in points, replaces the width of every figure unless it is 0. No file sets it.
	FigureWidth float64

	// Notes tell the user of parts of the file that are left out of this run.
	Notes []string

	stated     []string // the keys and method tables that were given
	refusals   []error  // for CheckEffects
	declared   *Study   // before the config added to it
	unaffected [][]bool // by method and swept key; nil for a method that all affect

	// The tables as written, for Encode.
	figureTables, claimTables []*node
	slurmTable                map[string]any
}

// Setting gives a value to the key with that index in Study.Keys.
type Setting struct {
	Key   int
	Value study.Value
}

// Slurm holds the options of the [slurm] table. Empty ones are left to the cluster.
type Slurm struct {
	Partition, Account, Time, Memory string
	CPUs, Shards                     int
	Options                          []string // further arguments of sbatch
}

// Method returns the index of the named method, in any letter case, or -1.
func (c *Config) Method(name string) int {
	return slices.IndexFunc(c.Methods, func(m Method) bool { return strings.EqualFold(m.Name, name) })
}

// MethodNames returns the methods' names in the config's order.
func (c *Config) MethodNames() []string {
	return names(c.Methods, func(m Method) string { return m.Name })
}

// Runs returns the number of times that some method runs on some trial. The runs
// of tuning come on top; see TuningRuns.
func (c *Config) Runs() int { return c.runsOf(0, len(c.Methods)) }

// TuningRuns returns the number of times that some candidate runs on some
// validation split.
func (c *Config) TuningRuns() int { return c.runsOf(len(c.Methods), c.Runners()) }

func (c *Config) runsOf(from, to int) (runs int) {
	for runner := from; runner < to; runner++ {
		runs += c.Slots(runner) * c.Repeats
	}
	return runs
}

// Programs yields each outside program under the name of its table, such as "method.als".
func (c *Config) Programs() iter.Seq2[string, *Program] {
	return func(yield func(string, *Program) bool) {
		for _, d := range c.Datasets {
			if d.Program != nil && !yield("dataset."+d.Name, d.Program) {
				return
			}
		}
		for _, m := range c.Methods {
			if m.Program != nil && !yield("method."+m.Name, m.Program) {
				return
			}
		}
		for _, metric := range c.Scored {
			if p := c.MetricPrograms[metric]; p != nil && !yield("metric."+c.Study.Metrics[metric].Name, p) {
				return
			}
		}
	}
}

func names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}
