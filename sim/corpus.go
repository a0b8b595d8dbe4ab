package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/algos/features"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// Limits on a simulated corpus.
const (
	MaxCorpusImages = 20_000_000
	MaxConcepts     = 10_000
)

// A simulated image has the features of a photo: colours, then textures.
const simulatedFeatures = len(features.RawFeatures{})

// Collection is a corpus with the truth about it, which no method may see.
type Collection struct {
	*retrieval.Corpus
	Concept []int // of each image, from 0; nil if unknown
	Group   []int // the planted group of each database; nil if there are none
}

// DealOptions says how concepts are spread over databases.
type DealOptions struct {
	// The databases fall into Groups planted groups, and each concept is at home
	// in one of them.
	Databases, Groups int
	// Locality is the share of a database that is drawn from the concepts at home
	// in its group. The rest is drawn from all concepts.
	Locality float64
}

// Check reports whether Deal accepts the options.
func (o DealOptions) Check() error {
	switch {
	case o.Databases < 1 || o.Databases > retrieval.MaxDatabases:
		return fmt.Errorf("databases is %d; 1 to %d are allowed", o.Databases, retrieval.MaxDatabases)
	case o.Groups < 1 || o.Groups > o.Databases:
		return fmt.Errorf("groups is %d; 1 to the number of databases, %d, are allowed", o.Groups, o.Databases)
	case !(o.Locality >= 0 && o.Locality <= 1):
		return fmt.Errorf("locality is %g; 0 to 1 is allowed", o.Locality)
	}
	return nil
}

// CorpusOptions describes a simulated corpus.
type CorpusOptions struct {
	DealOptions
	Images, Concepts int
	Spread           float64 // of images about their concept's centre; the centres have a spread of 1
	ColourFloor      float64 // smaller colour shares become 0
}

// Check reports whether NewCollection accepts the options.
func (o CorpusOptions) Check() error {
	switch err := o.DealOptions.Check(); {
	case err != nil:
		return err
	case o.Images < o.Databases || o.Images > MaxCorpusImages:
		return fmt.Errorf("images is %d; the number of databases, %d, to %d are allowed", o.Images, o.Databases, MaxCorpusImages)
	case o.Concepts < o.Groups || o.Concepts > MaxConcepts:
		return fmt.Errorf("concepts is %d; the number of groups, %d, to %d are allowed", o.Concepts, o.Groups, MaxConcepts)
	case !(o.Spread >= 0 && o.Spread <= 10):
		return fmt.Errorf("spread is %g; 0 to 10 is allowed", o.Spread)
	case !(o.ColourFloor >= 0 && o.ColourFloor <= 1):
		return fmt.Errorf("colour_floor is %g; 0 to 1 is allowed", o.ColourFloor)
	}
	return nil
}

// NewCollection draws a corpus whose images are numbered database by database.
// Each concept has a centre of 19 standard normal values, and an image adds
// normal noise to give z. Its colours are the softmax of the first 13, its
// textures 0.05 exp(z/2) of the other 6, and the row is scaled to sum to 1.
func NewCollection(o CorpusOptions, rng *rand.Rand) (*Collection, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	sizes := databaseSizes(o.Databases, o.Images)
	rng.Shuffle(len(sizes), func(i, j int) { sizes[i], sizes[j] = sizes[j], sizes[i] })
	group, mix := o.mixes(o.Concepts, rng)
	centres := make([][simulatedFeatures]float64, o.Concepts)
	for c := range centres {
		for f := range centres[c] {
			centres[c][f] = rng.NormFloat64()
		}
	}
	c := &Collection{Group: group, Concept: make([]int, 0, o.Images), Corpus: &retrieval.Corpus{
		Features: algos.NewMatrix(o.Images, simulatedFeatures), Database: make([]int, 0, o.Images), Databases: o.Databases}}
	for d, size := range sizes {
		concepts := newCategorical(mix[d])
		for range size {
			concept := concepts.draw(rng)
			o.drawImage(c.Features.Row(len(c.Concept)), &centres[concept], rng)
			c.Concept, c.Database = append(c.Concept, concept), append(c.Database, d)
		}
	}
	return c, nil
}

func (o *CorpusOptions) drawImage(row []float32, centre *[simulatedFeatures]float64, rng *rand.Rand) {
	var v [simulatedFeatures]float64
	for f := range v {
		v[f] = centre[f] + float64(o.Spread*rng.NormFloat64())
	}
	colours, textures := v[:features.ImageColours], v[features.ImageColours:]
	colour, total := 0.0, 0.0
	for f, z := range colours {
		colours[f] = math.Exp(z)
		colour += colours[f]
	}
	// The row is scaled at the end, so work in units of the sum of the colours.
	for f, x := range colours {
		kept := 0 // a factor, since a branch here would often be mispredicted
		if x >= o.ColourFloor*colour {
			kept = 1
		}
		colours[f] = float64(x * float64(kept))
		total += colours[f]
	}
	for f, z := range textures {
		textures[f] = float64(0.05 * colour * math.Exp(z/2))
		total += textures[f]
	}
	scale := 1 / total
	for f := range row {
		row[f] = float32(v[f] * scale)
	}
}

// databaseSizes repeats a list of 12 sizes within the range that the paper gives,
// and scales it to the number of images. No database is left empty.
func databaseSizes(databases, images int) []int {
	list := []int{1350, 1350, 1400, 1400, 1400, 1450, 1500, 1550, 1600, 1650, 1800, 2250}
	sizes, total := slices.Repeat(list, databases/len(list)+1)[:databases], 0
	for _, size := range sizes {
		total += size
	}
	for d, size := range sizes {
		sizes[d] = max(1, min(images*size/total, images-(databases-d-1)))
		images, total = images-sizes[d], total-size
	}
	return sizes
}

// mixes plants the groups and draws each database's distribution over concepts.
func (o DealOptions) mixes(concepts int, rng *rand.Rand) (group []int, mix [][]float64) {
	group, mix = rng.Perm(o.Databases), make([][]float64, o.Databases)
	for d := range mix {
		group[d] %= o.Groups
		mix[d] = make([]float64, concepts)
		home, all := 0.0, 0.0
		for c := range mix[d] {
			mix[d][c] = rng.ExpFloat64()
			all += mix[d][c]
			if c%o.Groups == group[d] {
				home += mix[d][c]
			}
		}
		for c, w := range mix[d] {
			mix[d][c] = (1 - o.Locality) * w / all
			if c%o.Groups == group[d] {
				mix[d][c] += o.Locality * w / home
			}
		}
	}
	return group, mix
}

// Deal spreads real images over databases by the mixes of NewCollection. concept
// gives each row's concept. The result has the rows database by database, and
// source gives the row that each came from.
func Deal(features *algos.Matrix, concept []int, o DealOptions, rng *rand.Rand) (c *Collection, source []int, err error) {
	if err := o.Check(); err != nil {
		return nil, nil, err
	}
	if len(concept) == 0 || len(concept) != features.Rows || slices.Min(concept) < 0 || slices.Max(concept) >= MaxConcepts {
		return nil, nil, fmt.Errorf("each of the %d images needs one of at most %d concepts", features.Rows, MaxConcepts)
	}
	homes := make([]categorical, slices.Max(concept)+1)
	group, mix := o.mixes(len(homes), rng)
	for k := range homes {
		weights := make([]float64, o.Databases)
		for d := range weights {
			weights[d] = mix[d][k]
		}
		homes[k] = newCategorical(weights)
	}
	dealt := make([][]int, o.Databases)
	for _, i := range rng.Perm(len(concept)) {
		d := homes[concept[i]].draw(rng)
		dealt[d] = append(dealt[d], i)
	}
	c = &Collection{Group: group, Corpus: &retrieval.Corpus{Features: algos.NewMatrix(features.Rows, features.Cols), Databases: o.Databases}}
	for d, rows := range dealt {
		for _, i := range rows {
			copy(c.Features.Row(len(source)), features.Row(i))
			source, c.Concept, c.Database = append(source, i), append(c.Concept, concept[i]), append(c.Database, d)
		}
	}
	return c, source, nil
}
