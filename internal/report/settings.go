package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/delimited"
)

// mostValues is the most values of a swept key that a page lists.
const mostValues = 12

// setting is a name with its value and what that means.
type setting struct {
	Name, Value, Help string
	Changed           bool // from the default
}

// section is the settings under one heading.
type section struct {
	Title    string
	Settings []setting
}

// speller spells values for a page.
type speller struct {
	*config.Config
	inputs map[string]string
}

// sections returns the settings that have an effect, under those headings that have any.
func sections(c *config.Config) []section {
	s := speller{c, inputNames(c)}
	all := []section{{"Methods", s.methods()}, {"Data sets", s.datasets()}, {"Data", s.keys("data.")},
		{"Model", s.keys("model.", "method.")}, {"Scores", slices.Concat(s.keys("score."), s.metrics())}}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.Settings) == 0 })
}

func (s speller) value(k *study.Key, v study.Value) string {
	if k.IsPath() {
		return cmp.Or(s.inputs[v.Text], "none")
	}
	return publicText(v.String())
}

func (s speller) overrides(all []config.Setting) (texts []string) {
	for _, o := range all {
		k := &s.Study.Keys[o.Key]
		texts = append(texts, k.Name+" = "+s.value(k, o.Value))
	}
	return texts
}

func (s speller) methods() (all []setting) {
	for i, m := range s.Methods {
		var about []string
		if m.Program != nil {
			about = append(about, "runs "+programName(m.Program.Spec))
		} else if help := s.Study.Methods[m.Base].Help; help != "" {
			about = append(about, help)
		}
		about = append(about, s.overrides(m.Overrides)...)
		for own, v := range m.Own {
			k := &s.Study.Methods[m.Base].Keys[own]
			swept := s.Study.Key("method."+m.Name+"."+k.Name) >= 0
			if !swept && !m.Tunes(k.Name) {
				about = append(about, k.Name+" = "+s.value(k, v))
			}
		}
		if m.Tuning != nil {
			about = append(about, "tuned over "+delimited.Count(m.Tuning.To-m.Tuning.From, "candidate"))
		}
		if m.Reference {
			about = append(about, "a reference, since it sees the truth")
		}
		if i == s.Baseline {
			about = append(about, "the baseline")
		}
		all = append(all, setting{Name: m.Name, Value: m.Label, Help: strings.Join(about, "; ")})
	}
	return all
}

func (s speller) datasets() (all []setting) {
	for _, d := range s.Datasets {
		about := s.overrides(d.Overrides)
		if d.Program != nil {
			about = append(about, "made by "+programName(d.Program.Spec))
		}
		all = append(all, setting{Name: d.Name, Value: cmp.Or(strings.Join(about, "; "), "as under Data")})
	}
	return all
}

func (s speller) metrics() (all []setting) {
	for _, metric := range s.Scored {
		if m, p := s.Study.Metrics[metric], s.MetricPrograms[metric]; p != nil {
			all = append(all, setting{Name: m.Name, Value: m.Label, Help: "computed by " + programName(p.Spec)})
		}
	}
	return all
}

// keys returns the keys with one of the prefixes, less those that are idle or that every data set replaces.
func (s speller) keys(prefixes ...string) (all []setting) {
	for at := range s.Study.Keys {
		k, taken := &s.Study.Keys[at], s.Taken(at)
		replaced := len(s.Datasets) > 0 && !slices.ContainsFunc(s.Datasets, func(d config.Dataset) bool {
			return !slices.ContainsFunc(d.Overrides, func(o config.Setting) bool { return o.Key == at })
		})
		unset := len(taken) == 1 && (taken[0].String() == "" || taken[0].String() == "[]")
		if replaced || unset || s.Idle(at) != "" || !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(k.Name, prefix) }) {
			continue
		}
		var values []string
		for _, v := range taken[:min(len(taken), mostValues)] {
			values = append(values, s.value(k, v))
		}
		if len(taken) > mostValues {
			values = append(values, fmt.Sprintf("… (%d values)", len(taken)))
		}
		text := strings.Join(values, ", ")
		all = append(all, setting{Name: k.Name, Value: text, Help: k.Help, Changed: text != k.Default.String()})
	}
	return all
}

// hasInputs reports whether a run of c needs files besides the config.
func hasInputs(c *config.Config) bool {
	return len(c.Inputs())+len(maps.Collect(c.Programs())) > 0
}
