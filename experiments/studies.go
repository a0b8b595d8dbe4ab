// Package experiments holds the three studies, and the planner and runner that
// serve them all.
package experiments

import (
	"sync"

	"github.com/cbirlab/cbirlab/internal/config"
)

// studies lists every study.
var studies = []runnable{
	incomplete,

	softStudy,

	mmm,
}

// Studies returns what each study declares of itself.
var Studies = sync.OnceValue(func() []*config.Study {
	declared := make([]*config.Study, len(studies))
	for i, s := range studies {
		declared[i] = s.declare()
	}
	return declared
})

// Load reads the config at a path, or the embedded one of that name, and applies
// overrides of the form "key=value".
func Load(source string, sets ...string) (*config.Config, error) {
	return config.Load(source, sets, Studies())
}
