package runners

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// kept is a Sink that lists what it is given.
type kept struct {
	attempts map[string]timeline.Attempt
	log      []string
}

func (k *kept) Attempt(a timeline.Attempt)                { k.attempts[a.TraceID] = a }
func (k *kept) Note(text string)                          { k.log = append(k.log, "note: "+text) }
func (k *kept) Screenshot(string, []byte) (string, error) { return "", nil }

func (k *kept) Add(id string, e timeline.Event) {
	if !strings.HasPrefix(string(e.Type), "test:") {
		k.log = append(k.log, strings.TrimSpace(fmt.Sprint(id, " ", e.Type, " ", e.ID)))
	}
}

func (k *kept) RedactEvent(e timeline.Event) timeline.Event {
	k.log = append(k.log, "learn "+e.Action.Value)
	return e
}

func TestReadingInRounds(t *testing.T) {
	sink := &kept{attempts: map[string]timeline.Attempt{}}
	s, err := NewSpool(Options{Root: t.TempDir(), Cache: t.TempDir()})
	testkit.Must(t, err)
	defer s.Remove()
	r, c := newReader(s.folder), newCollector(s.options.Root, sink)
	round := func(file string, lines ...string) {
		f, err := os.OpenFile(filepath.Join(s.folder, file+".jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		testkit.Must(t, err)
		_, err = f.WriteString(strings.Join(lines, "\n"))
		testkit.Must(t, err)
		testkit.Must(t, f.Close())
		r.read(c)
		c.endRound()
	}
	round("worker", `{"kind":"event","id":"a","at":1002,"event":{"type":"network:request","url":"/login"}}`, `{"kind":"span","id":"a",`)
	round("main",
		`{"kind":"start","id":"a","at":1000,"attempt":{"test_name":"signs in"}}`,
		`{"kind":"event","id":"a","at":1001,"event":{"type":"user:input","action":{"value":"pw","secret":"password"}}}`,
		`{"kind":"end","id":"a","at":1010,"status":"passed","body_start":1001,"body_end":1008}`, "")
	round("worker", `"at":1002,"event":{"id":"s1","url":"/login"}}`, "not JSON", "")
	round("main",
		`{"kind":"teardown","id":"a","at":1020,"body_end":1015}`,
		`{"kind":"start","id":"b","at":1030,"attempt":{}}`, `{"kind":"drop","id":"b"}`,
		`{"kind":"start","id":"c","at":1040,"attempt":{}}`, `{"kind":"event","id":"c","at":1045,"event":{"type":"custom"}}`,
		`{"kind":"end","id":"c","at":10`)
	c.finish()

	want := []string{"note: a damaged record of an adapter was left out", "learn pw", "a user:input", "a network:request s1", "c custom"}
	if !slices.Equal(sink.log, want) {
		t.Errorf("got %q\nwant %q", sink.log, want)
	}
	first, crashed := sink.attempts["a"], sink.attempts["c"]
	if len(sink.attempts) != 2 || first.SetupMS != 1 || first.TeardownMS != 7 || first.DurationMS != 20 ||
		crashed.Status != timeline.Crashed || crashed.DurationMS != 5 {
		t.Errorf("got %+v", sink.attempts)
	}
}

func TestExplain(t *testing.T) {
	root := t.TempDir()
	testkit.Write(t, root, map[string]string{
		"a (1).js": "\ufeffit('x', () => {\r\n  expect(\r\n    total,\r\n  )\r\n    .toBe(5);\r\n  await field.fill('pw');\r\n",
		"b.py":     "def helper():\n    assert a == b\n",
	})
	js, py := filepath.Join(root, "a (1).js"), filepath.Join(root, "b.py")
	library := "    at check (" + root + "/node_modules/chai/chai.js:1:1)\n    at run (node:internal/timers:4:5)\n"
	for _, c := range [][3]string{
		{"no", library + "    at Object.toBe (" + js + ":5:6)", "a (1).js:5 expect(total,).toBe(5) []"},
		{"no", "    at async file://" + root + "/a%20(1).js:2:3", "a (1).js:2 expect(total,) []"},
		{"no", "    at " + js + ":1:1", "a (1).js:1 it('x', () => { []"},
		{"Timeout\nCall log:", "    at " + js + ":6:1", "a (1).js:6 await field.fill(…) []"},
		{"no", `  File "` + py + `", line 1, in test` + "\n" + `  File "` + py + `", line 2, in helper` + "\n" + `  File "/usr/lib/python3.9/json.py", line 9, in f`, "b.py:2 assert a == b []"},
		{"gone\nsecond line", "    at " + root + "/gone.js:3:1", "gone.js:3 gone []"},
		{"failed\n\nExpected string: \x1b[32m\"a\\\"b\"\x1b[39m\nReceived: 7", library, `:0 failed [a"b 7]`},
		{"failed\n\nExpected: visible\nError: element(s) not found", "", ":0 failed [visible element(s) not found]"},
		{"Locator expected to have text 'Paid'\nActual value: Due \nCall log:", "", ":0 Locator expected to have text 'Paid' [Paid Due]"},
	} {
		f := newProject(root).explain(timeline.Failure{Message: c[0], StackTrace: c[1]}, "")
		if got := fmt.Sprintf("%s:%d %s [%s]", f.File, f.Line, f.Assertion, strings.TrimSpace(f.Expected+" "+f.Actual)); got != c[2] {
			t.Errorf("got  %s\nwant %s", got, c[2])
		}
	}
}

func TestMaskField(t *testing.T) {
	outline := "- heading \"admin\"\n- textbox \"Password\": admin\n- textbox:\n  - text: \"12: 34\""
	got := maskField(maskField(outline, "admin", "*"), " 12:  34", "*")
	if want := "- heading \"admin\"\n- textbox \"Password\": *\n- textbox:\n  - text: *"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestInstallMendsADamagedCache(t *testing.T) {
	cache := t.TempDir()
	folder, err := install(cache)
	testkit.Must(t, err)
	preload := filepath.Join(folder, "preload.cjs")
	testkit.Must(t, os.Remove(preload))
	again, err := install(cache)
	testkit.Must(t, err)
	if _, err := os.Stat(preload); err != nil || again != folder {
		t.Errorf("installed in %s, then in %s: %v", folder, again, err)
	}
}
