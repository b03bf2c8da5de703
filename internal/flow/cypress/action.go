package cypress

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

func (p *printer) action(a flow.Action) {
	switch a.Kind {
	case flow.None:
	case flow.Navigate:
		p.visit(a.URL)
	case flow.Back, flow.Forward:
		p.command("cy.go", jscode.String(string(a.Kind)), p.options())
	case flow.Reload:
		p.command("cy.reload", p.options())
	case flow.Resize:
		p.command("cy.viewport", strconv.Itoa(a.Size.Width), strconv.Itoa(a.Size.Height))
	case flow.Sleep:
		p.command("cy.wait", jstest.Milliseconds(a.Duration))
	case flow.WaitForLoad:
		if a.State == "networkidle" {
			p.warn("Cypress cannot wait for an idle network; the test waits for the page to load")
		}
		p.command(jscode.Call("cy.document", p.options())+".should", "'have.property'", "'readyState'", "'complete'")
	case flow.Screenshot:
		name := filepath.Base(string(a.Value)) // Cypress chooses the folder and the extension
		p.command("cy.screenshot", jstest.When(a.Value != "", p.Text(flow.Text(strings.TrimSuffix(name, ".png")))))
	case flow.Send:
		p.send(a.Request)
	case flow.RunQuery:
		p.refuse(p.step.Pos, "a database query")
	case flow.RunCode:
		p.refuse(p.step.Pos, "the Playwright code of the action "+strconv.Quote(a.Code.Name))
	case flow.Unmapped:
		p.Missing("action", a.Missing, p.fail)
	default:
		if p.canFind(a.Target, a.To) {
			p.elementAction(a)
		}
	}
}

func (p *printer) command(function string, arguments ...string) {
	p.Line("%s;", jscode.Call(function, arguments...))
}

func (p *printer) options(members ...string) string {
	return jscode.Options(append(members, jstest.Timeout(p.step.Timeout))...)
}

func (p *printer) visit(u flow.URL) {
	if p.visited == nil {
		p.visited = &u.Origin
	}
	if *p.visited != u.Origin {
		p.refuse(p.step.Pos, "pages of two origins in one test")
		return
	}
	expectsError := slices.ContainsFunc(p.step.Checks, func(c flow.Check) bool { return c.Response != nil && c.Response.Status >= 400 })
	p.command("cy.visit", p.address(u), p.options(jstest.When(expectsError, "failOnStatusCode: false")))
}

func (p *printer) address(u flow.URL) string {
	switch {
	case jstest.StartsWithReference(u.Path):
		return p.Call("addressAt", p.server(u.Origin), p.Path("", u.Path))
	case u.Origin == 0:
		p.usesBase = true
		return p.Path("", cmp.Or(u.Path, "/"))
	}
	return p.Path(p.server(u.Origin), u.Path)
}

func (p *printer) server(index int) string {
	origin := jstest.OriginOf(p.Flow, index)
	if index == 0 {
		return p.Call("baseUrl")
	}
	if origin.URL == "" {
		p.NeedsVariable(origin.Variable)
	}
	return p.Call("serverOf", jscode.String(origin.Variable), jstest.When(origin.URL != "", jscode.String(origin.URL)))
}

var methods = map[flow.ActionKind]string{flow.Clear: "clear", flow.Focus: "focus", flow.Scroll: "scrollIntoView"}

func (p *printer) elementAction(a flow.Action) {
	timeout := p.step.Timeout
	switch a.Kind {
	case flow.Click:
		p.click(a)
	case flow.Hover:
		p.warn("Cypress cannot move the mouse: a hover sends events, and what CSS :hover reveals stays hidden")
		for _, event := range []string{"'pointerover'", "'mouseover'", "'mouseenter'"} {
			p.command(p.get(a.Target, timeout)+".trigger", event)
		}
	case flow.Fill, flow.Type:
		p.typeText(a)
	case flow.Press:
		p.press(a)
	case flow.SetForm:
		p.Line("%s;", p.find("setField", a.Target, timeout, p.Text(a.Value)))
	case flow.Tick, flow.Untick: // which, after cy.get, would tick every match
		p.command(p.find("find", a.Target, timeout)+"."+string(a.Kind), p.options())
	case flow.Blur:
		p.command(p.get(a.Target, timeout)+".blur", p.options("force: true"))
	case flow.Select:
		p.command(p.get(a.Target, timeout)+".select", jstest.OneOrList(a.Options, p.Text), p.options())
	case flow.Upload:
		p.upload(a)
	case flow.Drag:
		p.warn("Cypress cannot move the mouse: a drag sends events, which not every page follows")
		p.command(p.Use("drag"), "() => "+p.get(a.Target, timeout), "() => "+p.get(a.To, timeout),
			cmp.Or(point(a.Position), jstest.When(a.ToPosition != nil, "{}")), point(a.ToPosition))
	case flow.WaitFor:
		p.waitFor(a)
	default:
		if method := methods[a.Kind]; method != "" {
			p.command(p.get(a.Target, timeout)+"."+method, p.options())
		} else {
			p.refuse(p.step.Pos, "the action "+string(a.Kind))
		}
	}
}

func point(at *flow.Point) string {
	if at == nil {
		return ""
	}
	return fmt.Sprintf("{ x: %d, y: %d }", at.X, at.Y)
}

var modifiers = map[string]string{"Alt": "alt", "Control": "ctrl", "ControlOrMeta": "ctrl", "Meta": "meta", "Shift": "shift"}

func (p *printer) click(a flow.Action) {
	method := cmp.Or(jstest.When(a.Button == "right", ".rightclick"), jstest.When(a.Clicks == 2, ".dblclick"), ".click")
	if a.Button == "middle" || a.Clicks > 2 {
		p.refuse(p.step.Pos, cmp.Or(jstest.When(a.Clicks > 2, "a triple click"), "a click of the middle button"))
		return
	}
	var held, arguments []string
	for _, modifier := range a.Modifiers {
		held = append(held, jstest.When(modifiers[modifier] != "", modifiers[modifier]+"Key: true"))
	}
	if a.Position != nil {
		arguments = []string{strconv.Itoa(a.Position.X), strconv.Itoa(a.Position.Y)}
	}
	p.command(p.get(a.Target, p.step.Timeout)+method, append(arguments, p.options(held...))...)
}

func (p *printer) typeText(a flow.Action) {
	field := p.get(a.Target, p.step.Timeout)
	if a.Kind == flow.Fill { // .type alone appends
		field += "." + jscode.Call("clear", p.options())
	}
	if a.Value == "" { // which .type refuses
		p.Line("%s;", field)
		return
	}
	isSecret := slices.ContainsFunc(a.Value.Parts(), func(part flow.Part) bool { return part.Kind == flow.Env })
	mayHaveBraces := !a.Value.IsLiteral() || strings.Contains(string(a.Value), "{")
	p.command(field+".type", p.Text(a.Value),
		p.options(jstest.When(mayHaveBraces, "parseSpecialCharSequences: false"), jstest.When(isSecret, "log: false")))
}

var keys = map[string]string{
	"Enter": "enter", "Escape": "esc", "Backspace": "backspace", "Delete": "del", "Insert": "insert", "Home": "home", "End": "end",
	"PageUp": "pageUp", "PageDown": "pageDown", "ArrowUp": "upArrow", "ArrowDown": "downArrow", "ArrowLeft": "leftArrow", "ArrowRight": "rightArrow",
}

// keySequence spells a key for .type, or returns "" if that has no way to send it.
func keySequence(combination string) string {
	held := ""
	for {
		modifier, rest, _ := strings.Cut(combination, "+")
		if modifiers[modifier] == "" || rest == "" {
			break
		}
		held, combination = held+"{"+modifiers[modifier]+"}", rest
	}
	switch key := cmp.Or(map[string]string{"Space": " ", "{": "{{}"}[combination], combination); {
	case (held == "{ctrl}" || held == "{meta}") && strings.EqualFold(key, "a"):
		return "{selectAll}"
	case keys[key] != "":
		return held + "{" + keys[key] + "}"
	case utf8.RuneCountInString(key) == 1 || key == "{{}":
		return held + key
	}
	return ""
}

func (p *printer) press(a flow.Action) {
	target := a.Target
	switch sequence := keySequence(string(a.Value)); {
	case a.Value == "Tab":
		if target != nil {
			p.command(p.get(target, p.step.Timeout) + ".focus")
		}
		p.command("cy.press", "Cypress.Keyboard.Keys.TAB")
	case sequence == "":
		p.refuse(p.step.Pos, "the key "+a.Value.String())
	default:
		if target == nil {
			target = &flow.Target{Fallback: true, Locators: []element.Locator{{By: element.CSS, Value: ":focus", Nth: new(-1)}, {By: element.CSS, Value: "body"}}}
		}
		// Without force, .type first clicks an element that does not have the focus.
		p.command(p.get(target, p.step.Timeout)+".type", jscode.String(sequence), p.options("force: true"))
	}
}

func (p *printer) upload(a flow.Action) {
	files := jstest.OneOrList(a.Files, func(f flow.File) string {
		if f.Path != "" {
			return p.path(f.Path)
		}
		return jscode.Object("contents: Cypress.Buffer.from("+jstest.Bytes(f.Content())+")", "fileName: "+p.Text(flow.Text(f.Name)),
			jstest.When(f.MediaType != "", "mimeType: "+jscode.String(f.MediaType)))
	})
	if target := p.get(a.Target, p.step.Timeout); a.Chooser {
		p.command(p.Use("chooseFiles"), "() => "+target, files)
	} else {
		p.command(target+".selectFile", files, p.options("force: true")) // the input is often hidden
	}
}

func (p *printer) waitFor(a flow.Action) {
	c := flow.Check{Kind: flow.Visible, Target: a.Target, Timeout: p.step.Timeout}
	switch a.State {
	case "hidden":
		c.Kind = flow.Hidden
	case "attached":
		c.Kind, c.Expect = flow.Count, flow.Expect{Op: flow.IsPresent}
	case "detached":
		c.Kind, c.Expect = flow.Count, flow.Expect{Op: flow.Equals, Value: flow.Number("0")}
	}
	p.elementCheck(c)
}
