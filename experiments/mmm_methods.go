package experiments

import (
	"fmt"

	"github.com/cbirlab/cbirlab/algos/partition"
	"github.com/cbirlab/cbirlab/algos/retrieval"
)

// mmmMethod says where each query searches, how the images rank, or both.
type mmmMethod func(task *mmmTask) (*mmmAnswer, error)

var mmmMethods = []method[mmmMethod]{
	{name: "serial", label: "MMM Serial", help: "searches every database", run: searchSerially},
	{name: "greedy", label: "MMM Cluster", help: "the paper's clustering: linked databases, by falling stationary probability", run: bySimilarity(partition.Links.Greedy)},
	{name: "pruned", label: "Pruned", help: "greedy, counting only links of more than average probability", run: bySimilarity(partition.Links.Pruned)},
	{name: "branch", label: "Branch", help: "greedy, adding the database with the most branch probability", run: bySimilarity(partition.Links.Branch)},
	{name: "single", label: "Single link", help: "merges the clusters with the most similar pair", run: bySimilarity(partition.Links.SingleLink)},
	{name: "complete", label: "Complete link", help: "merges the clusters whose least similar pair is most similar", run: bySimilarity(partition.Links.CompleteLink)},
	{name: "average", label: "Average link", help: "merges the clusters of greatest mean similarity", run: bySimilarity(partition.Links.AverageLink)},
	{name: "exact", label: "Exact", help: "the full clusters with the most similarity within them; for up to about 24 databases", run: bySimilarity(partition.Links.Exact)},
	{name: "random", label: "Random", help: "clusters of shuffled databases", run: clusterAtRandom},
	{name: "planted", label: "Planted groups", help: "the generator's groups, whatever the capacity", reference: true, run: clusterAsPlanted},
	{name: "coaccess", label: "Co-access", help: "clusters the databases whose images are accessed together", run: clusterByCoAccess},
	{name: "adaptive", label: "Adaptive", help: "no clusters: each query searches the databases that hold most of its affinity", run: searchAdaptively},
}

// mmmTask is all that a method may see.
type mmmTask struct {
	trial   *trial
	index   *retrieval.ImageIndex
	train   []retrieval.Pattern
	queries []int // distinct images
	groups  []int // for reference methods alone
	mmmModelKeys
}

// mmmAnswer is what a method returns. The study derives a route from the
// clusters, and rankings from the route, unless the method gives them.
type mmmAnswer struct {
	clusters []int    // of each database; a query searches the cluster of its own
	route    mmmRoute // nil if every query reads the whole corpus
	rankings [][]int  // of each query, best first
}

// mmmRoute gives the databases that a query searches, and the number of other
// images that it reads to choose them.
type mmmRoute func(image int) (databases []int, outside int, err error)

func (task *mmmTask) model() (*retrieval.MMM, error) {
	return stage(task.trial, "model", struct{}{}, func() (*retrieval.MMM, error) { return retrieval.NewMMM(task.index, task.train) })
}

func (task *mmmTask) similarity() (partition.Links, error) {
	return stage(task.trial, "similarity", task.Adjust, func() (partition.Links, error) {
		model, err := task.model()
		if err != nil {
			return nil, err
		}
		return model.Similarity(task.Adjust)
	})
}

func (task *mmmTask) rank(route mmmRoute) ([][]int, error) {
	model, err := task.model()
	if err != nil {
		return nil, err
	}
	rankings := make([][]int, len(task.queries))
	for u, q := range task.queries {
		if err := task.trial.ctx.Err(); err != nil {
			return nil, err
		}
		var databases []int
		if route != nil {
			if databases, _, err = route(q); err != nil {
				return nil, err
			}
		}
		hits, err := model.Search(retrieval.ImageQuery{Image: q}, databases, task.searchOptions())
		if err != nil {
			return nil, err
		}
		rankings[u] = make([]int, len(hits))
		for r, hit := range hits {
			rankings[u][r] = hit.Image
		}
	}
	return rankings, nil
}

// answer runs a method, checks what it returns and fills in what it leaves out.
func (task *mmmTask) answer(run mmmMethod) (*mmmAnswer, error) {
	a, err := run(task)
	if err != nil {
		return nil, err
	}
	if err := task.check(a); err != nil {
		return nil, err
	}
	if a.clusters != nil {
		members := partition.ClusterMembers(a.clusters)
		a.route = func(image int) ([]int, int, error) { return members[a.clusters[task.index.Database[image]]], 0, nil }
	}
	if a.rankings == nil {
		a.rankings, err = task.rank(a.route)
	}
	return a, err
}

func (task *mmmTask) check(a *mmmAnswer) error {
	database, databases := task.index.Database, task.index.Databases
	switch {
	case a.clusters == nil && a.route == nil && a.rankings == nil:
		return fmt.Errorf(`the answer has neither "clusters" nor "rankings"`)
	case a.clusters != nil && len(a.clusters) != databases:
		return fmt.Errorf(`"clusters" has %d entries for %d databases`, len(a.clusters), databases)
	case a.rankings != nil && len(a.rankings) != len(task.queries):
		return fmt.Errorf(`"rankings" has %d entries for %d queries`, len(a.rankings), len(task.queries))
	}
	sizes := make([]int, databases)
	for d, c := range a.clusters {
		if c < 0 || c >= databases {
			return fmt.Errorf("clusters[%d] is %d; 0 to %d are allowed", d, c, databases-1)
		}
		if sizes[c]++; sizes[c] > task.Capacity && task.groups == nil {
			return fmt.Errorf("cluster %d has more databases than the capacity, %d", c, task.Capacity)
		}
	}
	listedBy := make([]int32, len(database)) // the last ranking to list each image, from 1
	for u, ranking := range a.rankings {
		q := task.queries[u]
		for r, i := range ranking {
			problem := ""
			switch {
			case i < 0 || i >= len(database):
				problem = fmt.Sprintf("but the images run from 0 to %d", len(database)-1)
			case i == q:
				problem = "the query itself"
			case listedBy[i] == int32(u+1):
				problem = "which that ranking has listed already"
			case a.clusters != nil && a.clusters[database[i]] != a.clusters[database[q]]:
				problem = "which lies outside the query's cluster"
			}
			if problem != "" {
				return fmt.Errorf("rankings[%d][%d] is %d, %s", u, r, i, problem)
			}
			listedBy[i] = int32(u + 1)
		}
	}
	return nil
}

func searchSerially(task *mmmTask) (*mmmAnswer, error) {
	rankings, err := stage(task.trial, "serial", task.searchOptions(), func() ([][]int, error) { return task.rank(nil) })
	return &mmmAnswer{rankings: rankings}, err
}

func searchAdaptively(task *mmmTask) (*mmmAnswer, error) {
	model, err := task.model()
	return &mmmAnswer{route: func(image int) ([]int, int, error) { return model.Adaptive(image, task.Capacity) }}, err
}

// bySimilarity is the method that partitions the similarity of Eq. 1-3.
func bySimilarity(cut func(s partition.Links, capacity int) ([]int, error)) mmmMethod {
	return func(task *mmmTask) (*mmmAnswer, error) {
		similarity, err := task.similarity()
		if err != nil {
			return nil, err
		}
		clusters, err := cut(similarity, task.Capacity)
		return &mmmAnswer{clusters: clusters}, err
	}
}

func clusterByCoAccess(task *mmmTask) (*mmmAnswer, error) {
	model, err := task.model()
	if err != nil {
		return nil, err
	}
	clusters, err := model.CoAccess().Refined(task.Capacity)
	return &mmmAnswer{clusters: clusters}, err
}

func clusterAtRandom(task *mmmTask) (*mmmAnswer, error) {
	clusters := task.trial.stream("random clusters").Perm(task.index.Databases)
	for d := range clusters {
		clusters[d] /= task.Capacity
	}
	return &mmmAnswer{clusters: clusters}, nil
}

func clusterAsPlanted(task *mmmTask) (*mmmAnswer, error) {
	return &mmmAnswer{clusters: task.groups}, nil
}
