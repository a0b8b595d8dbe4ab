package experiments

import (
	"fmt"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// directMethods names the methods that need no truth, and so can be applied
// directly to a user's files.
func (s *definition[S, F]) directMethods() (names []string) {
	for _, m := range s.methods {
		if !m.reference {
			names = append(names, m.name)
		}
	}
	return names
}

// directMethod finds one of them by name, in any letter case.
func (s *definition[S, F]) directMethod(name string) (method[F], error) {
	for _, m := range s.methods {
		if !m.reference && strings.EqualFold(m.name, name) {
			return m, nil
		}
	}
	return method[F]{}, fmt.Errorf("--method %q is not allowed; %s", name, suggest.Hint(name, s.directMethods()))
}

// withModelKeys returns the default settings with the overrides of a command that
// applies a method to a user's files.
func (s *definition[S, F]) withModelKeys(sets []string) (*S, error) {
	c, err := config.Parse("command line", ".", []byte("study = "+study.Quote(s.name)), sets, Studies())
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		if !strings.HasPrefix(strings.TrimSpace(set), "model.") {
			return nil, fmt.Errorf("--set %s: this command takes model keys only; its flags cover the files and the seed", set)
		}
	}
	settings := s.defaults()
	for i, key := range s.keys(&settings) {
		key.Set(c.Values[i])
	}
	return &settings, nil
}
