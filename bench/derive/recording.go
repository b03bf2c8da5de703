package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

const origin = "http://localhost:3000"

// A recording is of someone who adds one card after another to a board. It has two requests for each action.
type recording struct {
	events                   []timeline.Event
	now                      time.Time
	actions, requests, bytes int
}

func synthesise(actions int) *recording {
	r := &recording{now: time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)}
	r.add(timeline.Event{Type: timeline.SocketOpened, ID: "socket", URL: "ws://localhost:3000/ws"})
	for id := 1000; r.actions < actions; id++ {
		title := fmt.Sprint("Call supplier ", id-999)
		r.act(timeline.Action{Kind: timeline.Input, Target: named("textbox", "Title"), Value: title})
		r.request("GET", "/api/suggestions?q="+strings.ReplaceAll(title, " ", "+"), "", `["Call","Caller"]`, "timeout")
		r.request("GET", "/api/status", "", `{"online":3}`, "interval")

		click := r.act(timeline.Action{Kind: timeline.Click, Target: named("button", "Add card")})
		r.request("POST", "/api/boards/7/cards", fmt.Sprintf(`{"title":%q}`, title), card(id), "")
		r.add(timeline.Event{Type: timeline.FrameReceived, Parent: "socket", Payload: r.body(`{"type":"added","card":` + card(id) + `}`)})
		var page []string
		for i := range 20 {
			page = append(page, card(id-i))
		}
		r.request("GET", "/api/boards/7/cards", "", `{"cards":[`+strings.Join(page, ",")+`],"total":20}`, "")
		r.add(timeline.Event{Type: timeline.Console, Level: "INFO", Message: "drew the board"})
		r.add(timeline.Event{Type: timeline.PageChanged, Parent: click, URL: origin + "/boards/7", Changes: []timeline.Change{
			{Kind: timeline.Appeared, Target: *named("status", ""), Text: fmt.Sprintf("Card #%d added at %s", id, r.now.Format(time.TimeOnly)), Live: true},
			{Kind: timeline.Appeared, Target: *named("link", title), Text: title},
			{Kind: timeline.ValueChanged, Target: *named("textbox", "Title")},
		}})
	}
	return r
}

func card(id int) string {
	return fmt.Sprintf(`{"id":%d,"title":"Card %[1]d","done":false,"due":null,"tags":["work","soon"],"owner":{"id":3,"name":"member"},`+
		`"notes":"Ask about the delivery, and whether the price still holds.","created_at":"2026-01-05T10:00:00Z"}`, id)
}

func named(role, name string) *element.Target {
	return &element.Target{Locators: []element.Locator{{By: element.Role, Value: role, Name: name}, {By: element.CSS, Value: "main > div:nth-of-type(2)"}}}
}

func (r *recording) add(e timeline.Event) {
	r.now = r.now.Add(40 * time.Millisecond)
	e.Time = r.now
	r.events = append(r.events, e)
}

func (r *recording) act(a timeline.Action) (id string) {
	r.actions, r.now = r.actions+1, r.now.Add(2500*time.Millisecond)
	id = fmt.Sprint("action", r.actions)
	r.add(timeline.Event{Type: a.Kind.Type(), ID: id, URL: origin + "/boards/7", Action: &a})
	return id
}

func (r *recording) body(text string) *timeline.Body {
	if text == "" {
		return nil
	}
	r.bytes += len(text)
	return &timeline.Body{Text: text, Size: len(text), MediaType: "application/json"}
}

func (r *recording) request(method, path, sent, answer, timer string) {
	r.requests++
	r.add(timeline.Event{
		Type: timeline.Request, ID: fmt.Sprint("request", r.requests), Method: method, URL: origin + path, Status: 200, DurationMS: 25,
		HTTP: &timeline.HTTP{
			Resource: "fetch", Timer: timer, RequestBody: r.body(sent), ResponseBody: r.body(answer),
			RequestHeaders:  map[string]string{"accept": "*/*", "content-type": "application/json", "cookie": "session=3f9a1c0de77b4a52b1c8"},
			ResponseHeaders: map[string]string{"content-type": "application/json", "cache-control": "no-store"},
		},
	})
}
