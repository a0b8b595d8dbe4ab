package experiments

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/machine"
	"github.com/cbirlab/cbirlab/internal/program"
)

// Bytes of memory that the runner allows for, as measured.
const (
	runBytes     = 100   // a method run's result, while it is stored and reported
	scoreBytes   = 72    // and each of its scores
	leftOutBytes = 200   // and on real data, that score's left-out values
	processBytes = 256e6 // an outside program, such as Python with scikit-learn
	numberBytes  = 40    // a number to or from an outside program, as JSON
)

// poolSize says how many trials run at once, and how many goroutines each may keep busy.
type poolSize struct{ trials, threads int }

// clock returns what measures a method's processor time. With several threads it
// is the trial's share of the whole process, which is exact for a trial that runs alone.
func (s poolSize) clock() func() time.Duration {
	if s.threads == 1 {
		return sparingly(machine.ThreadTime)
	}
	return func() time.Duration { return machine.ProcessTime() / time.Duration(s.trials) }
}

// sizePool shares the workers and the memory among the jobs. It allows each trial
// twice its estimate, for the estimate's error and for garbage.
func (p *Plan) sizePool(jobs []job) (poolSize, error) {
	var largest, answer, results, programs float64
	at, perScore := 0, float64(scoreBytes)
	if len(p.Config.Inputs()) > 0 {
		perScore += leftOutBytes
	}
	for _, j := range jobs {
		n := &p.needs[j.point]
		if n.Bytes > largest {
			largest, at = n.Bytes, j.point
		}
		answer = max(answer, float64(min(program.MaxAnswer, answerLimit(n))))
		results += float64(j.runs) * (runBytes + perScore*n.Scores)
	}
	if err := machine.Require(largest); err != nil {
		return poolSize{}, fmt.Errorf("%s: one trial %w; make the data smaller", p.describe(at), err)
	}
	if err := machine.Require(largest + results); err != nil {
		return poolSize{}, fmt.Errorf("%s: a run with %d results %w; ask for fewer points, repeats or methods", p.Config.Source, countRuns(jobs), err)
	}
	for range p.Config.Programs() {
		programs++
	}
	room := float64(machine.Free()) - results
	each := 1 + 2*largest + programs*(processBytes+4*answer)
	trials := max(1, int(min(float64(min(p.inputs.Workers, len(jobs))), room/each)))
	if trials > 1 && slices.Contains(p.inputs.Metrics, study.Seconds.Name) {
		return poolSize{trials, 1}, nil // so that each method has a clock of its own
	}
	// Workers that the trials cannot occupy go to the inside of each trial.
	return poolSize{trials, machine.ThreadsWithin(room/float64(trials), largest, p.inputs.Workers/trials)}, nil
}

// answerLimit returns the most bytes in an outside program's answer, which may
// repeat the request. Its line of JSON has a lower limit of its own.
func answerLimit(n *study.Needs) int {
	if n.RequestNumbers == 0 { // the size of the data is not known beforehand
		return math.MaxInt
	}
	return int(4<<20 + numberBytes*(n.RequestNumbers+n.AnswerNumbers))
}

// sparingly returns a thread's clock that is seldom read, since each reading is a
// system call and a small trial needs several. For a short while after one, the
// thread is taken to have kept running.
func sparingly(read func() time.Duration) func() time.Duration {
	const shortWhile = 100 * time.Microsecond
	var readAt time.Time
	var reading, latest time.Duration
	return func() time.Duration {
		since := time.Since(readAt)
		if since > shortWhile {
			reading, readAt, since = read(), time.Now(), 0
		}
		latest = max(latest, reading+since)
		return latest
	}
}
