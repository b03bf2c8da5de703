package printer

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// Shorthand for building suites by hand.

// val turns a Go scalar into a Value, and leaves a Value as it is.
func val(x any) *unit.Value {
	switch x := x.(type) {
	case nil:
		return &unit.Value{Kind: unit.None}
	case bool:
		return unit.Scalar(unit.Bool, strconv.FormatBool(x))
	case int:
		return unit.Scalar(unit.Int, strconv.Itoa(x))
	case float64:
		return unit.Scalar(unit.Float, strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+")))
	case string:
		return unit.Scalar(unit.Str, x)
	}
	return x.(*unit.Value)
}

func of(kind unit.Kind, items ...any) *unit.Value {
	v := &unit.Value{Kind: kind}
	for _, item := range items {
		v.Items = append(v.Items, val(item))
	}
	return v
}

func list(items ...any) *unit.Value { return of(unit.List, items...) }

func pairs(kind unit.Kind, keysAndItems ...any) *unit.Value {
	v := &unit.Value{Kind: kind}
	for i := 0; i < len(keysAndItems); i += 2 {
		v.Keys, v.Items = append(v.Keys, val(keysAndItems[i])), append(v.Items, val(keysAndItems[i+1]))
	}
	return v
}

// ref reads "module:name"; the module is sample unless given.
func ref(name string) unit.Ref {
	if module, rest, ok := strings.Cut(name, ":"); ok {
		return unit.Ref{Module: module, Name: rest}
	}
	return unit.Ref{Module: "sample", Name: name}
}

func named(name string) *unit.Value { return &unit.Value{Kind: unit.Named, Ref: new(ref(name))} }

// fn takes each argument as a name and a value; a name that ends in "=" is a keyword.
func fn(name string, args ...any) *unit.Call {
	c := &unit.Call{Fn: ref(name), Form: unit.Function}
	for i := 0; i < len(args); i += 2 {
		param, isKeyword := strings.CutSuffix(args[i].(string), "=")
		c.Args = append(c.Args, unit.Arg{Name: param, Keyword: isKeyword, Value: val(args[i+1])})
	}
	return c
}

func member(form unit.Form, on *unit.Value, name string, args ...any) *unit.Call {
	c := fn(name, args...)
	c.Form, c.On = form, on
	return c
}

func method(on *unit.Value, name string, args ...any) *unit.Call {
	return member(unit.Method, on, name, args...)
}

func object(class string, args ...any) *unit.Value {
	return &unit.Value{Kind: unit.Object, Call: member(unit.Constructor, nil, class, args...)}
}

func async(c *unit.Call) *unit.Call {
	c.Async = true
	return c
}

func cart(items ...any) *unit.Value {
	v := object("Cart")
	for _, item := range items {
		v.Then = append(v.Then, method(nil, "Cart.add", "item", item))
	}
	return v
}

func attr(name string) unit.Access { return unit.Access{By: unit.ByAttribute, Name: name} }
func view(name string) unit.Access { return unit.Access{By: unit.ByView, Name: name} }
func key(k any) unit.Access        { return unit.Access{By: unit.ByKey, Key: val(k)} }

func that(subject unit.Subject, op unit.Op, value any, path ...unit.Access) unit.Check {
	return unit.Check{Of: subject, Op: op, Value: val(value), Path: path}
}

func gives(value any, path ...unit.Access) unit.Check {
	return that(unit.OfResult, unit.Equals, value, path...)
}

func shows(subject unit.Subject, value any, path ...unit.Access) unit.Check {
	return that(subject, unit.Equals, value, path...)
}

func raises(class string, message any) *unit.Raises {
	if message == nil {
		return &unit.Raises{Class: ref(class)}
	}
	return &unit.Raises{Class: ref(class), Message: val(message)}
}

func pin(kind unit.PinKind, name string, value any) unit.Pin {
	return unit.Pin{Kind: kind, Name: name, Value: val(value)}
}

func pinAt(kind unit.PinKind, name, at string, value any) unit.Pin {
	return unit.Pin{Kind: kind, Name: name, At: new(ref(at)), Value: val(value)}
}

type doc string

// test sorts its parts by their type. Each call after the first is an After call.
func test(label string, c *unit.Call, parts ...any) *unit.Test {
	t := &unit.Test{Label: label, Case: &unit.Case{Call: c}}
	for _, part := range parts {
		switch part := part.(type) {
		case doc:
			t.Doc, t.Conditions = "When "+string(part)+".", strings.Split(string(part), " and ")
		case unit.Check:
			t.Checks = append(t.Checks, part)
		case *unit.Raises:
			t.Raises = part
		case unit.Pin:
			t.Case.World = append(t.Case.World, part)
		case *unit.Call:
			t.Case.After = append(t.Case.After, part)
		case unit.Consume:
			t.Consume = part
		case unit.Ref:
			t.Warns = append(t.Warns, part)
		default:
			part.(func(*unit.Test))(t)
		}
	}
	return t
}

func group(stem string, tests ...*unit.Test) *unit.Group {
	return &unit.Group{Stem: stem, Tests: tests}
}

func suite(module string, groups ...*unit.Group) *unit.Suite {
	return &unit.Suite{Module: module, Groups: groups}
}
