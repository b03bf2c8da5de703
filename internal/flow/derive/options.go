package derive

import (
	"regexp"
	"strings"
)

// Options say which part of a recording becomes a test, and what the test checks.
type Options struct {
	TestName string // empty makes one from the actions
	LastN    int    // 0 keeps every action
	// URLFilter keeps the actions on pages whose address contains it. A * stands for any text.
	URLFilter  string
	Assertions Assertions
	// Reproduction lists the errors that were seen in the flow's notes.
	Reproduction bool
}

// Assertions say what a test checks. The JSON is public. Start from DefaultAssertions: the zero value checks nothing.
type Assertions struct {
	Network   NetworkAssertions   `json:"network,omitzero"`
	Console   ConsoleAssertions   `json:"console,omitzero"`
	DOM       DOMAssertions       `json:"dom,omitzero"`
	WebSocket WebSocketAssertions `json:"websocket,omitzero"`
}

// NetworkAssertions are about requests and their answers.
type NetworkAssertions struct {
	Enabled            bool     `json:"enabled,omitempty" jsonschema:"check that each request is made (default true)"`
	StatusCodes        bool     `json:"status_codes,omitempty" jsonschema:"check its status (default true)"`
	ResponseShape      bool     `json:"response_shape,omitempty" jsonschema:"check the keys and types of its JSON (default true)"`
	ResponseShapeDepth int      `json:"response_shape_depth,omitempty" jsonschema:"levels of objects to check; lists and envelopes do not count (default 1)"`
	TimingBudgetMS     *int     `json:"timing_budget_ms,omitempty" jsonschema:"fail when an answer takes longer (default none)"`
	ExcludeURLs        []string `json:"exclude_urls,omitempty" jsonschema:"leave out addresses that contain one of these; * is any text (default analytics, tracking)"`
}

// ConsoleAssertions are about console lines and uncaught exceptions.
type ConsoleAssertions struct {
	Enabled        bool     `json:"enabled,omitempty" jsonschema:"watch the console (default true)"`
	FailOnErrors   bool     `json:"fail_on_errors,omitempty" jsonschema:"fail on a new error or uncaught exception (default true)"`
	FailOnWarnings bool     `json:"fail_on_warnings,omitempty" jsonschema:"fail on a new warning (default false)"`
	IgnorePatterns []string `json:"ignore_patterns,omitempty" jsonschema:"regular expressions for lines to allow"`
}

// DOMAssertions are about what the page shows.
type DOMAssertions struct {
	Enabled      bool `json:"enabled,omitempty" jsonschema:"check the page and its address (default true)"`
	Visibility   bool `json:"visibility,omitempty" jsonschema:"check what appeared or went away (default true)"`
	TextContent  bool `json:"text_content,omitempty" jsonschema:"check text and values that changed (default true)"`
	ElementCount bool `json:"element_count,omitempty" jsonschema:"check the length of lists that changed (default false)"`
}

// WebSocketAssertions are about sockets and their frames.
type WebSocketAssertions struct {
	Enabled             bool `json:"enabled,omitempty" jsonschema:"check WebSockets (default true)"`
	ConnectionLifecycle bool `json:"connection_lifecycle,omitempty" jsonschema:"check that they open and close (default true)"`
	MessageShape        bool `json:"message_shape,omitempty" jsonschema:"check the kind, keys and types of frames (default true)"`
}

// DefaultAssertions returns what a test checks unless the user says otherwise.
func DefaultAssertions() Assertions {
	return Assertions{
		Network: NetworkAssertions{
			Enabled: true, StatusCodes: true, ResponseShape: true, ResponseShapeDepth: 1,
			ExcludeURLs: []string{"analytics", "tracking"},
		},
		Console:   ConsoleAssertions{Enabled: true, FailOnErrors: true},
		DOM:       DOMAssertions{Enabled: true, Visibility: true, TextContent: true},
		WebSocket: WebSocketAssertions{Enabled: true, ConnectionLifecycle: true, MessageShape: true},
	}
}

// A urlFilter is what the user wrote to pick addresses: a part of one, in which * is any text.
type urlFilter struct{ *regexp.Regexp }

func newURLFilter(pattern string) urlFilter {
	return urlFilter{regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*"))}
}
