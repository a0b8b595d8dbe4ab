package study

import "math/rand/v2"

// GeneratorKey is the key that picks a generator, and OwnData is its value when
// the study's own Data is used. OutsideData is its value for a data set that a
// program makes.
const (
	GeneratorKey = "data.generator"
	OwnData      = "builtin"
	OutsideData  = "function"
)

// Generator is one line of a study's table of generators: D is the data.
type Generator[D any] struct {
	name, help string
	keys       []Key
	run        func(rng *rand.Rand, own []Value) (D, error)
}

// NewGenerator returns a generator whose own keys fill the struct K. A key
// declared as "radius" is set and swept as "data.radius", and has an effect when
// data.generator is the name. All randomness must come from rng. With no keys of its
// own, keys may be nil.
func NewGenerator[K, D any](name, help string, defaults K, keys func(*K) []Key, generate func(rng *rand.Rand, keys K) (D, error)) Generator[D] {
	if keys == nil {
		keys = func(*K) []Key { return nil }
	}
	g := Generator[D]{name: name, help: help, run: func(rng *rand.Rand, own []Value) (D, error) {
		return generate(rng, bind(defaults, keys, own))
	}}
	declared := defaults
	for _, key := range keys(&declared) {
		key.Name, key.late = "data."+key.Name, false
		g.keys = append(g.keys, key.When(GeneratorKey, name))
	}
	return g
}

// GeneratorName declares data.generator for a study whose settings must know
// which generator is in use. The table of generators supplies its choices.
func GeneratorName(field *string) Key {
	*field = OwnData
	return Choice(field, GeneratorKey, "what makes the data", OwnData).Labelled("Generator")
}
