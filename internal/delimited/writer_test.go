package delimited

import (
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestWriterKeepsTextFromRunning(t *testing.T) {
	var b strings.Builder
	w := NewWriter(&b)
	w.Header("=1+1", "@a", "-1+1", " +a", "'=b", "a;=1", "-1.5", "'a", "Müller", `a"b`)
	w.Int(-3)
	w.Float(0.1)
	w.Float32(0.1)
	w.Float(math.NaN())
	w.Float(1e6)
	w.Float(-2e-9)
	w.End()
	const want = `'=1+1,'@a,'-1+1,"' +a",''=b,"a;=1",-1.5,'a,Müller,"a""b"` + "\n-3,0.1,0.1,,1000000,-2e-09\n"
	if err := w.Flush(); err != nil || b.String() != want {
		t.Errorf("got %q and %v, want %q", b.String(), err, want)
	}
}

func TestAnyTextRoundTrips(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("a1.'\"=+-@,;:|# \t\n\u00a0é＝")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		want := [][]string{{"a", "b", "n"}}
		for range rapid.IntRange(1, 4).Draw(t, "rows") {
			want = append(want, []string{cell.Draw(t, "a"), cell.Draw(t, "b"), "1"})
		}
		var b strings.Builder
		w := NewWriter(&b)
		for _, row := range want {
			w.Header(row...)
		}
		_ = w.Flush()
		got, err := readAll(strings.NewReader(b.String()))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("%q: error %v, difference %s", b.String(), err, diff)
		}
	})
}

func TestFlushReportsAnEarlierError(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	w := NewWriter(closed)
	w.Header(strings.Repeat("x", blockSize))
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func writeResultRow(w *Writer) {
	w.Float(0.3)
	w.Text("eici, half")
	w.Int(17)
	w.Text("degradation")
	w.Float(math.Pi)
	w.End()
}

func TestRowsAllocateNothing(t *testing.T) {
	w := NewWriter(io.Discard)
	if n := testing.AllocsPerRun(10_000, func() { writeResultRow(w) }); n != 0 {
		t.Errorf("got %g allocations a row", n)
	}
}

func BenchmarkWriteRow(b *testing.B) {
	w := NewWriter(io.Discard)
	for b.Loop() {
		writeResultRow(w)
	}
}
