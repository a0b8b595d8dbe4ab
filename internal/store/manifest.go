package store

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/klauspost/cpuid/v2"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/kernel"
	"github.com/cbirlab/cbirlab/internal/replace"
)

// Format is the version of the result folder that this build writes, and the
// newest that it reads.
const Format = 2

// release is set by the linker in release archives.
var release string

// Version returns the program's version.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok {
		return info.Main.Version
	}
	return release
}

// Manifest is the provenance of a result folder. With the folder's config it
// fixes which stored records belong to the results.
type Manifest struct {
	Format    int    `json:"format"`
	Name      string `json:"name"`
	Version   string `json:"version"`
	Build     string `json:"build"` // SHA-256 of the executable
	GoVersion string `json:"go"`
	Platform  string `json:"platform"`
	CPU       string `json:"cpu"`
	Kernel    string `json:"kernel"` // the vector instructions in use
	// Rows has, in a reference, the number of rows of each table.
	Rows map[string]int `json:"rows,omitempty"`
	// Keys lists the keys that the build knew. Records are identified by these
	// alone, so a later build with more keys still finds them.
	Keys []string `json:"keys"`
	// MethodKeys does the same for the own keys of built-in methods, as "softmax.temperature".
	MethodKeys []string `json:"method_keys,omitempty"`
	// Inputs has the SHA-256 of each data file or folder, under "key=name", and of
	// each outside program's files, under "method.NAME".
	Inputs map[string]string `json:"inputs"`
	// Notes tell the reader of the results what to know about the data.
	Notes []string `json:"notes,omitempty"`
}

// NewManifest describes a run of c by this program. It reads all of c's inputs.
func NewManifest(c *config.Config) (*Manifest, error) {
	build, err := Build()
	if err != nil {
		return nil, fmt.Errorf("cannot read this program's own file: %w", err)
	}
	m := &Manifest{Format: Format, Name: c.Name, Version: Version(), Build: build,
		GoVersion: runtime.Version(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		CPU: cpuid.CPU.BrandName, Kernel: kernel.Name(), Inputs: map[string]string{}}
	for _, k := range c.Study.Keys {
		if !strings.HasPrefix(k.Name, "method.") && k.Name != config.DatasetKey {
			m.Keys = append(m.Keys, k.Name)
		}
	}
	slices.Sort(m.Keys)
	for _, method := range c.Study.Methods {
		for _, k := range method.Keys {
			m.MethodKeys = append(m.MethodKeys, method.Name+"."+k.Name)
		}
	}
	for _, input := range c.Inputs() {
		if m.Inputs[input.Name], err = hashPath(input.Path); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", c.Source, input.Key, err)
		}
	}
	for name, p := range c.Programs() {
		if m.Inputs[name], err = hashProgram(p.Spec, p.Texts); err != nil {
			return nil, fmt.Errorf("%s: %s: %w", c.Source, name, err)
		}
	}
	return m, nil
}

// ReadDefinition reads the config and the manifest of a result folder or of a
// reference. The overrides in sets may change how the results are shown.
func ReadDefinition(dir string, sets []string, studies []*config.Study) (*config.Config, *Manifest, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, nil, err
	}
	load := config.Load
	if m.Format == 1 {
		load = config.LoadFormat1
	}
	c, err := load(filepath.Join(dir, ConfigFile), sets, studies)
	if err != nil {
		return nil, nil, err
	}
	c.Name = m.Name
	return c, m, nil
}

func readManifest(dir string) (*Manifest, error) {
	path := filepath.Join(dir, ManifestFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%s holds no results: %w", dir, err)
	}
	m := new(Manifest)
	err = json.Unmarshal(text, m) // a field of another type does not stop the rest
	switch {
	case m.Format > Format:
		return nil, &newerFormat{dir: dir, format: m.Format}
	case err != nil:
		return nil, fmt.Errorf("%s is damaged: %w", path, err)
	case m.Format < 1 || m.Build == "" || filepath.Base(m.Name) != m.Name:
		return nil, fmt.Errorf("%s is not a manifest of cbirlab: it needs a format, a build and a plain name", path)
	}
	return m, nil
}

type newerFormat struct {
	dir    string
	format int
}

func (e *newerFormat) Error() string {
	return fmt.Sprintf("%s holds results in format %d, which is newer than this cbirlab reads (format %d); upgrade cbirlab", e.dir, e.format, Format)
}

// WriteDefinition writes the config and the manifest into dir.
func WriteDefinition(dir string, c *config.Config, m *Manifest) error {
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	// The manifest comes first, since it marks the folder as ours.
	if err := replace.Bytes(filepath.Join(dir, ManifestFile), append(text, '\n'), 0o666); err != nil {
		return err
	}
	return replace.Bytes(filepath.Join(dir, ConfigFile), c.Encode(dir), 0o666)
}
