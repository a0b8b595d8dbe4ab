package mmm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// ImageJob asks for one method of the mmm study on a whole image table and query
// log, with nothing held out.
type ImageJob struct {
	Table, Trace string // paths; with no trace, no image is warm
	Method       string // one of ImageMethods, in any letter case
	// Capacity takes the place of model.capacity. If it is 0 it is a third of the
	// databases, and at least 4: a fixed number would miss most of a large
	// collection whose databases are not alike.
	Capacity int
	Sets     []string // the other model keys, as "model.adjust=root"
	Seed     uint64
}

// ImageMethods names the methods of the mmm study that need no truth.
func ImageMethods() []string { return config.DirectMethods(Study) }

// ImageSearch answers queries on a user's own collection.
type ImageSearch struct {
	Table *dataset.ImageTable
	// Clusters gives each database's cluster. It is nil if the method forms none.
	Clusters []int

	model   *retrieval.MMM
	route   Route
	options retrieval.SearchOptions
}

// Open reads the files and runs the method.
func (job ImageJob) Open(ctx context.Context, o study.Options) (*ImageSearch, error) {
	in := study.NewInputs(ctx, o)
	c, task, err := config.Direct(Study, job.Method, job.Sets, in.Messages)
	if err != nil {
		return nil, err
	}
	if c.Gives("model.capacity") {
		return nil, errors.New("--set model.capacity is not allowed here; use --capacity")
	}
	s := Study.Settings(c.Values)
	files, err := readImageFiles(in, job.Table, job.Trace)
	if err != nil {
		return nil, err
	}
	// The table itself, at 4 bytes a value, is held already.
	images, features := len(files.table.Images), len(files.table.Features)
	if err := machine.Require(modelBytes(images, features, files.index.Databases, files.listed) - float64(4*images*features)); err != nil {
		return nil, fmt.Errorf("the model of %s %w", job.Table, err)
	}
	s.Capacity = cmp.Or(job.Capacity, max(s.Capacity, (files.index.Databases+2)/3))
	t, p := study.NewTrial(ctx, job.Seed, new(study.Cache)), &Problem{&Task{Index: files.index, Train: files.trace}, s.Model}
	answer, err := Study.Answer(t, task, p)
	if err != nil {
		return nil, err
	}
	model, err := p.MMM(t)
	return &ImageSearch{files.table, answer.Clusters, model, answer.Route, s.searchOptions()}, err
}

// Search returns the best images for a query, and the databases searched; nil
// means all of them. An image from outside has no database to start from, so it
// searches all.
func (s *ImageSearch) Search(q retrieval.ImageQuery, top int) (hits []retrieval.Hit, databases []int, err error) {
	if q.Image >= 0 && q.Image < len(s.Table.Images) && s.route != nil {
		if databases, _, err = s.route(q.Image); err != nil {
			return nil, nil, err
		}
	}
	o := s.options
	o.Top = top
	hits, err = s.model.Search(q, databases, o)
	return hits, databases, err
}
