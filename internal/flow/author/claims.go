package author

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// claim turns a statement into a check, and makes it. What it expects comes from the sentence, never from the page.
func (a *author) claim(ctx context.Context, s sentence.Intent) *stop {
	var check flow.Check
	stopped := a.patiently(ctx, func(page ground.Page, isSettled bool) (stopped *stop) {
		check, stopped = a.checkOf(page, isSettled, s)
		return stopped
	})
	if stopped != nil {
		return stopped
	}
	return a.do(ctx, flow.Step{Checks: []flow.Check{check}})
}

func (a *author) checkOf(page ground.Page, isSettled bool, s sentence.Intent) (flow.Check, *stop) {
	switch {
	case s.Verb == sentence.PageHas:
		return pageCheck(s), nil
	case s.Verb == sentence.OnPage:
		return a.onPage(page, s.Value)
	case s.Verb == sentence.NoErrors:
		return a.noErrors()
	case s.Verb == sentence.Counts:
		return a.counts(page, isSettled, s)
	case s.Verb == sentence.Shows:
		return a.shows(page, isSettled, s)
	case s.Check == flow.Visible:
		return a.visible(page, isSettled, s.Object)
	case s.Check == flow.Hidden:
		return a.hidden(page, s.Object)
	}
	purpose := map[flow.CheckKind]ground.Purpose{flow.Checked: ground.Tick, flow.Unchecked: ground.Tick, flow.ReadOnly: ground.Enter}[s.Check]
	it, stopped := a.findOn(page, isSettled, s.Object, purpose)
	if stopped == nil && it.Tag != "" && !it.IsControl() {
		stopped = unknown("only a control can be %s%s", s.Check, a.offers(page, purpose))
	}
	return flow.Check{Kind: s.Check, Target: it.target}, stopped
}

// quoted is a pattern for some words of the suite. References in a pattern are literal already.
func quoted(words string) (pattern flow.Text) {
	for _, part := range suite.Text(words).Parts() {
		if part.Kind == 0 {
			pattern += flow.Text(regexp.QuoteMeta(part.Text))
		} else {
			pattern += flow.Ref(part.Kind, part.Text)
		}
	}
	return pattern
}

var (
	firstDigit  = lazyre.New(`^\d`)
	lastDigit   = lazyre.New(`\d$`)
	digitAtEdge = lazyre.New(`^\d|\d$`)
)

// wholeNumbers is a pattern that keeps "5 open" from being satisfied by 15 open, or 5 by 5.99.
func wholeNumbers(words string) flow.Text {
	pattern := quoted(words)
	if firstDigit.MatchString(words) {
		pattern = `(?<!\d[.,]?)` + pattern
	}
	if lastDigit.MatchString(words) {
		pattern += `(?![.,]?\d)`
	}
	return pattern
}

func expectation(s sentence.Intent) flow.Expect {
	pattern := quoted(s.Value)
	switch {
	case s.Op == flow.Equals && s.Negated:
		return flow.Expect{Op: flow.Differs, Value: suite.Text(s.Value)}
	case s.Second == "^":
		pattern = "^" + pattern
	case s.Second == "$":
		pattern += "$"
	case s.Op == flow.Contains && digitAtEdge.MatchString(s.Value):
		pattern = wholeNumbers(s.Value)
	case !s.Negated:
		return flow.Expect{Op: s.Op, Value: suite.Text(s.Value)}
	}
	if s.Negated {
		pattern = `^(?![^]*` + pattern + `)`
	}
	return flow.Expect{Op: flow.Matches, Value: pattern}
}

var anyOrigin = flow.Text(`^\w+://[^/]+`)

func pageCheck(s sentence.Intent) flow.Check {
	check := flow.Check{Kind: s.Check, Expect: expectation(s)}
	if s.Check == flow.PageURL && s.Second == "^" && strings.HasPrefix(s.Value, "/") {
		check.Expect.Value = flow.Text(strings.Replace(string(check.Expect.Value.(flow.Text)), "^/", string(anyOrigin)+"/", 1))
	}
	return check
}

// onPage looks for the page's name in its heading, its title and its path.
func (a *author) onPage(page ground.Page, name string) (flow.Check, *stop) {
	if name == "" {
		return flow.Check{Kind: flow.PageURL, Expect: flow.Expect{Op: flow.Equals, Value: suite.Text(cmp.Or(a.test.URL.Text, "/"))}}, nil
	}
	words := a.secrets.expand(name)
	if slices.ContainsFunc(page, func(n ground.Node) bool { return n.Tag == "h1" && ground.Mentions(n.Content, words) }) {
		heading := element.Locator{By: element.CSS, Value: "h1", HasText: string(suite.Text(name)), Nth: new(0)}
		return flow.Check{Kind: flow.Visible, Target: &flow.Target{Locators: []element.Locator{heading}}}, nil
	}
	title, _ := a.page().Title() // a page that is leaving has none
	address, _ := url.Parse(a.page().URL())
	// The words are the user's, and only their spelling is the page's.
	spelling := regexp.MustCompile(`(?i)` + strings.ReplaceAll(ground.Bounded(words), " ", `[ _-]?`))
	if spelled := spelling.FindString(title); spelled != "" {
		return flow.Check{Kind: flow.PageTitle, Expect: flow.Expect{Op: flow.Contains, Value: a.secrets.refer(spelled)}}, nil
	}
	if spelled := spelling.FindString(cmp.Or(address, &url.URL{}).Path); spelled != "" {
		return flow.Check{Kind: flow.PageURL, Expect: flow.Expect{Op: flow.Contains, Value: a.secrets.refer(spelled)}}, nil
	}
	return flow.Check{}, unknown("neither the page's heading, its title (%q) nor its path says %q", title, name)
}

// errorMessages are the usual ways to mark one.
const errorMessages = `[role=alert]:not(:empty), .error:not(:empty), .alert-danger, [aria-invalid=true]`

func (a *author) noErrors() (flow.Check, *stop) {
	for _, e := range a.session.Troubles() {
		if e.Type == timeline.PageError || e.Type == timeline.Request && e.Status >= 500 {
			return flow.Check{}, &stop{Failure: play.Failure{Kind: play.Application, Message: "there was an error: " + cmp.Or(e.Message, a.graveTrouble())}}
		}
	}
	a.warn("this is written as a check that the page shows no error message; an .ox.test file cannot check the console")
	return flow.Check{Kind: flow.Hidden, Target: element.By(element.CSS, errorMessages)}, nil
}

// textTarget finds some words wherever they are shown, inside an element if one is given.
func (a *author) textTarget(words string, inside *ground.Node) (*flow.Target, *stop) {
	l := element.Locator{By: element.Text, Value: string(suite.Text(words)), Nth: new(0), Visible: true}
	if digitAtEdge.MatchString(words) {
		l.Value, l.Pattern = string(wholeNumbers(words)), true
	}
	if inside != nil {
		place, stopped := a.locate(inside, ground.Read)
		if stopped != nil {
			return nil, stopped
		}
		l.Within = &place.Locators[0]
	}
	return &flow.Target{Locators: []element.Locator{l}}, nil
}

// isText reports whether a reading may be plain words on the page.
func isText(t sentence.Thing) bool {
	return t.Name != "" && t.Ordinal == 0 && (slices.Contains([]string{"", "text", "message"}, t.Kind) || t.IsQuoted && slices.Contains([]string{"item", "part"}, t.Kind))
}

// textOn returns a target for the first reading of a phrase that is words for which isWanted holds, or nil.
func (a *author) textOn(page ground.Page, phrase sentence.Phrase, isWanted func(t sentence.Thing, part ground.Page) bool) (*flow.Target, *stop) {
	for _, thing := range phrase {
		part := page
		var place *ground.Node
		if thing.In != nil {
			if place, _ = page.Place(a.expanded(thing.In)); place == nil {
				continue
			}
			part = append(page.Inside(place), *place)
		}
		if isText(thing) && isWanted(thing, part) {
			return a.textTarget(thing.Name, place)
		}
	}
	return nil, nil
}

func (a *author) visible(page ground.Page, isSettled bool, phrase sentence.Phrase) (flow.Check, *stop) {
	target, stopped := a.textOn(page, phrase, func(t sentence.Thing, part ground.Page) bool { return part.Shows(a.secrets.expand(t.Name)) })
	if target == nil && stopped == nil {
		var it found
		it, stopped = a.findOn(page, isSettled, phrase, ground.See)
		target = it.target
	}
	return flow.Check{Kind: flow.Visible, Target: target}, stopped
}

// hidden is about exact words, or about something that has been seen. A check that a misspelt or merely described
// thing is absent could never fail.
func (a *author) hidden(page ground.Page, phrase sentence.Phrase) (flow.Check, *stop) {
	target, stopped := a.textOn(page, phrase, func(t sentence.Thing, _ ground.Page) bool {
		return t.IsQuoted || slices.ContainsFunc(a.seen, func(earlier ground.Page) bool { return earlier.Shows(a.secrets.expand(t.Name)) })
	})
	for _, thing := range phrase {
		if target == nil && thing.In == nil && thing.Ordinal == 0 {
			target = a.absentThing(thing)
		}
	}
	if target == nil && stopped == nil {
		stopped = unknown("nothing that fits these words has been on the page, so a check that it is gone could never fail; put its exact text in quotes")
	}
	return flow.Check{Kind: flow.Hidden, Target: target}, stopped
}

func (a *author) absentThing(thing sentence.Thing) *flow.Target {
	anyShown := func(l element.Locator) *flow.Target {
		l.Nth, l.Visible = new(0), true
		return &flow.Target{Locators: []element.Locator{l}}
	}
	if thing.CSS != "" {
		return anyShown(element.Locator{By: element.CSS, Value: thing.CSS})
	}
	for _, earlier := range slices.Backward(a.seen) {
		if match, _ := ground.Pick(earlier, a.expanded(sentence.Phrase{thing}), ground.See); match != nil {
			if l := pastLocator(match.Node); l != nil && a.isSafe(*l) {
				return anyShown(a.withReferences(*l))
			}
		}
	}
	if thing.IsQuoted && slices.Contains([]string{"button", "link", "heading", "checkbox", "tab"}, thing.Kind) {
		return anyShown(element.Locator{By: element.Role, Value: thing.Kind, Name: string(suite.Text(thing.Name))})
	}
	return nil
}

var steadyName = lazyre.New(`^[A-Za-z_-]+$`)

// pastLocator names an element that can no longer be asked.
func pastLocator(n *ground.Node) *element.Locator {
	switch {
	case n.Role != "" && n.Name != "":
		return &element.Locator{By: element.Role, Value: n.Role, Name: n.Name, Exact: true}
	case steadyName.MatchString(n.ID):
		return &element.Locator{By: element.CSS, Value: "#" + n.ID}
	case n.IsLeaf && n.Text != "" && n.Text == n.Content:
		return &element.Locator{By: element.Text, Value: n.Text}
	case len(n.Classes) > 0 && steadyName.MatchString(n.Classes[0]):
		return &element.Locator{By: element.CSS, Value: n.Tag + "." + n.Classes[0]}
	case n.Role != "":
		return &element.Locator{By: element.Role, Value: n.Role}
	}
	return nil
}

// anyMessage names no element in particular. What the user cares about is then the text.
var anyMessage = lazyre.New(`(?i)^((an?|the) )?((success|error|confirmation|warning|status|welcome|validation) ?)?(message|toast|notification|alert|banner|text|error|confirmation)$`)

func (a *author) shows(page ground.Page, isSettled bool, s sentence.Intent) (flow.Check, *stop) {
	it, stopped := a.findOn(page, isSettled, s.Object, ground.Read)
	if stopped != nil && anyMessage.MatchString(s.Object[0].Name) && !s.Negated {
		return a.visible(page, isSettled, sentence.Phrase{{Name: s.Value, Kind: "text", IsQuoted: true}})
	} else if stopped != nil {
		return flow.Check{}, stopped
	}
	if slices.ContainsFunc(s.Object, func(t sentence.Thing) bool { return t.Kind == "item" && t.Name != "" }) && it.Tag != "" {
		if row, _ := page.Place(a.expanded(s.Object)); row != nil {
			it.Node = row
			it.target, stopped = a.locate(row, ground.See)
		}
	}
	check := flow.Check{Kind: flow.HasText, Target: it.target, Expect: expectation(s)}
	switch {
	case stopped != nil:
	case it.Tag == "select": // its text is that of all its options
		check.Target = &flow.Target{Locators: []element.Locator{{By: element.CSS, Value: "option:checked", Within: &it.target.Locators[0]}}}
	case it.Tag == "tr" && s.Op == flow.Contains && !s.Negated: // its cells run together, and so would their numbers
		check = flow.Check{Kind: flow.Visible}
		check.Target, stopped = a.textTarget(s.Value, it.Node)
	case it.IsField() && !it.IsEditable:
		check.Kind = flow.HasValue
	}
	return check, stopped
}

func (a *author) counts(page ground.Page, isSettled bool, s sentence.Intent) (flow.Check, *stop) {
	if s.Op == flow.AtLeast && s.Value == "0" {
		return flow.Check{}, &stop{Failure: play.Failure{Kind: play.Assertion, Message: "a check for at least 0 could never fail"}}
	}
	set, err := ground.Count(page, a.expanded(s.Object))
	for i := len(a.seen) - 1; set == nil && err == nil && s.Value == "0" && i >= 0; i-- {
		if earlier, _ := ground.Count(a.seen[i], a.expanded(s.Object)); earlier != nil && earlier.In == nil {
			set = earlier
		}
	}
	if set == nil {
		return a.numberShown(page, isSettled, s, err)
	}
	if set.In != nil {
		place, stopped := a.locate(set.In, ground.Read)
		if stopped != nil {
			return flow.Check{}, stopped
		}
		set.Each.Within = &place.Locators[0]
	}
	return flow.Check{Kind: flow.Count, Target: &flow.Target{Locators: []element.Locator{set.Each}}, Expect: flow.Expect{Op: s.Op, Value: flow.Text(s.Value)}}, nil
}

// numberShown reads a count as text: "4 open" may be what a page says, and a badge that shows 2 items shows a 2.
func (a *author) numberShown(page ground.Page, isSettled bool, s sentence.Intent, ambiguity error) (flow.Check, *stop) {
	place := s.Object[0].In
	if place != nil && s.Op == flow.Equals && ambiguity == nil {
		if it, stopped := a.findOn(page, isSettled, place, ground.Read); stopped == nil && !it.IsList() && len(page.Inside(it.Node)) <= 2 {
			shown := sentence.Intent{Object: place, Op: flow.Contains, Value: s.Value}
			if _, noun, _ := strings.Cut(s.Second, " "); ground.Mentions(it.Content, noun) && strings.HasPrefix(s.Second, s.Value) {
				shown.Value = s.Second
			}
			return a.shows(page, isSettled, shown)
		}
	}
	if check, stopped := a.visible(page, isSettled, sentence.Phrase{{Name: s.Second, Kind: "text", IsQuoted: true, In: place}}); stopped == nil {
		return check, nil
	}
	if ambiguity != nil {
		return flow.Check{}, ambiguous(ambiguity)
	}
	return flow.Check{}, unknown("the page has no list of such things, and does not say %q%s", s.Second, a.offers(page, ground.See))
}
