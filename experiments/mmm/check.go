package mmm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/cbirlab/cbirlab/algos/retrieval"
)

func checkAnswer(p *Problem, a *Answer) error {
	switch {
	case a == nil || a.Clusters == nil && a.Route == nil && a.Shards == nil && a.Reads == nil && a.Rankings == nil:
		return errors.New(`the answer has neither "clusters" nor "shards" nor "rankings"`)
	case (a.Shards == nil) != (a.Reads == nil):
		return errors.New(`"shards" and "reads" go together: a shard for each image, and the shards that each query reads`)
	case a.Shards != nil && (a.Clusters != nil || a.Route != nil):
		return errors.New(`the answer has both "shards" and "clusters"; give one of them`)
	}
	if err := cmp.Or(checkClusters(p, a), checkShards(p, a)); err != nil {
		return err
	}
	return checkRankings(p, a)
}

func checkClusters(p *Problem, a *Answer) error {
	databases := p.Index.Databases
	if a.Clusters != nil && len(a.Clusters) != databases {
		return fmt.Errorf(`"clusters" has %d entries for %d databases`, len(a.Clusters), databases)
	}
	sizes := make([]int, databases)
	for d, c := range a.Clusters {
		if c < 0 || c >= databases {
			return fmt.Errorf("clusters[%d] is %d; 0 to %d are allowed", d, c, databases-1)
		}
		sizes[c]++
		if sizes[c] > p.Capacity && !a.anySize {
			return fmt.Errorf("cluster %d has more databases than the capacity, %d", c, p.Capacity)
		}
	}
	return nil
}

func checkShards(p *Problem, a *Answer) error {
	if a.Shards == nil {
		return nil
	}
	images := len(p.Index.Database)
	shards, why := max(images, retrieval.MaxDatabases), ""
	if a.Rankings == nil {
		shards, why = retrieval.MaxDatabases, ` in an answer without "rankings"`
	}
	switch {
	case len(a.Shards) != images:
		return fmt.Errorf(`"shards" has %d entries for %d images`, len(a.Shards), images)
	case len(a.Reads) != len(p.Queries):
		return fmt.Errorf(`"reads" has %d entries for %d queries`, len(a.Reads), len(p.Queries))
	}
	outside := func(shard int) bool { return shard < 0 || shard >= shards }
	if i := slices.IndexFunc(a.Shards, outside); i >= 0 {
		return fmt.Errorf("shards[%d] is %d; 0 to %d are allowed%s", i, a.Shards[i], shards-1, why)
	}
	for u, reads := range a.Reads {
		if v := slices.IndexFunc(reads, outside); v >= 0 {
			return fmt.Errorf("reads[%d][%d] is %d; 0 to %d are allowed%s", u, v, reads[v], shards-1, why)
		}
	}
	return nil
}

func checkRankings(p *Problem, a *Answer) error {
	if a.Rankings == nil {
		return nil
	}
	if len(a.Rankings) != len(p.Queries) {
		return fmt.Errorf(`"rankings" has %d entries for %d queries`, len(a.Rankings), len(p.Queries))
	}
	database := p.Index.Database
	listedBy := make([]int32, len(database)) // the last ranking to list each image, from 1
	for u, ranking := range a.Rankings {
		q := p.Queries[u]
		var reads []int
		if a.Shards != nil {
			reads = distinct(a.Reads[u])
		}
		for r, i := range ranking {
			problem := ""
			switch {
			case i < 0 || i >= len(database):
				problem = fmt.Sprintf("but the images run from 0 to %d", len(database)-1)
			case i == q:
				problem = "the query itself"
			case listedBy[i] == int32(u+1):
				problem = "which that ranking has listed already"
			case a.Clusters != nil && a.Clusters[database[i]] != a.Clusters[database[q]]:
				problem = "which lies outside the query's cluster"
			case a.Shards != nil && !holds(reads, a.Shards[i]):
				problem = "which lies in a shard that the query does not read"
			}
			if problem != "" {
				return fmt.Errorf("rankings[%d][%d] is %d, %s", u, r, i, problem)
			}
			listedBy[i] = int32(u + 1)
		}
	}
	return nil
}
