package cypress

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// The parts of Playwright's selector language that have a locator of the same meaning.
var (
	engine       = lazyre.New(`^(text|css|xpath|id|data-testid|nth)=(.*)$`)
	hasTextAtEnd = lazyre.New(`^([^,]*):has-text\((?:"([^"\\]*)"|'([^'\\]*)')\)$`)
	quotedText   = lazyre.New(`^(?:"([^"\\]*)"|'([^'\\]*)')$`)
	// beyondCSS finds the rest of that language.
	beyondCSS = lazyre.New(`^[\w:-]+=|>>|:(has-text|text|text-is|text-matches|nth-match|right-of|left-of|above|below|near)\(|:visible`)
	cssString = lazyre.New(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
)

// plain returns a locator as a list in which each searches inside the one before, with nothing in it that only
// Playwright understands. It returns nil if there is no such list.
func plain(l element.Locator) []element.Locator {
	var chain []element.Locator
	if l.Within != nil {
		if chain = plain(*l.Within); chain == nil {
			return nil
		}
	}
	if l.By != element.CSS {
		return append(chain, l)
	}
	for part := range strings.SplitSeq(l.Value, " >> ") {
		if chain = appendSelector(chain, strings.TrimSpace(part)); chain == nil {
			return nil
		}
	}
	last := &chain[len(chain)-1]
	if (l.HasText != "" || l.Visible || l.Nth != nil) && last.Nth != nil || l.HasText != "" && last.HasText != "" {
		return nil
	}
	last.HasText, last.Visible, last.Nth = cmp.Or(l.HasText, last.HasText), l.Visible || last.Visible, cmp.Or(l.Nth, last.Nth)
	return chain
}

func appendSelector(chain []element.Locator, selector string) []element.Locator {
	kind := "css"
	if m := engine.FindStringSubmatch(selector); m != nil {
		kind, selector = m[1], m[2]
	} else if strings.HasPrefix(strings.TrimLeft(selector, "("), "//") || strings.HasPrefix(selector, "..") {
		kind = "xpath"
	} else if quotedText.MatchString(selector) {
		kind = "text"
	}
	switch kind {
	case "xpath":
		return append(chain, element.Locator{By: element.XPath, Value: selector})
	case "id", "data-testid":
		return append(chain, element.Locator{By: element.TestID, Attribute: kind, Value: selector})
	case "nth":
		n, err := strconv.Atoi(selector)
		if err != nil || len(chain) == 0 {
			return nil
		}
		chain[len(chain)-1].Nth = &n
		return chain
	case "text":
		return appendText(chain, selector)
	}
	l := element.Locator{By: element.CSS}
	if !strings.Contains(selector, ",") {
		selector, l.Visible = strings.CutSuffix(selector, ":visible")
	}
	if m := hasTextAtEnd.FindStringSubmatch(selector); m != nil {
		selector, l.HasText = m[1], m[2]+m[3]
	}
	if l.Value = selector; selector == "" || strings.HasSuffix(selector, " ") {
		l.Value += "*"
	}
	if beyondCSS.MatchString(cssString.ReplaceAllString(selector, "")) {
		return nil
	}
	return append(chain, l)
}

func appendText(chain []element.Locator, text string) []element.Locator {
	l := element.Locator{By: element.Text, Value: text}
	switch m := quotedText.FindStringSubmatch(text); {
	case m != nil:
		l.Value, l.Exact = m[1]+m[2], true
	case len(text) > 2 && text[0] == '/' && text[len(text)-1] == '/':
		l.Value, l.Pattern = text[1:len(text)-1], true
	case strings.IndexAny(text, `/"'`) == 0:
		return nil
	}
	return append(chain, l)
}

// canFind reports whether the targets can be expressed, and refuses the first that cannot.
func (p *printer) canFind(targets ...*flow.Target) bool {
	for _, t := range targets {
		if t == nil {
			continue
		}
		for _, l := range slices.Concat(t.Frames, tried(t)) {
			if plain(l) == nil {
				p.refuse(p.step.Pos, "Playwright's selector "+strconv.Quote(flow.Text(l.Value).String()))
				return false
			}
		}
		if len(t.Frames) > 0 {
			p.warn("Cypress reaches into a frame only if it has the page's own origin")
		}
	}
	return true
}

func tried(t *flow.Target) []element.Locator {
	if t.Fallback {
		return t.Locators
	}
	return t.Locators[:1]
}

// get spells a command that yields the element: cy.get where that means the same.
func (p *printer) get(t *flow.Target, timeout time.Duration) string {
	if chain := plain(t.Locators[0]); len(t.Frames) == 0 && len(tried(t)) == 1 && len(chain) == 1 {
		if l := chain[0]; l.HasText == "" && !l.Visible && l.Nth == nil && p.css(l) != "" {
			return jscode.Call("cy.get", p.css(l), jscode.Options(jstest.Timeout(timeout)))
		}
	}
	return p.find("find", t, timeout)
}

// find spells a call of a helper that takes a query and then, after any other arguments, its options.
func (p *printer) find(helper string, t *flow.Target, timeout time.Duration, between ...string) string {
	var queries []string
	for _, l := range tried(t) {
		var steps []string
		for _, part := range append(slices.Clone(t.Frames), l) {
			for _, step := range plain(part) {
				steps = append(steps, p.locator(step))
			}
		}
		queries = append(queries, cmp.Or(jstest.When(len(steps) == 1, steps[0]), jscode.Array(steps...)))
	}
	options := jscode.Options(jstest.When(len(queries) > 1, "or: "+jscode.Array(queries[1:]...)), jstest.Timeout(timeout))
	return p.Call(helper, slices.Concat(queries[:1], between, []string{options})...)
}

// css spells the selector of a locator that has one, or else "".
func (p *printer) css(l element.Locator) string {
	switch {
	case l.By == element.CSS:
		return p.Text(flow.Text(l.Value))
	case l.By == element.TestID && !l.Pattern:
		return p.AttributeSelector(cmp.Or(l.Attribute, "data-testid"), flow.Text(l.Value))
	}
	return ""
}

func (p *printer) locator(l element.Locator) string {
	var members []string
	switch css := p.css(l); {
	case css != "":
		members = []string{"css: " + css}
	case l.By == element.Role:
		members = []string{"role: " + p.Text(flow.Text(l.Value)), jstest.When(l.Name != "", "name: "+p.Sought(l.Name, l.Pattern && l.Name != ""))}
	case l.By == element.XPath || l.By == element.Text || l.By == element.Label:
		members = []string{string(l.By) + ": " + p.Sought(l.Value, l.Pattern)}
	default:
		attribute := cmp.Or(jstest.When(l.By == element.TestID, cmp.Or(l.Attribute, "data-testid")), string(l.By))
		members = []string{"attribute: " + jscode.String(attribute), "value: " + p.Sought(l.Value, l.Pattern)}
	}
	members = append(members, jstest.When(l.Exact && !l.Pattern, "exact: true"),
		jstest.When(l.HasText != "", "hasText: "+p.Text(flow.Text(l.HasText))), jstest.When(l.Visible, "visible: true"))
	if l.Nth != nil {
		members = append(members, "nth: "+strconv.Itoa(*l.Nth))
	}
	return jscode.Object(members...)
}
