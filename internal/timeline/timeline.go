// Package timeline is the model of what happened in one recording, or in one attempt of one test.
// Recording, tracing and playing all write these events, so one query and one report serve them all.
// The JSON is public, and is also how adapters report.
package timeline

import (
	"crypto/rand"
	"encoding/hex"
	"time"
)

// RunKind says which command made a run.
type RunKind string

// The kinds of run.
const (
	Recording RunKind = "recording"
	Traced    RunKind = "trace"
	Played    RunKind = "play"
)

// Run is one use of a command. A recording has one timeline, whose trace id is the run's id.
type Run struct {
	ID   string  `json:"run_id"`
	Kind RunKind `json:"kind"`
	// Name is what the user called it. A run with a name is never pruned.
	Name        string    `json:"name,omitempty"`
	Command     []string  `json:"command,omitempty"`
	URL         string    `json:"url,omitempty"`   // where a recording began
	Shard       string    `json:"shard,omitempty"` // "I/N"
	StartedAt   time.Time `json:"started_at"`
	CompletedAt time.Time `json:"completed_at,omitzero"` // zero while it runs
	ExitStatus  *int      `json:"exit_status,omitempty"`
	// Killed means that its process died. CompletedAt is then the time of its last write.
	Killed bool `json:"killed,omitempty"`
	// Notes say what was capped, dropped or could not be watched.
	Notes []string `json:"notes,omitempty"`
}

// Status is how a timeline ended.
type Status string

// The statuses.
const (
	Passed   Status = "passed"
	Failed   Status = "failed"
	Skipped  Status = "skipped"
	Crashed  Status = "crashed" // it began and never ended
	Running  Status = "running"
	Recorded Status = "recorded"
)

// Attempt heads a timeline: one try of one test, or a recording.
type Attempt struct {
	TraceID       string    `json:"trace_id"`
	ParentTraceID string    `json:"parent_trace_id"` // the attempt that this one retries
	RunID         string    `json:"run_id"`
	TestName      string    `json:"test_name"`
	SuiteName     string    `json:"suite_name"`
	FilePath      string    `json:"file_path"`
	Line          int       `json:"line,omitempty"`
	Runner        string    `json:"runner,omitempty"`
	Project       string    `json:"project,omitempty"` // the runner's name for a configuration, such as a browser
	Worker        string    `json:"worker,omitempty"`
	Status        Status    `json:"status"`
	RetryCount    int       `json:"retry_count"`
	StartedAt     time.Time `json:"started_at"`
	CompletedAt   time.Time `json:"completed_at,omitzero"`
	DurationMS    float64   `json:"duration_ms"`
	SetupMS       float64   `json:"setup_ms"` // hooks and fixtures
	TeardownMS    float64   `json:"teardown_ms"`
	Failure       *Failure  `json:"failure,omitempty"`
}

// Failure is why an attempt failed, and how the page stood then.
type Failure struct {
	Message    string `json:"message"`
	Assertion  string `json:"assertion"`
	Expected   string `json:"expected"`
	Actual     string `json:"actual"`
	StackTrace string `json:"stack_trace"`
	File       string `json:"file,omitempty"`
	Line       int    `json:"line,omitempty"`
	URL        string `json:"url,omitempty"`
	PageState  string `json:"page_state,omitempty"` // an outline of what the page showed
	// Screenshot is the path of an image that the store keeps, from the project root.
	Screenshot string `json:"screenshot,omitempty"`
}

// Timeline is an attempt with its events, in order of time.
type Timeline struct {
	Attempt
	Events []Event `json:"events"`
}

// NewID returns 32 hexadecimal digits, which is also the form of a W3C trace id.
func NewID() string {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	return hex.EncodeToString(id[:])
}
