package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/replace"
)

// Whatever a run would replace, and could not make again, goes to earlier/.

// writtenFile, in parts/, has a line "SHA-256 NAME" for each file that Save has
// written. A file that is named there and matches none of its lines was edited.
const writtenFile = ".written"

// Save replaces a table, figure or page of the folder dir.
func Save(dir, name string, write func(io.Writer) error) error {
	return replace.File(filepath.Join(dir, name), func(w io.Writer) error {
		sum := sha256.New()
		if err := write(io.MultiWriter(w, sum)); err != nil || !HasParts(dir) {
			return err
		}
		return noteWritten(dir, name, sum.Sum(nil))
	})
}

func noteWritten(dir, name string, sum []byte) error {
	list, err := os.OpenFile(filepath.Join(dir, PartsDir, writtenFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(list, "%x %s\n", sum, name)
	return cmp.Or(err, list.Close())
}

// KeepEdited copies to earlier/ each file that has changed since Save wrote it,
// such as a table touched up by hand, and says so on messages.
func KeepEdited(dir string, messages io.Writer) error {
	list, _ := os.ReadFile(filepath.Join(dir, PartsDir, writtenFile)) // absent until the first Save
	sums := map[string][]string{}
	if HasParts(dir) { // only some runs have these tables, so a file of the name may be the user's
		sums = map[string][]string{TunedFile: nil, LeftOutFile: nil, ReadingsFile: nil}
	}
	for line := range strings.SplitSeq(string(list), "\n") {
		if sum, name, _ := strings.Cut(line, " "); filepath.IsLocal(name) {
			sums[name] = append(sums[name], sum)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		path := filepath.Join(dir, name)
		if sum, err := hashPath(path); err != nil || slices.Contains(sums[name], sum) {
			continue // gone, or as it was written
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		kept, err := keep(dir, map[string][]byte{name: text})
		if err != nil {
			return err
		}
		fmt.Fprintf(messages, "%s was edited; that version is kept in %s\n", path, kept)
		sum := sha256.Sum256(text)
		if err := noteWritten(dir, name, sum[:]); err != nil {
			return err
		}
	}
	return nil
}

// keep writes the files into a folder of earlier/ that is named for their
// content, so that nothing there is ever replaced by something else.
func keep(dir string, files map[string][]byte) (kept string, err error) {
	kept = filepath.Join(dir, earlierDir, digest(fmt.Appendf(nil, "%q", files))[:12])
	if err := os.MkdirAll(kept, 0o777); err != nil {
		return "", err
	}
	for name, text := range files {
		if err := replace.Bytes(filepath.Join(kept, name), text, 0o666); err != nil {
			return "", err
		}
	}
	return kept, nil
}

// keepDefinition copies the folder's config and manifest to earlier/ before f's
// replace them. The config may hold a user's edits, and without the pair the
// records of another plan could never be read again. That plan's trials move
// there too, and its other tables are removed, since they would pass for f's.
func (f *Folder) keepDefinition(studies []*config.Study) error {
	text, err := os.ReadFile(filepath.Join(f.Dir, ConfigFile))
	if err != nil {
		return unlessAbsent(err)
	}
	was, err := Open(f.Dir, nil, studies)
	otherPlan := err != nil || was.Plan() != f.Plan()
	if !otherPlan && bytes.Equal(text, f.Config.Encode(f.Dir)) {
		return nil
	}
	manifest, err := os.ReadFile(filepath.Join(f.Dir, ManifestFile))
	if err != nil {
		return err
	}
	kept, err := keep(f.Dir, map[string][]byte{ConfigFile: text, ManifestFile: manifest})
	if err != nil {
		return err
	}
	if !otherPlan {
		fmt.Fprintf(f.Messages, "%s differs from this run's config; that version is kept in %s\n", filepath.Join(f.Dir, ConfigFile), kept)
		return nil
	}
	fmt.Fprintf(f.Messages, "the config and the results that were in %s are kept in %s\n", f.Dir, kept)
	for _, name := range runTables {
		if err := unlessAbsent(os.Rename(filepath.Join(f.Dir, name), filepath.Join(kept, name))); err != nil {
			return err
		}
	}
	for _, name := range []string{SummaryFile, ComparisonsFile, ClaimsFile, ReadingsFile, PageFile} {
		if err := unlessAbsent(os.Remove(filepath.Join(f.Dir, name))); err != nil {
			return err
		}
	}
	return nil
}

// unlessAbsent returns err, unless it only says that a file does not exist.
func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
