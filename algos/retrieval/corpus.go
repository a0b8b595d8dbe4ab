// Package retrieval searches a corpus of images: the Markov Model Mediator (MMM)
// of Shyu et al. (2004), the image index beneath it, and the rankers.
package retrieval

import (
	"github.com/cbirlab/cbirlab/algos"
)

// Corpus is a collection of images spread over databases.
type Corpus struct {
	// Features has one row for each image: the matrix B of the MMM paper. A row
	// is non-negative and sums to 1, or is all zero.
	Features *algos.Matrix
	// Database gives each image's database, from 0 to Databases-1.
	Database  []int
	Databases int
}

// Pattern is one distinct query of a query log.
type Pattern struct {
	Query  int     // the query image
	Images []int   // the images accessed, Query among them, in rising order
	Freq   float64 // how often the query was issued
}
