package program

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/suggest"
)

// functionServer is the Python side of every function.
//
//go:embed function.py
var functionServer string

// Loaded has a hash of each file and package that a function has loaded. A file is
// named as in "file lib/model.py", from the function's folder, and a package as
// in "package numpy".
type Loaded map[string]string

// Description is what Python says of a function once its file has been imported.
type Description struct {
	Parameters []Parameter `json:"signature"`
	AnyName    bool        `json:"any_name"`  // it takes **keywords
	AnyCount   bool        `json:"any_count"` // it takes *arguments
	Loaded     Loaded      `json:"-"`
	Now        Loaded      `json:"now"` // the answer to [Spec.Changed]
}

// Parameter is one parameter in a function's signature.
type Parameter struct {
	Name       string `json:"name"`
	Default    string `json:"default"` // as Python spells it; empty if it has none
	Positional bool   `json:"positional"`
}

// Describe imports the function without calling it, unless it has done so before.
// Its error may quote what Python printed. It is not safe for concurrent use.
func (s *Spec) Describe(ctx context.Context) (*Description, error) {
	if s.description == nil {
		d, err := describe(ctx, s, nil)
		if err != nil {
			return nil, err
		}
		s.description = d
	}
	return s.description, nil
}

// Changed returns the name of a file or package that is not now as the function
// once loaded it, or "" if there is none.
func (s *Spec) Changed(ctx context.Context, earlier []Loaded) (string, error) {
	var names []string
	for _, loaded := range earlier {
		names = slices.AppendSeq(names, maps.Keys(loaded))
	}
	if names == nil {
		return "", nil
	}
	slices.Sort(names)
	d, err := describe(ctx, s, slices.Compact(names))
	if err != nil {
		return "", err
	}
	for _, loaded := range earlier {
		for _, name := range slices.Sorted(maps.Keys(loaded)) {
			if d.Now[name] != loaded[name] {
				return name, nil
			}
		}
	}
	return "", nil
}

func describe(ctx context.Context, spec *Spec, names []string) (*Description, error) {
	p, err := Start(spec, io.Discard)
	if err != nil {
		return nil, err
	}
	d := new(Description)
	r, err := p.exchange(ctx, Call{Limit: MaxAnswer}, struct {
		Call  string   `json:"call"`
		Names []string `json:"names,omitempty"`
	}{"describe", names}, d)
	if output := p.Stop(false); err != nil && output != "" {
		err = fmt.Errorf("%w\n  %s", err, strings.ReplaceAll(output, "\n", "\n  "))
	}
	d.Loaded = r.loaded
	return d, err
}

// Check returns an error unless the function can be called with the arguments
// that its role gives it, followed by the named parameters.
func (d *Description) Check(arguments, names []string) error {
	own := d.Parameters
	for _, argument := range arguments {
		switch {
		case len(own) > 0 && own[0].Positional:
			own = own[1:]
		case !d.AnyCount:
			return fmt.Errorf("the function has no parameter for the %s; define it as in def f(%s)", argument, strings.Join(arguments, ", "))
		}
	}
	var known, spelled []string
	for _, p := range own {
		known, spelled = append(known, p.Name), append(spelled, strings.TrimSuffix(p.Name+"="+p.Default, "="))
	}
	for _, name := range names {
		switch {
		case d.AnyName || slices.Contains(known, name):
		case len(known) == 0:
			return fmt.Errorf("the function has no parameter %q, and takes none but the %s", name, strings.Join(arguments, " and the "))
		default:
			return fmt.Errorf("the function has no parameter %q; %s (its keys are %s)", name, suggest.Hint(name, known), strings.Join(spelled, ", "))
		}
	}
	for _, p := range own {
		if p.Default == "" && !slices.Contains(names, p.Name) {
			return fmt.Errorf("the function's parameter %q has no default, so the config must give it", p.Name)
		}
	}
	return nil
}
