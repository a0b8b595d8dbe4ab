// Package store keeps finished work in a result folder, and finds it again.
//
// Each process appends to a file of its own in parts/, and every other file is
// replaced by rename. So there are no locks, a network file system is safe, and
// folders can be copied together.
package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/replace"
)

// The files of a result folder.
const (
	ConfigFile      = "config.toml"
	ManifestFile    = "manifest.json"
	TrialsFile      = "trials.csv"
	LeftOutFile     = "left_out.csv"
	TunedFile       = "tuned.csv"
	TimingsFile     = "timings.csv"
	SummaryFile     = "summary.csv"
	ComparisonsFile = "comparisons.csv"
	ClaimsFile      = "claims.csv"
	ReadingsFile    = "readings.csv"
	PageFile        = "report.html"
	PartsDir        = "parts"
	earlierDir      = "earlier"
)

// Folder is a result folder as one config and manifest see it.
type Folder struct {
	Dir      string
	Config   *config.Config
	Manifest *Manifest
	Messages io.Writer // is told what Claim keeps in earlier/
	id       identity
}

// At returns the folder dir, without touching it.
func At(dir string, c *config.Config, m *Manifest) *Folder {
	return &Folder{Dir: dir, Config: c, Manifest: m, Messages: io.Discard, id: identify(c, m)}
}

// Open returns the folder dir as its own config and manifest see it.
func Open(dir string, sets []string, studies []*config.Study) (*Folder, error) {
	c, m, err := ReadDefinition(dir, sets, studies)
	if err != nil {
		return nil, err
	}
	return At(dir, c, m), nil
}

// Plan identifies the set of records that make the folder complete.
func (f *Folder) Plan() string { return f.id.plan }

// Usable returns an error unless a run may write into dir. It must be absent or
// empty, hold nothing but parts/ with records, or be a result folder in a format
// that this build knows. Any project may have a parts/, so the manifest decides.
func Usable(dir string) error {
	entries, err := os.ReadDir(dir)
	if unlessAbsent(err) != nil {
		return fmt.Errorf("cannot use %s as a result folder: %w", dir, err)
	}
	parts, _ := os.ReadDir(filepath.Join(dir, PartsDir)) // it may be absent
	onlyRecords := !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isLitter(e) && (e.Name() != PartsDir || !HasParts(dir)) }) &&
		!slices.ContainsFunc(parts, func(e fs.DirEntry) bool { return e.Name()[0] != '.' && filepath.Ext(e.Name()) != partSuffix })
	if onlyRecords {
		return nil
	}
	_, err = readManifest(dir)
	if _, newer := errors.AsType[*newerFormat](err); newer {
		return err
	}
	switch {
	case !HasParts(dir):
		return fmt.Errorf("%s is not empty and is not a result folder (it has no %s/); choose another with --out", dir, PartsDir)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s is not empty and is not a result folder (it has no %s); choose another with --out", dir, ManifestFile)
	case err != nil:
		return fmt.Errorf("%w; choose another folder with --out, and copy %s/ into it if that holds finished trials", err, PartsDir)
	}
	return nil
}

// isLitter reports whether the entry is the Finder's own file, or a temporary one.
func isLitter(e fs.DirEntry) bool {
	return e.Name() == ".DS_Store" || strings.HasPrefix(e.Name(), replace.TempPrefix)
}

// isVacant reports whether dir is absent, or empty but for litter.
func isVacant(dir string) (bool, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isLitter(e) }), err
}

// CheckApart returns an error if the folder lies within one that the run reads.
// Its figures would be taken for photos, and each run would change its own input.
func (f *Folder) CheckApart() error {
	var inputs []string
	for _, input := range f.Config.Inputs() {
		inputs = append(inputs, input.Path)
	}
	for _, p := range f.Config.Programs() {
		for _, file := range p.Files {
			inputs = append(inputs, p.Path(file))
		}
	}
	for _, input := range inputs {
		if filepath.IsLocal(config.Relative(input, config.RealPath(f.Dir))) {
			return fmt.Errorf("%s lies within %s, which the run reads; choose a result folder outside it with --out", f.Dir, input)
		}
	}
	return nil
}

// HasParts reports whether dir is marked as a result folder.
func HasParts(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, PartsDir))
	return err == nil && info.IsDir()
}

// Changes says why records of the run that last used the folder do not serve this one.
func (f *Folder) Changes(studies []*config.Study) []string {
	was, m, err := ReadDefinition(f.Dir, nil, studies)
	if err != nil {
		return nil
	}
	var reasons []string
	for _, d := range Differences(was, m, f.Config, f.Manifest) {
		reasons = append(reasons, d.Text)
	}
	return reasons
}

// Claim makes the folder this config's. What it held of another config, and any
// edit of its config.toml, is kept in earlier/.
func (f *Folder) Claim(studies []*config.Study) error {
	if err := os.MkdirAll(filepath.Join(f.Dir, PartsDir), 0o777); err != nil {
		return err
	}
	if err := f.keepDefinition(studies); err != nil {
		return err
	}
	return WriteDefinition(f.Dir, f.Config, f.Manifest)
}

// CheckClaim returns an error if another config has claimed the folder since
// this one did. This one's tables would then pass for the other's.
func (f *Folder) CheckClaim(studies []*config.Study) error {
	text, _ := os.ReadFile(filepath.Join(f.Dir, ConfigFile)) // Open reports a file that cannot be read
	if m, err := readManifest(f.Dir); err == nil && reflect.DeepEqual(m, f.Manifest) && bytes.Equal(text, f.Config.Encode(f.Dir)) {
		return nil
	}
	now, err := Open(f.Dir, nil, studies)
	if err == nil && now.Plan() != f.Plan() {
		err = fmt.Errorf("another run, with another config, has taken over %s; this one's trials are kept, and running it again writes its tables. "+
			"Give each config its own --out", f.Dir)
	}
	return err
}
