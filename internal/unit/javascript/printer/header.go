package printer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
)

// What the tests may need undone after each of them, besides helpers and the runner's names.
const (
	usesSpies       = "spies"
	usesTimers      = "timers"
	usesEnvironment = "environment"
)

// imported returns the local name of a module's export.
func (f *file) imported(module, name string) string {
	if f.imports[module] == nil {
		f.imports[module] = map[string]string{}
	}
	if f.imports[module][name] == "" {
		local := name
		if jscode.IsIdentifier("x"+name) && !jscode.IsIdentifier(name) {
			local += "Export"
		}
		f.imports[module][name] = f.taken.New(local)
	}
	return f.imports[module][name]
}

// header is all that comes before the first group.
func (f *file) header() string {
	var helpers []string
	for _, name := range helperNames() {
		if f.uses[name] {
			helpers = append(helpers, strings.TrimSpace(f.helper(name)))
		}
	}
	own, hooks := f.ownImports()
	hooks = append(f.cleanUps(), hooks...)
	sections := slices.Concat([]string{strings.Join(append(f.libraryImports(), own...), "\n")}, helpers, hooks)
	return strings.Join(sections, "\n\n") + "\n"
}

func (f *file) libraryImports() (lines []string) {
	named := func(module string, names ...string) {
		if f.Requires {
			lines = append(lines, jscode.Wrap(fmt.Sprintf("const %s = require(%s);", jscode.Object(names...), f.quote(module)), ""))
		} else {
			lines = append(lines, jscode.Wrap(fmt.Sprintf("import %s from %s;", jscode.Object(names...), f.quote(module)), ""))
		}
	}
	if f.runner.asserts {
		named("node:assert", "strict"+f.as()+"assert")
	}
	if f.EnvFile != "" {
		named("node:fs", "readFileSync")
	}
	if f.runner.asserts && f.uses[f.runner.mocks] {
		named("node:test", "mock")
	}
	if f.EnvFile != "" {
		named("node:util", "parseEnv")
	}
	names := slices.DeleteFunc([]string{"afterEach", "beforeAll", "beforeEach", "describe", "expect", "it", f.runner.mocks}, func(name string) bool {
		return !f.uses[name] && name != "describe" && name != "expect" && name != "it"
	})
	if f.Framework == "vitest" {
		named("vitest", names...)
	} else if f.Framework == "jest" && !f.JestGlobals {
		named("@jest/globals", names...)
	}
	return lines
}

func (f *file) as() string { return map[bool]string{true: ": ", false: " as "}[f.Requires] }

// bindings spells what a module's import binds: the name of its whole or default export, and the others.
func (f *file) bindings(module, as string) (whole string, named []string) {
	style := f.Styles[module]
	byName := func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(f.imports[module]), byName) {
		switch local := f.imports[module][name]; {
		case name == style.Whole, name == style.Default && as == " as ":
			whole = local
		case name == style.Default:
			named = append(named, "default"+as+local)
		case local == name:
			named = append(named, name)
		default:
			named = append(named, name+as+local)
		}
	}
	return whole, named
}

func (f *file) importsLate() bool { return f.FreshImports || f.Setup != "" || f.EnvFile != "" }

// ownImports imports the project's modules: at the top, or in a hook if something must come first.
func (f *file) ownImports() (lines, hooks []string) {
	if f.importsLate() {
		return nil, f.lateImports()
	}
	for _, module := range slices.Sorted(maps.Keys(f.imports)) {
		whole, named := f.bindings(module, f.as())
		from := f.quote(f.Specifier(module))
		line := fmt.Sprintf("import %s from %s;", strings.Trim(whole+", "+jscode.Options(named...), ", "), from)
		if f.Requires {
			line = fmt.Sprintf("const %s = require(%s);", cmp.Or(whole, jscode.Object(named...)), from)
		}
		lines = append(lines, jscode.Wrap(line, ""))
	}
	return lines, nil
}

func (f *file) lateImports() []string {
	var variables, first, imports []string
	if f.EnvFile != "" {
		path := fmt.Sprintf("new URL(%s, import.meta.url)", f.quote(f.EnvFile))
		if f.Framework != "vitest" && !f.NativeModule {
			path = "__dirname + " + f.quote("/"+f.EnvFile)
		}
		first = append(first, fmt.Sprintf("const variables = readFileSync(%s, %s);", path, f.quote("utf8")), "Object.assign(process.env, parseEnv(variables));")
	}
	if f.Setup != "" {
		first = append(first, strings.Split(strings.TrimSpace(f.Setup), "\n")...)
	}
	if f.FreshImports && !f.runner.asserts {
		f.uses[f.runner.mocks], imports = true, []string{f.runner.mocks + ".resetModules();"}
	}
	for _, module := range slices.Sorted(maps.Keys(f.imports)) {
		variables, imports = append(variables, f.declarations(module)...), append(imports, f.lateImport(module)...)
	}
	if f.FreshImports && f.runner.asserts && f.NativeModule {
		variables = append(variables, "let copies = 0;")
	}
	hook := func(name string, awaits bool, lines []string) string {
		f.uses[name] = true
		return name + "(" + map[bool]string{true: "async "}[awaits] + "() => {\n" + jscode.Indent + strings.Join(lines, "\n"+jscode.Indent) + "\n});"
	}
	sections := []string{strings.Join(variables, "\n")}
	if !f.FreshImports {
		return append(sections, hook(f.runner.beforeAll, !f.Requires, append(first, imports...)))
	}
	if len(first) > 0 {
		sections = append(sections, hook(f.runner.beforeAll, false, first))
	}
	return append(sections, "// The module keeps state between calls, so each test gets its own copy.\n"+hook("beforeEach", !f.Requires, imports))
}

func (f *file) declarations(module string) (lines []string) {
	style := f.Styles[module]
	for _, name := range slices.Sorted(maps.Keys(f.imports[module])) {
		line := "let " + f.imports[module][name]
		if f.TypeScript {
			member := map[string]string{style.Default: ".default", style.Whole: ""}
			if _, ok := member[name]; !ok {
				member[name] = "." + name
			}
			line += ": typeof import(" + f.quote(f.Specifier(module)) + ")" + member[name]
		}
		lines = append(lines, line+";")
	}
	return lines
}

func (f *file) lateImport(module string) (lines []string) {
	from := f.quote(f.Specifier(module))
	if f.FreshImports && f.runner.asserts && f.NativeModule {
		from += " + " + f.quote("?copy=") + " + copies++"
	} else if f.FreshImports && f.runner.asserts {
		lines = append(lines, "delete require.cache[require.resolve("+from+")];")
	}
	whole, named := f.bindings(module, ": ")
	// Where Mocha runs CommonJS, only require() goes by the cache that was cleared.
	if f.Requires || f.runner.asserts && !f.NativeModule {
		if whole != "" {
			return append(lines, whole+" = require("+from+");")
		}
		return append(lines, "("+jscode.Object(named...)+" = require("+from+"));")
	}
	if whole != "" {
		named = []string{"default: " + whole}
	}
	return append(lines, "("+jscode.Object(named...)+" = await import("+from+"));")
}

// cleanUps undo what the tests pin.
func (f *file) cleanUps() (sections []string) {
	var undo []string
	if f.uses[usesEnvironment] {
		f.uses["beforeEach"], undo = true, []string{"process.env = environment;"}
		sections = []string{"const environment = process.env;", "beforeEach(() => {\n  process.env = { ...environment };\n});"}
	}
	if f.uses[usesSpies] {
		undo = append(undo, f.runner.restoreSpies+";")
	}
	if f.uses[usesTimers] {
		undo = append(undo, f.runner.realTimers+";")
	}
	if f.uses["afterEach"] = len(undo) > 0; len(undo) > 0 {
		sections = append(sections, "afterEach(() => {\n  "+strings.Join(undo, "\n  ")+"\n});")
	}
	return sections
}
