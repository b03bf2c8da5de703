package apitest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
)

// outcome plans the checks and captures of a step that sent these requests. It returns what it leaves out.
func (p *planner) outcome(step flow.Step, sent []*Exchange) (left []string) {
	taken := map[string]int{}
	for _, c := range step.Checks {
		if c.Kind == flow.Response && !c.Earlier && len(step.Calls) > 0 && p.isCheckedByCall(c, sent) {
			continue
		}
		if !p.check(c, sent, taken) {
			left = append(left, describeCheck(c))
		}
	}
	for _, c := range step.Captures {
		if !p.capture(c, sent) {
			p.values.lose(c.Variable)
			left = append(left, "the value "+c.Variable)
		}
	}
	if step.Action.Kind == flow.Unmapped {
		return nil // the run has failed at it, and not for want of a browser
	}
	return left
}

func describeCheck(c flow.Check) string {
	subject := cmp.Or(jstest.DescribeTarget(c.Target), jstest.OneLine(string(c.Subject)), c.Key)
	if c.Response != nil {
		subject = describeMatch(c.Response.Match)
	}
	return strings.TrimSpace(fmt.Sprintf("the check %s %s", strings.ReplaceAll(string(c.Kind), "_", " "), subject))
}

// isCheckedByCall finds a recording's check on the page's request, which the request has as its own too.
func (p *planner) isCheckedByCall(c flow.Check, calls []*Exchange) bool {
	if c.Response.Match == nil {
		return false
	}
	// The page and its calls have different names for a value, so any stands for any.
	wide := *c.Response.Match
	wide.Path, wide.Query = flow.Text(wide.Path.Expand(func(flow.Part) string { return "{id}" })), nil
	return slices.ContainsFunc(p.matching(&wide, calls), func(e *Exchange) bool { return len(e.After) > 0 })
}

// check reports whether the check has a place, as a check or as a failure.
func (p *planner) check(c flow.Check, sent []*Exchange, taken map[string]int) bool {
	switch c.Kind {
	case flow.Response:
		return p.checkResponse(c, sent, taken)
	case flow.Compare, flow.Cookie:
		return p.checkValue(c)
	case flow.CodeCheck:
		mapping := p.format.Mapping(c.Code)
		if mapping.Script == nil && mapping.Status == 0 {
			p.fail(c.Pos, *p.notMapped("check", c.Code))
		} else if p.latest != nil {
			p.expectMapped(c.Pos, c.Code, mapping)
		} else {
			p.fail(c.Pos, Failure{Reason: fmt.Sprintf("The check %q follows no request.", c.Code.Name)})
		}
	case flow.UnmappedCheck:
		p.fail(c.Pos, *unmapped("check", c.Missing))
	case flow.Rows:
		p.fail(c.Pos, Failure{Reason: fmt.Sprintf("The check of %q needs a database, which %s cannot reach.", jstest.OneLine(c.Query.SQL), p.format.Name)})
	default:
		return false
	}
	return true
}

func (p *planner) expectMapped(pos diag.Pos, code *flow.Code, mapping Mapping) {
	if mapping.Status != 0 {
		p.add(statusItem(mapping.Status))
		p.Checks++
	}
	if mapping.Script == nil {
		return
	}
	b := p.values.binding()
	// A parameter that the script does not name may well be one that only a browser test can read.
	used := slices.DeleteFunc(slices.Clone(code.Params), func(f flow.Field) bool { return !strings.Contains(*mapping.Script, f.Name) })
	params, _ := b.value(used).(flow.Object)
	if b.lacks != "" {
		p.fail(pos, Failure{Reason: fmt.Sprintf("The check %q cannot be made: %s.", code.Name, b.lacks)})
		return
	}
	p.add(Item{Title: code.Name, Script: &flow.Code{Name: code.Name, Params: params, Postman: mapping.Script}})
	p.Checks++
}

func (p *planner) checkValue(c flow.Check) bool {
	// A page may have set or read the cookie.
	if c.Kind == flow.Cookie && (p.latest == nil || p.unseen) {
		return false
	}
	b := p.values.binding()
	title := describeExpect(cmp.Or(c.Subject.String(), "cookie "+c.Key), c.Expect)
	c.Subject, c.Expect = b.text(c.Subject), b.expect(c.Expect)
	switch {
	case b.needsPage:
		return false
	case b.lacks != "":
		p.fail(c.Pos, Failure{Reason: fmt.Sprintf("The check that %s cannot be made: %s.", title, b.lacks)})
	default:
		p.add(Item{Title: cmp.Or(jstest.OneLine(c.Title), title), Check: &c})
		p.Checks++
	}
	return true
}

func (p *planner) checkResponse(c flow.Check, sent []*Exchange, taken map[string]int) bool {
	match := describeMatch(c.Response.Match)
	target := p.find(c.Response.Match, c.Earlier, sent, taken[match])
	if !c.Earlier {
		taken[match]++
	}
	if target == nil {
		if p.unseen || isRecording(p.flow) {
			return false
		}
		p.fail(c.Pos, Failure{Reason: fmt.Sprintf("A check is about %s, which is not sent.", match)})
		return true
	}
	p.Checks++
	for _, item := range aspects(c.Response, target) {
		b := p.values.binding()
		switch item = b.item(item); {
		case b.lacks != "":
			p.fail(c.Pos, Failure{Reason: fmt.Sprintf("The check that %s cannot be made: %s.", item.Title, b.lacks)})
		case b.knownAfter > target.index:
			item.Answer = p.keepAnswer(target)
			p.add(item)
		default:
			target.After = append(target.After, item)
		}
	}
	return true
}

func (p *planner) keepAnswer(e *Exchange) string {
	if e.keptAs == "" {
		e.keptAs = p.values.names.New("earlierAnswer")
		e.After = append(e.After, Item{Keep: e.keptAs})
	}
	return e.keptAs
}

func statusItem(status int) Item {
	return Item{Title: fmt.Sprintf("status is %d", status), Status: status}
}

// aspects splits a check into the tests that a runner lists.
func aspects(r *flow.ResponseCheck, of *Exchange) []Item {
	var items []Item
	add := func(title string, aspect flow.ResponseCheck) {
		items = append(items, Item{Title: title, Check: &flow.Check{Kind: flow.Response, Response: &aspect}})
	}
	if r.Status != 0 {
		items = append(items, statusItem(r.Status))
	}
	if r.NoGraphQLErrors {
		add("there are no GraphQL errors", flow.ResponseCheck{NoGraphQLErrors: true})
	}
	if r.Shape != nil {
		add("body has its keys and types", flow.ResponseCheck{Shape: r.Shape})
	}
	for _, field := range r.Fields {
		add(describeExpect(cmp.Or(strings.Join(field.Path, "."), "body"), field.Expect), flow.ResponseCheck{Fields: []flow.FieldCheck{field}})
	}
	for _, header := range r.Headers {
		add(describeExpect("header "+header.Name, header.Expect), flow.ResponseCheck{Headers: []flow.HeaderCheck{header}})
	}
	if r.Body != nil {
		add(describeExpect("body", *r.Body), flow.ResponseCheck{Body: r.Body})
	}
	if r.Within > 0 {
		add("answer comes within "+r.Within.String(), flow.ResponseCheck{Within: r.Within})
	}
	for _, field := range r.RequestFields {
		// What the page sent says something about the page. What is sent in its place is only a copy of that.
		if !of.standsIn {
			in, path := sentValue(of.Request, field.Path)
			title := describeExpect("sent "+strings.Join(field.Path, "."), field.Expect)
			items = append(items, Item{Title: title, Sent: &SentCheck{In: in, Field: path, Expect: field.Expect}})
		}
	}
	return items
}

func describeExpect(subject string, e flow.Expect) string {
	const longest = 60
	if e.Op == flow.IsPresent {
		return jstest.OneLine(subject + " exists")
	}
	value := []rune(jstest.OneLine(string(jstest.AsText(e.Value))))
	if len(value) > longest {
		value = append(value[:longest], []rune("...")...)
	}
	return jstest.OneLine(fmt.Sprintf("%s %s %s", subject, cmp.Or(e.Op, flow.Equals), cmp.Or(string(value), `""`)))
}

// capture reports whether the value can be had without a browser.
func (p *planner) capture(c flow.Capture, sent []*Exchange) bool {
	var target *Exchange
	switch c.From {
	case flow.FromField, flow.FromHeader, flow.FromBody:
		target = p.find(c.Response, c.Earlier, sent, 0)
	case flow.FromCookie:
		target = p.latest
	}
	if target == nil {
		return false
	}
	title := "keep " + jstest.OneLine(c.Variable)
	c.Variable = p.values.keep(c.Variable, target.index)
	target.After = append(target.After, Item{Title: title, Capture: &c})
	return true
}

// find returns the request that a check or a capture is about, or nil.
func (p *planner) find(match *flow.RequestMatch, earlier bool, sent []*Exchange, skip int) *Exchange {
	switch {
	case match == nil:
		return p.latest
	case earlier:
		sent = p.matching(match, p.exchanges)
		skip = len(sent) - 1
	default:
		sent = p.matching(match, sent)
	}
	if skip < 0 || skip >= len(sent) {
		return nil
	}
	return sent[skip]
}
