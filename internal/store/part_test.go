package store

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cbirlab/cbirlab/experiments/study"
	"github.com/cbirlab/cbirlab/internal/config"
	"github.com/cbirlab/cbirlab/internal/table"
)

var sample = &config.Study{Name: "sample", Methods: []study.DeclaredMethod{{MethodInfo: study.MethodInfo{Name: "a"}}}, DefaultMethods: []string{"a"},
	Metrics: []study.MetricInfo{{Name: "x"}, {Name: "y"}}}

func claimed(t *testing.T) *Folder {
	t.Helper()
	studies := []*config.Study{sample}
	c, err := config.Parse("c.toml", ".", []byte("study = 'sample'"), nil, studies)
	if err != nil {
		t.Fatal(err)
	}
	f := At(t.TempDir(), c, &Manifest{Format: Format, Name: "c", Build: "b"})
	if err := f.Claim(studies); err != nil {
		t.Fatal(err)
	}
	return f
}

var sampleRuns = []table.Run{
	{State: table.Done, Seconds: 1e-7, Scores: []table.Score{{Value: 0.1 + 0.2, LeftOut: append(slices.Repeat([]float64{1.0 / 3}, table.Groups-1), math.NaN())}, {Metric: 1, Value: math.NaN()}, {At: [2]int32{10, 3}, Value: -5e-324}}},
	{State: table.Failed, Seconds: 2},
}

func TestRecordsComeBackExactly(t *testing.T) {
	f := claimed(t)
	part, err := f.Append(Shard{})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(part.Add(0, 0, 0, &sampleRuns[0]), part.Add(0, 0, 1, &sampleRuns[1]), part.Close(true)); err != nil {
		t.Fatal(err)
	}
	stored, err := f.Read()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(sampleRuns, stored.Table.Runs(0, 0)[:2], cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

// fillingDisk takes so many bytes and no more.
type fillingDisk struct {
	*os.File
	room int
}

func (d *fillingDisk) Write(p []byte) (int, error) {
	n, _ := d.File.Write(p[:min(len(p), d.room)])
	if d.room -= n; n < len(p) {
		return n, syscall.ENOSPC
	}
	return n, nil
}

func TestFullDiskIsReportedAndEarlierRecordsStayWhole(t *testing.T) {
	f := claimed(t)
	file, err := os.Create(filepath.Join(f.Dir, PartsDir, "run"+partSuffix))
	if err != nil {
		t.Fatal(err)
	}
	part := f.start(&fillingDisk{File: file, room: 4000}, Shard{})
	for repeat := range 30 {
		_ = part.Add(0, 0, repeat, &sampleRuns[0])
	}
	if err := part.Close(true); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want a full disk", err)
	}
	stored, err := f.Read()
	if err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(file.Name())
	if whole := strings.Count(string(text), "\n") - 1; whole < 5 || stored.Table.Count(table.Done) != whole || stored.Damaged != 1 {
		t.Errorf("%d whole lines, %d read, %d damaged", whole, stored.Table.Count(table.Done), stored.Damaged)
	}
}

// A line that passes its checksum may hold anything without harm.
func FuzzRecord(f *testing.F) {
	for i := range sampleRuns {
		f.Add(appendRecord(nil, sample, "p", "m", i, &sampleRuns[i]))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		rest := fields(body)
		for range 4 {
			rest.next()
		}
		run, ok := parseRun(rest, table.Done, sample)
		for _, s := range run.Scores {
			if ok && (s.Metric < 0 || int(s.Metric) >= len(sample.Metrics) || math.IsInf(s.Value, 0)) {
				t.Errorf("read %+v", s)
			}
		}
	})
}
