package apitest

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

//go:embed helpers.ts
var helpers string

// NewLibrary reads a format's helpers, which must include env, and adds those that the formats share.
func NewLibrary(source string) *jstest.Library {
	return jstest.NewLibrary(source + helpers[strings.Index(helpers, "/**"):])
}

// Script spells a plan's requests and the JavaScript around them. Its checks call the same helpers as a
// Playwright test's, so the formats cannot disagree. They read the variables answer and saved.
type Script struct {
	*jstest.File
	Plan *Plan
	// Servers and Slots are the variables that the requests so far have needed.
	Servers []Server
	Slots   []Slot

	// captures has, by variable, where each captured value comes from.
	captures map[string]*flow.Capture
}

// Server is a variable that holds the address of an origin.
type Server struct {
	Name string
	// From lists the environment variables that can give it, and Default is the address without them.
	From    []string
	Default string
	origin  int
}

// Encoding is the form in which a value goes into a request.
type Encoding string

// The encodings, each as it ends a variable's name.
const (
	AsIs      Encoding = ""
	InURL     Encoding = "InUrl"
	InJSON    Encoding = "InJson" // inside a string
	AsJSON    Encoding = "AsJson" // with its own type
	AsAddress Encoding = "AsUrl"  // a whole address, or a path at Server
)

// Slot is a variable that holds a value in one encoding.
type Slot struct {
	Name   string
	Ref    flow.Part
	As     Encoding
	Server string
}

// NewScript plans a flow. No variable of its own gets one of the reserved names.
func NewScript(f *flow.Flow, format Format, library *jstest.Library, reserved ...string) (*Script, error) {
	planned := &flow.Flow{Source: f.Source} // the plan has no rows and no test data left
	reserved = append(reserved, "answer", "test", "request", "response")
	s := &Script{File: jstest.NewFile(planned, flow.PrintOptions{Path: "script.js"}, library, reserved...), captures: map[string]*flow.Capture{}}
	plan, err := NewPlan(f, format, s.Names)
	if err != nil {
		return nil, err
	}
	planned.Origins, s.Plan = f.Origins, plan
	for _, e := range plan.Exchanges() {
		for _, item := range e.After {
			if item.Capture != nil {
				s.captures[item.Capture.Variable] = item.Capture
			}
		}
	}
	return s, nil
}

func (s *Script) server(index int) string {
	if i := slices.IndexFunc(s.Servers, func(server Server) bool { return server.origin == index }); i >= 0 {
		return s.Servers[i].Name
	}
	origin := jstest.OriginOf(s.Flow, index)
	from := []string{origin.Variable}
	if index == 0 && from[0] != jstest.BaseVariable {
		from = append(from, jstest.BaseVariable)
	}
	name := s.Names.New(jscode.Identifier(from[0]))
	s.Servers = append(s.Servers, Server{Name: name, From: from, Default: encodeUnsafe(origin.URL), origin: index})
	return name
}

// isField reports whether a reference is to a value that need not be text.
func (s *Script) isField(ref flow.Part) bool {
	c := s.captures[ref.Text]
	return ref.Kind == flow.Var && c != nil && c.From == flow.FromField && c.Pattern == ""
}

// Placeholder returns the {{name}} of a slot, which it names on first use.
func (s *Script) Placeholder(slot Slot) string {
	for _, known := range s.Slots {
		if slot.Name = known.Name; slot == known {
			return "{{" + slot.Name + "}}"
		}
	}
	if slot.Name = slot.Ref.Text; slot.Ref.Kind == flow.Env {
		s.NeedsVariable(slot.Ref.Text)
		s.Names[slot.Ref.Text] = true
	}
	if slot.Ref.Kind == flow.Env || slot.As != AsIs {
		slot.Name = s.Names.New(jscode.Identifier(slot.Ref.Text) + string(slot.As))
	}
	s.Slots = append(s.Slots, slot)
	return "{{" + slot.Name + "}}"
}

// SlotValue spells what a slot holds, given how the script reads the variable of a server.
func (s *Script) SlotValue(slot Slot, server func(name string) string) string {
	ref := flow.Ref(slot.Ref.Kind, slot.Ref.Text)
	switch slot.As {
	case InURL:
		return jscode.Call("encodeURIComponent", s.Text(ref))
	case InJSON:
		return s.Call("inJson", s.Text(ref))
	case AsJSON:
		return s.Call("asJson", s.Value(ref))
	case AsAddress:
		return s.Call("withoutBraces", s.Call("addressAt", server(slot.Server), s.Text(ref)))
	}
	return s.Text(ref)
}

// Dialect is how a runner spells what the helpers do not.
type Dialect struct {
	Test string // the function that takes a title and a body
	// Status spells the check of a status.
	Status func(status int) string
	// Cookies is an expression for an object of the cookies that the runner holds.
	Cookies func() string
	// Kept, if set, writes what follows the keeping of a value.
	Kept func(variable string)
}

// Items writes the statements of a script.
func (s *Script) Items(items []Item, d Dialect) {
	for _, item := range items {
		switch {
		case item.Keep != "":
			s.Line("saved.%s = answer;", item.Keep)
		case item.Failure != nil && item.Failure.Unmapped != nil:
			s.Missing(item.Failure.What, item.Failure.Unmapped, func(string) { s.test(item, d) })
		default:
			s.test(item, d)
		}
	}
}

func (s *Script) test(item Item, d Dialect) {
	title := item.Title
	if item.Failure != nil {
		title = "not checked"
		if missing := item.Failure.Unmapped; missing != nil {
			title = "TODO: " + missing.Name
		}
	}
	s.Block(fmt.Sprintf("%s(%s, () => {", d.Test, jscode.String(title)), "});", func() {
		switch {
		case item.Status != 0:
			s.Line("%s;", d.Status(item.Status))
		case item.Check != nil:
			s.check(item, d)
		case item.Sent != nil:
			s.checkSent(item.Sent)
		case item.Capture != nil:
			s.capture(*item.Capture, d)
		case item.Script != nil:
			s.WriteCode(*item.Script.Postman, item.Script.Params)
		default:
			s.Line("%s;", s.Call("fail", jscode.String(item.Failure.Reason)))
		}
	})
}

func (s *Script) check(item Item, d Dialect) {
	switch c := item.Check; {
	case c.Kind == flow.Compare:
		s.Line("%s;", s.Compare(*c))
	case c.Kind == flow.Cookie:
		cookie := jscode.Member(d.Cookies(), c.Key)
		s.Line("%s;", s.Call("expectThat", jscode.String("the cookie "+c.Key), cookie, s.Relation(c.Expect, jstest.Textual)))
	case item.Answer != "":
		s.ExpectAnswer("saved."+item.Answer, c.Response)
	default:
		s.ExpectAnswer("answer", c.Response)
	}
}

func (s *Script) checkSent(c *SentCheck) {
	value := s.Value(c.In)
	if len(c.Field) > 0 {
		keys := make([]string, len(c.Field))
		for i, key := range c.Field {
			keys[i] = jscode.String(key)
		}
		value = s.Call("valueAt", value, jscode.Array(keys...))
	}
	s.Line("%s;", s.Call("expectThat", "'what was sent'", value, s.Relation(c.Expect, jstest.Loose)))
}

func (s *Script) capture(c flow.Capture, d Dialect) {
	if c.From == flow.FromCookie {
		s.Save(c, jscode.Member(d.Cookies(), c.Key))
	} else {
		s.Save(c, s.FromAnswer("answer", c))
	}
	if d.Kept != nil {
		d.Kept(c.Variable)
	}
}

// NeedsAnswer reports whether items look at more of a response than its status.
func NeedsAnswer(items []Item) bool {
	return slices.ContainsFunc(items, func(item Item) bool {
		return item.Keep != "" || item.Capture != nil && item.Capture.From != flow.FromCookie ||
			item.Check != nil && item.Check.Kind == flow.Response && item.Answer == ""
	})
}

// Milliseconds spells the delay before an exchange.
func (e *Exchange) Milliseconds() string { return strconv.FormatInt(e.Delay.Milliseconds(), 10) }

// Introduction returns the paragraphs for the top of the file, once all else has been written.
func (s *Script) Introduction(f *flow.Flow) []string {
	lines := []string{f.Description}
	if f.SpecRef != "" {
		lines = append(lines, "Specification: "+f.SpecRef)
	}
	if f.ActionsOnly {
		lines = append(lines, "Actions only: this repeats the requests and checks nothing.")
	}
	for _, server := range s.Servers {
		line := fmt.Sprintf("Set %s to the address of the server.", strings.Join(server.From, " or "))
		if server.Default != "" {
			line = fmt.Sprintf("Set %s for a server other than %s.", strings.Join(server.From, " or "), server.Default)
		}
		lines = append(lines, line)
	}
	if secrets := s.Variables(); len(secrets) > 0 {
		lines = append(lines, "Needs these variables: "+strings.Join(secrets, ", "))
	}
	lines = append(lines, f.Notes...)
	if left := s.Plan.LeftOut; len(left) > 0 {
		lines = append(lines, "Left out, for want of a browser:\n- "+strings.Join(left, "\n- "))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Result returns the printed text with what there is to say about it.
func (s *Script) Result(text string) *flow.Printed {
	printed := s.Printed()
	for _, server := range s.Servers {
		if server.Default == "" {
			printed.Secrets = append(printed.Secrets, server.From[0])
		}
	}
	slices.Sort(printed.Secrets)
	return &flow.Printed{
		Text: text, Warnings: append(s.Plan.Warnings, printed.Warnings...), Secrets: slices.Compact(printed.Secrets),
		Steps: s.Plan.Steps, Checks: s.Plan.Checks,
	}
}
