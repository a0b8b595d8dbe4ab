package report

import (
	"maps"
	"regexp"
	"slices"

	"github.com/cbirlab/cbirlab/internal/store"
)

// stamped finds the commit in a version as go build or git describe spell it.
var stamped = regexp.MustCompile(`(?:^|-g?)([0-9a-f]{7,40})([+-]dirty)?$`)

func provenance(m *store.Manifest) []setting {
	version, commit := m.Version, ""
	if version == "(devel)" || version == "" {
		version = "a development build"
	}
	if found := stamped.FindStringSubmatch(m.Version); found != nil {
		commit = found[1]
		if found[2] != "" {
			commit += ", with changes that were not committed"
		}
	}
	all := []setting{{Name: "cbirlab", Value: version}, {Name: "Commit", Value: commit}, {Name: "SHA-256 of the program", Value: m.Build},
		{Name: "Go", Value: m.GoVersion + " on " + m.Platform}, {Name: "CPU", Value: m.CPU}, {Name: "Vector kernel", Value: m.Kernel}}
	for _, input := range slices.Sorted(maps.Keys(m.Inputs)) {
		all = append(all, setting{Name: "SHA-256 of " + input, Value: m.Inputs[input]})
	}
	return slices.DeleteFunc(all, func(s setting) bool { return s.Value == "" })
}
