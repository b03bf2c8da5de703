package printer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
)

// body is the statements of one test, while they are written.
type body struct {
	*file
	lines []string
	names jscode.Names
	// held are the values that have a variable, and misfits those that are not of the type of their place.
	held    map[*unit.Value]string
	misfits map[*unit.Value]bool
	// narrow are the values whose type is a literal or a tuple.
	narrow map[*unit.Value]bool
	casts  Casts
	// spies holds the variable for each function that prints, and for the requests.
	spies             map[string]string
	awaits, hasTimers bool
}

func (f *file) inline() *body {
	return &body{file: f, names: maps.Clone(f.taken), held: map[*unit.Value]string{}, misfits: map[*unit.Value]bool{}, spies: map[string]string{}}
}

func (f *file) newBody(test *unit.Test) *body {
	b := f.inline()
	if !f.TypeScript {
		return b
	}
	if b.narrow = map[*unit.Value]bool{}; f.Casts != nil {
		b.casts = f.Casts(test)
	}
	for _, slot := range f.catalog.Slots(&unit.Case{Before: test.Case.Before, Call: test.Case.Call, After: test.Case.After}) {
		b.misfits[slot.Value()] = slot.Declared && !slot.Suits() && !lacksOnlyListeners(slot)
		b.narrow[slot.Value()] = slot.Own != nil && (slot.Own.Kind == unit.Choice || slot.Own.Kind == unit.Tuple)
	}
	return b
}

// lacksOnlyListeners is true for an object without some callbacks that the probe, and not the type, requires.
func lacksOnlyListeners(slot inputs.Slot) bool {
	return slot.Own != nil && !slices.ContainsFunc(slot.Own.Members, func(m unit.Member) bool {
		return !m.Optional && m.Type.Kind != unit.Func && !slices.ContainsFunc(slot.Value().Keys, func(key *unit.Value) bool { return key.Text == m.Name })
	})
}

func (b *body) do(expression string) { b.lines = append(b.lines, expression+";") }

func (b *body) declare(name, annotation, value string) string {
	if !jscode.IsIdentifier(name) {
		name = jscode.Identifier(name)
	}
	name = b.names.New(name)
	b.do("const " + name + annotation + " = " + value)
	return name
}

// pause parts what has been written from what follows.
func (b *body) pause() {
	if n := len(b.lines); n > 0 && b.lines[n-1] != "" {
		b.lines = append(b.lines, "")
	}
}

func (f *file) test(group *unit.Group, test *unit.Test, title string) string {
	b := f.newBody(test)
	b.pin(test.Case.World)
	b.arrange(group.Target, test)
	if test.Raises != nil {
		b.expectError(test)
		b.check(test, "")
	} else {
		b.act(test)
	}
	const inner = jscode.Indent + jscode.Indent
	lines := append([]string{fmt.Sprintf("  it(%s, %s() => {", f.quote(title), map[bool]string{true: "async "}[b.awaits])}, comment(group, test, title, inner)...)
	for _, line := range b.lines {
		if line != "" {
			line = jscode.Wrap(line, inner)
		}
		lines = append(lines, line)
	}
	return strings.Join(append(lines, "  });"), "\n")
}

func (b *body) spy(object, member, replacement string) string {
	b.uses[b.runner.mocks], b.uses[usesSpies] = true, true
	return fmt.Sprintf(b.runner.spy, object, b.quote(member), replacement)
}

func (b *body) useSpyingHelper(name string, args ...string) string {
	b.uses[name], b.uses[b.runner.mocks], b.uses[usesSpies] = true, true, true
	return jscode.Call(name, args...)
}

// pin fixes the outside world.
func (b *body) pin(world []unit.Pin) {
	var now string
	for _, pin := range world {
		switch pin.Kind {
		case unit.PinClock:
			if pin.Value != nil {
				now = b.value(pin.Value)
			}
			b.hasTimers = b.hasTimers || pin.Value == nil || b.runner.stopClock == "" && !b.runner.asserts
		case unit.PinPatch:
			object, member, _ := strings.Cut(pin.At.Name, ".")
			b.do(b.spy(object, member, b.value(pin.Value)))
		case unit.PinRandom:
			b.do(b.useSpyingHelper("seedRandom", pin.Value.Text))
		case unit.PinEnviron:
			b.uses[usesEnvironment] = true
		case unit.PinEnv:
			b.uses[usesEnvironment] = true
			if variable := jscode.Member("process.env", pin.Name); pin.Value.Kind == unit.Str {
				b.do(variable + " = " + b.value(pin.Value))
			} else {
				b.do("delete " + variable)
			}
		}
	}
	b.stopClock(now)
}

func (b *body) stopClock(now string) {
	if now == "" && !b.hasTimers {
		return
	}
	b.uses[b.runner.mocks], b.uses[usesTimers] = true, true
	if b.runner.stopClock != "" && !b.hasTimers {
		b.do(fmt.Sprintf(b.runner.stopClock, now))
		return
	}
	var options, apis []string
	if b.hasTimers {
		apis = []string{b.quote("setTimeout"), b.quote("setInterval")}
	}
	if now != "" {
		options, apis = []string{"now: " + now}, append(apis, b.quote("Date"))
	}
	if b.runner.asserts {
		options = append([]string{"apis: " + jscode.Array(apis...)}, options...)
	}
	b.do(fmt.Sprintf(b.runner.fakeTimers, jscode.Options(options...)))
}

// arrange makes the calls that come first, and gives a variable to each input that is looked at afterwards.
func (b *body) arrange(target *unit.Callable, test *unit.Test) {
	call := test.Case.Call
	checks := func(of unit.Subject) []unit.Check {
		return slices.DeleteFunc(slices.Clone(test.Checks), func(c unit.Check) bool { return c.Of != of })
	}
	for _, pin := range test.Case.World {
		if pin.Kind != unit.PinHTTP {
			continue
		}
		if stub := b.useSpyingHelper("stubFetch", b.values(pin.Value.Items)...); len(checks(unit.OfRequests)) > 0 {
			b.spies[""] = b.declare("requests", "", stub)
		} else {
			b.do(stub)
		}
	}
	for _, earlier := range test.Case.Before {
		b.do(b.awaited(earlier, b.call(earlier, "")))
	}
	for _, check := range checks(unit.OfCallback) {
		if standIn := test.Case.StandIns()[check.Index]; b.held[standIn] == "" {
			behaviour := b.function(standIn, true)
			if behaviour == "() => undefined" {
				behaviour = ""
			}
			b.uses[b.runner.mocks], b.held[standIn] = true, b.declare(check.Name, "", fmt.Sprintf(b.runner.standIn, behaviour))
		}
	}
	if call.On != nil {
		b.hold(call.On, "")
	}
	for _, check := range test.Checks {
		at := check.Index
		if check.Op == unit.IsInput {
			at, _ = strconv.Atoi(check.Value.Text)
		}
		if at >= 0 && (check.Of == unit.OfArgument || check.Op == unit.IsInput) {
			b.holdArgument(target, call, at)
		}
	}
	// What builds the arguments may print too.
	for _, arg := range call.Args {
		if len(arg.Value.Then) > 0 || arg.Value.Kind == unit.Object && arg.Value.Call.Async {
			b.hold(arg.Value, arg.Name)
		}
	}
	for _, check := range slices.Concat(checks(unit.OfStdout), checks(unit.OfStderr)) {
		if at := strings.LastIndex(check.Name, "."); b.spies[check.Name] == "" {
			object, member := check.Name[:at], check.Name[at+1:]
			b.spies[check.Name] = b.declare(map[bool]string{true: "logError", false: member}[member == "error"], "",
				b.spy(object, member, map[bool]string{true: "() => {}", false: "() => true"}[object == "console"]))
		}
	}
}

func (b *body) holdArgument(target *unit.Callable, call *unit.Call, at int) {
	arg := call.Args[at]
	if b.held[arg.Value] != "" {
		return
	}
	if !b.TypeScript || b.misfits[arg.Value] || !b.widens(arg.Value) {
		b.hold(arg.Value, arg.Name)
		return
	}
	annotation := fmt.Sprintf(": %s[%d]", b.parameters(target, call), at)
	b.held[arg.Value] = b.declare(arg.Name, map[bool]string{true: annotation}[b.casts == 0], b.bare(arg.Value))
}

// widens reports whether TypeScript may infer a type for a variable that the parameter does not take.
func (b *body) widens(v *unit.Value) bool {
	isEmpty := len(v.Items) == 0 && (v.Kind == unit.List || v.Kind == unit.Set)
	return isEmpty || b.narrow[v] || (v.Kind != unit.Object || v.Call.Fn.Module == builtins) && slices.ContainsFunc(v.Parts(), b.widens)
}

// parameters spells the type of the parameters of what a call calls.
func (b *body) parameters(target *unit.Callable, call *unit.Call) string {
	switch target.Form {
	case unit.Constructor:
		return "ConstructorParameters<typeof " + b.ref(call.Fn) + ">"
	case unit.Function:
		return "Parameters<typeof " + b.ref(call.Fn) + ">"
	}
	return "Parameters<typeof " + b.held[call.On] + "." + lastName(call.Fn.Name) + ">"
}

// consumed spells the call under test with all that gives its value, but for a last await.
func (b *body) consumed(test *unit.Test) (text string, isPromise bool) {
	call, consume := test.Case.Call, test.Consume
	text = b.call(call, "")
	if consume.How == "" {
		if call.Async {
			text = b.promise(text)
		}
		return text, call.Async
	}
	text = b.awaited(call, text)
	count := map[bool]string{true: strconv.Itoa(consume.Count)}[consume.How == unit.ConsumeFirst]
	switch {
	case consume.Async:
		b.uses["collect"] = true
		return b.promise(jscode.Call("collect", text, count)), true
	case count != "":
		b.uses["take"] = true
		return jscode.Call("take", text, count), false
	}
	return "[..." + text + "]", false
}

// act makes the call of a test that returns, and asserts what it gave and did.
func (b *body) act(test *unit.Test) {
	text, isPromise := b.consumed(test)
	if isPromise {
		text, b.awaits = "await "+text, true
	}
	ofResult := slices.DeleteFunc(slices.Clone(test.Checks), func(c unit.Check) bool { return c.Of != unit.OfResult })
	isUsed := len(test.Case.After) > 0 && test.Case.Call.On == nil
	const longestInline = 48
	isSimple := len(ofResult) == 1 && len(ofResult[0].Path) == 0 && !isUsed && ofResult[0].Op == unit.Equals && len(text) <= longestInline
	if len(b.lines) > 1 {
		b.pause()
	}
	switch {
	case isSimple:
		b.check(test, text)
		return
	case len(ofResult) == 0 && !isUsed:
		b.do(text)
	case test.Case.Call.Form == unit.Constructor:
		text = b.declare(b.nounFor(test.Case.Call), "", text)
	default:
		text = b.declare("result", "", text)
	}
	b.pause()
	b.check(test, text)
}

// comment gives the path condition where the title does not, and says when a test shows a likely bug.
func comment(group *unit.Group, test *unit.Test, title, indent string) (lines []string) {
	const width = 77
	isOwn := !slices.ContainsFunc(group.Tests, func(other *unit.Test) bool { return other != test && slices.Equal(other.Conditions, test.Conditions) })
	var kept []string
	for sentence := range strings.SplitSeq(strings.ReplaceAll(test.Doc, "\nand ", " and "), ".\n") {
		sentence = strings.TrimSuffix(strings.ReplaceAll(sentence, "\n", " "), ".")
		isCondition := strings.HasPrefix(sentence, "When ") && !strings.HasSuffix(sentence, "that it calls") &&
			!strings.HasSuffix(sentence, "among other conditions") && len(sentence) < 2*width && isOwn
		// A list of all that did not happen on the way is more than a reader wants.
		saysMore := !strings.Contains(title, " when ") || len(test.Conditions) > len(test.Because)+1
		if isCondition && saysMore || strings.HasPrefix(sentence, "Reproduces") || strings.HasPrefix(sentence, "The code") {
			kept = append(kept, denial.ReplaceAllString(sentence, "$1!(")+".")
		}
	}
	line := ""
	for word := range strings.FieldsSeq(strings.Join(kept, " ")) {
		if line != "" && len(indent)+len(line)+len(word) >= width {
			lines, line = append(lines, indent+jscode.Comment(line)), ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	if line != "" {
		lines = append(lines, indent+jscode.Comment(line))
	}
	return lines
}
