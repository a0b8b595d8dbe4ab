package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func numbered(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

// Without the limits, each of these takes minutes or gigabytes.
func TestHugeConfigsAreRefusedAtOnce(t *testing.T) {
	const many = 50_000
	for _, c := range []struct{ text, set, want string }{
		{text: "x = " + strings.Repeat("[", many), want: "at most 32 deep"},
		{text: "x = " + strings.Repeat("{a=", many), want: "at most 32 deep"},
		{text: `x = ["""a"""", ` + strings.Repeat("[", many), want: "at most 32 deep"},
		{text: strings.Repeat(`"a".`, many) + "a = 1", want: "at most 32 deep"},
		{set: "title=" + strings.Repeat("{a=", many), want: "at most 32 deep"},
		{set: "title=\xff", want: "UTF-8"},
		{text: numbered("k%d = 1\n", MaxKeys), want: "at most 10000 keys"},
		{text: numbered("k%d = 1\n", MaxKeys-1), want: "unknown key"},
		{text: "methods = [" + numbered("'m%d',", many) + "]", want: "is not a method"},
		{text: "sweep.data.missing = {from = 0, to = 1, step = 1e-300}", want: "more than 1000000 points"},
		{text: "sweep.data.missing = {from = 0, to = 1, step = 2e-6}", want: "at least 30000060; the limit is 5000000"},
		{text: "repeats = 1\n[sweep]\ndata.users = {from = 1, to = 1000, step = 1}\ndata.missing = {from = 0, to = 1, step = 1e-3}",
			want: "at least 1001000 points; the limit is 1000000"},
		{text: numbered("method.m%d.command = 'a'\n", MaxKeys/5), want: "with its defaults filled in"},
	} {
		path := filepath.Join(t.TempDir(), "c.toml")
		if err := os.WriteFile(path, []byte("study = 'sample'\n"+c.text), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(path, strings.Fields(c.set), sample()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %.200v, want %q", c.text+c.set, err, c.want)
		}
	}
}

func TestTextDoesNotCountAsNesting(t *testing.T) {
	deep := strings.Repeat("[{.", 2*MaxNesting)
	for _, format := range []string{`title = "\"%s"`, "title = '%s'", "title = '''a'\n%s'''", `title = """a"` + "\n" + `%s"""`, "# %s"} {
		mustParseSample(t, fmt.Sprintf(format, deep))
	}
}

func TestTimeoutComesBackTheSame(t *testing.T) {
	for text, want := range map[string]time.Duration{"0.001": time.Millisecond, "4.35": 4350 * time.Millisecond, "1.001": 1001 * time.Millisecond} {
		c := mustParseSample(t, "[method.m]\ncommand = 'a'\ntimeout = "+text)
		if got := c.Methods[c.Method("m")].Program.Timeout; got != want || !strings.Contains(string(c.Encode(".")), "timeout = "+text+" ") {
			t.Errorf("timeout = %s gives %s, and\n%s", text, got, c.Encode("."))
		}
	}
}
