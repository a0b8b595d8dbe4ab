package mmm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/sim/dataset"
)

// ImageJob asks for one method of the mmm study on a whole collection of images
// and its query log, with nothing held out.
type ImageJob struct {
	// ImageFiles names the files. With no trace, the log is empty.
	dataset.ImageFiles
	Method string // one of ImageMethods, in any letter case
	// Capacity takes the place of model.capacity. If it is 0 it is a third of the
	// databases, and at least 4: a fixed number would miss most of a large
	// collection whose databases are not alike.
	Capacity int
	// Sets has the other model keys, as "model.adjust=root". Without model.ranker,
	// the ranker is blend.
	Sets []string
	Seed uint64
}

// ImageMethods names the methods of the mmm study that need no truth.
func ImageMethods() []string { return config.DirectMethods(Study) }

// ImageSearch answers queries on a user's own collection.
type ImageSearch struct {
	Table  *dataset.ImageTable
	Ranker retrieval.Ranker

	searcher *retrieval.Searcher
	route    Route
}

// Open reads the files, runs the method and builds the ranker.
func (job ImageJob) Open(ctx context.Context, o study.Options) (*ImageSearch, error) {
	r, err := job.start(ctx, o)
	if err != nil {
		return nil, err
	}
	if err := r.files.makeIndex(*r.files.table.Corpus, job.ImageFiles); err != nil {
		return nil, err
	}
	if !r.config.Gives("model.ranker") {
		r.model.Ranker = retrieval.RankBlend
	}
	if err := r.checkRanker(); err != nil {
		return nil, err
	}
	r.noteIdleKeys(r.model.Ranker)
	z := r.files.size()
	t, p, answer, err := r.answer(z.rankerBytes(r.model.Ranker))
	if err != nil {
		return nil, err
	}
	searcher, err := p.searcher(t, p.searchOptions())
	return &ImageSearch{r.files.table, p.Ranker, searcher, answer.Route}, err
}

// Search returns the best images for each query, and sets the databases of each to
// those that it searched; nil means all of them. An image from outside has no
// database to start from, so it searches all.
func (s *ImageSearch) Search(queries []retrieval.ImageQuery, top int) (hits [][]retrieval.Hit, err error) {
	for u, q := range queries {
		if q.Image >= 0 && q.Image < len(s.Table.Images) && s.route != nil {
			if queries[u].Databases, _, err = s.route(q.Image); err != nil {
				return nil, err
			}
		}
	}
	return s.searcher.Search(queries, top)
}

// Partition reads the files and runs a method that forms clusters. It returns the
// names of the databases and the cluster of each. Where the files name no
// databases, each image is taken as one.
func (job ImageJob) Partition(ctx context.Context, o study.Options) (databases []string, clusters []int, err error) {
	r, err := job.start(ctx, o)
	if err != nil {
		return nil, nil, err
	}
	if r.config.Gives("model.ranker") {
		return nil, nil, errors.New("--set model.ranker has no effect here, since nothing is ranked; remove it")
	}
	corpus, databases := *r.files.table.Corpus, r.files.table.Databases
	if slices.Equal(databases, []string{dataset.OneDatabase}) {
		databases = r.files.table.Images
		if len(databases) > retrieval.MaxDatabases {
			return nil, nil, fmt.Errorf("no table gives the images' databases, so each of the %d images is one, and at most %d are allowed", len(databases), retrieval.MaxDatabases)
		}
		corpus.Database, corpus.Databases = make([]int, len(databases)), len(databases)
		for i := range corpus.Database {
			corpus.Database[i] = i
		}
	}
	if err := r.files.makeIndex(corpus, job.ImageFiles); err != nil {
		return nil, nil, err
	}
	r.noteIdleKeys("")
	_, _, answer, err := r.answer(0)
	if err != nil {
		return nil, nil, err
	}
	if answer.Clusters == nil {
		return nil, nil, fmt.Errorf("the method %s forms no clusters", job.Method)
	}
	return databases, answer.Clusters, nil
}

// jobRun is a job whose keys and files have been read.
type jobRun struct {
	ImageJob
	in     *study.Inputs
	config *config.Config
	task   *study.Task
	model  Model
	files  *imageFiles
}

func (job ImageJob) start(ctx context.Context, o study.Options) (r *jobRun, err error) {
	r = &jobRun{ImageJob: job, in: study.NewInputs(ctx, o)}
	if r.config, r.task, err = config.Direct(Study, job.Method, job.Sets, r.in.Messages); err != nil {
		return nil, err
	}
	if r.config.Gives("model.capacity") {
		return nil, errors.New("--set model.capacity is not allowed here; use --capacity")
	}
	r.model, r.Method, r.Map = Study.Settings(r.config.Values).Model, strings.ToLower(r.Method), true
	r.files, err = readImageFiles(r.ImageFiles, r.in.Messages)
	return r, err
}

func (r *jobRun) checkRanker() error {
	ranker := r.model.Ranker
	switch info := ranker.Info(); {
	case r.Trace == "" && !info.UsesFeatures:
		return fmt.Errorf("the ranker %s needs --trace FILE, a query log", ranker)
	case r.Trace != "" && !info.UsesLog && r.Method == "serial":
		fmt.Fprintf(r.in.Messages, "note: the ranker %s does not use the log; the default, blend, does\n", ranker)
	}
	return r.files.checkRanker(ranker)
}

// noteIdleKeys names the model keys that were given, and that neither the method nor
// the ranker reads.
func (r *jobRun) noteIdleKeys(ranker retrieval.Ranker) {
	unread := unreadBy(ranker)
	if !slices.Contains(similarityMethods, r.Method) {
		unread = append(unread, "model.adjust")
	}
	for _, key := range unread {
		if r.config.Gives(key) {
			fmt.Fprintf(r.in.Messages, "note: %s has no effect here, since it is part of a method or ranker of the 2004 paper that is not in use\n", key)
		}
	}
}

// answer runs the method on a problem with no queries, if there is memory for the
// model and so many bytes more.
func (r *jobRun) answer(moreBytes float64) (*study.Trial, *Problem, *Answer, error) {
	z := r.files.size()
	if err := r.files.checkMethod(r.Method); err != nil {
		return nil, nil, nil, err
	}
	if err := machine.Require(z.modelBytes() + moreBytes); err != nil {
		return nil, nil, nil, fmt.Errorf("the model of %s %w", cmp.Or(r.Table, r.Vectors, r.Trace), err)
	}
	r.model.Capacity = cmp.Or(r.Capacity, max(r.model.Capacity, z.thirdOfDatabases()))
	t := study.NewTrial(r.in.Context, r.Seed, new(study.Cache))
	p := &Problem{Task: &Task{Index: r.files.index, Train: r.files.log.Patterns}, Model: r.model, unranked: true}
	answer, err := Study.Answer(t, r.task, p)
	return t, p, answer, err
}
