// Package experiments holds the three studies, and the planner and runner that
// serve them all.
package experiments

import (
	"github.com/cbirlab/cbirlab/internal/config"
)

// studies lists every study.
var studies = []runnable{
	// incomplete

	// softquery

	// mmm
}

// runnable is a study with its types hidden, as the planner and runner see it.
type runnable interface {
	declare() *config.Study
}

func (s *study[S, F]) declare() *config.Study {
	settings := s.defaults()
	d := &config.Study{Name: s.name, About: s.about, Keys: s.keys(&settings),
		DefaultMethods: s.defaultMethods, Metrics: s.metrics, Axes: s.axes}
	for _, m := range s.methods {
		d.Methods = append(d.Methods, config.Builtin{Name: m.name, Label: m.label, Help: m.help, Reference: m.reference})
	}
	return d
}
