package devtools

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// A step has the members of every type of step.
type step struct {
	pos     diag.Pos
	number  int // from 1
	kind    string
	timeout time.Duration
	target  string // "main", or the address of a tab or of a frame from another site
	frame   []int
	// selectors are rivals for one element. Each is a chain, from an ancestor or a shadow host down.
	selectors [][]string
	// arrival and title are those of the navigation that it asserts.
	arrival, title string
	otherEvents    []string

	url, value, key, button, expression, name, operator string
	x, y, width, height, count                          int
	download, upload, latency, duration                 float64
	visible                                             *bool
	isTouch                                             bool
	attributes, properties                              []tree.Pair
}

// required lists what a type of step cannot do without.
var required = map[string][]string{
	"change": {"selectors", "value"}, "click": {"selectors"}, "doubleClick": {"selectors"}, "hover": {"selectors"},
	"keyDown": {"key"}, "keyUp": {"key"}, "navigate": {"url"}, "setViewport": {"width", "height"}, "customStep": {"name"},
	"waitForElement": {"selectors"}, "waitForExpression": {"expression"}, "emulateNetworkConditions": {"download", "upload", "latency"},
}

// A decoder keeps the first fault. Its messages quote no value, which may be a password.
type decoder struct{ err error }

func (d *decoder) fail(n *tree.Node, format string, args ...any) {
	if d.err == nil {
		d.err = diag.At(n.Pos(), format, args...)
	}
}

// is reports whether a value is there and of the kind. what names it.
func (d *decoder) is(n *tree.Node, kind tree.Kind, what string) bool {
	if n != nil && n.Kind != kind && n.Kind != tree.Null {
		d.fail(n, "%s must be %s, and is %s", what, kind, n.Kind)
	}
	return n != nil && n.Kind == kind
}

func (d *decoder) member(n *tree.Node, key string, kind tree.Kind) *tree.Node {
	if value := n.Get(key); d.is(value, kind, strconv.Quote(key)) {
		return value
	}
	return &tree.Node{}
}

func (d *decoder) text(n *tree.Node, key string) string { return d.member(n, key, tree.String).Text }

func (d *decoder) number(n *tree.Node, key string) float64 {
	const largest = 1 << 30
	number, _ := strconv.ParseFloat(d.member(n, key, tree.Number).Text, 64) // a missing one is 0
	return max(-largest, min(number, largest))
}

func (d *decoder) whole(n *tree.Node, key string) int { return int(math.Round(d.number(n, key))) }

func (d *decoder) timeout(n *tree.Node) time.Duration {
	return time.Duration(max(d.whole(n, "timeout"), 0)) * time.Millisecond
}

func (d *decoder) step(n *tree.Node, number int) *step {
	s := &step{pos: n.Pos(), number: number}
	d.is(n, tree.Map, "a step")
	if s.kind = d.text(n, "type"); s.kind == "" {
		d.fail(n, `step %d has no "type"`, number)
	}
	if _, isKnown := converters[s.kind]; !isKnown {
		return s
	}
	for _, key := range required[s.kind] {
		if value := n.Get(key); value == nil || value.Kind == tree.Null || value.Kind == tree.List && len(value.Items) == 0 {
			d.fail(n, "step %d, a %s, has no %q", number, s.kind, key)
		}
	}
	s.timeout, s.target = d.timeout(n), cmp.Or(d.text(n, "target"), mainTarget)
	s.url, s.value, s.key, s.button = d.text(n, "url"), d.text(n, "value"), d.text(n, "key"), d.text(n, "button")
	s.expression, s.name, s.operator = d.text(n, "expression"), d.text(n, "name"), cmp.Or(d.text(n, "operator"), ">=")
	s.x, s.y = d.whole(n, "x")+d.whole(n, "offsetX"), d.whole(n, "y")+d.whole(n, "offsetY")
	s.width, s.height, s.duration = d.whole(n, "width"), d.whole(n, "height"), d.number(n, "duration")
	s.download, s.upload, s.latency = d.number(n, "download"), d.number(n, "upload"), d.number(n, "latency")
	s.attributes, s.properties = d.member(n, "attributes", tree.Map).Pairs, d.member(n, "properties", tree.Map).Pairs
	s.isTouch = d.member(n, "isMobile", tree.Bool).Text == "true" || d.member(n, "hasTouch", tree.Bool).Text == "true"
	if visible := d.member(n, "visible", tree.Bool).Text; visible != "" {
		s.visible = new(visible == "true")
	}
	if s.count = 1; n.Get("count") != nil {
		s.count = d.whole(n, "count")
	}
	switch {
	case s.count < 0:
		d.fail(n.Get("count"), `"count" cannot be negative`)
	case !slices.Contains([]string{">=", "==", "<="}, s.operator):
		d.fail(n.Get("operator"), `"operator" must be >=, == or <=`)
	case s.kind == "setViewport" && (s.width <= 0 || s.height <= 0):
		d.fail(n, "step %d, a setViewport, needs a width and a height above 0", number)
	}
	d.readPlace(n, s)
	d.readEvents(n, s)
	return s
}

func (d *decoder) readPlace(n *tree.Node, s *step) {
	for _, item := range d.member(n, "frame", tree.List).Items {
		index, err := strconv.Atoi(item.Text)
		if item.Kind != tree.Number || err != nil || index < 0 {
			d.fail(item, "a frame is given by its number, from 0")
		}
		s.frame = append(s.frame, index)
	}
	for _, selector := range d.member(n, "selectors", tree.List).Items {
		parts := selector.Items
		if len(parts) == 0 {
			parts = []*tree.Node{selector}
		}
		var chain []string
		for _, part := range parts {
			if part.Kind != tree.String || part.Text == "" {
				d.fail(part, "a selector must be text, or a list of texts, and not empty")
			}
			chain = append(chain, part.Text)
		}
		s.selectors = append(s.selectors, chain)
	}
}

func (d *decoder) readEvents(n *tree.Node, s *step) {
	for _, event := range d.member(n, "assertedEvents", tree.List).Items {
		d.is(event, tree.Map, "an asserted event")
		if kind := d.text(event, "type"); kind != "navigation" {
			s.otherEvents = append(s.otherEvents, kind)
			continue
		}
		s.arrival, s.title = d.text(event, "url"), d.text(event, "title")
	}
}
