package store

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
)

// Shard is one share of a config's trials. The zero Shard is all of them.
type Shard struct{ Index, Count int } // Index counts from 1

// ParseShard reads text such as "2/3".
func ParseShard(text string) (Shard, error) {
	index, count, _ := strings.Cut(text, "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 1 || i > n || n > config.MaxShards {
		return Shard{}, fmt.Errorf("%q is not a shard; expected I/N with 1 <= I <= N <= %d, as in 2/3", text, config.MaxShards)
	}
	return Shard{Index: i, Count: n}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }
