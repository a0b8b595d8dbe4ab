package retrieval

import (
	"fmt"
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

// shareRows is the matrix B of Shyu et al., in which each image's features are
// divided by their sum, with the layout of the tables that scan it.
type shareRows struct {
	*algos.Matrix
	layout layout
}

func newShareRows(c *Corpus, b *algos.Matrix) *shareRows {
	return &shareRows{b, newLayout(c, byZeros(b))}
}

// CheckShares returns an error, which names the user of the shares, if the corpus
// is signed and so has none.
func (x *ImageIndex) CheckShares(user string) error {
	at := x.negative()
	if at < 0 {
		return nil
	}
	return fmt.Errorf("%s divides each image's features by their sum, so none may be negative, but feature %d of row %d is %g",
		user, 1+at%x.Features.Cols, 1+at/x.Features.Cols, x.Features.Data[at])
}

// shares returns the shares of a corpus that is not signed.
func (x *ImageIndex) shares() *shareRows {
	if x.asShares != nil {
		return x.asShares
	}
	b := &algos.Matrix{Rows: x.Features.Rows, Cols: x.Features.Cols, Data: slices.Clone(x.Features.Data)}
	for i := range b.Rows {
		scaleToShares(b.Row(i))
	}
	return newShareRows(x.Corpus, b)
}

// sharesOf returns the shares of a vector, which it leaves as it is.
func sharesOf(features []float32) []float32 {
	shares := slices.Clone(features)
	scaleToShares(shares)
	return shares
}

func scaleToShares(row []float32) {
	sum := sumOf(row)
	if sumsToShares(sum) {
		return
	}
	for f, v := range row {
		row[f] = float32(float64(v) / sum)
	}
}

func areShares(row []float32) bool {
	return !slices.ContainsFunc(row, isNegative) && sumsToShares(sumOf(row))
}

// sumsToShares accepts a row of zeros, and one that sums to 1 but for rounding.
func sumsToShares(sum float64) bool { return sum == 0 || math.Abs(sum-1) <= 1e-6 }

func sumOf(row []float32) (sum float64) {
	for _, v := range row {
		sum += float64(v)
	}
	return sum
}
