package printer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

type operator struct {
	symbol string
	prec   int
}

var (
	comparisons = map[string]string{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
	arithmetic  = map[string]operator{
		"or": {"|", precOr}, "xor": {"^", precXor}, "and": {"&", precAnd},
		"lshift": {"<<", precShift}, "rshift": {">>", precShift}, "add": {"+", precSum}, "sub": {"-", precSum},
		"mul": {"*", precProduct}, "matmul": {"@", precProduct}, "truediv": {"/", precProduct},
		"floordiv": {"//", precProduct}, "mod": {"%", precProduct}, "pow": {"**", precPower},
	}
	signs = map[string]string{"neg": "-", "pos": "+", "invert": "~"}
	// builtinArity gives, for each method that a builtin of the same name calls, the fewest and
	// the most arguments that the builtin passes on.
	builtinArity = map[string][2]int{
		"abs": {}, "len": {}, "bool": {}, "str": {}, "repr": {}, "int": {}, "float": {}, "bytes": {}, "hash": {},
		"iter": {}, "reversed": {}, "next": {}, "format": {0, 1}, "round": {0, 1}, "divmod": {1, 1}, "pow": {2, 2},
	}
)

// maxOperand is the widest operand that stays beside its operator; formatters break wider ones badly.
const maxOperand = 40

// special is the name of c's operator method without its underscores, or "".
func special(c *unit.Call) string {
	name := lastPart(c.Fn.Name)
	if c.Form != unit.Method || len(name) < 5 || !strings.HasPrefix(name, "__") || !strings.HasSuffix(name, "__") {
		return ""
	}
	return name[2 : len(name)-2]
}

// variant finds the operator of which name is the reflected ("r") or in-place ("i") form.
func variant(name, prefix string) (operator, bool) {
	rest, found := strings.CutPrefix(name, prefix)
	op, known := arithmetic[rest]
	return op, found && known
}

func inPlace(c *unit.Call) bool {
	_, ok := variant(special(c), "i")
	return ok && len(c.Args) == 1
}

// standsForReceiver reports whether the syntax that consumes the result makes the call itself.
func standsForReceiver(c *unit.Call) bool {
	return slices.Contains([]string{"enter", "aenter", "aiter"}, special(c))
}

func awaited(c *unit.Call) bool { return c.Async && !standsForReceiver(c) }

// action is a spelled call.
type action struct {
	*node
	// statement is true for an assignment or a deletion. Its result, if any, is in left.
	statement bool
	left      *node
}

// passed spells an argument list.
func passed(args []unit.Arg, values []*node) []*node {
	var all, odd []*node
	flush := func() {
		if len(odd) > 0 {
			all, odd = append(all, brackets("**{", odd, "}")), nil
		}
	}
	for i, arg := range args {
		switch {
		case !arg.Keyword:
			all = append(all, values[i])
		case isIdentifier(arg.Name):
			flush() // the callee can see the order of its keywords
			all = append(all, keyword(arg.Name, values[i]))
		default:
			odd = append(odd, entry(str(arg.Name), values[i]))
		}
	}
	flush()
	return all
}

// apply spells c with the given receiver and arguments.
func (b *body) apply(c *unit.Call, on *node, args []*node) action {
	member := lastPart(c.Fn.Name)
	var a action
	switch {
	case on == nil || c.Form == unit.Function || c.Form == unit.Constructor:
		a.node = call(b.ref(c.Fn), passed(c.Args, args)...)
	case c.Form == unit.Getter:
		a.node = attribute(on, member)
	case c.Form == unit.Setter && plainAttribute(member):
		return action{node: assign(on.dot(member), args[0]), statement: true}
	case c.Form == unit.Setter:
		return action{node: call("setattr", on, str(member), args[0]), statement: true}
	default:
		if a = b.operator(c, on, args); a.node == nil {
			a.node = call(attribute(on, member).flat, passed(c.Args, args)...)
		}
	}
	if awaited(c) && !a.statement {
		a.node = b.await(a.node)
	}
	return a
}

func (b *body) await(n *node) *node {
	if b.inLoop {
		return prefixed("await ", n.atLeast(precPrimary), asArgument, precAwait)
	}
	return call(b.module("asyncio")+".run", n)
}

// operator spells an operator method by its syntax. The node is nil if c has none.
func (b *body) operator(c *unit.Call, on *node, args []*node) action {
	name := special(c)
	if name == "call" {
		return action{node: call(on.atLeast(precPrimary).flat, passed(c.Args, args)...)}
	}
	if arity, ok := builtinArity[name]; ok && arity[0] <= len(args) && len(args) <= arity[1] {
		return action{node: call(name, append([]*node{on}, args...)...)}
	}
	switch {
	case standsForReceiver(c):
		return action{node: on}
	case name == "index" && len(args) == 0:
		return action{node: call(b.module("operator")+".index", on)}
	case signs[name] != "" && len(args) == 0:
		return action{node: prefixed(signs[name], on.atLeast(precUnary), asArgument, precUnary)}
	case name == "setitem" && len(args) == 2:
		return action{node: assign(b.subscript(on, c.Args[0], args[0]), args[1]), statement: true}
	case len(args) == 1:
		return b.binaryOperator(name, on, c.Args[0], args[0])
	}
	return action{}
}

func (b *body) binaryOperator(name string, on *node, arg unit.Arg, other *node) action {
	if op, ok := arithmetic[name]; ok {
		return action{node: op.apply(on, b.operand(arg, other))}
	}
	if op, ok := variant(name, "r"); ok {
		return action{node: op.apply(b.operand(arg, other), on)}
	}
	if op, ok := variant(name, "i"); ok {
		return action{node: prefixed(on.flat+" "+op.symbol+"= ", other, asValue, precLambda), statement: true, left: on}
	}
	if symbol, ok := comparisons[name]; ok {
		// Linters take "== None" and "== True" for slips, but here the operator is under test.
		if keywords[other.flat] && !b.file.bare {
			other = b.name(cmp.Or(arg.Name, "other"), other)
		}
		return action{node: binary(on, symbol, b.operand(arg, other), precCompare)}
	}
	switch name {
	case "rdivmod":
		return action{node: call("divmod", other, on)}
	case "contains":
		return action{node: binary(b.operand(arg, other), "in", on, precCompare)}
	case "getitem":
		return action{node: atom(b.subscript(on, arg, other))}
	case "delitem":
		return action{node: atom("del " + b.subscript(on, arg, other)), statement: true}
	}
	return action{}
}

func (b *body) operand(arg unit.Arg, n *node) *node {
	if width(n.flat) > maxOperand && !b.file.bare {
		return b.name(arg.Name, n)
	}
	return n
}

// simpleOperand matches the names and numbers that formatters set close to "**".
var simpleOperand = lazyre.New(`^[-+~]?[\pL\pN_.]+(e-[0-9]+)?$`)

func (op operator) apply(left, right *node) *node {
	if op.prec != precPower {
		return binary(left, op.symbol, right, op.prec)
	}
	left, right = left.atLeast(precAwait), right.atLeast(precUnary)
	symbol := " ** "
	if simpleOperand.MatchString(left.flat) && simpleOperand.MatchString(right.flat) {
		symbol = "**"
	}
	return prefixed(left.flat+symbol, right, asOperand, precPower)
}

func (b *body) subscript(on *node, arg unit.Arg, key *node) string {
	if key.isCall && key.head == "slice(" && len(key.items) > 0 {
		return index(on, key)
	}
	return index(on, b.operand(arg, key))
}

// index spells on[key].
func index(on, key *node) string {
	inside := key.flat
	switch {
	case key.isCall && key.head == "slice(" && len(key.items) > 0:
		inside = sliceSyntax(key)
	case key.head == "(" && len(key.items) > 1:
		parts := flats(key.items)
		for i, item := range key.items {
			if item.isCall && item.head == "slice(" && len(item.items) > 0 {
				parts[i] = sliceSyntax(item)
			}
		}
		inside = strings.Join(parts, ", ")
	}
	return on.atLeast(precPrimary).flat + "[" + inside + "]"
}

var plainBound = lazyre.New(`^(-?[0-9]+|[\pL_][\pL\pN_]*)$`)

// sliceSyntax turns slice(1, 3) into 1:3.
func sliceSyntax(slice *node) string {
	bounds := flats(slice.items)
	for i, bound := range bounds {
		if !plainBound.MatchString(bound) {
			return slice.flat
		}
		if bound == "None" {
			bounds[i] = ""
		}
	}
	if len(bounds) == 1 {
		bounds = []string{"", bounds[0]}
	}
	if len(bounds) == 3 && bounds[2] == "" {
		bounds = bounds[:2]
	}
	return strings.Join(bounds, ":")
}

// noun is a name for v, from its class.
func noun(v *unit.Value) string {
	switch {
	case v.Kind == unit.Named:
		return snakeCase(firstPart(v.Ref.Name))
	case v.Kind != unit.Object:
		return "value"
	case v.Call.Form == unit.Constructor:
		return snakeCase(lastPart(v.Call.Fn.Name))
	}
	if parts := strings.Split(v.Call.Fn.Name, "."); len(parts) > 1 {
		return snakeCase(parts[len(parts)-2])
	}
	for _, verb := range []string{"make_", "create_", "build_", "new_", "get_", "load_", "parse_", "open_"} {
		if rest, ok := strings.CutPrefix(v.Call.Fn.Name, verb); ok {
			return rest
		}
	}
	return "instance"
}

// object spells an Object.
func (b *body) object(v *unit.Value, wish string) *node {
	var on *node
	if v.Call.On != nil {
		on = b.named(v.Call.On, "")
	}
	made := b.result(b.apply(v.Call, on, b.setupArguments(v.Call)))
	if len(v.Then) == 0 {
		return made
	}
	made = b.name(cmp.Or(wish, noun(v)), made)
	for _, c := range v.Then {
		b.perform(b.apply(c, made, b.setupArguments(c)))
	}
	return made
}

// setupArguments spells the arguments of a call other than the one under test.
func (b *body) setupArguments(c *unit.Call) []*node {
	args := make([]*node, len(c.Args))
	for i, arg := range c.Args {
		if b.tabulating() && !mutable(arg.Value) {
			args[i] = b.column(arg.Name, false, func() *node { return b.value(arg.Value) })
		} else {
			args[i] = b.valueNamed(arg.Value, arg.Name)
		}
	}
	return args
}

// named spells v and makes sure that a local holds it.
func (b *body) named(v *unit.Value, wish string) *node {
	wish = cmp.Or(wish, noun(v))
	if v.Kind == unit.Func && !b.file.bare { // linters refuse to see a lambda assigned
		params, result := b.function(v)
		name := b.local(wish)
		b.gap()
		b.open([]string{b.indent + "def " + name + "(" + params + "):"})
		b.emit(prefixed("return ", result, asValue, precLambda))
		b.close()
		b.gap()
		return atom(name)
	}
	return b.hold(wish, b.valueNamed(v, wish))
}

// result gives the value of a, first making it if it is a statement.
func (b *body) result(a action) *node {
	if !a.statement {
		return a.node
	}
	b.emit(a.node)
	return cmp.Or(a.left, atom("None"))
}

// perform makes a and drops its result.
func (b *body) perform(a action) {
	if a.statement || a.isCall || a.prec == precAwait || b.file.bare {
		b.emit(a.node)
	} else {
		b.emit(assign("_", a.node)) // a bare "a + b" looks like a slip
	}
}
