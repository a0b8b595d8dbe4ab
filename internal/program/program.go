// Package program talks to an outside method: a process that answers each line
// of JSON on its standard input with one line on its standard output.
package program

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	// MaxAnswer is the most bytes in one answer.
	MaxAnswer = 256 << 20
	// grace is how long a process gets to leave by itself.
	grace = 500 * time.Millisecond
)

// ErrTimeout marks an answer that did not come in time.
var ErrTimeout = errors.New("no answer")

// Process is a running program. After any error it must be stopped.
type Process struct {
	spec          *Spec
	cmd           *exec.Cmd
	stdin, stdout *os.File
	answers       *bufio.Scanner
	limit         int // bytes in the answer that is awaited
	stderr        tail
	exited        chan struct{}
	asked         int
}

// Start runs the program, without a shell. Its standard error is also copied to echo.
func Start(spec *Spec, echo io.Writer) (*Process, error) {
	path, err := Find(spec)
	if err != nil {
		return nil, err
	}
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(childIn)
	stdout, childOut, err := os.Pipe()
	if err != nil {
		closeAll(stdin)
		return nil, err
	}
	defer closeAll(childOut)

	p := &Process{spec: spec, cmd: exec.Command(path, spec.Command[1:]...), stdin: stdin, stdout: stdout,
		answers: bufio.NewScanner(stdout), exited: make(chan struct{})}
	p.answers.Buffer(make([]byte, 1<<16), MaxAnswer)
	searched := 0 // or a long line would be searched again after every read
	p.answers.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if atEOF || bytes.IndexByte(data[searched:], '\n') >= 0 {
			searched = 0
			return bufio.ScanLines(data, atEOF)
		}
		if searched = len(data); searched > p.limit {
			return 0, nil, bufio.ErrTooLong
		}
		return 0, nil, nil
	})
	p.cmd.Dir, p.cmd.WaitDelay, p.cmd.SysProcAttr = spec.Dir, grace, ownGroup()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, io.MultiWriter(&p.stderr, echo)
	// There is one process for each worker, so each gets one thread unless the
	// user says otherwise. Python would hold its answer back in a buffer.
	p.cmd.Env = append([]string{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "PYTHONUNBUFFERED=1"}, p.cmd.Environ()...)
	if err := p.cmd.Start(); err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState tells how it ended
		killGroup(p.cmd.Process)
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // a pipe holds nothing that could be lost
	}
}

// Call holds what goes with every request.
type Call struct {
	Seed       uint32
	Parameters []byte // a JSON object
	Limit      int    // the most bytes in the answer
}

// Ask sends request, a struct, with an id, the seed and the parameters added, and
// decodes the answer, which must repeat the id. It returns the time that the
// program spent.
func (p *Process) Ask(ctx context.Context, call Call, request, answer any) (time.Duration, error) {
	start := time.Now()
	err := p.ask(ctx, call.Seed, call.Parameters, call.Limit, request, answer)
	return time.Since(start), err
}

func (p *Process) ask(ctx context.Context, seed uint32, parameters []byte, limit int, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	p.asked, p.limit = p.asked+1, limit
	line := fmt.Appendf(nil, `{"id":%d,"seed":%d,"parameters":%s,%s`+"\n", p.asked, seed, parameters, body[1:])
	// A program that stops reading shows as one that exits or does not answer.
	go p.stdin.Write(line) //nolint:errcheck // see above

	read := make(chan bool, 1)
	go func() { read <- p.answers.Scan() }()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(p.spec.Timeout):
		return fmt.Errorf("%w within the timeout of %s; an answer is one line, and must be flushed", ErrTimeout, p.spec.Timeout)
	case ok := <-read:
		if ok {
			return p.decode(p.answers.Bytes(), answer)
		}
	}
	if errors.Is(p.answers.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the answer is longer than %d MiB, the limit for this request", limit>>20)
	}
	select {
	case <-p.exited:
		if strings.Contains(p.cmd.ProcessState.String(), syscall.SIGTERM.String()) {
			// A scheduler signals every process of a job, so our turn may be next.
			select {
			case <-ctx.Done():
			case <-time.After(grace):
			}
		}
		return fmt.Errorf("the program ended without an answer (%s)", p.cmd.ProcessState)
	case <-time.After(2 * grace):
		return errors.New("the program closed its output without an answer")
	}
}

func (p *Process) decode(line []byte, answer any) error {
	var head struct{ ID *int }
	if err := json.Unmarshal(line, &head); err != nil {
		return fmt.Errorf("the answer is not a JSON object with finite numbers (%w): %.80q; print messages to stderr", err, line)
	}
	if head.ID == nil || *head.ID != p.asked {
		return fmt.Errorf(`the answer must repeat the request's "id", %d: %.80q`, p.asked, line)
	}
	if err := json.Unmarshal(line, answer); err != nil {
		return fmt.Errorf("bad answer: %w", err)
	}
	return nil
}

// Stop ends the process and its children, and returns the end of what it wrote
// to standard error. A patient Stop first lets it leave by itself.
func (p *Process) Stop(patient bool) (stderr string) {
	closeAll(p.stdin)
	wait := time.Duration(0)
	if patient {
		wait = grace
	}
	select {
	case <-p.exited:
	case <-time.After(wait):
		killGroup(p.cmd.Process)
		<-p.exited
	}
	closeAll(p.stdout)
	return strings.TrimSpace(strings.ToValidUTF8(string(p.stderr), "?"))
}

// tail keeps the last few kilobytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}
