// Package experiments loads configs, and plans and runs their trials. The studies
// themselves are in the packages beneath it.
package experiments

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/experiments/incomplete"
	"github.com/cbirlab/cbirlab/experiments/mmm"
	"github.com/cbirlab/cbirlab/experiments/softquery"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// The types that Load and Plan.Run return, and the options of NewPlan.
type (
	// Config is one experiment, valid and with every default filled in. Study
	// declares its keys and metrics, Methods lists its methods, and Points and
	// PointName describe its sweep.
	Config = config.Config
	// Results holds a result for each sweep point, method and repeat. Select and
	// Get return series, and WriteTrials writes trials.csv.
	Results = table.Table
	// Series is one metric of one method at one sweep point, with a value for each repeat.
	Series = table.Series
	// Cell names a sweep point, a method and a position on each axis.
	Cell = config.Cell
	// Run is the result of one method on one trial.
	Run = table.Run
	// Shard is a share of the trials of a sweep, and its zero value is all of them.
	Shard = store.Shard
	// Options says how to run a plan. None of them changes a result.
	Options = study.Options
)

// studies lists every study.
var studies = []study.Definition{incomplete.Study, softquery.Study, mmm.Study}

// Register adds studies to the built-in ones, and checks them all, with whatever
// has been added to their tables. Call it before any config is loaded.
func Register(more ...study.Definition) error {
	all := slices.Concat(studies, more)
	_, err := declare(all)
	if err == nil {
		studies = all
	}
	return err
}

func declare(definitions []study.Definition) (all []*study.Declaration, err error) {
	for _, definition := range definitions {
		if definition == nil {
			return all, errors.New("a study is nil")
		}
		d, err := definition.Declare()
		if err != nil {
			return all, err
		}
		if slices.ContainsFunc(all, func(other *study.Declaration) bool { return other.Name == d.Name }) {
			return all, fmt.Errorf("two studies are named %q", d.Name)
		}
		all = append(all, d)
	}
	return all, nil
}

// Studies returns what each study declares of itself.
func Studies() []*study.Declaration {
	all, _ := declare(studies) // Register and Load report a study that is not well formed
	return all
}

// Load reads the config at a path, or the embedded one of that name, and applies
// overrides of the form "key=value".
func Load(source string, sets ...string) (*Config, error) {
	all, err := declare(studies)
	if err != nil {
		return nil, err
	}
	return config.Load(source, sets, all)
}
