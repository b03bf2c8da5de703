package printer

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// builtins is the Module of a Ref that needs no import.
const builtins = "builtins"

// The members that the probe names for calling an object, and for iterating over it.
const memberCall, memberIterate = "()", "[iterator]"

// value spells a value. An object that takes several calls to make gets statements of its own first.
func (b *body) value(v *unit.Value) string {
	if name := b.held[v]; name != "" {
		return name
	}
	text := b.bare(v)
	if b.misfits[v] {
		if v.Kind == unit.Func {
			text = "(" + text + ")"
		}
		text += " as never"
	}
	return text
}

func (b *body) values(values []*unit.Value) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = b.value(v)
	}
	return texts
}

func (b *body) bare(v *unit.Value) string {
	switch v.Kind {
	case unit.None:
		return map[string]string{"": "null", "null": "null", "undefined": "undefined"}[v.Text]
	case unit.Bool:
		return v.Text
	case unit.Int, unit.Float, unit.Decimal:
		return number(v.Text)
	case unit.Bytes:
		var codes []string
		for _, r := range v.Text {
			codes = append(codes, strconv.Itoa(int(r)))
		}
		return "new Uint8Array(" + jscode.Array(codes...) + ")"
	case unit.Date, unit.DateTime:
		return b.date(v.Text)
	case unit.List, unit.Tuple:
		// A hole is spelled as nothing, and one at the end takes a comma of its own.
		items := b.values(v.Items)
		if n := len(items); n > 0 && items[n-1] == "" {
			items[n-1] = ","
		}
		return "[" + strings.Join(items, ", ") + "]"
	case unit.Set, unit.FrozenSet:
		return jscode.Call("new Set", strings.TrimPrefix(jscode.Array(b.values(v.Items)...), "[]"))
	case unit.Dict, unit.Record:
		return b.object(v)
	case unit.Named:
		return b.ref(*v.Ref)
	case unit.Func:
		return b.function(v, b.misfits[v] || b.casts != 0)
	case unit.Object:
		return b.made(v)
	}
	return b.text(v.Text)
}

// text spells a string, with a long run of one character as a repetition.
func (b *body) text(s string) string {
	const shortestRun = 24
	runes := []rune(s)
	for start, end := 0, 0; start < len(runes); start = end {
		for end < len(runes) && runes[end] == runes[start] {
			end++
		}
		if end-start < shortestRun {
			continue
		}
		text := b.quote(string(runes[start])) + ".repeat(" + strconv.Itoa(end-start) + ")"
		if start > 0 {
			text = b.quote(string(runes[:start])) + " + " + text
		}
		if end < len(runes) {
			text += " + " + b.text(string(runes[end:]))
		}
		return text
	}
	return b.quote(s)
}

func number(text string) string {
	n, _ := strconv.ParseFloat(text, 64)
	switch size := math.Abs(n); {
	case math.IsNaN(n):
		return "NaN"
	case math.IsInf(n, 0):
		return map[bool]string{true: "-"}[n < 0] + "Infinity"
	case size >= 1<<53 || size != 0 && size < 1e-6:
		return strings.NewReplacer("e+", "e", "e-0", "e-").Replace(strconv.FormatFloat(n, 'e', -1, 64))
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// date spells an instant, or for a time without an offset, that time wherever the test runs.
func (b *body) date(text string) string {
	if utc, hasOffset := strings.CutSuffix(text, "+00:00"); hasOffset {
		text = utc + "Z"
	} else if _, err := time.Parse(time.DateOnly, text); err == nil {
		text += "T00:00:00"
	}
	return "new Date(" + b.quote(text) + ")"
}

func (b *body) key(name string) string {
	if key := jscode.Key(name); key == name || name == "__proto__" {
		return key
	}
	if _, err := strconv.ParseUint(name, 10, 31); err == nil && (name == "0" || name[0] != '0') {
		return name
	}
	return b.quote(name)
}

func (b *body) object(v *unit.Value) string {
	members := make([]string, len(v.Keys))
	for i, key := range v.Keys {
		name, value := b.key(key.Text), b.value(v.Items[i])
		if key.Kind != unit.Str && key.Kind != unit.Int {
			name = "[String(" + b.bare(key) + ")]"
		}
		if members[i] = name + ": " + value; name == value && jscode.IsIdentifier(name) {
			members[i] = name
		}
	}
	if v.Text == "bare" {
		return "Object.assign(Object.create(null), " + jscode.Object(members...) + ")"
	}
	return jscode.Object(members...)
}

// function spells a stand-in. One that stands alone has no place to take its parameter's type from.
func (b *body) function(v *unit.Value, standsAlone bool) string {
	if len(v.Items) == 0 {
		return "(value" + map[bool]string{true: ": unknown"}[b.TypeScript && standsAlone] + ") => value"
	}
	result := v.Items[0]
	if result.Kind == unit.Named && result.Ref.Name == "throw" {
		b.uses["fail"] = true
		return "fail"
	}
	if result.Kind == unit.Object && plainName(result.Call.Fn.Name) == "Promise.resolve" && len(result.Call.Args) == 1 && !b.misfits[result] {
		return "async " + b.function(&unit.Value{Items: result.Call.Values()}, standsAlone)
	}
	switch text := b.value(result); {
	case text == "undefined":
		return "() => undefined"
	case strings.HasPrefix(text, "{"):
		return "() => (" + text + ")"
	default:
		return "() => " + text
	}
}

// plainName takes off what tells the Refs of one constructor apart: Map#1, Map#2.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "#")
	return name
}

func lastName(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func (b *body) ref(ref unit.Ref) string {
	if ref.Module == builtins {
		return plainName(ref.Name)
	}
	head, rest, isMember := strings.Cut(ref.Name, ".")
	if head = b.imported(ref.Module, head); isMember {
		return head + "." + rest
	}
	return head
}

var plainPattern = lazyre.New(`^(?:[ -.0-\[\]-~]|\\[ -~])+$`)

// made spells an object by the calls that make it.
func (b *body) made(v *unit.Value) string {
	if args := v.Call.Values(); v.Call.Fn.Module == builtins && len(args) > 0 {
		switch first := args[0]; plainName(v.Call.Fn.Name) {
		case "BigInt":
			return first.Text + "n"
		case "JSON.parse": // text with half of a surrogate pair, which JSON spells as JavaScript does
			return first.Text
		case "RegExp":
			if plainPattern.MatchString(first.Text) {
				return "/" + first.Text + "/" + map[bool]string{true: args[len(args)-1].Text}[len(args) > 1]
			}
		case "Map":
			if len(first.Items) == 0 {
				return "new Map()"
			}
		}
	}
	if len(v.Then) == 0 {
		return b.awaited(v.Call, b.call(v.Call, ""))
	}
	return b.hold(v, "")
}

// hold gives a value a variable, and returns its name.
func (b *body) hold(v *unit.Value, name string) string {
	if b.held[v] != "" {
		return b.held[v]
	}
	if v.Kind != unit.Object || v.Call.Fn.Module == builtins {
		b.held[v] = b.declare(name, "", b.value(v))
		return b.held[v]
	}
	if name == "" {
		name = b.nounFor(v.Call)
	}
	variable := b.declare(name, "", b.awaited(v.Call, b.call(v.Call, "")))
	for _, call := range v.Then {
		b.do(b.awaited(call, b.call(call, variable)))
	}
	b.held[v] = variable
	return variable
}

var factoryVerb = lazyre.New(`^(create|make|new|build)([A-Z])`)

// nounFor names what a call makes.
func (b *body) nounFor(call *unit.Call) string {
	name := lastName(call.Fn.Name)
	if b.catalog != nil {
		if classes := b.catalog.ClassesMadeBy(call); len(classes) > 0 {
			name = b.catalog.Class(classes[0]).Name
		}
	}
	noun := jscode.Identifier(factoryVerb.ReplaceAllString(name, "$2"))
	if b.taken[noun] {
		return "instance"
	}
	return noun
}

// call spells a call, on the receiver on if it has none of its own.
func (b *body) call(call *unit.Call, on string) string {
	if call.On != nil {
		on = b.value(call.On)
	}
	args := make([]string, len(call.Args))
	for i, arg := range call.Args {
		args[i] = b.value(arg.Value)
		if b.casts&CastArguments != 0 && (b.casts == AllCasts || !isPrimitive(arg.Value)) && call.Fn.Module != builtins && !strings.HasSuffix(args[i], " as never") {
			args[i] = map[bool]string{true: "(" + args[i] + ")", false: args[i]}[strings.Contains(args[i], "=>")] + " as never"
		}
	}
	callee := func(text string) string {
		return map[bool]string{true: b.subject(text), false: text}[b.casts == AllCasts]
	}
	if on = callee(on); strings.HasPrefix(on, "await ") {
		on = "(" + on + ")"
	}
	member := lastName(call.Fn.Name)
	switch {
	case call.Form == unit.Constructor:
		return jscode.Call("new "+callee(b.ref(call.Fn)), args...)
	case call.Form == unit.Function:
		return jscode.Call(b.ref(call.Fn), args...)
	case call.Form == unit.Getter:
		return on + "." + member
	case call.Form == unit.Setter:
		return on + "." + member + " = " + strings.Join(args, "")
	case member == memberCall:
		return jscode.Call(on, args...)
	case member == memberIterate:
		return on
	}
	return jscode.Call(on+"."+member, args...)
}

// subject is something to look into, whatever its declared type.
func (b *body) subject(text string) string {
	if b.casts&CastSubjects == 0 || text == "" {
		return text
	}
	return "(" + text + " as any)"
}

func (b *body) awaited(call *unit.Call, text string) string {
	if !call.Async {
		return text
	}
	b.awaits = true
	return "await " + b.promise(text)
}

// promise lets the fake timers that a promise waits for fire.
func (b *body) promise(text string) string {
	if b.hasTimers {
		b.uses["settled"] = true
		return "settled(" + text + ")"
	}
	return text
}
