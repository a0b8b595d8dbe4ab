package stats

import (
	"cmp"
	"fmt"

	"github.com/cbirlab/cbirlab/internal/config"
)

// Over says which source of chance an interval covers. The values of several
// intervals combine with |, and 0 stands for no interval.
type Over uint8

// The sources of chance.
const (
	Repeats Over = 1 << iota // on simulated data, each repeat draws all data anew
	Users                    // or whatever else the study's Population is
)

// Name returns "repeats", the study's word for its users, or "".
func (o Over) Name(c *config.Config) string {
	switch o {
	case Repeats:
		return "repeats"
	case Users:
		return cmp.Or(c.Study.Population, "users")
	}
	return ""
}

// Text returns words that follow "covers", such as "the sampling of users".
func (o Over) Text(c *config.Config) string {
	switch o {
	case Repeats:
		return "the variation among repeats"
	case Users:
		return "the sampling of " + o.Name(c)
	case Repeats | Users:
		return Users.Text(c) + " for scores on real data, and otherwise " + Repeats.Text(c)
	}
	return ""
}

// Key returns the sentence that says how to read means with such intervals. Shown
// names the way in which they appear, such as "with the 95% interval".
func (o Over) Key(c *config.Config, shown string) string {
	switch {
	case c.Repeats == 1 && o == 0:
		return "One repeat, so there are no intervals."
	case c.Repeats == 1:
		return fmt.Sprintf("One repeat, %s, which covers %s.", shown, o.Text(c))
	}
	return fmt.Sprintf("Means of %d repeats, %s, which covers %s.", c.Repeats, shown, cmp.Or(o, Repeats).Text(c))
}
