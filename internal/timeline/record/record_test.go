package record

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// TestRealBrowser records every scene in one browser, and then has Playwright repeat what was recorded.
func TestRealBrowser(t *testing.T) {
	if testing.Short() {
		t.Skip("drives a real browser")
	}
	scenes := slices.Concat(actionScenes, changeScenes, browserScenes)
	site, browser := serve(t, scenes), launch(t)
	recorder, sink := attach(t, browser)
	scripts := make([]string, len(scenes))
	for i, s := range scenes {
		scripts[i] = s.script
	}
	recorded := run(t, browser, site, scripts)
	recorder.Stop()
	parts := split(sink.inOrder(), site, len(scenes))

	for i, s := range scenes {
		if scripts[i] = ""; !s.noReplay && i < len(actionScenes) {
			scripts[i] = replayScript(t, parts[i])
		}
	}
	replayed := run(t, browser, site, scripts)
	for i, s := range scenes {
		t.Run(s.name, func(t *testing.T) {
			if strings.HasPrefix(recorded[i], "failed") {
				t.Fatal(recorded[i])
			}
			s.verify(t, site, parts[i])
			if scripts[i] != "" && replayed[i] != recorded[i] {
				t.Errorf("the replay left %s\nand the recording %s", replayed[i], recorded[i])
			}
		})
	}
	t.Run("caps are stated", func(t *testing.T) { checkNotes(t, sink.notes) })
	t.Run("a secret comes before what carries it", func(t *testing.T) {
		first := slices.IndexFunc(sink.events, func(e timeline.Event) bool { return strings.Contains(jsonText(e), "hunter") })
		if action := sink.events[first].Action; action == nil || action.Secret == "" || action.Value != "hunter2" {
			t.Errorf("the first mention is %s", jsonText(sink.events[first]))
		}
	})
	t.Run("attaching", func(t *testing.T) { checkAttaching(t, browser, site) })
}

func replayScript(t *testing.T, events []timeline.Event) (script string) {
	for _, event := range events {
		if event.Action != nil {
			action, err := json.Marshal(event.Action)
			testkit.Must(t, err)
			script += fmt.Sprintf("await perform(page, %s);", action)
		}
	}
	return script
}

func checkNotes(t *testing.T, notes []string) {
	want := []string{
		"a WebSocket carried over 200 frames in a second, and the rest of those were dropped",
		"a WebSocket frame was cut at 64 KB",
		"a body was cut at 1024 KB",
		"a response of over 4 MB was not kept",
		"keys typed in the closed shadow root of <closed-box> were not recorded",
	}
	if slices.Sort(notes); !slices.Equal(notes, want) {
		t.Errorf("notes:\n%s", strings.Join(notes, "\n"))
	}
}

func checkAttaching(t *testing.T, browser *Browser, site string) {
	drive := func(script string) {
		_, err := testkit.Drive(browser.Endpoint, fmt.Sprintf("const site = %q; %s", site, script))
		testkit.Must(t, err)
	}
	drive(`await page.goto(site + "/page/mine"); await page.evaluate(() => console.error("before"))`)
	recorder, sink := attach(t, browser)
	recorder.Adopt()
	recorder.Stop()
	scene{actions: []string{"navigate '/page/mine'"}, events: []string{"tab:opened /page/mine", "!before"}}.verify(t, site, sink.inOrder())

	drive(`await (await context.newPage()).goto(site + "/page/private")`)
	recorder, sink = attach(t, browser)
	recorder.Adopt()
	drive(`const tab = (name) => context.pages().find((page) => page.url().endsWith(name));
		await tab("private").evaluate(() => fetch("/api/private").then(console.log));
		await tab("mine").getByText("mine").click()`)
	recorder.Stop()
	scene{actions: []string{"navigate '/page/mine'", "click role=heading[mine]"}, events: []string{"!private"}}.verify(t, site, sink.inOrder())
}

func TestBadEndpoints(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer other.Close()
	dead := httptest.NewServer(nil)
	dead.Close()
	for endpoint, want := range map[string]string{
		other.URL:     "it is some other server",
		dead.URL:      "no browser answers at " + dead.URL,
		"ftp://host":  "is not a DevTools endpoint",
		"http://":     "is not a DevTools endpoint",
		"not an host": "is not a DevTools endpoint",
	} {
		if _, err := Dial(t.Context(), endpoint); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Dial(%q) = %v, want %q", endpoint, err, want)
		}
	}
}

func TestProgramThatIsNoBrowser(t *testing.T) {
	_, err := Launch(t.Context(), "go", filepath.Join(t.TempDir(), "profile"), true)
	if err == nil || !strings.Contains(err.Error(), "go ended before it could be watched") {
		t.Errorf("Launch = %v", err)
	}
}
