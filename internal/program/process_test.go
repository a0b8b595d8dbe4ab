//go:build unix

package program

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

type testAnswer struct {
	Labels    []int       `json:"labels"`
	Filled    [][]float32 `json:"filled"`
	Rankings  [][]int     `json:"rankings"`
	Values    []float64   `json:"values"`
	Functions []string    `json:"functions"`
}

// read decodes what a program has written as the answer to request 1.
func read(written string) (testAnswer, error) {
	var answer testAnswer
	p := &Process{spec: new(Spec), answers: bufio.NewReader(strings.NewReader(written))}
	_, err := p.readAnswer(&message{id: 1, request: reflect.ValueOf(struct {
		Users int `json:"users"`
	}{})}, 1<<20, &answer)
	return answer, err
}

func raw(numbers any) string {
	text, _ := binary.Append(nil, binary.LittleEndian, numbers)
	return string(text)
}

func array(name, kind, shape string) string {
	return `{"id":1,"arrays":[{"name":"` + name + `","type":"` + kind + `","shape":` + shape + "}]}\n"
}

func TestARequestIsWrittenAsTheProtocolSays(t *testing.T) {
	type inner struct {
		Values []float64 `json:"values"`
	}
	request := struct {
		Users  int         `json:"users"`
		Rows   []int       `json:"rows"`
		Table  [][]float32 `json:"table"`
		Ragged [][]int     `json:"ragged"`
		Absent []int32     `json:"absent,omitempty"`
		Truth  inner       `json:"truth"`
	}{2, []int{0, -1}, [][]float32{{1, 2}, {3, 4}}, [][]int{{1}, {}}, nil, inner{[]float64{0.5}}}
	head := `{"id":3,"seed":7,"parameters":{},`
	for inBinary, want := range map[bool]string{
		false: head + `"users":2,"rows":[0,-1],"table":[[1,2],[3,4]],"ragged":[[1],[]],"truth":{"values":[0.5]}}` + "\n",
		true: head + `"arrays":[{"name":"rows","type":"int32","shape":[2]},{"name":"table","type":"float32","shape":[2,2]},` +
			`{"name":"truth.values","type":"float64","shape":[1]}],"ragged":[[1],[]],"truth":{},"users":2}` + "\n" +
			raw([]int32{0, -1}) + raw([]float32{1, 2, 3, 4}) + raw(0.5),
	} {
		var got bytes.Buffer
		m, err := newMessage(3, Call{Seed: 7}, &request, inBinary)
		if err != nil || m.write(bufio.NewWriter(&got)) != nil || got.String() != want {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}

func TestAnAnswerIsTheSameInJSONAndInBinary(t *testing.T) {
	table, list := testAnswer{Filled: [][]float32{{1, 2, 3}, {4, 5, 6}}}, testAnswer{Labels: []int{3, -1}}
	for written, want := range map[string]testAnswer{
		`{"id":1,"filled":[[1,2,3],[4,5,6.0]],"labels":null}`:                  table,
		array("filled", "float64", "[2,3]") + raw([]float64{1, 2, 3, 4, 5, 6}): table,
		array("filled", "int32", "[2,3]") + raw([]int32{1, 2, 3, 4, 5, 6}):     table,
		`{"id":1,"users":2,"seed":5,"labels":[3.0,-1]}` + "\r\n":               list,
		array("labels", "int64", "[2]") + raw([]int64{3, -1}):                  list,
		array("labels", "float32", "[2]") + raw([]float32{3, -1}):              list,
		`{"id":1,"rankings":[[1],[]]}`:                                         {Rankings: [][]int{{1}, {}}},
	} {
		if got, err := read(written); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: got %v, %v; want %v", written, got, err, want)
		}
	}
	if got, _ := read(`{"id":1,"values":[null,"1"]}`); !math.IsNaN(got.Values[0]) || !math.IsNaN(got.Values[1]) {
		t.Errorf("null and text became %v; want NaN", got.Values)
	}
}

var badAnswers = map[string]string{
	`{"id":1,"labels":[0],"fillled":[[1]]}`:             `unknown field "fillled"; did you mean "filled"?`,
	`{"id":1,"Labels":[0]}`:                             `unknown field "Labels"`,
	`{"id":1,"error":"x"}`:                              `unknown field "error"`,
	`{"id":1,"labels":[0,null]}`:                        "labels[1] is not a whole number",
	`{"id":1,"rankings":[[],[0.5]]}`:                    "rankings[1][0] is not a whole number",
	`{"id":1,"labels":[[0]]}`:                           "one dimension",
	`{"id":1,"filled":[0]}`:                             "two dimensions",
	`{"id":1,"seconds":-1}`:                             `"seconds" is -1`,
	`{"id":2}`:                                          `repeat the request's "id", 1`,
	`{"id":1,"values":[NaN]}`:                           "finite numbers",
	array("score", "int32", "[0]"):                      `unknown field "score"`,
	array("functions", "int32", "[0]"):                  "may not be an array",
	array("labels", "int8", "[1]"):                      `the type "int8"`,
	array("labels", "int32", "[1,1]"):                   "one dimension",
	array("labels", "int32", "[-1]"):                    "does not fit",
	array("filled", "int32", "[4000000000,4000000000]"): "does not fit",
	array("filled", "int32", "[4000000000,0]"):          "does not fit",
	array("labels", "int32", "[2]") + "abcd":            "unexpected EOF",
}

func TestBadAnswersAreRefusedWithTheirCause(t *testing.T) {
	for written, want := range badAnswers {
		if _, err := read(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v; want %q", written, err, want)
		}
	}
}

// Whatever is written, an answer is refused or stays within its limit.
func FuzzAnswer(f *testing.F) {
	for written := range badAnswers {
		f.Add(written)
	}
	f.Fuzz(func(t *testing.T, written string) {
		if answer, err := read(written); err == nil && len(answer.Labels)+len(answer.Values) > len(written) {
			t.Errorf("more numbers than bytes: %v", answer)
		}
	})
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(text), 0o777) != nil {
		t.Fatal("cannot write", path)
	}
}

func started(t *testing.T, spec *Spec) *Process {
	t.Helper()
	p, err := Start(t.Context(), spec, Terminal{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(false) })
	return p
}

func shell(script string) *Spec {
	return &Spec{Command: []string{"sh", "-c", script}, Timeout: time.Minute}
}

var anyCall = Call{Limit: 1 << 20}

func TestNoErrorQuotesWhatAProgramPrints(t *testing.T) {
	for _, script := range []string{"echo SECRET", "echo SECRET >&2", `echo '{"token":"SECRET"}'`} {
		p := started(t, shell("read -r line;"+script))
		_, err := p.Ask(t.Context(), anyCall, struct{}{}, new(testAnswer))
		if output := p.Stop(false); err == nil || strings.Contains(err.Error(), "SECRET") || !strings.Contains(output, "SECRET") {
			t.Errorf("%s: the error is %v and the output %q", script, err, output)
		}
	}
}

func TestAProgramsTimeIsWhatItReportsOrElseWhatItUses(t *testing.T) {
	p := started(t, shell(`read -r line; echo '{"id":1,"seconds":2.5}'
		read -r line; sleep 0.4; echo '{"id":2}'
		read -r line; (ulimit -t 1; while :; do :; done); echo '{"id":3}'; read -r line`))
	for i, within := range [][2]float64{{2.5, 2.5}, {0, 0.1}, {0.5, 1.5}} {
		if i > 0 && (runtime.GOOS != "linux" || testing.Short()) {
			break
		}
		if got, err := p.Ask(t.Context(), anyCall, struct{}{}, new(testAnswer)); err != nil || got.Seconds() < within[0] || got.Seconds() > within[1] {
			t.Errorf("request %d took %v, %v; want %v seconds", i+1, got, err, within)
		}
	}
}

func TestAnIdleProgramsChildrenEndWithTheRun(t *testing.T) {
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	// The child holds the pipe, so its end shows as the end of the pipe.
	messages, held, _ := os.Pipe()
	defer closeAll(messages)
	p, err := Start(ctx, shell("sleep 600 & echo started >&2; wait"), Terminal{Echo: held})
	closeAll(held)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop(false)
	_, _ = messages.Read(make([]byte, 1))
	hangUp()
	_ = messages.SetReadDeadline(time.Now().Add(10 * time.Second))
	if _, err := io.ReadAll(messages); err != nil {
		t.Errorf("the child lives on: %v", err)
	}
}
