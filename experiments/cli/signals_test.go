//go:build unix

package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// workshop is a folder with some files, in which cbirlab runs as a shell would
// start it: in a process group of its own. Its files come first on the PATH.
type workshop struct {
	*testing.T
	dir string
	env []string
	out bytes.Buffer
}

func newWorkshop(t *testing.T, files map[string]string) *workshop {
	t.Parallel()
	w := &workshop{T: t, dir: t.TempDir()}
	w.env = append(os.Environ(), "PATH="+w.dir+":"+os.Getenv("PATH"))
	for name, text := range files {
		// A file that this process has open for writing may leak into another test's
		// child, and could then not be run. So a shell writes it.
		write := exec.Command("sh", "-c", `cat >"$1" && chmod +x "$1"`, "sh", filepath.Join(w.dir, name))
		write.Stdin = strings.NewReader(text)
		if err := write.Run(); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func (w *workshop) start(command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.dir, w.env, &w.out, &w.out
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = cmd.Process.Kill() })
	return cmd
}

func (w *workshop) exits(cmd *exec.Cmd, want int) {
	w.Helper()
	_ = cmd.Wait() // the code is in ProcessState
	if cmd.ProcessState.ExitCode() != want {
		w.Fatalf("%s, want exit code %d:\n%s", cmd.ProcessState, want, &w.out)
	}
}

// await returns the text of a file once it has some.
func (w *workshop) await(name string) string {
	var text []byte
	eventually(w.T, name+" is written", func() bool {
		text, _ = os.ReadFile(filepath.Join(w.dir, name))
		return len(text) > 0
	})
	return strings.TrimSpace(string(text))
}

// signal reaches the whole group, as a terminal's signals do.
func (w *workshop) signal(cmd *exec.Cmd, s syscall.Signal) {
	if err := syscall.Kill(-cmd.Process.Pid, s); err != nil {
		w.Fatal(err)
	}
}

const wrapped = `study = "incomplete"
repeats = 1
methods = ["mine"]
data = { clusters = 2, users_per_cluster = 2 }
method.mine.command = ["sh", "wrapper.sh"]`

func TestSignalsLeaveNoChild(t *testing.T) {
	for _, c := range []struct {
		signal  syscall.Signal
		command string
	}{
		{syscall.SIGHUP, "run c.toml"},
		{syscall.SIGHUP, "replay c.toml --method mine"},
		{syscall.SIGTERM, "check c.toml --update"},
		{syscall.SIGINT, "run c.toml --shard 1/1"},
	} {
		t.Run(fmt.Sprint(c.signal, " ", c.command), func(t *testing.T) {
			w := newWorkshop(t, map[string]string{"c.toml": wrapped, "wrapper.sh": "sleep 200 & echo $! >child; wait"})
			cmd := w.start(strings.Fields("cbirlab " + c.command)...)
			child, _ := strconv.Atoi(w.await("child"))
			w.signal(cmd, c.signal)
			w.signal(cmd, c.signal) // a closing terminal sends two
			w.exits(cmd, exitInterrupted)
			eventually(t, "the child has gone", func() bool {
				stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
				return syscall.Kill(child, 0) != nil || bytes.Contains(stat, []byte(") Z "))
			})
		})
	}
}

func TestNohupIsRespected(t *testing.T) {
	w := newWorkshop(t, map[string]string{"c.toml": wrapped, "wrapper.sh": "echo yes >asked; sleep 0.5; exit 3"})
	cmd := w.start("nohup", "cbirlab", "run", "c.toml")
	w.await("asked")
	w.signal(cmd, syscall.SIGHUP)
	w.exits(cmd, exitFailed)
}

func TestAnInterruptionWaitsOnlyForUnsavedWork(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	saved := false
	err := untilInterrupted(ctx, func() error {
		release := holdExit()
		interrupt()
		time.Sleep(2 * stopGrace)
		saved = true
		release()
		<-t.Context().Done() // as judging many claims would, it never looks at ctx
		return nil
	})
	if !errors.Is(err, context.Canceled) || !saved {
		t.Errorf("got %v, with the work saved: %t", err, saved)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.EIO }

func TestOutputThatFailsIsAFailure(t *testing.T) {
	small := "incomplete --set repeats=1 --set data.users_per_cluster=2 "
	for _, command := range []string{"check " + small + "--update --markdown --against DIR", "run " + small + "--out DIR", "list", "show incomplete", "--version"} {
		args := strings.Fields(command)
		if args[len(args)-1] == "DIR" {
			args[len(args)-1] = t.TempDir()
		}
		var messages strings.Builder
		if code := execute(t.Context(), args, fullDisk{}, &messages); code != exitFailed || !strings.Contains(messages.String(), "cannot print") {
			t.Errorf("%s: exit code %d: %s", command, code, &messages)
		}
	}
}
