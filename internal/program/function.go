package program

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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

// description is what Python says of a function once its file has been imported.
type description struct {
	Parameters []parameter `json:"signature"`
	AnyName    bool        `json:"any_name"`  // it takes **keywords
	AnyCount   bool        `json:"any_count"` // it takes *arguments
	Now        Loaded      `json:"now"`       // the hashes that were asked for

	loaded Loaded
	// spare holds the process that gave the description, until a worker takes it over
	// and so saves a second import.
	spare chan *Process
}

type parameter struct {
	Name       string `json:"name"`
	Default    string `json:"default"` // as Python spells it; empty if it has none
	Positional bool   `json:"positional"`
}

// Import imports the function without calling it, unless one of the others has just
// imported the same one. Its error may quote what Python printed.
func (s *Spec) Import(ctx context.Context, others []*Spec) (err error) {
	for _, other := range others {
		if other.Function == s.Function && other.Python == s.Python && other.Dir == s.Dir {
			s.description = other.description
			return nil
		}
	}
	s.description, err = describe(ctx, s, nil)
	return err
}

// Imported returns what the function's import loads.
func (s *Spec) Imported(ctx context.Context) (Loaded, error) {
	if s.description == nil {
		if err := s.Import(ctx, nil); err != nil {
			return nil, err
		}
	}
	return s.description.loaded, nil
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
	d.stopSpare()
	for _, loaded := range earlier {
		for _, name := range slices.Sorted(maps.Keys(loaded)) {
			if d.Now[name] != loaded[name] {
				return name, nil
			}
		}
	}
	return "", nil
}

func describe(ctx context.Context, spec *Spec, names []string) (*description, error) {
	p, err := start(ctx, spec, Terminal{})
	if err != nil {
		return nil, err
	}
	d := new(description)
	r, err := p.exchange(ctx, Call{Limit: MaxAnswer}, struct {
		Call  string   `json:"call"`
		Names []string `json:"names,omitempty"`
	}{"describe", names}, d)
	if err != nil {
		if output := p.Stop(false); output != "" {
			err = fmt.Errorf("%w\n  %s", err, strings.ReplaceAll(output, "\n", "\n  "))
		}
		return nil, err
	}
	d.loaded, d.spare = r.loaded, make(chan *Process, 1)
	d.spare <- p
	time.AfterFunc(spareWait, d.stopSpare)
	return d, nil
}

// spareWait is how long an imported function waits for its first trial.
const spareWait = 10 * time.Second

// takeSpare returns the spare process, or nil if there is none.
func (d *description) takeSpare() *Process {
	select {
	case p := <-d.spare:
		return p
	default:
		return nil
	}
}

func (d *description) stopSpare() {
	if p := d.takeSpare(); p != nil {
		p.Stop(false)
	}
}

// CheckCall returns an error unless the imported function can be called with the
// arguments that its role gives it, followed by the named parameters.
func (s *Spec) CheckCall(arguments, names []string) error {
	d := s.description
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
			return fmt.Errorf("the function has no parameter %q; did you mean %q? Its keys are %s", name, suggest.Nearest(name, known), strings.Join(spelled, ", "))
		}
	}
	for _, p := range own {
		if p.Default == "" && !slices.Contains(names, p.Name) {
			return fmt.Errorf("the function's parameter %q has no default, so the config must give it", p.Name)
		}
	}
	return nil
}
