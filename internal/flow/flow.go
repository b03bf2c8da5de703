// Package flow is the model of a browser or API test: steps, each an action and the checks that hold
// after it. A format is a reader or a printer of flows. Readers decide; printers only spell.
package flow

import (
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// Flow is one test.
type Flow struct {
	ID          string // a scenario's id
	Name        string
	Description string
	SpecRef     string
	// Source is what it was read from: a slash path from the project root, or "recording NAME".
	Source string
	Tags   []Tag
	// Notes are for the reader of the test: what was left out, allowed or generalised.
	Notes []string

	// Origins are the servers that it addresses. The first is the base.
	Origins           []Origin
	Viewport          *Size
	StorageState      string // a file of cookies and storage to start from, absolute
	IgnoreHTTPSErrors bool
	Artifacts         Artifacts

	Datasets []Dataset
	// Rows run the test once each, with their fields as variables.
	Rows []Object

	Steps []Step
	// Console, if set, is checked once the last step is done.
	Console *Console
	// ActionsOnly means that the user asked for no checks. The test says so.
	ActionsOnly bool
	// CustomCode asks for the markers of a scenario's test, with a region for the user at the end of its body.
	CustomCode bool
}

// Tag labels a flow, such as module=inventory.
type Tag struct {
	Key    string
	Values []string
}

// Origin is a server. A test takes its address from Variable when that is set.
type Origin struct {
	Name     string // a scenario's system, or a name made from the host; may be empty for the base
	Variable string // BASE_URL for the base
	// URL has no slash at its end, and may have a path. Empty means that the variable, or for the base
	// the project's own configuration, must give it.
	URL string
}

// URL is an address at one of the flow's origins.
type URL struct {
	Origin int // an index into Flow.Origins
	// Path starts with a slash, and includes any query and fragment. If it starts with a reference
	// instead, the value may be a whole address.
	Path Text
}

// Size is in CSS pixels.
type Size struct{ Width, Height int }

// Artifacts say what the runner keeps: "on", "off", "on-failure", or empty for the project's setting.
type Artifacts struct{ Trace, Video, Screenshot string }

// Dataset is test data that only the running test can read: an export of the user's TypeScript module.
type Dataset struct {
	Name string // the export
	File string // absolute; empty if it was not found, and then a step that needs it fails
	// Record is the key under which a name is also looked for, when the top of the dataset lacks it.
	Record string
}

// Console is the rule for console lines and uncaught exceptions.
type Console struct {
	Errors   bool // fail on an error or an uncaught exception
	Warnings bool
	// Allowed are JavaScript regular expressions, for what the recording showed and what the user ignores.
	// They are tried on a line's text, on the address that it came from, and on "text (address)".
	Allowed []string
}

// Step is an action and what must follow from it.
type Step struct {
	Title string // may be empty
	// Group names a run of steps: a job of a suite, or what a mapping or an include stands for.
	Group string
	Pos   diag.Pos
	Notes []string
	// SignIn marks the first steps of a flow as the login that the rest relies on. A format that can keep a
	// session runs them apart, and any other like the rest.
	SignIn bool
	// Tab counts tabs from 0 in the order of their opening. Opens, unless 0, is the tab that the action opens.
	Tab, Opens int

	Action  Action
	Dialogs []Dialog // those that the action brings up, in order
	// Checks on traffic concern what happens from the start of the action; see Check.Earlier.
	Checks   []Check
	Captures []Capture // taken after the checks
	// Calls are the API requests that a browser action was seen to make, as steps that a format without
	// a browser can send in its place. Each has a Request action. Their captures are theirs alone.
	Calls []Step

	Timeout time.Duration // for the action; 0 is the runner's own
	Pause   time.Duration // a wait that the user asked for, after the action
}

// Dialog is an alert, confirm, prompt or beforeunload, and its answer.
type Dialog struct {
	Accept  bool
	Answer  *Text
	Message *Expect // nil leaves it unchecked
}

// CaptureSource is where a value is read.
type CaptureSource string

// The sources, each with the fields of Capture that it uses.
const (
	FromText      CaptureSource = "text"      // Target, trimmed
	FromValue     CaptureSource = "value"     // Target
	FromAttribute CaptureSource = "attribute" // Target, Key
	FromURL       CaptureSource = "url"
	FromField     CaptureSource = "field"  // Response, Field
	FromHeader    CaptureSource = "header" // Response, Key
	FromCookie    CaptureSource = "cookie" // Key
	FromBody      CaptureSource = "body"   // Response, as text
)

// Capture keeps a value as a variable. The test fails if there is none to keep.
type Capture struct {
	Variable string
	From     CaptureSource
	Target   *Target
	Response *RequestMatch // nil is the answer to the latest Request action
	Earlier  bool          // as in Check
	Field    FieldPath
	Key      string
	// Pattern, if set, is a JavaScript regular expression, and its first group is what is kept.
	Pattern string
}

// PrintOptions say where a printed flow will live.
type PrintOptions struct {
	Root string // the project root, absolute
	Path string // the file, absolute
}

// Printed is a flow in some format, without the header that regen adds.
type Printed struct {
	Text string
	// Warnings name each step or check that the format cannot express.
	Warnings []string
	// Steps and Checks count what the text holds.
	Steps, Checks int
	// Secrets are the environment variables that it must be given, sorted.
	Secrets []string
}

// Printer spells a flow in one format.
type Printer func(*Flow, PrintOptions) (*Printed, error)
