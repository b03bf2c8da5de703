// Package printer spells a suite for Jest, Mocha or Vitest, in JavaScript or TypeScript. It decides nothing
// about what is tested.
package printer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
)

// Separator stands between the titles of a group and a test in the test's name.
const Separator = " > "

// Style is how a module is imported, as in the probe's exports.ts.
type Style struct {
	CommonJS bool
	// Default and Whole are the names that tests give its default export, and all of module.exports.
	Default, Whole string
}

// Casts say where a test gets round TypeScript's checks.
type Casts int

// The casts, the mildest first.
const (
	CastArguments Casts = 1 << iota // each argument is cast to never
	CastSubjects                    // what is looked into is cast to any
	AllCasts      = CastArguments | CastSubjects
)

// Options say how to print.
type Options struct {
	Framework              string
	TypeScript, DataDriven bool
	// Requires is true for require() in the place of import, and NativeModule when Node itself takes the file
	// for an ES module.
	Requires, NativeModule bool
	// JestGlobals is true when Jest's names need no import.
	JestGlobals  bool
	DoubleQuotes bool

	Module *unit.Module
	// Styles and Specifier say how to import the module that a Ref names.
	Styles    map[string]Style
	Specifier func(module string) string
	// Setup is code to run before the import, and EnvFile the path from the test file of variables to set first.
	Setup, EnvFile string
	// FreshImports gives each test a copy of the module of its own.
	FreshImports bool

	// Casts and Untabled, if set, say what each test needs to pass the type checks.
	Casts    func(*unit.Test) Casts
	Untabled func(*unit.Test) bool
}

// File is a printed suite.
type File struct {
	Text string
	// Names are the runner's names for the tests.
	Names map[*unit.Test]string
	// spans are the first and last line of each test, or of the table that it is in, from 1.
	spans map[*unit.Test][2]int
}

// Blames reports whether any of some lines is part of a test.
func (f File) Blames(test *unit.Test, lines []int) bool {
	return slices.ContainsFunc(lines, func(line int) bool { return f.spans[test][0] <= line && line <= f.spans[test][1] })
}

// file is a file that is being printed.
type file struct {
	Options
	runner  *runner
	catalog *inputs.Catalog
	// imports holds the local name of each export, by module; taken are all names at the top of the file.
	imports map[string]map[string]string
	taken   jscode.Names
	// uses holds the runner's names, the helpers and the clean-ups that the tests need.
	uses map[string]bool
}

func newFile(options Options) *file {
	f := &file{Options: options, runner: runners[options.Framework], imports: map[string]map[string]string{}, taken: jscode.Names{}, uses: map[string]bool{}}
	for _, name := range strings.Fields("describe it expect assert mock vi jest beforeEach afterEach beforeAll environment cases") {
		f.taken[name] = true
	}
	for _, name := range helperNames() {
		f.taken[name] = true
	}
	if options.Module != nil {
		f.catalog = inputs.NewCatalog(options.Module)
	}
	return f
}

// Print spells a suite.
func Print(suite *unit.Suite, options Options) File {
	f := newFile(options)
	// A first pass takes the imports' names, which a test's variables must then not hide.
	f.groups(suite)
	body, printed := f.groups(suite)
	head := f.header()
	offset := strings.Count(head, "\n")
	for test, span := range printed.spans {
		printed.spans[test] = [2]int{span[0] + offset, span[1] + offset}
	}
	printed.Text = head + body
	return printed
}

func (f *file) groups(suite *unit.Suite) (string, File) {
	printed := File{Names: map[*unit.Test]string{}, spans: map[*unit.Test][2]int{}}
	var lines []string
	add := func(text string, tests ...*unit.Test) {
		first := len(lines) + 1
		lines = append(lines, strings.Split(text, "\n")...)
		for _, test := range tests {
			printed.spans[test] = [2]int{first, len(lines)}
		}
	}
	for _, group := range suite.Groups {
		titles := f.titles(group)
		for test, title := range titles {
			printed.Names[test] = GroupTitle(group.Target) + Separator + title
		}
		add("\ndescribe(" + f.quote(GroupTitle(group.Target)) + ", () => {")
		rows := f.rows(group)
		if len(rows) > 0 {
			add(f.table(group, rows, titles), rows...)
		}
		for _, test := range group.Tests {
			if slices.Contains(rows, test) {
				continue
			}
			if !strings.HasPrefix(lines[len(lines)-1], "describe(") {
				add("")
			}
			add(f.test(group, test, titles[test]), test)
		}
		add("});")
	}
	return strings.Join(lines, "\n") + "\n", printed
}

func (f *file) quote(text string) string {
	if f.DoubleQuotes && strings.Count(text, `"`) <= strings.Count(text, "'") {
		return `"` + jscode.InQuotes(text, '"') + `"`
	}
	return jscode.String(text)
}

var groupStart = lazyre.New(`(?m)^describe\(\s*["'](.+?)["'],`)

// GroupTitles returns those of the groups in a generated file.
func GroupTitles(text string) (titles []string) {
	for _, match := range groupStart.FindAllStringSubmatch(text, -1) {
		titles = append(titles, match[1])
	}
	return titles
}

// FrameworkOf returns the runner that a generated file is for.
func FrameworkOf(text string) string {
	switch {
	case regexp.MustCompile(`from ["']vitest["']`).MatchString(text):
		return "vitest"
	case regexp.MustCompile(`["']node:assert["']`).MatchString(text):
		return "mocha"
	}
	return "jest"
}

// Source spells a value on one line, for a report.
func Source(v *unit.Value) string { return newFile(Options{}).inline().value(v) }

// CallSource spells the call of a case on one line, for a report.
func CallSource(c *unit.Case) string {
	b := newFile(Options{}).inline()
	for _, call := range c.Before {
		b.do(b.call(call, ""))
	}
	call := b.call(c.Call, "")
	return strings.Join(append(b.lines, call), " ")
}
