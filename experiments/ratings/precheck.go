package ratings

import (
	"fmt"
	"strings"

	"github.com/cbirlab/cbirlab/algos"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/delimited"
	"github.com/cbirlab/cbirlab/sim"
)

// precheck makes the first repeat's split of a file, and its validation split, so
// that one which cannot be made is refused before any work. It notes the held-out
// ratings whose user or item is new.
func (s *Settings) precheck(in *study.Inputs) (err error) {
	type notesKey struct{ splitInput }
	s.notes, err = study.Load(in, notesKey{s.splitInput(s.file)}, func() ([]string, error) {
		parts, err := s.split(firstTrial(in), s.splitInput(s.file))
		if err != nil {
			return nil, err
		}
		varies := s.Reading.Test == "" && s.Splitting.Kind != sim.SplitTemporal && in.Repeats > 1
		return noteNewcomers(parts.Observed, parts.Truth.Hidden(), varies), nil
	})
	if err != nil || !in.Tuned {
		return err
	}
	type validationKey struct {
		splitInput
		sim.HideOptions
	}
	_, err = study.Load(in, validationKey{s.splitInput(s.file), s.Hide}, func() (done struct{}, err error) {
		t := firstTrial(in)
		parts, err := s.Split(t, s.file)
		if err == nil {
			_, err = s.Resplit(t, parts.Training)
		}
		return done, err
	})
	return err
}

func firstTrial(in *study.Inputs) *study.Trial {
	t := study.NewTrial(in.Context, in.Seed, new(study.Cache))
	t.Repeats = in.Repeats
	return t
}

// checkSimulatedValidation refuses a cube that has too few observed cells to tune on.
func (s *Settings) checkSimulatedValidation(in *study.Inputs) error {
	observed := float64(s.Users) * float64(s.Cells) * (1 - s.hiding(true).Missing)
	if share := s.Splitting.Holdout; in.Tuned && observed*min(share, 1-share) < 1 {
		return fmt.Errorf("tuning needs a validation split, and data.holdout = %v of %.0f observed cells leaves none on one side", share, observed)
	}
	return nil
}

// noteNewcomers counts the held-out ratings of users and of items that have no
// training rating. It returns no note if there are none.
func noteNewcomers(train, test *algos.Sparse, varies bool) []string {
	trained, counted := make([]bool, train.Cols), make([]bool, train.Cols)
	for _, item := range train.Index {
		trained[item] = true
	}
	var users, items, ofUsers, ofItems int
	for user := range test.Rows {
		held, _ := test.Row(user)
		if len(held) > 0 && train.Start[user] == train.Start[user+1] {
			users, ofUsers = users+1, ofUsers+len(held)
		}
		for _, item := range held {
			if trained[item] {
				continue
			}
			ofItems++
			if !counted[item] {
				counted[item], items = true, items+1
			}
		}
	}
	var lacking []string
	if users > 0 {
		lacking = append(lacking, fmt.Sprintf("%s with %s", delimited.Count(users, "user"), delimited.Count(ofUsers, "held-out rating")))
	}
	if items > 0 {
		lacking = append(lacking, fmt.Sprintf("%s with %s", delimited.Count(items, "item"), delimited.Count(ofItems, "held-out rating")))
	}
	if lacking == nil {
		return nil
	}
	note := "training lacks " + strings.Join(lacking, " and ")
	if varies {
		note = "in the first repeat, " + note
	}
	return []string{note + "; the test scores these too, among " + delimited.Count(len(test.Value), "rating") + " in all"}
}
