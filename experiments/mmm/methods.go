package mmm

import (
	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var methods = []Method{
	builtIn("serial", "MMM Serial", "searches every database", rankingKeys, study.Plain(searchSerially)),
	builtIn("greedy", "MMM Cluster", "the paper's clustering: linked databases, by falling stationary probability", nil, BySimilarity(partition.Links.Greedy)),
	builtIn("pruned", "Pruned", "greedy, counting only links of more than average probability", nil, BySimilarity(partition.Links.Pruned)),
	builtIn("branch", "Branch", "greedy, adding the database with the most branch probability", nil, BySimilarity(partition.Links.Branch)),
	builtIn("single", "Single link", "merges the clusters with the most similar pair", nil, BySimilarity(partition.Links.SingleLink)),
	builtIn("complete", "Complete link", "merges the clusters whose least similar pair is most similar", nil, BySimilarity(partition.Links.CompleteLink)),
	builtIn("average", "Average link", "merges the clusters of greatest mean similarity", nil, BySimilarity(partition.Links.AverageLink)),
	builtIn("exact", "Exact", "the full clusters with the most similarity within them; for up to about 24 databases", nil, BySimilarity(partition.Links.Exact)),
	builtIn("random", "Random", "clusters of shuffled databases", nil, study.Plain(clusterAtRandom)),
	{MethodInfo: study.MethodInfo{Name: "planted", Label: "Planted groups", Help: "the generator's groups, whatever the capacity", Reference: true, Reads: rankingKeys}, Fit: study.WithTruth(clusterAsPlanted)},
	builtIn("coaccess", "Co-access", "clusters the databases whose images are accessed together", nil, study.Plain(clusterByCoAccess)),
	builtIn("adaptive", "Adaptive", "no clusters: each query searches the databases that hold most of its affinity", nil, study.Plain(searchAdaptively)),
}

// rankingKeys are the model keys that affect every method: phi_access follows
// model.adjust, and the others say how the images searched are ranked.
var rankingKeys = []string{"model.adjust", "model.ranker", "model.factor", "model.order", "model.cold"}

// similarityMethods cut the similarity of Eq. 1-3, which signed vectors do not have.
var similarityMethods = []string{"greedy", "pruned", "branch", "single", "complete", "average", "exact"}

// builtIn returns a method that gets the images in their own order, on which its
// published numbers depend. A method that a user adds gets them shuffled.
func builtIn(name, label, help string, reads []string, fit study.Fit[*Problem, *Answer]) Method {
	return Method{MethodInfo: study.MethodInfo{Name: name, Label: label, Help: help, Reads: reads, KeepsOrder: true}, Fit: fit}
}

func searchSerially(t *study.Trial, p *Problem) (*Answer, error) {
	if p.unranked {
		return &Answer{Route: func(int) ([]int, int, error) { return nil, 0, nil }}, nil
	}
	rankings, err := serialStage.Get(t, serialInput{p.Task, p.searchOptions(), p.Top})
	return &Answer{Rankings: rankings}, err
}

func searchAdaptively(t *study.Trial, p *Problem) (*Answer, error) {
	model, err := p.MMM(t)
	if err != nil {
		return nil, err
	}
	coAccess, err := coAccessStage.Get(t, p.Task)
	return &Answer{Route: func(image int) ([]int, int, error) { return model.Adaptive(image, p.Capacity, coAccess) }}, err
}

// BySimilarity makes the Fit of a method that cuts the similarity of Eq. 1-3 into clusters.
func BySimilarity(cut func(s partition.Links, capacity int) ([]int, error)) study.Fit[*Problem, *Answer] {
	return study.Plain(func(t *study.Trial, p *Problem) (*Answer, error) {
		similarity, err := p.similarity(t, p.Adjust)
		if err != nil {
			return nil, err
		}
		clusters, err := cut(similarity, p.Capacity)
		return &Answer{Clusters: clusters}, err
	})
}

func clusterByCoAccess(t *study.Trial, p *Problem) (*Answer, error) {
	coAccess, err := coAccessStage.Get(t, p.Task)
	if err != nil {
		return nil, err
	}
	clusters, err := coAccess.Refined(p.Capacity)
	return &Answer{Clusters: clusters}, err
}

func clusterAtRandom(t *study.Trial, p *Problem) (*Answer, error) {
	clusters := t.Stream("random clusters").Perm(p.Index.Databases)
	for d := range clusters {
		clusters[d] /= p.Capacity
	}
	return &Answer{Clusters: clusters}, nil
}

func clusterAsPlanted(_ *study.Trial, _ *Problem, truth *Truth) (*Answer, error) {
	return &Answer{Clusters: truth.Group, anySize: true}, nil
}

// unreadBy returns the keys of Eq. 7-9 that a ranker does not read.
func unreadBy(ranker retrieval.Ranker) []string {
	switch ranker {
	case retrieval.RankMMM:
		return nil
	case retrieval.RankFeatures:
		return []string{"model.cold"}
	}
	return []string{"model.factor", "model.order", "model.cold"}
}
