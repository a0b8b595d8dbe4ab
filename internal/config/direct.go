package config

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/suggest"
)

// Direct returns the config of a command that applies one method of a study to a
// user's files, and the task of that method. The overrides may give model keys and that method's own keys.
func Direct(definition study.Definition, method string, sets []string, messages io.Writer) (*Config, *study.Task, error) {
	declared, err := definition.Declare()
	if err != nil {
		return nil, nil, err
	}
	if allowed := DirectMethods(definition); !slices.Contains(allowed, strings.ToLower(method)) {
		return nil, nil, fmt.Errorf("--method %q is not allowed; %s", method, suggest.Hint(method, allowed))
	}
	method = strings.ToLower(method)
	text := fmt.Sprintf("study = %s\nmethods = [%s]", study.Quote(declared.Name), study.Quote(method))
	c, err := Parse("command line", ".", []byte(text), sets, []*Study{declared})
	if err != nil {
		return nil, nil, err
	}
	for _, set := range sets {
		name := strings.ToLower(setName(set))
		own, isOwn := strings.CutPrefix(name, "method."+method+".")
		isOwn = isOwn && slices.ContainsFunc(declared.Methods[c.Methods[0].Base].Keys, func(k study.Key) bool { return k.Name == own })
		if !isOwn && !strings.HasPrefix(name, "model.") {
			return nil, nil, fmt.Errorf("--set %s: this command takes model keys and the method's own keys only; its flags cover the files and the seed", set)
		}
	}
	notes, err := c.CheckEffects()
	for _, note := range notes {
		fmt.Fprintln(messages, "note:", note)
	}
	return c, &study.Task{Method: c.Methods[0].Base, Own: c.Methods[0].Own}, err
}

// DirectMethods names the methods of a study that need no truth.
func DirectMethods(definition study.Definition) (allowed []string) {
	if declared, err := definition.Declare(); err == nil {
		for _, m := range declared.Methods {
			if !m.Reference {
				allowed = append(allowed, m.Name)
			}
		}
	}
	return allowed
}

// Gives reports whether one of the config's overrides gave the named key.
func (c *Config) Gives(key string) bool {
	return slices.ContainsFunc(c.Sets, func(set string) bool { return strings.EqualFold(setName(set), key) })
}
