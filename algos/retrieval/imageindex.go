package retrieval

import (
	"fmt"
	"math"
	"sync"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/internal/kernel"
)

// MaxDatabases is the most databases that a corpus may have. The partitioners
// hold a number for every pair.
const MaxDatabases = 2000

// ImageIndex lays a corpus out for fast scans of any set of its databases. It
// is safe for concurrent use.
type ImageIndex struct {
	*Corpus
	// Sizes gives the number of images in each database.
	Sizes []int

	all     shelf
	l1      func() *l1Table
	columns func() []float32
	scratch sync.Pool // of *scanner
}

// NewImageIndex checks the corpus and indexes it. The corpus must not change
// afterwards.
func NewImageIndex(c *Corpus) (*ImageIndex, error) {
	if c.Databases < 1 || c.Databases > MaxDatabases {
		return nil, fmt.Errorf("the corpus has %d databases; 1 to %d are allowed", c.Databases, MaxDatabases)
	}
	b := c.Features
	if b == nil || b.Rows < 1 || b.Cols < 1 || b.Rows != len(c.Database) || len(b.Data) != b.Rows*b.Cols {
		return nil, fmt.Errorf("the corpus needs at least one image, and a row of features for each of its %d images", len(c.Database))
	}
	x := &ImageIndex{Corpus: c, Sizes: make([]int, c.Databases)}
	for i, d := range c.Database {
		if d < 0 || d >= c.Databases {
			return nil, fmt.Errorf("image %d is in database %d, but there are %d databases", i, d, c.Databases)
		}
		if !areShares(b.Row(i)) {
			return nil, fmt.Errorf("the features of image %d must be non-negative and sum to 1 or 0", i)
		}
		x.Sizes[d]++
	}
	x.all = newShelf(c, byZeros(b))
	x.l1 = sync.OnceValue(func() *l1Table { return newL1Table(&x.all, b) })
	x.columns = sync.OnceValue(func() []float32 {
		columns := make([]float32, b.Cols*len(x.all.image))
		for slot, i := range x.all.image {
			if i >= 0 {
				for f, v := range b.Row(int(i)) {
					columns[f*len(x.all.image)+slot] = v
				}
			}
		}
		return columns
	})
	x.scratch.New = func() any { return new(scanner) }
	return x, nil
}

func areShares(row []float32) bool {
	sum := 0.0
	for _, v := range row {
		if v < 0 {
			return false
		}
		sum += float64(v)
	}
	return sum == 0 || math.Abs(sum-1) < 1e-3
}

// Neighbours returns, for each of the images, the k others of the whole corpus
// that are nearest in L1 distance, in no useful order.
func (x *ImageIndex) Neighbours(images []int, k int) ([][]int32, error) {
	for _, q := range images {
		if q < 0 || q >= len(x.Database) {
			return nil, fmt.Errorf("there is no image %d among the %d", q, len(x.Database))
		}
	}
	k = max(0, min(k, len(x.Database)-1))
	s := x.scratch.Get().(*scanner)
	defer x.scratch.Put(s)
	table, slots := x.l1(), x.all.start[x.Databases]
	whole, width := []span{{0, slots}}, wholeTiles(slots)
	near, store := make([][]int32, len(images)), make([]int32, len(images)*k)

	// Several queries meet each block of the table while it is in the first cache.
	const together, block = 8, 4 * kernel.ScanTile
	keys := make([]uint16, together*width)
	var bins [together][]kernel.Bin
	for first := 0; first < len(images); first += together {
		batch := images[first:min(first+together, len(images))]
		for j, q := range batch {
			bins[j] = table.bins(bins[j], x.Features.Row(q))
		}
		for at := 0; at < width; at += block {
			for j := range batch {
				kernel.Overlap(keys[j*width+at:j*width+min(at+block, width)], table.cells[at:], bins[j])
			}
		}
		for j, q := range batch {
			slack := len(bins[j]) + 1
			found := s.shortlist(keys[j*width:][:width], k+1, slack, &x.all, whole)
			// Only the images whose keys are close to the last one's need their distance.
			sure, doubtful := store[(first+j)*k:][:0:k], found[:0]
			for u, i := range found {
				if int(s.listed[u]) <= s.kth+slack {
					doubtful = append(doubtful, i)
				} else if int(i) != q {
					sure = append(sure, i)
				}
			}
			for _, hit := range s.byL1(x.Features, doubtful, ImageQuery{q, x.Features.Row(q)}, k-len(sure)) {
				sure = append(sure, int32(hit.Image))
			}
			near[first+j] = sure
		}
	}
	return near, nil
}

// nearest returns the k images of the databases that are nearest to q in L1
// distance. A score is minus the distance.
func (x *ImageIndex) nearest(s *scanner, q ImageQuery, within []bool, k int) []Hit {
	return s.byL1(x.Features, x.l1().shortlist(s, q.Features, within, k+1), q, k)
}

func (s *scanner) byL1(features *algos.Matrix, images []int32, q ImageQuery, k int) []Hit {
	hits := s.hits[:0]
	for _, i := range images {
		if int(i) != q.Image {
			hits = append(hits, Hit{Image: int(i), Score: -l1Distance(q.Features, features.Row(int(i)))})
		}
	}
	s.hits = hits
	return bestHits(hits, k)
}

func l1Distance(a, b []float32) float64 {
	sum := 0.0
	for f, v := range b[:len(a)] {
		sum += math.Abs(float64(a[f]) - float64(v))
	}
	return sum
}
