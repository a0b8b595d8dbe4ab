package softquery

import (
	"fmt"

	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

var outside = study.Outside[Settings, *ratings.Data, *Problem, *Answer, *Truth]{Data: ratings.AskData[Settings], Method: askMethod, Metric: askMetric}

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
	request := softRequest{RequestCells: ratings.RequestCellsOf(p.Cells), Images: p.Images, System: m.System, Representatives: ratings.RowsOf(m.Stored)}
	for _, list := range m.Trust {
		trusted, closeness, confidence := make([]int, len(list)), make([]float32, len(list)), make([]float32, len(list))
		for i, trust := range list {
			trusted[i], closeness[i], confidence[i] = trust.Evaluator, trust.Closeness, trust.Confidence
		}
		request.Trusted = append(request.Trusted, trusted)
		request.Closeness, request.Confidence = append(request.Closeness, closeness), append(request.Confidence, confidence)
	}
	var reply ratings.Reply
	if err := t.Ask(program, request, &reply); err != nil {
		return nil, err
	}
	predictions, err := reply.Check(t, program, p.Cells)
	if err != nil {
		return nil, fmt.Errorf("bad answer: %w", err)
	}
	a := &Answer{Predict: predictions.Predict, Rank: predictions.Rank}
	if predictions.Filled != nil && a.Predict == nil {
		a.Predict = ratings.FromTable(predictions.Filled)
	}
	return a, nil
}

func askMetric(t *study.Trial, program study.Program, a *Answer, truth *Truth) ([]study.Score, error) {
	s, err := a.Scoring(t, truth)
	if err != nil {
		return nil, err
	}
	return s.AskMetric(t, program, nil)
}
