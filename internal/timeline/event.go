package timeline

import (
	"encoding/json"
	"time"

	"github.com/testwright/testwright/internal/element"
)

// Type is the kind of an event. An action's type is ActionKind.Type.
type Type string

// The types, each with the fields of Event that it uses.
const (
	TestStarted       Type = "test:started"
	TestCompleted     Type = "test:completed" // Outcome, DurationMS
	SetupStarted      Type = "test:setup:started"
	SetupCompleted    Type = "test:setup:completed" // DurationMS
	TeardownStarted   Type = "test:teardown:started"
	TeardownCompleted Type = "test:teardown:completed" // DurationMS
	Step              Type = "step"                    // Name, Category, DurationMS, Error
	AssertionPassed   Type = "assertion:passed"        // Assertion, Expected, Actual, File, Line
	AssertionFailed   Type = "assertion:failed"        // the same, and Message and StackTrace
	Custom            Type = "custom"                  // Name, Data

	Console       Type = "console"        // Level, Message, URL of the script; Source is "network" for the browser's own line on a failed load
	PageError     Type = "page:error"     // Message, StackTrace
	PageNavigated Type = "page:navigated" // URL, SameDocument; the top frame only
	PageLoad      Type = "page:load"      // URL, Title
	PageChanged   Type = "page:changed"   // Changes, URL, Title; Parent is the action that it followed, if any
	Dialog        Type = "page:dialog"    // Name (alert, confirm, prompt, beforeunload), Message, Accepted, Answer
	Download      Type = "page:download"  // URL, Name
	TabOpened     Type = "tab:opened"     // URL, Opener, Viewport
	TabClosed     Type = "tab:closed"

	Request Type = "network:request" // at the time it was sent: Method, URL, Status, DurationMS, Error, HTTP

	SocketOpened  Type = "websocket:opened"   // ID, URL
	SocketClosed  Type = "websocket:closed"   // Parent is the socket, URL
	FrameSent     Type = "websocket:sent"     // Parent is the socket, URL, Payload
	FrameReceived Type = "websocket:received" // likewise

	BackendLog  Type = "backend:log"  // Level, Message, Service, StackTrace, Match
	BackendSpan Type = "backend:span" // Name, Service, DurationMS, Error, Match
)

// Match says how a backend's event was tied to an attempt.
type Match string

// The ways to match.
const (
	ByTraceID Match = "trace_id"
	ByTime    Match = "time"      // exactly one attempt was running
	Ambiguous Match = "ambiguous" // several were
)

// Event is one thing that happened. Something that lasts has the time at which it began.
type Event struct {
	Time time.Time `json:"timestamp"`
	Type Type      `json:"type"`
	// ID and Parent nest and link events. A request's ID is the span id in its traceparent, if it had
	// one, and that is the Parent of what the backend reported for it.
	ID         string  `json:"id,omitempty"`
	Parent     string  `json:"parent,omitempty"`
	DurationMS float64 `json:"duration_ms,omitempty"`
	// Tab counts tabs and popups from 0, in the order of their opening.
	Tab int `json:"tab,omitempty"`

	Name       string `json:"name,omitempty"`
	Category   string `json:"category,omitempty"` // of a step: step, hook or fixture
	Outcome    Status `json:"outcome,omitempty"`
	Level      string `json:"level,omitempty"` // DEBUG, INFO, WARN, ERROR or FATAL
	Message    string `json:"message,omitempty"`
	Source     string `json:"source,omitempty"` // of a console line: page, network, worker, stdout or stderr
	Error      string `json:"error,omitempty"`
	StackTrace string `json:"stack_trace,omitempty"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`

	Assertion string `json:"assertion,omitempty"`
	Expected  string `json:"expected,omitempty"`
	Actual    string `json:"actual,omitempty"`

	Method string `json:"method,omitempty"`
	URL    string `json:"url,omitempty"`    // for an action, the top page's
	Status int    `json:"status,omitempty"` // 0 if no answer came
	HTTP   *HTTP  `json:"http,omitempty"`

	Title        string    `json:"title,omitempty"`
	SameDocument bool      `json:"same_document,omitempty"`
	Opener       *int      `json:"opener,omitempty"` // the tab that opened this one; nil if the user did
	Viewport     *Viewport `json:"viewport,omitempty"`
	Accepted     bool      `json:"accepted,omitempty"`
	Answer       string    `json:"answer,omitempty"`
	Action       *Action   `json:"action,omitempty"`
	Changes      []Change  `json:"changes,omitempty"`
	Payload      *Body     `json:"payload,omitempty"`

	Service string `json:"service,omitempty"`
	// TraceID is the trace that a backend's event named. Match is set when the event is read for an attempt.
	TraceID string `json:"trace_id,omitempty"`
	Match   Match  `json:"match,omitempty"`

	Data json.RawMessage `json:"data,omitempty"`
}

// HTTP is the detail of a request. Each hop of a redirect is a request of its own.
type HTTP struct {
	// Resource is the browser's name for the kind, in lower case: document, fetch, xhr, script, image...
	Resource string `json:"resource,omitempty"`
	Subframe bool   `json:"subframe,omitempty"`
	Worker   bool   `json:"worker,omitempty"`
	// Initiator tells code paths apart: the script positions that sent it, or "parser" or "browser".
	Initiator string `json:"initiator,omitempty"`
	// Timer is "interval" or "timeout" if a timer's callback sent it.
	Timer          string `json:"timer,omitempty"`
	RedirectedFrom string `json:"redirected_from,omitempty"` // the ID of the hop before
	Cached         bool   `json:"cached,omitempty"`
	// Header names are in lower case.
	RequestHeaders  map[string]string `json:"request_headers,omitempty"`
	ResponseHeaders map[string]string `json:"response_headers,omitempty"`
	RequestBody     *Body             `json:"request_body,omitempty"`
	ResponseBody    *Body             `json:"response_body,omitempty"`
}

// Body is the content of a request, a response or a frame. A binary one has only its size.
type Body struct {
	Text      string `json:"text,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	Size      int    `json:"size"` // in bytes, before any cut
	Truncated bool   `json:"truncated,omitempty"`
	Binary    bool   `json:"binary,omitempty"`
}

// Viewport is the size of a page, in CSS pixels.
type Viewport struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// ChangeKind is what became of an element.
type ChangeKind string

// The kinds of change.
const (
	Appeared    ChangeKind = "appeared"
	Vanished    ChangeKind = "vanished"
	TextChanged ChangeKind = "text"
	// CountChanged has a Target that matches every item of a list, and Count.
	CountChanged ChangeKind = "count"
	// StateChanged has a Text of enabled, disabled, checked or unchecked.
	StateChanged ChangeKind = "state"
	// ValueChanged is a field that the page itself filled or emptied.
	ValueChanged ChangeKind = "value"
)

// Change is a visible difference between the settled page and the page as it was before.
type Change struct {
	Kind ChangeKind `json:"kind"`
	// Target's locators match it alone, now; those of a vanished element match nothing that is shown.
	Target element.Target `json:"target"`
	Text   string         `json:"text,omitempty"`
	Before string         `json:"before,omitempty"`
	Count  int            `json:"count,omitempty"`
	// Live marks an alert, a status or a toast: what the page said about the action.
	Live bool `json:"live,omitempty"`
	// Restless marks an element that also changes by itself, such as a clock.
	Restless bool `json:"restless,omitempty"`
}
