package oxtest

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
)

type printer struct {
	flow.Printed
	flow    *flow.Flow
	dir     string
	out     strings.Builder
	words   []string
	refused string // why the command in words cannot be written
	skipped map[string]int
}

// Print is a flow.Printer. An action that the format lacks becomes `unsupported`, which fails. A check that it
// lacks is left out, with a comment in its place and a warning.
func Print(f *flow.Flow, o flow.PrintOptions) (*flow.Printed, error) {
	p := &printer{flow: f, dir: filepath.Dir(o.Path), skipped: map[string]int{}}
	p.comment(f.Name)
	if f.ActionsOnly {
		p.comment("Actions only: this test checks nothing.")
	}
	for _, note := range f.Notes {
		p.comment(note)
	}
	if len(f.Rows) > 0 || f.StorageState != "" {
		p.unsupported("data rows or a storage state", 0)
	}
	if f.Viewport != nil {
		p.action(flow.Step{Action: flow.Action{Kind: flow.Resize, Size: *f.Viewport}})
	}
	group := ""
	for _, step := range f.Steps {
		if step.Group != group && step.Group != "" {
			p.out.WriteString("\n")
			p.comment("Step: " + step.Group)
		}
		group = step.Group
		p.step(step)
	}
	if f.Console != nil {
		p.skip("the console")
	}
	for what, times := range p.skipped {
		p.Warnings = append(p.Warnings, fmt.Sprintf("an .ox.test file cannot check %s, so %d such checks were left out", what, times))
	}
	slices.Sort(p.Warnings)
	slices.Sort(p.Secrets)
	p.Text, p.Secrets = p.out.String(), slices.Compact(p.Secrets)
	return &p.Printed, nil
}

// Commands spells steps without a heading, for adding to a file.
func Commands(f *flow.Flow, steps ...flow.Step) string {
	p := &printer{flow: f, skipped: map[string]int{}}
	for _, step := range steps {
		p.step(step)
	}
	return p.out.String()
}

// Command spells a step that is one action at no address, without a line ending.
func Command(step flow.Step) string { return strings.TrimSpace(Commands(&flow.Flow{}, step)) }

func (p *printer) step(step flow.Step) {
	if step.Action.Kind != flow.None {
		p.action(step)
		p.Steps++
	}
	if step.Pause > 0 {
		p.action(flow.Step{Action: flow.Action{Kind: flow.Sleep, Duration: step.Pause}})
	}
	for _, check := range step.Checks {
		p.check(check, step.Tab)
	}
	for _, capture := range step.Captures {
		p.capture(capture, step.Tab)
	}
}

func (p *printer) comment(text string) {
	if text = strings.Join(strings.Fields(flow.Text(text).String()), " "); text != "" {
		p.out.WriteString("# " + text + "\n")
	}
}

func nameOf[Kind comparable](names map[string]Kind, kind Kind) string {
	for name, k := range names {
		if k == kind {
			return name
		}
	}
	return ""
}

func (p *printer) begin(command string, target *flow.Target, many bool) {
	p.words, p.refused = []string{command}, ""
	p.target(target, many)
}

func (p *printer) target(target *flow.Target, many bool) {
	if target == nil {
		return
	}
	p.words = append(p.words, spellTarget(target, many))
	for _, locator := range target.Locators {
		for l := &locator; l != nil; l = l.Within {
			p.references(flow.Text(l.Value + l.Name + l.HasText))
		}
	}
}

func (p *printer) references(text flow.Text) {
	for _, part := range text.Parts() {
		switch part.Kind {
		case flow.Env:
			p.Secrets = append(p.Secrets, part.Text)
		case flow.Data:
			p.refused = "the test data " + part.Text
		}
	}
}

func (p *printer) set(key string, value flow.Text) {
	p.references(value)
	p.words = append(p.words, spellText(key, value))
}

// add sets a key unless its value is the zero one.
func add[T comparable](p *printer, key string, value T) {
	var zero T
	if value != zero {
		p.words = append(p.words, spell(key, fmt.Sprint(value)))
	}
}

func (p *printer) point(key string, point *flow.Point) {
	if point != nil {
		add(p, key, fmt.Sprintf("%d,%d", point.X, point.Y))
	}
}

func (p *printer) end(tab int, timeout time.Duration) {
	if p.refused != "" {
		p.unsupported(p.refused, tab)
		return
	}
	add(p, "timeout", timeout.Milliseconds())
	add(p, "tab", tab)
	p.out.WriteString(strings.Join(p.words, " ") + "\n")
}

func (p *printer) unsupported(what string, tab int) {
	p.Warnings = append(p.Warnings, fmt.Sprintf("an .ox.test file cannot express %s, so the test fails there", what))
	p.missing(&flow.Missing{Name: what, Reason: "An .ox.test file cannot express this."}, tab)
}

func (p *printer) missing(m *flow.Missing, tab int) {
	p.begin("unsupported", nil, false)
	p.words = append(p.words, spell("what", m.Name), spell("reason", m.Reason))
	p.end(tab, 0)
}

func (p *printer) skip(what string) {
	p.skipped[what]++
	p.comment("Not checked in this format: " + what)
}

func (p *printer) address(origin int, path flow.Text) flow.Text {
	if !strings.HasPrefix(string(path), "/") || origin >= len(p.flow.Origins) {
		return path
	}
	if server := p.flow.Origins[origin]; server.URL != "" || origin == 0 {
		return flow.Text(server.URL) + path
	}
	return flow.Ref(flow.Env, p.flow.Origins[origin].Variable) + path
}

func (p *printer) action(step flow.Step) {
	a := step.Action
	name := nameOf(actions, a.Kind)
	p.begin(name, a.Target, false)
	switch a.Kind {
	case flow.Unmapped:
		p.missing(a.Missing, step.Tab)
		return
	case flow.RunCode:
		p.refused = "the mapped action " + a.Code.Name
	case flow.Send, flow.RunQuery:
		p.refused = "a " + string(a.Kind)
	case flow.Navigate:
		p.set("url", p.address(a.URL.Origin, a.URL.Path))
	case flow.Fill, flow.Type, flow.SetForm:
		p.set("value", a.Value)
	case flow.Press:
		p.set("key", a.Value)
	case flow.Screenshot:
		if a.Value != "" {
			p.set("path", p.relative(a.Value))
		}
	case flow.Drag:
		p.words = append(p.words, toWord)
		p.target(a.To, false)
	case flow.WaitFor:
		a.State = strings.TrimPrefix(cmp.Or(a.State, "visible"), "attached")
	}
	p.details(a)
	for _, dialog := range step.Dialogs {
		add(p, "dialog", map[bool]string{true: "accept", false: "dismiss"}[dialog.Accept])
		if dialog.Answer != nil {
			p.set("answer", *dialog.Answer)
		}
		if m := dialog.Message; m != nil && (m.Op == flow.Equals || m.Op == flow.Contains) {
			p.set("message", scalarText(m.Value))
		}
	}
	add(p, "opens", step.Opens)
	p.end(step.Tab, cmp.Or(a.Duration, step.Timeout))
}

// details spells the fields that only one kind of action sets.
func (p *printer) details(a flow.Action) {
	for _, option := range a.Options {
		p.set("value", option)
	}
	for _, file := range a.Files {
		if file.Path != "" {
			p.set("path", p.relative(file.Path))
		} else {
			p.words = append(p.words, spell("sample", file.Name), spell("type", file.MediaType))
		}
	}
	for _, modifier := range a.Modifiers {
		add(p, "modifier", modifier)
	}
	add(p, "width", a.Size.Width)
	add(p, "height", a.Size.Height)
	add(p, "button", a.Button)
	add(p, "clicks", a.Clicks)
	add(p, "chooser", a.Chooser)
	add(p, "state", a.State)
	p.point("position", a.Position)
	p.point("to_position", a.ToPosition)
}

func (p *printer) relative(path flow.Text) flow.Text {
	if relative, err := filepath.Rel(p.dir, string(path)); err == nil && filepath.IsAbs(string(path)) {
		return flow.Text(filepath.ToSlash(relative))
	}
	return path
}

func scalarText(value flow.Value) flow.Text {
	if text, ok := value.(flow.Text); ok {
		return text
	}
	return flow.Text(fmt.Sprint(value))
}

func (p *printer) check(c flow.Check, tab int) {
	name := nameOf(checks, c.Kind)
	switch {
	case c.Kind == flow.UnmappedCheck:
		p.missing(c.Missing, tab)
		return
	case c.Kind == flow.CodeCheck:
		p.unsupported("the mapped check "+c.Code.Name, tab)
		return
	case name == "" || c.Kind == flow.Response && (c.Response.Match == nil || c.Response.Match.Path == ""):
		p.skip(strings.ReplaceAll(string(c.Kind), "_", " "))
		return
	}
	p.begin(name, withoutImpliedFilter(c), c.Kind == flow.Count)
	add(p, "attribute", c.Key)
	if c.Kind == flow.PageURL && c.Expect.Op == flow.Equals && c.Origin > 0 {
		c.Expect.Value = p.address(c.Origin, scalarText(c.Expect.Value))
	}
	if c.Expect.Op == flow.IsPresent {
		c.Expect = flow.Expect{Op: flow.Matches, Value: flow.Text(`\S`)}
	}
	if at := slices.IndexFunc(relations, func(r relation) bool { return r.op == c.Expect.Op }); at >= 0 {
		p.set(relations[at].key, scalarText(c.Expect.Value))
	}
	r := c.Response
	if r != nil {
		add(p, "method", r.Match.Method)
		p.set("path", r.Match.Path)
		add(p, "operation", r.Match.Operation)
		add(p, "status", r.Status)
	}
	p.end(tab, c.Timeout)
	if p.Checks++; r != nil && (r.Shape != nil || r.Body != nil || r.Within > 0 || len(r.Fields)+len(r.Headers)+len(r.RequestFields) > 0) {
		p.skipped["the content of a response"]++
	}
}

// withoutImpliedFilter drops the visible=true that the reader adds to a check on visibility.
func withoutImpliedFilter(c flow.Check) *flow.Target {
	if c.Kind != flow.Visible && c.Kind != flow.Hidden {
		return c.Target
	}
	target := *c.Target
	target.Locators = slices.Clone(target.Locators)
	for i := range target.Locators {
		l := &target.Locators[i]
		l.Visible = l.Visible && (!takesFirst(l) || l.Nth != nil && *l.Nth != 0)
	}
	return &target
}

func (p *printer) capture(c flow.Capture, tab int) {
	p.begin(storeCommand, c.Target, false)
	switch c.From {
	case flow.FromText, flow.FromURL:
	case flow.FromValue:
		add(p, "from", c.From)
	case flow.FromAttribute:
		add(p, "attribute", c.Key)
	default:
		p.refused = "keeping " + strconv.Quote(c.Variable) + " from a " + string(c.From)
	}
	add(p, "pattern", c.Pattern)
	add(p, "as", c.Variable)
	p.end(tab, 0)
}
