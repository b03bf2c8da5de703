package crashlog

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// Placed is a crash, placed in a module as that is now.
type Placed struct {
	Crash
	Class string // the exception's own name
	Line  int    // the innermost line of the module
	// Target is the function to call, and Cases are the calls of it that the log shows or suggests.
	Target *unit.Callable
	Cases  []*unit.Case
}

// SharedEnd counts the elements at the end of a path that the frame's file has too. The log may be
// from another machine, so only the ends of the two can agree.
func (f Frame) SharedEnd(path string) (shared int) {
	logged, own := strings.Split(strings.ReplaceAll(f.File, `\`, "/"), "/"), strings.Split(filepath.ToSlash(path), "/")
	for shared < min(len(own), len(logged)) && own[len(own)-1-shared] == logged[len(logged)-1-shared] {
		shared++
	}
	return shared
}

// CaseOf returns a call of the target.
func (c *Placed) CaseOf(args []unit.Arg) *unit.Case {
	return &unit.Case{Call: &unit.Call{Fn: c.Target.Ref, Form: c.Target.Form, Async: c.Target.Async, Args: args}}
}

// Misfits are calls that put v in each place in turn. The search keeps to a parameter's own type, and
// a crash in production often comes from another.
func (c *Placed) Misfits(v *unit.Value) (cases []*unit.Case) {
	var known []unit.Arg
	if len(c.Cases) > 0 {
		known = c.Cases[0].Call.Args
	}
	for _, param := range c.Target.Params {
		if param.Passing == unit.KeywordRest || slices.ContainsFunc(known, func(arg unit.Arg) bool { return arg.Name == param.Name }) {
			continue
		}
		for _, value := range placings(v, param.Type) {
			cases = append(cases, c.CaseOf(append(slices.Clip(known), unit.Arg{Name: param.Name, Value: value})).Clone())
		}
	}
	return cases
}

// placings returns v in place of a value of type t, and in place of its items.
func placings(v *unit.Value, t *unit.Type) []*unit.Value {
	values := []*unit.Value{v}
	switch t.Kind {
	case unit.List, unit.Tuple:
		for _, item := range t.Elems[:min(len(t.Elems), 1)] {
			for _, inner := range placings(v, item) {
				values = append(values, &unit.Value{Kind: t.Kind, Items: []*unit.Value{inner}})
			}
		}
	case unit.Dict:
		all := &unit.Value{Kind: unit.Dict}
		for _, member := range t.Members {
			all.Keys, all.Items = append(all.Keys, unit.Scalar(unit.Str, member.Name)), append(all.Items, v)
		}
		values = append(values, all)
	case unit.Union:
		for _, option := range t.Elems {
			values = append(values, placings(v, option)[1:]...)
		}
	}
	return values
}
