package printer

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// lateImport excuses an import that follows the user's set-up. Projects that do not enable E402
// would otherwise be told that the excuse is unused.
const lateImport = "  # noqa: E402, RUF100"

// keepUTC stops a linter that assumes a newer Python from asking for what 3.9 lacks.
const keepUTC = "# ruff: noqa: UP017, RUF100 (datetime.UTC needs Python 3.11)"

var (
	importStatement = lazyre.New(`(?m)^(import|from)\s.*`)
	definition      = lazyre.New(`^(@|def |async def |class )`)
)

// header spells the docstring, the imports and what must run before the module's import.
func (f *file) header() []string {
	b := f.newBody("")
	prelude := joined(1, [][]string{f.pathLines(b), f.envLines(b)})
	f.needs.add(b.needs)
	setup := strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(f.Setup, "\r\n", "\n"), "\n"), " \t\n")
	// The set-up's "import datetime" would replace our class of that name, unless ours comes later.
	setupNames := wordSet(strings.ReplaceAll(strings.Join(importStatement.FindAllString(setup, -1), " "), ",", " "))
	waits := func(s symbol) bool {
		basic := f.section(s.Module) == standardLibrary || s.Module == "pytest"
		return !b.needs.symbols[s] && (!basic || s.Module == f.suite.Module || setupNames[f.imports.names[s]])
	}

	var early, late []symbol
	var dynamic []string
	byName := func(a, b symbol) int { return naturally(a.String(), b.String()) }
	for _, s := range slices.SortedFunc(maps.Keys(f.needs.symbols), byName) {
		switch {
		case s.Name == "" && f.imports.dynamic(s.Module):
			load := call(f.imports.names[symbol{Module: "importlib"}]+".import_module", str(s.Module))
			dynamic = append(dynamic, assign(f.imports.names[s], load).lines("", "", "", asArgument)...)
		case (setup != "" || len(prelude) > 0) && waits(s):
			late = append(late, s)
		default:
			early = append(early, s)
		}
	}

	doc := docstring("", "Tests for "+f.suite.Module+".")
	if f.needs.symbols[symbol{Module: "datetime", Name: "timezone"}] {
		doc = append(doc, "", keepUTC)
	}
	comment := ""
	if setup != "" {
		comment = lateImport
	}
	return joined(1, [][]string{
		doc, f.importLines(early, ""), prelude,
		setupLines(setup, len(early) > 0 && len(prelude) == 0, len(late) > 0),
		f.importLines(late, comment), dynamic,
	})
}

// setupLines is the user's code, kept apart from the imports that come right before or after it:
// a tool that sorted its imports in among ours would change the order in which they run.
func setupLines(setup string, importsBefore, importsAfter bool) []string {
	if setup == "" {
		return nil
	}
	const split = "# isort: split"
	lines := strings.Split(setup, "\n")
	first, last := lines[0], lines[0]
	for _, line := range lines {
		if line != "" && !strings.ContainsAny(line[:1], " \t#)]}") {
			last = line
		}
	}
	switch {
	case definition.MatchString(first):
		lines = append([]string{""}, lines...)
	case importsBefore && importStatement.MatchString(first):
		lines = append([]string{split, ""}, lines...)
	}
	switch {
	case importsAfter && definition.MatchString(last):
		lines = append(lines, "")
	case importsAfter && importStatement.MatchString(last):
		lines = append(lines, "", split)
	}
	return lines
}

// beside spells a path that is given relative to the test file's folder.
func (b *body) beside(relative string) *node {
	source := b.from("pathlib", "Path") + "(__file__).resolve()"
	relative = path.Clean(relative)
	ups := 0
	for ; relative == ".." || strings.HasPrefix(relative, "../"); ups++ {
		relative = path.Clean("./" + relative[2:])
	}
	if ups < 2 {
		source += strings.Repeat(".parent", ups+1)
	} else {
		source += ".parents[" + small(ups).flat + "]"
	}
	if relative != "." {
		source += " / " + str(relative).flat
	}
	return atom(source)
}

func (f *file) pathLines(b *body) []string {
	if f.ImportRoot == "" {
		return nil
	}
	return call(b.module("sys")+".path.insert", small(0), call("str", b.beside(f.ImportRoot))).lines("", "", "", asArgument)
}

// envLines loads the variables as package dotenv reads them, inside one block, which linters allow
// before an import.
func (f *file) envLines(b *body) []string {
	if f.EnvFile == "" {
		return nil
	}
	source := strings.NewReplacer(
		"SUPPRESS", b.from("contextlib", "suppress"),
		"REGEX", b.module("re"),
		"ENVIRON", b.module("os")+".environ",
		"    LOCATE", strings.Join(assign("_env_file", b.beside(f.EnvFile)).lines(step, "", "", asArgument), "\n"),
	).Replace(envLoader)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(source, "\r", "")), "\n")
}
