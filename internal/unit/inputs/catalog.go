// Package inputs makes, changes, measures and shrinks the cases of a target. It runs nothing.
package inputs

import (
	"slices"

	"github.com/testwright/testwright/internal/unit"
)

// Catalog finds the signature of any call that a case of the module may hold.
type Catalog struct {
	module     *unit.Module
	signatures map[signatureKey]*unit.Callable
	made       map[signatureKey][]string
}

type signatureKey struct {
	ref  unit.Ref
	form unit.Form
}

// NewCatalog indexes a module.
func NewCatalog(module *unit.Module) *Catalog {
	c := &Catalog{module: module, signatures: map[signatureKey]*unit.Callable{}, made: map[signatureKey][]string{}}
	add := func(callables []*unit.Callable) {
		for _, callable := range callables {
			for ; callable != nil; callable = callable.Returned {
				if key := (signatureKey{callable.Ref, callable.Form}); c.signatures[key] == nil {
					c.signatures[key] = callable
				}
			}
		}
	}
	add(module.Targets)
	names := make([]string, 0, len(module.Classes))
	for name := range module.Classes {
		names = append(names, name)
	}
	slices.Sort(names)
	for _, name := range names {
		add(module.Classes[name].Makers)
		add(module.Classes[name].Methods)
		for _, maker := range module.Classes[name].Makers {
			key, at := signatureKey{maker.Ref, maker.Form}, 0
			if name != maker.Ref.String() {
				at = len(c.made[key])
			}
			c.made[key] = slices.Insert(c.made[key], at, name)
		}
	}
	return c
}

// Dialect is that of the module's language.
func (c *Catalog) Dialect() *unit.Dialect { return &c.module.Dialect }

// Signature returns what call calls, or nil for something that only an example names.
func (c *Catalog) Signature(call *unit.Call) *unit.Callable {
	return c.signatures[signatureKey{call.Fn, call.Form}]
}

// Class returns the class with this key, or an empty one.
func (c *Catalog) Class(key string) *unit.Class {
	if class := c.module.Classes[key]; class != nil {
		return class
	}
	return &unit.Class{}
}

// Makes reports whether call is one of the ways to get an object of a class.
func (c *Catalog) Makes(call *unit.Call, class string) bool {
	return slices.Contains(c.ClassesMadeBy(call), class)
}

// paramOf returns the parameter that takes arg, or nil.
func paramOf(signature *unit.Callable, arg unit.Arg) *unit.Param {
	if signature == nil {
		return nil
	}
	var extra *unit.Param
	for i := range signature.Params {
		param := &signature.Params[i]
		if param.Passing == unit.KeywordRest {
			extra = param
		} else if param.Name == arg.Name {
			return param
		}
	}
	return extra
}

// IsOperator reports whether a method is used through syntax, where nothing is passed by keyword.
func IsOperator(callable *unit.Callable) bool {
	return callable.Operator != nil
}

// NeedsObjects reports whether a call of callable takes an object that something else must make.
func NeedsObjects(callable *unit.Callable) bool {
	return callable.Receiver != "" || slices.ContainsFunc(callable.Params, func(p unit.Param) bool {
		return !p.Optional && mentionsObject(p.Type)
	})
}

func mentionsObject(t *unit.Type) bool {
	return t != nil && (t.Kind == unit.Object || slices.ContainsFunc(t.Elems, mentionsObject))
}

// ClassesMadeBy returns the keys of the classes that call gives an object of, its own class first.
func (c *Catalog) ClassesMadeBy(call *unit.Call) []string {
	return c.made[signatureKey{call.Fn, call.Form}]
}

// IsPlainlyCalled reports whether a method's result can be compared as it is, and is the same in
// every process.
func IsPlainlyCalled(method *unit.Callable) bool {
	return !IsOperator(method) || method.Operator.Plain
}
