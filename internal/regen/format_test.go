package regen

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWhatCountsAsAnEdit(t *testing.T) {
	const same, edit = true, false
	for _, c := range []struct {
		lang language
		a, b string
		same bool
	}{
		{python, `f('it\'s', 1.50, 0XFF)`, "f(\n    \"it's\",\n    1.5,\n    0xff,\n)", same},
		{python, `x = ("a" f"{b+1}" "{")`, `x = f"a{b + 1}{{"`, same},
		{python, "assert (a == (b * c) + d), (m)", "assert a == b * c + d, m", same},
		{python, "if a:\n\tb()", "if a:\n    b()", same},
		{python, "from m import b, a\nimport z", "import z\n\nfrom m import a\nfrom m import (b,)", same},
		{python, "with (\n    a as b,\n    c,\n):\n    pass", "with a as b, c:\n    pass", same},
		{python, `x = "a b"`, `x = "a  b"`, edit},
		{python, "x = '''a\n b'''", "x = '''a\nb'''", edit},
		{python, `x = r"\n"`, `x = "\n"`, edit},
		{python, `x = b"a"`, `x = "a"`, edit},
		{python, "x = 1", "x = 1.0", edit},
		{python, "x = (1,)", "x = (1)", edit},
		{python, "x[1,]", "x[1]", edit},
		{python, "f((1, 2))", "f(1, 2)", edit},
		{python, "(a + b) * c", "a + b * c", edit},
		{python, "a - (b - c)", "a - b - c", edit},
		{python, "(-1) ** 2", "-1 ** 2", edit},
		{python, "(await f()).x", "await f().x", edit},
		{python, "assert (a < b) is True", "assert a < b is True", edit},
		{python, "assert (a, b)", "assert a, b", edit},
		{python, "f()", "f", edit},
		{python, "if a:\n    b()\n    c()", "if a:\n    b()\nc()", edit},
		{python, "x = 1", "x = 1  # why", edit},
		{python, "import a", "import a, b", edit},
		{javascript, "t('a', async x => { go({'k': 1.0}); });", "t(\n  \"a\",\n  async (x) => {\n    go({ k: 1 })\n  },\n)", same},
		{javascript, "import { b, a } from 'm';\nimport z from 'a';", "import z from \"a\"\nimport {\n  a,\n  b,\n} from 'm'", same},
		{javascript, "import { a } from 'm';", "import a from 'm';", edit},
		{javascript, "await (await a).b()", "await await a.b()", edit},
		{javascript, "f(`${g('a',1)} ${`${'b'}`}`, /a/ig)", "f(`${g(\"a\", 1)} ${`${\"b\"}`}`, /a/gi)", same},
		{javascript, "type A = 'a' | 'b'", "type A =\n  | 'a'\n  | 'b';", same},
		{javascript, "f(`\\${g('a')}`)", "f(`\\${g(\"a\")}`)", edit},
		{javascript, "f(`${a} `)", "f(`${a}  `)", edit},
		{javascript, "f(/a b/)", "f(/a  b/)", edit},
		{javascript, "f(`a\n b`)", "f(`a\nb`)", edit},
		{yaml, "a: {b: 'x y', c: [1]} # why", "a:\n    b: \"x\n      y\"\n    c:\n      - 1 # why", same},
		{yaml, "a: '1'", "a: 1", edit},
		{yaml, "a: 1.10", "a: 1.1", edit},
		{yaml, "a:\n  b: 1\nc: 2", "a:\n  b: 1\n  c: 2", edit},
		{yaml, "a: 1", "a: 1 # why", edit},
		{plain, "GET /a  \n", "GET /a", same},
		{plain, "POST /a\n\nx: 1", "POST /a\nx: 1", edit},
	} {
		hash := func(text string) string { return (&document{lang: c.lang, lines: strings.Split(text, "\n")}).hash() }
		if got := hash(c.a) == hash(c.b); got != c.same {
			t.Errorf("%q and %q: same is %v", c.a, c.b, got)
		}
	}
}

func TestRealReformattingIsNoEdit(t *testing.T) {
	sample, err := Inspect("testdata/format1.py")
	must(t, err)
	_, body, _ := strings.Cut(sample.Base, "\n\n")
	for _, config := range []string{
		"line-length = 200\nformat.skip-magic-trailing-comma = true",
		"line-length = 24\nformat.quote-style = 'single'\nformat.indent-style = 'tab'\nlint.isort.force-single-line = true",
	} {
		s := newSite(t, "test_cart.py")
		s.generate(body, Created)
		plain := s.text()
		s.put("style.toml", config)
		s.run("ruff", "check", "--config", "style.toml", "--select", "I", "--fix", "--no-cache")
		s.run("ruff", "format", "--config", "style.toml", "--no-cache")
		formatted := s.text()
		s.forgetBases()
		s.generate(body, Unchanged)
		if formatted == plain || s.text() != formatted {
			t.Fatalf("%s:\n%s", config, s.text())
		}
		s.edit("0xFF", "0xAB")
		s.generate(body+"\n\ndef test_more():\n    pass\n", Updated)
		s.has("0xAB", "test_more")
	}
}

func TestProjectsFormatter(t *testing.T) {
	const body = "import sys\nimport os\nx = \"a\"\n"
	s := newSite(t, "test_cart.py")
	s.generate(body, Created)
	s.has(body)

	s = newSite(t, "test_cart.py")
	s.put("pyproject.toml", "[tool.ruff.format]\nquote-style = 'single'\n")
	s.generate(body, Created)
	s.has("import os\nimport sys\n\nx = 'a'\n")
	s.run("ruff", "format", "--check", "--no-cache")
	if _, err := os.Stat(filepath.Join(s.options.Root, ".ruff_cache")); err == nil || s.warnings != nil {
		t.Errorf("a cache was written, or warnings: %v", s.warnings)
	}

	s = newSite(t, "test_cart.py")
	s.put("ruff.toml", "line-length = 'wide'\n")
	s.generate(body, Created)
	s.has(body)
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "left unformatted: ruff") {
		t.Errorf("warnings: %v", s.warnings)
	}
}
