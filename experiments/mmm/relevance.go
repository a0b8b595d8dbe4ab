package mmm

import (
	"slices"

	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// IsRelevant reports whether an image has the concept of a test's query or, where
// there are no concepts, whether the test's own pattern lists it. The query is not
// relevant to itself.
func (truth *Truth) IsRelevant(test retrieval.Pattern, image int) bool {
	if truth.Concept != nil {
		return image != test.Query && truth.Concept[image] == truth.Concept[test.Query]
	}
	return image != test.Query && holds(test.Images, image)
}

// Relevant lists the images that are relevant to a test, in rising order.
func (truth *Truth) Relevant(test retrieval.Pattern) []int {
	images := make([]int, 0, truth.relevantCount(test))
	if truth.Concept == nil {
		return slices.DeleteFunc(append(images, test.Images...), func(i int) bool { return i == test.Query })
	}
	for i := range truth.Concept {
		if truth.IsRelevant(test, i) {
			images = append(images, i)
		}
	}
	return images
}

func (truth *Truth) relevantCount(test retrieval.Pattern) int {
	if truth.Concept != nil {
		return truth.conceptSizes()[truth.Concept[test.Query]] - 1
	}
	return len(test.Images) - 1
}
