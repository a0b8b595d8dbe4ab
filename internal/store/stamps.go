package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/program"
)

// outputEndings mark the logs and documents that people keep beside a program.
var outputEndings = strings.Fields(".err .html .log .md .out .pdf .svg .tex")

// Stamps has the size and time of each file that a command may open without naming
// it, such as a model's weights, by its path from the command's folder.
type Stamps map[string]string

// Stamp looks at the files in a command's folders that are not its code. It leaves
// out what is empty, since that is how a shell hands over a file for output.
func (f *Folder) Stamp(code *config.Program) Stamps {
	if code.Function != "" { // it tells what it opens
		return nil
	}
	source, _ := filepath.Abs(f.Config.Source) // if that fails, the config counts like any file
	known := []string{config.RealPath(source)}
	for _, input := range f.Config.Inputs() {
		known = append(known, config.RealPath(input.Path))
	}
	stamps := Stamps{}
	_, paths := commandFiles(code.Spec)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Size() > 0 &&
			!slices.Contains(outputEndings, filepath.Ext(path)) && !slices.Contains(known, config.RealPath(path)) {
			stamps[config.Relative(code.Dir, path)] = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps
}

// Record returns the stamps as they are stored, which shows no file's name.
func (s Stamps) Record() program.Loaded {
	record := program.Loaded{}
	for name, stamp := range s {
		record[digest([]byte(name))] = stamp
	}
	return record
}

// Changed returns, in order, the files that have another stamp in some record.
func (s Stamps) Changed(records []program.Loaded) (names []string) {
	for name, stamp := range s {
		key := digest([]byte(name))
		if slices.ContainsFunc(records, func(r program.Loaded) bool { return r[key] != "" && r[key] != stamp }) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
