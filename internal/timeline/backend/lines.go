// Package backend gathers what the application under test says: the output of its processes, its log files,
// and what it exports by OTLP. It also forwards finished traces.
package backend

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	maxLine  = 16 << 10 // bytes
	maxStack = 32 << 10 // bytes
	// entryGap is the silence after which an entry is taken to have all its lines.
	entryGap = 150 * time.Millisecond
)

// Emit takes an event. It is called from several goroutines.
type Emit func(timeline.Event)

// A logStream is written the bytes of a log, and emits an event for each entry.
type logStream struct {
	service string
	emit    Emit

	mu      sync.Mutex
	partial []byte // the line so far, up to maxLine
	entry   *entry
	idle    *time.Timer
}

// An entry is a line, and the stack trace that follows it.
type entry struct {
	event timeline.Event
	stack []string
	size  int
	// inTraceback means that Python has yet to name the exception, which it does without an indent.
	inTraceback bool
	headless    bool // it began with the stack
}

func newLogStream(service string, emit Emit) *logStream {
	s := &logStream{service: service, emit: emit}
	s.idle = time.AfterFunc(time.Hour, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.endEntry()
	})
	return s
}

func (s *logStream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	for piece := range bytes.Lines(data) {
		s.partial = append(s.partial, piece[:min(len(piece), maxLine-len(s.partial))]...)
		if piece[len(piece)-1] == '\n' {
			s.endLine(now)
		}
	}
	s.idle.Reset(entryGap)
	return len(data), nil
}

// flush emits what is left, be it half a line.
func (s *logStream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle.Stop()
	s.endLine(time.Now())
	s.endEntry()
}

var colourCode = lazyre.New("\x1b\\[[0-9;?]*[A-Za-z]")

func (s *logStream) endLine(now time.Time) {
	// Zero bytes are the hole that a writer leaves in a file that was truncated under it.
	line := strings.TrimPrefix(strings.ReplaceAll(string(s.partial), "\x00", ""), "\ufeff")
	line = strings.ToValidUTF8(strings.TrimRight(line, " \t\r\n"), "\ufffd")
	s.partial = s.partial[:0]
	if strings.Contains(line, "\x1b") {
		line = colourCode.ReplaceAllString(line, "")
	}
	if line == "" || s.entry != nil && s.entry.take(line) {
		return
	}
	s.endEntry()
	s.entry = &entry{event: parseLine(line, now, s.service)}
	if line == tracebackStart {
		s.entry.headless = true
		s.entry.take(line)
	}
}

const tracebackStart = "Traceback (most recent call last):"

var (
	// stackLine is a frame, or what joins frames, in Node, Java, .NET, Python, Ruby, PHP or Go.
	stackLine = lazyre.New(`^\s+(at \S|File "|from \S+:\d|\.\.\. \d+ )|^(Caused by: |Stack trace:|#\d+ |goroutine \d+ \[)`)
	// chainLine can only continue a stack: another exception of Python's, the end of Node's fields, or a frame of Go's.
	chainLine     = lazyre.New(`^(\s|}$|During handling of the above|The above exception was|created by |[\w./*()\[\]-]+\(.*\)$)`)
	exceptionLine = lazyre.New(`^[\w.$]*(Error|Exception)(:|$| \[)`)
)

// isComplaint reports whether the entry is one that a logger would print an exception after.
func (e *entry) isComplaint() bool {
	isJSON := e.event.Data != nil
	return !isJSON && (e.event.Level == levelWarn || e.event.Level == levelError || e.event.Level == levelFatal)
}

func (e *entry) expectsTraceback() bool {
	if len(e.stack) > 0 {
		last := e.stack[len(e.stack)-1]
		return strings.HasSuffix(last, " exception occurred:") || strings.HasSuffix(last, " following exception:")
	}
	return e.headless || e.isComplaint() || strings.Contains(strings.ToLower(e.event.Message), "exception")
}

// take adds a line to the entry, if it continues it.
func (e *entry) take(line string) bool {
	switch {
	case line == tracebackStart:
		if !e.expectsTraceback() {
			return false
		}
		e.inTraceback = true
	case e.inTraceback && line[0] != ' ':
		e.inTraceback = false
		if e.headless {
			e.event.Message = line
		}
	case stackLine.MatchString(line), len(e.stack) > 0 && chainLine.MatchString(line):
	case len(e.stack) == 0 && e.isComplaint() && exceptionLine.MatchString(line) && !exceptionLine.MatchString(e.event.Message):
	default:
		return false
	}
	if e.size += len(line); e.size <= maxStack {
		e.stack = append(e.stack, line)
	}
	return true
}

func (s *logStream) endEntry() {
	if s.entry == nil {
		return
	}
	event, stack := s.entry.event, s.entry.stack
	s.entry = nil
	if len(stack) > 0 {
		event.StackTrace = strings.TrimPrefix(event.StackTrace+"\n"+strings.Join(stack, "\n"), "\n")
		if event.TraceID == "" {
			event.TraceID, event.Parent = traceIn(event.StackTrace)
		}
		if event.Level == "" {
			event.Level = levelError
		}
	}
	if event.Level == "" {
		event.Level = levelInfo
	}
	s.emit(event)
}
