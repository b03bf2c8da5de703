package python

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

var dialect = unit.Dialect{
	Classes: map[string]unit.Kind{
		"Decimal": unit.Decimal, "date": unit.Date, "datetime": unit.DateTime, "time": unit.Time,
		"timedelta": unit.Duration, "Path": unit.Path, "PurePath": unit.Path, "PathLike": unit.Path,
	},
	TypeAdvice: "type annotations or a doctest",
}

// interpret says what Python's special names in a module mean.
func interpret(module *unit.Module) {
	module.Dialect = dialect
	callables := slices.Clone(module.Targets)
	for _, class := range module.Classes {
		callables = slices.Concat(callables, class.Makers, class.Methods)
	}
	for _, callable := range callables {
		if callable.Form == unit.Constructor {
			callable.Alias = callable.Name + ".__init__"
		}
		name := functionName(callable)
		if callable.Form != unit.Method || !strings.HasPrefix(name, "__") || name == "__call__" {
			continue
		}
		word := strings.TrimSuffix(name[2:], "__")
		callable.Operator = &unit.Operator{
			Plain:     slices.Contains([]string{"len", "bool", "str", "contains", "getitem", "int"}, word),
			Statement: word == "setitem" || word == "delitem", Scoped: strings.HasSuffix(word, "enter"), View: word,
		}
	}
}
