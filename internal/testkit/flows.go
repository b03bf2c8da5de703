package testkit

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

// FlowCase is a flow with the verdict that whatever runs it must reach.
type FlowCase struct {
	Name string
	Flow *flow.Flow
	// Failure is empty if the flow passes. Otherwise its last step fails, or its console check, and
	// this is a part of the message that a printed Playwright test gives.
	Failure string
}

// AwkwardText is text that would be code, or would end a literal or a comment, if it were not escaped.
const AwkwardText = "it's \"q\" `t` ${x} {{y}} */ \\ $& </script> 中文"

// FlowCases starts a site and a database, and returns flows that use every action, check and capture on
// them. It writes the files that they need under root, and returns the environment to run them with.
func FlowCases(t testing.TB, root string) (cases []FlowCase, env []string) {
	t.Helper()
	Write(t, root, map[string]string{
		"files/note.txt": "from disk",
		"state.json":     `{"cookies": [{"name": "kept", "value": "yes", "domain": "127.0.0.1", "path": "/", "expires": -1}], "origins": []}`,
	})
	site, other := StartSite(t), StartSite(t)
	database := Postgres(t, `CREATE TABLE items (name text, price numeric(6, 2), sold boolean, note text)`,
		`INSERT INTO items VALUES ('tea', 10.5, true, NULL), ('007', 1, false, 'x')`)
	note := flow.Text(filepath.Join(root, "files", "note.txt"))
	for _, g := range slices.Concat(pageGroups(note), trafficGroups(note, other), wholeFlows(root)) {
		cases = append(cases, g.cases([]flow.Origin{{Variable: "BASE_URL", URL: site}, {Name: "other", Variable: "OTHER_URL"}})...)
	}
	return cases, []string{"DATABASE_URL=" + database, "OTHER_URL=" + other, "SITE_SECRET=" + AwkwardText}
}

// group is steps that pass one after the other, and variations on single steps that must fail.
type group struct {
	name string
	// settings is the flow but for its name, origins and steps.
	settings flow.Flow
	noPage   bool // the site's page is not opened first
	steps    []flow.Step
	broken   []brokenCase
}

type brokenCase struct {
	name, failure string
	steps         []flow.Step
}

func (g group) cases(origins []flow.Origin) []FlowCase {
	var cases []FlowCase
	for _, c := range append([]brokenCase{{steps: g.steps}}, g.broken...) {
		f := g.settings
		f.Name, f.Origins, f.Steps = g.name, origins, c.steps
		if c.name != "" {
			f.Name += ", " + c.name
		}
		if !g.noPage {
			f.Steps = slices.Concat([]flow.Step{step(open("/"))}, f.Steps)
		}
		if len(c.steps) > 0 {
			cases = append(cases, FlowCase{Name: f.Name, Flow: &f, Failure: c.failure})
		}
	}
	return cases
}

// soon is how long a check that must fail is given.
const soon = 300 * time.Millisecond

func fails(name, failure string, steps ...flow.Step) brokenCase {
	return brokenCase{name, failure, steps}
}

// wrong is a check that must fail on the page as it is opened.
func wrong(c flow.Check, failure string) brokenCase {
	return fails("wrong "+string(c.Kind)+" "+string(c.Expect.Op), failure, checks(briefly(c)))
}

func briefly(c flow.Check) flow.Check {
	c.Timeout = soon
	return c
}

func earlier(c flow.Check) flow.Check {
	c.Earlier = true
	return c
}

func step(a flow.Action, checks ...flow.Check) flow.Step { return flow.Step{Action: a, Checks: checks} }

func checks(checks ...flow.Check) flow.Step { return flow.Step{Checks: checks} }

func capturing(s flow.Step, captures ...flow.Capture) flow.Step {
	s.Captures = captures
	return s
}

func open(path flow.Text) flow.Action {
	return flow.Action{Kind: flow.Navigate, URL: flow.URL{Path: path}}
}

func on(kind flow.ActionKind, target *flow.Target, value flow.Text) flow.Action {
	return flow.Action{Kind: kind, Target: target, Value: value}
}

func press(button string) flow.Action { return on(flow.Click, role("button", button), "") }

func located(locators ...element.Locator) *flow.Target {
	return &flow.Target{Locators: locators, Fallback: len(locators) > 1}
}

func css(selector string) *flow.Target { return element.By(element.CSS, selector) }

func role(role, name string) *flow.Target {
	return located(element.Locator{By: element.Role, Value: role, Name: name, Exact: true})
}

func state(kind flow.CheckKind, target *flow.Target) flow.Check {
	return flow.Check{Kind: kind, Target: target}
}

func has(kind flow.CheckKind, target *flow.Target, op flow.Op, value flow.Value) flow.Check {
	return flow.Check{Kind: kind, Target: target, Expect: is(op, value)}
}

func keyed(kind flow.CheckKind, key string, op flow.Op, value flow.Value) flow.Check {
	return flow.Check{Kind: kind, Key: key, Expect: is(op, value)}
}

// is takes a Go string for a Text.
func is(op flow.Op, value flow.Value) flow.Expect {
	if text, ok := value.(string); ok {
		value = flow.Text(text)
	}
	return flow.Expect{Op: op, Value: value}
}

// logged checks what the page says has last happened.
func logged(text flow.Text) flow.Check { return has(flow.HasText, css("#log"), flow.Equals, text) }

func compare(subject flow.Text, op flow.Op, value flow.Value) flow.Check {
	return flow.Check{Kind: flow.Compare, Subject: subject, Expect: is(op, value)}
}

func variable(name string) flow.Text { return flow.Ref(flow.Var, name) }

func wholeFlows(root string) []group {
	name, secret := css("#name"), flow.Ref(flow.Env, "SITE_SECRET")
	missing := &flow.Missing{Name: "pay", Params: flow.Object{{Name: "note", Value: flow.Text(AwkwardText + "\n")}}, Reason: "No mapping says how to pay."}
	awkward := step(on(flow.Fill, name, AwkwardText), has(flow.HasValue, name, flow.Equals, secret), has(flow.HasValue, name, flow.Contains, "x} {{y}} */ \\ $&"))
	awkward.Title, awkward.Group = AwkwardText+"\u2028throw 1", AwkwardText
	awkward.Notes, awkward.Checks[0].Title = []string{"a\nthrow 1\u2028throw 2\rthrow 3", "@ts-expect-error", "CUSTOM CODE END"}, "\nthrow 4"
	return []group{{
		name: "settings " + AwkwardText,
		settings: flow.Flow{
			ID: "E2E-SITE-001", SpecRef: "S001", Source: "a\nthrow 5.yaml", Description: "b\u2029throw 6", Notes: []string{"*/ throw 7"},
			CustomCode: true, Tags: []flow.Tag{{Key: "module", Values: []string{"a b", "c"}}, {Key: "smoke", Values: []string{"true"}}},
			Viewport: &flow.Size{Width: 801, Height: 600}, StorageState: filepath.Join(root, "state.json"), IgnoreHTTPSErrors: true,
			Artifacts: flow.Artifacts{Trace: "off", Video: "off", Screenshot: "on-failure"},
		},
		steps: []flow.Step{awkward, checks(keyed(flow.Cookie, "kept", flow.Equals, "yes"))},
	}, {
		name: "rows", noPage: true,
		settings: flow.Flow{Rows: []flow.Object{
			{{Name: "in", Value: flow.Number("7")}, {Name: "out put", Value: flow.Text("7")}},
			{{Name: "in", Value: secret}, {Name: "out put", Value: flow.Text(AwkwardText)}},
		}},
		steps: []flow.Step{checks(compare(variable("in"), flow.Equals, variable("out put")))},
	}, {
		name: "cannot run", noPage: true,
		settings: flow.Flow{Datasets: []flow.Dataset{{Name: "TD-LOST-001"}}},
		broken: []brokenCase{
			fails("unset variable", "environment variable SITE_UNSET", checks(compare(flow.Ref(flow.Env, "SITE_UNSET"), flow.IsPresent, nil))),
			fails("lost data", "TD-LOST-001.sku was not found", checks(compare(flow.Ref(flow.Data, "TD-LOST-001.sku"), flow.IsPresent, nil))),
			fails("unmapped action", missing.Reason, step(flow.Action{Kind: flow.Unmapped, Missing: missing}, compare("a", flow.Equals, "a"))),
			fails("unmapped check", missing.Reason, checks(flow.Check{Kind: flow.UnmappedCheck, Missing: missing})),
		},
	}, {
		name: "actions only", settings: flow.Flow{ActionsOnly: true}, steps: []flow.Step{step(press("Throw"))},
	}, {
		name:     "console",
		settings: flow.Flow{Console: &flow.Console{Errors: true, Allowed: []string{"^known noise$", "/api/status/401$"}}},
		steps:    []flow.Step{step(press("Complain"))},
		broken: []brokenCase{
			fails("late exception", "Uncaught TypeError: late failure", step(press("Throw"))),
			fails("new error", "404", step(press("Twice"))),
		},
	}, {
		name: "warnings", settings: flow.Flow{Console: &flow.Console{Warnings: true}},
		broken: []brokenCase{fails("a warning", "careful", step(press("Complain")))},
	}}
}
