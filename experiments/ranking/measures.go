// Package ranking scores ranked lists, of items for a user or of images for a
// query. It picks the best of many candidates, measures a list against the
// relevant documents, and writes both in the formats of TREC.
//
// Relevance is binary, and every measure equals that of NIST's trec_eval on a
// run that is cut at the same depth.
package ranking

import (
	"math"
	"slices"
)

// Result is one query's ranked list, judged. A query with no relevant document
// scores 0 on every measure; leave such queries out of a mean.
type Result struct {
	// Hits says whether the document at each rank is relevant, the best first.
	Hits []bool
	// Relevant counts the relevant documents, retrieved or not.
	Relevant int
}

// Judge compares a ranked list with the relevant documents, which are in rising
// order. It reuses the storage of r.
func (r *Result) Judge(list, relevant []int32) {
	r.Hits, r.Relevant = r.Hits[:0], len(relevant)
	for _, document := range list {
		_, hit := slices.BinarySearch(relevant, document)
		r.Hits = append(r.Hits, hit)
	}
}

// Measure scores a result from 0 to 1, where higher is better.
type Measure struct {
	Name, Label, Help string
	Of                func(r Result, depth int) float64
}

// Measures are the ranking metrics that the studies offer.
var Measures = []Measure{
	{"ndcg", "nDCG", "normalised discounted cumulative gain of the first score.top ranks", Result.NDCG},
	{"map", "MAP", "mean average precision of the first score.top ranks", Result.AveragePrecision},
	{"recall", "Recall", "share of what is relevant that is among the first score.top ranks", Result.Recall},
	{"mrr", "MRR", "mean reciprocal rank of the first relevant answer, or 0 beyond score.top", Result.ReciprocalRank},
}

// Precision is the share of the first depth ranks that hold a relevant document.
// Ranks beyond the end of the list count as misses. It is trec_eval's P.
func (r Result) Precision(depth int) float64 {
	return ratio(r.found(depth), float64(depth))
}

// Recall is the share of the relevant documents that are in the first depth
// ranks. It is trec_eval's recall.
func (r Result) Recall(depth int) float64 {
	return ratio(r.found(depth), float64(r.Relevant))
}

// AveragePrecision sums the precision at each hit in the first depth ranks, and
// divides by the number of all relevant documents, even if that exceeds depth.
// It is trec_eval's map_cut.
func (r Result) AveragePrecision(depth int) float64 {
	var found, sum float64
	for rank, hit := range r.cut(depth) {
		if hit {
			found++
			sum += found / float64(rank+1)
		}
	}
	return ratio(sum, float64(r.Relevant))
}

// ReciprocalRank is 1 over the rank of the first hit, or 0 if the first depth
// ranks have none. It is trec_eval's recip_rank.
func (r Result) ReciprocalRank(depth int) float64 {
	return ratio(1, float64(slices.Index(r.cut(depth), true)+1))
}

// NDCG sums 1/log2(rank+1) over the hits in the first depth ranks, and divides
// by the sum for the best possible list (Järvelin and Kekäläinen 2002). It is
// trec_eval's ndcg_cut.
func (r Result) NDCG(depth int) float64 {
	var gain, ideal float64
	for rank, hit := range r.cut(depth) {
		if hit {
			gain += discount(rank)
		}
	}
	for rank := range min(depth, r.Relevant) {
		ideal += discount(rank)
	}
	return ratio(gain, ideal)
}

// discount is the gain of a hit at a rank that is counted from 0.
func discount(rank int) float64 { return math.Ln2 / math.Log(float64(rank+2)) }

func (r Result) cut(depth int) []bool { return r.Hits[:max(0, min(depth, len(r.Hits)))] }

func (r Result) found(depth int) (n float64) {
	for _, hit := range r.cut(depth) {
		if hit {
			n++
		}
	}
	return n
}

// ratio is a/b, or 0 where there is nothing to divide by.
func ratio(a, b float64) float64 {
	if b <= 0 {
		return 0
	}
	return a / b
}
