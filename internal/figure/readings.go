package figure

import (
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/cbirlab/cbirlab/internal/config"
)

// ReadingBlock holds claims that were judged under the same readings: every
// combination of the keys' values, with the first key varying slowest.
type ReadingBlock struct {
	Keys   []ReadingKey
	Claims []ClaimRow
}

// ReadingKey is a choice that a paper leaves open. Its first value is the default.
type ReadingKey struct {
	Name   string
	Values []string
}

// Equal reports whether two keys have the same name and values.
func (k ReadingKey) Equal(other ReadingKey) bool {
	return k.Name == other.Name && slices.Equal(k.Values, other.Values)
}

// ClaimRow is one claim with its outcome under each reading of its block.
type ClaimRow struct {
	ID, Says, Standing string
	Outcomes           []Outcome
}

// Outcome is a verdict, as a picture shows it.
type Outcome int

// The outcomes.
const (
	Inconclusive Outcome = iota
	Holds
	Fails
)

// The outcomes differ in lightness as well as in hue, so they can be told apart in grey.
var outcomeColours = [...]uint32{Inconclusive: 0xE9E9E9, Holds: 0x0072B2, Fails: 0xF0A04B}

// Readings returns a figure with a row for each claim and a column for each reading.
func Readings(name, caption string, blocks []ReadingBlock) *Figure {
	f := &Figure{Name: name, Caption: caption, readings: blocks, spec: config.Figure{Width: config.TextWidth}}
	f.sheet = f.layOut()
	return f
}

const readingsKey = "Each row is a claim and each column a reading, with the default reading at the left. The grey rows say which value " +
	"each key has in that column. The readings are a list of choices, so the share of them under which a claim holds is not a probability."

// readings sets the blocks one below the other. A wide sheet has each row's label
// beside it, and a narrow one above it.
func (s *sheet) readings(blocks []ReadingBlock) {
	const standingWidth, swatch = 38, 7
	left, right := vg.Length(edge), s.width-edge-standingWidth
	if s.width > 120*vg.Millimeter {
		left = 0.43 * s.width
	}
	x := left
	for _, o := range []Outcome{Holds, Fails, Inconclusive} {
		word := [...]string{Inconclusive: "inconclusive", Holds: "holds", Fails: "fails"}[o]
		s.box(vg.Point{X: x, Y: -s.height - 2}, swatch, swatch, rgb(outcomeColours[o]))
		s.write([]string{word}, vg.Point{X: x + swatch + 3, Y: -s.height}, s.size, draw.XLeft, 0, 0x000000)
		x += swatch + 14 + widthOf(word, s.size)
	}
	s.height += s.leading
	for _, b := range blocks {
		s.height += 9
		columns := len(b.Claims[0].Outcomes)
		each := (right - left) / vg.Length(columns)
		run := columns // how many columns in a row share a value of the key
		for _, k := range b.Keys {
			run /= len(k.Values)
			s.keyRow(k, left, each*vg.Length(run), columns/run)
		}
		if b.Keys == nil {
			s.rowLabel("", "No open choice bears on these:", left, 0x555555)
		}
		s.height += 2
		for _, c := range b.Claims {
			top, height := s.rowLabel(c.ID, c.Says, left, 0x000000)
			top, height = top-(height-s.leading)/2, s.leading // a long label does not make its claim look larger
			for i, o := range c.Outcomes {
				s.box(vg.Point{X: left + each*vg.Length(i), Y: top}, each-min(0.6, each/6), height, rgb(outcomeColours[o]))
			}
			s.write([]string{c.Standing}, vg.Point{X: right + 4, Y: top + 0.5}, s.size, draw.XLeft, 0, 0x000000)
		}
	}
}

// keyRow sets so many cells of one width, which take the key's values in turn. Each
// value has its own grey, which the label explains if the cells have no room for text.
func (s *sheet) keyRow(k ReadingKey, left, width vg.Length, cells int) {
	size := s.size - 1
	label := k.Name
	fits := !slices.ContainsFunc(k.Values, func(v string) bool { return widthOf(Plain(v), size)+2 > width })
	if !fits {
		label += ", from light to dark: " + strings.Join(k.Values, ", ")
	}
	top, height := s.rowLabel("", label, left, 0x555555)
	for i := range cells {
		at := i % len(k.Values)
		grey := uint32(0xF2 - 0x50*at/max(1, len(k.Values)-1))
		x := left + width*vg.Length(i)
		s.box(vg.Point{X: x, Y: top}, width-min(0.6, width/6), height, rgb(grey*0x010101))
		if fits {
			s.write([]string{Plain(k.Values[at])}, vg.Point{X: x + width/2, Y: top - (height-s.leading)/2}, size, draw.XCenter, 0, 0x000000)
		}
	}
}

// rowLabel sets the label of a row whose cells start at left, and returns where the cells go.
func (s *sheet) rowLabel(id, text string, left vg.Length, colour uint32) (top, height vg.Length) {
	room, indent := left-edge-5, vg.Length(0)
	beside := left > edge
	if !beside {
		room = s.width - 2*edge
	}
	if id != "" && widthOf(Plain(id), s.size) < 22 {
		indent = 24
		s.write([]string{Plain(id)}, vg.Point{X: edge, Y: 0.5 - s.height}, s.size, draw.XLeft, 0, colour)
	} else {
		text = id + " " + text
	}
	lines := s.wrap(text, s.size, room-indent)
	s.write(lines, vg.Point{X: edge + indent, Y: 0.5 - s.height}, s.size, draw.XLeft, 0, colour)
	top, height = -s.height, vg.Length(max(1, len(lines)))*s.leading
	if !beside {
		top, height = top-height, s.leading
	}
	s.height = height - top + 2
	return top, height
}
