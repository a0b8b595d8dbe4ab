package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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
	points  []string // of the build, the study, the seed and every key's value
	methods []string // of the method's definition
	plan    string   // of all of them and the number of repeats
}

func identify(c *config.Config, m *Manifest) identity {
	var id identity
	// The lines of the keys, by name; a swept key's line is set for each point.
	lines, place := make([]string, len(m.Keys)), make([]int, len(c.Study.Keys))
	for i, name := range m.Keys {
		if at := c.Study.Key(name); at >= 0 {
			lines[i], place[at] = name+"="+content(c, m, at, 0)+"\n", i+1
		}
	}
	head, text := fmt.Sprintf("%s\n%s\n%d\n", m.Build, c.Study.Name, c.Seed), []byte(nil)
	for point := range c.Points() {
		for i, s := range c.Sweep {
			if place[s.Key] > 0 {
				lines[place[s.Key]-1] = c.Study.Keys[s.Key].Name + "=" + content(c, m, s.Key, c.Position(point, i)) + "\n"
			}
		}
		text = append(text[:0], head...)
		for _, line := range lines {
			text = append(text, line...)
		}
		id.points = append(id.points, digest(text))
	}
	for i := range c.Methods {
		id.methods = append(id.methods, digest([]byte(definition(c, i)+m.Inputs["method."+c.Methods[i].Name])))
	}
	all := slices.Concat(id.points, slices.Sorted(slices.Values(id.methods)), []string{strconv.Itoa(c.Repeats)})
	id.plan = digest([]byte(strings.Join(all, "\n")))
	return id
}

func digest(text []byte) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:idLength/2])
}

// content returns the i-th value of a key; for a path, the hash of what it holds.
func content(c *config.Config, m *Manifest, key, i int) string {
	v := c.Taken(key)[i]
	if c.Study.Keys[key].IsPath() && v.String() != "" {
		return m.Inputs[inputName(c, key, i)]
	}
	return v.TOML()
}

// definition spells out what a method is, without its name and label.
func definition(c *config.Config, method int) string {
	m := c.Methods[method]
	if m.Program != nil {
		return fmt.Sprintf("command=%q parameters=%s", m.Program.Command, m.Parameters)
	}
	overrides := map[string]string{}
	for _, o := range m.Overrides {
		overrides[c.Study.Keys[o.Key].Name] = o.Value.TOML()
	}
	words := []string{c.Study.Methods[m.Base].Name}
	for _, name := range slices.Sorted(maps.Keys(overrides)) {
		words = append(words, name+"="+overrides[name])
	}
	return strings.Join(words, " ")
}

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
	if changed("the study", was.Study.Name, c.Study.Name); len(all) > 0 {
		return all
	}
	if wasManifest.Build != m.Build {
		all = append(all, Difference{Text: "they were made by another build of cbirlab", Code: true})
	}
	changed("seed", strconv.FormatUint(was.Seed, 10), strconv.FormatUint(c.Seed, 10))
	for at, k := range c.Study.Keys {
		from, to := contents(was, wasManifest, at), contents(c, m, at)
		switch {
		case slices.Equal(from, to):
		case k.IsPath():
			all = append(all, Difference{Subject: k.Name, Text: "the content of " + k.Name + " changed"})
		default:
			changed(k.Name, strings.Join(from, ", "), strings.Join(to, ", "))
		}
	}
	for i, method := range c.Methods {
		if at := was.Method(method.Name); at >= 0 {
			changed("method "+method.Name, definition(was, at), definition(c, i))
			if key := "method." + method.Name; wasManifest.Inputs[key] != m.Inputs[key] {
				all = append(all, Difference{Text: "the files of method " + method.Name + " changed", Code: true})
			}
		}
	}
	return all
}

func contents(c *config.Config, m *Manifest, key int) []string {
	all := make([]string, len(c.Taken(key)))
	for i := range all {
		all[i] = content(c, m, key, i)
	}
	return all
}
