package derive

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

const site = "http://shop.test"

var began = time.Date(2026, 3, 14, 9, 31, 0, 0, time.UTC)

// A line is one event in the notation of testdata: "MILLISECONDS verb subject | key=value | flag".
type line struct {
	verb, subject string
	details       map[string]string
}

func (l line) has(flag string) bool { _, ok := l.details[flag]; return ok }

func (l line) number(key string, otherwise int) int {
	if n, err := strconv.Atoi(l.details[key]); err == nil {
		return n
	}
	return otherwise
}

// A notation reads a recording line by line.
type notation struct {
	timeline.Timeline
	options                 Options
	urls                    map[int]string
	action, request, socket string // the ids of the latest
}

func readRecording(t *testing.T, text string) (*timeline.Timeline, Options) {
	t.Helper()
	n := &notation{options: Options{Assertions: DefaultAssertions()}, urls: map[int]string{}}
	for raw := range strings.Lines(text) {
		parts := strings.Split(strings.TrimSpace(raw), " | ")
		first, rest, _ := strings.Cut(parts[0], " ")
		ms, err := strconv.Atoi(first)
		if err != nil {
			n.readOption(t, first, rest)
			continue
		}
		l := line{details: map[string]string{}}
		l.verb, l.subject, _ = strings.Cut(strings.TrimSpace(rest), " ")
		for _, part := range parts[1:] {
			key, value, _ := strings.Cut(part, "=")
			l.details[key] = strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace(value)
		}
		e := timeline.Event{
			Time: began.Add(time.Duration(ms) * time.Millisecond), ID: fmt.Sprint(len(n.Events)),
			Tab: l.number("tab", 0), DurationMS: float64(l.number("took", 0)),
		}
		n.readEvent(&e, l)
		n.Events = append(n.Events, e)
	}
	return &n.Timeline, n.options
}

func (n *notation) readOption(t *testing.T, name, value string) {
	var err error
	switch name {
	case "", "#", "list":
	case "last":
		n.options.LastN, err = strconv.Atoi(value)
	case "part":
		n.options.Part, err = strconv.Atoi(value)
	case "session":
		n.options.HasSession = true
	case "filter":
		n.options.URLFilter = value
	case "name":
		n.options.TestName = value
	case "reproduction":
		n.options.Reproduction = true
	case "assertions":
		n.options.Assertions, err = ParseAssertions([]byte(value), name)
	default:
		t.Fatalf("unknown option %q", name)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func absolute(url string) string {
	if strings.HasPrefix(url, "/") {
		return site + url
	}
	return url
}

func (n *notation) readEvent(e *timeline.Event, l line) {
	switch kind := timeline.ChangeKind(l.verb); {
	case l.verb == strings.ToUpper(l.verb):
		n.readRequest(e, l)
	case l.verb == "at":
		e.Type, e.URL, e.SameDocument = timeline.PageNavigated, absolute(l.subject), l.has("same")
		n.urls[e.Tab] = e.URL
	case l.verb == "load":
		e.Type, e.URL, e.Title = timeline.PageLoad, n.urls[e.Tab], l.subject
	case l.verb == "dialog":
		e.Type, e.Name, e.Message, e.Accepted, e.Answer = timeline.Dialog, l.subject, l.details["message"], !l.has("dismissed"), l.details["answer"]
	case l.verb == "download":
		e.Type, e.Name = timeline.Download, l.subject
	case l.verb == "popup":
		e.Type, e.Opener, e.URL = timeline.TabOpened, new(0), "about:blank"
	case l.verb == "error", l.verb == "warn":
		e.Type, e.Level, e.Message, e.URL = timeline.Console, strings.ToUpper(l.verb), l.subject, absolute(l.details["url"])
	case l.verb == "exception":
		e.Type, e.Message = timeline.PageError, l.subject
	case l.verb == "socket":
		e.Type, e.URL, n.socket = timeline.SocketOpened, "ws://shop.test"+l.subject, e.ID
	case l.verb == "sent", l.verb == "received", l.verb == "closed":
		e.Type, e.Parent, e.Payload = timeline.Type("websocket:"+l.verb), n.socket, &timeline.Body{Text: l.subject}
	case kind == timeline.Appeared, kind == timeline.Vanished, kind == timeline.TextChanged, kind == timeline.CountChanged,
		kind == timeline.StateChanged, kind == timeline.ValueChanged:
		target := readTarget(l.subject)
		e.Type, e.Parent, e.URL = timeline.PageChanged, n.action, n.urls[e.Tab]
		e.Changes = []timeline.Change{{
			Kind: kind, Target: *target, Text: cmp.Or(l.details["text"], labelOf(target)), Count: l.number("count", 0),
			Before: l.details["before"],
			Live:   l.has("live"), Restless: l.has("restless"),
		}}
	default:
		n.readAction(e, l)
	}
}

func (n *notation) readAction(e *timeline.Event, l line) {
	a := &timeline.Action{Kind: timeline.ActionKind(l.verb), Value: l.details["value"], Keystrokes: l.has("keys"), To: readTarget(l.details["to"])}
	if a.Kind == timeline.Navigate {
		a.Value = absolute(l.subject)
	} else {
		a.Target = readTarget(l.subject)
	}
	switch a.Kind {
	case timeline.Select:
		a.Options = []timeline.Option{{Label: l.details["label"], Value: a.Value}}
	case timeline.Upload:
		a.Files = []timeline.File{{Name: a.Value}}
	}
	e.Type, e.Action, e.URL, n.action = a.Kind.Type(), a, n.urls[e.Tab], e.ID
	if a.Kind == timeline.Navigate {
		n.urls[e.Tab] = a.Value
	}
}

func (n *notation) readRequest(e *timeline.Event, l line) {
	url, status, _ := strings.Cut(l.subject, " ")
	e.Type, e.Method, e.URL, e.DurationMS = timeline.Request, l.verb, absolute(url), float64(l.number("took", 20))
	e.Status, _ = strconv.Atoi(cmp.Or(status, "200"))
	e.Error = l.details["error"]
	e.HTTP = &timeline.HTTP{
		Resource: cmp.Or(l.details["as"], "fetch"), Timer: l.details["timer"], Initiator: l.details["by"], Worker: l.has("worker"),
		RequestHeaders: map[string]string{}, ResponseHeaders: map[string]string{},
	}
	for key, value := range l.details {
		switch {
		case key == "sent":
			e.HTTP.RequestBody = &timeline.Body{Text: value, Size: len(value), Truncated: l.has("cut")}
		case key == "body":
			e.HTTP.ResponseBody = &timeline.Body{Text: value, Size: len(value)}
		case key == "redirected":
			e.HTTP.RedirectedFrom = n.request
		case key[0] == '>':
			e.HTTP.RequestHeaders[key[1:]] = value
		case key[0] == '<':
			e.HTTP.ResponseHeaders[key[1:]] = value
		}
	}
	n.request = e.ID
}

// readTarget reads locators such as "button:Save", "text:Done" or "listitem~Milk >> button:Delete", with " or " between them.
func readTarget(text string) *element.Target {
	if text == "" {
		return nil
	}
	target := &element.Target{}
	for chain := range strings.SplitSeq(text, " or ") {
		var within *element.Locator
		for part := range strings.SplitSeq(chain, " >> ") {
			part, filter, _ := strings.Cut(part, "~")
			by, value, _ := strings.Cut(part, ":")
			l := element.Locator{By: element.Strategy(by), Value: value, HasText: filter, Within: within}
			if !strings.Contains("text label css testid", by) {
				l.By, l.Value, l.Name = element.Role, by, value
			}
			within = &l
		}
		target.Locators = append(target.Locators, *within)
	}
	return target
}
