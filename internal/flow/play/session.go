package play

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/timeline"
)

const defaultTimeout = 10 * time.Second

// Run is what one run of a flow is given.
type Run struct {
	// LookupEnv gives secrets and the origins' variables. nil is the process's environment.
	LookupEnv func(string) (string, bool)
	Row       flow.Object
	// Timeout is for each action and check that has none of its own. 0 is 10 s.
	Timeout time.Duration
	// Out is the folder for screenshots with a relative path or none.
	Out string
	// AcceptDialogs accepts the dialogs that no step expects. Otherwise they are dismissed.
	AcceptDialogs bool
	// Emit gets the run's events, not yet redacted, from several goroutines. It may be nil.
	Emit func(timeline.Event)
}

// Session is one run of a flow, in a browser context of its own. Its methods are called one at a time.
// When the context of a call is cancelled, the session closes.
type Session struct {
	browser *Browser
	context playwright.BrowserContext
	flow    *flow.Flow
	run     Run
	log     *log
	// values are the data row's and the captured ones, as JSON.
	values map[string]json.RawMessage
	// rowIsRead is set by the first step, so that a row which lacks a secret fails like any step.
	rowIsRead bool
	sent      *exchange // the latest request that the flow sent itself
	shots     int
}

// Start opens a fresh context for a flow. Steps may be appended to the flow later.
func (b *Browser) Start(ctx context.Context, f *flow.Flow, r Run) (*Session, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if r.LookupEnv == nil {
		r.LookupEnv = os.LookupEnv
	}
	if r.Emit == nil {
		r.Emit = func(timeline.Event) {}
	}
	options := playwright.BrowserNewContextOptions{IgnoreHttpsErrors: &f.IgnoreHTTPSErrors, Locale: new("en-US")}
	if f.Viewport != nil {
		options.Viewport = &playwright.Size{Width: f.Viewport.Width, Height: f.Viewport.Height}
	}
	if f.StorageState != "" {
		options.StorageStatePath = &f.StorageState
	}
	browserContext, err := b.browser.NewContext(options)
	if err != nil {
		return nil, diag.New("cannot open a browser context: %s", firstLine(err))
	}
	s := &Session{browser: b, context: browserContext, flow: f, run: r, log: watch(browserContext, r.Emit), values: map[string]json.RawMessage{}}
	s.log.change(func() { s.log.accepts = r.AcceptDialogs })
	if failed := s.openTab(0); failed != nil {
		_ = s.Close() // the failure to open is what matters
		return nil, diag.New("cannot open a page: %s", failed.Message)
	}
	return s, nil
}

// Close ends the session and its pages.
func (s *Session) Close() error { return s.context.Close() }

// Page returns a tab, or nil if no step has opened it.
func (s *Session) Page(tab int) playwright.Page {
	return read(s.log, func() playwright.Page { return s.log.tabs[tab] })
}

// Troubles returns the requests that have failed or answered 400 or more, the console's errors, and uncaught exceptions.
func (s *Session) Troubles() []timeline.Event {
	return read(s.log, func() []timeline.Event { return append([]timeline.Event{}, s.log.troubles...) })
}

func (s *Session) openTab(tab int) *Failure {
	page, err := s.context.NewPage()
	if err == nil {
		s.log.change(func() { s.log.tabs[tab] = page })
	}
	return fromError(err, Application)
}

// page is Page for a step that cannot do without it.
func (s *Session) page(tab int) (playwright.Page, *Failure) {
	if page := s.Page(tab); page != nil {
		return page, nil
	}
	return nil, failure(Setup, "No earlier step opened tab %d", tab)
}

// guarded closes the session if ctx ends during work, since nothing else interrupts a call of Playwright.
func (s *Session) guarded(ctx context.Context, work func() *Failure) *Failure {
	defer context.AfterFunc(ctx, func() { _ = s.Close() })()
	failed := s.readRow()
	if failed == nil {
		failed = work()
	}
	if ctx.Err() != nil {
		return failure(Timeout, "the run was stopped: %v", context.Cause(ctx))
	}
	return failed
}

func (s *Session) readRow() *Failure {
	if s.rowIsRead || len(s.run.Row) == 0 {
		return nil
	}
	var row map[string]json.RawMessage
	failed := s.evaluate(&row, func(f *jstest.File) string { return f.Value(s.run.Row) })
	if failed == nil {
		s.values, s.rowIsRead = row, true
	}
	return failed
}

func (s *Session) limit(own time.Duration) time.Duration {
	return cmp.Or(own, s.run.Timeout, defaultTimeout)
}

// until tries until there is no failure, the time is up, or the failure is one that waiting cannot mend.
func until(ctx context.Context, limit time.Duration, try func() *Failure) *Failure {
	const shortest, longest = 10 * time.Millisecond, 100 * time.Millisecond
	end := time.Now().Add(limit)
	for pause := shortest; ; pause = min(2*pause, longest) {
		failed := try()
		if failed == nil || failed.Ambiguous || failed.Kind == Setup || time.Now().After(end) || !sleep(ctx, pause) {
			return failed
		}
	}
}

func sleep(ctx context.Context, d time.Duration) (slept bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// stillness resolves once the document has not changed for a moment.
const stillness = `(most) => new Promise((done) => {
	let timer = setTimeout(done, 150);
	const observer = new MutationObserver(() => { clearTimeout(timer); timer = setTimeout(done, 150); });
	observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
	setTimeout(() => { observer.disconnect(); done(); }, most);
})`

// Settle waits, for 3 s at most, until no request is open and the page has been still for a moment.
func (s *Session) Settle(ctx context.Context, tab int) {
	page, end := s.Page(tab), time.Now().Add(3*time.Second)
	if page == nil {
		return
	}
	s.guarded(ctx, func() *Failure {
		return until(ctx, time.Until(end), func() *Failure {
			if _, err := page.Evaluate(stillness, int(time.Until(end).Milliseconds())); err != nil || !s.log.isIdle(0) {
				return failure(Timeout, "the page is busy")
			}
			return nil
		})
	})
}

// Finish applies the flow's rule for the console, once the page has had time for a late error.
func (s *Session) Finish(ctx context.Context) *Failure {
	levels := jstest.ConsoleLevels(s.flow)
	if levels == "" {
		return nil
	}
	const quiet, longest = 500 * time.Millisecond, 2 * time.Second
	began := time.Now()
	return s.asserted(ctx, "the console is clean", jstest.SourceOf(s.flow), func() *Failure {
		for sleep(ctx, quiet/10) && time.Since(began) < longest {
			if time.Since(began) > quiet && s.log.isIdle(quiet) {
				break
			}
		}
		return s.judge(read(s.log, func() []consoleLine { return append([]consoleLine{}, s.log.lines...) }), nil, func(f *jstest.File) {
			f.Line("const levels = %s, allowed = %s;", levels, cmp.Or(jstest.AllowedLines(s.flow), "[]"))
			f.Verbatim("const counts = (it) => levels.includes(it.level) && !it.forms.some((text) => allowed.some((one) => one.test(text)));")
			f.Verbatim("expectThat('the console', [...new Set(seen.filter(counts).map((it) => it.forms[0]))], 'equals', []);")
		})
	})
}

// asserted does the work of a check, and emits its verdict.
func (s *Session) asserted(ctx context.Context, title string, pos diag.Pos, work func() *Failure) *Failure {
	e := timeline.Event{Time: time.Now(), Type: timeline.AssertionPassed, Assertion: title, File: pos.File, Line: pos.Line}
	failed := s.guarded(ctx, work)
	if e.DurationMS = since(e.Time); failed != nil {
		failed.Assertion = title
		e.Type, e.Message, e.Expected, e.Actual = timeline.AssertionFailed, failed.Message, failed.Expected, failed.Actual
	}
	s.run.Emit(e)
	return failed
}

func since(t time.Time) float64 { return float64(time.Since(t).Microseconds()) / 1000 }

func trimSlash(address string) string { return strings.TrimSuffix(address, "/") }

// inProject finds a file from the project's root, unless its path is absolute.
func (s *Session) inProject(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.browser.root, path)
}
