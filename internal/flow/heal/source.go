// Package heal runs a test, repairs the selectors that a harmless change broke, and proves the repair by
// running it again. Package choose holds the rules; docs/healing.md states them.
package heal

import (
	"context"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

// Source is a test as it is written, which can be written again with repairs.
type Source interface {
	Flow() *flow.Flow
	// Text is the test's own file.
	Text() string
	// Place says where a target of the flow is written, and how. It fails if that cannot be repaired.
	Place(target *flow.Target, at diag.Pos) (pos diag.Pos, written string, err error)
	// Spell writes a locator as this kind of file does.
	Spell(element.Locator) string
	// Repaired returns the source with the repairs, read afresh. It writes nothing.
	Repaired(ctx context.Context, repairs []Repair) (Source, error)
	// Changes are the files that differ from the disk.
	Changes() []Change
}

// Repair gives a target another first locator, or else more time to appear.
type Repair struct {
	Target  *flow.Target
	At      diag.Pos
	Tab     int
	Locator *element.Locator
	Wait    time.Duration
}

// Change is a file before and after its repairs.
type Change struct {
	Path          string // absolute
	Before, After string
}

// Journal takes the timelines. The store's writer is one.
type Journal interface {
	Attempt(timeline.Attempt)
	Add(traceID string, e timeline.Event)
	Screenshot(traceID string, png []byte) (string, error)
	Redact(text string) string
}

// Doubt is a broken step that the rules alone could not settle.
type Doubt struct {
	Step     string // the step or check in words
	Group    string // the job that it belongs to
	Selector string
	Failure  string
	URL      string
	// Was describes the element as it used to be, if that is known.
	Was string
	// Options are the elements that the rules allow.
	Options []element.Fingerprint
	// Earlier are the repairs that have been tried in this test.
	Earlier []Heal
}

// Advisor picks one of a doubt's options, or -1. A language model is one.
type Advisor func(ctx context.Context, doubt Doubt) (option int, reason string, err error)

// Options say how to run a test.
type Options struct {
	Browser *play.Browser
	Run     play.Run // Emit and Row are set for each attempt
	Journal Journal
	RunID   string
	// Attempts is the most runs, the first included. With 1 nothing is healed.
	Attempts int
	// Memory is what the last passing run saw; it may be empty. Learn asks for it to be brought up to date.
	Memory *Memory
	Learn  bool
	// Reset, if set, is called before each run.
	Reset   func(context.Context) error
	Advisor Advisor
}

// The verdicts.
const (
	Passed = "passed"
	Healed = "healed"
	Failed = "failed"
)

// Result is what became of a test.
type Result struct {
	Status   string
	Attempts []*Attempt
	Heals    []Heal
	// Source has the repairs, and Memory is the new memory if it differs. Neither is set for a failure.
	Source   Source
	Memory   *Memory
	Warnings []string
}

// Heal is a repair as it is reported.
type Heal struct {
	File       string  `json:"file"`
	Line       int     `json:"line"`
	From       string  `json:"from"`
	To         string  `json:"to"`
	Confidence float64 `json:"confidence"`
	Reason     string  `json:"reason"`
}

// Attempt is one run of a test, with all its data rows.
type Attempt struct {
	TraceID string
	Source  Source // as it was run
	// Failure is the first. If there are Heals, the run went on past it, and Stopped is what ended it, if anything did.
	Failure, Stopped *Failure
	Heals            []Heal
	repairs          []Repair
	memory           *Memory
}

// Failure is a step that failed, and all that could be seen then.
type Failure struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Kind     string `json:"kind" jsonschema:"selector, timeout, assertion or application."`
	Message  string `json:"message"`
	Step     string `json:"step"`
	Row      int    `json:"row,omitempty"` // of the test data, from 1
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
	URL      string `json:"url,omitempty"`
	// NotHealed says why no repair was made, when one was looked for.
	NotHealed  string      `json:"not_healed,omitempty"`
	Candidates []Candidate `json:"candidates,omitempty" jsonschema:"The elements most like the one that was not found."`
	Selectors  []string    `json:"available_selectors,omitempty" jsonschema:"Selectors for the controls and messages on the page."`
	Requests   []string    `json:"failed_requests,omitempty"`
	Errors     []string    `json:"errors,omitempty" jsonschema:"Console errors and uncaught exceptions before the failure."`
	// Screenshot and HTML are paths, set by whoever saves PNG and Markup.
	Screenshot string `json:"screenshot,omitempty"`
	HTML       string `json:"html,omitempty"`
	PNG        []byte `json:"-"`
	Markup     string `json:"-"`
}

// Candidate is an element that a broken selector may have meant.
type Candidate struct {
	Selector   string  `json:"selector"`
	Element    string  `json:"element"`
	Confidence float64 `json:"confidence"`
	Note       string  `json:"note,omitempty"`
}

// A use is one mention of a target in a flow.
type use struct {
	target  *flow.Target
	at      diag.Pos
	tab     int
	words   string // the step or check, for people
	group   string
	key     string // in the memory
	purpose choose.Purpose
	// fixed says why it is never healed, if so.
	fixed   string
	timeout *time.Duration
}
