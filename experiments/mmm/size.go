package mmm

import (
	"fmt"
	"math"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// size is how large the data of a trial is.
type size struct {
	images, features, databases int
	patterns, listed            float64 // listed counts the images of all patterns
	queries                     float64 // distinct test queries
}

func (z *size) addLog(log []retrieval.Pattern) {
	for _, p := range log {
		z.patterns++
		z.listed += float64(len(p.Images))
	}
}

// thirdOfDatabases is the capacity that gives three clusters, as the paper has.
func (z *size) thirdOfDatabases() int { return (z.databases + 2) / 3 }

// needs estimates what one trial takes.
func (s *Settings) needs(z size) study.Needs {
	// The metrics search with Eq. 7-9 too, unless the vectors are signed.
	rankers := []retrieval.Ranker{s.Ranker}
	if s.Ranker != retrieval.RankMMM && (s.files == nil || !s.files.index.Signed()) {
		rankers = append(rankers, retrieval.RankMMM)
	}
	depth := float64(min(s.depth(), z.images))
	bytes := z.modelBytes() + float64(4*z.images*z.features) + float64(8*z.databases*s.corpus.Concepts) + 1000*z.patterns
	for _, ranker := range rankers {
		bytes += z.rankerBytes(ranker) + 20*depth*z.queries
	}
	scores := 4 + 3*(1+scopeCount)*(2+z.databases/s.Capacity)
	if s.isReal() {
		scores = (scores + 2*(1+scopeCount)) * (1 + study.Groups/4) // each has its left-out values
	}
	n := study.Needs{
		Bytes:        bytes,
		VariantBytes: z.rankerBytes(s.Ranker) + 20*depth*z.queries,
		Work:         float64(z.images*z.features) * (z.patterns + 500),
		Real:         s.files != nil,
		Scores:       float64(scores),

		RequestNumbers: float64(z.images*(z.features+1)) + z.listed + 3*z.patterns,
		AnswerNumbers:  float64(z.databases+z.images) + (depth+math.Sqrt(float64(z.images)))*z.queries,
		Unread:         unreadBy(s.Ranker),
		Refused:        map[string]error{},
	}
	if tooLarge := partition.CheckExact(z.databases, s.Capacity); tooLarge != nil {
		n.Refused["exact"] = fmt.Errorf("model.capacity: %w", tooLarge)
	}
	return n
}

// modelBytes estimates the memory for the index, the log and the links between
// databases, without the vectors themselves.
func (z *size) modelBytes() float64 {
	return float64(60*z.images+56*z.databases*z.databases) + 14*z.listed + 32*min(z.listed, z.patterns*float64(z.databases))
}

// rankerBytes estimates the memory that a ranker adds.
func (z *size) rankerBytes(ranker retrieval.Ranker) float64 {
	slots := z.images + 32*z.databases + kernel.ScanTile // the scan tables pad each database
	bytes := float64(30 * slots)
	info := ranker.Info()
	if info.NeedsShares || ranker == retrieval.RankManifold {
		bytes += float64(16 * slots * z.features)
	}
	if ranker == retrieval.RankBlend && z.patterns > 0 {
		bytes += float64(slots*(24*z.features+150)) + 14*z.listed // it is built twice
	}
	if info.UsesLog {
		bytes += 30*z.listed + 130*z.patterns
	}
	if ranker == retrieval.RankManifold {
		bytes += 2500 * float64(z.images) // its graph of neighbours
	}
	return bytes
}
