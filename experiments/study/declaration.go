package study

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

// Definition is a [Study] with its types hidden, as configs and the runner see it.
type Definition interface {
	// Declare describes the study, and refuses one that is not well formed.
	Declare() (*Declaration, error)
	// At prepares the sweep point at which the declared keys have these values.
	At(values []Value, in *Inputs) (Point, error)
}

// Declaration is all that configs, the store, statistics, figures and the gate
// know of a study.
type Declaration struct {
	Definition              Definition
	Name, About, Population string
	Folds                   Condition
	Keys                    []Key
	Methods                 []DeclaredMethod
	DefaultMethods          []string
	Metrics                 []MetricInfo
	Axes                    []Axis

	// The roles that an outside program may take, and whether methods can be tuned.
	OutsideData, OutsideMethods, OutsideMetrics, Tunable bool
	// OutsideReads is [MethodInfo.Reads] for every outside method.
	OutsideReads []string
}

// DeclaredMethod is a method of a study's table, with its own keys.
type DeclaredMethod struct {
	MethodInfo
	Keys []Key
}

// Key returns the index of the named key, or -1.
func (d *Declaration) Key(name string) int {
	for i := range d.Keys { // by index, since a Key is large to copy
		if d.Keys[i].Name == name {
			return i
		}
	}
	return -1
}

// Metric returns the index of the named metric, or -1.
func (d *Declaration) Metric(name string) int {
	return slices.IndexFunc(d.Metrics, func(m MetricInfo) bool { return m.Name == name })
}

// MetricsKey lists the metrics that a run scores. Every study has it.
const MetricsKey = "score.metrics"

// Declare implements [Definition]. The keys are the study's own, then those of
// its generators, then score.metrics; the metrics end with [Seconds].
func (s *Study[S, D, P, A, T]) Declare() (*Declaration, error) {
	d := &Declaration{Definition: s, Name: s.Name, About: s.About, Population: s.Population, Folds: s.Folds,
		Keys: s.keys(new(binding[S])), DefaultMethods: s.DefaultMethods, Axes: s.Axes, OutsideReads: s.Outside.Reads,
		OutsideData: s.Outside.Data != nil, OutsideMethods: s.Outside.Method != nil, OutsideMetrics: s.Outside.Metric != nil, Tunable: s.Resplit != nil}
	for _, g := range s.Generators {
		choice := &d.Keys[d.Key(GeneratorKey)]
		choice.Choices, choice.Help = append(choice.Choices, g.name), choice.Help+"; "+g.name+": "+g.help
		d.Keys = append(d.Keys, g.keys...)
	}
	d.Keys = append(d.Keys, Texts(new([]string), MetricsKey, "the metrics to score, the main one first; none means the usual ones"))
	for _, m := range s.Methods {
		if m.Fit.run == nil {
			return nil, fmt.Errorf("the %s study's method %q has no Fit", s.Name, m.Name)
		}
		m.Label = cmp.Or(m.Label, m.Name)
		d.Methods = append(d.Methods, DeclaredMethod{m.MethodInfo, m.Fit.keys})
		if len(s.DefaultMethods) == 0 {
			d.DefaultMethods = append(d.DefaultMethods, m.Name)
		}
	}
	for _, m := range s.Metrics {
		if m.Score == nil || m.Better != Lower && m.Better != Higher {
			return nil, fmt.Errorf("the %s study's metric %q needs a Score and a direction in Better", s.Name, m.Name)
		}
		m.Label = cmp.Or(m.Label, m.Name)
		d.Metrics = append(d.Metrics, m.MetricInfo)
	}
	d.Metrics = append(d.Metrics, Seconds)
	if s.Data == nil || s.Split == nil || len(s.Methods) == 0 || len(s.Metrics) == 0 || len(s.Axes) > MaxAxes {
		return nil, fmt.Errorf("the %s study needs Data, Split, a method and a metric, and may have at most %d axes", s.Name, MaxAxes)
	}
	return d, d.checkNames()
}

// PlainName matches the names of studies, metrics, own keys and the methods of a
// table. They appear in configs and stored records as they are.
var PlainName = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

var keyName = regexp.MustCompile(`^(data|model|score)\.[a-z][a-z0-9_]*$`)

func (d *Declaration) checkNames() (err error) {
	seen := map[[2]string]bool{}
	check := func(kind, name string, pattern *regexp.Regexp) {
		if !pattern.MatchString(name) {
			err = fmt.Errorf("the %s study's %s %q must match %s", d.Name, kind, name, pattern)
		} else if seen[[2]string{kind, name}] {
			err = fmt.Errorf("the %s study has the %s %q twice", d.Name, kind, name)
		}
		seen[[2]string{kind, name}] = true
	}
	check("name", d.Name, PlainName)
	for _, k := range d.Keys {
		check("key", k.Name, keyName)
	}
	for _, m := range d.Metrics {
		check("metric", m.Name, PlainName)
	}
	for _, m := range d.Methods {
		check("method", m.Name, PlainName)
		for _, k := range m.Keys {
			check("key of method "+m.Name, k.Name, PlainName)
		}
	}
	if at := d.Key(GeneratorKey); at >= 0 {
		for _, name := range append([]string{OutsideData}, d.Keys[at].Choices...) {
			check("generator", name, PlainName)
		}
	}
	return err
}
