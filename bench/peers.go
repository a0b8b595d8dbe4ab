//go:build linux || darwin

package main

import (
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed peers.py
var peersScript string

// peers is a running peers.py, which times the other tools.
type peers struct {
	Versions   string // of its libraries
	Executable string // its interpreter

	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPeers(python string) (*peers, error) {
	p := &peers{command: exec.Command(python, "-c", peersScript)}
	p.command.Env, p.command.Stderr = oneThread(), os.Stderr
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
	if p.answers.Decode(p) != nil {
		return nil, fmt.Errorf("%s needs scikit-learn, faiss, pandas and pyarrow; name another with -python: %w", python, p.stop())
	}
	return p, nil
}

// oneThread returns an environment in which OpenBLAS has one thread, and chooses the
// best code for this processor.
func oneThread() []string {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") })
	return append(env, "OMP_NUM_THREADS=1")
}

// call runs a function of peers.py, and decodes what it returns into answer.
func (p *peers) call(answer any, function string, args ...any) error {
	err := json.NewEncoder(p.requests).Encode([]any{function, args})
	if err == nil {
		err = p.answers.Decode(answer)
	}
	if err != nil {
		return fmt.Errorf("no answer from %s in peers.py: %w", function, err)
	}
	return nil
}

func (p *peers) stop() error {
	_ = p.requests.Close() // Wait reports how the script ended
	return p.command.Wait()
}

// save writes an array for peers.py to read, and returns its path.
func save[T float32 | int32](b *bench, name string, array []T) (string, error) {
	data, err := binary.Append(nil, binary.LittleEndian, array)
	if err != nil {
		return "", err
	}
	path := filepath.Join(b.dir, name)
	return path, os.WriteFile(path, data, 0o600)
}
