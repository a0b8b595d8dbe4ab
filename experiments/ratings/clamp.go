package ratings

import (
	"errors"
	"fmt"
	"math"
)

// A method may overshoot [0, 1] a little, or by far in a few cells. If more than
// farShare of its guesses lie further out than farOut, it answers on another scale,
// and clamping them would give a score that means nothing.
const (
	farOut   = 0.25
	farShare = 0.25
)

// ScaleCheck counts the guesses that lie far outside [0, 1]. Its zero value is
// ready for use.
type ScaleCheck struct {
	count, far int
	example    float32
}

// inRange is one comparison, since floats from 0 up are ordered as their bits are.
func inRange(x float32) bool { return math.Float32bits(x) <= math.Float32bits(1) }

func (s *ScaleCheck) note(x float32) {
	if x < -farOut || x > 1+farOut {
		s.far, s.example = s.far+1, x
	}
}

// Clamp brings predictions into [0, 1], and refuses one that is not a number.
func (s *ScaleCheck) Clamp(guesses []float32) error {
	s.count += len(guesses)
	// Nearly all lie in range, so they are skipped four at a time.
	for len(guesses) >= 4 && max(math.Float32bits(guesses[0]), math.Float32bits(guesses[1]), math.Float32bits(guesses[2]), math.Float32bits(guesses[3])) <= math.Float32bits(1) {
		guesses = guesses[4:]
	}
	for i, guess := range guesses {
		if inRange(guess) {
			continue
		}
		if math.IsNaN(float64(guess)) || math.IsInf(float64(guess), 0) {
			return errors.New("bad answer: a prediction is not a finite number")
		}
		s.note(guess)
		guesses[i] = min(max(guess, 0), 1)
	}
	return nil
}

// Err returns an error if the guesses so far are on another scale.
func (s *ScaleCheck) Err(what string) error {
	if float64(s.far) <= farShare*float64(s.count) {
		return nil
	}
	return fmt.Errorf("%d%% of %s lie far outside 0 to 1, such as %.3g; a method gets its values on that scale, whatever the file's, and must answer on it",
		min(100, 100*s.far/s.count), what, s.example)
}
