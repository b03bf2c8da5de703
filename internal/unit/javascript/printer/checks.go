package printer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/unit"
)

// typeNames are what typeof gives for the kinds that it tells apart.
var typeNames = map[string]string{
	string(unit.Str): "string", string(unit.Int): "number", string(unit.Float): "number", string(unit.Bool): "boolean",
	"BigInt": "bigint", "Symbol": "symbol", "JSON.parse": "string", string(unit.Dict): "object", "Object": "object",
}

var classNames = map[string]string{string(unit.List): "Array", string(unit.Set): "Set", string(unit.DateTime): "Date", "Buffer.from": "Buffer"}

// check asserts all but the exception. result is the text of the result.
func (b *body) check(test *unit.Test, result string) {
	call := test.Case.Call
	on := result
	if call.On != nil {
		on = b.held[call.On]
	}
	var object, alias string
	for i, check := range test.Checks {
		// That a plain object is one goes without saying once its members are asserted.
		next := test.Checks[min(i+1, len(test.Checks)-1)]
		if check.Op == unit.ClassNamed && check.Value.Text == "Object" && (len(next.Path) > len(check.Path) || next.Of == unit.OfAfter && check.Of == unit.OfResult) {
			continue
		}
		if check.Of != unit.OfError && check.Of != unit.OfAfter {
			actual := b.reach(test.Case, check, result)
			if member, isMember := strings.CutPrefix(actual, object+"."); isMember && object != "" {
				actual = alias + "." + member
			} else if check.Op == unit.InstanceOf && len(check.Path) > 1 && len(next.Path) > len(check.Path) {
				// An object deep inside something gets a name, for the assertions about its members.
				object, alias = actual, b.declare(jscode.Identifier(lastName(check.Value.Ref.Name)), "", actual)
				actual = alias
			}
			b.assert(check, actual, call)
		}
	}
	for i, later := range test.Case.After {
		text := b.awaited(later, b.call(later, on))
		checks := slices.DeleteFunc(slices.Clone(test.Checks), func(c unit.Check) bool { return c.Of != unit.OfAfter || c.Index != i })
		if len(checks) == 0 {
			b.do(text)
		} else if len(checks) > 1 || len(checks[0].Path) > 0 {
			text = b.declare("later", "", text)
		}
		for _, check := range checks {
			b.assert(check, b.follow(text, check.Path), call)
		}
	}
}

// reach spells what a check looks at.
func (b *body) reach(c *unit.Case, check unit.Check, result string) string {
	call := c.Call
	switch check.Of {
	case unit.OfReceiver:
		return b.follow(b.held[call.On], check.Path)
	case unit.OfArgument:
		return b.follow(b.held[call.Args[check.Index].Value], check.Path)
	case unit.OfCallback:
		return b.follow(fmt.Sprintf(b.runner.calls, b.held[c.StandIns()[check.Index]]), check.Path)
	case unit.OfStdout, unit.OfStderr:
		return b.follow(fmt.Sprintf(b.runner.calls, b.spies[check.Name]), check.Path)
	case unit.OfRequests:
		return b.follow(b.spies[""], check.Path)
	case unit.OfEnv:
		return jscode.Member("process.env", check.Name)
	}
	return b.follow(result, check.Path)
}

func (b *body) follow(text string, path []unit.Access) string {
	if len(path) > 0 {
		text = b.subject(text)
	}
	for _, step := range path {
		switch {
		case step.By == unit.ByAttribute:
			text = jscode.Member(text, step.Name)
		case step.By == unit.ByKey && step.Key.Kind == unit.Str:
			text = jscode.Member(text, step.Key.Text)
		case step.By == unit.ByKey:
			text += "[" + b.bare(step.Key) + "]"
		case step.By == unit.ByMethod:
			text += "." + step.Name + "()"
		case step.Name == "len":
			text += ".length"
		case step.Name == "str":
			text = "String(" + text + ")"
		case step.Name == "list":
			text = "[..." + text + "]"
		}
	}
	return text
}

// matcher spells an assertion in the two ways: expect(actual).matcher(expected), and assert.function(actual, expected).
func (b *body) matcher(actual, matcher, function, expected string) {
	if b.runner.asserts {
		b.do(jscode.Call("assert."+function, actual, expected))
	} else {
		b.do("expect(" + actual + ")." + matcher + "(" + expected + ")")
	}
}

func (b *body) same(actual, expected string) {
	if short := map[string]string{"null": "toBeNull", "undefined": "toBeUndefined", "NaN": "toBeNaN"}[expected]; short != "" && !b.runner.asserts {
		b.matcher(actual, short, "", "")
		return
	}
	b.matcher(actual, "toBe", "equal", expected)
}

func (b *body) deep(actual, expected string) {
	b.matcher(actual, "toStrictEqual", "deepEqual", expected)
}

func isPrimitive(v *unit.Value) bool {
	switch v.Kind {
	case unit.None, unit.Bool, unit.Int, unit.Float, unit.Str, unit.Named:
		return true
	}
	return v.Kind == unit.Object && typeNames[v.Call.Fn.Name] != ""
}

func (b *body) assert(check unit.Check, actual string, call *unit.Call) {
	switch v := check.Value; check.Op {
	case unit.Equals, unit.Near, unit.IsNaN:
		if isPrimitive(v) {
			b.same(actual, b.bare(v))
		} else {
			b.deep(actual, b.bare(v))
		}
	case unit.InstanceOf:
		b.instanceOf(actual, *v.Ref)
	case unit.ClassNamed:
		if typeNames[v.Text] != "" {
			b.same("typeof "+actual, b.quote(typeNames[v.Text]))
		} else {
			b.same("Object("+actual+").constructor.name", b.quote(v.Text))
		}
	case unit.Callables:
		b.same("typeof "+actual, b.quote("function"))
	case unit.SameItems:
		b.deep("new Set("+actual+")", "new Set("+b.bare(v)+")")
	case unit.HasKeys:
		keys := slices.Clone(v.Items)
		slices.SortFunc(keys, func(a, b *unit.Value) int { return strings.Compare(a.Text, b.Text) })
		b.deep("Object.keys("+b.subject(actual)+").sort()", jscode.Array(b.values(keys)...))
	case unit.StartsWith, unit.EndsWith:
		b.matcher(b.subject(actual), "toMatch", "match", pattern(map[unit.Op][]*unit.Value{unit.StartsWith: {v, {}}, unit.EndsWith: {{}, v}}[check.Op]))
	case unit.IsInput:
		input := call.On
		if at, _ := strconv.Atoi(v.Text); at >= 0 {
			input = call.Args[at].Value
		}
		b.same(actual, b.held[input])
	}
}

// pattern matches the text that has a prefix and a suffix, either of which may be empty.
func pattern(ends []*unit.Value) string {
	var parts []string
	if ends[0].Text != "" {
		parts = append(parts, "^"+jscode.QuoteRegexp(ends[0].Text))
	}
	if ends[1].Text != "" {
		parts = append(parts, jscode.QuoteRegexp(ends[1].Text)+"$")
	}
	return jscode.Regexp(strings.Join(parts, `[\s\S]*`))
}

func (b *body) instanceOf(actual string, class unit.Ref) {
	isOwn := class.Module != "" && class.Module != builtins
	if name := typeNames[class.Name]; name != "" && !isOwn {
		b.same("typeof "+actual, b.quote(name))
		return
	}
	name := classNames[class.Name]
	if name == "" || isOwn {
		name = b.ref(class)
	}
	if b.runner.asserts {
		b.do("assert.ok(" + b.subject(actual) + " instanceof " + name + ")")
	} else {
		b.matcher(actual, "toBeInstanceOf", "", name)
	}
}

// expectError makes the call of a test that throws, and asserts the class, message and fields of what it throws.
func (b *body) expectError(test *unit.Test) {
	awaited := b.awaits
	b.awaits = false
	text, isPromise := b.consumed(test)
	if b.awaits { // an argument has to be awaited, which only an async function can do
		text, isPromise = "(async () => "+text+")()", true
	}
	if b.awaits = awaited || isPromise; len(b.lines) > 1 {
		b.pause()
	}
	act := "() => " + text
	if test.Case.Call.Form == unit.Setter {
		act = "() => (" + text + ")"
	}
	expected := b.expectedError(test)
	switch isError := test.Raises.Class.Module != ""; {
	case !isError && isPromise:
		b.deep("await "+text+".then(() => "+b.quote("fulfilled")+", (reason) => reason)", expected)
	case !isError:
		b.uses["thrownBy"] = true
		b.deep("thrownBy("+act+")", expected)
	case b.runner.asserts && isPromise:
		b.do("await assert.rejects(async " + act + ", " + expected + ")")
	case b.runner.asserts:
		b.do("assert.throws(" + act + ", " + expected + ")")
	case isPromise:
		b.do("await expect(" + text + ").rejects.toThrow(" + expected + ")")
	default:
		b.do("expect(" + act + ").toThrow(" + expected + ")")
	}
}

func (b *body) expectedError(test *unit.Test) string {
	class, message := test.Raises.Class, test.Raises.Message
	var members []string
	for _, check := range test.Checks {
		if check.Of != unit.OfError || len(check.Path) != 1 || check.Op != unit.Equals {
			continue
		}
		if class.Module == "" {
			return b.bare(check.Value)
		}
		members = append(members, b.key(check.Path[0].Name)+": "+b.bare(check.Value))
	}
	if class.Module == "" {
		return "undefined"
	}
	isExact := message != nil && message.Kind == unit.Str
	switch {
	case len(members) == 0 && message == nil:
		return b.ref(class)
	// Jest compares only the message with that of an error, and Vitest the class as well.
	case len(members) == 0 && isExact && !b.runner.asserts && class.Module == builtins && (class.Name == "Error" || b.Framework == "vitest"):
		return "new " + class.Name + "(" + b.bare(message) + ")"
	case isExact:
		members = slices.Insert(members, 0, "message: "+b.bare(message))
	case message != nil && len(message.Items) == 2:
		members = slices.Insert(members, 0, "message: "+fmt.Sprintf(map[bool]string{true: "%s", false: "expect.stringMatching(%s)"}[b.runner.asserts], pattern(message.Items)))
	}
	if class.Module != builtins {
		members = slices.Insert(members, 0, "constructor: "+b.ref(class))
	} else if !slices.ContainsFunc(members, func(member string) bool { return strings.HasPrefix(member, "name: ") }) {
		members = slices.Insert(members, 0, "name: "+b.quote(class.Name))
	}
	if b.runner.asserts {
		return jscode.Object(members...)
	}
	return "expect.objectContaining(" + jscode.Object(members...) + ")"
}
