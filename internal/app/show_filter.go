package app

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/timeline"
)

// EventGroups are the values of --include.
var EventGroups = []string{"network", "console", "backend-logs", "assertions", "timings", "actions", "page", "websocket", "custom"}

// groupsOfFamily is by the part of a type before its colon.
var groupsOfFamily = map[string][]string{
	"network": {"network"}, "websocket": {"network", "websocket"}, "console": {"console"}, "backend": {"backend-logs"},
	"assertion": {"assertions"}, "test": {"timings"}, "step": {"timings"}, "user": {"actions"}, "page": {"page"}, "tab": {"page"},
	"custom": {"custom"},
}

func groupsOf(e *timeline.Event) []string {
	if e.Type == timeline.PageError {
		return []string{"console", "page"}
	}
	family, _, _ := strings.Cut(string(e.Type), ":")
	return groupsOfFamily[family]
}

// EventFilter picks events of a timeline. Its zero value keeps all.
type EventFilter struct {
	Include []string
	// Part keeps the events from the start of that part of a recording to the start of the next.
	Part int
	// LastNActions keeps the events from that action on, counted from the end.
	LastNActions int
	// URLFilter keeps what happened on a page whose address contains it, and requests to such an address.
	// A * stands for any text.
	URLFilter string
}

func (f EventFilter) check() error {
	for _, group := range f.Include {
		if !slices.Contains(EventGroups, group) {
			return diag.New("cannot include %q; the nearest known kind is %q", group, diag.Nearest(group, EventGroups)).
				Hint("the kinds are %s", strings.Join(EventGroups, ", "))
		}
	}
	return nil
}

// unused is the warnings for when there is no timeline to filter.
func (f EventFilter) unused() []string {
	if len(f.Include) == 0 && f.Part == 0 && f.LastNActions == 0 && f.URLFilter == "" {
		return []string{}
	}
	return []string{"events are filtered only in one timeline; give a trace id or a recording"}
}

func (f EventFilter) apply(events []timeline.Event, parts []Part) ([]timeline.Event, error) {
	if f.Part != 0 {
		part, err := derive.FindPart(parts, f.Part)
		if err != nil {
			return nil, err
		}
		events = slices.DeleteFunc(events, func(e timeline.Event) bool {
			return f.Part > 1 && e.Time.Before(part.StartedAt) || f.Part < len(parts) && !e.Time.Before(parts[f.Part].StartedAt)
		})
	}
	if f.URLFilter != "" {
		if events = atAddress(events, f.URLFilter); len(events) == 0 {
			return nil, diag.New("nothing happened at an address that matches %q", f.URLFilter).
				Hint("give a part of the address, in which * is any text")
		}
	}
	for i, left := len(events)-1, f.LastNActions; i >= 0 && left > 0; i-- {
		if events[i].Type.IsAction() {
			if left--; left == 0 {
				events = events[i:]
			}
		}
	}
	if len(f.Include) == 0 {
		return events, nil
	}
	return slices.DeleteFunc(events, func(e timeline.Event) bool {
		return !slices.ContainsFunc(groupsOf(&e), func(group string) bool { return slices.Contains(f.Include, group) })
	}), nil
}

func atAddress(events []timeline.Event, pattern string) []timeline.Event {
	filter := regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "")), `\*`, ".*"))
	pages := map[int]string{}
	return slices.DeleteFunc(events, func(e timeline.Event) bool {
		if e.Action != nil && e.Action.Kind == timeline.Navigate {
			e.URL = e.Action.Value
		}
		if e.URL != "" && (e.Type.IsAction() || e.Type == timeline.PageNavigated || e.Type == timeline.PageLoad || e.Type == timeline.TabOpened) {
			pages[e.Tab] = e.URL
		}
		return !filter.MatchString(pages[e.Tab]) && (e.URL == "" || !filter.MatchString(e.URL))
	})
}
