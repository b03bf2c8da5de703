package flow

import (
	"time"

	"github.com/testwright/testwright/internal/element"
)

// Target is an element. The strings in its locators are Texts.
type Target = element.Target

// ActionKind is what a step does.
type ActionKind string

// The kinds of action, each with the fields of Action that it uses.
const (
	// None is a step that only checks or captures.
	None ActionKind = ""

	Navigate ActionKind = "navigate" // URL; in a tab that no step has opened, it opens that tab
	Back     ActionKind = "back"
	Forward  ActionKind = "forward"
	Reload   ActionKind = "reload"
	CloseTab ActionKind = "close_tab"
	Resize   ActionKind = "resize" // Size

	Click   ActionKind = "click"   // Target, Button, Clicks, Modifiers, Position
	Hover   ActionKind = "hover"   // Target
	Fill    ActionKind = "fill"    // Target, Value: replaces the content
	Type    ActionKind = "type"    // Target, Value: sends keys, after what is there
	Clear   ActionKind = "clear"   // Target
	Press   ActionKind = "press"   // Value as Playwright spells keys; Target, or nil for what has the focus
	Select  ActionKind = "select"  // Target, Options: each an option's value or its label
	Tick    ActionKind = "check"   // Target
	Untick  ActionKind = "uncheck" // Target
	Focus   ActionKind = "focus"   // Target
	Blur    ActionKind = "blur"    // Target
	Upload  ActionKind = "upload"  // Target, Files, Chooser
	Drag    ActionKind = "drag"    // Target, Position, To, ToPosition
	Scroll  ActionKind = "scroll"  // Target, into view
	SetForm ActionKind = "set"     // Target, Value: fills, selects or ticks, as the field's kind asks

	Sleep       ActionKind = "sleep"         // Duration
	WaitFor     ActionKind = "wait_for"      // Target, State
	WaitForLoad ActionKind = "wait_for_load" // State: load, domcontentloaded or networkidle
	Screenshot  ActionKind = "screenshot"    // Value is a file's path, or empty

	Send     ActionKind = "request"  // Request; it shares the browser's cookies
	RunQuery ActionKind = "query"    // Query
	RunCode  ActionKind = "code"     // Code
	Unmapped ActionKind = "unmapped" // Missing; the test fails here
)

// Action is what a step does.
type Action struct {
	Kind   ActionKind
	Target *Target
	Value  Text
	URL    URL

	Button     string // right or middle; empty is left
	Clicks     int    // 2 for a double click
	Modifiers  []string
	Position   *Point
	To         *Target
	ToPosition *Point
	Options    []Text
	Files      []File
	Chooser    bool   // Target opens the file dialog, and is not the input itself
	State      string // for WaitFor: visible, hidden, attached or detached
	Size       Size
	Duration   time.Duration

	Request *Request
	Query   *Query
	Code    *Code
	Missing *Missing
}

// Point is a place in an element, in CSS pixels from its top left corner.
type Point struct{ X, Y int }

// File is a file to upload: the one at Path, or else one that the test makes with this name and type.
type File struct {
	Path      Text // absolute, unless it starts with a reference
	Name      string
	MediaType string
}

// Pair is a header or a field of a form.
type Pair struct {
	Name  string
	Value Text
}

// Request is an HTTP request that the test sends itself. It has at most one kind of body.
type Request struct {
	Method  string
	URL     URL // references in the path are percent-encoded when they are put in
	Headers []Pair
	JSON    *Value
	Form    []Pair
	// Multipart sends Form, and Files by the names of their fields, as multipart/form-data.
	Multipart bool
	Files     []FilePart
	Raw       Text
	// NoRedirect takes a redirect as the answer.
	NoRedirect bool
}

// FilePart is a file in a multipart body.
type FilePart struct {
	Field string
	File  File
}

// Query is SQL for the PostgreSQL server that DATABASE_URL names. Values are always bound, as $1, $2...
type Query struct {
	SQL    string
	Params []Value
}

// Code is an action or a check in the user's own words, with what their mappings give for each format.
// A format whose part is nil treats it as Missing.
type Code struct {
	Name   string
	Params Object
	// Playwright and Postman are statements in which {{x}} stands for a parameter.
	Playwright, Postman *string
	// InPage, if set, is an expression that does what Playwright does. The player evaluates it until it is true.
	InPage string
	// Imports are the page objects that Playwright uses.
	Imports []PageObject
	// PostmanRequest and RestRequest are what an action sends. RestStatus, unless 0, is the status expected.
	PostmanRequest, RestRequest *Request
	RestStatus                  int
}

// PageObject is a class that is made with the page, and named as the class is but for a small first letter.
type PageObject struct {
	Class string
	File  string // absolute, without an extension
}

// Missing is an action or a check that cannot be carried out.
type Missing struct {
	Name   string
	Params Object
	Reason string // a sentence for the failure
}
