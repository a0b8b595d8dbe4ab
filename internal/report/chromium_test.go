package report

import (
	"bufio"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

// browser is one tab of a headless Chromium, driven by the DevTools protocol over pipes.
type browser struct {
	t        *testing.T
	requests *os.File
	answers  *bufio.Reader
	session  string
	calls    int
}

// object is a JSON object of the protocol.
type object = map[string]any

func startBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil || testing.Short() || runtime.GOOS == "windows" {
		t.Skip("this needs chromium, and is not short")
	}
	pipe := func() (r, w *os.File) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = r.Close(), w.Close() })
		return r, w
	}
	// Chromium's helpers may still write here after it has ended, which would fail a t.TempDir.
	profile, err := os.MkdirTemp("", "chromium")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(path, "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--hide-scrollbars", "--remote-debugging-pipe", "--user-data-dir="+profile)
	if os.Geteuid() == 0 { // it will not start as root otherwise
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	theirInput, requests := pipe()
	answers, theirOutput := pipe()
	cmd.ExtraFiles = []*os.File{theirInput, theirOutput}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_ = theirOutput.Close() // so that a crash ends the answers
	t.Cleanup(func() {
		_, _, _ = cmd.Process.Kill(), cmd.Wait(), os.RemoveAll(profile)
	})
	if err := answers.SetReadDeadline(time.Now().Add(5 * time.Minute)); err != nil {
		t.Fatal(err)
	}

	b := &browser{t: t, requests: requests, answers: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	return b
}

// call sends one command and decodes its result, unless result is nil.
func (b *browser) call(method string, params object, result any) {
	b.t.Helper()
	b.calls++
	request := object{"id": b.calls, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	text, err := json.Marshal(request)
	if err == nil {
		_, err = b.requests.Write(append(text, 0))
	}
	var answer struct {
		ID            int
		Result, Error json.RawMessage
	}
	for err == nil && answer.ID != b.calls { // events have no id
		text, err = b.answers.ReadBytes(0)
		if err == nil {
			err = json.Unmarshal(text[:len(text)-1], &answer)
		}
	}
	if err == nil && answer.Error == nil && result != nil {
		err = json.Unmarshal(answer.Result, result)
	}
	if err != nil || answer.Error != nil {
		b.t.Fatalf("%s: %v %s", method, err, answer.Error)
	}
}

// open shows a local file on a screen of that width, with the colour scheme "light" or "dark".
func (b *browser) open(path string, width int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
	b.call("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: path}).String()}, nil)
	for b.text(`location.protocol + document.readyState`) != "file:complete" {
		time.Sleep(20 * time.Millisecond)
	}
}

// text returns the value of a JavaScript expression, which must be a string.
func (b *browser) text(expression string) string {
	b.t.Helper()
	var answer struct {
		Result struct{ Type, Value, Description string }
	}
	b.call("Runtime.evaluate", object{"expression": expression}, &answer)
	if answer.Result.Type != "string" {
		b.t.Fatalf("%s gave %s", expression, answer.Result.Description)
	}
	return answer.Result.Value
}

// data returns the file that a command such as Page.printToPDF makes.
func (b *browser) data(method string, params object) []byte {
	var answer struct{ Data []byte }
	b.call(method, params, &answer)
	return answer.Data
}
