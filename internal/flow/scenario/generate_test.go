package scenario

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

// awkward is what YAML, or a scenario's own syntax, could take for something else.
var awkward = []string{
	"a", "Save", " ", "  ", "\n", "\t", "\r", "'", `"`, "`", `\`, "$", "${", "${x}", "$${", "${HOME}", "{{x}}", "}", "{", "[", "]", ",", ":", ": ", " #", "#",
	"-", "- ", "?", "*", "&", "!", "|", ">", "%", "@", "<<", "---", "...", "007", "1.10", "12", "no", "off", "true", "null", "~", ".", "/", "=", "(", "_",
	"借书", "é", "😀", "\u00a0", "\u2028", "\ufeff", "\x00", "\x1b", "\u0085", "loanTestData.member", "TD-1.key", "label=x", "a_b", "GET ", "equals", "http://x",
}

// A generator draws flows that keep the rules of the model, with every field in use.
type generator struct {
	*rapid.T
	root    string
	origins int
}

func pick[T any](g generator, choices ...T) T { return rapid.SampledFrom(choices).Draw(g.T, "") }

func (g generator) number(most int) int { return rapid.IntRange(0, most).Draw(g.T, "") }

func (g generator) coin() bool { return rapid.Bool().Draw(g.T, "") }

func some[T any](g generator, most int, draw func() T) []T {
	var drawn []T
	for range g.number(most) {
		drawn = append(drawn, draw())
	}
	return drawn
}

func maybe[T any](g generator, draw func() T) (drawn T) {
	if g.coin() {
		drawn = draw()
	}
	return drawn
}

func pointer[T any](g generator, draw func() T) *T {
	return maybe(g, func() *T { return new(draw()) })
}

func (g generator) piece() string  { return pick(g, awkward...) }
func (g generator) prose() string  { return strings.Join(some(g, 3, g.piece), "") }
func (g generator) filled() string { return g.piece() + g.prose() }
func (g generator) name() string {
	return pick(g, "id", "name", "token", "SKU", "first name", "编号", "field", "url")
}

func (g generator) reference() flow.Text {
	return pick(g, flow.Ref(flow.Var, g.name()), flow.Ref(flow.Env, pick(g, "SKU", "BASE_URL", "lower")), flow.Ref(flow.Data, "loanTestData.a.b"))
}

func (g generator) text() (text flow.Text) {
	for range g.number(3) {
		text += pick(g, flow.Text(g.piece()), flow.Text(g.piece()), g.reference())
	}
	return text
}

func (g generator) duration() time.Duration {
	return pick(g, 0, 0, 250*time.Millisecond, 3*time.Second, 1500*time.Microsecond)
}

func (g generator) path() string {
	return filepath.Join(g.root, pick(g, "a.png", "sub/b c.txt", "out/${x}.json"))
}

func (g generator) value(depth int) flow.Value {
	switch g.number(3 + min(depth, 1)*2) {
	case 0:
		return g.text()
	case 1:
		return pick[flow.Number](g, "0", "-3", "1.5", "1.10", "1e3", "-0", "12345678901234567890")
	case 2:
		return g.coin()
	case 3:
		return nil
	case 4:
		return append([]flow.Value{}, some(g, 2, func() flow.Value { return g.value(depth - 1) })...)
	}
	return append(flow.Object{}, g.object(depth-1)...)
}

func (g generator) keys(most int) []string {
	return slices.Compact(slices.Sorted(slices.Values(some(g, most, g.prose))))
}

func (g generator) object(depth int) flow.Object {
	return each(g.keys(2), func(key string) flow.Field { return flow.Field{Name: key, Value: g.value(depth)} })
}

func (g generator) locator() element.Locator {
	by := pick(g, element.CSS, element.Role, element.TestID, element.Label, element.Placeholder, element.Text, element.Alt, element.Title, element.XPath)
	l := element.Locator{By: by, Value: g.piece() + string(g.text())}
	if by == element.Role {
		l.Name = string(g.text())
	}
	if g.coin() {
		l.Attribute, l.Exact, l.Pattern, l.HasText, l.Visible = g.prose(), g.coin(), g.coin(), string(g.text()), g.coin()
		l.Nth, l.Within = pointer(g, func() int { return g.number(3) - 1 }), pointer(g, g.locator)
	}
	return l
}

func (g generator) target() *flow.Target {
	target := &flow.Target{Locators: []element.Locator{g.locator()}}
	if g.coin() {
		target.Locators, target.Frames, target.Fallback = append(target.Locators, some(g, 2, g.locator)...), some(g, 2, g.locator), g.coin()
		target.Fingerprint = pointer(g, func() element.Fingerprint {
			return element.Fingerprint{
				Tag: g.prose(), Type: g.prose(), Role: g.prose(), Name: g.prose(), ID: g.prose(), FieldName: g.prose(), TestID: g.prose(),
				Classes: some(g, 2, g.prose), Href: g.prose(), Alt: g.prose(), Title: g.prose(), Placeholder: g.prose(), Text: g.prose(),
				Near: g.prose(), Context: g.prose(), XPath: g.prose(), IDXPath: g.prose(),
				Box: element.Box{X: g.number(9) - 3, Y: g.number(9), Width: g.number(9), Height: g.number(9)},
			}
		})
	}
	return target
}

func (g generator) url() flow.URL {
	return flow.URL{Origin: g.number(g.origins - 1), Path: pick(g, "/", g.reference()) + g.text()}
}

func (g generator) pair() flow.Pair { return flow.Pair{Name: g.prose(), Value: g.text()} }

func (g generator) file() flow.File {
	return pick(g, flow.File{Path: flow.Text(g.path())}, flow.File{Path: g.reference()}, flow.File{Name: g.filled(), MediaType: g.prose()})
}

func (g generator) request() flow.Request {
	r := flow.Request{Method: pick(g, "GET", "POST", "PROPFIND"), URL: g.url(), NoRedirect: g.coin()}
	r.Headers = some(g, 2, func() flow.Pair {
		return flow.Pair{Name: pick(g, "Accept", "x-id"), Value: flow.Text(strings.NewReplacer("\n", "", "\r", "").Replace(string(g.text())))}
	})
	switch g.number(2) {
	case 0:
		r.JSON = new(g.value(2))
	case 1:
		r.Raw = g.text()
	default:
		r.Form, r.Multipart = some(g, 2, g.pair), g.coin()
		r.Files = some(g, 2, func() flow.FilePart { return flow.FilePart{Field: g.prose(), File: g.file()} })
	}
	return r
}

func (g generator) query() *flow.Query {
	return &flow.Query{SQL: g.filled(), Params: some(g, 2, func() flow.Value { return g.value(1) })}
}

func (g generator) code() *flow.Code {
	return &flow.Code{
		Name: g.filled(), Params: g.object(1), Playwright: pointer(g, g.prose), Postman: pointer(g, g.prose), InPage: g.prose(),
		Imports:        some(g, 2, func() flow.PageObject { return flow.PageObject{Class: "LoanPage", File: g.path()} }),
		PostmanRequest: pointer(g, g.request), RestRequest: pointer(g, g.request), RestStatus: pick(g, 0, 201),
	}
}

func (g generator) missing() *flow.Missing {
	return &flow.Missing{Name: g.filled(), Params: g.object(1), Reason: g.filled()}
}

func (g generator) point() flow.Point { return flow.Point{X: g.number(9) - 1, Y: g.number(9)} }
func (g generator) size() flow.Size   { return flow.Size{Width: g.number(2000), Height: g.number(2000)} }

func (g generator) action() flow.Action {
	a := flow.Action{Kind: pick(g, flow.None, flow.Navigate, flow.Back, flow.Forward, flow.Reload, flow.CloseTab, flow.Resize, flow.Click, flow.Hover,
		flow.Fill, flow.Type, flow.Clear, flow.Press, flow.Select, flow.Tick, flow.Untick, flow.Focus, flow.Blur, flow.Upload, flow.Drag, flow.Scroll,
		flow.SetForm, flow.Sleep, flow.WaitFor, flow.WaitForLoad, flow.Screenshot, flow.Send, flow.RunQuery, flow.RunCode, flow.Unmapped)}
	switch a.Kind {
	case flow.Navigate:
		a.URL = g.url()
	case flow.Resize:
		a.Size = g.size()
	case flow.Click:
		a.Target, a.Button, a.Clicks, a.Position = g.target(), pick(g, "", "right", "middle"), g.number(3), pointer(g, g.point)
		a.Modifiers = some(g, 2, func() string { return pick(g, "Shift", "Alt") })
	case flow.Hover, flow.Clear, flow.Tick, flow.Untick, flow.Focus, flow.Blur, flow.Scroll:
		a.Target = g.target()
	case flow.Fill, flow.Type, flow.SetForm:
		a.Target, a.Value = g.target(), g.text()
	case flow.Press:
		a.Target, a.Value = maybe(g, g.target), g.text()
	case flow.Select:
		a.Target, a.Options = g.target(), some(g, 2, g.text)
	case flow.Upload:
		a.Target, a.Files, a.Chooser = g.target(), some(g, 2, g.file), g.coin()
	case flow.Drag:
		a.Target, a.Position, a.To, a.ToPosition = g.target(), pointer(g, g.point), g.target(), pointer(g, g.point)
	case flow.Sleep:
		a.Duration = g.duration()
	case flow.WaitFor:
		a.Target, a.State = g.target(), pick(g, "visible", "hidden", "attached", "detached")
	case flow.WaitForLoad:
		a.State = pick(g, "load", "domcontentloaded", "networkidle")
	case flow.Screenshot:
		a.Value = g.text()
	case flow.Send:
		a.Request = new(g.request())
	case flow.RunQuery:
		a.Query = g.query()
	case flow.RunCode:
		a.Code = g.code()
	case flow.Unmapped:
		a.Missing = g.missing()
	}
	return a
}

func (g generator) expect(value flow.Value) flow.Expect {
	switch op := pick(g, flow.Equals, flow.Differs, flow.Less, flow.AtMost, flow.Greater, flow.AtLeast, flow.Contains, flow.Matches, flow.IsPresent); op {
	case flow.IsPresent:
		return flow.Expect{Op: op}
	case flow.Matches:
		return flow.Expect{Op: op, Value: g.text()}
	default:
		return flow.Expect{Op: op, Value: value}
	}
}

func (g generator) ofText() flow.Expect { return g.expect(g.text()) }

func (g generator) ofCount() flow.Expect {
	return flow.Expect{Op: pick(g, flow.Equals, flow.Differs, flow.Less, flow.AtLeast), Value: pick[flow.Value](g, flow.Number("2"), g.reference())}
}

func (g generator) match() flow.RequestMatch {
	return flow.RequestMatch{Method: pick(g, "", "POST"), Path: pick(g, "", "/a/{id}", "/a/:b", "/"+g.text()), Query: some(g, 2, g.pair), Operation: g.prose()}
}

func (g generator) field() flow.FieldCheck {
	return flow.FieldCheck{Path: some(g, 2, g.prose), Expect: g.expect(g.value(1))}
}

func (g generator) shape() flow.Shape {
	s := flow.Shape{Type: pick(g, flow.AnyType, flow.Null, flow.Boolean, flow.Numeric, flow.String, flow.Array, flow.Record)}
	key := func(name string) flow.ShapeKey { return flow.ShapeKey{Name: name, Shape: g.shape()} }
	switch s.Type {
	case flow.Array:
		s.Item, s.Keys = pointer(g, g.shape), each([]string{"0", "2"}[:g.number(2)], key)
	case flow.Record:
		s.Keys = each(g.keys(2), key)
	}
	return s
}

func (g generator) check() flow.Check {
	c := flow.Check{Title: g.prose(), Timeout: g.duration(), Critical: g.coin(), Earlier: g.coin()}
	c.Kind = pick(g, flow.Response, flow.Visible, flow.Hidden, flow.Enabled, flow.Disabled, flow.ReadOnly, flow.Checked, flow.Unchecked, flow.HasText, flow.HasValue,
		flow.Attribute, flow.Count, flow.PageTitle, flow.PageURL, flow.SocketOpened, flow.SocketClosed, flow.SocketFrame, flow.Rows,
		flow.LocalStorage, flow.SessionStorage, flow.Cookie, flow.Downloaded, flow.FileContent, flow.Compare, flow.CodeCheck, flow.UnmappedCheck)
	switch c.Kind {
	case flow.HasText, flow.HasValue:
		c.Target, c.Expect = g.target(), g.ofText()
	case flow.Attribute:
		c.Target, c.Key, c.Expect = g.target(), g.filled(), g.ofText()
	case flow.Count:
		c.Target, c.Expect = g.target(), g.ofCount()
	case flow.PageTitle, flow.Downloaded:
		c.Expect = g.ofText()
	case flow.PageURL:
		c.Origin, c.Expect = g.number(g.origins-1), g.ofText()
	case flow.Response:
		c.Response = &flow.ResponseCheck{
			Match: pointer(g, g.match), Status: pick(g, 0, 200, 404), Shape: pointer(g, g.shape), NoGraphQLErrors: g.coin(), Within: g.duration(),
			Fields: some(g, 2, g.field), Body: pointer(g, g.ofText), RequestFields: some(g, 2, g.field),
			Headers: some(g, 2, func() flow.HeaderCheck { return flow.HeaderCheck{Name: g.name(), Expect: g.ofText()} }),
		}
	case flow.SocketOpened, flow.SocketClosed:
		c.Socket = &flow.SocketCheck{Path: g.text()}
	case flow.SocketFrame:
		c.Socket = &flow.SocketCheck{Path: g.text(), Sent: g.coin(), Prefix: g.prose(), Fields: some(g, 2, g.field), Shape: pointer(g, g.shape), Payload: pointer(g, g.ofText)}
	case flow.Rows:
		if c.Query, c.Key, c.Expect = g.query(), pick(g, "", "*", g.filled()), g.ofCount(); c.Key != "" {
			c.Expect = g.expect(g.value(1))
		}
	case flow.LocalStorage, flow.SessionStorage, flow.Cookie:
		c.Key, c.Expect = g.filled(), g.ofText()
	case flow.FileContent:
		c.Subject, c.Expect = g.text(), g.ofText()
	case flow.Compare:
		c.Subject, c.Expect = g.text(), g.expect(g.value(1))
	case flow.CodeCheck:
		c.Code = g.code()
	case flow.UnmappedCheck:
		c.Missing = g.missing()
	default:
		c.Target = g.target()
	}
	return c
}

func (g generator) capture() flow.Capture {
	c := flow.Capture{Variable: g.name(), Pattern: g.prose()}
	c.From = pick(g, flow.FromField, flow.FromText, flow.FromValue, flow.FromAttribute, flow.FromURL, flow.FromHeader, flow.FromCookie, flow.FromBody)
	if c.From == flow.FromText || c.From == flow.FromValue || c.From == flow.FromAttribute {
		c.Target = g.target()
	}
	if c.From == flow.FromAttribute || c.From == flow.FromHeader || c.From == flow.FromCookie {
		c.Key = g.filled()
	}
	if isFromResponse(c.From) {
		c.Response, c.Earlier = pointer(g, g.match), g.coin()
	}
	if c.From == flow.FromField {
		c.Field = some(g, 2, g.prose)
	}
	return c
}

func (g generator) step(action flow.Action) flow.Step {
	return flow.Step{
		Title: g.prose(), Group: g.prose(), Notes: some(g, 1, g.prose), Tab: g.number(1), Opens: g.number(1), Action: action,
		Dialogs: some(g, 1, func() flow.Dialog {
			return flow.Dialog{Accept: g.coin(), Answer: pointer(g, g.text), Message: pointer(g, g.ofText)}
		}),
		Checks: some(g, 3, g.check), Captures: some(g, 2, g.capture), Timeout: g.duration(), Pause: g.duration(),
	}
}

func (g generator) flow() *flow.Flow {
	kept := func() string { return pick(g, "", "on", "off", "on-failure") }
	origin := func() flow.Origin {
		return flow.Origin{Name: pick(g, "", "base", "b-end", g.prose()), Variable: pick(g, "BASE_URL", "B_END_URL"), URL: pick(g, "", "http://localhost:3000", "https://example.com/app")}
	}
	f := &flow.Flow{
		ID: pick(g, "", "E2E-LOAN-001", "007"), Name: g.prose(), Description: g.prose(), SpecRef: g.prose(), Notes: some(g, 2, g.prose),
		Tags:    some(g, 2, func() flow.Tag { return flow.Tag{Key: g.prose(), Values: some(g, 2, g.prose)} }),
		Origins: append(some(g, 2, origin), origin()), Viewport: pointer(g, g.size), StorageState: maybe(g, g.path), IgnoreHTTPSErrors: g.coin(),
		Artifacts: flow.Artifacts{Trace: kept(), Video: kept(), Screenshot: kept()}, ActionsOnly: g.coin(), CustomCode: true,
		Console: pointer(g, func() flow.Console {
			return flow.Console{Errors: g.coin(), Warnings: g.coin(), Allowed: some(g, 2, g.prose)}
		}),
		Datasets: some(g, 1, func() flow.Dataset {
			return flow.Dataset{Name: "loanTestData", File: pick(g, "", filepath.Join(g.root, "testdata", "loan.ts")), Record: g.prose()}
		}),
	}
	column := g.name()
	f.Rows = some(g, 2, func() flow.Object { return flow.Object{{Name: column, Value: g.value(1)}} })
	g.origins = len(f.Origins)
	for range 1 + g.number(2) {
		step := g.step(g.action())
		step.Calls = some(g, 1, func() flow.Step { return g.step(flow.Action{Kind: flow.Send, Request: new(g.request())}) })
		f.Steps = append(f.Steps, step)
	}
	f.Steps[0].SignIn = len(f.Steps) > 2
	return f
}
