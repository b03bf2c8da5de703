package play

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// log is what a context has been seen to do. Playwright calls its listeners from the goroutine that also reads
// the driver's answers, so a listener that must ask the driver something does so in a goroutine of its own.
type log struct {
	emit func(timeline.Event)

	mu        sync.Mutex
	tabs      map[int]playwright.Page
	pages     []playwright.Page // in the order of their opening
	exchanges []*exchange
	open      map[playwright.Request]*exchange
	sockets   []*socketEvent
	downloads []playwright.Download
	lines     []consoleLine
	troubles  []timeline.Event
	// start is where the latest step began in each list.
	start struct{ exchanges, sockets, downloads, pages int }

	// answers are for the next dialogs, and messages are those of the step's dialogs so far.
	answers  []dialogAnswer
	messages []string
	accepts  bool // a dialog that has no answer

	kept       []*flow.RequestMatch // whose answers' bodies are read
	bodies     []keptBody
	holding    map[playwright.Page]bool
	loads      int
	lastActive time.Time
}

type socketEvent struct {
	Kind    string `json:"kind"`
	URL     string `json:"url"`
	Payload string `json:"payload"`
}

// consoleLine has each form of a line that an allowed pattern may fit. The first is the one to show.
type consoleLine struct {
	Level string   `json:"level"`
	Forms []string `json:"forms"`
}

type dialogAnswer struct {
	accept bool
	text   *string
}

func (l *log) change(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	work()
}

func read[T any](l *log, get func() T) (value T) {
	l.change(func() { value = get() })
	return value
}

func watch(context playwright.BrowserContext, emit func(timeline.Event)) *log {
	l := &log{emit: emit, tabs: map[int]playwright.Page{}, open: map[playwright.Request]*exchange{}, holding: map[playwright.Page]bool{}}
	context.OnPage(l.watchPage)
	context.OnConsole(l.onConsole)
	context.OnDialog(l.onDialog)
	context.OnRequest(l.onRequest)
	context.OnResponse(l.onResponse)
	context.OnRequestFinished(l.onRequestEnd)
	context.OnRequestFailed(l.onRequestEnd)
	return l
}

func (l *log) mark(answers []dialogAnswer) {
	l.change(func() {
		l.start.exchanges, l.start.sockets, l.start.downloads, l.start.pages = len(l.exchanges), len(l.sockets), len(l.downloads), len(l.pages)
		l.answers, l.messages = answers, nil
	})
}

func (l *log) isIdle(quiet time.Duration) bool {
	return read(l, func() bool { return len(l.open) == 0 && time.Since(l.lastActive) >= quiet })
}

func (l *log) report(page playwright.Page, e timeline.Event, isTrouble bool) {
	l.change(func() {
		e.Time, e.Tab = cmp.Or(e.Time, time.Now()), max(0, slices.Index(l.pages, page))
		if isTrouble && !strings.HasSuffix(e.URL, "/favicon.ico") {
			l.troubles = append(l.troubles, e)
		}
	})
	l.emit(e)
}

func (l *log) watchPage(page playwright.Page) {
	l.change(func() { l.pages = append(l.pages, page) })
	page.OnPageError(func(err error) { l.onPageError(page, err) })
	page.OnWebSocket(l.watchSocket)
	page.OnLoad(func(playwright.Page) {
		l.change(func() { l.loads++ })
		l.report(page, timeline.Event{Type: timeline.PageLoad, URL: page.URL()}, false)
	})
	page.OnDownload(func(d playwright.Download) {
		l.change(func() { l.downloads = append(l.downloads, d) })
		l.report(page, timeline.Event{Type: timeline.Download, URL: d.URL(), Name: d.SuggestedFilename()}, false)
	})
}

var levels = map[string]string{"error": "ERROR", "assert": "ERROR", "warning": "WARN", "debug": "DEBUG"}

func (l *log) onConsole(line playwright.ConsoleMessage) {
	text, url := line.Text(), line.Location().URL
	if levels[line.Type()] != "" && !strings.HasSuffix(url, "/favicon.ico") {
		l.change(func() {
			l.lines = append(l.lines, consoleLine{line.Type(), []string{text + " (" + url + ")", text, url}})
		})
	}
	e := timeline.Event{Type: timeline.Console, Level: cmp.Or(levels[line.Type()], "INFO"), Message: text, URL: url, Source: "page"}
	if strings.HasPrefix(text, "Failed to load resource") {
		e.Source = "network"
	}
	l.report(line.Page(), e, line.Type() == "error")
}

var scriptAddress = lazyre.New(`(\w+://\S+?):\d+:\d+`)

func (l *log) onPageError(page playwright.Page, err error) {
	thrown := &playwright.Error{Message: err.Error()}
	errors.As(err, &thrown)
	text := strings.TrimPrefix(thrown.Name+": "+thrown.Message, ": ")
	line := consoleLine{"error", []string{"Uncaught " + text, text, thrown.Message}}
	if m := scriptAddress.FindStringSubmatch(thrown.Stack); m != nil {
		line.Forms = append(line.Forms, m[1])
	}
	l.change(func() { l.lines = append(l.lines, line) })
	l.report(page, timeline.Event{Type: timeline.PageError, Message: text, StackTrace: thrown.Stack}, true)
}

// onDialog does with one that no step expects what Playwright's runner would.
func (l *log) onDialog(dialog playwright.Dialog) {
	answer := dialogAnswer{accept: dialog.Type() == "beforeunload"}
	l.change(func() {
		if answer.accept = answer.accept || l.accepts; len(l.messages) < len(l.answers) {
			answer, l.messages = l.answers[len(l.messages)], append(l.messages, dialog.Message())
		}
	})
	l.report(dialog.Page(), timeline.Event{Type: timeline.Dialog, Name: dialog.Type(), Message: dialog.Message(), Accepted: answer.accept}, false)
	go func() { // these fail only if the page has gone
		if answer.accept {
			_ = dialog.Accept(*cmp.Or(answer.text, new(dialog.DefaultValue())))
		} else {
			_ = dialog.Dismiss()
		}
	}()
}

func (l *log) watchSocket(socket playwright.WebSocket) {
	// A socket is announced before its handshake, and a refusal soon after.
	first := &socketEvent{Kind: "connecting", URL: socket.URL()}
	settle := func(kind string) {
		l.change(func() {
			if first.Kind == "connecting" {
				first.Kind = kind
			}
		})
	}
	add := func(kind string, payload []byte) {
		settle("opened")
		l.change(func() { l.sockets = append(l.sockets, &socketEvent{kind, socket.URL(), string(payload)}) })
	}
	l.change(func() { l.sockets = append(l.sockets, first) })
	time.AfterFunc(time.Second, func() { settle("opened") })
	socket.OnSocketError(func(string) { settle("refused") })
	socket.OnFrameSent(func(payload []byte) { add("sent", payload) })
	socket.OnFrameReceived(func(payload []byte) { add("received", payload) })
	socket.OnClose(func(playwright.WebSocket) { add("closed", nil) })
}
