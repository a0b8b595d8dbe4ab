//go:build unix

package program

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var hasNumPy = sync.OnceValue(func() bool { return exec.Command("python3", "-c", "import numpy").Run() == nil })

// function returns the function fit of a new file mine.py.
func function(t *testing.T, source string) *Spec {
	t.Helper()
	if !hasNumPy() {
		t.Skip("needs python3 with NumPy")
	}
	spec := &Spec{Function: "mine.py:fit", Python: "python3", Dir: t.TempDir(), Timeout: time.Minute}
	write(t, spec.Dir, "mine.py", source)
	return spec
}

type testRequest struct {
	Call    string  `json:"call,omitempty"`
	Rows    []int32 `json:"rows"`
	Columns []int32 `json:"columns"`
}

func TestTablesThatShareAnImportKeepTheirOwnTimeouts(t *testing.T) {
	patient := function(t, "import time\ndef fit(problem):\n    time.sleep(1)\n    return {}\n")
	hasty := &Spec{Function: patient.Function, Python: patient.Python, Dir: patient.Dir, Timeout: time.Millisecond}
	if patient.Import(t.Context(), nil) != nil || hasty.Import(t.Context(), []*Spec{patient}) != nil {
		t.Fatal("cannot import the function")
	}
	_, err := started(t, hasty).Ask(t.Context(), Call{Parameters: []byte("{}"), Limit: 1 << 20}, testRequest{}, new(testAnswer))
	if !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v, want a timeout", err)
	}
}

func TestAFunctionIsFittedAndThenAsked(t *testing.T) {
	p := started(t, function(t, `import os, time, numpy as np
print("imported")
def fit(problem, scale=1):
    print("fitting"); os.system("echo from a child"); breakpoint(); time.sleep(0.3)
    problem.rows[0] += 1
    return {"labels": problem["rows"] > 1, "filled": np.arange(6, dtype=">f2").reshape(3, 2).T, "rankings": [[np.int8(1)], []],
            "predict": lambda rows, columns: rows * 100_000 + scale * columns}
`))
	var fit, predicted testAnswer
	spent, err := p.Ask(t.Context(), Call{Parameters: []byte(`{"scale":2}`), Limit: 1 << 20}, testRequest{Rows: []int32{0, 2}}, &fit)
	want := testAnswer{Labels: []int{0, 1}, Filled: [][]float32{{0, 2, 4}, {1, 3, 5}}, Rankings: [][]int{{1}, {}}, Functions: []string{"predict"}}
	if err != nil || !cmp.Equal(fit, want) || spent <= 0 || spent > 200*time.Millisecond {
		t.Fatalf("got %v in %v of processor time, %v; want %v\n%s", fit, spent, err, want, p.Stop(false))
	}
	_, err = p.Ask(t.Context(), anyCall, testRequest{"predict", []int32{70_000}, []int32{3}}, &predicted)
	if err != nil || !slices.Equal(predicted.Values, []float64{7e9 + 6}) {
		t.Errorf("predicted %v, %v", predicted.Values, err)
	}
	if got := p.Stop(true); got != "imported\nfitting\nfrom a child" {
		t.Errorf("it printed %q", got)
	}
}

func TestAFunctionsMistakesAreExplained(t *testing.T) {
	spec := function(t, `import numpy as np
def helper():
    return np.linalg.inv(np.zeros((2, 2)))
def fit(problem, result):
    return eval(result)
def fail():
    raise ValueError("SECRET")
`)
	for result, want := range map[string]string{
		"helper()":             "Python raised LinAlgError at mine.py, line 3",
		"fail()":               "Python raised ValueError at mine.py, line 7",
		"np.zeros(3)":          "must return a dict of its answers by name, not a value of type ndarray",
		"{'labels': object()}": `"labels" must hold plain numbers, and is of type object`,
		"{'labels': np.ma.array([0, 1], mask=[0, 1])}": "labels[1] is not a whole number",
		"{'seconds': 0}":           `unknown field "seconds"`,
		"{'rankings': [[0.5],[]]}": "rankings[0][0] is not a whole number",
	} {
		p := started(t, spec)
		_, err := p.Ask(t.Context(), Call{Parameters: []byte(`{"result":"` + result + `"}`), Limit: 1 << 20}, testRequest{}, new(testAnswer))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%s: got %v; want %q", result, err, want)
		}
		if got := p.Stop(true); result == "fail()" && !strings.Contains(got, `raise ValueError("SECRET")`) || strings.Contains(got, ", in main") {
			t.Errorf("%s: a traceback must show the user's lines and none of ours:\n%s", result, got)
		}
	}
}

func TestAFunctionThatCannotBeLoadedIsSaidPlainly(t *testing.T) {
	spec := function(t, "def other(): pass\n")
	write(t, spec.Dir, "broken.py", "x = 1\ndef fit(:\n")
	write(t, spec.Dir, "needy.py", "import no_such_package\n")
	write(t, spec.Dir, "bare", "#!/bin/sh\nexec python3 -S -E \"$@\"\n")
	for _, c := range []struct{ function, python, want string }{
		{"mine.py:fit", "python3", "mine.py has no function fit; it has other"},
		{"gone.py:fit", "python3", "there is no file gone.py"},
		{"broken.py:fit", "python3", `broken.py", line 2`},
		{"needy:fit", "python3", "No module named 'no_such_package'"},
		{"mine.py:other", "python9", `interpreter "python9" was not found`},
		{"mine.py:other", "./bare", "has no NumPy"},
	} {
		spec.Function, spec.Python = c.function, c.python
		if _, err := describe(t.Context(), spec, nil); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v; want %q", c.function, err, c.want)
		}
	}
}

func TestParametersAreCheckedAgainstTheSignature(t *testing.T) {
	spec := function(t, "def fit(problem, steps, *, rank=10, kind='als'): pass")
	if err := spec.Import(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	if err := spec.CheckCall([]string{"problem"}, []string{"steps", "rank"}); err != nil {
		t.Error(err)
	}
	for _, c := range []struct{ arguments, names, want string }{
		{"problem", "steps rnak", `no parameter "rnak"; did you mean "rank"?`},
		{"problem", "steps problem", "steps, rank=10, kind='als'"},
		{"problem", "rank", `"steps" has no default`},
		{"a b c", "", "no parameter for the c"},
	} {
		if err := spec.CheckCall(strings.Fields(c.arguments), strings.Fields(c.names)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v", c, err)
		}
	}
}

func TestAFunctionReportsExactlyWhatItLoads(t *testing.T) {
	spec := function(t, `import csv, lib.early
def fit(problem):
    import lib.late, extra
    open("weights.bin").read(); open("log", "a").write("x"); open("log").read()
    open("site-packages/extra-1.0.dist-info/RECORD").read()
    return {}
`)
	const record = "site-packages/extra-1.0.dist-info/RECORD"
	for _, name := range []string{"lib/early.py", "lib/late.py", "lib/unused.py", "weights.bin", "site-packages/extra.py"} {
		write(t, spec.Dir, name, "")
	}
	write(t, spec.Dir, record, "extra.py,sha256=x,0\n")
	t.Setenv("PYTHONPATH", filepath.Join(spec.Dir, "site-packages"))
	own := func(loaded Loaded) []string { // NumPy is a package or plain files, as it was installed
		return slices.DeleteFunc(slices.Sorted(maps.Keys(loaded)), func(name string) bool {
			return strings.Contains(name, "numpy") || strings.Contains(name, "../")
		})
	}
	p := started(t, spec)
	r, err := p.exchange(t.Context(), anyCall, testRequest{}, new(testAnswer))
	want := []string{"file lib/early.py", "file lib/late.py", "file mine.py", "file weights.bin", "package extra"}
	if err != nil || !slices.Equal(own(r.loaded), want) {
		t.Fatalf("loaded %q, %v; want %q", own(r.loaded), err, want)
	}

	write(t, spec.Dir, "weights.bin", "new")
	if err := os.Rename(filepath.Join(spec.Dir, filepath.Dir(record)), filepath.Join(spec.Dir, "site-packages/extra-1.1.dist-info")); err != nil {
		t.Fatal(err)
	}
	d, err := describe(t.Context(), spec, want)
	if err != nil {
		t.Fatal(err)
	}
	changed := slices.DeleteFunc(want, func(name string) bool { return d.Now[name] == r.loaded[name] })
	if !slices.Equal(changed, []string{"file weights.bin", "package extra"}) || !slices.Equal(own(d.loaded), []string{"file lib/early.py", "file mine.py"}) {
		t.Errorf("%q changed, and the import loaded %q", changed, own(d.loaded))
	}
}

func TestADebuggerReadsTheKeyboard(t *testing.T) {
	spec := function(t, "def fit(problem):\n    x = 1\n    breakpoint()\n    return {'labels': [x]}\n")
	spec.Timeout = time.Nanosecond
	write(t, spec.Dir, "typed", "!x = 42\ncontinue\n")
	keyboard, _ := os.Open(filepath.Join(spec.Dir, "typed"))
	defer closeAll(keyboard)
	var screen strings.Builder
	p, err := Start(t.Context(), spec, Terminal{&screen, keyboard})
	if err != nil {
		t.Fatal(err)
	}
	var answer testAnswer
	_, err = p.Ask(t.Context(), anyCall, testRequest{}, &answer)
	p.Stop(true)
	if output := screen.String(); err != nil || !slices.Equal(answer.Labels, []int{42}) || !strings.Contains(output, "(Pdb)") {
		t.Errorf("got %v, %v\n%s", answer, err, output)
	}
}
