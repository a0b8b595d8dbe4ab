package cli

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// cbirlab runs the program in a process of its own and returns what it printed.
func cbirlab(t *testing.T, args ...string) string {
	t.Helper()
	out, err := exec.Command("cbirlab", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("cbirlab %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func trialsOf(t *testing.T, dir string) []byte {
	t.Helper()
	rows, err := os.ReadFile(filepath.Join(dir, "trials.csv"))
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestKilledRunsResumeToTheSameBytes(t *testing.T) {
	if testing.Short() {
		t.Skip("starts hundreds of processes")
	}
	t.Parallel()
	const kills = 50
	run := []string{"run", "shahabi-fig2a", "--workers", "1", "--set", "repeats=20", "--set", "claim=[]", "--out"}
	unbroken := t.TempDir()
	start := time.Now()
	cbirlab(t, append(run, unbroken)...)
	whole := time.Since(start)

	for _, shards := range []int{0, 1, 3, 20} {
		rng := rand.New(rand.NewPCG(1, uint64(shards)))
		// A sweep that ends before enough kills have struck is checked and begun again.
		for struck := 0; struck < kills; {
			dir := t.TempDir()
			for shard := min(shards, 1); shard <= shards; shard++ {
				args := slices.Concat(run, []string{dir})
				if shards > 0 {
					args = append(args, "--shard", fmt.Sprintf("%d/%d", shard, shards))
				}
				// The moments reach from the start to past the first stored trials.
				for reach := whole / 8; struck < kills && killAfter(t, time.Duration(rng.Int64N(int64(reach))), args); reach += whole / 100 {
					struck++
				}
				if struck == kills {
					cbirlab(t, args...)
				}
			}
			if shards > 0 {
				cbirlab(t, "report", dir)
			}
			if !bytes.Equal(trialsOf(t, dir), trialsOf(t, unbroken)) {
				t.Fatalf("%d shards, %d kills: trials.csv differs from an unbroken run's", shards, struck)
			}
		}
	}
}

// killAfter reports whether the kill came before the program's own, successful end.
func killAfter(t *testing.T, wait time.Duration, args []string) bool {
	t.Helper()
	cmd := exec.Command("cbirlab", args...)
	var out bytes.Buffer
	cmd.Stderr = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	timer := time.AfterFunc(wait, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	if timer.Stop() && err != nil {
		t.Fatalf("cbirlab %q: %v\n%s", args, err, &out)
	}
	return err != nil
}
