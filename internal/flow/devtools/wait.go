package devtools

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// mostElements is how many of the elements that a step counts have their attributes and properties checked.
const mostElements = 10

var opposites = map[flow.Op]flow.Op{flow.AtLeast: flow.Less, flow.Equals: flow.Differs, flow.AtMost: flow.Greater}

// waitForElement follows Chrome, for which "visible": false means that the rest of the step must not hold.
func (c *converter) waitForElement(s *step) *flow.Step {
	all := c.target(s, false)
	if all == nil {
		return c.refuse(s, noSelector)
	}
	op, isInverted := flow.Op(s.operator), s.visible != nil && !*s.visible
	isAny, hasDetails := op == flow.AtLeast && s.count == 1, len(s.attributes)+len(s.properties) > 0
	check := flow.Check{Kind: flow.Count, Target: all, Expect: flow.Expect{Op: op, Value: flow.Number(strconv.Itoa(s.count))}}
	switch {
	case hasDetails && (isInverted || op == flow.AtMost || s.count == 0):
		return c.refuse(s, "it has attributes or properties of elements that need not be there")
	case isAny && isInverted:
		check = flow.Check{Kind: flow.Hidden, Target: nth(all, 0, true)}
	case isAny && s.visible != nil:
		check = flow.Check{Kind: flow.Visible, Target: nth(all, 0, true)}
	case isInverted:
		check.Expect.Op = opposites[op]
	}
	checks := []flow.Check{check}
	for i := range min(s.count, mostElements) {
		for _, pair := range s.attributes {
			checks = append(checks, flow.Check{Kind: flow.Attribute, Target: nth(all, i, false), Key: pair.Key.Text, Expect: c.equalTo(s, pair)})
		}
		for _, pair := range s.properties {
			checks = append(checks, c.property(s, nth(all, i, false), pair))
		}
	}
	for i := range checks {
		checks[i].Critical = true
	}
	return &flow.Step{Title: "Check " + c.describe(s, all), Checks: checks}
}

func nth(all *flow.Target, index int, ofVisible bool) *flow.Target {
	one := *all
	one.Locators = slices.Clone(all.Locators)
	for i := range one.Locators {
		one.Locators[i].Nth, one.Locators[i].Visible = &index, ofVisible || one.Locators[i].Visible
	}
	return &one
}

func (c *converter) equalTo(s *step, pair tree.Pair) flow.Expect {
	if pair.Key.Text == "value" {
		holding := *s
		holding.value = pair.Value.Text
		return flow.Expect{Op: flow.Equals, Value: c.entered(&holding)}
	}
	return flow.Expect{Op: flow.Equals, Value: c.text(pair.Value.Text)}
}

var (
	// states have a check for false and one for true.
	states = map[string][2]flow.CheckKind{
		"checked": {flow.Unchecked, flow.Checked}, "disabled": {flow.Enabled, flow.Disabled}, "readOnly": {"", flow.ReadOnly}, "hidden": {"", flow.Hidden},
	}
	contents = map[string]flow.CheckKind{"value": flow.HasValue, "innerText": flow.HasText, "textContent": flow.HasText}
	// reflected are the properties that repeat an attribute.
	reflected = map[string]string{"id": "id", "className": "class", "name": "name", "title": "title", "placeholder": "placeholder", "alt": "alt"}
)

func (c *converter) property(s *step, target *flow.Target, pair tree.Pair) flow.Check {
	name, value := pair.Key.Text, pair.Value
	state := states[name][0]
	if value.Text == "true" {
		state = states[name][1]
	}
	switch {
	case value.Kind == tree.Bool && state != "":
		return flow.Check{Kind: state, Target: target}
	case value.Kind == tree.String && contents[name] != "":
		return flow.Check{Kind: contents[name], Target: target, Expect: c.equalTo(s, pair)}
	case value.Kind == tree.String && reflected[name] != "":
		return flow.Check{Kind: flow.Attribute, Target: target, Key: reflected[name], Expect: c.equalTo(s, pair)}
	}
	return c.refuseCheck(s, fmt.Sprintf("a test has no check of the property %q", name))
}
