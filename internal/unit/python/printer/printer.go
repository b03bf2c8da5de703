// Package printer spells a unit.Suite as a pytest or unittest file for Python 3.9 and later.
// The file needs no plugin, and is laid out as ruff format would lay it out.
package printer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// Options say how a suite is spelled.
type Options struct {
	// Framework is "pytest", the default, or "unittest".
	Framework string
	// DataDriven joins tests of one shape into a table.
	DataDriven bool
	// Setup is the user's code, run before the module is imported.
	Setup string
	// ImportRoot is the slash path from the test file's folder to a folder to put on sys.path,
	// such as "../src" or "."; it is "" if none is needed.
	ImportRoot string
	// EnvFile is the slash path from the test file's folder to a file of KEY=VALUE lines. If that
	// exists when the tests run, it gives the variables that are not yet set.
	EnvFile string
	// FirstParty puts the module's package in isort's first-party section.
	FirstParty bool
	// LocalPackages are further top-level names for that section.
	LocalPackages []string
}

// Print returns the test file, and the runner's name for each test: "test_x", "test_x[label]",
// "TestCartAdd::test_x" or, for a subTest, "TestCartAdd::test_x[label]".
func Print(suite *unit.Suite, options Options) (text string, ids map[*unit.Test]string) {
	// A local must not shadow what a later test imports, so a draft finds all global names first.
	draft := newFile(suite, options)
	draft.print()
	final := newFile(suite, options)
	final.reserve(draft.needs)
	return final.print(), final.ids
}

// Source spells v on one line, for a message.
func Source(v *unit.Value) string {
	b := messageBody()
	b.emit(b.value(v))
	return strings.Join(b.lines, "; ")
}

// CallSource spells the calls of c, up to the one under test, on one line, for a message.
func CallSource(c *unit.Case) string {
	s := &scenario{body: messageBody(), test: &unit.Test{Case: c}, call: c.Call}
	s.arrange()
	if standsForReceiver(c.Call) {
		s.emit(call(s.receiver.dot(lastPart(c.Call.Fn.Name))))
	} else {
		s.perform(s.apply(c.Call, s.receiver, s.args))
	}
	return strings.Join(s.lines, "; ")
}

func messageBody() *body {
	b := (&file{bare: true, imports: &imports{}}).newBody("")
	b.inLoop = true
	return b
}

// file is one attempt to print a suite.
type file struct {
	Options
	suite *unit.Suite
	// bare is true for a message: names are not imported and lines are not broken.
	bare      bool
	imports   *imports
	needs     needs
	helpers   map[string]helper
	shared    []unit.Pin
	testNames map[string]bool // those of all tests and tables
	printed   map[string]bool // those of the plain tests so far
	ids       map[*unit.Test]string
}

func (f *file) pytest() bool { return f.Framework != "unittest" }

func newFile(suite *unit.Suite, options Options) *file {
	f := &file{
		Options: options, suite: suite, needs: newNeeds(), helpers: map[string]helper{}, shared: sharedPins(suite),
		testNames: map[string]bool{}, printed: map[string]bool{}, ids: map[*unit.Test]string{},
		imports: &imports{
			names: map[symbol]string{}, used: map[string]bool{}, hidden: map[string]bool{}, rebound: map[symbol]bool{},
		},
	}
	for _, group := range suite.Groups {
		for _, t := range group.Tests {
			f.testNames[testName(group, t.Label)] = true
			f.imports.used[testName(group, t.Label)] = true
			for _, p := range t.Case.World {
				if p.Kind == unit.PinState {
					f.imports.rebound[*p.At] = true
				}
			}
		}
	}
	if len(f.shared) > 0 {
		f.imports.used[sharedFixture], f.imports.used[sharedClass] = true, true
	}
	return f
}

// reserve hands out the global names that a draft needed. The helpers' text is fixed, so they
// choose first; then the standard library, whose names a reader takes for granted.
func (f *file) reserve(draft needs) {
	for _, name := range slices.Sorted(maps.Keys(draft.helpers)) {
		f.imports.used[name] = true
		for _, s := range f.loadHelper(name).symbols {
			f.imports.bind(s)
		}
	}
	symbols := slices.Concat(slices.Collect(maps.Keys(draft.symbols)), slices.Collect(maps.Keys(draft.wishes)))
	rank := func(s symbol) int {
		switch {
		case s.Module == f.suite.Module && s.Name != "":
			return 1
		case s.Module != f.suite.Module && (stdlib[firstPart(s.Module)] || s.Module == "pytest"):
			return 0
		case s.Name != "":
			return 2
		}
		return 3
	}
	slices.SortFunc(symbols, func(a, b symbol) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a.String(), b.String())) })
	for _, group := range f.suite.Groups {
		if group.Target != nil {
			f.noteNamesake(group.Target.Ref)
		}
	}
	for _, s := range symbols {
		f.noteNamesake(s)
	}
	if len(f.imports.hidden) > 0 {
		f.imports.bind(symbol{Module: "importlib"})
	}
	for _, s := range symbols {
		f.imports.bind(s)
	}
	for _, s := range symbols {
		if f.imports.names[s] == "" {
			f.imports.bind(symbol{Module: s.Module})
		}
	}
}

// noteNamesake looks out for a function such as slugify in the module slugify.slugify.
func (f *file) noteNamesake(r unit.Ref) {
	if strings.HasSuffix(r.Module, "."+firstPart(r.Name)) {
		f.imports.hidden[r.Module] = true
	}
}

// The names of what applies the shared pins.
const (
	sharedFixture = "fresh_state"
	sharedClass   = "FreshStateTestCase"
)

func (f *file) print() string {
	var blocks [][]string
	groups := slices.DeleteFunc(slices.Clone(f.suite.Groups), func(g *unit.Group) bool { return len(g.Tests) == 0 })
	if f.pytest() {
		blocks = f.functions(groups)
	} else {
		blocks = f.classes(groups)
	}
	top := [][]string{f.header()}
	for _, name := range slices.Sorted(maps.Keys(f.needs.helpers)) {
		top = append(top, f.helpers[name].lines)
	}
	return strings.Join(joined(2, append(top, blocks...)), "\n") + "\n"
}

// joined puts gap blank lines between the blocks that are not empty.
func joined(gap int, blocks [][]string) []string {
	var lines []string
	for _, block := range blocks {
		if len(lines) > 0 && len(block) > 0 {
			lines = append(lines, make([]string, gap)...)
		}
		lines = append(lines, block...)
	}
	return lines
}

func (f *file) functions(groups []*unit.Group) [][]string {
	var blocks [][]string
	if len(f.shared) > 0 {
		b := f.newBody(step)
		b.pins(f.shared, false)
		head := append([]string{"@" + b.module("pytest") + ".fixture(autouse=True)"}, signature("", sharedFixture, b.fixtures)...)
		blocks = append(blocks, b.finish(append(head, docstring(step, "Start each test from the same state.")...)))
		f.needs.add(b.needs)
	}
	for _, group := range groups {
		blocks = append(blocks, f.tests(group, "")...)
	}
	return blocks
}

func (f *file) classes(groups []*unit.Group) [][]string {
	if len(groups) == 0 {
		return nil
	}
	b := f.newBody(step + step)
	base := b.module("unittest") + ".TestCase"
	var blocks [][]string
	var setUp []string
	if len(f.shared) > 0 {
		b.pins(f.shared, false)
		setUp = b.finish(append(signature(step, "setUp", []string{"self"}), docstring(b.indent, "Start each test from the same state.")...))
		if len(groups) > 1 {
			blocks = append(blocks, append([]string{"class " + sharedClass + "(" + base + "):"}, setUp...))
			base, setUp = sharedClass, nil
		}
	}
	f.needs.add(b.needs)
	for _, group := range groups {
		class := firstFree(f.imports.taken, "Test"+camelCase(group.Stem))
		f.imports.used[class] = true
		head := call("class "+class, atom(base)).lines("", "", ":", asArgument)
		blocks = append(blocks, append(head, joined(1, append([][]string{setUp}, f.tests(group, class)...))...))
	}
	return blocks
}

// tests spells the functions of a group, or the methods of its class.
func (f *file) tests(group *unit.Group, class string) [][]string {
	var blocks [][]string
	for _, tests := range f.byShape(group.Tests) {
		if len(tests) > 1 {
			blocks = append(blocks, f.table(group, tests, class))
		} else {
			blocks = append(blocks, f.plain(group, tests[0], class))
		}
	}
	return blocks
}

func (f *file) plain(group *unit.Group, t *unit.Test, class string) []string {
	// Two labels may differ only in characters that a name cannot hold.
	name := firstFree(func(name string) bool { return f.printed[name] }, testName(group, t.Label))
	f.printed[name] = true
	f.ids[t] = name
	b, indent := f.newBody(step), ""
	if !f.pytest() {
		f.ids[t] = class + "::" + name
		b.indent, indent, b.fixtures = step+step, step, []string{"self"}
	}
	b.scenario(t)
	f.needs.add(b.needs)
	return b.finish(append(signature(indent, name, b.fixtures), docstring(indent+step, t.Doc)...))
}

func testName(group *unit.Group, label string) string {
	if label != "" {
		label = "_" + label
	}
	return sanitized("test_" + group.Stem + label)
}

func signature(indent, name string, params []string) []string {
	var nodes []*node
	for _, param := range params {
		nodes = append(nodes, atom(param))
	}
	def := call("def "+name, nodes...)
	// Formatters give a lone parameter on its own line a trailing comma.
	def.isCall = len(nodes) > 1
	return def.lines(indent, "", ":", asArgument)
}
