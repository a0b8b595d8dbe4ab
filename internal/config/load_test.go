package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/cbirlab/cbirlab/experiments/study"
)

// sample is a small study with one key of each kind.
func sample() []*Study {
	missing, users, k, hiding := 0.6, 30, 0, "uniform"
	var ratings string
	var span [2]float64
	var holes []string
	return []*Study{{
		Name: "sample", About: "A study for tests",
		Keys: []study.Key{
			study.Int(&users, "data.users", 1, 1000, "Users").Unless("data.ratings"),
			study.Float(&missing, "data.missing", 0, 1, "Share hidden").Late(),
			study.Choice(&hiding, "data.hiding", "Who hides", "uniform", "popular"),
			study.Path(&ratings, "data.ratings", "A file"),
			study.Interval(&span, "data.range", "The scale").With("data.ratings"),
			study.Texts(&holes, "data.missing_values", "Holes"),
			study.Int(&k, "model.k", 1, 100, "Clusters").OrAuto(),
		},
		Methods: []study.DeclaredMethod{
			{MethodInfo: study.MethodInfo{Name: "inp", Label: "InP"}},
			{MethodInfo: study.MethodInfo{Name: "edc", Label: "EDC"}},
			{MethodInfo: study.MethodInfo{Name: "oracle", Reference: true}},
		},
		OutsideMethods: true,
		DefaultMethods: []string{"inp", "edc"},
		Metrics:        []study.MetricInfo{{Name: "error", Better: study.Lower}},
	}}
}

func parseSample(text string, sets ...string) (*Config, error) {
	c, err := Parse("c.toml", ".", []byte("study = 'sample'\n"+text), sets, sample())
	if err == nil {
		_, err = c.CheckEffects()
	}
	return c, err
}

func mustParseSample(t *testing.T, text string, sets ...string) *Config {
	t.Helper()
	c, err := parseSample(text, sets...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[data]\nmising = 0.5":                 `data.mising: unknown key; did you mean "data.missing"? Allowed in [data]`,
		"[model]\nmissing = 0.5":               `model.missing: unknown key; did you mean "data.missing"?`,
		"missing = 0.5":                        `missing: unknown key; did you mean "data.missing"?`,
		"[data]\nrepeats = 3":                  `did you mean "repeats", at the top of the file?`,
		"seed = 1\nSeed = 2":                   "seed: given twice",
		"[data]\nusers = 1\nUsers = 2":         "data.users: given twice",
		"repeats = 3.5":                        "repeats: 3.5 is not allowed; expected a whole number from 1",
		"seed = -1":                            "seed: -1 is not allowed",
		"data.missing = 60":                    "data.missing: 60 is not allowed; expected a number from 0 to 1",
		"data.missing = nan":                   "data.missing: nan is not allowed; expected a number from 0 to 1",
		"data.missing = true":                  "data.missing: true is not allowed",
		"data.missing = [0.1, 0.2]":            "belongs in [sweep]",
		"data.hiding = 'populr'":               `did you mean "popular"?`,
		"data.range = [5, 1]":                  "expected [low, high]",
		"data = 3":                             "data: 3 is not allowed; expected a table",
		"methods = ['edk']":                    `did you mean "edc"?`,
		"methods = []":                         "methods: the list is empty",
		"methods = ['edc', 'EDC']":             "listed twice",
		"baseline = 'oracle'":                  `baseline: "oracle" is not among the methods`,
		"[method.a]\nk = 2":                    "method.a: give either base",
		"[method.a]\nbase = 'edc'\nusers = 2":  "method.a.users: unknown key",
		"[method.a]\nbase = 'edc'\nk = 0":      "method.a.k: 0 is not allowed",
		"[method.a]\ncommand = []":             "method.a.command: expected the program",
		"[method.a]\ncommand = ['x']\nz = inf": "cannot be sent as JSON",
		"[slurm]\npartiton = 'a'":              `did you mean "partition"?`,
		"\n\nrepeats = = 3":                    "c.toml:4: not valid TOML",

		"[sweep]\nseed = [1, 2]":                                     "only data, model and score keys",
		"[sweep]\ndata.missing = []":                                 "the list is empty",
		"[sweep]\ndata.missing = [0.1, 0.10]":                        "listed twice",
		"[sweep]\ndata.missing = [0.1, 2]":                           "sweep.data.missing: 2 is not allowed",
		"[sweep]\ndata.missing = { from = 0, to = 1, step = 0 }":     "never leads",
		"[sweep]\ndata.missing = { from = 0, to = 1, step = -0.1 }":  "never leads",
		"[sweep]\ndata.missing = { from = 0, to = 1 }":               "needs the numbers from, to and step",
		"[sweep]\ndata.missing = { from = 0, to = 1, step = 1e-12 }": "more than 1000000 points",
		"repeats = 1000000\n[sweep]\nmodel.k = [1, 2, 3]":            "the limit is 5000000",
		"data.ratings = 'r.csv'\n[sweep]\ndata.users = [1, 2]":       "no effect when data.ratings is set",
		"[sweep]\ndata.range = [[1, 5], [0, 5]]":                     "no effect without data.ratings",
	} {
		if _, err := parseSample(text); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "c.toml:") {
			t.Errorf("%q:\n got %v\nwant c.toml: ... %s", text, err, want)
		}
	}
}

func TestRangesAreExact(t *testing.T) {
	for span, want := range map[string]string{
		"{ from = 0.1, to = 0.9, step = 0.1 }": "0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9",
		"{ from = 0, to = 1, step = 0.3 }":     "0 0.3 0.6 0.9",
		"{ from = 0.3, to = 0, step = -0.1 }":  "0 0.1 0.2 0.3",
		"{ from = 0.5, to = 0.5, step = 1 }":   "0.5",
		"[0.3, -0.0]":                          "0 0.3",
	} {
		c := mustParseSample(t, "[sweep]\ndata.missing = "+span)
		if got := strings.Join(names(c.Sweep[0].Values, study.Value.String), " "); got != want {
			t.Errorf("%s gives %s, want %s", span, got, want)
		}
	}
}

const fullSample = `study = "sample"
title = "Müller's \"α\" </script>"
seed = 9007199254740993
repeats = 2
methods = ["edc", "a_b & 5%", "mine"]
baseline = "mine"
[data]
ratings = "in/r.csv"
range = [-10, 10]
missing_values = [99, "?"]
[sweep]
"model.k" = [3, 2, "auto"]
data.missing = { from = 0.1, to = 0.3, step = 0.1 }
[method."a_b & 5%"]
base = "inp"
k = 4
[method.mine]
command = ["python3", "mine.py"]
Rate = 2.0
nested = { list = [1, "two"] }
[slurm]
options = ["--qos=low"]
`

func TestGridOrder(t *testing.T) {
	c, err := Parse("c.toml", ".", []byte(fullSample), nil, sample())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := c.PointName(5), "model.k=3 data.missing=0.3"; c.Points() != 9 || got != want {
		t.Errorf("%d points and point 5 is %q, want 9 and %q", c.Points(), got, want)
	}
	if got, want := string(c.Methods[2].Program.Parameters), `{"Rate":2,"nested":{"list":[1,"two"]}}`; got != want {
		t.Errorf("parameters %s, want %s", got, want)
	}
}

func TestEncodedConfigLoadsTheSameFromAnotherFolder(t *testing.T) {
	home := RealPath(t.TempDir())
	c, err := Parse("c.toml", home, []byte(fullSample), nil, sample())
	if err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(home, "results", "c")
	again, err := Parse("config.toml", out, c.Encode(out), nil, sample())
	if err != nil {
		t.Fatalf("%v\n%s", err, c.Encode(out))
	}
	if diff := cmp.Diff(string(c.Encode(home)), string(again.Encode(home))); diff != "" {
		t.Error(diff)
	}
	if got := again.Values[3].String(); got != filepath.Join(home, "in", "r.csv") || again.Methods[2].Program.Dir != home || again.Seed != 9007199254740993 {
		t.Errorf("ratings %s, workdir %s, seed %d", got, again.Methods[2].Program.Dir, again.Seed)
	}
}

func TestSavedAnyWayReadsTheSame(t *testing.T) {
	const clean = "study = \"sample\"\nrepeats = 3\nmethods = [\"edc\"]\n[data]\nhiding = \"popular\"\n[sweep]\n\"model.k\" = [2, 3]\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	var want string
	for i, text := range []string{clean, "\ufeff" + clean, utf16, strings.ToUpper(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", " \n\n\t"),
		strings.ReplaceAll(clean, "3", "3.0"), strings.ReplaceAll(clean, `"model.k"`, "model.k")} {
		c, err := Parse("c.toml", ".", []byte(text), nil, sample())
		if err != nil {
			t.Fatalf("form %d: %v", i, err)
		}
		if got := string(c.Encode(".")); i == 0 {
			want = got
		} else if got != want {
			t.Errorf("form %d: %s", i, cmp.Diff(want, got))
		}
	}
}

func TestSet(t *testing.T) {
	const text = "baseline = 'edc'\n[data]\nUsers = 5\n[sweep]\ndata.missing = [0.1, 0.2]\n"
	for sets, want := range map[string]string{
		"data.users=7":                               "users = 7",
		"data.hiding=Popular":                        `hiding = "popular"`,
		"title=2024-01-01":                           `title = "2024-01-01"`,
		"title=two words":                            `title = "two words"`,
		"data.missing=0.5":                           `"data.missing" = [0.5]`,
		`sweep."data.missing"=[0.7,0.8]`:             `"data.missing" = [0.7, 0.8]`,
		"sweep.model.k={from=1,to=2,step=1}":         `"model.k" = { from = 1, to = 2, step = 1 }`,
		"sweep.data.hiding=[uniform,popular]":        `"data.hiding" = ["uniform", "popular"]`,
		"methods=inp":                                `baseline = "inp"`,
		"methods=EDC,inp":                            `methods = ["edc", "inp"]`,
		"method.two.base=edc;method.two.k=2":         `methods = ["inp", "edc", "two"]`,
		"method.edc.label=Partial":                   `label = "Partial"`,
		"data.ratings=r.csv;data.missing_values=-99": "missing_values = [-99]",
	} {
		if got := string(mustParseSample(t, text, strings.Split(sets, ";")...).Encode(".")); !strings.Contains(got, want) {
			t.Errorf("--set %s: no %s in\n%s", sets, want, got)
		}
	}
	for set, want := range map[string]string{
		"data.users=0": "--set data.users: 0 is not allowed", "users": "expected key=value",
		"baseline.x=1": "expected a table", "figure.2.x=a": "has 1 [[figure]] tables",
	} {
		if _, err := parseSample(text, set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--set %s: got %v, want %s", set, err, want)
		}
	}
}

func TestOneOverrideMovesAConfigToRealData(t *testing.T) {
	c := mustParseSample(t, "[sweep]\ndata.users = [1, 2]\nmodel.k = [2, 3, 4]", "data.ratings=r.csv")
	if c.Points() != 3 || !strings.Contains(strings.Join(c.Notes, ""), "data.users is not swept") {
		t.Errorf("%d points, notes %q", c.Points(), c.Notes)
	}
}

func TestPathsOnTheCommandLineAreRelativeToTheWorkingDirectory(t *testing.T) {
	c, err := Parse("c.toml", t.TempDir(), []byte("study = 'sample'"), []string{"sweep.data.ratings=['a/r.csv', 'b/r.csv']"}, sample())
	if err != nil {
		t.Fatal(err)
	}
	if got, want := c.At(1)[3].String(), filepath.Join(RealPath("."), "b", "r.csv"); got != want || c.PointName(1) != "data.ratings=b/r.csv" {
		t.Errorf("got %s shown as %s, want %s", got, c.PointName(1), want)
	}
}

func TestOversizedFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.toml")
	if err := os.WriteFile(path, make([]byte, MaxBytes+1), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path, nil, sample()); err == nil || !strings.Contains(err.Error(), "at most 2 MiB") {
		t.Errorf("got %v", err)
	}
}

// Whatever loads must come back the same from its own encoding.
func FuzzParse(f *testing.F) {
	f.Add(fullSample, "data.missing=0.5")
	f.Add("study='sample'\n[sweep]\nmodel.k=[2,3]\n[[figure]]\nx='model.k'\ny='error'\nwhere={method='edc'}", "figure.1.title=a")
	f.Fuzz(func(t *testing.T, text, set string) {
		c, err := Parse("c.toml", ".", []byte(text), []string{set}, sample())
		if err != nil {
			return
		}
		again, err := Parse("c.toml", ".", c.Encode("."), nil, sample())
		if err != nil {
			t.Fatalf("%v\n%s", err, c.Encode("."))
		}
		if diff := cmp.Diff(string(c.Encode(".")), string(again.Encode("."))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestSweptPathsAreShownTheSameFromAMovedFolder(t *testing.T) {
	for paths, want := range map[string]string{
		"'../../../data/big.csv', '../mine.csv'": "big.csv mine.csv",
		"'../../../ml/r.csv', '../jester/r.csv'": "ml/r.csv jester/r.csv",
		"'../r.csv', '../old/r.csv', ''":         "r.csv old/r.csv ",
	} {
		for _, dir := range []string{"/home/ann/study/out", "/mnt/copy"} {
			c, err := Parse("c.toml", dir, []byte("study = 'sample'\nsweep.data.ratings = ["+paths+"]"), nil, sample())
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.Join(names(c.Sweep[0].Shown, study.Value.String), " "); got != want {
				t.Errorf("%s from %s: got %q, want %q", paths, dir, got, want)
			}
		}
	}
}

func TestSettingAWholeTablePinsOnlyTheKeysThatItGives(t *testing.T) {
	c := mustParseSample(t, "[sweep]\ndata.missing = [0.1, 0.2]\ndata.users = [1, 2]", "data={users=5}")
	if got := c.PointName(c.Points() - 1); got != "data.missing=0.2 data.users=5" {
		t.Errorf("the last point is %s", got)
	}
}
