package regen

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/flow/postman"
	"github.com/testwright/testwright/internal/flow/restclient"
	"github.com/testwright/testwright/internal/flow/scenario"
	"github.com/testwright/testwright/internal/testkit"
)

// These tests use what the real printers write.

var printers = map[string]flow.Printer{
	"a.spec.ts": playwright.Print, "a.spec.js": playwright.Print, "a.yaml": scenario.Print,
	"a.postman_collection.json": postman.Print, "a.http": restclient.Print,
}

func sampleFlow(t *testing.T) *flow.Flow {
	f, _, err := scenario.NewReader(scenario.Options{Root: testkit.Path(".")}).Read(testkit.Path("internal/regen/testdata/scenario.yaml"))
	must(t, err)
	f.Console = &flow.Console{Errors: true}
	return f
}

func (s *site) printed(f *flow.Flow) string {
	s.t.Helper()
	printed, err := printers[filepath.Base(s.file.Path)](f, flow.PrintOptions{Root: s.options.Root, Path: s.file.Path})
	must(s.t, err)
	return printed.Text
}

func withStep(f *flow.Flow, at int, path string) *flow.Flow {
	changed := *f
	changed.Steps = slices.Insert(slices.Clone(f.Steps), at, flow.Step{
		Action: flow.Action{Kind: flow.Send, Request: &flow.Request{Method: "GET", URL: flow.URL{Path: flow.Text(path)}}},
	})
	return &changed
}

// prettierVariants formats each text, by the name of its file, with each set of options.
func prettierVariants(t *testing.T, texts map[string]string, options ...string) (variants map[string][]string) {
	input, err := json.Marshal(texts)
	must(t, err)
	cmd := exec.Command("node", append([]string{"testdata/variants.cjs", testkit.Path("node_modules/prettier")}, options...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(string(input)), os.Stderr
	out, err := cmd.Output()
	must(t, err)
	must(t, json.Unmarshal(out, &variants))
	return variants
}

// A teammate's fresh clone has no bases, so any difference that counted as an edit would give a .new file.
func TestPrettierAndCRLFAreNoEdit(t *testing.T) {
	t.Parallel()
	f := sampleFlow(t)
	sites, texts := map[string]*site{}, map[string]string{}
	for name := range printers {
		sites[name] = newSite(t, name)
		sites[name].generate(sites[name].printed(f), Created)
		texts[name] = sites[name].text()
	}
	for name, variants := range prettierVariants(t, texts,
		`{}`,
		`{"printWidth": 20, "semi": false, "trailingComma": "none", "quoteProps": "consistent", "useTabs": true, "proseWrap": "always"}`,
		`{"printWidth": 400, "singleQuote": true, "arrowParens": "avoid", "objectWrap": "collapse", "bracketSpacing": false, "endOfLine": "crlf"}`,
		`{"printWidth": 50, "tabWidth": 8, "semi": false, "experimentalTernaries": true, "experimentalOperatorPosition": "start"}`,
	) {
		s := sites[name]
		for i, text := range append(variants, strings.ReplaceAll(texts[name], "\n", "\r\n")) {
			s.set(text)
			s.forgetBases()
			if info, err := Inspect(s.file.Path); err != nil || info.Edited || !info.Generated {
				t.Errorf("%s, variant %d: %v\n%s", name, i, err, firstDifference(t, s.file.Path, texts[name], text))
				continue
			}
			s.generate(s.printed(f), Unchanged)
			s.forgetBases()
			s.generate(s.printed(withStep(f, 0, "/more")), Updated)
			s.has("/more")
		}
	}
}

func firstDifference(t *testing.T, path string, texts ...string) string {
	var forms [2]string
	for i, text := range texts {
		lang, _ := languageOf(path)
		d, err := parse(path, lang, text)
		must(t, err)
		forms[i] = strings.ReplaceAll(d.canonical(), "\x00", " ")
	}
	at := 0
	for at < min(len(forms[0]), len(forms[1])) && forms[0][at] == forms[1][at] {
		at++
	}
	return fmt.Sprintf("%.160s\n%.160s", forms[0][max(at-80, 0):], forms[1][max(at-80, 0):])
}

func TestProjectsPrettier(t *testing.T) {
	t.Parallel()
	root, f := testkit.NodeProject(t), sampleFlow(t)
	testkit.Write(t, root, map[string]string{".prettierrc": `{"semi": false, "useTabs": true}`, ".prettierignore": "a.spec.js\n"})
	var writers sync.WaitGroup
	sites := map[string]*site{}
	for name := range printers {
		s := newSite(t, name)
		s.options.Root, s.file.Path, sites[name] = root, filepath.Join(root, "tests", name), s
		s.file.Body = s.printed(f)
	}
	for name, s := range sites {
		writers.Go(func() {
			if _, err := Write(t.Context(), s.file, s.options); err != nil || s.warnings != nil {
				t.Error(name, err, s.warnings)
			}
		})
	}
	writers.Wait()
	s := sites["a.spec.ts"]
	s.has("\n\t// CUSTOM CODE START\n")
	sites["a.spec.js"].has(";\n")
	s.edit("// CUSTOM CODE START\n", "// CUSTOM CODE START\n\tawait page.pause()\n")
	s.edit("}/login", "}/sign-in")
	s.generate(s.printed(withStep(f, len(f.Steps), "/more")), Updated)
	s.has("page.pause()", "/sign-in", "/more")
	s.run(testkit.Bin("prettier"), "--check", "tests")

	s.options.Force = true
	s.generate("this is not ( code", Updated)
	if !slices.ContainsFunc(s.warnings, func(w string) bool { return strings.Contains(w, "left unformatted: prettier failed: SyntaxError") }) {
		t.Errorf("warnings: %v", s.warnings)
	}
}

func TestScenarioKeepsItsCodeWhenTheTestChangesShape(t *testing.T) {
	s, f := newSite(t, "a.spec.ts"), sampleFlow(t)
	s.generate(s.printed(f), Created)
	if !strings.HasPrefix(s.text(), "// @spec E2E-BOARD-001\n// AUTO-GENERATED") {
		t.Fatalf("it starts with %.80q", s.text())
	}
	s.set("// A licence.\n" + s.text())
	s.edit("// CUSTOM CODE START\n", "// CUSTOM CODE START\n  mine();\n")
	f.ID, f.Name, f.Rows = "E2E-BOARD-002", "Another title", []flow.Object{{{Name: "a", Value: true}}}
	s.generate(s.printed(f), Updated)
	s.has("// A licence.\n// @spec E2E-BOARD-002\n", "  mine();\n  // CUSTOM CODE END\n  });\n});\n")
	if n := strings.Count(s.text(), "CODE START"); n != 1 {
		t.Errorf("%d regions", n)
	}
}

func TestNoteStaysWhileTheTextDoes(t *testing.T) {
	for name := range printers {
		s, f := newSite(t, name), sampleFlow(t)
		s.file.RunNote = "Verified."
		s.generate(s.printed(f), Created)
		s.file.RunNote = ""
		s.generate(s.printed(f), Unchanged)
		s.generate(s.printed(withStep(f, 0, "/more")), Updated)
		s.has("Not run.")
	}
}

// Whatever a person types into a Playwright test, and however its scenario then changes, each line of
// theirs is still there once. Only --force may take those outside a custom region.
func TestLawsOnPlaywright(outer *testing.T) {
	outer.Parallel()
	sample := sampleFlow(outer)
	// Few kinds of step make few helpers, which keeps a hundred runs quick.
	sample.Steps, sample.Console = sample.Steps[:2], nil
	seen := map[Status]int{}
	rapid.Check(outer, func(t *rapid.T) {
		s, f := newSite(outer, "a.spec.ts"), sample
		s.generate(s.printed(f), Created)
		var inRegions, outside []string
		for round := range 4 {
			mine := fmt.Sprintf("mine(%d);", round)
			text, inRegion := drawEdit(t, s.text(), mine)
			if s.set(text); inRegion {
				inRegions = append(inRegions, mine)
			} else {
				outside = append(outside, mine)
			}
			if rapid.IntRange(0, 7).Draw(t, "fresh clone") == 7 {
				s.forgetBases()
			}
			f = drawChange(t, f, round)
			if s.file.Body, s.options.Force = s.printed(f), rapid.IntRange(0, 9).Draw(t, "force") == 9; s.options.Force {
				outside = nil
			}
			result, err := Write(outer.Context(), s.file, s.options)
			must(t, err)
			seen[result.Status]++
			after := s.text()
			for _, line := range slices.Concat(inRegions, outside) {
				if strings.Count(after, line) != 1 {
					t.Fatalf("%s is lost or doubled, from:\n%s\nto:\n%s", line, text, after)
				}
			}
			again, err := Write(outer.Context(), s.file, s.options)
			must(t, err)
			if s.text() != after || again.NewPath != result.NewPath || result.Status == NewFile && after != text {
				t.Fatalf("%+v, then %+v", result, again)
			}
		}
	})
	if seen[Updated] < 100 || seen[NewFile] == 0 {
		outer.Errorf("too few kinds of outcome: %v", seen)
	}
}

// drawEdit puts mine anywhere below the header: on a new line, in a new region, or on a generated line.
func drawEdit(t *rapid.T, text, mine string) (edited string, inRegion bool) {
	lines := strings.Split(text, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "testwright format") }) + 1
	at := rapid.IntRange(first, len(lines)-1).Draw(t, "line")
	above := strings.Join(lines[:at], "\n")
	inRegion = strings.Count(above, "CODE START") > strings.Count(above, "CODE END")
	isOwn := strings.Contains(lines[at], "CUSTOM CODE") || strings.Contains(lines[at], "mine(")
	switch kind := rapid.SampledFrom([]string{"line", "region", "replacement", "comment"}).Draw(t, "edit"); {
	case inRegion || isOwn || kind == "line":
		lines = slices.Insert(lines, at, mine)
	case kind == "region":
		lines, inRegion = slices.Insert(lines, at, "// CUSTOM CODE START", mine, "// CUSTOM CODE END"), true
	case kind == "replacement":
		lines[at] = mine
	default:
		lines[at] += " // " + mine
	}
	return strings.Join(lines, "\n"), inRegion
}

func drawChange(t *rapid.T, f *flow.Flow, round int) *flow.Flow {
	changed, at := *f, rapid.IntRange(0, len(f.Steps)-1).Draw(t, "step")
	changed.Steps = slices.Clone(f.Steps)
	switch kind := rapid.SampledFrom([]string{"add", "remove", "retitle", "rename", "none"}).Draw(t, "change"); {
	case kind == "add":
		return withStep(f, at, fmt.Sprint("/more", round))
	case kind == "remove" && len(f.Steps) > 1:
		changed.Steps = slices.Delete(changed.Steps, at, at+1)
	case kind == "retitle":
		changed.Steps[at].Title = fmt.Sprint("Step of round ", round)
	case kind == "rename":
		changed.Name = fmt.Sprint("Test of round ", round)
	}
	return &changed
}
