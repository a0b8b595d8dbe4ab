package retrieval

import (
	"math"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
)

// A blended search reads all vectors if there are no more than fewImages. Otherwise
// it reads about probedValues values, but from leastProbed to mostProbed vectors.
const (
	fewImages               = 20_000
	probedValues            = 1 << 20
	leastProbed, mostProbed = 3000, 8000
)

// enoughImages returns how many of a corpus's vectors a blended search reads.
func enoughImages(vectors *algos.Matrix) int {
	if vectors.Rows <= fewImages {
		return vectors.Rows
	}
	return max(leastProbed, min(mostProbed, probedValues/vectors.Cols))
}

// cellIndex is an inverted file (Sivic and Zisserman 2003). It groups vectors into
// cells by their direction, so that a search can read only the cells nearest to its query.
type cellIndex struct {
	*ImageIndex
	enough  int          // images for one search
	centres *exactRanker // nil if there is one cell
	members [][]int32
}

// newCellIndex makes √n cells of n images, by a few rounds of spherical k-means on
// a sample. If a search is to read all of them, they are in one cell.
func newCellIndex(x *ImageIndex, enough int) *cellIndex {
	const rounds, sampledPerCell = 4, 32
	all := x.imagesOf(nil)
	c := &cellIndex{ImageIndex: x, enough: enough, members: [][]int32{all}}
	if len(all) <= enough {
		return c
	}
	count := int(math.Sqrt(float64(len(all))))
	c.members = slices.Collect(slices.Chunk(evenlySpaced(all, count), 1))
	for range rounds {
		c.regroup(evenlySpaced(all, min(len(all), sampledPerCell*count)))
	}
	c.regroup(all)
	return c
}

func evenlySpaced[T any](list []T, n int) []T {
	chosen := make([]T, n)
	for u := range chosen {
		chosen[u] = list[u*len(list)/n]
	}
	return chosen
}

// regroup puts each centre in the middle of its members, and then makes each of
// the images a member of its nearest centre.
func (c *cellIndex) regroup(images []int32) {
	sums := algos.NewMatrix(len(c.members), c.Features.Cols)
	for cell, members := range c.members {
		for _, i := range members {
			addDirection(sums.Row(cell), c.Features.Row(int(i)))
		}
	}
	c.centres = newExactRanker(c.withFeatures(sums), cosine)
	c.centres.TieRank = nil
	c.members = make([][]int32, sums.Rows)
	for batch := range slices.Chunk(images, 1024) {
		queries := make([]query, len(batch))
		for u, i := range batch {
			queries[u] = query{image: -1, features: c.Features.Row(int(i))}
		}
		for u, nearest := range c.centres.rankAmong(queries, upTo(sums.Rows), 1) {
			c.members[nearest[0].Image] = append(c.members[nearest[0].Image], batch[u])
		}
	}
}

// probe lists, in the given storage, the images that the query may read in its
// nearest cells. It takes whole cells until it has enough images, and least of them.
func (c *cellIndex) probe(storage []int32, q query, least int) []int32 {
	cells := []Hit{{Image: 0}}
	if c.centres != nil {
		cells = c.centres.rankAmong([]query{{image: -1, features: q.features}}, upTo(len(c.members)), len(c.members))[0]
	}
	images, everywhere := storage[:0], !slices.Contains(q.within, false)
	for u := 0; u < len(cells) && len(images) < max(c.enough, least); u++ {
		for _, i := range c.members[cells[u].Image] {
			if everywhere || q.within[c.Database[i]] {
				images = append(images, i)
			}
		}
	}
	return images
}

// fetch brings scattered rows into the cache, by reading a value from each of their
// lines. These reads wait for memory all at once, where a search would wait row by row.
func fetch(m *algos.Matrix, rows []int32) (bits uint32) {
	const line = 16 // values in a cache line
	for _, i := range rows {
		row := m.Row(int(i))
		for f := 0; f < len(row); f += line {
			bits |= math.Float32bits(row[f])
		}
	}
	return bits
}
