package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
)

// mostValues is the most values of a swept key that a page lists.
const mostValues = 12

// setting is a name with its value and what that means.
type setting struct {
	Name, Value, Help string
	Changed           bool // from the default
}

func methods(c *config.Config) []setting {
	var all []setting
	for i, m := range c.Methods {
		var about []string
		if m.Program != nil {
			about = append(about, "runs "+programName(m.Program.Spec))
		} else if help := c.Study.Methods[m.Base].Help; help != "" {
			about = append(about, help)
		}
		for _, o := range m.Overrides {
			about = append(about, c.Study.Keys[o.Key].Name+" = "+publicText(o.Value.String()))
		}
		if m.Reference {
			about = append(about, "a reference, since it sees the truth")
		}
		if i == c.Baseline {
			about = append(about, "the baseline")
		}
		all = append(all, setting{Name: m.Name, Value: m.Label, Help: strings.Join(about, "; ")})
	}
	return all
}

// settings returns the model keys and the data keys that have an effect.
func settings(c *config.Config) (model, data []setting) {
	inputs := inputNames(c)
	for at, k := range c.Study.Keys {
		taken := c.Taken(at)
		if c.Idle(at) != "" || k.IsPath() && len(taken) == 1 && taken[0].String() == "" {
			continue
		}
		var values []string
		for _, v := range taken[:min(len(taken), mostValues)] {
			text := publicText(v.String())
			if k.IsPath() {
				text = cmp.Or(inputs[v.Text], "none")
			}
			values = append(values, text)
		}
		if len(taken) > mostValues {
			values = append(values, fmt.Sprintf("… (%d values)", len(taken)))
		}
		s := setting{Name: k.Name, Value: strings.Join(values, ", "), Help: k.Help}
		s.Changed = s.Value != k.Default.String()
		if k.IsModel() {
			model = append(model, s)
		} else {
			data = append(data, s)
		}
	}
	return model, data
}

// hasInputs reports whether a run of c needs files besides the config.
func hasInputs(c *config.Config) bool {
	return len(c.Inputs()) > 0 || slices.ContainsFunc(c.Methods, func(m config.Method) bool { return m.Program != nil })
}
