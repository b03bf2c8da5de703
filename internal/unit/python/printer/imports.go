package printer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// A symbol is one importable thing: a top-level name of a module, or with no Name the module itself.
type symbol = unit.Ref

// imports hands out the file's global names, first come first served.
type imports struct {
	names map[symbol]string
	used  map[string]bool
	// hidden are the modules that an import statement cannot be trusted to give, because their
	// package may export a function under the same name.
	hidden map[string]bool
	// rebound are the variables that a pin replaces; an imported copy would be stale.
	rebound map[symbol]bool
}

func (im *imports) taken(name string) bool { return im.used[name] }

func (im *imports) free(name string) bool {
	return !im.used[name] && !builtins[name] && !hooks[name] && isIdentifier(name) &&
		!strings.HasPrefix(name, "pytest_") && !strings.HasPrefix(name, "__")
}

func importable(module string) bool {
	return !slices.ContainsFunc(strings.Split(module, "."), func(part string) bool { return !isIdentifier(part) })
}

// dynamic reports whether the module has to come from importlib.
func (im *imports) dynamic(module string) bool { return im.hidden[module] || !importable(module) }

// bind gives s a global name. It returns "" for a name that must be reached through its module.
func (im *imports) bind(s symbol) string {
	if name, ok := im.names[s]; ok {
		return name
	}
	name := s.Name
	if name == "" {
		short, long := sanitized(lastPart(s.Module)), sanitized(s.Module)
		if !isIdentifier(short + "_") {
			short = "module_" + short
		}
		name = firstFree(func(name string) bool { return !im.free(name) || fixtures[name] }, short, long, short+"_module")
	} else if collected := strings.HasPrefix(name, "test") || strings.HasPrefix(name, "Test"); collected ||
		!im.free(name) || fixtures[name] || im.rebound[s] || !importable(s.Module) {
		name = ""
	}
	im.names[s] = name
	if name != "" {
		im.used[name] = true
	}
	return name
}

// module is the name by which the test reaches a module.
func (b *body) module(module string) string {
	if b.file.bare {
		return module
	}
	if b.file.imports.dynamic(module) {
		b.module("importlib")
	}
	b.needs.symbols[symbol{Module: module}] = true
	return b.file.imports.bind(symbol{Module: module})
}

// kindClasses are the classes of the kinds that are not builtins of the same name.
var kindClasses = map[unit.Kind]unit.Ref{
	unit.Decimal: {Module: "decimal", Name: "Decimal"}, unit.Path: {Module: "pathlib", Name: "PurePath"},
	unit.Date: {Module: "datetime", Name: "date"}, unit.DateTime: {Module: "datetime", Name: "datetime"},
	unit.Time: {Module: "datetime", Name: "time"}, unit.Duration: {Module: "datetime", Name: "timedelta"},
}

// ref is the source that reaches r.
func (b *body) ref(r unit.Ref) string {
	if r.Module == "" {
		r = cmp.Or(kindClasses[unit.Kind(r.Name)], unit.Ref{Module: "builtins", Name: r.Name})
	}
	if r.Name == "" {
		return b.module(r.Module)
	}
	top := symbol{Module: r.Module, Name: firstPart(r.Name)}
	source := top.Name
	if r.Module != "builtins" && !b.file.bare {
		if source = b.file.imports.bind(top); source != "" {
			b.needs.symbols[top] = true
		} else {
			b.needs.wishes[top] = true
			source = attribute(atom(b.module(r.Module)), top.Name).flat
		}
	}
	for _, part := range strings.Split(r.Name, ".")[1:] {
		source = attribute(atom(source), part).flat
	}
	return source
}

func (b *body) from(module, name string) string { return b.ref(unit.Ref{Module: module, Name: name}) }

// plainAttribute reports whether name can follow a dot. Inside a test class, "__x" would be mangled.
func plainAttribute(name string) bool {
	return isIdentifier(name) && (!strings.HasPrefix(name, "__") || strings.HasSuffix(name, "__"))
}

func attribute(of *node, name string) *node {
	if !plainAttribute(name) {
		return call("getattr", of, str(name))
	}
	return atom(of.dot(name))
}

// isort's sections, in order.
const (
	standardLibrary = iota
	thirdParty
	firstParty
)

func (f *file) section(module string) int {
	top := firstPart(module)
	switch {
	case stdlib[top]:
		return standardLibrary
	case f.FirstParty && top == firstPart(f.suite.Module), slices.Contains(f.LocalPackages, top):
		return firstParty
	}
	return thirdParty
}

var digits = lazyre.New(`[0-9]+`)

// naturally orders names as isort does: without case, and numbers by their value.
func naturally(a, b string) int {
	key := func(s string) string {
		return digits.ReplaceAllStringFunc(strings.ToLower(s), func(number string) string {
			if number[0] == '0' {
				return number
			}
			return strings.Repeat("9", len(number)) + "/" + number
		})
	}
	return cmp.Or(cmp.Compare(key(a), key(b)), cmp.Compare(a, b))
}

// memberOrder puts constants before classes, and classes before the rest.
func memberOrder(a, b string) int {
	rank := func(name string) int {
		switch {
		case len(name) > 1 && name == strings.ToUpper(name) && name != strings.ToLower(name):
			return 0
		case unicode.IsUpper([]rune(name)[0]):
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), naturally(a, b))
}

// importLines spells the import statements for symbols, each with the trailing comment.
func (f *file) importLines(symbols []symbol, comment string) []string {
	var lines []string
	for section := standardLibrary; section <= firstParty; section++ {
		whole, members := map[string]string{}, map[string][]string{}
		for _, s := range symbols {
			name := f.imports.names[s]
			switch {
			case f.section(s.Module) != section:
			case s.Name != "":
				members[s.Module] = append(members[s.Module], name)
			case name == s.Module:
				whole[s.Module] = ""
			case name == lastPart(s.Module):
				parent := strings.TrimSuffix(s.Module, "."+name)
				members[parent] = append(members[parent], name)
			default:
				whole[s.Module] = " as " + name
			}
		}
		if len(lines) > 0 && len(whole)+len(members) > 0 {
			lines = append(lines, "")
		}
		for _, module := range slices.SortedFunc(maps.Keys(whole), naturally) {
			lines = append(lines, "import "+module+whole[module]+comment)
		}
		for _, module := range slices.SortedFunc(maps.Keys(members), naturally) {
			names := slices.SortedFunc(slices.Values(members[module]), memberOrder)
			head := "from " + module + " import "
			if line := head + strings.Join(names, ", ") + comment; fits(line) {
				lines = append(lines, line)
				continue
			}
			lines = append(lines, head+"("+comment)
			for _, name := range names {
				lines = append(lines, step+name+",")
			}
			lines = append(lines, ")")
		}
	}
	return lines
}
