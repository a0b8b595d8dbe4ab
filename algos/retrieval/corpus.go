// Package retrieval searches a corpus of images.
//
// An [ImageIndex] holds the images' vectors as they are. An [MMM], the Markov Model
// Mediator of Shyu et al. (2004), adds a query log. [MMM.Build] does all the work
// that a [Ranker] needs once, and returns a [Searcher] that answers queries.
//
// The paper's methods read an image as shares: a row that is non-negative and
// sums to 1. They scale the rows themselves, and refuse a corpus with negative
// values.
package retrieval

import (
	"github.com/cbirlab/cbirlab/algos"
)

// Corpus is a collection of images spread over databases.
type Corpus struct {
	// Features has a vector for each image. Its values may have either sign.
	Features *algos.Matrix
	// Database gives each image's database, from 0 to Databases-1.
	Database  []int
	Databases int
	// TieRank gives each image a different number. Of two images that score the
	// same, the one with the lower number comes first. If it is nil the lower index
	// does, which favours a concept if the images are sorted by concept.
	TieRank []int
}

// Pattern is one distinct query of a query log.
type Pattern struct {
	Query  int     // the query image
	Images []int   // the images accessed, Query among them, in rising order
	Freq   float64 // how often the query was issued
}
