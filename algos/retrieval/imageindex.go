package retrieval

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// MaxDatabases is the most databases that a corpus may have. The partitioners
// hold a number for every pair.
const MaxDatabases = 2000

// ImageIndex is a corpus that has been checked. It makes no copy of the vectors,
// and is safe for concurrent use.
type ImageIndex struct {
	*Corpus
	// Sizes gives the number of images in each database.
	Sizes []int

	squares  []float64        // the squared length of each vector
	asShares *shareRows       // nil unless the vectors are shares as they stand
	negative func() int       // the place of the first negative value in Features.Data, or -1
	byL1     func() *l1Search // for Neighbours alone
	scratch  sync.Pool        // of *scanner
}

// NewImageIndex checks the corpus, which must not change afterwards. If its
// features have no columns, every image gets the single feature 1.
func NewImageIndex(c *Corpus) (*ImageIndex, error) {
	if c.Databases < 1 || c.Databases > MaxDatabases {
		return nil, fmt.Errorf("the corpus has %d databases; 1 to %d are allowed", c.Databases, MaxDatabases)
	}
	b := c.Features
	if b != nil && b.Cols == 0 {
		b = &algos.Matrix{Rows: len(c.Database), Cols: 1, Data: slices.Repeat([]float32{1}, len(c.Database))}
		c = &Corpus{b, c.Database, c.Databases, c.TieRank}
	}
	if b == nil || b.Rows < 1 || b.Cols < 1 || b.Rows != len(c.Database) || len(b.Data) != b.Rows*b.Cols {
		return nil, fmt.Errorf("the corpus needs at least one image, and a row of features for each of its %d images", len(c.Database))
	}
	if c.TieRank != nil && len(c.TieRank) != b.Rows {
		return nil, fmt.Errorf("the corpus has %d tie ranks for %d images", len(c.TieRank), b.Rows)
	}
	x := &ImageIndex{Corpus: c, Sizes: make([]int, c.Databases), squares: make([]float64, b.Rows)}
	allShares := true
	for i, d := range c.Database {
		if d < 0 || d >= c.Databases {
			return nil, fmt.Errorf("image %d is in database %d, but there are %d databases", i, d, c.Databases)
		}
		x.Sizes[d]++
		x.squares[i] = squaredLength(b.Row(i))
		if !isFinite(x.squares[i]) {
			return nil, fmt.Errorf("the features of image %d are not all finite numbers", i)
		}
		allShares = allShares && areShares(b.Row(i))
	}
	x.negative = sync.OnceValue(func() int { return slices.IndexFunc(b.Data, isNegative) })
	if allShares {
		x.asShares, x.negative = newShareRows(c, b), func() int { return -1 }
	}
	x.byL1 = sync.OnceValue(func() *l1Search { return newL1Search(x) })
	x.scratch.New = func() any { return &scanner{ties: c.TieRank} }
	return x, nil
}

// withFeatures returns the index of the same images with other finite vectors, for
// an exactRanker alone.
func (x *ImageIndex) withFeatures(b *algos.Matrix) *ImageIndex {
	c := *x.Corpus
	c.Features = b
	other := &ImageIndex{Corpus: &c, squares: make([]float64, b.Rows)}
	for i := range other.squares {
		other.squares[i] = squaredLength(b.Row(i))
	}
	return other
}

func squaredLength(row []float32) float64 {
	_, squares, _ := kernel.Moments(row, row)
	return squares
}

func isFinite(x float64) bool { return math.Abs(x) < math.Inf(1) }

func isNegative(x float32) bool { return x < 0 }

// Signed reports whether any feature of any image is negative.
func (x *ImageIndex) Signed() bool { return x.negative() >= 0 }

// Featureless reports whether all images have the same vector, so that only a
// log can tell them apart.
func (x *ImageIndex) Featureless() bool {
	b := x.Features
	return slices.Equal(b.Data[b.Cols:], b.Data[:len(b.Data)-b.Cols])
}

// Neighbours returns, for each of the images, the k others of the whole corpus
// that a plain search engine would show, in no useful order. Those are the nearest
// in L1 distance between shares or, if the corpus is signed, by cosine.
func (x *ImageIndex) Neighbours(images []int, k int) ([][]int32, error) {
	queries := make([]query, len(images))
	for u, i := range images {
		if i < 0 || i >= len(x.Database) {
			return nil, fmt.Errorf("there is no image %d among the %d", i, len(x.Database))
		}
		queries[u] = query{image: i, features: x.Features.Row(i)}
	}
	k = max(0, min(k, len(x.Database)-1))
	if !x.Signed() {
		return x.byL1().neighbours(images, k), nil
	}
	near := make([][]int32, len(images))
	for u, hits := range newExactRanker(x, cosine).rankAmong(queries, x.imagesOf(nil), max(k, 1)) {
		for _, hit := range hits[:k] {
			near[u] = append(near[u], int32(hit.Image))
		}
	}
	return near, nil
}

// imagesOf lists the images of the chosen databases; nil chooses all.
func (x *ImageIndex) imagesOf(within []bool) []int32 {
	images := make([]int32, 0, len(x.Database))
	for i, d := range x.Database {
		if within == nil || within[d] {
			images = append(images, int32(i))
		}
	}
	return images
}
