package project

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/unit/language"
)

// open makes a project of files, each "path" or "path=text".
func open(t *testing.T, files ...string) *Project {
	t.Helper()
	root, texts := t.TempDir(), map[string]string{}
	for _, file := range files {
		path, text, _ := strings.Cut(file, "=")
		texts[path] = text
	}
	testkit.Write(t, root, texts)
	return Open(root, func(string) (string, bool) { return "", false })
}

func TestConventions(t *testing.T) {
	const jest, mocha = `package.json={"devDependencies": {"jest": "1"}}`, `package.json={"scripts": {"test": "c8 mocha"}}`
	for want, files := range map[string][]string{
		"vitest src/a.test.ts ./a":                 {"src/a.ts"},
		"vitest src/b.test.js ./b.js":              {"src/b.js", `test/fixtures.js=import "@playwright/test"`, "test/c.spec.js"},
		"vitest src/a.test.js ./a.cjs":             {"src/a.cjs"},
		"vitest src/a.generated.test.ts ./a":       {"src/a.tsx", "src/a.test.ts"},
		"vitest src/a.test.ts ./a.js":              {"src/a.ts=import {b} from './b.js'"},
		"vitest a.test.ts ./a.js":                  {"a.ts", `package.json={"type": "module"}`, `tsconfig.json={"extends": "./base", /* , */}`, "base.json=\ufeff{\"compilerOptions\": {\"module\": \"NodeNext\", // why\r\n}}"},
		"jest src/b/__tests__/a.spec.js ../a.js":   {"src/b/a.js", jest, "src/c/__tests__/c.spec.js"},
		"jest tests/unit/b/a.test.ts ../../../b/a": {"b/a.ts", jest, "tests/unit/c.test.ts", "e2e/d.spec.ts", "e2e/e.spec.ts"},
		"jest p/a.test.mts ./a.mjs":                {"p/a.mts", jest, "p/package.json={}"},
		"mocha test/b-a.test.js ../lib/b/a.js":     {"lib/b/a.js", mocha},
	} {
		p := open(t, files...)
		name, _, _ := strings.Cut(files[0], "=")
		source := p.Source(filepath.Join(p.root, name))
		pack := p.PackageOf(source.Path)
		framework := cmp.Or(pack.Framework, Frameworks[0])
		test := p.TestPaths([]language.Source{source}, "", func(language.Source) string { return framework })[source.Path]
		if got := framework + " " + p.Label(test) + " " + pack.Specifier(test, source.Path, framework, false); got != want {
			t.Errorf("%v: got %q, want %q", files, got, want)
		}
	}
}

func TestExpandTakesOnlySources(t *testing.T) {
	p := open(t, "a.ts", "a.d.ts", "a.test.ts", "b/c.mjs", "dist/a.js", "node_modules/d/e.js", "test/f.js", "vite.config.ts", ".g.js", "h.min.js")
	sources, err := p.Expand([]string{p.root})
	testkit.Must(t, err)
	var labels []string
	for _, source := range sources {
		labels = append(labels, source.Label)
	}
	if !slices.Equal(labels, []string{"a.ts", "b/c.mjs"}) {
		t.Errorf("got %v", labels)
	}
}
