// Package mmm is the study of Shyu et al. (2004): retrieval within clusters of image
// databases, against retrieval from all of them.
package mmm

import (
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
	"github.com/cbirlab/cbirlab/sim/dataset"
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
	Resplit: resplit,
	Folds:   study.Condition{Keys: []string{"data.split"}, Values: []string{string(sim.SplitKFold)}},
	Pose:    func(s *Settings, p *Problem) *Problem { return p.with(p.Task, s.Model) },
	Shuffle: shuffle,

	Methods:        methods,
	DefaultMethods: []string{"serial", "greedy"},
	Check:          checkAnswer,
	Complete:       complete,
	Metrics:        metrics,
	Axes:           []study.Axis{{Name: "scope", Label: "Scope (images retrieved)", MeanOver: "scopes"}, {Name: "cluster", Label: "Cluster", Detail: true}},

	Outside:     study.Outside[Settings, *Data, *Problem, *Answer, *Truth]{Data: askData, Method: askMethod, Metric: askMetric},
	WriteData:   writeData,
	WriteAnswer: writeAnswer,
}

// Settings holds the study's keys.
type Settings struct {
	generator string
	corpus    sim.CorpusOptions
	users     sim.TraceOptions
	testPool  string

	photos string
	folder *photoFiles // what that path holds, or nil
	paths  dataset.ImageFiles
	files  *imageFiles // what those hold, or nil

	split      sim.SplitOptions
	splitNotes []string // what a reader should know about the split of a user's log

	Model

	top          int // the depth of the ranking metrics
	namedMetrics bool
	unranked     bool // no metric reads the rankings
}

func (s *Settings) isReal() bool { return s.folder != nil || s.files != nil }

// depth returns how many images of a ranking some metric reads.
func (s *Settings) depth() int { return max(widestScope, s.top) }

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
	return retrieval.SearchOptions{Ranker: k.Ranker, Clamp: k.Factor == "clamp", Descending: k.Order == "descending", Cold: k.Cold}
}

// readsEquationsAsUsual reports whether the keys for Eq. 1-9 all have their defaults.
func (k Model) readsEquationsAsUsual() bool {
	usual := defaults().Model
	usual.Capacity, usual.Ranker = k.Capacity, k.Ranker
	return k == usual
}

// defaultTop is the default of score.top.
const defaultTop = 10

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
		split:     sim.SplitOptions{Kind: sim.SplitRandom, Holdout: 0.2},
		top:       defaultTop,
		Model: Model{Capacity: 4, Adjust: retrieval.AdjustPow10, Ranker: retrieval.RankMMM,
			Factor: "literal", Order: "index", Cold: retrieval.ColdFeatures},
	}
}

func (s *Settings) keys() []study.Key {
	const photos, table, vectors, trace, test = "data.photos", "data.table", "data.vectors", "data.trace", "data.test"
	// dealt keys describe databases that the study deals, drawn keys images that it
	// draws, and simulated keys users that it simulates.
	dealt := func(k study.Key) study.Key {
		return k.Unless(table, vectors, trace).When(study.GeneratorKey, study.OwnData)
	}
	drawn := func(k study.Key) study.Key { return dealt(k).Unless(photos) }
	simulated := func(k study.Key) study.Key { return k.Unless(trace, test).Late() }
	c, u := &s.corpus, &s.users
	return []study.Key{
		dealt(study.Int(&c.Databases, "data.databases", 1, retrieval.MaxDatabases, "number of image databases").Labelled("Databases")),
		drawn(study.Int(&c.Images, "data.images", 2, sim.MaxCorpusImages, "number of images").Labelled("Images")),
		dealt(study.Int(&c.Groups, "data.groups", 1, retrieval.MaxDatabases, "planted groups of databases")),
		drawn(study.Int(&c.Concepts, "data.concepts", 1, sim.MaxConcepts, "concepts; each is at home in one group")),
		dealt(study.Float(&c.Locality, "data.locality", 0, 1, "share of a database drawn from the concepts at home in its group").Labelled("Locality (share of images from home concepts)")),
		drawn(study.Float(&c.Spread, "data.spread", 0, 10, "standard deviation of images about their concept's centre").Labelled("Spread about the centre")),
		dealt(study.Float(&c.ColourFloor, "data.colour_floor", 0, 1, "colour shares below this become 0")),
		simulated(study.Float(&u.Popularity, "data.popularity", 0, 10, "the database of rank r draws queries in proportion to r^-popularity")),
		simulated(study.Int(&u.Train, "data.train_queries", 0, sim.MaxCorpusImages, "training queries; auto is 1400, or 7.5% of the images if they are real or too few for that").Labelled("Training queries").OrAuto()),
		simulated(study.Int(&u.Test, "data.test_queries", 1, sim.MaxCorpusImages, "test queries; auto is 160, but at most a fifth of the images").OrAuto()),
		simulated(study.Choice(&s.testPool, "data.test_pool", "test any image, or only those that some training pattern holds", "any", "warm")),
		simulated(study.Int(&u.Shown, "data.shown", 1, 10_000, "images shown to a simulated user; auto is 50, or 20 for fewer than 5000 real images").OrAuto()),
		simulated(study.Float(&u.Hit, "data.p_hit", 0, 1, "chance that the user marks an image of the query's concept")),
		simulated(study.Float(&u.Noise, "data.p_noise", 0, 1, "chance that the user marks any other image").Labelled("Stray marks (probability)")),
		simulated(study.Int(&u.MaxFreq, "data.max_freq", 1, 1_000_000_000, "frequency of the commonest training query")),
		simulated(study.Float(&u.Zipf, "data.zipf", 0, 10, "the query of rank r has frequency ceil(max_freq / r^zipf)")),
		simulated(study.Float(&u.Skew, "data.skew", 0, 1, "share of the simulated queries that also open the best-known image; real logs have about 0.5").BelowHighest().Labelled("Skew (share of queries with the commonest image)")),
		study.GeneratorName(&s.generator).Unless(photos, table, vectors, trace),
		study.Path(&s.photos, photos, "real photos, in a folder for each concept; they are dealt to the databases"),
		study.Path(&s.paths.Table, table, "a real image table: image[,database][,concept],<feature>..."),
		study.Path(&s.paths.Vectors, vectors, "the images' vectors, as .npy or .fvecs, with a row for each row of the table"),
		study.Path(&s.paths.Trace, trace, "a real query log: query,image[,freq]"),
		study.Path(&s.paths.Test, test, "a second query log to test on; all of data.trace is then for training"),
		study.Pairs(&s.paths.Columns, "data.columns", `the table's columns, by name or position, as in { image = "file", concept = 2 }`).With(table),
		study.Pairs(&s.paths.TraceColumns, "data.trace_columns", `the logs' columns, as in { query = "session", image = "item" }`).With(trace, test),
		study.Text(&s.paths.Encoding, "data.encoding", "the encoding of the files, such as latin1; the default is UTF-8").With(table, trace, test),
		study.Choice(&s.split.Kind, "data.split", "which queries of a log are tests: those of random query images, one fold of them, or the latest", sim.TraceSplitKinds...).
			Labelled("Split").With(trace, study.GeneratorKey).Unless(test),
		study.Float(&s.split.Holdout, "data.holdout", 0, 1, "share of the log's query images held out as tests, or of its queries in a temporal split").
			Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(trace, study.GeneratorKey).Unless(test).
			When("data.split", string(sim.SplitRandom), string(sim.SplitTemporal)).Late(),

		s.capacityKey(),
		study.Choice(&s.Adjust, "model.adjust", "the factor F(n) of Eq. 1: 10^n, 1, or the nth root of the term",
			retrieval.AdjustPow10, retrieval.AdjustNone, retrieval.AdjustRoot).Labelled("Adjustment of Eq. 1").Scored(),
		study.Choice(&s.Ranker, "model.ranker", "how the images searched are ranked; mmm is Eq. 7-9, and the default is cosine for embeddings and blend for a log alone", retrieval.Rankers()...).Labelled("Ranker").ForOutside(),
		study.Choice(&s.Factor, "model.factor", "keep the negative factors of Eq. 7-8, or raise them to 0", "literal", "clamp").Scored(),
		study.Choice(&s.Order, "model.order", "take the query's features in index order, or largest first", "index", "descending").Labelled("Feature order").Scored(),
		study.Choice(&s.Cold, "model.cold", "what orders the images that Eq. 7-9 score alike",
			retrieval.ColdFeatures, retrieval.ColdAffinity, retrieval.ColdNone).Labelled("Tie rule").Scored(),

		study.Int(&s.top, "score.top", 1, sim.MaxCorpusImages, "the depth at which ndcg, map, recall, mrr and precision cut a ranking").
			Labelled("Depth (images retrieved)").ForMetrics("ndcg", "map", "recall", "mrr", "precision"),
	}
}

// capacityKey allows "auto", but keeps the paper's capacity as the default.
func (s *Settings) capacityKey() study.Key {
	k := study.Int(&s.Capacity, "model.capacity", 1, retrieval.MaxDatabases, "most databases in a cluster; auto is a third of them").
		Labelled("Capacity (databases per cluster)").ForOutside()
	paper := k.Default
	k = k.OrAuto()
	k.Default = paper
	return k
}
