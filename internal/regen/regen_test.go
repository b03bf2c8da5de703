package regen

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// site is a project with one generated file.
type site struct {
	t        *testing.T
	file     File
	options  Options
	warnings []string
}

func newSite(t *testing.T, name string) *site {
	root := t.TempDir()
	s := &site{t: t, file: File{Path: filepath.Join(root, "tests", name), Source: "shop/cart.py"}}
	s.options = Options{Root: root, Warn: func(m string) { s.warnings = append(s.warnings, m) }}
	return s
}

func (s *site) generate(body string, want Status) Result {
	s.t.Helper()
	s.file.Body = body
	result, err := Write(s.t.Context(), s.file, s.options)
	must(s.t, err)
	if result.Status != want {
		s.t.Fatalf("got %+v, want %s; the file is:\n%s", result, want, s.text())
	}
	return result
}

func read(t failer, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func (s *site) text() string { return read(s.t, s.file.Path) }

func (s *site) put(name, text string) {
	path := filepath.Join(s.options.Root, name)
	must(s.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(s.t, os.WriteFile(path, []byte(text), 0o777))
}

func (s *site) set(text string) { s.put("tests/"+filepath.Base(s.file.Path), text) }

func (s *site) edit(old, replacement string) {
	s.t.Helper()
	s.has(old)
	s.set(strings.Replace(s.text(), old, replacement, 1))
}

func (s *site) has(parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(s.text(), part) {
			s.t.Fatalf("no %q in:\n%s", part, s.text())
		}
	}
}

func (s *site) run(command ...string) {
	s.t.Helper()
	if command[0] == "git" {
		command = append([]string{"git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"}, command[1:]...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = s.options.Root
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%v: %v\n%s\n%s", command, err, out, s.text())
	}
}

func (s *site) forgetBases() { must(s.t, os.RemoveAll(filepath.Join(s.options.Root, ".testwright"))) }

// suite makes a test for each "name=value".
func suite(cases string) string {
	text := "import pytest\n\nfrom shop import total\n"
	for c := range strings.FieldsSeq(cases) {
		name, value, _ := strings.Cut(c, "=")
		text += fmt.Sprintf("\n\ndef test_%s():\n    result = total(\"%s\")\n    assert result == %s\n", name, name, value)
	}
	return text
}

const (
	four     = "a=1 b=2 c=3 d=4"
	endStart = "# CUSTOM CODE START\n"
	inTest   = "    # CUSTOM CODE START\n    assert mine()\n    # CUSTOM CODE END\n"
)

func started(t *testing.T) *site {
	s := newSite(t, "test_cart.py")
	s.generate(suite(four), Created)
	return s
}

func TestLifeOfAnUneditedFile(t *testing.T) {
	s := started(t)
	s.generate(suite(four), Unchanged)
	s.generate(suite("b=5 e=6"), Updated)
	want, err := Render(t.Context(), s.file, s.options)
	must(t, err)
	if s.text() != want {
		t.Errorf("got:\n%s\nwant:\n%s", s.text(), want)
	}
	s.run("ruff", "format", "--check", "--no-cache")
	if bases, _ := filepath.Glob(filepath.Join(s.options.Root, ".testwright/base/*/*")); len(bases) != 1 {
		t.Errorf("bases: %v", bases)
	}
}

func TestCheck(t *testing.T) {
	s := newSite(t, "test_cart.py")
	s.options.Check = true
	s.generate(suite(four), Created)
	if entries, _ := os.ReadDir(s.options.Root); len(entries) != 0 {
		t.Fatalf("wrote %v", entries)
	}
	s = started(t)
	before := s.text()
	s.options.Check, s.file.RunNote = true, "Verified."
	s.generate(suite(four), Unchanged)
	s.generate(suite("a=1"), Updated)
	if s.text() != before {
		t.Fatal("the file changed")
	}
	s.options.Check = false
	s.generate(suite(four), Updated)
	s.has("# Verified.\n")
}

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, old, edit, next, want, reason string }{
		{"apart", "== 1", "== 1  # mine", "a=1 b=2 c=9 d=4 e=5", "== 1  # mine", ""},
		{"next line", `total("b")`, `total("B")`, "a=1 b=9 c=3 d=4", "total(\"B\")\n    assert result == 9", ""},
		{"same change", "== 2", "== 9", "a=1 b=9 c=3", "== 9", ""},
		{"deleted test", "def test_a():\n    result = total(\"a\")\n    assert result == 1\n\n\n", "", "a=1 b=2 c=9 d=4", "total\n\n\ndef test_b", ""},
		{"licence", "# Generated", "# (c) Us\n# Generated", "a=9", "# (c) Us\n# Generated", ""},
		{"same line", "== 2", "== 8", "a=1 b=9 c=3 d=4", "", "conflict"},
		{"two insertions", "== 4\n", "== 4\n    assert mine()\n", four + " e=5", "", "conflict"},
		{"line in a dropped test", "== 2\n", "== 2\n    assert mine()\n", "a=1 c=3 d=4", "", "conflict"},
		{"mark on a dropped test", "def test_b", "@pytest.mark.slow\ndef test_b", "a=1 c=3 d=4", "", "conflict"},
		{"under 30%", "== 1\n", "== 1\n" + strings.Repeat("    mine()\n", 4), "a=1 b=2 c=3 d=9", "mine()", ""},
		{"over 30%", "== 1\n", "== 1\n" + strings.Repeat("    mine()\n", 5), "a=1 b=2 c=3 d=9", "", "% of its generated lines"},
		{"region follows its test", "== 2\n", "== 2\n" + inTest, "e=0 d=4 c=3 b=7 a=1", "== 7\n" + inTest, ""},
		{"region after imports", "import total\n", "import total\n\n" + endStart + "x = 1\n# CUSTOM CODE END\n", "e=5", "import total\n\n" + endStart + "x = 1", ""},
		{"region in a dropped test", "== 2\n", "== 2\n" + inTest, "a=1 c=3", "", "custom region at line"},
		{"no header", "# testwright format", "# was", four, "", "no testwright header"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := started(t)
			s.edit(endStart, endStart+"KEPT = 1\n")
			s.edit(c.old, c.edit)
			if c.reason == "" {
				s.generate(suite(c.next), Updated)
				s.has(c.want, "KEPT = 1")
				s.run("ruff", "format", "--check", "--no-cache")
				s.generate(suite(c.next), Unchanged)
				return
			}
			before := s.text()
			s.generate(suite(c.next), NewFile)
			result := s.generate(suite(c.next), NewFile)
			if s.text() != before || !strings.Contains(result.Reason, c.reason) || result.NewPath != s.file.Path+".new" ||
				!strings.Contains(read(t, result.NewPath), "KEPT = 1") {
				t.Fatalf("%+v\n%s", result, s.text())
			}
			s.options.Force = true
			s.generate(suite(c.next), Updated)
			s.has(suite(c.next), "KEPT = 1")
			if strings.Contains(c.edit, inTest) {
				s.has("    assert mine()\n")
			}
			s.run("ruff", "check", "--select", "E9", "--no-cache")
			if _, err := os.Stat(result.NewPath); err == nil {
				t.Error("the stale .new file is still there")
			}
		})
	}
}

func TestRowsOfOneTableMerge(t *testing.T) {
	table := func(last string) string {
		return "@mark(\n    [\n        1,\n        2,\n        3,\n        " + last + ",\n    ]\n)\ndef test_a():\n    pass\n"
	}
	s := newSite(t, "test_cart.py")
	s.generate(table("4"), Created)
	s.edit("        1,\n", "        0,\n        1,\n        # CUSTOM CODE START\n        99,\n        # CUSTOM CODE END\n")
	s.generate(table("5"), Updated)
	s.has("0,\n        1,\n        # CUSTOM CODE START\n        99,\n        # CUSTOM CODE END\n        2,", "5,")
}

func TestEditedNewFileIsKept(t *testing.T) {
	s := newSite(t, "cart.spec.ts")
	s.set("mine();\n")
	first := s.generate("a();\n", NewFile).NewPath
	s.put("tests/cart.spec.new.ts", read(t, first)+"resolving();\n")
	if second := s.generate("b();\n", NewFile).NewPath; filepath.Base(second) != "cart.spec.2.new.ts" {
		t.Errorf("second: %s", second)
	}
	s.options.Force = true
	s.generate("b();\n", Updated)
	if !strings.Contains(read(t, first), "resolving") {
		t.Error("the edit is lost")
	}
}

func TestRegionsOfTheGenerator(t *testing.T) {
	spec := func(titles ...string) (text string) {
		for _, title := range titles {
			text += "test('" + title + "', async ({ page }) => {\n  await page.goto(`/${\"`\"}\n// CUSTOM CODE END`);\n" +
				"  // CUSTOM CODE START\n  // CUSTOM CODE END\n});\n"
		}
		return text
	}
	s := newSite(t, "cart.spec.ts")
	s.generate(spec("a"), Created)
	s.edit("START\n", "START\n  await mine();\n")
	s.generate(spec("b", "a"), Updated)
	s.has(spec("b") + strings.Replace(spec("a"), "START\n", "START\n  await mine();\n", 1))
}

func TestBaseFromGit(t *testing.T) {
	s := started(t)
	s.run("git", "init")
	s.run("git", "add", ".")
	s.run("git", "commit", "-m", "generate")
	s.run("git", "mv", "tests/test_cart.py", "tests/test_[b].py")
	s.file.Path = filepath.Join(s.options.Root, "tests", "test_[b].py")
	s.edit("== 1", "== 1  # mine")
	s.run("git", "commit", "-am", "edit")
	s.forgetBases()

	info, err := InspectIn(t.Context(), s.options.Root, s.file.Path)
	must(t, err)
	if !info.Edited || info.Source != "shop/cart.py" || !strings.HasSuffix(info.Base, suite(four)) {
		t.Errorf("%+v", info)
	}
	s.generate(suite(four+" e=5"), Updated)
	s.has("# mine", "test_e")

	// This base was never committed unedited, but with nothing new to bring none is needed.
	s.forgetBases()
	s.generate(suite(four+" e=5"), Unchanged)
	s.forgetBases()
	if result := s.generate(suite(four), NewFile); !strings.Contains(result.Reason, "not in .testwright/base") {
		t.Errorf("%+v", result)
	}
}

func TestLineEndingsAndBOMStay(t *testing.T) {
	s := started(t)
	s.set(bom + strings.ReplaceAll(s.text(), "\n", "\r\n"))
	s.forgetBases()
	s.generate(suite(four), Unchanged)
	s.generate(suite("a=9"), Updated)
	if text := s.text(); !strings.HasPrefix(text, bom+"# Generated") || strings.Count(text, "\n") != strings.Count(text, "\r\n") {
		t.Errorf("%q", text)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"format 1,", "format 2,", ":3: the file has format 2"},
		{endStart, "", ":30: CUSTOM CODE END has no START"},
		{"# CUSTOM CODE END\n", "", ":30: CUSTOM CODE START has no END"},
		{endStart, endStart + endStart, ":30: CUSTOM CODE START has no END before"},
		{endStart, "x = 1  " + endStart, ":30: CUSTOM CODE START shares its line"},
		{"# Generated", "\xff\xfe", "UTF-16"},
	} {
		s := started(t)
		s.edit(c[0], c[1])
		before := s.text()
		s.options.Force = true
		if _, err := Write(t.Context(), s.file, s.options); err == nil || !strings.Contains(err.Error(), c[2]) || s.text() != before {
			t.Errorf("got %v, want %s", err, c[2])
		}
	}
	if _, err := Render(t.Context(), File{Path: "/out.xyz"}, Options{}); err == nil || !strings.Contains(err.Error(), `".xyz"`) {
		t.Errorf("unknown extension: %v", err)
	}
}

func TestAnySourceFitsTheHeader(t *testing.T) {
	for _, source := range []string{"", "a b/购物车.py", "x\nimport os", "coding: evil.py", `100%\ `, strings.Repeat("long folder/", 20)} {
		s := newSite(t, "test_cart.py")
		s.file.Source = source
		s.generate("x = 1\n", Created)
		s.generate("x = 1\n", Unchanged)
		info, err := Inspect(s.file.Path)
		must(t, err)
		if info.Source != source || info.Edited || strings.Contains(info.Text, "coding:") {
			t.Errorf("%q: %+v", source, info)
		}
		s.run("ruff", "check", "--select", "E,W", "--no-cache")
	}
}

// The samples stand for files in users' repositories. They must never be changed to make this pass.
func TestFormat1StillOpens(t *testing.T) {
	for _, name := range []string{"format1.py", "format1.ts", "format1.http", "format1.yaml", "format1.postman_collection.json"} {
		info, err := Inspect(filepath.Join("testdata", name))
		must(t, err)
		if !info.Generated || info.Edited || info.Source != "shop/cart" {
			t.Errorf("%s: %+v", name, info)
		}
	}
}
