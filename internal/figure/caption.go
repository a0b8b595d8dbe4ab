package figure

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/stats"
)

// caption returns the user's caption, or the nearest thing to one, as a sentence.
func (f *Figure) caption() string {
	first := f.parts[0]
	shown := first.yLabel + " by " + cmp.Or(lowerFirst(first.xLabel), "series")
	if first.isHeatMap() {
		shown += " and " + lowerFirst(first.rowLabel())
	} else if len(first.spec.XMetric) > 0 {
		shown = first.yLabel + " against " + lowerFirst(first.xLabel)
	}
	return sentence(cmp.Or(f.spec.Caption, f.spec.Title, f.configTitle, shown))
}

// sentence gives a text its full stop.
func sentence(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "?") && !strings.HasSuffix(text, "!") {
		text += "."
	}
	return text
}

// over returns what the figure's intervals cover.
func (f *Figure) over() (over stats.Over) {
	for _, p := range f.parts {
		for _, pan := range p.panels {
			for _, c := range pan.curves {
				for _, pt := range c.points {
					over |= pt.x.Over | pt.y.Over
				}
			}
		}
	}
	return over
}

// Key says how to read the figure's marks. It follows the caption.
func (f *Figure) Key() string {
	if f.readings != nil {
		return readingsKey
	}
	if !slices.ContainsFunc(f.parts, func(p *part) bool { return !p.isHeatMap() }) {
		return meansKey(f.config)
	}
	text := f.over().Key(f.config, "with the 95% interval")
	if f.sheet.dodged {
		text += " Markers that would overlap are set side by side."
	}
	return text
}

// NumberKey says how to read the numbers of the figure's Grids.
func (f *Figure) NumberKey() string { return NumberKey(f.config, f.over()) }

// meansKey says how to read means that are shown without their intervals.
func meansKey(c *config.Config) string {
	if c.Repeats == 1 {
		return "One repeat."
	}
	return fmt.Sprintf("Means of %d repeats.", c.Repeats)
}
