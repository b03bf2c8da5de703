package derive

import (
	"regexp"
	"strings"
)

// Options say which part of a recording becomes a test, and what the test checks.
type Options struct {
	TestName string // empty makes one from the actions
	Part     int    // from 1; 0 is the whole recording
	// HasSession means that the test is given a session, and need not repeat the login before its part.
	HasSession bool
	LastN      int // 0 keeps every action
	// URLFilter keeps the actions on pages whose address contains it. A * stands for any text.
	URLFilter  string
	Assertions Assertions
	// Reproduction lists the errors that were seen in the flow's notes.
	Reproduction bool
}

// Assertions say what a test checks. The JSON is public. Start from DefaultAssertions: the zero value checks nothing.
type Assertions struct {
	Network   NetworkAssertions   `json:"network"`
	Console   ConsoleAssertions   `json:"console"`
	DOM       DOMAssertions       `json:"dom"`
	WebSocket WebSocketAssertions `json:"websocket"`
}

// NetworkAssertions are about requests and their answers.
type NetworkAssertions struct {
	Enabled            bool     `json:"enabled"`
	StatusCodes        bool     `json:"status_codes"`
	ResponseShape      bool     `json:"response_shape"`
	ResponseShapeDepth int      `json:"response_shape_depth"` // levels of objects; lists and envelopes are none
	TimingBudgetMS     *int     `json:"timing_budget_ms"`
	ExcludeURLs        []string `json:"exclude_urls"` // each as Options.URLFilter
}

// ConsoleAssertions are about console lines and uncaught exceptions.
type ConsoleAssertions struct {
	Enabled        bool     `json:"enabled"`
	FailOnErrors   bool     `json:"fail_on_errors"`
	FailOnWarnings bool     `json:"fail_on_warnings"`
	IgnorePatterns []string `json:"ignore_patterns"` // JavaScript regular expressions
}

// DOMAssertions are about what the page shows.
type DOMAssertions struct {
	Enabled      bool `json:"enabled"`
	Visibility   bool `json:"visibility"`
	TextContent  bool `json:"text_content"`
	ElementCount bool `json:"element_count"`
}

// WebSocketAssertions are about sockets and their frames.
type WebSocketAssertions struct {
	Enabled             bool `json:"enabled"`
	ConnectionLifecycle bool `json:"connection_lifecycle"`
	MessageShape        bool `json:"message_shape"`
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
