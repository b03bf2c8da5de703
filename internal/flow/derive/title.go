package derive

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

const labelLength, nameLength = 40, 70

var verbs = map[flow.ActionKind]string{
	flow.Back: "Go back", flow.Forward: "Go forward", flow.Reload: "Reload", flow.CloseTab: "Close the tab",
	flow.Click: "Click", flow.Hover: "Hover over", flow.Fill: "Fill in", flow.Type: "Type into", flow.Tick: "Check",
	flow.Untick: "Uncheck", flow.Upload: "Upload to", flow.Unmapped: "Repeat an action",
}

// title never holds what was typed, which the step itself shows and which may be private.
func (r resolver) title(action flow.Action) string {
	recorded := r.user.Action
	verb, subject := verbs[action.Kind], r.describe(recorded.Target)
	switch {
	case action.Kind == flow.Navigate && recorded.Kind == timeline.Navigate:
		return r.openTitle(parseAddress(recorded.Value))
	case action.Kind == flow.Navigate:
		return r.openTitle(parseAddress(r.user.finalURL()))
	case action.Kind == flow.Press && subject != "":
		verb = "Press " + recorded.Value + " in"
	case action.Kind == flow.Press:
		verb = "Press " + recorded.Value
	case action.Kind == flow.Select && len(recorded.Options) == 1:
		verb = `Choose "` + r.label(recorded.Options[0].Label) + `" in`
	case action.Kind == flow.Select:
		verb = "Choose in"
	case action.Kind == flow.Upload && len(recorded.Files) == 1:
		return "Upload " + recorded.Files[0].Name
	case action.Kind == flow.Drag:
		return "Drag " + subject + " to " + r.describe(recorded.To)
	case action.Kind == flow.Fill && action.Value == "":
		verb = "Clear"
	case action.Clicks == 2:
		verb = "Double-click"
	case action.Button == "right":
		verb = "Right-click"
	}
	return strings.TrimSpace(verb + " " + subject)
}

func (r resolver) openTitle(a address) string {
	if a.path == "/" && a.fragment == "" {
		return "Open the home page"
	}
	return "Open " + r.pagePattern(a, false)
}

func (r resolver) label(text string) string {
	whole := r.phrase(text).String()
	if short := clip(whole, labelLength); short != whole {
		return strings.TrimRight(short, " …") + "…"
	}
	return strings.TrimRight(whole, ":* ")
}

func (r resolver) describe(t *element.Target) string {
	if t == nil {
		return ""
	}
	label, subject := r.label(labelOf(t)), "the "+cmp.Or(roleOf(t), "element")
	if strings.Trim(label, "… ") != "" {
		subject = `"` + label + `"`
	}
	if len(t.Locators) > 0 && t.Locators[0].Within != nil {
		if item := r.label(t.Locators[0].Within.HasText); letters(item) > 0 && !strings.Contains(label, item) {
			return subject + ` in "` + item + `"`
		}
	}
	return subject
}

// testName names the page, and the controls with which the user changed something.
func (d *deriver) testName(kept []*moment) string {
	if name := strings.TrimSpace(d.TestName); name != "" {
		return name
	}
	deeds := d.deeds(kept, (*moment).wrote)
	if len(deeds) == 0 {
		deeds = d.deeds(kept, func(m *moment) bool { return m.Action.Kind == timeline.Click })
	}
	name, separator := d.pageName(kept[0]), ": "
	for _, deed := range deeds[:min(len(deeds), 3)] {
		if separator == ": " || len(name)+len(deed) < nameLength {
			name, separator = name+separator+strings.ToLower(deed), ", "
		}
	}
	if separator == ": " {
		return name + " opens"
	}
	return name
}

func (d *deriver) deeds(kept []*moment, counts func(*moment) bool) []string {
	var deeds []string
	for _, m := range kept {
		label := strings.Trim(resolver{deriver: d, user: m}.label(labelOf(m.Action.Target)), " …")
		if m.Action.Kind == timeline.Press && m.previous != nil && redact.Contains(m.previous.Action.Value) {
			label = "sign in"
		}
		if counts(m) && m.Action.Kind != timeline.Input && letters(label) > 0 && !slices.Contains(deeds, label) {
			if deeds = append(deeds, label); len(deeds) == 3 {
				break
			}
		}
	}
	return deeds
}

// pageName is the application's name in the title of the first page, or else that page's address.
func (d *deriver) pageName(first *moment) string {
	for i := range d.events {
		e := &d.events[i]
		if e.Title == "" || e.Time.Before(first.Time) || !parseAddress(e.URL).isPage() {
			continue
		}
		parts := strings.Split(strings.NewReplacer(" - ", " | ", " – ", " | ", " — ", " | ", " · ", " | ").Replace(e.Title), " | ")
		// A title is the application's name beside the page's, or beside a slogan. The name is seldom the longer.
		name := parts[len(parts)-1]
		if len(name) > 2*len(parts[0]) && len(strings.Fields(name)) > 3 {
			name = parts[0]
		}
		name, _, _ = strings.Cut(name, " (") // a count of unread things
		if name = (resolver{deriver: d, user: first}).label(name); letters(name) > 0 {
			return name
		}
	}
	a := parseAddress(first.pageURL())
	host, _, _ := strings.Cut(a.host(), ":")
	return cmp.Or(strings.Trim(d.values.pathPattern(a.path), "/"), host, "page")
}
