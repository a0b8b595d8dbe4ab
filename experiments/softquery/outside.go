package softquery

import (
	"errors"
	"fmt"

	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// softRequest is what an outside program receives: the observed cells, and the
// soft query system built from them.
type softRequest struct {
	ratings.RequestCells
	Images          int         `json:"images"` // cell j is image j mod images in class j div images
	System          []float32   `json:"system"`
	Representatives [][]float32 `json:"representatives"` // k by cells, in their own terms
	// Each of these has a row for each user, the closest representative first.
	Trusted    [][]int     `json:"trusted"`
	Closeness  [][]float32 `json:"closeness"`
	Confidence [][]float32 `json:"confidence"`
}

func askMethod(t *study.Trial, program study.Program, p *Problem) (*Answer, error) {
	m, err := p.SoftModel(t)
	if err != nil {
		return nil, err
	}
	request := softRequest{RequestCells: ratings.RequestCellsOf(p.Cells), Images: p.Images, System: m.System}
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
		Filled [][]ratings.AnswerNumber `json:"filled"` // users by cells
	}
	if err := t.Ask(program, request, &answer); err != nil {
		return nil, err
	}
	filled, err := ratings.AnswerMatrix("filled", answer.Filled, p.Cells.Rows, p.Cells.Cols)
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	if filled == nil {
		return nil, errors.New(`bad answer: it has no "filled"`)
	}
	return &Answer{Profile: func(user int, cells []float32) {
		for j, v := range filled.Row(user) {
			cells[j] = min(max(v, 0), 1)
		}
	}}, nil
}
