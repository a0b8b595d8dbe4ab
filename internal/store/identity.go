package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
)

// idLength is the number of hexadecimal digits kept of a hash: 96 bits.
const idLength = 24

// identity holds the hashes under which a config's records are stored. A record
// is keyed by its point, its method and its repeat. Labels, figures, claims, the
// number of repeats and the order of methods do not enter the key.
//
// What is hashed here is part of the folder's format.
type identity struct {
	points []string // of the build, the study, the seed and every shared key's value
	// methods has the hash of each runner's definition: one, or one for each point
	// if a key of its own is swept.
	methods [][]string
	plan    string // of all of them and the number of repeats
}

func (id *identity) method(point, runner int) string {
	return id.methods[runner][point%len(id.methods[runner])]
}

func identify(c *config.Config, m *Manifest) identity {
	e := describe(c, m)
	id, all := identity{points: e.identifyPoints()}, []string(nil)
	for runner := range c.Runners() {
		method, points := c.MethodOf(runner), 1
		if slices.ContainsFunc(c.Sweep, func(s config.Sweep) bool { return s.Own != nil && s.Method == method }) {
			points = c.Points()
		}
		ids := make([]string, points)
		for point := range ids {
			ids[point] = digest([]byte(e.definition(point, runner, m.MethodKeys) + m.Inputs["method."+c.Methods[method].Name]))
		}
		id.methods, all = append(id.methods, ids), append(all, ids...)
	}
	slices.Sort(all)
	id.plan = digest([]byte(strings.Join(slices.Concat(id.points, all, []string{strconv.Itoa(c.Repeats)}), "\n")))
	return id
}

// experiment is a config with the hashes of what its paths hold.
type experiment struct {
	*config.Config
	manifest *Manifest
	hashes   map[string]string // by path
	// anyCode leaves the command or function out of a program's definition.
	anyCode bool
}

func describe(c *config.Config, m *Manifest) experiment {
	e := experiment{Config: c, manifest: m, hashes: map[string]string{}}
	for _, input := range c.Inputs() {
		e.hashes[input.Path] = m.Inputs[input.Name]
	}
	return e
}

func (e experiment) identifyPoints() []string {
	head := fmt.Appendf(nil, "%s\n%s\n%d\n", e.manifest.Build, e.Study.Name, e.Seed)
	for _, metric := range e.Scored {
		if p := e.MetricPrograms[metric]; p != nil {
			name := "metric." + e.Study.Metrics[metric].Name
			head = fmt.Appendf(head, "%s %s%s\n", name, e.programDefinition(p), e.manifest.Inputs[name])
		}
	}
	// The lines of the keys, in the manifest's order. Only those that vary are
	// spelled again for each point.
	lines, place := make([]string, len(e.manifest.Keys)), make([]int, len(e.Study.Keys))
	spell := func(key int, v study.Value) {
		if k := &e.Study.Keys[key]; place[key] > 0 {
			lines[place[key]-1] = k.Name + "=" + e.content(k, v) + "\n"
		}
	}
	for i, name := range e.manifest.Keys {
		if key := e.Study.Key(name); key >= 0 {
			place[key] = i + 1
			spell(key, e.Values[key])
		}
	}
	var varying []int
	for _, s := range e.Sweep {
		varying = append(varying, s.Key)
	}
	for _, d := range e.Datasets {
		for _, o := range d.Overrides {
			varying = append(varying, o.Key)
		}
	}
	ids, text := make([]string, e.Points()), []byte(nil)
	for point := range ids {
		for _, key := range varying {
			spell(key, e.ValueAt(point, key))
		}
		text = append(text[:0], head...)
		for _, line := range lines {
			text = append(text, line...)
		}
		if d := e.DatasetAt(point); d != nil && d.Program != nil {
			text = append(text, e.programDefinition(d.Program)+e.manifest.Inputs["dataset."+d.Name]...)
		}
		if e.HasFolds(point) {
			text = fmt.Appendf(text, "folds=%d\n", e.Repeats)
		}
		ids[point] = digest(text)
	}
	return ids
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:idLength/2])
}

// content spells a key's value; for a path, the hash of what it holds.
func (e experiment) content(k *study.Key, v study.Value) string {
	if k.IsPath() && v.Text != "" {
		return e.hashes[v.Text]
	}
	return v.TOML()
}

func (e experiment) programDefinition(p *config.Program) string {
	if e.anyCode {
		return "outside code with the parameters " + string(p.Parameters)
	}
	if p.Function != "" {
		return fmt.Sprintf("function=%q parameters=%s", p.Function, p.Parameters)
	}
	return fmt.Sprintf("command=%q parameters=%s", p.Command, p.Parameters)
}

// definition spells out what a runner is at a point, without its name and label.
// Of a method's own keys it has those in known.
func (e experiment) definition(point, runner int, known []string) string {
	m := e.MethodAt(point, runner)
	var name string
	var words []string
	if m.Program != nil {
		name = e.programDefinition(m.Program)
	} else {
		name = e.Study.Methods[m.Base].Name
	}
	for _, o := range m.Overrides {
		if k := &e.Study.Keys[o.Key]; m.Program == nil || !k.IsForOutside() || !m.Program.Repeats(k.Name, o.Value) {
			words = append(words, k.Name+"="+e.content(k, o.Value))
		}
	}
	for i, v := range m.Own {
		if k := &e.Study.Methods[m.Base].Keys[i]; slices.Contains(known, name+"."+k.Name) {
			words = append(words, k.Name+"="+e.content(k, v))
		}
	}
	slices.Sort(words)
	if runner >= len(e.Methods) {
		words = append(words, "on a validation split")
	} else if m.Tuning != nil {
		words = append(words, fmt.Sprintf("tune=%s tune_sample=%d", m.Tuning, m.Tuning.Sample))
		for _, metric := range e.Scored { // the direction of one's own metric decides the choice
			if info := &e.Study.Metrics[metric]; e.MetricPrograms[metric] != nil && info.Better == study.Higher {
				words = append(words, "for the highest "+info.Name)
			}
		}
	}
	return strings.Join(append([]string{name}, words...), " ")
}
