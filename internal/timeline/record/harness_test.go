package record

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// A scene is a page, what is done on it, and what must be recorded.
type scene struct {
	name string
	// html may call log(x), and has OTHER for the address of a second site.
	html string
	// script is Playwright statements. $ is page.locator, and file is the path of a text file.
	script string
	// actions are all of them, spelled by spellAction.
	actions []string
	// events must each be among the scene's events, spelled by spellEvent. With a leading "!", none may contain it.
	events []string
	// noReplay is for a scene that goes beyond one page, or whose page would not end up the same.
	noReplay bool
	check    func(t *testing.T, events []timeline.Event)
}

// memory is a Sink.
type memory struct {
	mu     sync.Mutex
	events []timeline.Event
	notes  []string
}

func (m *memory) Add(event timeline.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.events = append(m.events, event)
}

func (m *memory) Note(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.notes = append(m.notes, text)
}

func (m *memory) inOrder() []timeline.Event {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedStableFunc(slices.Values(m.events), func(a, b timeline.Event) int { return a.Time.Compare(b.Time) })
}

const prelude = `<!doctype html><meta charset=utf-8><link rel=icon href="data:,"><title>Scene</title>
<script>var logged = []; function log(x) { (window.top === window ? logged.push(x) : top.postMessage(x, "*")) }
onmessage = (event) => log(event.data)</script>`

// serve serves scene i at /scene/i, any HTML at /html?TEXT, and the endpoints that scenes call.
func serve(t *testing.T, scenes []scene) string {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	page := func(w http.ResponseWriter, html string) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = io.WriteString(w, prelude+strings.ReplaceAll(html, "OTHER", strings.Replace(server.URL, "127.0.0.1", "localhost", 1)))
	}
	mux.HandleFunc("/scene/{i}", func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.PathValue("i"))
		page(w, scenes[i].html)
	})
	mux.HandleFunc("/html", func(w http.ResponseWriter, r *http.Request) { page(w, r.FormValue("is")) })
	mux.HandleFunc("/page/{name}", func(w http.ResponseWriter, r *http.Request) { page(w, "<h1>"+r.PathValue("name")+"</h1>") })
	mux.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, `{"ok":true}`)
	})
	mux.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: "one", Path: "/page/home"})
		http.Redirect(w, r, "/page/home", http.StatusSeeOther)
	})
	mux.HandleFunc("/bytes/{n}", func(w http.ResponseWriter, r *http.Request) {
		n, _ := strconv.Atoi(r.PathValue("n"))
		w.Header().Set("Content-Type", r.FormValue("type"))
		_, _ = io.WriteString(w, strings.Repeat("x", n))
	})
	mux.HandleFunc("/echo", echo)
	return server.URL
}

func echo(w http.ResponseWriter, r *http.Request) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	for err == nil {
		var kind websocket.MessageType
		var data []byte
		if kind, data, err = conn.Read(r.Context()); err == nil {
			err = conn.Write(r.Context(), kind, data)
		}
	}
}

func launch(t *testing.T) *Browser {
	browser, err := Launch(t.Context(), testkit.Browser(t), filepath.Join(t.TempDir(), "profile"), true)
	testkit.Must(t, err)
	t.Cleanup(func() {
		if transport, err := Dial(context.Background(), browser.Endpoint); err == nil {
			_ = newClient(transport).call(context.Background(), "", "Browser.close", nil, nil)
		}
		browser.Wait()
	})
	return browser
}

func attach(t *testing.T, browser *Browser) (*Recorder, *memory) {
	transport, err := Dial(t.Context(), browser.Endpoint)
	testkit.Must(t, err)
	sink := new(memory)
	recorder, err := Start(t.Context(), transport, sink, false)
	testkit.Must(t, err)
	t.Cleanup(recorder.Stop)
	return recorder, sink
}

// endOfScene is a key that no page uses. As an action, it has the page report its last changes at once.
const endOfScene = "F9"

// run runs one piece of script for each scene, and returns the state of each page afterwards, or its error.
func run(t *testing.T, browser *Browser, site string, scripts []string) []string {
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"notes.txt": "private words"})
	program := fmt.Sprintf(`const { perform, stateOf } = await import(%q), site = %q, file = %q, states = [];
		const $ = (selector) => page.locator(selector), keys = page.keyboard, mouse = page.mouse;
		const logged = (x) => page.waitForFunction((x) => logged.includes(x), x);
		const cdp = await context.newCDPSession(page);
		context.setDefaultTimeout(20000);`,
		testkit.Path("internal/timeline/record/testdata/replay.mjs"), site, filepath.Join(dir, "notes.txt"))
	for i, script := range scripts {
		if script == "" {
			program += "states.push('');"
			continue
		}
		program += fmt.Sprintf(`try {
			await mouse.move(1200, 600); await page.goto(site + "/scene/%d");
			%s
			await page.evaluate(() => document.activeElement.blur()); await keys.press(%q); states.push(await stateOf(page));
		} catch (error) { states.push("failed: " + error.message) }`, i, script, endOfScene)
	}
	out, err := testkit.Drive(browser.Endpoint, program+"console.log(JSON.stringify(states))")
	testkit.Must(t, err)
	var states []string
	testkit.Must(t, json.Unmarshal([]byte(out), &states))
	return states
}

// split gives each scene the events after the navigation that opened it.
func split(events []timeline.Event, site string, count int) [][]timeline.Event {
	parts, current := make([][]timeline.Event, count), -1
	for _, event := range events {
		if action := event.Action; action != nil {
			if i, err := strconv.Atoi(strings.TrimPrefix(action.Value, site+"/scene/")); err == nil && action.Kind == timeline.Navigate && i > current {
				current = i
				continue
			}
			if action.Value == endOfScene {
				continue
			}
		}
		if current >= 0 {
			parts[current] = append(parts[current], event)
		}
	}
	return parts
}

func spellLocator(l element.Locator) string {
	text := string(l.By) + "=" + l.Value
	if l.Name != "" {
		text += "[" + l.Name + "]"
	}
	if l.HasText != "" {
		text += " has " + l.HasText
	}
	if l.Visible {
		text += " visible"
	}
	if l.Nth != nil {
		text += fmt.Sprint(" nth ", *l.Nth)
	}
	if l.Within != nil {
		text = spellLocator(*l.Within) + " > " + text
	}
	return text
}

func spellTarget(target *element.Target) string {
	if target == nil {
		return ""
	}
	var text string
	for _, frame := range target.Frames {
		text += spellLocator(frame) + " / "
	}
	return text + spellLocator(target.Locators[0])
}

// words joins what is not empty. A pair of a condition and a value gives the value if the condition holds.
func words(parts ...any) string {
	var kept []string
	for i := 0; i < len(parts); i++ {
		if condition, ok := parts[i].(bool); ok && !condition {
			i++
		} else if text := fmt.Sprint(parts[i]); !ok && text != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, " ")
}

func spellAction(e timeline.Event) string {
	a := e.Action
	return words(e.Tab > 0, "(new tab)", a.Kind, spellTarget(a.Target), a.Value != "", "'"+a.Value+"'", a.Keystrokes, "keys",
		a.Secret != "", "secret:"+a.Secret, a.Options != nil, a.Options, a.Button, a.Clicks > 0, a.Clicks, a.Modifiers != nil, a.Modifiers,
		a.Position != nil && a.To == nil, a.Position, a.To != nil, "to "+spellTarget(a.To), a.Files != nil, a.Files, a.Chooser, "chooser")
}

func spellBody(body *timeline.Body) string {
	if body == nil {
		return ""
	}
	if body.Binary || body.Truncated {
		return words(body.Binary, "binary", body.Truncated, fmt.Sprint(len(body.Text), " of"), body.Size)
	}
	return strings.TrimPrefix(body.Text, prelude)
}

func spellEvent(e timeline.Event) []string {
	var lines []string
	for _, c := range e.Changes {
		lines = append(lines, words(c.Kind, spellTarget(&c.Target), c.Kind != timeline.CountChanged, "'"+c.Text+"'",
			c.Kind == timeline.CountChanged, c.Count, c.Live, "live", c.Restless, "restless"))
	}
	switch h := e.HTTP; {
	case h != nil:
		return []string{words(e.Method, e.URL, e.Status, e.Error, h.Subframe, "subframe", h.Worker, "worker", h.Timer,
			h.RequestBody != nil, "sent "+spellBody(h.RequestBody), h.ResponseBody != nil, "got "+spellBody(h.ResponseBody))}
	case e.Type == timeline.Console:
		return []string{words(e.Type, e.Source, e.Level, e.Message)}
	case e.Type == timeline.PageError:
		return []string{words(e.Type, e.Message)}
	case lines == nil && e.Action == nil:
		return []string{words(e.Type, e.URL, e.Name, e.Message, e.Accepted, "accepted", e.Answer, e.SameDocument, "same",
			e.Opener != nil, "by a page", spellBody(e.Payload))}
	}
	return lines
}

var scenePath = regexp.MustCompile(`/scene/\d+`)

func (s scene) verify(t *testing.T, site string, events []timeline.Event) {
	local := strings.NewReplacer(site, "", strings.Replace(site, "http", "ws", 1), "", strings.Replace(site, "127.0.0.1", "localhost", 1), "OTHER")
	var actions, others []string
	for _, event := range events {
		if event.Action != nil {
			actions = append(actions, scenePath.ReplaceAllString(local.Replace(spellAction(event)), "HERE"))
		}
		for _, line := range spellEvent(event) {
			others = append(others, local.Replace(line))
		}
	}
	if !slices.Equal(actions, s.actions) {
		t.Errorf("actions:\n  %s\nwant:\n  %s", strings.Join(actions, "\n  "), strings.Join(s.actions, "\n  "))
	}
	for _, want := range s.events {
		banned, isBan := strings.CutPrefix(want, "!")
		if isBan && strings.Contains(strings.Join(others, "\n"), banned) || !isBan && !slices.Contains(others, want) {
			t.Errorf("want %q in:", want)
			for _, line := range others[:min(len(others), 25)] {
				t.Logf("%.150s", line)
			}
		}
	}
	if s.check != nil {
		s.check(t, events)
	}
}
