// Package program runs outside code, a command or a Python function, and puts
// requests to it as docs/protocol.md describes.
package program

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// grace is how long a process gets to leave by itself.
const grace = 500 * time.Millisecond

// ErrKilled marks a process that was killed from outside.
var ErrKilled = errors.New("it was killed, as the system does when memory runs out")

// ErrTimeout marks an answer that did not come in time.
var ErrTimeout = errors.New("no answer")

// Process is a running program. After any error it must be stopped.
//
// What a program writes may hold secrets, and errors are stored and published. So
// no error quotes the program's output: that comes from [Process.Stop] alone.
type Process struct {
	spec          *Spec
	cmd           *exec.Cmd
	stdin, stdout *os.File
	requests      *bufio.Writer
	answers       *bufio.Reader
	stderr        tail
	misprint      string // the start of a line of standard output that was no answer
	exited        chan struct{}
	asked         int
	debugging     bool
}

// Terminal connects a process to the user.
type Terminal struct {
	Echo     io.Writer // if not nil, it gets the standard error, which Stop then leaves out
	Keyboard *os.File  // if not nil, a function's debugger reads it, and no timeout applies
}

// Start runs the program, without a shell. It is killed with its children when ctx ends.
func Start(ctx context.Context, spec *Spec, terminal Terminal) (*Process, error) {
	if spec.description != nil && terminal == (Terminal{}) {
		if p := spec.description.takeSpare(); p != nil {
			p.spec = spec // another table may have imported the function, with its own timeout
			p.killWith(ctx)
			return p, nil
		}
	}
	return start(ctx, spec, terminal)
}

func start(ctx context.Context, spec *Spec, terminal Terminal) (*Process, error) {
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

	p := &Process{spec: spec, stdin: stdin, stdout: stdout, exited: make(chan struct{}), debugging: terminal.Keyboard != nil && spec.Function != "",
		requests: bufio.NewWriterSize(stdin, 1<<16), answers: bufio.NewReaderSize(stdout, 1<<16)}
	if spec.Function != "" {
		p.cmd = exec.Command(path, "-c", functionServer, spec.Function)
	} else {
		p.cmd = exec.Command(path, spec.Command[1:]...)
	}
	p.cmd.Dir, p.cmd.WaitDelay, p.cmd.SysProcAttr = spec.Dir, grace, ownGroup()
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = childIn, childOut, cmp.Or[io.Writer](terminal.Echo, &p.stderr)
	if p.debugging {
		shareKeyboard(p.cmd, terminal.Keyboard)
	}
	// There is one process for each worker, so each gets one thread unless the
	// user says otherwise. Python would hold its answer back in a buffer, and its
	// compiled files miss an edit that keeps a file's size within the same second.
	defaults := []string{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "PYTHONUNBUFFERED=1", "PYTHONDONTWRITEBYTECODE=1"}
	p.cmd.Env = slices.Concat(defaults, p.cmd.Environ())
	if err := p.cmd.Start(); err != nil {
		closeAll(stdin, stdout)
		return nil, fmt.Errorf("the program cannot be started: %w", errors.Unwrap(err)) // without its path
	}
	p.killWith(ctx)
	go func() {
		_ = p.cmd.Wait() // ProcessState tells how it ended
		killGroup(p.cmd.Process)
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) killWith(ctx context.Context) {
	go func() {
		select {
		case <-ctx.Done():
			p.kill()
		case <-p.exited:
		}
	}()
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
	Metric     string // the name of the metric that is asked, if one is
	Limit      int    // the most bytes in the answer's line, and in each of its arrays

	// Loaded, if not nil, is told what a function has loaded since its last answer,
	// beyond what [Spec.Imported] has.
	Loaded func(Loaded)
}

// Ask sends request and decodes the reply into answer. Both are structs with JSON
// tags. It returns the processor time that the program spent.
//
// A field that answer lacks is refused. In lists and tables of whole numbers, 3.0
// is 3 and anything else is refused. In those of floats, whatever is not a number
// becomes NaN, which the caller must look for.
func (p *Process) Ask(ctx context.Context, call Call, request, answer any) (time.Duration, error) {
	r, err := p.exchange(ctx, call, request, answer)
	if d := p.spec.description; d != nil {
		maps.DeleteFunc(r.loaded, func(name, hash string) bool { return d.loaded[name] == hash })
	}
	if len(r.loaded) > 0 && call.Loaded != nil {
		call.Loaded(r.loaded)
	}
	return r.spent, err
}

func (p *Process) exchange(ctx context.Context, call Call, request, answer any) (receipt, error) {
	p.asked++
	m, err := newMessage(p.asked, call, request, p.spec.SendsBinary())
	if err != nil {
		return receipt{}, err
	}
	if !p.debugging {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, p.spec.Timeout, ErrTimeout)
		defer cancel()
	}
	defer context.AfterFunc(ctx, p.kill)()

	// The request is written meanwhile, or a program that answers before it has
	// read everything would wait for us as we wait for it.
	sent := make(chan time.Duration, 1)
	go func() {
		_ = m.write(p.requests) // a program that stops reading shows as one that gives no answer
		sent <- processorTime(p.cmd.Process.Pid)
	}()
	r, err := p.readAnswer(m, call.Limit, answer)
	if err == nil {
		before := <-sent
		if !r.timed {
			r.spent = max(0, processorTime(p.cmd.Process.Pid)-before)
		}
	}
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, ErrTimeout) && p.spec.Function != "":
		err = fmt.Errorf("%w within the timeout of %s; the key timeout gives it more seconds", ErrTimeout, p.spec.Timeout)
	case errors.Is(cause, ErrTimeout):
		err = fmt.Errorf("%w within the timeout of %s; an answer is one line, and must be flushed", ErrTimeout, p.spec.Timeout)
	case cause != nil:
		err = ctx.Err()
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		err = p.whyEnded(ctx)
	}
	return r, err
}

// whyEnded explains an output that ended before the answer did.
func (p *Process) whyEnded(ctx context.Context) error {
	select {
	case <-p.exited:
	case <-time.After(2 * grace):
		return errors.New("the program closed its output without an answer")
	}
	if strings.Contains(p.cmd.ProcessState.String(), syscall.SIGTERM.String()) {
		// A scheduler signals every process of a job, so our turn may be next.
		select {
		case <-ctx.Done():
		case <-time.After(grace):
		}
	}
	// A wrapper script passes its child's signal on as 128 plus its number.
	if state := p.cmd.ProcessState; strings.Contains(state.String(), syscall.SIGKILL.String()) || state.ExitCode() == 128+int(syscall.SIGKILL) {
		return fmt.Errorf("the program ended without an answer: %w", ErrKilled)
	}
	return fmt.Errorf("the program ended without an answer (%s)", p.cmd.ProcessState)
}

// kill ends the process and its children, and any reading or writing under way.
func (p *Process) kill() {
	select {
	case <-p.exited: // its number may be another's by now
	default:
		killGroup(p.cmd.Process)
	}
	closeAll(p.stdin, p.stdout)
}

// Stop ends the process and its children, and returns the end of what it wrote
// besides its answers. A patient Stop first lets it leave by itself.
func (p *Process) Stop(patient bool) (output string) {
	if patient {
		closeAll(p.stdin)
		select {
		case <-p.exited:
		case <-time.After(grace):
		}
	}
	p.kill()
	<-p.exited
	return strings.TrimSpace(strings.ToValidUTF8(string(p.stderr), "?") + p.misprint)
}

// tail keeps the last few kilobytes written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(p), nil
}
