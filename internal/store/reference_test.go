package store

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
	"github.com/cbirlab/cbirlab/internal/table/tabletest"
)

func TestAReferenceKeepsItsLeftOutValues(t *testing.T) {
	want := tabletest.New(t, "repeats = 2\nsweep.data.x = [1, 2]", func(r tabletest.Trial) float64 { return r.X / 3 })
	dir, manifest := t.TempDir(), &Manifest{Format: Format, Name: "toy", Build: "b"}
	write := func() []byte {
		if err := WriteReference(dir, want, manifest); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, TrialsFile))
		return text
	}
	plain := write()
	want.Runs(1, 1)[1].Scores[0].LeftOut = append(slices.Repeat([]float64{0.1 + 0.2}, table.Groups-1), math.NaN())
	if diff := cmp.Diff(plain, write()); diff != "" {
		t.Errorf("left-out values changed trials.csv:\n%s", diff)
	}
	studies := []*config.Study{tabletest.Study}
	got, _, err := ReadReference(dir, nil, studies)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(slices.Collect(want.All()), slices.Collect(got.All()), cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}

	// Without the file, the intervals would quietly be those of the repeats.
	if err := os.Remove(filepath.Join(dir, LeftOutFile)); err != nil {
		t.Fatal(err)
	}
	if _, _, err := ReadReference(dir, nil, studies); err == nil || !strings.Contains(err.Error(), "left_out.csv is missing") {
		t.Errorf("got %v", err)
	}
}
