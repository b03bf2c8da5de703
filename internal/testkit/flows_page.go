package testkit

import (
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

func pageGroups(note flow.Text) []group {
	return []group{locatorGroup(), mouseGroup(), fieldGroup(note), stateGroup(), navigationGroup(), captureGroup()}
}

func locatorGroup() group {
	type l = element.Locator
	clicks := func(target *flow.Target, result flow.Text) flow.Step {
		return step(on(flow.Click, target, ""), logged(result))
	}
	reads := func(target *flow.Target, text string) flow.Check { return has(flow.HasText, target, flow.Equals, text) }
	framed := role("button", "Inside")
	framed.Frames = []l{{By: element.CSS, Value: "#frame"}}
	remove := l{By: element.Role, Value: "button", Name: "remove"}
	first, last, within := remove, remove, remove
	first.Nth, last.Nth, within.Within = new(0), new(-1), &l{By: element.Role, Value: "listitem", HasText: "two"}
	absent := step(press("Gone"))
	absent.Timeout = soon
	return group{
		name: "locators",
		steps: []flow.Step{
			clicks(role("button", "Save"), "saved"),
			clicks(located(l{By: element.Role, Value: "button", Name: `^Save \w+$`, Pattern: true}), "draft"),
			clicks(located(within), "second"), clicks(located(first), "first"), clicks(located(last), "second"),
			clicks(framed, "framed"), clicks(role("button", "Shadow"), "shadow"), clicks(element.By(element.Alt, "logo"), "logo"),
			clicks(located(l{By: element.CSS, Value: "#gone"}, l{By: element.Text, Value: "Save", Exact: true}, l{By: element.CSS, Value: "#mouse"}), "saved"),
			checks(
				reads(element.By(element.TestID, "price"), "$10.50"), reads(element.By(element.Title, "Hint"), "Hover me"),
				reads(located(l{By: element.TestID, Value: `a"b`, Attribute: "data-qa"}), "Other id"),
				reads(located(l{By: element.TestID, Value: `^a.b$`, Attribute: "data-qa", Pattern: true}), "Other id"),
				reads(element.By(element.XPath, "//h1/b"), "1,204"), reads(css(`li:has-text("One") >> button`), "Remove"),
				has(flow.Count, located(l{By: element.CSS, Value: "li", Visible: true}), flow.Equals, flow.Number("2")),
				state(flow.Hidden, located(l{By: element.CSS, Value: "#gone"}, l{By: element.Text, Value: "Secret"})),
			),
		},
		broken: []brokenCase{
			fails("absent", "Gone", absent),
			fails("ambiguous", "strict mode violation", step(on(flow.Click, located(remove), ""))),
		},
	}
}

func mouseGroup() group {
	mouse, later := css("#mouse"), css("#later")
	asked := func(result flow.Text, dialogs ...flow.Dialog) flow.Step {
		s := step(press("Ask"), logged(result))
		s.Dialogs = dialogs
		return s
	}
	noDialog := flow.Step{Dialogs: []flow.Dialog{{Accept: true}}, Timeout: soon}
	paused := step(flow.Action{Kind: flow.Sleep, Duration: time.Millisecond})
	paused.Pause = time.Millisecond
	return group{
		name: "mouse",
		steps: []flow.Step{
			step(flow.Action{Kind: flow.Click, Target: mouse, Button: "right"}, logged("right")),
			step(flow.Action{Kind: flow.Click, Target: mouse, Clicks: 2}, logged("double")),
			step(flow.Action{Kind: flow.Click, Target: mouse, Clicks: 3}, logged("click 3 false middle")),
			step(flow.Action{Kind: flow.Click, Target: mouse, Modifiers: []string{"Shift"}, Position: &flow.Point{X: 5, Y: 5}}, logged("click 1 true left")),
			step(on(flow.Hover, element.By(element.Text, "Hover me"), ""), logged("hovered")),
			step(flow.Action{Kind: flow.Drag, Target: css("#card"), Position: &flow.Point{X: 5, Y: 5}, To: css("#lane"), ToPosition: &flow.Point{X: 9, Y: 9}}, logged("dropped")),
			asked("true member", flow.Dialog{Accept: true, Message: new(is(flow.Equals, "Sure?"))}, flow.Dialog{Accept: true, Answer: new(flow.Text("member"))}),
			asked("false null", flow.Dialog{}, flow.Dialog{}),
			step(press("Toggle")), step(flow.Action{Kind: flow.WaitFor, Target: later, State: "visible"}),
			step(press("Toggle")), step(flow.Action{Kind: flow.WaitFor, Target: later, State: "hidden"}),
			step(flow.Action{Kind: flow.WaitFor, Target: later, State: "attached"}), step(flow.Action{Kind: flow.WaitFor, Target: css("#gone"), State: "detached"}),
			step(flow.Action{Kind: flow.Resize, Size: flow.Size{Width: 700, Height: 500}}, logged("width 700")),
			step(on(flow.Scroll, css("#bottom"), ""), logged("scrolled")),
			step(flow.Action{Kind: flow.WaitForLoad, State: "domcontentloaded"}), paused, step(flow.Action{Kind: flow.Screenshot}),
		},
		broken: []brokenCase{
			fails("wrong dialog", `Received: "Sure?"`, asked("false null", flow.Dialog{Message: new(is(flow.Contains, "Delete"))}, flow.Dialog{})),
			fails("no dialog", "the number of dialogs", noDialog),
		},
	}
}

func fieldGroup(note flow.Text) group {
	name, email, agree := element.By(element.Label, "Name"), element.By(element.Placeholder, "Email"), role("checkbox", "Agree")
	colour := located(element.Locator{By: element.Label, Value: "Colour", Exact: true})
	value := func(target *flow.Target, text string) flow.Check {
		return has(flow.HasValue, target, flow.Equals, text)
	}
	made := flow.File{Name: "dot.png", MediaType: "image/png"}
	return group{name: "fields", steps: []flow.Step{
		step(on(flow.Type, name, "er"), value(name, "older"), logged("key r")),
		step(on(flow.Type, email, ".c"), value(email, "a@b.c")),
		step(on(flow.Type, css("#editor"), " {all}"), has(flow.HasText, css("#editor"), flow.Equals, "Dear {all}")),
		step(on(flow.Fill, name, "new"), value(name, "new")),
		step(on(flow.Press, nil, "Backspace"), value(name, "ne")),
		step(on(flow.Press, name, "Enter"), logged("key Enter")),
		step(on(flow.Clear, name, ""), value(name, "")),
		step(on(flow.Blur, name, ""), logged("blurred")), step(on(flow.Focus, name, ""), logged("focused")),
		step(on(flow.Tick, agree, ""), state(flow.Checked, agree)), step(on(flow.Untick, agree, ""), state(flow.Unchecked, agree)),
		step(flow.Action{Kind: flow.Select, Target: colour, Options: []flow.Text{"r", "Blue"}}, logged("r,b")),
		step(on(flow.SetForm, colour, "Green"), logged("g")), step(on(flow.SetForm, name, "set"), value(name, "set")),
		step(on(flow.SetForm, agree, "true"), state(flow.Checked, agree)), step(on(flow.SetForm, agree, "false"), state(flow.Unchecked, agree)),
		step(on(flow.SetForm, css("[name=size]"), "m"), state(flow.Checked, css("[value=m]"))),
		step(flow.Action{Kind: flow.Upload, Target: css("#file"), Files: []flow.File{{Path: note}}}, logged("note.txt:from disk")),
		step(flow.Action{Kind: flow.Upload, Target: role("button", "Attach"), Chooser: true, Files: []flow.File{made, {Path: note}}}, logged("dot.png:1,note.txt:from disk")),
	}}
}

func stateGroup() group {
	heading, price, items := role("heading", ""), element.By(element.TestID, "price"), css("li")
	save, locked, secret := role("button", "Save"), role("button", "Locked"), element.By(element.Text, "Secret")
	fixed, agree := element.By(element.Label, "Fixed"), role("checkbox", "Agree")
	attribute := func(key string, op flow.Op, value flow.Value) flow.Check {
		c := has(flow.Attribute, price, op, value)
		c.Key = key
		return c
	}
	stored := []flow.Check{
		keyed(flow.LocalStorage, "cart", flow.Contains, "milk"), keyed(flow.SessionStorage, "step", flow.Equals, flow.Number("2")),
		keyed(flow.Cookie, "theme", flow.IsPresent, nil),
	}
	report := on(flow.Click, role("link", "Report"), "")
	named := func(name string) flow.Check { return has(flow.Downloaded, nil, flow.Equals, name) }
	content := has(flow.FileContent, nil, flow.Contains, "tea,4")
	content.Timeout = 10 * soon
	return group{
		name: "states",
		steps: []flow.Step{
			checks(
				state(flow.Visible, save), state(flow.Hidden, secret), state(flow.Hidden, css("#gone")), state(flow.Enabled, save),
				state(flow.Disabled, locked), state(flow.ReadOnly, fixed),
				has(flow.HasText, heading, flow.Equals, "Order 1,204 is ready"), has(flow.HasText, heading, flow.Contains, "is ready"),
				has(flow.HasText, heading, flow.Matches, `^Order [\d,]+ is ready$`), has(flow.HasText, heading, flow.Differs, "Order"),
				has(flow.HasText, heading, flow.Greater, flow.Number("1203")), has(flow.HasText, price, flow.AtMost, flow.Number("10.5")),
				has(flow.HasText, price, flow.IsPresent, nil), has(flow.HasValue, fixed, flow.Less, flow.Number("6")),
				attribute("data-kind", flow.Equals, "sale"), attribute("data-kind", flow.IsPresent, nil),
				has(flow.Count, items, flow.Equals, flow.Number("3")), has(flow.Count, items, flow.AtLeast, flow.Number("3")),
				has(flow.PageTitle, nil, flow.Equals, "Site 7"), has(flow.PageTitle, nil, flow.Matches, `\d$`),
			),
			step(press("Store"), stored...),
			step(report, named("report.csv"), has(flow.FileContent, nil, flow.Contains, "tea,3")), checks(earlier(named("report.csv"))),
		},
		broken: []brokenCase{
			wrong(state(flow.Visible, secret), "toBeVisible"), wrong(state(flow.Hidden, save), "toBeHidden"),
			wrong(state(flow.Enabled, locked), "toBeEnabled"), wrong(state(flow.Disabled, save), "toBeDisabled"),
			wrong(state(flow.ReadOnly, css("#name")), "toBeEditable"), wrong(state(flow.Checked, agree), "toBeChecked"),
			fails("wrong unchecked", "not.toBeChecked", step(on(flow.Tick, agree, ""), briefly(state(flow.Unchecked, agree)))),
			wrong(has(flow.HasText, heading, flow.Equals, "Order"), "toHaveText"),
			wrong(has(flow.HasValue, fixed, flow.Contains, "5.kg"), "toHaveValue"),
			wrong(attribute("data-size", flow.IsPresent, nil), "toHaveAttribute"),
			wrong(has(flow.Count, items, flow.Equals, flow.Number("2")), "toHaveCount"),
			wrong(has(flow.PageTitle, nil, flow.Equals, "Site"), "toHaveTitle"),
			wrong(stored[0], "localStorage cart"), wrong(stored[1], "sessionStorage step"), wrong(stored[2], "the cookie theme"),
			fails("old download", "no download", step(report, named("report.csv")), step(press("Save"), briefly(named("report.csv")))),
			fails("wrong content", `contains "tea,4"`, step(report, named("report.csv"), content)),
		},
	}
}

func navigationGroup() group {
	at := func(op flow.Op, pattern string) flow.Check { return has(flow.PageURL, nil, op, pattern) }
	titled := func(title string) flow.Check { return has(flow.PageTitle, nil, flow.Equals, title) }
	in := func(tab int, s flow.Step) flow.Step {
		s.Tab = tab
		return s
	}
	popup := step(on(flow.Click, role("link", "New tab"), ""), answered("GET", "/items/43", flow.ResponseCheck{Status: 200}))
	popup.Opens = 1
	elsewhere := step(flow.Action{Kind: flow.Navigate, URL: flow.URL{Origin: 1, Path: "/items/中"}}, at(flow.Equals, "/items/{id}"), at(flow.Contains, "/中"))
	elsewhere.Checks[0].Origin = 1
	item := on(flow.Click, role("link", "Item"), "")
	return group{
		name: "navigation",
		steps: []flow.Step{
			step(item, at(flow.Equals, "/items/{id}"), at(flow.Equals, "/items/42?tab={n}#top"), at(flow.Contains, "?tab=1"), at(flow.Differs, "/items")),
			step(press("Buy"), titled("Bought")), step(flow.Action{Kind: flow.Reload}, titled("Item")),
			step(flow.Action{Kind: flow.Back}, at(flow.Equals, "/")), step(flow.Action{Kind: flow.Forward}, at(flow.Matches, `/\d+\?`)),
			step(open("/")), popup, in(1, step(press("Buy"), titled("Bought"))), in(1, step(flow.Action{Kind: flow.CloseTab})), in(2, elsewhere),
			step(press("Submit"), answered("POST", "/submit", flow.ResponseCheck{Status: 303, RequestFields: fields("q", is(flow.Equals, "a b"))})),
			step(press("Buy"), titled("Bought")),
		},
		broken: []brokenCase{
			fails("a longer path", "toHaveURL", step(item, at(flow.Contains, "/items"), briefly(at(flow.Equals, "/{name}")))),
			fails("another origin", "toHaveURL", elsewhere, checks(briefly(at(flow.Equals, "/items/{id}")))),
		},
	}
}

func captureGroup() group {
	price := element.By(element.TestID, "price")
	return group{
		name: "captures",
		steps: []flow.Step{
			capturing(step(press("Store")),
				flow.Capture{Variable: "price", From: flow.FromText, Target: price},
				flow.Capture{Variable: "new", From: flow.FromValue, Target: css("#name")},
				flow.Capture{Variable: "the kind", From: flow.FromAttribute, Target: price, Key: "data-kind"},
				flow.Capture{Variable: "theme", From: flow.FromCookie, Key: "theme"},
				flow.Capture{Variable: "unused", From: flow.FromURL}),
			checks(
				compare(variable("new")+" "+variable("the kind")+" "+variable("theme"), flow.Equals, "old sale dark"),
				compare(variable("price"), flow.Less, "11 dollars"), has(flow.HasText, price, flow.Matches, "^"+variable("price")+"$"),
				state(flow.Visible, element.By(element.Text, string(variable("price")))),
			),
			capturing(step(on(flow.Click, role("link", "Item"), "")), flow.Capture{Variable: "id", From: flow.FromURL, Pattern: `/items/(\d+)`}),
			step(open("/items/"+variable("id")+"0"), has(flow.PageURL, nil, flow.Equals, "/items/420"), compare(variable("id"), flow.Equals, flow.Number("42.0"))),
		},
		broken: []brokenCase{
			fails("nothing to keep", "no attribute href", capturing(checks(), flow.Capture{Variable: "link", From: flow.FromAttribute, Target: price, Key: "href"})),
		},
	}
}
