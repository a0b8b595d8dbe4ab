// Package config reads, checks and writes experiment configs. A Config that has
// been loaded is valid, and has every default filled in.
package config

import (
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/program"
)

// The limits on a config.
const (
	MaxBytes   = 2 << 20 // of its file
	MaxNesting = 32
	MaxKeys    = 10_000
	MaxPoints  = 1_000_000
	MaxRepeats = 1_000_000
	MaxShards  = 100_000
	MaxRuns    = 5_000_000 // sweep points × repeats × methods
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

	Values  []study.Value // one for each of Study.Keys; see At for the swept ones
	Sweep   []Sweep
	Figures []Figure
	Claims  []Claim
	Slurm   Slurm

	// Notes tell the user of parts of the file that are left out of this run.
	Notes []string

	// The tables as written, for Encode.
	figureTables, claimTables []*node
	slurmTable                map[string]any
}

// Method is one competitor: a built-in method, a variant of one, or an outside
// program.
type Method struct {
	Name, Label string
	Base        int       // index into Study.Methods; -1 for a program
	Reference   bool      // it sees the truth
	Overrides   []Setting // the model keys that differ from the top level

	Program    *program.Spec
	Parameters []byte         // the program's, as a JSON object
	Texts      []string       // the texts among the parameters, since they may name files
	parameters map[string]any // as written, for Encode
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

// Runs returns the number of times that some method runs on some trial.
func (c *Config) Runs() int { return c.Points() * len(c.Methods) * c.Repeats }

func names[T any](items []T, name func(T) string) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = name(item)
	}
	return all
}
