package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

func suiteWorkspace(t *testing.T) workspace {
	if testing.Short() {
		t.Skip("runs a browser")
	}
	t.Parallel()
	return workspace{dir: testkit.NodeProject(t)}.with("TESTWRIGHT_CACHE="+cache, "OPENAI_MODEL=")
}

func TestTheExampleSuiteIsWrittenAndPasses(t *testing.T) {
	const password = "correct-horse-battery-staple"
	w := suiteWorkspace(t).with("BOARD_PASSWORD="+password, "TESTWRIGHT_BROWSER="+testkit.Browser(t))
	url := testkit.StartExample(t)
	reset := fmt.Sprintf(`python3 -c "import urllib.request as u; u.urlopen('%s/api/reset', b'')"`, url)
	w.play(t, 0, testkit.Path("examples/suites/board.yaml"), "--out", "out", "--base-url", url, "--reset", reset, "--timeout", "20s")
	if text := w.read(t, "out/a-working-day.ox.test"); !strings.Contains(text, "# Step: add a task\n") || !strings.Contains(text, "value=${BOARD_PASSWORD}") {
		t.Error(text)
	}
	for path, text := range tree(t.Fatal, w.dir) {
		if strings.Contains(text, password) {
			t.Errorf("the password is in %s", path)
		}
	}
}

func TestASuiteIsWrittenOnceAndKeepsItsRepairs(t *testing.T) {
	w := suiteWorkspace(t)
	url, redesign := notesSite(t)
	replies := make(chan string, 3)
	model := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case reply := <-replies:
			text, _ := json.Marshal(reply)
			_, _ = fmt.Fprintf(out, `{"choices":[{"message":{"content":%s}}],"usage":{"prompt_tokens":9,"completion_tokens":1}}`, text)
		default:
			t.Error("the model was asked when it was not needed")
		}
	}))
	t.Cleanup(model.Close)
	w = w.with("BASE_URL="+url, "OPENAI_MODEL=scripted", "OPENAI_API_URL="+model.URL, "OPENAI_API_KEY=")
	text := "../note:\n  url: /renamed\n  jobs:\n    - name: save\n      prompt: Type Milk into Title. Keep it for good\n      acceptance: Saved Milk is visible\n"
	testkit.Write(t, w.dir, map[string]string{"t/suite.yaml": text})
	const written = "t/note.ox.test"

	w.play(t, 1, "t", "--frozen", "--out", t.TempDir())
	replies <- "I would press the button."
	tests, result := w.play(t, 1, "t", "--max-healing-attempts", "1", "--reporter", "junit")
	_, err := os.Stat(filepath.Join(w.dir, written))
	if f := tests[written].Failure; err == nil || f.File != "t/suite.yaml" || f.Line != 5 || !strings.Contains(w.read(t, result.Reports["junit"]), "<failure") {
		t.Errorf("rubbish must fail by line, in every report, and write nothing: %+v", f)
	}
	replies <- "click css=#save"
	if _, result = w.play(t, 0, "t"); result.Usage.InputTokens != 9 {
		t.Errorf("%+v", result.Usage)
	}

	redesign()
	if tests, _ = w.play(t, 0, "t", "--self-healing"); tests[written].Status != "healed" {
		t.Fatalf("%+v", tests)
	}
	repairs := tests[written].Heals
	testkit.Write(t, w.dir, map[string]string{"t/suite.yaml": text + "    - prompt: Click Save draft\n      acceptance: Draft kept appears\n"})
	before := tree(t.Fatal, w.dir)
	if w.play(t, 1, "t", "--frozen"); !maps.Equal(before, tree(t.Fatal, w.dir)) {
		t.Error("a frozen run wrote a stale file again")
	}
	w.play(t, 0, "t")
	if now := w.read(t, written); !strings.Contains(now, "click "+repairs[0].To+"\n") || !strings.Contains(now, `text="Draft kept"`) {
		t.Error(now)
	}
}
