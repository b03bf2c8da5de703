package printer

import (
	"slices"

	"github.com/testwright/testwright/internal/unit"
)

// scenario writes the statements of one test.
type scenario struct {
	*body
	test *unit.Test
	call *unit.Call

	// What the checks start from. The result is the call itself while nothing has had to name it.
	receiver, outcome, raised, requests *node
	args                                []*node
	output                              map[unit.Subject]*node
	// afterwards are the assertions on the exception that its with statement could not make.
	afterwards []*node
}

func (b *body) scenario(t *unit.Test) {
	s := &scenario{body: b, test: t, call: t.Case.Call, output: map[unit.Subject]*node{}}
	s.pinWorld()
	if !sharesLoop(t) {
		s.run()
		return
	}
	name := b.local("scenario")
	b.gap()
	b.open([]string{b.indent + "async def " + name + "():"})
	b.inLoop = true
	s.run()
	b.inLoop = false
	b.close()
	b.gap()
	b.emit(b.await(call(name)))
}

// sharesLoop reports whether one asyncio.run around one call is not enough for t.
func sharesLoop(t *unit.Test) bool {
	awaits := 0
	inspect := func(v *unit.Value) bool {
		if v.Call != nil && awaited(v.Call) {
			awaits++
		}
		for _, c := range v.Then {
			if awaited(c) {
				awaits++
			}
		}
		return false
	}
	visit := func(c *unit.Call) {
		if awaited(c) {
			awaits++
		}
		for _, v := range c.Values() {
			contains(v, inspect)
		}
	}
	visit(t.Case.Call)
	for _, c := range slices.Concat(t.Case.Before, t.Case.After) {
		visit(c)
	}
	return awaits > 1 || t.Consume.Async
}

func (s *scenario) run() {
	s.arrange()
	s.stage()
	s.act()
	s.stage()
	for _, statement := range s.afterwards {
		s.emit(statement)
	}
	for _, c := range s.test.Checks {
		if c.Of != unit.OfAfter {
			s.check(c)
		}
	}
	s.after()
}

func (s *scenario) checksOf(subjects ...unit.Subject) []unit.Check {
	return slices.DeleteFunc(slices.Clone(s.test.Checks), func(c unit.Check) bool { return !slices.Contains(subjects, c.Of) })
}

// revisits reports whether a check needs the argument at index, or with -1 the receiver, again.
func revisits(t *unit.Test, index int) bool {
	return slices.ContainsFunc(t.Checks, func(c unit.Check) bool {
		return c.Of == unit.OfArgument && c.Index == index || c.Of == unit.OfReceiver && index == -1 ||
			c.Op == unit.IsInput && c.Value.Text == small(index).flat
	})
}

func (s *scenario) printsChecked() bool { return len(s.checksOf(unit.OfStdout, unit.OfStderr)) > 0 }

func (s *scenario) arrange() {
	for _, c := range s.test.Case.Before {
		s.perform(s.apply(c, nil, s.setupArguments(c)))
	}
	if on := s.call.On; on != nil && on.Kind == unit.Named && !inPlace(s.call) {
		s.receiver = s.column(noun(on), false, func() *node { return s.value(on) })
	} else if on != nil {
		s.receiver = s.named(on, s.receiverNoun())
	}
	// What builds an argument must not raise, warn or print in place of the call under test. And
	// once one object is built ahead, all are, to keep their order.
	ahead := s.test.Raises != nil || len(s.test.Warns) > 0 || s.printsChecked() || len(s.checksOf(unit.OfLogs)) > 0
	for i, arg := range s.call.Args {
		ahead = ahead || runsCode(arg.Value) && (revisits(s.test, i) || needsStatements(arg.Value))
	}
	for i, arg := range s.call.Args {
		switch {
		case revisits(s.test, i) && (!s.tabulating() || mutable(arg.Value)), ahead && contains(arg.Value, buildsObject):
			s.args = append(s.args, s.named(arg.Value, arg.Name))
		case runsCode(arg.Value):
			s.args = append(s.args, s.valueNamed(arg.Value, arg.Name))
		default:
			s.args = append(s.args, s.column(arg.Name, true, func() *node { return s.value(arg.Value) }))
		}
	}
}

// buildsObject is true for an Object, except a slice, which reads best between its brackets.
func buildsObject(v *unit.Value) bool {
	return v.Kind == unit.Object && v.Call.Fn != unit.Ref{Module: "builtins", Name: "slice"}
}

// receiverNoun is the method's class, for a receiver that a function of another name made.
func (s *scenario) receiverNoun() string {
	if on, class := s.call.On, firstPart(s.call.Fn.Name); on.Call != nil && on.Call.Form != unit.Constructor && class != s.call.Fn.Name {
		return snakeCase(class)
	}
	return ""
}

func (s *scenario) resultName() string {
	if s.call.Form == unit.Constructor && s.test.Consume.How == "" {
		return snakeCase(lastPart(s.call.Fn.Name))
	}
	return "result"
}

// resultUses counts the statements that need the result.
func (s *scenario) resultUses() int {
	uses := len(s.checksOf(unit.OfResult))
	if s.receiver == nil && s.test.Raises == nil {
		uses += len(s.test.Case.After)
	}
	return uses
}

// inline reports whether the call can stand in the one statement that needs its result.
func (s *scenario) inline() bool {
	if s.resultUses() != 1 {
		return false
	}
	if checks := s.checksOf(unit.OfResult); len(checks) == 1 {
		return s.test.Checks[0].Of == unit.OfResult && !needsStatements(checks[0].Value) &&
			(s.test.Consume.How == "" || len(checks[0].Path) == 0 || checks[0].Path[0].By == unit.ByView)
	}
	next := s.test.Case.After[0]
	return special(next) == "call" && len(s.checksOf(unit.OfAfter)) == len(s.test.Checks) && len(s.test.Checks) == 1 &&
		!slices.ContainsFunc(next.Values(), runsCode)
}

// act makes the call under test, inside whatever has to watch it.
func (s *scenario) act() {
	on := s.receiver
	if inPlace(s.call) && s.test.Raises == nil && (revisits(s.test, -1) || len(s.test.Case.After) > 0) {
		on = s.name("result", on) // the operator may bind the name to another object
	}
	a := s.apply(s.call, on, s.args)
	managers := slices.Concat(s.captureLogs(), s.captureOutput(), s.expectWarnings(), s.expectError())
	uses := s.resultUses()
	if !a.statement {
		a.node = s.consume(a.node)
	}
	outer := s.indent
	switch {
	case s.test.Consume.How == unit.ConsumeEnter:
		s.enter(managers, a.node, uses > 0)
	case len(managers) == 0 && !a.statement && s.inline() && (!s.printsChecked() || s.outputCanWait()):
		s.outcome = a.node
	default:
		if len(managers) > 0 {
			s.open(withLines(s.indent, "with ", managers))
		}
		switch {
		case a.statement:
			s.emit(a.node)
			s.outcome = a.left
		case uses > 0:
			s.outcome = s.hold(s.resultName(), a.node)
		default:
			s.perform(a)
		}
	}
	s.indent = outer
	s.readOutput()
}

// enter enters and leaves the context manager that the call gives.
func (s *scenario) enter(managers []manager, context *node, used bool) {
	entered := manager{value: context}
	if used {
		entered.as = s.local("result")
		s.outcome = atom(entered.as)
	}
	if s.test.Consume.Async {
		if len(managers) > 0 {
			s.open(withLines(s.indent, "with ", managers))
		}
		s.open(withLines(s.indent, "async with ", []manager{entered}))
	} else {
		s.open(withLines(s.indent, "with ", append(managers, entered)))
	}
	s.emit(atom("pass"))
}

// maxComprehension is the widest source that leaves a comprehension around it room on its line.
const maxComprehension = 36

func (s *scenario) consume(lazy *node) *node {
	how := s.test.Consume
	switch {
	case how.How == unit.ConsumeAll && how.Async && width(lazy.flat) <= maxComprehension:
		item := s.local("item")
		return atom("[" + item + " async for " + item + " in " + lazy.flat + "]")
	case how.How == unit.ConsumeAll && how.Async:
		return s.await(call(s.helper("collect"), lazy))
	case how.How == unit.ConsumeFirst && how.Async:
		return s.await(call(s.helper("collect"), lazy, keyword("limit", small(how.Count))))
	case how.How == unit.ConsumeAll:
		return call("list", lazy.without("iter"))
	case how.How == unit.ConsumeFirst:
		return call("list", call(s.from("itertools", "islice"), lazy.without("iter"), small(how.Count)))
	}
	return lazy
}

func (s *scenario) capture() string {
	if s.test.RawOutput {
		return s.fixture("capfd") + ".readouterr"
	}
	return s.fixture("capsys") + ".readouterr"
}

var streams = []unit.Subject{unit.OfStdout, unit.OfStderr}

func (s *scenario) captureOutput() []manager {
	if !s.printsChecked() {
		return nil
	}
	if s.file.pytest() {
		if slices.ContainsFunc(s.call.Values(), runsCode) ||
			slices.ContainsFunc(s.test.Case.World, func(p unit.Pin) bool { return runsCode(p.Value) }) {
			s.emit(atom(s.capture() + "()  # Discard what the set-up printed."))
		}
		return nil
	}
	var managers []manager
	for _, stream := range streams {
		if len(s.checksOf(stream)) == 0 {
			continue
		}
		m := manager{as: s.local(string(stream))}
		if s.test.RawOutput {
			m.value = call(s.helper("capture_descriptor"), str(string(stream)))
		} else {
			m.value = call(s.from("contextlib", "redirect_"+string(stream)), call(s.module("io")+".StringIO"))
		}
		managers, s.output[stream] = append(managers, m), call(m.as+".getvalue")
	}
	return managers
}

// outputCanWait reports whether the output is read once, and no check can print before that.
func (s *scenario) outputCanWait() bool {
	return len(s.checksOf(streams...)) == 1 && !slices.ContainsFunc(s.test.Checks, func(c unit.Check) bool {
		return c.Of != unit.OfAfter && !slices.Contains(streams, c.Of) && (len(c.Path) > 0 || runsCode(c.Value))
	})
}

func (s *scenario) readOutput() {
	if !s.printsChecked() || !s.file.pytest() {
		return
	}
	captured := call(s.capture())
	if !s.outputCanWait() {
		captured = s.name("captured", captured)
	}
	s.output[unit.OfStdout], s.output[unit.OfStderr] = attribute(captured, "out"), attribute(captured, "err")
}

// after makes the calls that show what the call under test did, each followed by its checks.
func (s *scenario) after() {
	on := s.receiver
	if on == nil {
		on = s.outcome
	}
	if on == nil {
		return
	}
	for i, c := range s.test.Case.After {
		checks := slices.DeleteFunc(s.checksOf(unit.OfAfter), func(c unit.Check) bool { return c.Index != i })
		if inPlace(c) || !on.isName() && width(on.flat) > maxOperand {
			on = s.hold("result", on)
		}
		a := s.apply(c, on, s.setupArguments(c))
		if len(checks) == 0 || a.statement && a.left == nil {
			s.perform(a)
			continue
		}
		wish := "value"
		if special(c) == "" {
			wish = lastPart(c.Fn.Name) + "_result"
		}
		value := s.result(a)
		if len(checks) > 1 || needsStatements(checks[0].Value) {
			value = s.hold(wish, value)
		}
		for _, check := range checks {
			s.assert(check, value, wish)
		}
	}
}
