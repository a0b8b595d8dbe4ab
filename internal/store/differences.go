package store

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
)

// Difference is one way in which two runs are not the same.
type Difference struct {
	Subject string // such as "seed" or "method half"
	Text    string
	Code    bool // it lies in a program, not in the experiment
}

// Differences says what makes the records of an earlier run useless to this one.
func Differences(was *config.Config, wasManifest *Manifest, c *config.Config, m *Manifest) []Difference {
	var all []Difference
	changed := func(subject, from, to string) {
		if from != to {
			all = append(all, Difference{Subject: subject, Text: fmt.Sprintf("%s changed from %.200s to %.200s", subject, from, to)})
		}
	}
	changed("the study", was.Study.Name, c.Study.Name)
	if len(all) > 0 {
		return all
	}
	if wasManifest.Build != m.Build {
		all = append(all, Difference{Text: "they were made by another build of cbirlab", Code: true})
	}
	changed("seed", strconv.FormatUint(was.Seed, 10), strconv.FormatUint(c.Seed, 10))
	before, now := describe(was, wasManifest), describe(c, m)
	before.anyCode, now.anyCode = true, true // commands are compared last, as code
	for _, k := range slices.Concat(c.Study.Keys, was.Study.Keys) {
		from, to := before.contents(k.Name), now.contents(k.Name)
		switch {
		case from == to || slices.ContainsFunc(all, func(d Difference) bool { return d.Subject == k.Name }):
		case k.IsPath():
			all = append(all, Difference{Subject: k.Name, Text: "the content of " + k.Name + " changed"})
		default:
			changed(k.Name, from, to)
		}
	}
	for _, d := range c.Datasets {
		if at := slices.IndexFunc(was.Datasets, func(old config.Dataset) bool { return old.Name == d.Name }); at >= 0 {
			changed("dataset "+d.Name, before.datasetDefinition(&was.Datasets[at]), now.datasetDefinition(&d))
		}
	}
	for i, method := range c.Methods {
		if at := was.Method(method.Name); at >= 0 {
			changed("method "+method.Name, before.definition(0, at, m.MethodKeys), now.definition(0, i, m.MethodKeys))
		}
	}
	for name, p := range c.Programs() {
		for oldName, old := range was.Programs() {
			if !strings.EqualFold(name, oldName) {
				continue
			}
			subject := strings.Replace(name, ".", " ", 1)
			if strings.HasPrefix(name, "metric.") {
				changed(subject, before.programDefinition(old), now.programDefinition(p))
			}
			if !slices.Equal(old.Command, p.Command) || old.Function != p.Function {
				all = append(all, Difference{Text: "the command or function of " + subject + " changed", Code: true})
			} else if wasManifest.Inputs[oldName] != m.Inputs[name] {
				all = append(all, Difference{Text: "the files of " + subject + " changed", Code: true})
			}
		}
	}
	return all
}

// contents spells every value that the named key takes.
func (e experiment) contents(name string) string {
	key := e.Study.Key(name)
	if key < 0 {
		return "none"
	}
	var all []string
	for _, v := range e.Taken(key) {
		all = append(all, e.content(&e.Study.Keys[key], v))
	}
	return strings.Join(all, ", ")
}

func (e experiment) datasetDefinition(d *config.Dataset) string {
	var words []string
	for _, o := range d.Overrides {
		k := &e.Study.Keys[o.Key]
		words = append(words, fmt.Sprintf("%s=%.64s", k.Name, e.content(k, o.Value)))
	}
	slices.Sort(words)
	if d.Program != nil {
		words = append(words, e.programDefinition(d.Program))
	}
	return strings.Join(words, " ")
}
