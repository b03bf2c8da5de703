package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// heard collects what is emitted.
type heard struct {
	mu     sync.Mutex
	events []timeline.Event
}

func (h *heard) emit(e timeline.Event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
}

// lines gives each event as its level, its message and the number of lines in its stack.
func (h *heard) lines() (lines []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.events {
		line := e.Level + " " + e.Message
		if e.StackTrace != "" {
			line += fmt.Sprint(" +", strings.Count(e.StackTrace, "\n")+1)
		}
		lines = append(lines, line)
	}
	return lines
}

func (h *heard) await(t *testing.T, want ...string) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !slices.Equal(h.lines(), want); time.Sleep(tailInterval) {
		if time.Now().After(deadline) || len(h.lines()) > len(want) {
			t.Fatalf("got %q, want %q", h.lines(), want)
		}
	}
}

func read(pieces ...string) *heard {
	h := new(heard)
	stream := newLogStream("app", h.emit)
	stream.idle.Stop()
	stream.idle = time.NewTimer(time.Hour) // a pause of the machine's must not end an entry
	for _, piece := range pieces {
		_, _ = stream.Write([]byte(piece))
	}
	stream.flush()
	return h
}

const traceback = tracebackStart + "\n  File \"app.py\", line 3, in pay\n    1 / 0\nZeroDivisionError: division by zero\n"

var logs = []struct{ text, want string }{
	{"listening\n\n0 errors in GET /error\nno end", "INFO listening|INFO 0 errors in GET /error|INFO no end"},
	{"\ufeffone\r\n\x1b[31mERROR\x1b[0m two \xff\r\n", "INFO one|ERROR ERROR two \ufffd"},
	{"WARNING:root:low\n[warn] a\nt=1 level=error msg=b\nerror: c\nCRITICAL d\nINFO got ERROR\n",
		"WARN WARNING:root:low|WARN [warn] a|ERROR t=1 level=error msg=b|ERROR error: c|FATAL CRITICAL d|INFO INFO got ERROR"},
	{"\"GET /a HTTP/1.1\" 500 12\n\"GET /a HTTP/1.1\" 200 500\n", `ERROR "GET /a HTTP/1.1" 500 12|INFO "GET /a HTTP/1.1" 200 500`},
	{"Started\n  Processing by Home\n", "INFO Started|INFO   Processing by Home"},
	{"ERROR failed\n" + traceback + "next\n", "ERROR ERROR failed +4|INFO next"},
	{"Internal Server Error: /pay\n" + traceback, "ERROR Internal Server Error: /pay +4"},
	{"INFO fine\n" + traceback + traceback, "INFO INFO fine|ERROR ZeroDivisionError: division by zero +4|ERROR ZeroDivisionError: division by zero +4"},
	{"ERROR a\n" + traceback + "\nDuring handling of the above exception, another exception occurred:\n\n" + traceback, "ERROR ERROR a +9"},
	{"TypeError: no\n    at pay (/a.js:1:2)\n    at run (/a.js:3:4) {\n  code: 'X'\n}\nError: again\n", "ERROR TypeError: no +4|ERROR Error: again"},
	{"ERROR a\njava.lang.IllegalStateException: b\n\tat A.b(A.java:1)\nCaused by: c\n\t... 3 more\n", "ERROR ERROR a +4"},
	{"panic: no\n\ngoroutine 1 [running]:\nmain.main()\n\t/a.go:3 +0x1\nexit status 2\n", "FATAL panic: no +3|INFO exit status 2"},
	{`{"level":50,"msg":"pino","err":{"stack":"E\n at a"}}` + "\n" + `{"severity":"Warning","message":"m"}` + "\n{broken\n", "ERROR pino +2|WARN m|INFO {broken"},
	{`{"error":"none"}` + "\n", `INFO {"error":"none"}`},
}

func TestEntries(t *testing.T) {
	for _, log := range logs {
		if got := strings.Join(read(log.text).lines(), "|"); got != log.want {
			t.Errorf("%q\n got %q\nwant %q", log.text, got, log.want)
		}
	}
	if got := read(strings.Repeat("x", 3*maxLine), "\nnext\n").events; len(got) != 2 || len(got[0].Message) != maxLine {
		t.Errorf("a long line made %d events", len(got))
	}
}

func TestEntriesDoNotDependOnHowBytesArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		log := rapid.SampledFrom(logs).Draw(t, "log")
		at := rapid.IntRange(0, len(log.text)).Draw(t, "cut")
		if got := strings.Join(read(log.text[:at], log.text[at:]).lines(), "|"); got != log.want {
			t.Fatalf("got %q, want %q", got, log.want)
		}
	})
}

func TestTraceIn(t *testing.T) {
	const trace, span, digest = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331", "d41d8cd98f00b204e9800998ecf8427e"
	for text, want := range map[string]string{
		"etag " + digest + " got 00-" + trace + "-" + span + "-01":   trace + " " + span,
		"etag " + digest + " trace_id=" + trace + " span_id=" + span: trace + " " + span,
		`{"traceId": "` + strings.ToUpper(trace) + `"}`:              trace + " ",
		"[" + trace + "] paid":                                       trace + " ",
		"sha " + trace + digest:                                      " ",
		"trace_id=" + strings.Repeat("0", 32):                        " ",
	} {
		if e := read(text).events[0]; e.TraceID+" "+e.Parent != want {
			t.Errorf("%s: got %q and %q, want %q", text, e.TraceID, e.Parent, want)
		}
	}
}

func TestAnEntrysOwnTime(t *testing.T) {
	arrived := time.Date(2026, 1, 31, 10, 15, 30, 0, time.UTC)
	const own = 6499 * time.Millisecond
	for line, lag := range map[string]time.Duration{
		"2026-01-31T10:15:23.500Z paid":                                                 own,
		"INFO [2026-01-31 12:15:23,500 +0200] paid":                                     own,
		arrived.Add(-6500 * time.Millisecond).Local().Format("2006-01-02 15:04:05.000"): own,
		`{"time":1769854523500}`:                                                        own,
		`{"ts":1769854523.5}`:                                                           own,
		"2026-01-31T10:15:23Z has no milliseconds":                                      0,
		"2026-01-31T09:15:23.500Z is from another zone":                                 0,
		"2026-01-31T10:15:33.500Z is in the future":                                     0,
	} {
		if got := arrived.Sub(parseLine(line, arrived, "").Time); got != lag {
			t.Errorf("%s: dated %s before its arrival, want %s", line, got, lag)
		}
	}
}

func TestFollowLog(t *testing.T) {
	path := filepath.Join(t.TempDir(), "app.log")
	add := func(path, text string) {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
		testkit.Must(t, err)
		_, err = file.WriteString(text)
		testkit.Must(t, err)
		testkit.Must(t, file.Close())
	}
	add(path, "from before\n")
	h := new(heard)
	log, err := FollowLog(path, h.emit)
	testkit.Must(t, err)
	var want []string
	expect := func(messages ...string) {
		t.Helper()
		for _, message := range messages {
			want = append(want, "INFO "+message)
		}
		h.await(t, want...)
	}
	add(path, "appended\n")
	expect("appended")

	testkit.Must(t, os.Rename(path, path+".1"))
	add(path+".1", "into the old file\n")
	add(path, "rotated\n")
	expect("into the old file", "rotated")

	testkit.Must(t, os.WriteFile(path, []byte("cut\n"), 0o644))
	expect("cut")
	testkit.Must(t, os.WriteFile(path, []byte("rewritten, and longer than it was\n"), 0o644))
	expect("rewritten, and longer than it was")

	add(path, "half a line")
	if !log.Close() {
		t.Error("the file was not found")
	}
	expect("half a line")
}

func TestProcess(t *testing.T) {
	h := new(heard)
	p, err := Start(`trap 'echo stopping; exit' TERM; echo ERROR "$WORD" >&2; while :; do sleep 0.1 & wait; done`, t.TempDir(),
		append(os.Environ(), "WORD=up"), h.emit)
	testkit.Must(t, err)
	h.await(t, "ERROR ERROR up")
	if p.Failure() != "" {
		t.Errorf("a running process failed: %s", p.Failure())
	}
	p.Stop()
	h.await(t, "ERROR ERROR up", "INFO stopping")

	for command, want := range map[string]string{"PORT=1 python3 -u 'shop/app.py' 80": "app.py", "exec /bin/api serve": "api"} {
		if got := serviceOf(command); got != want {
			t.Errorf("%s is called %q, want %q", command, got, want)
		}
	}
}
