package config

import (
	"cmp"
	"path/filepath"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// Input is a file or folder that a path key names.
type Input struct {
	Key, Path string
	// Name tells the input from the config's others in a way that survives moving
	// the result folder, as in "data.ratings=u.data".
	Name string
}

// Inputs returns the files and folders of every sweep point.
func (c *Config) Inputs() (inputs []Input) {
	add := func(table string, k *study.Key, path study.Value, shown string) {
		if k.IsPath() && path.Text != "" {
			inputs = append(inputs, Input{Key: table + k.Name, Path: path.Text, Name: table + k.Name + "=" + cmp.Or(shown, filepath.Base(path.Text))})
		}
	}
	for key, v := range c.Values {
		if c.sweepOf(key) < 0 {
			add("", &c.Study.Keys[key], v, "")
		}
	}
	for _, s := range c.Sweep {
		for i, v := range s.Values {
			add("", &c.Study.Keys[s.Key], v, s.Shown[i].Text)
		}
	}
	for _, d := range c.Datasets {
		for _, o := range d.Overrides {
			add("dataset."+d.Name+".", &c.Study.Keys[o.Key], o.Value, "")
		}
	}
	for _, m := range c.Methods {
		for _, o := range m.Overrides {
			add("method."+m.Name+".", &c.Study.Keys[o.Key], o.Value, "")
		}
		for i, v := range m.Own {
			add("method."+m.Name+".", &c.Study.Methods[m.Base].Keys[i], v, "")
		}
	}
	return inputs
}
