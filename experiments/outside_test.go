//go:build unix

package experiments

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/cbirlab/cbirlab/internal/table"
)

const outsideConfig = "repeats = 4\nmethods = ['plain', 'mine']\n[method.mine]\ncommand = ['sh', 'mine.sh']\nrate = 2\n"

// echoX answers with the request's own number, and logs its start and its requests.
const echoX = `echo started >>log
while read -r line; do
	echo "$line" >>log
	echo "$line" | sed 's/,"seed.*"X":\(.*\)}/,"values":[\1]}/'
done`

func TestOutsideProgramIsStartedOnceAndScored(t *testing.T) {
	r := toyRun{dir: t.TempDir(), workers: 1, text: outsideConfig}
	r.write(t, "mine.sh", echoX)
	results, messages, _ := r.run(t)
	for repeat, run := range results.Runs(0, 1) {
		if run.State != table.Done || run.Scores[0].Value != results.Runs(0, 0)[repeat].Scores[0].Value {
			t.Fatalf("repeat %d: %+v; %s", repeat, run, messages)
		}
	}
	log, _ := os.ReadFile(filepath.Join(r.dir, "log"))
	if strings.Count(string(log), "started") != 1 || strings.Count(string(log), `"parameters":{"rate":2}`) != 4 {
		t.Errorf("the program saw\n%s", log)
	}
}

func TestEditingAProgramOrItsImportsRedoesOnlyItsRuns(t *testing.T) {
	r := toyRun{dir: t.TempDir(), text: outsideConfig}
	r.write(t, "mine.sh", ". ./helper.sh")
	r.write(t, "helper.sh", echoX)
	r.run(t)
	for _, edit := range []struct {
		file, text string
		redone     int
	}{{"notes.txt", "", 0}, {"mine.sh", ". ./helper.sh\n", 4}, {"helper.sh", echoX + "\n", 4}} {
		r.write(t, edit.file, edit.text)
		if _, _, redone := r.run(t); redone != edit.redone {
			t.Errorf("editing %s redid %d runs, want %d", edit.file, redone, edit.redone)
		}
	}
}

func TestBadProgramsFailTheirTrialAndLeaveNothingBehind(t *testing.T) {
	for body, want := range map[string]string{
		"exit 3":                               "exit status 3",
		"cat /dev/zero":                        "longer than 4 MiB",
		"sleep 600":                            "no answer within the timeout",
		"echo hello; sleep 600":                `"hello"`,
		`echo '{"id":1,"values":[NaN]}'`:       "finite numbers",
		`echo '{"id":7,"values":[1]}'`:         `repeat the request's "id", 1`,
		`echo '{"id":1,"values":"one"}'`:       "bad answer",
		`echo '{"id":1,"values":[]}'; sleep 9`: "expected one value",
	} {
		r := toyRun{dir: t.TempDir(), text: strings.Replace(outsideConfig, "repeats = 4", "repeats = 1", 1)}
		if body == "sleep 600" {
			r.text += "timeout = 1"
		}
		r.write(t, "mine.sh", "sleep 600 &\necho $! >child\necho my last words >&2\nread -r line\n"+body)
		results, messages, _ := r.run(t)
		if results.Count(table.Failed) != 1 || results.Count(table.Done) != 1 || !strings.Contains(messages, want) || !strings.Contains(messages, "my last words") {
			t.Errorf("%s: want %q and the stderr, got %s", body, want, messages)
		}
		text, _ := os.ReadFile(filepath.Join(r.dir, "child"))
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || !gone(pid) {
			t.Errorf("%s: its child %q lives on", body, text)
		}
	}
}

// gone waits a little for a process to end. An orphan that nobody has collected counts as ended.
func gone(pid int) bool {
	for range 200 {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
		if syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z") {
			return true
		}
		time.Sleep(10 * time.Millisecond)
	}
	return false
}

func TestAProgramThatNeverAnswersIsGivenUp(t *testing.T) {
	r := toyRun{dir: t.TempDir(), workers: 1, text: strings.Replace(outsideConfig, "repeats = 4", "repeats = 50", 1) + "timeout = 0.01"}
	r.write(t, "mine.sh", "sleep 600")
	if results, _, _ := r.run(t); results.Count(table.Failed) != 50 || !strings.Contains(results.Runs(0, 1)[patience].Error, "not tried") {
		t.Errorf("got %+v", results.Runs(0, 1)[patience])
	}
}
