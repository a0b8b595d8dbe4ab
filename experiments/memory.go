package experiments

import (
	"fmt"

	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/program"
)

// Bytes of memory that the runner allows for, as measured.
const (
	runBytes     = 100   // a method run's result, while it is stored and reported
	scoreBytes   = 48    // and each of its scores
	processBytes = 256e6 // an outside program, such as Python with scikit-learn
	numberBytes  = 40    // a number to or from an outside program, as JSON
	threadsBytes = 256e6 // at most, for running a trial's restarts side by side
)

// crew says how many trials run at once, and how many goroutines each may keep busy.
type crew struct{ trials, threads int }

// crew shares the workers and the memory among the jobs. It allows each trial
// twice its estimate, for the estimate's error and for garbage.
func (p *Plan) crew(jobs []job) (crew, error) {
	var largest, answer, results, programs float64
	at := 0
	for _, j := range jobs {
		n := &p.needs[j.point]
		if n.bytes > largest {
			largest, at = n.bytes, j.point
		}
		answer = max(answer, float64(n.answerLimit()))
		results += float64(j.runs) * (runBytes + scoreBytes*n.scores)
	}
	if err := machine.Require(largest); err != nil {
		return crew{}, fmt.Errorf("%s: one trial %w; make the data smaller", p.describe(at), err)
	}
	if err := machine.Require(largest + results); err != nil {
		return crew{}, fmt.Errorf("%s: a run with %d results %w; ask for fewer points, repeats or methods", p.Config.Source, countRuns(jobs), err)
	}
	for _, m := range p.Config.Methods {
		if m.Program != nil {
			programs++
		}
	}
	room := float64(machine.Free()) - results
	each := 1 + 2*largest + programs*(processBytes+4*answer)
	trials := max(1, int(min(float64(min(p.inputs.workers, len(jobs))), room/each)))
	// Workers that the trials cannot occupy go to the inside of each trial.
	return crew{trials, threadsWithin(room/float64(trials), largest, p.inputs.workers/trials)}, nil
}

// threadsWithin returns how many of the workers a trial of that estimate may use in so much memory.
func threadsWithin(room, estimate float64, workers int) int {
	if room < 1.5*estimate+min(threadsBytes, 5*estimate) {
		return 1
	}
	return workers
}

// answerLimit returns the most bytes in an outside program's answer, which may
// repeat the request.
func (n *needs) answerLimit() int {
	return int(min(program.MaxAnswer, 4<<20+numberBytes*(n.asked+n.answered)))
}
