package printer

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// lateImport excuses an import that follows the user's set-up. Projects that do not enable E402
// would otherwise be told that the excuse is unused.
const lateImport = "  # noqa: E402, RUF100"

var importStatement = regexp.MustCompile(`(?m)^(import|from)\s`)

// header spells the docstring, the imports and what must run before the module's import.
func (f *file) header() []string {
	b := f.newBody("")
	prelude := [][]string{f.pathLines(b), f.envLines(b)}
	f.needs.add(b.needs)
	setup := strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(f.Setup, "\r\n", "\n"), "\n"), " \t\n")
	hasPrelude := setup != "" || f.ImportRoot != "" || f.EnvFile != ""

	var early, late []symbol
	var dynamic []string
	for _, s := range slices.SortedFunc(maps.Keys(f.needs.symbols), func(a, b symbol) int { return naturally(a.String(), b.String()) }) {
		switch {
		case s.Name == "" && f.imports.dynamic(s.Module):
			load := call(b.module("importlib")+".import_module", str(s.Module))
			dynamic = append(dynamic, assign(f.imports.names[s], load).lines("", "", "", asArgument)...)
		case hasPrelude && (s.Module == f.suite.Module || f.section(s.Module) != standardLibrary && s.Module != "pytest"):
			late = append(late, s)
		default:
			early = append(early, s)
		}
	}

	comment := ""
	if setup != "" {
		comment = lateImport
		lines := strings.Split(setup, "\n")
		// The set-up's imports must not be sorted in among ours.
		if importStatement.MatchString(lines[0]) && len(early) > 0 && f.ImportRoot == "" && f.EnvFile == "" {
			prelude = append(prelude, []string{"# isort: split"})
		}
		prelude = append(prelude, lines)
		if last := lines[len(lines)-1]; importStatement.MatchString(last) && len(late) > 0 {
			prelude = append(prelude, []string{"# isort: split"})
		}
	}
	doc := []string{strings.Join(docstring("", "Tests for "+f.suite.Module+"."), "\n")}
	return joined(1, slices.Concat([][]string{doc, f.importLines(early, "")}, prelude, [][]string{f.importLines(late, comment), dynamic}))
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

// envLines loads the variables inside one block, which linters allow before an import.
func (f *file) envLines(b *body) []string {
	if f.EnvFile == "" {
		return nil
	}
	source := strings.NewReplacer(
		"SUPPRESS", b.from("contextlib", "suppress"),
		"ENVIRON", b.module("os")+".environ",
		"    LOCATE", strings.Join(assign("_env_file", b.beside(f.EnvFile)).lines(step, "", "", asArgument), "\n"),
	).Replace(envLoader)
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(source, "\r", "")), "\n")
}
