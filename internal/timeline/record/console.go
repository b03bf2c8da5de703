package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// A remoteValue is a value of the page's, as the protocol describes it.
type remoteValue struct {
	Type, Subtype, Description, UnserializableValue string
	Value                                           json.RawMessage
	Preview                                         *struct {
		Properties []struct{ Name, Value string }
	}
}

// String is the text that Playwright gives for the value, so that a test can recognise a recorded line.
func (v remoteValue) String() string {
	var text string
	switch {
	case v.Type == "string" && json.Unmarshal(v.Value, &text) == nil:
		return text
	case v.Value != nil:
		return string(v.Value)
	case v.Preview == nil || v.Description != "Object" && v.Subtype != "array":
		return cmp.Or(v.UnserializableValue, v.Description, v.Type)
	}
	var parts []string
	for _, property := range v.Preview.Properties {
		if v.Subtype == "array" {
			parts = append(parts, property.Value)
		} else {
			parts = append(parts, property.Name+": "+property.Value)
		}
	}
	if v.Subtype == "array" {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func levelOf(kind string) string {
	switch kind {
	case "error", "assert":
		return "ERROR"
	case "warning":
		return "WARN"
	case "debug", "verbose":
		return "DEBUG"
	}
	return "INFO"
}

type consoleCall struct {
	Type       string
	Args       []remoteValue
	Timestamp  float64
	StackTrace stack
}

func (r *Recorder) consoleCalled(t *target, _ time.Time, p consoleCall) {
	if p.Type == "endGroup" || p.Type == "clear" {
		return
	}
	words := make([]string, len(p.Args))
	for i, argument := range p.Args {
		words[i] = argument.String()
	}
	event := timeline.Event{Type: timeline.Console, Level: levelOf(p.Type), Message: strings.Join(words, " "), Source: "page"}
	if t.worker {
		event.Source = "worker"
	}
	if frames := p.StackTrace.CallFrames; len(frames) > 0 {
		event.URL, event.Line = frames[0].URL, frames[0].LineNumber+1
	}
	r.addLine(t, p.Timestamp, event)
}

type logEntry struct {
	Entry struct {
		Source, Level, Text, URL string
		Timestamp                float64
	}
}

// browserLogged takes the lines that the browser writes itself. Those of workers come from the workers.
func (r *Recorder) browserLogged(t *target, _ time.Time, p logEntry) {
	entry := p.Entry
	event := timeline.Event{Type: timeline.Console, Level: levelOf(entry.Level), Message: entry.Text, URL: entry.URL, Source: "page"}
	if entry.Source == "network" {
		event.Source = "network"
	}
	if entry.Source != "worker" && entry.Level != "verbose" {
		r.addLine(t, entry.Timestamp, event)
	}
}

type exception struct {
	Timestamp        float64
	ExceptionDetails struct {
		Text, URL  string
		Exception  *remoteValue
		StackTrace stack
	}
}

func (r *Recorder) exceptionThrown(t *target, _ time.Time, p exception) {
	details := p.ExceptionDetails
	event := timeline.Event{Type: timeline.PageError, Message: details.Text, URL: details.URL}
	if thrown := details.Exception; thrown != nil {
		event.StackTrace = thrown.String()
		event.Message, _, _ = strings.Cut(event.StackTrace, "\n    at ")
	}
	if !strings.Contains(event.StackTrace, "\n    at ") {
		event.StackTrace = event.Message
		for _, frame := range details.StackTrace.CallFrames {
			event.StackTrace += fmt.Sprintf("\n    at %s (%s:%d:%d)",
				cmp.Or(frame.FunctionName, "<anonymous>"), frame.URL, frame.LineNumber+1, frame.ColumnNumber+1)
		}
	}
	r.addLine(t, p.Timestamp, event)
}

func (r *Recorder) addLine(t *target, timestamp float64, event timeline.Event) {
	tab := r.tabOf(t)
	event.Time = fromMillis(timestamp)
	// A page repeats its earlier lines to whoever begins to watch it.
	if tab == nil || event.Time.Before(r.started) || strings.HasPrefix(event.URL, "chrome-extension:") {
		return
	}
	if tab.lines[event.Level] == nil {
		tab.lines[event.Level] = new(rate)
	}
	if !tab.lines[event.Level].allows(event.Time, linesPerSecond) {
		r.out.note("the console got over %d lines of one level in a second, and the rest of those were dropped", linesPerSecond)
		return
	}
	event.Tab, event.URL = tab.number, r.address(event.URL)
	event.Message, event.StackTrace = r.line(event.Message), r.line(event.StackTrace)
	r.out.add(event)
}
