package devtools

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

const mainTarget = "main"

// tabs follows the targets. Chrome calls both another tab and a frame from another site by its present address.
type tabs struct {
	places  map[string]place
	at      []string // each tab's address
	current int
	// ofTabs are the targets that get a step which only a tab can have.
	ofTabs map[string]bool
}

// A place is a tab, or with a frame a document in it.
type place struct {
	tab   int
	frame *element.Locator
}

func newTabs(steps []*step) tabs {
	t := tabs{places: map[string]place{mainTarget: {}}, at: []string{""}, ofTabs: map[string]bool{}}
	for _, s := range steps {
		t.ofTabs[s.target] = t.ofTabs[s.target] || slices.Contains([]string{"close", "navigate", "setViewport"}, s.kind)
	}
	return t
}

func hostOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Hostname()
	}
	return ""
}

// enter makes a step's tab the current one.
func (c *converter) enter(s *step) {
	if _, isKnown := c.places[s.target]; !isKnown {
		c.places[s.target] = c.newPlace(s)
	}
	c.current = c.places[s.target].tab
}

func (c *converter) newPlace(s *step) place {
	var opener *flow.Step
	for i := range slices.Backward(c.Flow.Steps) {
		if opener = &c.Flow.Steps[i]; opener.Action.Kind != flow.None && opener.Action.Kind != flow.Resize {
			break
		}
	}
	mayOpen := opener != nil && opener.Opens == 0 && (opener.Action.Kind == flow.Click || opener.Action.Kind == flow.Press)
	isSameHost := hostOf(s.target) == hostOf(c.at[c.current])
	address, _, _ := strings.Cut(c.address(s.target), "?")
	switch {
	case opener == nil, s.target == c.at[0]:
		return place{}
	case isSameHost && c.current > 0: // its script has changed the address
		return place{tab: c.current}
	case s.kind == "navigate" && !mayOpen:
	case !isSameHost && !c.ofTabs[s.target] && !mayOpen:
		c.warn(s, "step %d is at %s, which is taken for a frame: the recording does not say whether it is a frame or a tab", s.number, address)
		parsed, _ := url.Parse(address)
		start := cmp.Or(parsed, &url.URL{}).Host
		return place{c.current, &element.Locator{By: element.CSS, Value: "iframe[src*=" + jscode.String("//"+start) + "]", Visible: true, Nth: new(0)}}
	default:
		if opener.Opens = len(c.at); !isSameHost && !c.ofTabs[s.target] {
			c.warn(s, "step %d is at %s, which is taken for a new tab: the recording does not say whether it is a frame or a tab", s.number, address)
		}
	}
	c.at = append(c.at, s.target)
	return place{tab: len(c.at) - 1}
}

// arrive notes the address to which a step took its target.
func (t *tabs) arrive(s *step) {
	address, from := cmp.Or(s.arrival, s.url), t.places[s.target]
	if address == "" || len(s.frame) > 0 {
		return
	}
	if from.frame == nil {
		t.at[from.tab] = address
	}
	if s.target != mainTarget {
		t.places[address] = from
	}
}

// frames leads from a step's tab to its document.
func (t *tabs) frames(s *step) (frames []element.Locator) {
	if frame := t.places[s.target].frame; frame != nil {
		frames = append(frames, *frame)
	}
	for _, index := range s.frame {
		frames = append(frames, element.Locator{By: element.CSS, Value: "iframe, frame", Nth: &index})
	}
	return frames
}
