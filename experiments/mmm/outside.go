package mmm

import (
	"fmt"
	"strconv"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// askMethod is the method of an outside program. It can say which images it read
// only by answering with clusters; rankings alone cost the whole corpus.
func askMethod(t *study.Trial, program study.Program, task *Problem) (*Answer, error) {
	type pattern struct {
		Query  int     `json:"query"`
		Images []int   `json:"images"`
		Freq   float64 `json:"freq"`
	}
	request := struct {
		Features  [][]float32 `json:"features"`
		Database  []int       `json:"database"`
		Databases int         `json:"databases"`
		Trace     []pattern   `json:"trace"`
		Queries   []int       `json:"queries"`
		Top       int         `json:"top"`
		Model
	}{Database: task.Index.Database, Databases: task.Index.Databases, Trace: []pattern{},
		Queries: task.Queries, Top: widestScope, Model: task.Model}
	for i := range task.Index.Database {
		request.Features = append(request.Features, task.Index.Features.Row(i))
	}
	for _, p := range task.Train {
		request.Trace = append(request.Trace, pattern(p))
	}
	var answer outsideRetrieval
	err := t.Ask(program, &request, &answer)
	return answer.plain(), err
}

// outsideRetrieval is an outside program's answer. It needs one of its parts.
type outsideRetrieval struct {
	Clusters []answerIndex   `json:"clusters"`
	Rankings [][]answerIndex `json:"rankings"`
}

func (answer *outsideRetrieval) plain() *Answer {
	a := &Answer{Clusters: plainIndices(answer.Clusters)}
	if answer.Rankings != nil {
		a.Rankings = make([][]int, len(answer.Rankings))
	}
	for u, ranking := range answer.Rankings {
		a.Rankings[u] = plainIndices(ranking)
	}
	return a
}

// answerIndex is a whole number in an answer. It takes 3.0 as 3, and refuses null,
// which a plain int would take as 0.
type answerIndex int32

func (i *answerIndex) UnmarshalJSON(text []byte) error {
	x, err := strconv.ParseFloat(string(text), 64)
	if *i = answerIndex(x); err != nil || float64(*i) != x {
		return fmt.Errorf("%.40s is not the number of an image or a cluster", text)
	}
	return nil
}

// plainIndices keeps the difference between an absent list and an empty one.
func plainIndices(list []answerIndex) []int {
	if list == nil {
		return nil
	}
	plain := make([]int, len(list))
	for u, i := range list {
		plain[u] = int(i)
	}
	return plain
}
