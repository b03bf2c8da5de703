package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

// A budget is in bytes of JSON: for all events, and for one text.
type budget struct{ events, text int }

var (
	oneTimeline  = budget{events: 40_000, text: 2000}
	oneOfSeveral = budget{events: 6000, text: 700}
)

// A briefTimeline has the fields of `show --json`, cut to fit a model's context.
type briefTimeline struct {
	timeline.Attempt
	// The schema of an event would be as long as many answers, and a locator's refers to itself.
	Events    []any  `json:"events" jsonschema:"In order of time. Each has timestamp and type, and the fields of its type. Long texts end in …"`
	Omitted   int    `json:"omitted_events,omitempty" jsonschema:"How many of the least telling events were left out."`
	Reproduce string `json:"reproduce,omitempty" jsonschema:"The backend logged a crash. This command, or generate_unit_tests with from_trace, writes the unit test that reproduces it."`
}

func (b *briefTimeline) warnings() []string {
	if b.Omitted == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%d of the least telling events were left out; filter to see them, or write all to a file with "+
		"generate_test_report in the json format", b.Omitted)}
}

// worth ranks what to keep: what went wrong, what was done, what it caused, and last the routine.
func worth(e *timeline.Event) int {
	switch {
	case e.Type == timeline.AssertionFailed:
		return 4
	case e.IsFault() || e.Error != "":
		return 3
	case e.Type.IsAction() || e.Type == timeline.PageNavigated || e.Type == timeline.Custom:
		return 2
	case e.HTTP != nil && slices.Contains([]string{"script", "stylesheet", "image", "font", "media"}, e.HTTP.Resource),
		e.Type == timeline.AssertionPassed, e.Category == "fixture", e.Level == "DEBUG":
		return 0
	}
	return 1
}

// abridge keeps the most telling events, and among equals the latest.
func abridge(t *timeline.Timeline, room budget) briefTimeline {
	order := make([]int, len(t.Events))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(worth(&t.Events[b])-worth(&t.Events[a]), b-a) })
	kept := make([]any, len(t.Events))
	for _, i := range order {
		encoded, err := encode(shortEvent(t.Events[i], room.text))
		if err != nil || len(encoded) > room.events {
			continue
		}
		kept[i] = encoded
		const smallest = 100
		if room.events -= len(encoded); room.events < smallest {
			break
		}
	}
	brief := briefTimeline{Attempt: t.Attempt, Events: slices.DeleteFunc(kept, func(e any) bool { return e == nil })}
	brief.Omitted, brief.Reproduce = len(t.Events)-len(brief.Events), app.UnitCommandFor(t)
	clip(room.text, &brief.TestName, &brief.SuiteName)
	if t.Failure != nil {
		f := *t.Failure
		clip(room.text, &f.Message, &f.Assertion, &f.Expected, &f.Actual, &f.StackTrace, &f.URL, &f.PageState)
		brief.Failure = &f
	}
	return brief
}

func clip(most int, texts ...*string) {
	for _, text := range texts {
		*text = timeline.Clip(*text, most)
	}
}

// shortEvent drops headers, fingerprints and all locators but the best, and spends text on what went wrong.
func shortEvent(e timeline.Event, most int) timeline.Event {
	if worth(&e) < 3 {
		most = min(most, 300)
	}
	clip(most, &e.Name, &e.Message, &e.Error, &e.StackTrace, &e.Assertion, &e.Expected, &e.Actual, &e.URL, &e.Title)
	e.TraceID, e.Payload = "", shortBody(e.Payload, most)
	if len(e.Data) > most {
		e.Data = json.RawMessage(mustEncode(timeline.Clip(string(e.Data), most)))
	}
	if h := e.HTTP; h != nil {
		e.HTTP = &timeline.HTTP{Resource: h.Resource, RequestBody: shortBody(h.RequestBody, most), ResponseBody: shortBody(h.ResponseBody, most)}
	}
	if e.Action != nil {
		action := *e.Action
		clip(most, &action.Value)
		action.Target, action.To = shortTarget(action.Target), shortTarget(action.To)
		e.Action = &action
	}
	const mostChanges = 10
	e.Changes = slices.Clone(e.Changes[:min(len(e.Changes), mostChanges)])
	for i := range e.Changes {
		c := &e.Changes[i]
		clip(most, &c.Text, &c.Before)
		c.Target = *shortTarget(&c.Target)
	}
	return e
}

func shortBody(b *timeline.Body, most int) *timeline.Body {
	if b == nil {
		return nil
	}
	short := *b
	clip(most, &short.Text)
	short.Truncated = b.Truncated || short.Text != b.Text
	return &short
}

func shortTarget(t *element.Target) *element.Target {
	if t == nil {
		return nil
	}
	return &element.Target{Frames: t.Frames, Locators: t.Locators[:min(1, len(t.Locators))]}
}
