package source

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// A rewriting is a call in a spec, marked by a ▸ before its method, and what a repair is to make of it.
type rewriting struct {
	name        string
	spec, other string // other is names.ts, or names.json if it begins with a brace
	values      map[string]string
	step        runners.Step
	// want is the changed file, or the words of the refusal.
	want string
}

func set(slot, text string) runners.Step {
	return runners.Step{Link: new(0), Set: map[string]any{slot: text}}
}

var (
	oldID   = map[string]string{"0": "#old"}
	newID   = set("0", "#new")
	oldName = map[string]string{"0": "button", "1.name": "Save"}
	newName = set("1.name", "Apply")
	newCall = runners.Step{Method: "getByRole", Set: map[string]any{"0": "link", "1.name": "Don't", "1.exact": true}}
)

var rewritings = []rewriting{
	{"line ends, a mark and wide characters", "\ufeff// é\r\nf('😀\xe9'); p.▸locator(\"#old\"); p.locator(\"#old\")\r\n", "", oldID, newID,
		"\ufeff// é\r\nf('😀\xe9'); p.locator(\"#new\"); p.locator(\"#old\")\r\n"},
	{"one option of several", "p.▸getByRole('button', {\n\tname: `Save`, // it\n})", "", oldName, newName, "p.getByRole('button', {\n\tname: `Apply`, // it\n})"},
	{"another call", "p?.▸locator(\n\"#old\" as string,\n).click()", "", oldID, newCall, `p?.getByRole("link", { name: "Don't", exact: true }).click()`},
	{"text that could be code", "p.▸locator(`#old`)", "", oldID, set("0", "${x}`\\"), "p.locator(`\\${x}\\`\\\\`)"},
	{"the constant in scope", "const s = '#old'; { const s = '#old'; p.▸locator(s) }", "", oldID, newID, "const s = '#old'; { const s = '#new'; p.locator(s) }"},
	{"a field", "class A { #s = '#old'; go() { p.▸locator(this.#s) } }", "", oldID, newID, "class A { #s = '#new'; go() { p.locator(this.#s) } }"},
	{"an imported table", "import { S } from './names'; p.▸locator(S.b.go)", "export const S = { a: { go: '#old' }, b: { go: '#old' } } as const", oldID, newID,
		"export const S = { a: { go: '#old' }, b: { go: '#new' } } as const"},
	{"an import by another name", "import { GO as next } from './names'; p.▸locator(next)", "export const GO = '#old'", oldID, newID, "export const GO = '#new'"},
	{"a destructured name", "const S = { a: { go: '#old' } }; const { a: { go: next } } = S; p.▸locator(next)", "", oldID, newID,
		"const S = { a: { go: '#new' } }; const { a: { go: next } } = S; p.locator(next)"},
	{"JSON", "const s = require('./names.json'); p.▸locator(s['go'])", `{"go": "#old"}`, oldID, set("0", `[a="b"]`), `{"go": "[a=\"b\"]"}`},
	{"a name that only locates", "const name = 'Save'; p.▸getByRole('button', { name })", "", oldName, newName, "const name = 'Apply'; p.getByRole('button', { name })"},
	{"a name that is also expected", "const name = 'Save'; expect(p.▸getByRole('button', { name })).toHaveText(name)", "", oldName, newName,
		"const name = 'Save'; expect(p.getByRole('button', { name: 'Apply' })).toHaveText(name)"},
	{"a template", "p.▸locator(`#${id}`)", "", oldID, newID, "built at run time"},
	{"a parameter", "const go = (s) => p.▸locator(s); go('#old')", "", oldID, newID, "built at run time"},
	{"options from elsewhere", "p.▸getByRole('button', { ...options })", "", oldName, newCall, "built at run time"},
	{"a file that has changed", "p.▸locator('#other')", "", oldID, newID, "built at run time"},
	{"a file cut short", "p.▸locator('#old', {", "", oldID, newID, "could not be parsed"},
}

// marked writes a spec, and returns the use at its mark.
func marked(t *testing.T, root, spec string, values map[string]string) runners.Use {
	before, after, _ := strings.Cut(spec, "▸")
	testkit.Write(t, root, map[string]string{"a.spec.ts": before + after})
	line := before[strings.LastIndex(before, "\n")+1:]
	site := runners.Site{File: filepath.Join(root, "a.spec.ts"), Line: 1 + strings.Count(before, "\n"), Column: 1 + len(utf16.Encode([]rune(line)))}
	link := runners.Link{Method: after[:strings.Index(after, "(")], Site: site, Values: map[string]runners.Value{}}
	for slot, text := range values {
		link.Values[slot] = runners.Value{Kind: "string", Text: text}
	}
	return runners.Use{Node: "node", Spec: site.File, TestDir: root, Site: site, Links: []runners.Link{link}}
}

func folder(t *testing.T) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	testkit.Must(t, err)
	return root
}

func TestRewrite(t *testing.T) {
	for _, c := range rewritings {
		t.Run(c.name, func(t *testing.T) {
			root := folder(t)
			testkit.Write(t, root, map[string]string{map[bool]string{true: "names.json", false: "names.ts"}[strings.HasPrefix(c.other, "{")]: c.other})
			files := New(root)
			rewrite, err := files.Rewrite(marked(t, root, c.spec, c.values), 0, 1, []runners.Step{c.step})
			if err != nil {
				if !strings.Contains(err.Error(), c.want) {
					t.Fatalf("got %v, want %q", err, c.want)
				}
			} else if changes := files.Changes(rewrite.Edits); len(changes) != 1 || changes[0].After != c.want {
				t.Errorf("got %q, want %q", changes, c.want)
			}
		})
	}
}

func TestASpotIsTheSameWithEditsBeforeIt(t *testing.T) {
	root := folder(t)
	use := marked(t, root, "p.locator(\n'#a',\n)\np.▸click('#b')", nil)
	files := New(root)
	want := files.Spot(use.Site)
	files.Apply([]Edit{{Path: use.Spec, Start: 2, End: 18, Text: "getByText('Something longer')"}})
	if use.Site.Line = 2; files.Spot(use.Site) != want || want.Line != 4 {
		t.Errorf("got %v, want %v on line 4", files.Spot(use.Site), want)
	}
}

func TestIsCaught(t *testing.T) {
	for spec, want := range map[string]bool{
		"try { await p.▸click('#a') } catch {}":                     true,
		"await p.▸click('#a').catch(() => {})":                      true,
		"await Promise.race([a.▸waitFor(), b.waitFor()])":           true,
		"try { await p.▸click('#a') } catch (e) { log(); throw e }": false,
	} {
		if root := folder(t); New(root).IsCaught(marked(t, root, spec, nil)) != want {
			t.Errorf("%s: want %v", spec, want)
		}
	}
}
