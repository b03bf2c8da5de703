package runners

import (
	"bufio"
	"encoding/json"
	"errors"
	"net"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// A Site is a place in a test's source. Both numbers count from 1, and Column is in UTF-16 units.
type Site struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// A Link is one of the calls that built a locator.
type Link struct {
	Method string `json:"method"`
	// Action is the method that was really called, for a selector that was given as in page.click(selector).
	Action string `json:"action"`
	Site   Site   `json:"site"`
	// Values are by slot: "0" is the first argument, and "1.name" is an option in the second.
	Values map[string]Value `json:"values"`
}

// A Value is an argument as it was at run time.
type Value struct {
	Kind  string `json:"kind"` // string, pattern, locator or other
	Text  string `json:"text"` // a pattern has its slashes and flags
	Links []Link `json:"links"`
}

// A Step builds a locator: it is one of the use's own links with some values set, or else a new call.
type Step struct {
	Link   *int           `json:"link,omitempty"`
	Method string         `json:"method,omitempty"`
	Set    map[string]any `json:"set,omitempty"`
}

// A Use is an action or an assertion on a locator, which a Playwright worker is about to carry out.
type Use struct {
	TraceID string   `json:"trace_id"`
	TestID  string   `json:"test_id"`
	Spec    string   `json:"spec"`
	TestDir string   `json:"test_dir"`
	Test    []string `json:"test"` // its project, its groups and its title
	Node    string   `json:"node"` // the worker's executable
	// TestIDAttribute is the project's, if it has its own.
	TestIDAttribute string `json:"test_id_attribute"`
	URL             string `json:"url"`

	Method string `json:"method"` // for an assertion, Playwright's own name for it: to.have.text
	Site   Site   `json:"site"`
	Links  []Link `json:"links"`
	// Waits says that it waits for an element, Negated that it wants the opposite, and Strict that it refuses several.
	Waits   bool `json:"waits"`
	Negated bool `json:"negated"`
	Strict  bool `json:"strict"`
	// TimeoutMS is the call's limit and LeftMS what is left of the test's; 0 is none. OwnTimeout says that
	// the limit was given in the call.
	TimeoutMS  float64 `json:"timeout_ms"`
	LeftMS     float64 `json:"left_ms"`
	OwnTimeout bool    `json:"own_timeout"`
}

// A Conversation is a worker that waits at one use. It goes on when it has been told to Proceed.
type Conversation struct {
	Use
	// Troubles are the test's uncaught exceptions and server errors so far.
	Troubles []timeline.Event
	// Busy says that the page had requests open at the last Evaluate, and Closed that it is gone.
	Busy, Closed bool
	// Hold stops the test's clock from the next Evaluate on.
	Hold bool

	conn   net.Conn
	reader *bufio.Reader
}

type order struct {
	Do       string  `json:"do"` // evaluate, proceed or end
	Steps    []Step  `json:"steps,omitempty"`
	Script   string  `json:"script,omitempty"`
	Argument any     `json:"argument,omitempty"`
	Hold     bool    `json:"hold,omitempty"`
	WaitedMS float64 `json:"waited_ms,omitempty"`
}

type message struct {
	Token    string           `json:"token"`
	Use      Use              `json:"use"`
	Troubles []timeline.Event `json:"troubles"`
	Value    *string          `json:"value"`
	Busy     bool             `json:"busy"`
	Closed   bool             `json:"closed"`
	OK       bool             `json:"ok"`
}

func (c *Conversation) receive() (m message, err error) {
	line, err := c.reader.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &m)
	}
	if c.Closed = err != nil || m.Closed; err == nil {
		c.Troubles, c.Busy = m.Troubles, m.Busy
	}
	return m, err
}

func (c *Conversation) send(o order) {
	_ = json.NewEncoder(c.conn).Encode(o) // the next read reports a worker that has gone
}

// Evaluate calls a script in the page with the elements that some steps find now, and decodes the JSON that it returns.
func (c *Conversation) Evaluate(steps []Step, script string, argument, result any) error {
	c.send(order{Do: "evaluate", Steps: steps, Script: script, Argument: argument, Hold: c.Hold})
	m, err := c.receive()
	if err != nil {
		return err
	}
	if m.Value == nil {
		return errors.New("the page did not answer")
	}
	return json.Unmarshal([]byte(*m.Value), result)
}

// Proceed lets the call be made, on the locator that steps build if there are any, and reports whether it
// succeeded. waited is taken off its time limit.
func (c *Conversation) Proceed(steps []Step, waited time.Duration) bool {
	c.Hold = false
	c.send(order{Do: "proceed", Steps: steps, WaitedMS: timeline.Milliseconds(waited)})
	m, _ := c.receive()
	return m.OK
}
