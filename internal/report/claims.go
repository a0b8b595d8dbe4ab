package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/claims"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/figure"
)

// claim is a claim as a page shows it.
type claim struct {
	*claims.Result
	Entry *entry // on the index only: where its evidence lies

	config *config.Config
}

// claimList is the claims of a report or of a paper.
type claimList struct {
	Claims, Questions []claim
	// Without a run of the readings, Readings and Picture are nil.
	Readings []setting // each key with its values, the default first
	Picture  *picture
}

func (r *Report) claims() []claim {
	all := make([]claim, len(r.Verdicts))
	for i := range all {
		all[i] = claim{Result: &r.Verdicts[i], config: r.Table.Config}
	}
	return all
}

// Badge returns the claim's standing, or its verdict where there is one reading only.
func (c claim) Badge() string {
	if c.Outcomes == nil && c.Entry == nil {
		return string(c.Verdict)
	}
	return cmp.Or(string(c.Standing), string(c.Verdict))
}

// NoteUnder returns what limits the verdict under one reading.
func (c claim) NoteUnder(reading claims.Reading) string {
	for _, o := range c.Outcomes {
		if slices.Equal(o.Reading, reading) {
			return o.Note
		}
	}
	return ""
}

// newClaimList sets the questions apart, and draws the claims against their readings in a figure of that name.
func newClaimList(name, caption string, all []claim) (list claimList, err error) {
	var blocks []figure.ReadingBlock
	for _, c := range all {
		keys := readingKeys(c.Outcomes)
		for _, k := range keys {
			list.addReading(k, c.config)
		}
		if c.Question {
			list.Questions = append(list.Questions, c)
			continue
		}
		list.Claims = append(list.Claims, c)
		at := slices.IndexFunc(blocks, func(b figure.ReadingBlock) bool { return slices.EqualFunc(b.Keys, keys, figure.ReadingKey.Equal) })
		if at < 0 {
			at, blocks = len(blocks), append(blocks, figure.ReadingBlock{Keys: keys})
		}
		blocks[at].Claims = append(blocks[at].Claims, c.row())
	}
	if list.Readings != nil && blocks != nil {
		list.Picture, err = newPicture(figure.Readings(name, caption, blocks))
	}
	return list, err
}

func (l *claimList) addReading(k figure.ReadingKey, c *config.Config) {
	s := setting{Name: k.Name, Value: strings.Join(k.Values, ", ")}
	if at := c.Study.Key(k.Name); at >= 0 {
		s.Help = c.Study.Keys[at].Help
	}
	if !slices.Contains(l.Readings, s) {
		l.Readings = append(l.Readings, s)
	}
}

func (c claim) row() figure.ClaimRow {
	marks := map[claims.Verdict]figure.Outcome{claims.Holds: figure.Holds, claims.Fails: figure.Fails}
	row := figure.ClaimRow{ID: c.ID, Says: c.Says, Standing: string(c.Standing)}
	for _, o := range c.Outcomes {
		row.Outcomes = append(row.Outcomes, marks[o.Verdict])
	}
	if row.Outcomes == nil {
		row.Outcomes = []figure.Outcome{marks[c.Verdict]}
	}
	return row
}

// readingKeys returns the keys of the outcomes' readings, each with its values in order.
func readingKeys(outcomes []claims.Outcome) (keys []figure.ReadingKey) {
	for _, o := range outcomes {
		for i, s := range o.Reading.ByChoice() {
			if i == len(keys) {
				keys = append(keys, figure.ReadingKey{Name: s.Key})
			}
			if value := publicText(s.Value); !slices.Contains(keys[i].Values, value) {
				keys[i].Values = append(keys[i].Values, value)
			}
		}
	}
	return keys
}
