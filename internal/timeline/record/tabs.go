package record

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

const (
	// opensWithin is how long after a page asked for a new tab one is taken to be it.
	opensWithin = 3 * time.Second
	// closesWithin is how soon after its last action or navigation a popup that closes without a word
	// is taken to have closed itself.
	closesWithin = time.Second
	// readyLimit keeps a frozen or blocked tab of the user's from holding up the start.
	readyLimit = 5 * time.Second
)

// A tab is a tab or a popup. It is recorded from when it is first used, so that the other tabs of an
// attached browser stay private.
type tab struct {
	top      *target
	recorded bool
	number   int
	url      string
	title    string
	opener   *tab
	// requested and loaded say that a page's request, and its load, were seen in it.
	requested, loaded bool
	// followsOpener is set until a popup has loaded the page that it was opened for.
	followsOpener bool
	// unrelated marks a popup of a tab that is not recorded.
	unrelated   bool
	askedForTab time.Time
	lastUsed    time.Time
	answeredAt  time.Time // when a call of its script last ended

	// farewell is the last word of its page: "closing" if that closed the tab itself, else "leaving".
	farewell string

	navigation navigation
	history    history
	dialog     *timeline.Event
	changes    *heldChanges
	lines      map[string]*rate
}

func (r *Recorder) newTab(top *target, at time.Time, openerID string, isNew bool) *tab {
	t := &tab{top: top, url: top.url, lines: map[string]*rate{}}
	for _, other := range r.tabs {
		// A link that is opened with Ctrl or the middle button has no opener in the browser's eyes.
		if isNew && other.recorded && (other.top.id == openerID || openerID == "" && at.Sub(other.askedForTab) < opensWithin) {
			t.opener, t.followsOpener, other.askedForTab = other, true, time.Time{}
		}
	}
	t.unrelated = isNew && openerID != "" && t.opener == nil
	r.tabs = append(r.tabs, t)
	if t.opener != nil {
		r.recordTab(t, at, t.url)
	}
	r.readHistory(t, nil)
	return t
}

// recordTab gives a tab its number, if it has none.
func (r *Recorder) recordTab(t *tab, at time.Time, address string) {
	if t.recorded {
		return
	}
	t.recorded, t.number = true, r.tabCount
	r.tabCount++
	event := timeline.Event{Time: at, Type: timeline.TabOpened, Tab: t.number, URL: address}
	if t.opener != nil {
		event.Opener = new(t.opener.number)
	}
	top := t.top
	r.ask(func(ctx context.Context) func() {
		select {
		case <-top.ready:
		case <-ctx.Done():
		}
		var size struct {
			Result struct{ Value timeline.Viewport }
		}
		arguments := params{"expression": "({width: innerWidth, height: innerHeight})", "returnByValue": true}
		if r.client.call(ctx, top.session, "Runtime.evaluate", arguments, &size) == nil && size.Result.Value.Width > 0 {
			event.Viewport = &size.Result.Value
		}
		return func() {
			if !isPage(event.URL) {
				event.URL = t.url
			}
			r.out.add(event)
		}
	})
}

// adopt begins to record a tab that already shows a page, as if the user had just opened its address.
func (r *Recorder) adopt(t *tab, at time.Time) {
	if t.recorded || !isPage(t.url) {
		return
	}
	r.recordTab(t, at.Add(-3*time.Millisecond), t.url)
	r.enter(t, at)
	r.noteCookies(t, t.url)
}

// enter records that a tab opened the address which it shows, just before a time.
func (r *Recorder) enter(t *tab, at time.Time) {
	r.addAction(t, at.Add(-2*time.Millisecond), timeline.Action{Kind: timeline.Navigate, Value: t.url})
	r.out.add(timeline.Event{Time: at.Add(-time.Millisecond), Type: timeline.PageNavigated, Tab: t.number, URL: t.url})
}

func (r *Recorder) pageLoaded(t *tab, at time.Time, title string) {
	if t.title, t.loaded = title, true; isPage(t.url) {
		r.out.add(timeline.Event{Time: at, Type: timeline.PageLoad, Tab: t.number, URL: t.url, Title: r.line(title)})
	}
}

// noteCookies warns of a session that the recording relies on, and that a test will not have.
func (r *Recorder) noteCookies(t *tab, address string) {
	answer := r.client.send(t.top.session, "Network.getCookies", params{"urls": []string{address}})
	r.ask(func(ctx context.Context) func() {
		var result struct{ Cookies []struct{ HTTPOnly bool } }
		_ = await(ctx, answer, &result) // it is only advice
		return func() {
			if slices.ContainsFunc(result.Cookies, func(c struct{ HTTPOnly bool }) bool { return c.HTTPOnly }) {
				r.out.note("the browser may have been logged in already, and a test starts logged out: " +
					"record the login too, or give e2e a --storage-state")
			}
		}
	})
}

func (r *Recorder) forgetTab(t *tab) {
	r.tabs = slices.DeleteFunc(r.tabs, func(other *tab) bool { return other == t })
	maps.DeleteFunc(r.frames, func(_ string, f *frame) bool { return f.tab == t })
}

func (r *Recorder) closeTab(t *tab, at time.Time) {
	r.forgetTab(t)
	if r.owned && len(r.tabs) == 0 {
		r.stop()
	}
	if !t.recorded {
		return
	}
	r.releaseChanges(t)
	r.releaseDialog(t)
	if !t.closedItself(at) {
		r.holdClose(t, at)
	}
	r.out.add(timeline.Event{Time: at.Add(time.Millisecond), Type: timeline.TabClosed, Tab: t.number})
}

func (t *tab) closedItself(at time.Time) bool {
	if t.farewell != "" {
		return t.farewell == "closing"
	}
	return t.opener != nil && at.Sub(t.lastUsed) < closesWithin
}

func (r *Recorder) windowOpened(t *target, at time.Time, _ struct{}) { t.tab.askedForTab = at }

// AwaitTabs waits until the open tabs are watched. A browser that was just started may have none yet.
func (r *Recorder) AwaitTabs(ctx context.Context) {
	limit := readyLimit
	if r.owned {
		limit = commandLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for ready := false; !ready; {
		select {
		case <-ctx.Done():
			return
		case <-r.done:
			return
		case <-time.After(tick / 5):
		}
		r.do(func() {
			ready = len(r.client.events) == 0 && (len(r.tabs) > 0 || !r.owned) &&
				!slices.ContainsFunc(r.tabs, func(t *tab) bool { return !isClosed(t.top.ready) })
		})
	}
}

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// Adopt begins the recording with the page that is open, if there is just one. Of several, it is not yet
// known which the user means.
func (r *Recorder) Adopt() {
	r.do(func() {
		pages := slices.DeleteFunc(slices.Clone(r.tabs), func(t *tab) bool { return !isPage(t.url) })
		if len(pages) == 1 {
			r.adopt(pages[0], time.Now())
		}
	})
}

// Open goes to an address in a blank tab, or else in a new one, and returns when the server has answered.
// A page that fails to load is an error, and the recording goes on.
func (r *Recorder) Open(ctx context.Context, address string) error {
	var blank *target
	find := func() {
		if i := slices.IndexFunc(r.tabs, func(t *tab) bool { return !t.recorded && isBlank(t.url) }); i >= 0 {
			blank = r.tabs[i].top
			r.noteCookies(r.tabs[i], address)
		}
	}
	if r.do(find); blank == nil {
		if err := r.client.call(ctx, "", "Target.createTarget", params{"url": "about:blank"}, nil); err != nil {
			return diag.New("cannot open a tab: %w", err)
		}
		r.AwaitTabs(ctx)
		if r.do(find); blank == nil {
			return diag.New("cannot open a tab")
		}
	}
	var result struct{ ErrorText string }
	err := r.client.call(ctx, blank.session, "Page.navigate", params{"url": address}, &result)
	if err == nil && result.ErrorText != "" {
		return diag.New("%s", result.ErrorText)
	}
	return err
}

func isPage(address string) bool {
	scheme, _, _ := strings.Cut(address, ":")
	return scheme == "http" || scheme == "https" || scheme == "file"
}

func isBlank(address string) bool {
	return address == "" || address == "about:blank" || strings.Contains(address, "://newtab") || strings.Contains(address, "://new-tab-page")
}

func sameOrigin(a, b string) bool {
	first, errA := url.Parse(a)
	second, errB := url.Parse(b)
	return errA == nil && errB == nil && first.Scheme == second.Scheme && first.Host == second.Host
}

func (r *Recorder) dialogOpened(t *target, at time.Time, p struct{ Type, Message string }) {
	t.tab.dialog = &timeline.Event{Time: at, Type: timeline.Dialog, Name: p.Type, Message: r.line(p.Message)}
}

type dialogAnswer struct {
	Result    bool
	UserInput string
}

func (r *Recorder) dialogClosed(t *target, at time.Time, p dialogAnswer) {
	if dialog := t.tab.dialog; dialog != nil {
		dialog.Accepted, dialog.DurationMS = p.Result, millis(at.Sub(dialog.Time))
		if p.Result && dialog.Name == "prompt" {
			dialog.Answer = p.UserInput
		}
		t.tab.lastUsed = at
		r.releaseDialog(t.tab)
	}
}

// releaseDialog passes on a tab's dialog, answered or not.
func (r *Recorder) releaseDialog(t *tab) {
	if t.dialog != nil && t.recorded {
		t.dialog.Tab = t.number
		r.out.add(*t.dialog)
	}
	t.dialog = nil
}

func (r *Recorder) downloadBegan(t *target, at time.Time, p struct{ URL, SuggestedFilename string }) {
	if t.tab.recorded {
		r.out.add(timeline.Event{Time: at, Type: timeline.Download, Tab: t.tab.number, URL: r.address(p.URL), Name: p.SuggestedFilename})
	}
}
