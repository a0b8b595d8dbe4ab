// Package mmm is the study of Shyu et al. (2004): retrieval within clusters of image
// databases, against retrieval from all of them.
package mmm

import (
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// The types of the study's tables.
type (
	// Method says where each query searches, how the images rank, or both.
	Method = study.Method[*Problem, *Answer]
	// Metric scores an answer.
	Metric = study.Metric[*Answer, *Truth]
)

// Study is the mmm study.
var Study = &study.Study[Settings, *Data, *Problem, *Answer, *Truth]{
	Name:       "mmm",
	About:      "clustering of image databases by their query log, and retrieval within the clusters (Shyu et al. 2004)",
	Population: "queries",

	Defaults: defaults(),
	Keys:     (*Settings).keys,
	Prepare:  (*Settings).prepare,

	Data:    makeData,
	Split:   split,
	Pose:    func(own *Settings, p *Problem) *Problem { return &Problem{Task: p.Task, Model: own.Model} },
	Shuffle: shuffle,

	Methods:        methods,
	DefaultMethods: []string{"serial", "greedy"},
	Check:          checkAnswer,
	Complete:       complete,
	Metrics:        metrics,
	Axes:           []study.Axis{{Name: "scope", Label: "Scope (images retrieved)", MeanOver: "scopes"}, {Name: "cluster", Label: "Cluster", Detail: true}},

	Outside:   study.Outside[Settings, *Data, *Problem, *Answer, *Truth]{Method: askMethod},
	WriteData: writeData,
}

// Settings holds the study's keys.
type Settings struct {
	corpus   sim.CorpusOptions
	users    sim.TraceOptions
	testPool string

	generator            string
	photos, table, trace string
	holdout              float64
	files                *imageFiles // what those paths hold; nil for a simulated corpus

	Model
}

// Model holds the model keys.
type Model struct {
	Capacity int                  `json:"capacity"`
	Adjust   retrieval.Adjustment `json:"adjust"`
	Ranker   retrieval.Ranker     `json:"ranker"`
	Factor   string               `json:"factor"`
	Order    string               `json:"order"`
	Cold     retrieval.ColdRule   `json:"cold"`
}

func (k Model) searchOptions() retrieval.SearchOptions {
	return retrieval.SearchOptions{Top: widestScope, Ranker: k.Ranker, Clamp: k.Factor == "clamp", Descending: k.Order == "descending", Cold: k.Cold}
}

// The paper's counts.
const paperTrainQueries, paperTestQueries = 1400, 160

func defaults() Settings {
	return Settings{
		corpus: sim.CorpusOptions{DealOptions: sim.DealOptions{Databases: 12, Groups: 3, Locality: 0.8},
			Images: 18_700, Concepts: 72, Spread: 1.05, ColourFloor: features.DefaultColourFloor},
		users: sim.TraceOptions{Train: study.Auto, Test: study.Auto, Shown: study.Auto,
			Popularity: 0.5, Hit: 0.9, Noise: 0.01, MaxFreq: 100, Zipf: 1},
		generator: study.OwnData,
		testPool:  "any",
		holdout:   0.2,
		Model: Model{Capacity: 4, Adjust: retrieval.AdjustPow10, Ranker: retrieval.RankMMM,
			Factor: "literal", Order: "index", Cold: retrieval.ColdFeatures},
	}
}

func (s *Settings) keys() []study.Key {
	const photos, table, trace = "data.photos", "data.table", "data.trace"
	c, u := &s.corpus, &s.users
	return []study.Key{
		study.Int(&c.Databases, "data.databases", 1, retrieval.MaxDatabases, "number of image databases").Labelled("Databases").Unless(table).When(study.GeneratorKey, study.OwnData),
		study.Int(&c.Images, "data.images", 2, sim.MaxCorpusImages, "number of images").Labelled("Images").Unless(photos, table).When(study.GeneratorKey, study.OwnData),
		study.Int(&c.Groups, "data.groups", 1, retrieval.MaxDatabases, "planted groups of databases").Unless(table).When(study.GeneratorKey, study.OwnData),
		study.Int(&c.Concepts, "data.concepts", 1, sim.MaxConcepts, "concepts; each is at home in one group").Unless(photos, table).When(study.GeneratorKey, study.OwnData),
		study.Float(&c.Locality, "data.locality", 0, 1, "share of a database drawn from the concepts at home in its group").Labelled("Locality (share of images from home concepts)").Unless(table).When(study.GeneratorKey, study.OwnData),
		study.Float(&c.Spread, "data.spread", 0, 10, "standard deviation of images about their concept's centre").Labelled("Spread about the centre").Unless(photos, table).When(study.GeneratorKey, study.OwnData),
		study.Float(&c.ColourFloor, "data.colour_floor", 0, 1, "colour shares below this become 0").Unless(table).When(study.GeneratorKey, study.OwnData),
		study.Float(&u.Popularity, "data.popularity", 0, 10, "the database of rank r draws queries in proportion to r^-popularity").Unless(trace),
		study.Int(&u.Train, "data.train_queries", 0, sim.MaxCorpusImages,
			"training queries; auto is 1400, or 7.5% of the images if they are real or too few for that").Labelled("Training queries").OrAuto().Unless(trace),
		study.Int(&u.Test, "data.test_queries", 1, sim.MaxCorpusImages, "test queries; auto is 160, but at most a fifth of the images").OrAuto().Unless(trace),
		study.Choice(&s.testPool, "data.test_pool", "test any image, or only those that some training pattern holds", "any", "warm").Unless(trace),
		study.Int(&u.Shown, "data.shown", 1, 10_000, "images shown to a simulated user; auto is 50, or 20 for fewer than 5000 real images").OrAuto().Unless(trace),
		study.Float(&u.Hit, "data.p_hit", 0, 1, "chance that the user marks an image of the query's concept").Unless(trace),
		study.Float(&u.Noise, "data.p_noise", 0, 1, "chance that the user marks any other image").Labelled("Stray marks (probability)").Unless(trace),
		study.Int(&u.MaxFreq, "data.max_freq", 1, 1_000_000_000, "frequency of the commonest training query").Unless(trace),
		study.Float(&u.Zipf, "data.zipf", 0, 10, "the query of rank r has frequency ceil(max_freq / r^zipf)").Unless(trace),
		study.GeneratorName(&s.generator).Unless(photos, table),
		study.Path(&s.photos, photos, "real photos, in a folder for each concept; they are dealt to the databases"),
		study.Path(&s.table, table, "a real image table: image,database[,concept],<feature>..."),
		study.Path(&s.trace, trace, "a real query log for the table: query,image[,freq]"),
		study.Float(&s.holdout, "data.holdout", 0, 1, "share of the log's query images held out as tests").Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(trace, study.GeneratorKey),

		study.Int(&s.Capacity, "model.capacity", 1, retrieval.MaxDatabases, "most databases in a cluster").Labelled("Capacity (databases per cluster)").ForOutside(),
		study.Choice(&s.Adjust, "model.adjust", "the factor F(n) of Eq. 1: 10^n, 1, or the nth root of the term",
			retrieval.AdjustPow10, retrieval.AdjustNone, retrieval.AdjustRoot).Labelled("Adjustment of Eq. 1").Scored(),
		study.Choice(&s.Ranker, "model.ranker", "how the images searched are ranked; mmm is Eq. 7-9", retrieval.Rankers()...).Labelled("Ranker").ForOutside(),
		study.Choice(&s.Factor, "model.factor", "keep the negative factors of Eq. 7-8, or raise them to 0", "literal", "clamp").Scored(),
		study.Choice(&s.Order, "model.order", "take the query's features in index order, or largest first", "index", "descending").Labelled("Feature order").Scored(),
		study.Choice(&s.Cold, "model.cold", "what orders the images that Eq. 7-9 score alike",
			retrieval.ColdFeatures, retrieval.ColdAffinity, retrieval.ColdNone).Labelled("Tie rule").Scored(),
	}
}
