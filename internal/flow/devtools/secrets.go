package devtools

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// fields are the elements that the recording types into.
type fields struct {
	// secrecy has each of their selectors, with the name that shows the field to be a secret's, or "".
	secrecy map[string]string
	// inSecret means that a secret's field has the focus.
	inSecret bool
}

// identities are the selectors that stay the same while the element's content changes.
func (s *step) identities() (keys []string) {
	for _, chain := range s.selectors {
		if kind, _ := splitSelector(chain[len(chain)-1]); kind != "text" {
			keys = append(keys, strings.Join(chain, "\x00"))
		}
	}
	return keys
}

// isSameElement asks for every selector to agree, since a single one may find another element on the next page.
func isSameElement(a, b *step) bool {
	first, second := a.identities(), b.identities()
	return len(first) > 0 && slices.Equal(first, second) && a.target == b.target && slices.Equal(a.frame, b.frame)
}

var quotedOrWord = lazyre.New(`[^#.\[\]=@"'():*]+`)

// secretName returns the one of a step's names for its field that says that it holds a secret, or "".
func (s *step) secretName() string {
	for _, chain := range s.selectors {
		var names []string
		switch kind, value := splitSelector(chain[len(chain)-1]); kind {
		case "aria":
			name, _ := parseARIA(value)
			names = []string{name}
		case "xpath":
			names = quotedOrWord.FindAllString(value[strings.LastIndexByte(value, '/')+1:], -1)
		case "css", "pierce":
			names = quotedOrWord.FindAllString(lastCompound(value), -1)
			// A field with no name of its own is called what its wrapper is.
			if len(names) == 1 && names[0] == "input" && s.accessibleName() == "" {
				names = quotedOrWord.FindAllString(value, -1)
			}
		}
		if i := slices.IndexFunc(names, redact.IsSecretField); i >= 0 {
			return names[i]
		}
	}
	return ""
}

// learnFields meets every secret before anything is converted, so that one is known where it stands earlier too.
func (c *converter) learnFields(steps []*step) {
	c.secrecy = map[string]string{}
	for _, s := range steps {
		if s.kind == "change" {
			for _, key := range s.identities() {
				c.secrecy[key] = s.secretName()
			}
		}
	}
	for _, s := range withoutTyping(steps) {
		if s.kind == "change" {
			c.entered(s)
		}
		c.address(s.url)
		c.address(s.arrival)
	}
}

// isField reports whether the recording types into a step's element.
func (c *converter) isField(s *step) bool {
	return s.kind == "change" || slices.ContainsFunc(s.identities(), func(key string) bool {
		_, found := c.secrecy[key]
		return found
	})
}

func (c *converter) focusOn(s *step) { c.inSecret = c.isField(s) && s.secretName() != "" }

// entered spells the value of a field.
func (c *converter) entered(s *step) flow.Text {
	action := &timeline.Action{Kind: timeline.Input, Value: s.value, Secret: s.secretName()}
	redacted := c.redactor.Event(timeline.Event{Action: action}).Action.Value
	if parts := redact.Split(redacted); len(parts) == 1 && parts[0].Secret {
		c.Secrets[parts[0].Text] = s.value
	}
	return derive.FromEnvironment(redacted)
}

func (c *converter) address(raw string) string { return c.redactor.Event(timeline.Event{URL: raw}).URL }

// text spells what a page shows.
func (c *converter) text(shown string) flow.Text {
	return derive.FromEnvironment(c.redactor.Event(timeline.Event{Title: shown}).Title)
}
