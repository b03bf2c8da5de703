package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

// A use is an action or a check as it is written: a name and its parameters.
type use struct {
	name   string // in snake case; empty if there is none
	at     *tree.Node
	params *fields
}

// use finds the name and the parameters among the keys that are left in a step or a check. They may
// stand under `params`, beside the name, or in the short form under the name itself.
func (b *builder) use(f *fields, isKnown func(string) bool, nameKeys ...string) use {
	u := use{at: f.take(nameKeys...), params: f}
	params := f.take("params", "with", "args", "parameters")
	var short *tree.Node
	if u.at == nil {
		short = f.shortForm(&u, isKnown)
	} else if u.at.Kind == tree.Map {
		// As in `check: {…}`, which reads as that mapping would.
		f.add(u.at)
		return b.use(f, isKnown, append(nameKeys, "type")...)
	}
	if u.at == nil {
		return u
	}
	u.name = snake(strings.TrimSpace(b.prose(u.at)))
	f.at, f.what = u.at, u.at.Text
	b.addParams(f, params)
	b.addParams(f, short)
	return u
}

func (b *builder) addParams(f *fields, params *tree.Node) {
	switch resolved := b.resolve(params); {
	case resolved == nil || resolved.Kind == tree.Null:
	case resolved.Kind == tree.Map && params.Kind == tree.Map:
		beside := f.entries
		f.entries = nil
		f.add(params)
		f.entries, f.nested = append(f.entries, beside...), true
	default:
		f.short = params
	}
}

// shortForm takes the key that is a known name, or else the only key.
func (f *fields) shortForm(u *use, isKnown func(string) bool) *tree.Node {
	var left []*entry
	for i := range f.entries {
		if e := &f.entries[i]; !e.taken {
			left = append(left, e)
		}
	}
	for _, e := range left {
		if isKnown(e.name) || len(left) == 1 && nearMiss(e.name, f.asked) == "" {
			e.taken, u.at = true, e.Key
			return e.Value
		}
	}
	return nil
}

// asFields lets a bare name stand for a mapping that has only that.
func (b *builder) asFields(n *tree.Node, what, nameKey string) *fields {
	if n = b.resolve(n); n.Kind == tree.String {
		wrapped := n.Beside(tree.Map, "")
		wrapped.Pairs = []tree.Pair{{Key: n.Beside(tree.String, nameKey), Value: n}}
		n = wrapped
	}
	return b.fields(n, what).loosely()
}

// extras are the parts of a step that do not depend on its action.
type extras struct {
	checks, captures, dialogs, calls *tree.Node
	tab, system                      *tree.Node
}

func (b *builder) stepHead(n *tree.Node) (flow.Step, extras, use) {
	f := b.asFields(n, "a step", "action")
	step := flow.Step{
		Pos:     n.Pos(),
		Title:   b.description(f.take("description")),
		Group:   b.prose(f.take("group")),
		Notes:   each(b.items(f.take("notes")), b.note),
		Opens:   b.natural(f.take("opens")),
		Timeout: b.duration(f.take("timeout")),
		SignIn:  b.flag(f.take("part_of_login"), false),
	}
	x := extras{tab: f.take("tab"), system: f.take("system"), dialogs: f.take("dialogs", "dialog"), calls: f.take("calls")}
	x.checks = f.take("checks", "assertions", "expect", "then")
	x.captures = f.take("capture", "captures", "extract", "save")
	if f.has("action", "include") {
		x.checks = cmp.Or(x.checks, f.take("assert", "check", "verify"))
		x.captures = cmp.Or(x.captures, f.take("store"))
	}
	wait := f.take("wait")
	if b.isTitled(f) {
		step.Title = cmp.Or(step.Title, b.description(f.take("title")))
	}
	u := b.use(f, b.isAction, "action", "check", "assert")
	switch {
	case wait != nil && u.name == "" && x.checks == nil && x.captures == nil:
		u.name, u.at, f.at, f.what = "wait", wait, wait, "wait"
		b.addParams(f, wait)
	case u.name == "" && x.checks == nil && x.captures == nil:
		f.missing("an `action`", []string{"action"})
	default:
		step.Pause = b.duration(wait)
	}
	x.system = cmp.Or(x.system, f.take("system"))
	return step, x, u
}

// isTitled tells a step's title, which stands before an action in the short form, from a check on the page's.
func (b *builder) isTitled(f *fields) bool {
	at := slices.IndexFunc(f.entries, func(e entry) bool { return e.name == "title" })
	return at >= 0 && !f.has("action", "check", "assert") &&
		slices.ContainsFunc(f.entries[at+1:], func(e entry) bool { return !e.taken && b.isAction(e.name) })
}

// description may name a mapping's parameters.
func (b *builder) description(n *tree.Node) string {
	if n != nil && b.template != nil && n.IsScalar() {
		return strings.TrimSpace(b.interpolate(n).String())
	}
	return b.heading(n)
}

// step reads one entry of `steps`, which may stand for several steps of the flow.
func (b *builder) step(n *tree.Node) {
	if b.expanded++; b.isTooLarge(n) {
		return
	}
	step, x, u := b.stepHead(n)
	defer b.inSystem(x.system)()
	if x.tab != nil {
		b.tabs.current, b.tabs.numbered = b.natural(x.tab), true
	}
	first := len(b.flow.Steps)
	parts := b.action(u, &step)
	if parts == nil {
		b.stepTail(&step, x, u, step.Action.Kind == flow.None)
		b.add(step)
		return
	}
	outer := b.group
	b.group = cmp.Or(b.group, step.Group, step.Title, parts.title)
	parts.add()
	b.group = outer
	if len(b.flow.Steps) == first {
		return
	}
	for i := range b.flow.Steps[first:] {
		part := &b.flow.Steps[first+i]
		part.Timeout, part.SignIn = cmp.Or(part.Timeout, step.Timeout), part.SignIn || step.SignIn
	}
	last := &b.flow.Steps[len(b.flow.Steps)-1]
	last.Pause, last.Opens, last.Notes = last.Pause+step.Pause, cmp.Or(step.Opens, last.Opens), append(last.Notes, step.Notes...)
	b.stepTail(last, x, u, true)
	if x.checks != nil {
		b.signingIn = nil
	}
}

// inSystem addresses a system, if n names one, until the function that it returns is called.
func (b *builder) inSystem(n *tree.Node) (leave func()) {
	outer := b.system
	if n != nil {
		b.originNamed(n)
		b.system = b.word(n)
	}
	return func() { b.system = outer }
}

// stepTail reads what follows the action. With earlier, traffic from before the action counts.
func (b *builder) stepTail(step *flow.Step, x extras, u use, earlier bool) {
	step.Dialogs = append(step.Dialogs, each(b.items(x.dialogs), b.dialog)...)
	step.Checks = append(step.Checks, b.checks(x.checks, checkContext{step.Action, earlier})...)
	step.Captures = append(step.Captures, b.captures(x.captures, checkContext{step.Action, earlier})...)
	step.Calls = append(step.Calls, each(b.items(x.calls), b.call)...)
	if title := u.params.takeLoose("name", "title"); title != nil && step.Title == "" {
		step.Title = b.heading(title)
	}
	u.params.takeLoose("id", "type")
	u.params.done()
}

// call reads a request that a browser action was seen to make.
func (b *builder) call(n *tree.Node) flow.Step {
	step, x, u := b.stepHead(n)
	step.Tab = b.natural(x.tab)
	if b.action(u, &step); step.Action.Kind != flow.Send {
		b.fail(n, "a call must be a send_api_request")
	}
	b.stepTail(&step, x, u, false)
	return step
}

func (b *builder) dialog(n *tree.Node) flow.Dialog {
	if n.IsScalar() {
		return flow.Dialog{Accept: b.choice(n, "accept", "dismiss") == "accept"}
	}
	f := b.fields(n, "a dialog")
	defer f.done()
	dialog := flow.Dialog{Accept: b.flag(f.take("accept"), true)}
	if answer := f.take("answer"); answer != nil {
		dialog.Answer = new(b.text(answer))
	}
	if message := f.take("message"); message != nil {
		dialog.Message = new(asText(b.expectation(message, flow.Equals)))
	}
	return dialog
}

// compound is an action that stands for other steps.
type compound struct {
	title string
	add   func()
}

func (b *builder) isAction(name string) bool {
	return b.vocabulary.actions[name] != nil || actions[name] != nil || compounds[name] != nil || b.checkAsAction(name) != ""
}

// checkAsAction returns the check that an action such as check_text or verify_url stands for, or "".
func (b *builder) checkAsAction(name string) string {
	for _, prefix := range []string{"", "check_", "assert_", "verify_", "expect_", "wait_for_"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && b.isCheck(rest) {
			return rest
		}
	}
	return ""
}

// action fills in a step's action, or else returns the steps that it stands for. A user's mapping comes
// before what is built in.
func (b *builder) action(u use, step *flow.Step) *compound {
	p := u.params
	if mapping := b.mapping(b.vocabulary.actions, u.name); mapping != nil {
		return b.mappedAction(mapping, u, step)
	}
	if actions[u.name] != nil || compounds[u.name] != nil {
		step.Timeout = cmp.Or(b.duration(p.take("timeout")), step.Timeout)
	}
	switch {
	case u.name == "":
	case compounds[u.name] != nil:
		return compounds[u.name](b, p, step)
	case actions[u.name] != nil:
		actions[u.name](b, p, step)
	case b.checkAsAction(u.name) != "":
		u.name = b.checkAsAction(u.name)
		b.checkStep(u, step)
	default:
		known := slices.Concat(slices.Sorted(maps.Keys(b.vocabulary.actions)), actionNames)
		step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.unmapped(u, "action", actionMappings, known)}
	}
	return nil
}

func (b *builder) checkStep(u use, step *flow.Step) {
	step.Checks = b.check(u, flow.Check{Pos: step.Pos, Timeout: step.Timeout}, checkContext{earlier: true})
	step.Timeout = 0
}

func (b *builder) unmapped(u use, what, file string, known []string) *flow.Missing {
	b.warn(u.at, "the %s %q is not known, so the test fails there; the nearest is %q, or define it in %s.yaml",
		what, u.at.Text, diag.Nearest(u.name, known), file)
	return &flow.Missing{
		Name:   u.at.Text,
		Params: b.asWritten(u.params),
		Reason: fmt.Sprintf("The %s %q is not defined in %s.yaml.", what, u.at.Text, file),
	}
}

// impossible is for a known action or check that cannot be carried out as it is written.
func (b *builder) impossible(p *fields, format string, args ...any) *flow.Missing {
	reason := fmt.Sprintf(format, args...)
	b.warn(p.at, "%s cannot be carried out, so the test fails there: %s", p.what, reason)
	for i := range p.entries {
		p.entries[i].taken = p.entries[i].taken && p.entries[i].loose
	}
	return &flow.Missing{Name: p.what, Params: b.asWritten(p), Reason: fmt.Sprintf("%s cannot be carried out: %s.", p.what, reason)}
}

// asWritten gives parameters that no test will read, for a comment.
func (b *builder) asWritten(p *fields) flow.Object {
	var written func(n *tree.Node) flow.Value
	written = func(n *tree.Node) flow.Value {
		switch n.Kind {
		case tree.String:
			return flow.Text(flow.Text(n.Text).String())
		case tree.List:
			return append([]flow.Value{}, each(n.Items, written)...)
		case tree.Map:
			object := flow.Object{}
			for _, pair := range n.Pairs {
				object = append(object, flow.Field{Name: pair.Key.Text, Value: written(pair.Value)})
			}
			return object
		}
		return b.value(n)
	}
	var params flow.Object
	for _, pair := range p.arguments("value") {
		params = append(params, flow.Field{Name: pair.Key.Text, Value: written(pair.Value)})
	}
	return params
}

var stepNumber = lazyre.New(`^(?i:after)?[ _-]*(?i:step)?[ _-]*([0-9]+)$`)

// stepBefore returns the index of the step that an assertion's `when` names, else the number of steps.
func (b *builder) stepBefore(assertion *tree.Node, steps []*tree.Node) int {
	when := cmp.Or(assertion.Get("when"), assertion.Get("after"), assertion.Get("after_step"), assertion.Get("params").Get("when"))
	if when == nil {
		return len(steps)
	}
	if match := stepNumber.FindStringSubmatch(when.Text); match != nil {
		number, _ := strconv.Atoi(match[1])
		if number < 1 || number > len(steps) {
			b.fail(when, "there is no step %s; they count from 1 to %d", match[1], len(steps))
			return len(steps)
		}
		return number - 1
	}
	wanted := snake(when.Text)
	for _, key := range []string{"id", "name", "description", "action"} {
		for i, step := range slices.Backward(steps) {
			if name := step.Get(key); name != nil && (snake(name.Text) == wanted || "after_"+snake(name.Text) == wanted) {
				return i
			}
		}
	}
	b.warn(when, "%s names no step, so this is checked after the last one; give a step's number, id or action", tree.Inline(when))
	return len(steps)
}

// assertions adds checks that belong to no action, as one step for each run of them on one system.
func (b *builder) assertions(nodes []*tree.Node) {
	system := func(n *tree.Node) *tree.Node { return cmp.Or(n.Get("system"), n.Get("params").Get("system")) }
	for len(nodes) > 0 {
		step, named := flow.Step{Pos: nodes[0].Pos()}, system(nodes[0])
		leave := b.inSystem(named)
		for len(nodes) > 0 && (system(nodes[0]) == nil || b.prose(system(nodes[0])) == b.prose(named)) {
			step.Checks = append(step.Checks, b.checks(nodes[0], checkContext{earlier: true})...)
			nodes = nodes[1:]
		}
		b.add(step)
		leave()
	}
}
