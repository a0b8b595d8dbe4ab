package study

import (
	"slices"
)

// binding is a study's keys with the settings that they fill.
type binding[S any] struct {
	settings  S
	keys      []Key
	generator int // the index of data.generator, or -1
}

// keys binds the study's own keys to b, and returns them.
func (s *Study[S, D, P, A, T]) keys(b *binding[S]) []Key {
	b.settings = s.Defaults
	if s.Keys != nil {
		b.keys = s.Keys(&b.settings)
	}
	b.generator = slices.IndexFunc(b.keys, func(k Key) bool { return k.Name == GeneratorKey })
	if b.generator < 0 && (len(s.Generators) > 0 || s.Outside.Data != nil) {
		b.generator, b.keys = len(b.keys), append(b.keys, GeneratorName(new(string)))
	}
	return b.keys
}

// Settings returns the settings that the values of the declared keys give, before
// Prepare has seen them.
func (s *Study[S, D, P, A, T]) Settings(values []Value) *S {
	settings, _ := s.settings(values)
	return settings
}

// generation is the choice of a generator, with the values of its keys.
type generation struct {
	name   string
	index  int // into the table of generators, or -1
	values []Value
}

func (s *Study[S, D, P, A, T]) settings(values []Value) (*S, generation) {
	b, ok := s.bindings.Get().(*binding[S])
	if !ok {
		b = new(binding[S])
		s.keys(b)
	}
	defer s.bindings.Put(b)
	for i := range b.keys {
		b.keys[i].Set(values[i])
	}
	chosen, rest := generation{name: OwnData, index: -1}, values[len(b.keys):]
	if b.generator >= 0 {
		chosen.name = values[b.generator].Text
	}
	for i, g := range s.Generators {
		if g.name == chosen.name {
			chosen.index, chosen.values = i, rest[:len(g.keys)]
		}
		rest = rest[len(g.keys):]
	}
	settings := b.settings
	return &settings, chosen
}
