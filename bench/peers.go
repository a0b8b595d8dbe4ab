//go:build linux || darwin

package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

//go:embed peers.py
var script string

// A request asks peers.py for one fit.
type request struct {
	Path     string `json:"path"`
	Cols     int    `json:"cols"`
	K        int    `json:"k"`
	Restarts int    `json:"restarts"`
	MaxIter  int    `json:"max_iter"`
	Seed     uint64 `json:"seed"`
	peer
}

type peer struct {
	Algorithm string `json:"algorithm"`
	Type      string `json:"dtype"`
}

var (
	faiss  = peer{"faiss", "float32"}
	scikit = []peer{{"lloyd", "float32"}, {"elkan", "float32"}, {"lloyd", "float64"}, {"elkan", "float64"}}
)

type answer struct {
	Seconds float64 // of CPU time
	Centres []float32
	elapsed float64 // seconds on the clock, for our fits only
}

// python is a running peers.py.
type python struct {
	versions string
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPython(interpreter string) (*python, error) {
	p := &python{command: exec.Command(interpreter, "-c", script)}
	// Leave OpenBLAS to choose the best code for this processor.
	p.command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	p.command.Env = append(p.command.Env, "OMP_NUM_THREADS=1")
	p.command.Stderr = os.Stderr
	out, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if p.requests, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	p.answers = json.NewDecoder(out)
	if p.answers.Decode(&p.versions) != nil {
		return nil, fmt.Errorf("%s needs scikit-learn and faiss; name another with -python: %w", interpreter, p.stop())
	}
	return p, nil
}

func (p *python) fit(r request) (a answer, err error) {
	if err = json.NewEncoder(p.requests).Encode(r); err == nil {
		err = p.answers.Decode(&a)
	}
	if err != nil {
		return a, fmt.Errorf("no answer from %s: %w", r.Algorithm, err)
	}
	return a, nil
}

func (p *python) stop() error {
	_ = p.requests.Close() // Wait reports how the script ended
	return p.command.Wait()
}
