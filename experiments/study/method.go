package study

import "errors"

// MethodInfo describes a method.
type MethodInfo struct {
	Name, Label, Help string
	// Reference marks a method that sees the truth. It is a yardstick, not a
	// competitor, and is drawn as one.
	Reference bool
	// Reads names the model keys that affect the method, and nil means all of
	// them. A method runs once for all the values of a key that it does not
	// read, and a config that sweeps a key which nothing reads is refused.
	Reads []string
	// KeepsOrder hands the method the problem as the split left it, without the
	// shuffle. It is for the papers' methods, whose published numbers follow from
	// that order and which are tested to learn nothing from it.
	KeepsOrder bool
}

// Method is one line of a study's table of methods: P is the problem and A the answer.
type Method[P, A any] struct {
	MethodInfo
	Fit Fit[P, A]
}

// Fit is a method's function together with its own keys.
type Fit[P, A any] struct {
	keys []Key
	run  func(t *Trial, problem P, own []Value) (A, error)
}

// Plain returns the Fit of a method that has no keys of its own.
func Plain[P, A any](fit func(t *Trial, problem P) (A, error)) Fit[P, A] {
	return Fit[P, A]{run: func(t *Trial, problem P, _ []Value) (A, error) { return fit(t, problem) }}
}

// WithKeys returns the Fit of a method whose own keys fill the struct K. A key
// declared as "rank" is set under [method.NAME], and swept as "method.NAME.rank".
func WithKeys[K, P, A any](defaults K, keys func(*K) []Key, fit func(t *Trial, problem P, keys K) (A, error)) Fit[P, A] {
	declared := defaults
	return Fit[P, A]{keys: keys(&declared), run: func(t *Trial, problem P, own []Value) (A, error) {
		return fit(t, problem, bind(defaults, keys, own))
	}}
}

// WithTruth returns the Fit of a reference method, which is also handed the truth.
func WithTruth[P, A, T any](fit func(t *Trial, problem P, truth T) (A, error)) Fit[P, A] {
	return Plain(func(t *Trial, problem P) (answer A, err error) {
		truth, shown := t.truth.(T)
		if !shown {
			return answer, errors.New("only a method marked as a Reference may see the truth")
		}
		return fit(t, problem, truth)
	})
}

// bind returns the defaults with a value stored for each key. With no values it
// returns the defaults as their keys state them.
func bind[K any](settings K, keys func(*K) []Key, values []Value) K {
	for i, key := range keys(&settings) {
		if values == nil {
			key.Set(key.Default)
		} else {
			key.Set(values[i])
		}
	}
	return settings
}
