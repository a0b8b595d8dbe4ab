package experiments

import (
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/sim"
)

// mmm is the experiment of Shyu et al. (2004): retrieval within clusters of
// image databases, against retrieval from all of them.
var mmm = &definition[mmmSettings, mmmMethod]{
	name:           "mmm",
	about:          "clustering of image databases by their query log, and retrieval within the clusters (Shyu et al. 2004)",
	methods:        mmmMethods,
	defaultMethods: []string{"serial", "greedy"},
	metrics: []study.Metric{
		{Name: "accuracy", Label: "Accuracy", Unit: "%", Better: study.Higher, Floor: 0.05,
			Help: "share of the top images that are relevant; over all scopes, the mean of the five"},
		{Name: "serial_accuracy", Label: "Accuracy of MMM Serial", Unit: "%", Better: study.Higher, Floor: 0.05,
			Help: "accuracy of Eq. 7-9 over the whole corpus, on the same queries"},
		{Name: "loss", Label: "Loss against MMM Serial", Unit: "points", Better: study.Lower, Floor: 0.1,
			Help: "serial_accuracy minus accuracy"},
		{Name: "cost", Label: "Cost", Unit: "% of the corpus", Better: study.Lower, Floor: 0.05,
			Help: "mean share of the images that a query reads"},
		{Name: "switches", Label: "Cluster switches", Unit: "per query", Better: study.Lower, Floor: 0.005,
			Help: "clusters that a test query's pattern touches, minus 1"},
		{Name: "ari", Label: "Adjusted Rand index", Better: study.Higher, Floor: 0.01,
			Help: "agreement of the clusters with the planted groups"},
		{Name: "phi_access", Label: "Correlation of phi with accesses", Better: study.Higher, Floor: 0.01,
			Help: "Spearman correlation of the databases' stationary probabilities with their counts of accesses"},
	},
	axes:     []study.Axis{{Name: "scope", Label: "Scope (images retrieved)", MeanOver: "scopes"}, {Name: "cluster", Label: "Cluster", Detail: true}},
	defaults: defaultMMMSettings,
	keys:     (*mmmSettings).keys,
	prepare:  (*mmmSettings).prepare,
	trial:    mmmTrial,
	outside:  askMMM,
	generate: generateMMM,
}

// mmmSettings holds the study's keys.
type mmmSettings struct {
	corpus   sim.CorpusOptions
	users    sim.TraceOptions
	testPool string

	photos, table, trace string
	holdout              float64
	files                *imageFiles // what those paths hold; nil for a simulated corpus

	mmmModelKeys
}

// mmmModelKeys are the keys that methods see.
type mmmModelKeys struct {
	Capacity int                  `json:"capacity"`
	Adjust   retrieval.Adjustment `json:"adjust"`
	Ranker   retrieval.Ranker     `json:"ranker"`
	Factor   string               `json:"factor"`
	Order    string               `json:"order"`
	Cold     retrieval.ColdRule   `json:"cold"`
}

func (k mmmModelKeys) searchOptions() retrieval.SearchOptions {
	return retrieval.SearchOptions{Top: widestScope, Ranker: k.Ranker, Clamp: k.Factor == "clamp", Descending: k.Order == "descending", Cold: k.Cold}
}

// The paper's counts.
const paperTrainQueries, paperTestQueries = 1400, 160

func defaultMMMSettings() mmmSettings {
	return mmmSettings{
		corpus: sim.CorpusOptions{DealOptions: sim.DealOptions{Databases: 12, Groups: 3, Locality: 0.8},
			Images: 18_700, Concepts: 72, Spread: 1.05, ColourFloor: features.DefaultColourFloor},
		users: sim.TraceOptions{Train: study.Auto, Test: study.Auto, Shown: study.Auto,
			Popularity: 0.5, Hit: 0.9, Noise: 0.01, MaxFreq: 100, Zipf: 1},
		testPool: "any",
		holdout:  0.2,
		mmmModelKeys: mmmModelKeys{Capacity: 4, Adjust: retrieval.AdjustPow10, Ranker: retrieval.RankMMM,
			Factor: "literal", Order: "index", Cold: retrieval.ColdFeatures},
	}
}

func (s *mmmSettings) keys() []study.Key {
	const photos, table, trace = "data.photos", "data.table", "data.trace"
	c, u := &s.corpus, &s.users
	return []study.Key{
		study.Int(&c.Databases, "data.databases", 1, retrieval.MaxDatabases, "number of image databases").Labelled("Databases").Unless(table),
		study.Int(&c.Images, "data.images", 2, sim.MaxCorpusImages, "number of images").Labelled("Images").Unless(photos, table),
		study.Int(&c.Groups, "data.groups", 1, retrieval.MaxDatabases, "planted groups of databases").Unless(table),
		study.Int(&c.Concepts, "data.concepts", 1, sim.MaxConcepts, "concepts; each is at home in one group").Unless(photos, table),
		study.Float(&c.Locality, "data.locality", 0, 1, "share of a database drawn from the concepts at home in its group").Labelled("Locality (share of images from home concepts)").Unless(table),
		study.Float(&c.Spread, "data.spread", 0, 10, "standard deviation of images about their concept's centre").Labelled("Spread about the centre").Unless(photos, table),
		study.Float(&c.ColourFloor, "data.colour_floor", 0, 1, "colour shares below this become 0").Unless(table),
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
		study.Path(&s.photos, photos, "real photos, in a folder for each concept; they are dealt to the databases"),
		study.Path(&s.table, table, "a real image table: image,database[,concept],<feature>..."),
		study.Path(&s.trace, trace, "a real query log for the table: query,image[,freq]"),
		study.Float(&s.holdout, "data.holdout", 0, 1, "share of the log's query images held out as tests").Labelled("Holdout (share held out)").AboveLowest().BelowHighest().With(trace),

		study.Int(&s.Capacity, "model.capacity", 1, retrieval.MaxDatabases, "most databases in a cluster").Labelled("Capacity (databases per cluster)"),
		study.Choice(&s.Adjust, "model.adjust", "the factor F(n) of Eq. 1: 10^n, 1, or the nth root of the term",
			retrieval.AdjustPow10, retrieval.AdjustNone, retrieval.AdjustRoot).Labelled("Adjustment of Eq. 1"),
		study.Choice(&s.Ranker, "model.ranker", "how the images searched are ranked; mmm is Eq. 7-9", retrieval.Rankers()...).Labelled("Ranker"),
		study.Choice(&s.Factor, "model.factor", "keep the negative factors of Eq. 7-8, or raise them to 0", "literal", "clamp"),
		study.Choice(&s.Order, "model.order", "take the query's features in index order, or largest first", "index", "descending").Labelled("Feature order"),
		study.Choice(&s.Cold, "model.cold", "what orders the images that Eq. 7-9 score alike",
			retrieval.ColdFeatures, retrieval.ColdAffinity, retrieval.ColdNone).Labelled("Tie rule"),
	}
}

func mmmTrial(t *trial, top, own *mmmSettings, m method[mmmMethod]) ([]score, error) {
	data, err := top.data(t)
	if err != nil {
		return nil, err
	}
	task := data.task(t, own.mmmModelKeys)
	if m.reference {
		task.groups = data.Group
	}
	answer, err := timed(t, func() (*mmmAnswer, error) { return task.answer(m.run) })
	if err != nil {
		return nil, err
	}
	yardstick := data.task(t, top.mmmModelKeys)
	yardstick.Ranker = retrieval.RankMMM
	serial, err := searchSerially(yardstick)
	if err != nil {
		return nil, err
	}
	similarity, err := task.similarity()
	if err != nil {
		return nil, err
	}
	return data.score(answer, serial, similarity.Stationary())
}
