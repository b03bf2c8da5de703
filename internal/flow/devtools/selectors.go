package devtools

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
)

// The order in which the locators of an element are tried. Chrome races them all.
const (
	byTestID = iota
	byName   // a role or a label
	byCSS
	byText
	byGuess // an accessible name whose role is unknown
	byXPath
)

type ranked struct {
	element.Locator
	rank int
}

func splitSelector(selector string) (kind, value string) {
	if kind, value, found := strings.Cut(selector, "/"); found && slices.Contains([]string{"aria", "text", "xpath", "pierce"}, kind) {
		return kind, value
	}
	return "css", selector
}

var ariaAttribute = lazyre.New(`\[\s*(role|name)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)')\s*\]`)

// parseARIA reads Save[role="button"].
func parseARIA(selector string) (name, role string) {
	name = ariaAttribute.ReplaceAllString(selector, "")
	for _, found := range ariaAttribute.FindAllStringSubmatch(selector, -1) {
		if found[1] == "role" {
			role = found[2] + found[3]
		} else {
			name = found[2] + found[3]
		}
	}
	return strings.Join(strings.Fields(name), " "), role
}

var (
	lastOfCSS = lazyre.New(`(?:\\.|\[[^\]]*\]|\([^)]*\)|[^\s>+~])+\s*$`)
	tagName   = lazyre.New(`^[a-z][a-z0-9-]*`)
	// oneOfAKind is CSS that names one element, wherever that is.
	oneOfAKind = lazyre.New(`^\w*(?:#(?:\\.|[\w-])+|\[data-[\w-]+=[^\]]+\])$`)
)

// lastCompound is the part of a CSS selector that is about the element itself.
func lastCompound(css string) string { return strings.TrimSpace(lastOfCSS.FindString(css)) }

// tag returns the name of the step's element, if one of its selectors tells.
func (s *step) tag() (tag string) {
	for _, chain := range s.selectors {
		switch kind, value := splitSelector(chain[len(chain)-1]); kind {
		case "css", "pierce":
			tag = cmp.Or(tag, tagName.FindString(lastCompound(value)))
		case "xpath":
			if last := value[strings.LastIndexByte(value, '/')+1:]; !strings.Contains(last, `"`) {
				tag = cmp.Or(tag, tagName.FindString(last))
			}
		}
	}
	return tag
}

// accessibleName returns that of the element, or of the control that it is a part of.
func (s *step) accessibleName() string {
	for _, chain := range s.selectors {
		chain = withoutDecoration(chain)
		if kind, value := splitSelector(chain[len(chain)-1]); kind == "aria" {
			name, _ := parseARIA(value)
			return name
		}
	}
	return ""
}

// withoutDecoration ends a chain at a control, when it goes on to the span or the icon that the pointer was on.
func withoutDecoration(chain []string) []string {
	if kind, value := splitSelector(chain[len(chain)-1]); kind == "aria" && len(chain) > 1 {
		if name, role := parseARIA(value); name == "" && slices.Contains([]string{"generic", "none", "image", "img", "paragraph", "strong", "StaticText"}, role) {
			return chain[:len(chain)-1]
		}
	}
	return chain
}

func (c *converter) describe(s *step, target *flow.Target) string {
	name := s.accessibleName()
	for _, chain := range c.usable(s) {
		if kind, value := splitSelector(chain[len(chain)-1]); kind == "text" {
			name = cmp.Or(name, value)
		}
	}
	if name != "" && !c.redactor.Mentions(name) {
		return `"` + jstest.OneLine(name) + `"`
	}
	return jstest.DescribeTarget(target)
}

// usable leaves out the selectors that hold a secret. The text of a field, for Chrome, is what has been typed into it.
func (c *converter) usable(s *step) [][]string {
	return slices.DeleteFunc(slices.Clone(s.selectors), func(chain []string) bool {
		kind, _ := splitSelector(chain[len(chain)-1])
		return kind == "text" && c.isField(s) || slices.ContainsFunc(chain, c.redactor.Mentions)
	})
}

// target returns nil if no selector can be converted. With one, it takes the first match, as Chrome does.
func (c *converter) target(s *step, one bool) *flow.Target {
	var found []ranked
	usable := c.usable(s)
	for _, chain := range usable {
		found = append(found, c.chain(s, chain, len(usable) == 1)...)
	}
	slices.SortStableFunc(found, func(a, b ranked) int { return a.rank - b.rank })
	hasCSS := slices.ContainsFunc(found, func(l ranked) bool { return l.By == element.CSS })
	target := &flow.Target{Frames: c.frames(s)}
	for _, l := range found {
		if one && (l.By == element.Text || l.By == element.CSS && !oneOfAKind.MatchString(l.Value)) {
			l.Nth = new(0)
		}
		// Chrome's XPath says what its CSS does, and is the likelier to find a wrong element.
		isRepeat := slices.ContainsFunc(target.Locators, func(other element.Locator) bool { return reflect.DeepEqual(other, l.Locator) })
		if !isRepeat && (l.rank < byGuess || !hasCSS) {
			target.Locators = append(target.Locators, l.Locator)
		}
	}
	if target.Fallback = len(target.Locators) > 1; len(target.Locators) == 0 {
		return nil
	}
	return target
}

// chain returns the locators that a selector may mean. If it is alone, an ancestor's role is guessed too.
func (c *converter) chain(s *step, whole []string, isAlone bool) []ranked {
	chain := withoutDecoration(whole)
	var within *element.Locator
	for _, part := range chain[:len(chain)-1] {
		ancestors := locatorsOf(part, "", false)
		if len(ancestors) == 0 || ancestors[0].rank == byGuess && !isAlone {
			return nil
		}
		ancestor := ancestors[0].Locator
		if ancestors[0].rank == byGuess {
			ancestor = element.Locator{By: element.Label, Value: ancestor.Name, Exact: true}
		}
		ancestor.Within = within
		within = &ancestor
	}
	tag := s.tag()
	if len(chain) < len(whole) {
		tag = ""
	}
	found := locatorsOf(chain[len(chain)-1], tag, c.isField(s))
	for i := range found {
		found[i].Within = within
	}
	return found
}

var (
	rolesOfTags = map[string]string{"button": "button", "a": "link", "h1": "heading", "h2": "heading", "h3": "heading", "h4": "heading", "img": "img"}
	testIDs     = lazyre.New(`^\[data-(?:test|cy|qa)[\w-]*=[^\]]+\]$`)
)

func locatorsOf(selector, tag string, isField bool) []ranked {
	switch kind, value := splitSelector(selector); {
	case kind == "aria":
		return named(value, tag, isField)
	case kind == "text": // a part of the text, in the same case
		pattern := regexp.QuoteMeta(strings.Join(strings.Fields(value), " "))
		return []ranked{{element.Locator{By: element.Text, Value: strings.ReplaceAll(pattern, " ", `\s+`), Pattern: true, Visible: true}, byText}}
	case kind == "xpath":
		return []ranked{{element.Locator{By: element.XPath, Value: value}, byXPath}}
	case value == "" || strings.Contains(value, "::-p-"):
		return nil
	case testIDs.MatchString(value):
		return []ranked{{element.Locator{By: element.CSS, Value: value}, byTestID}}
	default: // Playwright's CSS enters shadow roots by itself
		return []ranked{{element.Locator{By: element.CSS, Value: strings.NewReplacer(" >>>> ", " ", " >>> ", " ").Replace(value)}, byCSS}}
	}
}

// named converts an ARIA selector. Chrome gives the role only when the name is not enough, and Playwright has no
// way to find a name without one.
func named(selector, tag string, isField bool) []ranked {
	name, role := parseARIA(selector)
	withRole := func(role string, rank int) ranked {
		return ranked{element.Locator{By: element.Role, Value: role, Name: name, Exact: name != ""}, rank}
	}
	showing := func(by element.Strategy, rank int) ranked {
		return ranked{element.Locator{By: by, Value: name, Exact: true, Visible: true}, rank}
	}
	switch {
	case role == "image":
		return []ranked{withRole("img", byName)}
	case role != "" && role != "generic" && role == strings.ToLower(role): // Chrome's own roles have capitals
		return []ranked{withRole(role, byName)}
	case name == "":
		return nil
	case isField || tag == "input" || tag == "select" || tag == "textarea":
		return []ranked{showing(element.Label, byName), showing(element.Placeholder, byGuess), withRole("button", byGuess)}
	case rolesOfTags[tag] != "":
		return []ranked{withRole(rolesOfTags[tag], byName), showing(element.Text, byGuess)}
	}
	return []ranked{
		withRole("button", byGuess), withRole("link", byGuess), showing(element.Label, byGuess), showing(element.Text, byGuess),
		showing(element.Placeholder, byGuess), showing(element.Alt, byGuess), showing(element.Title, byGuess),
	}
}
