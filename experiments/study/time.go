package study

import (
	"slices"
	"time"
)

// cost is the time of a method or of a stage.
type cost struct {
	own    time.Duration // without that of the stages
	stages []*cost
}

// total returns the time with that of each stage beneath it, counted once.
func (c *cost) total() time.Duration {
	all, sum := []*cost{c}, time.Duration(0)
	for i := 0; i < len(all); i++ {
		sum += all[i].own
		for _, stage := range all[i].stages {
			if !slices.Contains(all, stage) {
				all = append(all, stage)
			}
		}
	}
	return sum
}

// account charges the time of work to c, and none of it to the account that was
// open before. With a nil c it is charged to nobody.
func (t *Trial) account(c *cost, work func()) {
	outer := t.open
	if t.Clock == nil || c == outer {
		work()
		return
	}
	t.switchTo(c)
	defer t.switchTo(outer)
	work()
}

func (t *Trial) switchTo(c *cost) {
	now := t.Clock()
	if t.open != nil {
		t.open.own += now - t.opened
	}
	t.open, t.opened = c, now
}

// use records that the open account rests on a stage.
func (t *Trial) use(stage *cost) {
	if t.open != nil && !slices.Contains(t.open.stages, stage) {
		t.open.stages = append(t.open.stages, stage)
	}
}

// Timed counts work as the method's. A metric uses it to call the functions of
// an answer, so that a method which predicts late pays like one which predicts
// at once.
func (t *Trial) Timed(work func() error) (err error) {
	t.account(&t.method, func() { err = work() })
	return err
}

// Untimed does work that is not the method's in the midst of work that is.
func (t *Trial) Untimed(work func()) { t.account(nil, work) }

// Spent returns the time of the trial's method so far.
func (t *Trial) Spent() time.Duration { return t.method.total() }
