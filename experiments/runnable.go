package experiments

import (
	"slices"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
)

// runnable is a study with its types hidden, as the planner and runner see it.
type runnable interface {
	declare() *config.Study
	// settle prepares the settings that the keys' values give.
	settle(values []study.Value, in *inputs) (settled, error)
}

// settled is a study at one sweep point.
type settled struct {
	needs
	run      func(t *trial, m *config.Method) ([]score, error)
	generate func(t *trial, dir string) error
}

func (s *definition[S, F]) declare() *config.Study {
	settings := s.defaults()
	d := &config.Study{Name: s.name, About: s.about, Keys: s.keys(&settings),
		DefaultMethods: s.defaultMethods, Metrics: s.metrics, Axes: s.axes}
	for _, m := range s.methods {
		d.Methods = append(d.Methods, config.Builtin{Name: m.name, Label: m.label, Help: m.help, Reference: m.reference})
	}
	return d
}

func (s *definition[S, F]) settle(values []study.Value, in *inputs) (settled, error) {
	top, needed, err := s.settings(values, in)
	run := func(t *trial, m *config.Method) ([]score, error) {
		if m.Program != nil {
			return s.trial(t, top, top, method[F]{name: m.Name, label: m.Label, run: s.outside})
		}
		own := top
		if len(m.Overrides) > 0 {
			var err error
			if own, _, err = s.settings(overridden(values, m), in); err != nil {
				return nil, err
			}
		}
		return s.trial(t, top, own, s.methods[m.Base])
	}
	return settled{needs: needed, run: run, generate: func(t *trial, dir string) error { return s.generate(t, top, dir) }}, err
}

// binding is a study's keys with the settings that they fill. Declaring the keys
// costs as much as a small trial, so bindings are reused.
type binding[S any] struct {
	settings S
	keys     []study.Key
}

func (s *definition[S, F]) settings(values []study.Value, in *inputs) (*S, needs, error) {
	b, ok := s.bindings.Get().(*binding[S])
	if !ok {
		b = &binding[S]{settings: s.defaults()}
		b.keys = s.keys(&b.settings)
	}
	for i := range b.keys {
		b.keys[i].Set(values[i])
	}
	settings := b.settings
	s.bindings.Put(b)
	needed, err := s.prepare(&settings, in)
	return &settings, needed, err
}

// overridden returns the keys' values as a variant sees them.
func overridden(values []study.Value, m *config.Method) []study.Value {
	values = slices.Clone(values)
	for _, o := range m.Overrides {
		values[o.Key] = o.Value
	}
	return values
}
