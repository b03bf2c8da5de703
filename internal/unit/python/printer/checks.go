package printer

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// assertion gives the statement that asserts something of a subject.
type assertion func(subject *node) *node

func (s *scenario) check(c unit.Check) {
	switch c.Of {
	case unit.OfResult:
		if s.outcome != nil { // an assignment has no result
			s.assert(c, s.outcome, s.resultName())
		}
	case unit.OfError:
		s.assert(c, s.raised, "")
	case unit.OfReceiver:
		s.assert(c, s.receiver, "")
	case unit.OfArgument:
		s.assert(c, s.args[c.Index], "")
	case unit.OfStdout, unit.OfStderr:
		s.assert(c, s.output[c.Of], "")
	case unit.OfRequests:
		s.assert(c, cmp.Or(s.requests, atom("[]")), "")
	case unit.OfFile:
		s.checkFile(c)
	case unit.OfLogs, unit.OfEnv, unit.OfState:
		s.checkOutside(c)
	}
}

func (s *scenario) checkFile(c unit.Check) {
	path := s.path(c.Name)
	switch {
	case c.Value != nil && c.Value.Kind == unit.None:
		s.emit(s.truth(call(path.dot("exists")), false))
	case c.Value != nil && c.Value.Kind == unit.Bytes:
		s.assert(c, call(path.dot("read_bytes")), "content")
	case c.Value != nil && strings.Contains(c.Value.Text, "\r"): // read_text would translate it
		s.assert(c, call(call(path.dot("read_bytes")).dot("decode")), "content")
	default:
		s.assert(c, call(path.dot("read_text"), keyword("encoding", str("utf-8"))), "content")
	}
}

// path spells a relative path, short enough to have a method called on it.
func (b *body) path(name string) *node {
	return b.operand(unit.Arg{Name: "path"}, b.value(unit.Scalar(unit.Path, name)))
}

// assert makes the check c on root, which is given the name wish if the line would be too long.
func (s *scenario) assert(c unit.Check, root *node, wish string) {
	path := c.Path
	var state assertion
	if last := len(path) - 1; last >= 0 && path[last].By == unit.ByView && path[last].Name == "bool" && isBool(c) {
		path, state = path[:last], func(subject *node) *node { return s.truth(subject, c.Value.Text == "true") }
		if root.prec < precAwait {
			root = s.hold(cmp.Or(wish, "value"), root)
		}
	} else if c.Op == unit.SameItems && !sortable(c.Value.Items) && slices.ContainsFunc(c.Value.Items, mutable) && s.file.pytest() {
		s.members(s.hold(cmp.Or(wish, "items"), root), path, c.Value.Items)
		return
	} else {
		state = s.assertion(c)
	}
	// Linters take list(x)[0] for a waste.
	for i := len(path) - 2; i >= 0; i-- {
		if path[i].By == unit.ByView && path[i].Name == "list" && path[i+1].By == unit.ByKey {
			root, path = s.name("items", s.follow(root, path[:i+1])), path[i+1:]
			break
		}
	}
	keys := s.keys(path)
	if wish != "" && !root.isName() && !fits(s.indent+state(follow(root, path, keys)).flat) {
		root = s.name(wish, root)
		if n := len(s.stages); n > 1 && s.stages[n-1] == s.stages[n-2] && c.Of == unit.OfResult {
			s.stages[n-1] = len(s.lines)
		}
	}
	subject := follow(root, path, keys)
	lines := state(subject).lines(s.indent, "", "", asArgument)
	whole := func(line string) bool { return fits(line) && strings.Contains(line, subject.without("list").flat) }
	if !subject.isName() && (len(lines) > 1 || !fits(lines[0])) && !slices.ContainsFunc(lines, whole) {
		subject = s.name("actual", subject)
	}
	s.emit(state(subject))
}

func isBool(c unit.Check) bool { return c.Op == unit.Equals && c.Value.Kind == unit.Bool }

// keys spells the key of each step that has one.
func (s *scenario) keys(path []unit.Access) []*node {
	defer s.suspendColumns()()
	keys := make([]*node, len(path))
	for i, access := range path {
		if access.By == unit.ByKey {
			keys[i] = s.operand(unit.Arg{Name: "key"}, s.value(access.Key))
		}
	}
	return keys
}

func (s *scenario) follow(n *node, path []unit.Access) *node { return follow(n, path, s.keys(path)) }

func follow(n *node, path []unit.Access, keys []*node) *node {
	for i, access := range path {
		switch access.By {
		case unit.ByAttribute:
			n = attribute(n, access.Name)
		case unit.ByKey:
			n = atom(index(n, keys[i]))
		case unit.ByMethod:
			n = call(attribute(n, access.Name).flat)
		case unit.ByView:
			if access.Name == "list" {
				n = n.without("list")
			}
			n = call(access.Name, n)
		}
	}
	return n
}

// compare asserts "actual == expected" or "actual is expected".
func (b *body) compare(actual *node, operator string, expected *node) *node {
	switch {
	case b.file.pytest():
		return prefixed("assert ", binary(actual, operator, expected, precCompare), asOperand, precLambda)
	case operator == "==":
		return call("self.assertEqual", actual, expected)
	case expected.flat == "None":
		return call("self.assertIsNone", actual)
	}
	return call("self.assertIs", actual, expected)
}

func (b *body) truth(n *node, want bool) *node {
	switch {
	case b.file.pytest() && want:
		return prefixed("assert ", n, asValue, precLambda)
	case b.file.pytest():
		return prefixed("assert not ", n.atLeast(precOr), asOperand, precLambda)
	case want:
		return call("self.assertTrue", n)
	}
	return call("self.assertFalse", n)
}

// expected spells what c expects; in a table that is a column.
func (s *scenario) expected(c unit.Check, v *unit.Value) *node {
	// A row is built when the file is imported, where no pin holds.
	if needsStatements(v) || runsCode(v) && len(s.test.Case.World) > 0 {
		defer s.suspendColumns()()
		return s.valueNamed(v, "expected")
	}
	name := "expected"
	if len(s.test.Checks) > 1 || s.test.Raises != nil {
		if last := len(c.Path) - 1; last >= 0 && c.Path[last].Name != "" {
			name += "_" + c.Path[last].Name
		} else if last >= 0 && c.Path[last].Key != nil && width(c.Path[last].Key.Text) < 20 {
			name += "_" + c.Path[last].Key.Text
		} else if c.Of != unit.OfResult {
			name += "_" + string(c.Of)
		}
	}
	return s.column(name, true, func() *node { return s.value(v) })
}

func (s *scenario) assertion(c unit.Check) assertion {
	compare := func(view func(*node) *node, operator string, expected *node) assertion {
		return func(subject *node) *node { return s.compare(view(subject), operator, expected) }
	}
	holds := func(predicate func(*node) *node) assertion {
		return func(subject *node) *node { return s.truth(predicate(subject), true) }
	}
	itself := func(n *node) *node { return n }
	switch c.Op {
	case unit.Near:
		return s.near(c)
	case unit.SameItems:
		return s.sameItems(c)
	case unit.IsNaN:
		if c.Value != nil && c.Value.Kind == unit.Decimal {
			return holds(func(n *node) *node { return call(n.dot("is_nan")) })
		}
		return holds(func(n *node) *node { return call(s.module("math")+".isnan", n) })
	case unit.InstanceOf:
		class := s.expected(c, c.Value)
		if !s.file.pytest() {
			return func(n *node) *node { return call("self.assertIsInstance", n, class) }
		}
		return holds(func(n *node) *node { return call("isinstance", n, class) })
	case unit.ClassNamed:
		return compare(func(n *node) *node { return attribute(call("type", n), "__name__") }, "==", s.expected(c, c.Value))
	case unit.Callables:
		return holds(func(n *node) *node { return call("callable", n) })
	case unit.HasKeys:
		return compare(func(n *node) *node { return call("set", n.without("list")) }, "==", s.expected(c, c.Value))
	case unit.StartsWith, unit.EndsWith:
		end := s.expected(c, c.Value)
		return holds(func(n *node) *node { return call(n.dot(strings.ReplaceAll(string(c.Op), "_", "")), end) })
	case unit.IsInput:
		if i, err := strconv.Atoi(c.Value.Text); err == nil && i >= 0 {
			return compare(itself, "is", s.args[i])
		}
		return compare(itself, "is", s.receiver)
	}
	expected := s.expected(c, c.Value)
	if isBool(c) && len(c.Path) == 0 && c.Of == unit.OfResult && special(s.call) == "contains" && !s.tabulating() {
		return s.membership(c.Value.Text == "true", compare(itself, "is", expected))
	}
	if slices.Contains([]unit.Kind{unit.None, unit.Bool, unit.Named}, c.Value.Kind) {
		return compare(itself, "is", expected)
	}
	return compare(itself, "==", expected)
}

// membership asserts "x in y" directly, as that always gives a bool. Once named, it is left to otherwise.
func (s *scenario) membership(want bool, otherwise assertion) assertion {
	return func(n *node) *node {
		if n.inner == nil {
			return otherwise(n)
		}
		item := atom(strings.TrimSuffix(n.head, " in "))
		switch {
		case s.file.pytest() && want:
			return s.truth(n, true)
		case s.file.pytest():
			return s.truth(binary(item, "not in", n.inner, precCompare), true)
		case want:
			return call("self.assertIn", item, n.inner)
		}
		return call("self.assertNotIn", item, n.inner)
	}
}

// approxFloor is the absolute difference that pytest.approx allows unless told otherwise.
const approxFloor = 1e-12

func (s *scenario) near(c unit.Check) assertion {
	expected := s.expected(c, c.Value)
	tolerance := float(unit.Tolerance)
	if s.file.pytest() {
		args := []*node{expected, keyword("rel", tolerance)}
		if contains(c.Value, func(v *unit.Value) bool {
			x := math.Abs(parseFloat(v.Text))
			return x > 0 && x*unit.Tolerance < approxFloor
		}) {
			args = append(args, keyword("abs", small(0)))
		}
		if contains(c.Value, func(v *unit.Value) bool { return math.IsNaN(parseFloat(v.Text)) }) {
			args = append(args, keyword("nan_ok", atom("True")))
		}
		approx := call(s.module("pytest")+".approx", args...)
		return func(n *node) *node { return s.compare(n, "==", approx) }
	}
	x := math.Abs(parseFloat(c.Value.Text))
	switch {
	case c.Value.Kind == unit.List || c.Value.Kind == unit.Tuple:
		return func(n *node) *node { return call(s.helper("assert_all_close"), atom("self"), n, expected) }
	case math.IsInf(x, 0):
		return func(n *node) *node { return s.compare(n, "==", expected) }
	}
	delta := float(parseFloat(strconv.FormatFloat(cmp.Or(x*unit.Tolerance, approxFloor), 'e', 1, 64)))
	if s.tabulating() && x != 0 {
		delta = atom("abs(" + expected.flat + ") * " + tolerance.flat)
	}
	return func(n *node) *node { return call("self.assertAlmostEqual", n, expected, keyword("delta", delta)) }
}

// magnitude is the value of a finite number, or nil.
func magnitude(v *unit.Value) *big.Rat {
	if v.Kind != unit.Int && v.Kind != unit.Float && v.Kind != unit.Decimal {
		return nil
	}
	exact, _ := new(big.Rat).SetString(v.Text)
	return exact
}

// sortable reports whether items are of one kind whose order we can tell as Python does.
func sortable(items []*unit.Value) bool {
	return !slices.ContainsFunc(items, func(v *unit.Value) bool {
		return v.Kind != items[0].Kind || magnitude(v) == nil && v.Kind != unit.Str && v.Kind != unit.Bytes && v.Kind != unit.Date
	})
}

func (s *scenario) sameItems(c unit.Check) assertion {
	items := slices.Clone(c.Value.Items)
	if sortable(items) {
		slices.SortStableFunc(items, func(a, b *unit.Value) int {
			if x := magnitude(a); x != nil {
				return x.Cmp(magnitude(b))
			}
			return slices.Compare(codePoints(a.Text), codePoints(b.Text))
		})
	}
	expected := s.expected(c, &unit.Value{Kind: unit.List, Items: items})
	switch {
	case !s.file.pytest():
		return func(n *node) *node { return call("self.assertCountEqual", n, expected) }
	case sortable(items):
		return func(n *node) *node { return s.compare(call("sorted", n.without("list")), "==", expected) }
	}
	counter := s.from("collections", "Counter")
	return func(n *node) *node { return s.compare(call(counter, n), "==", call(counter, expected)) }
}

// members asserts the items of a sequence that can be neither sorted nor counted by hash.
func (s *scenario) members(root *node, path []unit.Access, items []*unit.Value) {
	defer s.suspendColumns()()
	subject := s.hold("items", s.follow(root, path))
	s.emit(s.compare(call("len", subject), "==", small(len(items))))
	nodes := s.values(items)
	counts := map[string]int{}
	for _, n := range nodes {
		counts[n.flat]++
	}
	for _, n := range nodes {
		count := counts[n.flat]
		delete(counts, n.flat)
		if count > 0 {
			n = s.operand(unit.Arg{Name: "item"}, n)
		}
		if count == 1 {
			s.emit(s.truth(binary(n, "in", subject, precCompare), true))
		} else if count > 1 {
			s.emit(s.compare(call(subject.dot("count"), n), "==", small(count)))
		}
	}
}
