// Package jstest is what the printers of JavaScript tests share: the file with its imports and helpers,
// the spelling of values, the checks that need no browser, and the reading of a runner's configuration.
package jstest

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// File is a test file that is being printed.
type File struct {
	Flow    *flow.Flow
	Options flow.PrintOptions
	// Dir is the folder from which the file reaches others. It is that of Options.Path, unless a copy runs elsewhere.
	Dir string
	// Names are the variables of the file.
	Names      jscode.Names
	TypeScript bool
	// Steps and Checks count what has been printed.
	Steps, Checks int

	library  *Library
	isModule bool
	used     map[string]bool
	imports  map[string][]string // by module
	datasets map[string]string   // the variable of each that is imported
	// saved has the variables captured so far, and whether each is sure to be a string.
	saved    map[string]bool
	usesRow  bool
	shapes   namedShapes
	secrets  map[string]bool
	warnings []string

	text   *strings.Builder
	indent string
}

// NewFile starts a file. The reserved names are those that the framework's own code uses.
func NewFile(f *flow.Flow, o flow.PrintOptions, library *Library, reserved ...string) *File {
	file := &File{
		Flow: f, Options: o, Dir: filepath.Dir(o.Path), Names: library.names(), library: library, text: &strings.Builder{},
		TypeScript: !strings.HasSuffix(o.Path, "js") && !strings.HasSuffix(o.Path, ".jsx"), isModule: IsModule(o.Path),
		used: map[string]bool{}, imports: map[string][]string{}, datasets: map[string]string{},
		saved: map[string]bool{}, secrets: map[string]bool{},
	}
	for _, name := range slices.Concat(reserved, strings.Fields("saved rows row index title frame encodeURIComponent")) {
		file.Names[name] = true
	}
	return file
}

// Line writes one statement, wrapped.
func (f *File) Line(format string, args ...any) {
	f.text.WriteString(jscode.Wrap(fmt.Sprintf(format, args...), f.indent) + "\n")
}

// Verbatim writes a line as it is, indented.
func (f *File) Verbatim(line string) {
	if line != "" {
		f.text.WriteString(f.indent + line)
	}
	f.text.WriteByte('\n')
}

// Block writes what body writes, indented between two lines.
func (f *File) Block(first, last string, body func()) {
	f.Verbatim(first)
	f.indent += jscode.Indent
	body()
	f.indent = f.indent[len(jscode.Indent):]
	f.Verbatim(last)
}

// Callback writes a call whose one argument is a function with these parameters.
func (f *File) Callback(callee, parameters string, body func()) {
	const hole = "()" // stands for the function while the rest is wrapped
	lines := strings.Split(strings.TrimSuffix(jscode.Wrap(callee+hole+";", f.indent), hole+";"), "\n")
	last, indent := lines[len(lines)-1], f.indent
	for _, line := range lines[:len(lines)-1] {
		f.text.WriteString(line + "\n")
	}
	f.indent = last[:len(last)-len(strings.TrimLeft(last, " "))]
	f.Block(last[len(f.indent):]+"("+parameters+" => {", "});", body)
	f.indent = indent
}

// Gap writes a blank line, unless there is one or a block has just begun.
func (f *File) Gap() {
	if text := f.text.String(); text != "" && !strings.HasSuffix(text, "\n\n") && !strings.HasSuffix(text, "{\n") {
		f.text.WriteByte('\n')
	}
}

// Comment writes any text as a comment, with its long lines filled.
func (f *File) Comment(text string) {
	for line := range strings.Lines(text) {
		filled := ""
		for word := range strings.FieldsSeq(line) {
			if filled != "" && len(f.indent)+len(filled)+len(word) > 96 {
				f.Verbatim(jscode.Comment(filled))
				filled = ""
			}
			filled += word + " "
		}
		if filled != "" {
			f.Verbatim(jscode.Comment(filled))
		}
	}
}

// Apart returns what write writes, at a depth of indentation. It lets a printer write a test's body before
// its head, which depends on what the body turns out to need.
func (f *File) Apart(depth int, write func()) string {
	text, indent := f.text, f.indent
	f.text, f.indent = &strings.Builder{}, strings.Repeat(jscode.Indent, depth)
	write()
	apart := f.text.String()
	f.text, f.indent = text, indent
	return apart
}

// Insert writes what Apart returned.
func (f *File) Insert(text string) { f.text.WriteString(text) }

// Use returns the name of a helper or of one of the library's imports, and has the file carry it.
func (f *File) Use(name string) string {
	if f.used[name] {
		return name
	}
	f.used[name] = true
	if h := f.library.byName[name]; h != nil {
		for _, need := range h.needs {
			f.Use(need)
		}
		return name
	}
	switch from, ok := f.library.imports[name]; {
	case !ok:
		panic("jstest: no helper is named " + name)
	case !from.isType:
		f.Import(from.module, name)
	case f.TypeScript:
		f.Import(from.module, "type "+name)
	}
	return name
}

// Call spells a call of a helper.
func (f *File) Call(helper string, arguments ...string) string {
	return jscode.Call(f.Use(helper), arguments...)
}

// Typed spells an annotation for a declaration. Its type is one that the library knows.
func (f *File) Typed(name string) string {
	if !f.TypeScript {
		return ""
	}
	return ": " + f.Use(name)
}

// Import adds a binding, such as "a" or "a as b", to the import of a module.
func (f *File) Import(module, binding string) {
	if !slices.Contains(f.imports[module], binding) {
		f.imports[module] = append(f.imports[module], binding)
	}
}

// Module returns what an import calls one of the user's files.
func (f *File) Module(path string) string {
	module, ending := Relative(f.Dir, path), ""
	if f.isModule {
		ending = ".js" // which is how a module names a .ts file too
	}
	switch ext := filepath.Ext(module); ext {
	case ".ts", ".tsx", ".js", ".jsx":
		module = strings.TrimSuffix(module, ext) + ending
	case ".mts", ".cts", ".mjs", ".cjs":
		module = strings.TrimSuffix(module, ext) + ext[:2] + "js"
	default:
		module += ending
	}
	if !strings.HasPrefix(module, "../") && !filepath.IsAbs(module) {
		module = "./" + module
	}
	return module
}

// Relative returns the slash path from a folder to a file.
func Relative(dir, path string) string {
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// Warn adds a warning, once.
func (f *File) Warn(pos diag.Pos, format string, args ...any) {
	if warning := diag.At(pos, format, args...).Error(); !slices.Contains(f.warnings, warning) {
		f.warnings = append(f.warnings, warning)
	}
}

// NeedsVariable notes an environment variable without which the test fails.
func (f *File) NeedsVariable(name string) { f.secrets[name] = true }

// Printed puts the file together: comments, imports, what was written, and helpers.
func (f *File) Printed() *flow.Printed {
	text := f.Apart(0, func() {
		f.introduction()
		f.Gap()
		f.writeImports()
		f.Gap()
	}) + f.text.String()
	if helpers := f.library.text(f.used, f.TypeScript); helpers != "" {
		text += "\n// Helpers, so that this file needs nothing but its runner.\n" + helpers
	}
	return &flow.Printed{
		Text: text, Warnings: f.warnings, Steps: f.Steps, Checks: f.Checks,
		Secrets: append([]string{}, slices.Sorted(maps.Keys(f.secrets))...),
	}
}

func (f *File) writeImports() {
	// Packages come before the user's files, and values before types.
	last := func(prefix string) func(a, b string) int {
		key := func(s string) string { return fmt.Sprint(strings.HasPrefix(s, prefix), s) }
		return func(a, b string) int { return strings.Compare(key(a), key(b)) }
	}
	for _, module := range slices.SortedFunc(maps.Keys(f.imports), last(".")) {
		bindings := slices.SortedFunc(slices.Values(f.imports[module]), last("type "))
		if line := "import " + jscode.Object(bindings...) + " from " + jscode.String(module) + ";"; len(bindings) == 1 {
			f.Verbatim(line)
		} else {
			f.Line("%s", line)
		}
	}
}
