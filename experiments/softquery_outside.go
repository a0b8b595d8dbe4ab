package experiments

import (
	"errors"
	"fmt"
)

// softRequest is what an outside program receives: the observed cells, and the
// soft query system built from them.
type softRequest struct {
	observedCells
	Images          int         `json:"images"` // cell j is image j mod images in class j div images
	System          []float32   `json:"system"`
	Representatives [][]float32 `json:"representatives"` // k by cells, in their own terms
	// Each of these has a row for each user, the closest representative first.
	Trusted    [][]int     `json:"trusted"`
	Closeness  [][]float32 `json:"closeness"`
	Confidence [][]float32 `json:"confidence"`
}

func askForMemberships(t *trial, p softProblem) (softAnswer, error) {
	m, err := p.model()
	if err != nil {
		return softAnswer{}, err
	}
	request := softRequest{observedCells: observedCellsOf(p.observed), Images: p.images, System: m.System}
	for e := range m.Stored.Rows {
		request.Representatives = append(request.Representatives, m.Stored.Row(e))
	}
	for _, list := range m.Trust {
		trusted, closeness, confidence := make([]int, len(list)), make([]float32, len(list)), make([]float32, len(list))
		for i, trust := range list {
			trusted[i], closeness[i], confidence[i] = trust.Evaluator, trust.Closeness, trust.Confidence
		}
		request.Trusted = append(request.Trusted, trusted)
		request.Closeness, request.Confidence = append(request.Closeness, closeness), append(request.Confidence, confidence)
	}
	var answer struct {
		Filled [][]answerNumber `json:"filled"` // users by cells
	}
	if err := t.ask(request, &answer); err != nil {
		return softAnswer{}, err
	}
	filled, err := answerMatrix("filled", answer.Filled, p.observed.Rows, p.observed.Cols)
	if err != nil {
		return softAnswer{}, fmt.Errorf("bad answer: %w", err)
	}
	if filled == nil {
		return softAnswer{}, errors.New(`bad answer: it has no "filled"`)
	}
	return softAnswer{predict: func(user int, cells []float32) {
		for j, v := range filled.Row(user) {
			cells[j] = min(max(v, 0), 1)
		}
	}}, nil
}
