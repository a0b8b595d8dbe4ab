package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/cbirlab/cbirlab/experiments"
	"github.com/cbirlab/cbirlab/internal/store"
	"github.com/cbirlab/cbirlab/internal/table"
)

// Rounding differs between processors and compilers. It must not fail the gate,
// not even through a claim on methods that tie, as these do with little missing.
func TestCheckIgnoresRounding(t *testing.T) {
	dir := t.TempDir()
	check := func(want string, more ...string) {
		t.Helper()
		var out strings.Builder
		args := []string{"check", "shahabi-fig1a", "--against", dir, "--set", "repeats=4", "--set", "data.missing=0.2", "--set", "data.users_per_cluster=8"}
		if code := execute(t.Context(), append(args, more...), &out, &out); code != 0 || !strings.Contains(out.String(), want) {
			t.Fatalf("exit %d, want 0 and %q:\n%s", code, want, &out)
		}
	}
	check("stored", "--update")
	check("unchanged")

	folder := filepath.Join(dir, "shahabi-fig1a")
	reference, manifest, err := store.ReadReference(folder, nil, experiments.Studies())
	if err != nil {
		t.Fatal(err)
	}
	for method := range reference.Config.Methods {
		for _, run := range reference.Runs(0, method) {
			nudge(run, 1e-12*float64(method%2*2-1))
		}
	}
	if err := store.WriteReference(folder, reference, manifest); err != nil {
		t.Fatal(err)
	}
	check("pass (24 of 24 means moved")
}

func nudge(run table.Run, by float64) {
	for i := range run.Scores {
		run.Scores[i].Value += by
	}
}
