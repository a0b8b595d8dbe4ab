package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cbirlab/cbirlab/configs"
	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Load reads the config at a path, or the embedded one of that name, and
// applies the "key=value" overrides in sets. A study's name gives its defaults.
func Load(source string, sets []string, studies []*Study) (*Config, error) {
	return load(source, sets, studies, false)
}

// LoadFormat1 is Load for the config of a result folder in format 1, which means
// what it meant then: every method ran at every sweep point, and a program's table
// had no keys but label, command, workdir, files and timeout.
func LoadFormat1(path string, sets []string, studies []*Study) (*Config, error) {
	return load(path, sets, studies, true)
}

func load(source string, sets []string, studies []*Study, format1 bool) (*Config, error) {
	text, err := readFile(source)
	name, dir := strings.TrimSuffix(filepath.Base(source), filepath.Ext(source)), filepath.Dir(source)
	if err != nil {
		embedded, ok := configs.Text(source)
		if slices.ContainsFunc(studies, func(s *Study) bool { return strings.EqualFold(s.Name, source) }) {
			embedded, ok = []byte("study = "+study.Quote(source)), true
		}
		if !ok && errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: no such file or embedded config; did you mean %q? See cbirlab list",
				source, suggest.Nearest(name, configs.Names()))
		} else if !ok {
			return nil, err
		}
		text, name = embedded, strings.ToLower(name)
	}
	if name == "config" || name == "" { // a result folder's own config is named for the folder
		name = filepath.Base(RealPath(dir))
	}
	c, err := parseConfig(source, dir, text, sets, studies, format1)
	if err != nil {
		return nil, err
	}
	c.Name = name
	// Results whose own config could not be read would be lost.
	if _, err := parse(source+" with its defaults filled in", dir, c.Encode(dir)); err != nil {
		return nil, err
	}
	return c, nil
}

func readFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	return io.ReadAll(io.LimitReader(f, MaxBytes+1))
}

// Parse decodes a config whose paths are relative to dir. Errors name source.
func Parse(source, dir string, text []byte, sets []string, studies []*Study) (*Config, error) {
	return parseConfig(source, dir, text, sets, studies, false)
}

func parseConfig(source, dir string, text []byte, sets []string, studies []*Study, format1 bool) (*Config, error) {
	root, err := parse(source, dir, text)
	if err != nil {
		return nil, err
	}
	root.doc.format1 = format1
	for _, set := range sets {
		if err := root.override(set); err != nil {
			return nil, err
		}
	}
	c := &Config{Source: source, Sets: sets, Seed: 1, Repeats: 30}
	c.decode(root, studies)
	if root.failed() {
		return nil, root.doc.err
	}
	asWritten := sync.OnceValues(func() (*Config, error) { return parseConfig(source, dir, text, nil, studies, format1) })
	c.followOverrides(root.doc, func() bool {
		written, err := asWritten()
		return err == nil && len(written.Inputs()) == 0
	})
	c.dropIdleChoices(root.doc)
	c.unaffected = make([][]bool, len(c.Methods))
	if !format1 {
		c.findSlots()
	}

	// An override may take away a method or a sweep point that a sound figure or
	// claim needs. That is no error: the figure or claim is left out.
	soundAsWritten := func() bool {
		_, err := asWritten()
		return err == nil
	}
	keep := func(n *node) bool {
		own := slices.ContainsFunc(root.doc.sets, func(set string) bool {
			return strings.HasPrefix(set, n.path) || strings.HasPrefix(n.path, set+".")
		})
		if err == nil && n.failed() && (len(sets) == 0 || own || !soundAsWritten()) {
			err = root.doc.err
		} else if n.failed() {
			why, _, _ := strings.Cut(strings.TrimPrefix(root.doc.err.Error(), source+": "), "; did you mean")
			c.Notes = append(c.Notes, "left out under --set: "+why)
		}
		sound := !n.failed()
		root.doc.err = nil
		return sound
	}
	figures, claims := root.tables("figure"), root.tables("claim")
	err = root.doc.err
	for _, n := range figures {
		if figure := c.decodeFigure(n); keep(n) {
			c.Figures, c.figureTables = append(c.Figures, figure), append(c.figureTables, n)
		}
	}
	for _, n := range claims {
		if claim := c.decodeClaim(n); keep(n) {
			c.Claims, c.claimTables = append(c.Claims, claim), append(c.claimTables, n)
		}
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

var topKeys = []string{"study", "title", "seed", "repeats", "methods", "baseline",
	"data", "model", "score", "sweep", "readings", "dataset", "method", "metric", "figure", "claim", "slurm"}

func (c *Config) decode(root *node, studies []*Study) {
	var name string
	studyNames := names(studies, func(s *Study) string { return s.Name })
	root.bind(study.Choice(&name, "study", "", studyNames...))
	if name == "" {
		root.only(topKeys...)
		root.fail("study", "this key is required; expected %s", strings.Join(studyNames, " | "))
		return
	}
	c.declared = studies[slices.Index(studyNames, name)]
	own := *c.declared
	own.Keys, own.Metrics = slices.Clip(own.Keys), slices.Clip(own.Metrics)
	c.Study = &own

	top := root.dotted()
	c.decodeValues(top)
	c.stated = slices.Clone(top.keys())
	for _, method := range root.table("method").keys() {
		c.stated = append(c.stated, "method."+strings.ToLower(method))
	}
	root.text("title", &c.Title)
	if raw, found := root.get("seed"); found {
		seed, whole := raw.(int64)
		if !whole || seed < 0 {
			root.fail("seed", "%s is not allowed; expected a whole number, 0 or more", literal(raw))
		}
		c.Seed = uint64(seed)
	}
	root.bind(study.Int(&c.Repeats, "repeats", 1, MaxRepeats, ""))
	c.decodeMethods(root)
	c.decodeMetrics(root.table("metric"), top)
	sweep := root.table("sweep").keptCase()
	c.decodeDatasets(root.table("dataset"), sweep)
	c.decodeSweep(sweep, root)
	c.decodeReadings(root.table("readings").dotted(), top)
	slurm := root.table("slurm")
	c.Slurm.decode(slurm)
	c.slurmTable = slurm.values
}

// decodeValues reads the data and model keys, and refuses unknown top-level keys.
func (c *Config) decodeValues(top *node) {
	c.Values = make([]study.Value, len(c.Study.Keys))
	for i, k := range c.Study.Keys {
		c.Values[i] = k.Default
	}
	for _, key := range top.keys() {
		if isSection(key) {
			top.table(key) // it is not one, or its keys would be spelled out
		}
		if slices.Contains(topKeys, key) {
			continue
		}
		at := c.Study.Key(key)
		if at < 0 {
			top.fail(key, "unknown key; %s", hint(c.Study, key, topKeys))
			return
		}
		c.Values[at], _ = top.read(key, &c.Study.Keys[at])
	}
}

// hint suggests the key that was meant, among the study's keys and others. A
// key may be misspelt, or lie in the wrong table.
func hint(s *Study, key string, others []string) string {
	full := append(names(s.Keys, func(k study.Key) string { return k.Name }), others...)
	short := names(full, shortName)
	nearest := full[slices.Index(short, suggest.Nearest(shortName(key), short))]
	if !strings.Contains(nearest, ".") {
		return fmt.Sprintf("did you mean %q, at the top of the file? Allowed there: %s", nearest, strings.Join(others, ", "))
	}
	section, _, _ := strings.Cut(nearest, ".")
	inSection := slices.DeleteFunc(full, func(name string) bool { return !strings.HasPrefix(name, section+".") })
	return fmt.Sprintf("did you mean %q? Allowed in [%s] of the %s study: %s",
		nearest, section, s.Name, strings.Join(names(inSection, shortName), ", "))
}

func (s *Slurm) decode(n *node) {
	n.only("partition", "account", "time", "memory", "cpus", "shards", "options")
	n.text("partition", &s.Partition)
	n.text("account", &s.Account)
	n.text("time", &s.Time)
	n.text("memory", &s.Memory)
	n.bind(study.Int(&s.CPUs, "cpus", 1, 4096, ""))
	n.bind(study.Int(&s.Shards, "shards", 1, MaxShards, ""))
	n.texts("options", &s.Options)
}
