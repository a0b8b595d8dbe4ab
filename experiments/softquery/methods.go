package softquery

import (
	"errors"

	soft "github.com/cbirlab/cbirlab/algos/softquery"
	"github.com/cbirlab/cbirlab/experiments/ranking"
	"github.com/cbirlab/cbirlab/experiments/ratings"
	"github.com/cbirlab/cbirlab/experiments/study"
)

// Answer is a method's answer to every user's query for every class. It needs
// Profile or Predict.
type Answer struct {
	// Profile sets cells to all of a user's memberships. Scoring clamps them to [0, 1].
	Profile func(user int, cells []float32)
	Predict ratings.Predictor
	// Rank orders the items for the ranking metrics. If it is nil, the memberships do.
	Rank   ranking.Scorer
	Stored int // numbers that the method keeps; 0 if unknown

	newcomer []float32        // the memberships of a user who has graded nothing, if not the system profile
	inRange  bool             // Profile stays from 0 to 1 by the way that it is made
	system   bool             // everyone gets the problem's system profile
	measured *scores          // once a metric has measured it
	scoring  *ratings.Scoring // likewise
}

func checkAnswer(_ *Problem, a *Answer) error {
	if a == nil || a.Profile == nil && a.Predict == nil {
		return errors.New(`it has neither "filled" nor "predict"`)
	}
	return nil
}

// The methods that follow the paper keep the order of the users, and with it the
// paper's system profile. mix makes a system profile of its own.
var methods = []Method{
	{MethodInfo: study.MethodInfo{Name: "cir", Label: "CIR", Help: "conventional retrieval: the system profile for every user", Reads: []string{}, KeepsOrder: true},
		Fit: study.Plain(conventional)},
	{MethodInfo: study.MethodInfo{Name: "sq", Label: "SQ", Help: "the soft query of Eq. 1: the largest confidence times membership", KeepsOrder: true},
		Fit: Aggregating(soft.Eq1)},
	{MethodInfo: study.MethodInfo{Name: "wmean", Label: "Weighted mean", Help: "the trusted memberships, averaged by confidence", KeepsOrder: true},
		Fit: Aggregating(soft.WeightedMean)},
	{MethodInfo: study.MethodInfo{Name: "softmax", Label: "Softmax", Help: "the trusted memberships, averaged by a softmax of closeness", KeepsOrder: true},
		Fit: study.WithKeys(soft.DefaultTemperature, softmaxKeys, softmax)},
	{MethodInfo: study.MethodInfo{Name: "mix", Label: "Mix", Help: "each user as a mixture of representatives that are made from latent factors", KeepsOrder: true,
		Reads: []string{"model.k", "model.trusted", "model.restarts", "model.init", "model.max_iter"}}, Fit: study.Plain(mix)},
	{MethodInfo: study.MethodInfo{Name: "popular", Label: "Popular", Help: "ranks images by their number of ratings; predicts the column mean", Reads: []string{}},
		Fit: study.Plain(popular)},
}

func conventional(_ *study.Trial, p *Problem) (*Answer, error) {
	a := fromPanels(func(int) soft.Panel { return soft.Panel{System: p.System} }, soft.CIR)
	a.Stored, a.system = len(p.System), true
	return a, nil
}

func popular(_ *study.Trial, p *Problem) (*Answer, error) {
	a := fromPanels(func(int) soft.Panel { return soft.Panel{System: p.System} }, soft.CIR)
	a.Rank, a.Stored = ratings.RankByPopularity(p.Cells), 2*len(p.System)
	return a, nil
}

// Aggregating makes the Fit of a method that aggregates each user's trusted representatives.
func Aggregating(how soft.Aggregation) study.Fit[*Problem, *Answer] {
	return study.Plain(func(t *study.Trial, p *Problem) (*Answer, error) { return aggregate(t, p, how) })
}

func aggregate(t *study.Trial, p *Problem, how soft.Aggregation) (*Answer, error) {
	if p.stated != nil {
		return fromPanels(func(int) soft.Panel { return *p.stated }, how), nil
	}
	m, err := p.SoftModel(t)
	if err != nil {
		return nil, err
	}
	a := fromPanels(m.Panel, how)
	a.Stored, a.inRange = len(m.Stored.Data)+len(m.Trust)*len(m.Trust[0]), true // a plug-in's loses the mark with the shuffle
	return a, nil
}

// fromPanels returns the answer that aggregates each user's panel.
func fromPanels(panel func(user int) soft.Panel, how soft.Aggregation) *Answer {
	return &Answer{
		Profile: func(user int, cells []float32) { how(panel(user), cells) },
		Predict: ratings.ByUser(func(out []float32, user int, columns []int32) { how(panel(user).Over(columns), out) }),
	}
}

func softmaxKeys(temperature *float64) []study.Key {
	return []study.Key{study.Float(temperature, "temperature", 1e-6, 1e6,
		"weights are exp(closeness / temperature), so a low one favours the closest representative").Labelled("Temperature")}
}

func softmax(t *study.Trial, p *Problem, temperature float64) (*Answer, error) {
	return aggregate(t, p, soft.SoftmaxAt(temperature))
}
