//go:build linux || darwin

package main

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

//go:embed means.py
var meansScript []byte

// functions times a Python method under cbirlab against a plain script that does
// the same experiment. The method fills holes with column means. A time is that of
// the whole command on one worker, with its Python processes, its result folder and
// its figures.
func (b *bench) functions() error {
	if out, err := exec.Command("go", "build", "-o", b.dir, "./cmd/cbirlab").CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	if err := os.WriteFile(filepath.Join(b.dir, "means.py"), meansScript, 0o666); err != nil {
		return err
	}
	return cmp.Or(b.compareWithScripts(), b.timeLargeRatings())
}

// writeRatings writes about count ratings from 1 to 5.
func (b *bench) writeRatings(name string, users, items, count int) error {
	f, err := os.Create(filepath.Join(b.dir, name))
	if err != nil {
		return err
	}
	rng, w := rand.New(rand.NewPCG(1, 2)), bufio.NewWriter(f)
	fmt.Fprintln(w, "user,item,rating")
	gap := func() int { return 1 + rng.IntN(2*users*items/count-1) }
	for cell := gap(); cell < users*items; cell += gap() {
		fmt.Fprintf(w, "%d,%d,%d\n", cell/items, cell%items, 1+cell%items%3+rng.IntN(3))
	}
	return cmp.Or(w.Flush(), f.Close())
}

// harness returns the command that runs a function of means.py under some overrides.
func (b *bench) harness(function string, sets ...string) []string {
	command := []string{"./cbirlab", "run", "incomplete", "--out", "out", "--workers", "1"}
	for _, set := range append(sets, "methods=mine", "method.mine.function=means.py:"+function, "method.mine.python="+b.peers.Executable) {
		command = append(command, "--set", set)
	}
	return command
}

// measure returns the least CPU time of some runs of a command, and the peak
// memory of its largest process.
func (b *bench) measure(runs int, command ...string) (seconds, megabytes float64, err error) {
	seconds = math.Inf(1)
	for range runs {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Dir, cmd.Env = b.dir, oneThread()
		out, err := cmd.CombinedOutput()
		if err = cmp.Or(err, os.RemoveAll(filepath.Join(b.dir, "out"))); err != nil {
			return 0, 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
		seconds = min(seconds, (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds())
		megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1000
	}
	if runtime.GOOS == "darwin" { // which counts bytes, where Linux counts kilobytes
		megabytes /= 1000
	}
	return seconds, megabytes, nil
}

func (b *bench) compareWithScripts() error {
	if err := b.writeRatings("small.csv", 671, 9066, 100_000); err != nil {
		return err
	}
	cube := b.harness("filled", "repeats=30", "data.clusters=6", "data.users_per_cluster=30", "sweep.data.missing={from=0.1,to=0.9,step=0.1}")
	ratings := b.harness("predicted", "repeats=5", "data.ratings=small.csv")
	fmt.Println("| work | a plain script, s | cbirlab, s | cbirlab ÷ script |\n|---|--:|--:|--:|")
	for _, job := range []struct {
		name           string
		plain, harness []string
	}{
		{"Figure 1a's cube, 9 points × 30 repeats, with `filled`", []string{"cube"}, cube},
		{"100,000 ratings of 671 × 9,066, 5 splits, with `predict`; the script fills the table", []string{"small.csv", "filled"}, ratings},
		{"The same; the script too calls `predict`", []string{"small.csv", "predicted"}, ratings},
	} {
		plain, _, plainErr := b.measure(5, append([]string{b.peers.Executable, "means.py"}, job.plain...)...)
		ours, _, err := b.measure(5, job.harness...)
		if err = cmp.Or(plainErr, err); err != nil {
			return err
		}
		fmt.Printf("| %s | %.2f | %.2f | %.2f |\n", job.name, plain, ours, ours/plain)
	}
	return nil
}

// timeLargeRatings takes the time of a trial from two runs that differ only in their repeats.
// It includes the method, so it is an upper bound on what the harness adds.
func (b *bench) timeLargeRatings() error {
	if err := b.writeRatings("large.csv", 70_000, 10_000, 10_000_000); err != nil {
		return err
	}
	one, _, oneErr := b.measure(1, b.harness("predicted", "repeats=1", "data.ratings=large.csv")...)
	five, megabytes, err := b.measure(1, b.harness("predicted", "repeats=5", "data.ratings=large.csv")...)
	if err = cmp.Or(oneErr, err); err != nil {
		return err
	}
	fmt.Println("\n| work | one trial with reading the file, s | each further trial, s | largest process, MB |\n|---|--:|--:|--:|")
	fmt.Printf("| 10 million ratings of 70,000 × 10,000 | %.1f | %.2f | %.0f |\n", one, (five-one)/4, megabytes)
	return nil
}
