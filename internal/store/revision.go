package store

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// The hash of outside code covers only what is known before it runs. When its
// stored trials turn out to be stale all the same, it gets a new revision: a
// number after the hash in the manifest, as in "3f9a+2". The old records then
// match nothing, and stay as they are.

// Revise sets aside the stored trials of the outside code with that name, such as
// "method.mine". It takes effect in the folder with the next Claim.
func (f *Folder) Revise(name string) {
	hash, revision, _ := strings.Cut(f.Manifest.Inputs[name], "+")
	number, _ := strconv.Atoi(revision) // the first has none
	f.Manifest.Inputs[name] = fmt.Sprintf("%s+%d", hash, number+1)
	f.id = identify(f.Config, f.Manifest)
}

// KeepRevisions gives each piece of outside code the revision that it had in the
// last run of dir, if its hash is the same.
func (m *Manifest) KeepRevisions(dir string) {
	last, err := readManifest(dir)
	if err != nil {
		return
	}
	for name, revised := range last.Inputs {
		if hash, _, ok := strings.Cut(revised, "+"); ok && hash == m.Inputs[name] {
			m.Inputs[name] = revised
		}
	}
}

// codeID identifies outside code at its revision, whatever its parameters.
func (f *Folder) codeID(name string, p *config.Program) string {
	return digest([]byte(p.Function + "\n" + f.Manifest.Inputs[name]))
}

// AddLoaded records what a function has loaded while it ran. It must come before
// the runs that depend on it.
func (p *Part) AddLoaded(name string, code *config.Program, loaded program.Loaded) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text, _ := json.Marshal(loaded) // texts always encode
	p.pending = seal(p.pending, fmt.Appendf(nil, "%s %s %s", lineLoaded, p.folder.codeID(name, code), text))
}

// Loaded returns what a function loaded while it made the stored trials.
func (f *Folder) Loaded(s *Stored, name string, code *config.Program) []program.Loaded {
	return s.loaded[f.codeID(name, code)]
}

// takeLoaded reports whether the line could be read. Every worker writes the same
// line, and it is kept once.
func (r *reader) takeLoaded(rest fields) bool {
	id := string(rest.next())
	var loaded program.Loaded
	if json.Unmarshal(rest, &loaded) != nil {
		return false
	}
	if known := r.loaded[id]; len(known) == 0 || !maps.Equal(known[len(known)-1], loaded) {
		r.loaded[id] = append(known, loaded)
	}
	return true
}
