package record

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// asksWithin is how far apart the page's request for a navigation and the browser's start of it may be.
const asksWithin = 2 * time.Second

// A navigation is what is known of the one in progress in a tab. The page's process and the browser's
// each tell a part, in no fixed order, so who asked for it is decided only when it commits.
type navigation struct {
	url, kind, loader string
	started           time.Time
	// asked is when the page last asked for a navigation, and askedURL for which address, if it said.
	asked    time.Time
	askedURL string
}

// history is a tab's entries, and which one it shows.
type history struct {
	CurrentIndex int
	Entries      []struct{ URL, TransitionType string }
}

func (r *Recorder) navigationRequested(t *target, at time.Time, p struct{ FrameID, Disposition, URL string }) {
	if p.Disposition == "newTab" || p.Disposition == "newWindow" {
		t.tab.askedForTab = at
	} else if p.FrameID == t.tab.top.id {
		t.tab.navigation.asked, t.tab.navigation.askedURL = at, p.URL
	}
}

func (r *Recorder) navigationStarted(t *target, at time.Time, p struct{ FrameID, URL, LoaderID, NavigationType string }) {
	tab, n := t.tab, &t.tab.navigation
	if p.FrameID != tab.top.id {
		return
	}
	n.url, n.kind, n.loader, n.started = p.URL, p.NavigationType, p.LoaderID, at
	// The request that follows must find the tab recorded.
	if !tab.recorded && !tab.unrelated && isPage(p.URL) && !n.byPage() && (isBlank(tab.url) || n.kind == "differentDocument") {
		r.recordTab(tab, at.Add(-tick), p.URL)
	}
}

// byPage reports whether the page asked for the navigation: by a link, a form or a script.
func (n *navigation) byPage() bool {
	if n.askedURL != "" {
		return n.askedURL == n.url
	}
	return strings.HasPrefix(n.kind, "history") && n.started.Sub(n.asked).Abs() < asksWithin
}

type navigatedFrame struct {
	Frame struct{ ID, ParentID, URL, URLFragment, UnreachableURL string }
}

func (r *Recorder) navigated(t *target, at time.Time, p navigatedFrame) {
	if p.Frame.ID == t.tab.top.id {
		r.releaseChanges(t.tab)
		t.tab.title, t.tab.farewell = "", ""
		r.commit(t.tab, at, cmp.Or(p.Frame.UnreachableURL, p.Frame.URL+p.Frame.URLFragment), false)
	} else if p.Frame.ParentID != "" {
		r.frameAttached(t, at, struct{ FrameID, ParentFrameID string }{p.Frame.ID, p.Frame.ParentID})
	}
}

// catchUp is for a tab that the browser does not hold back, as when a link is opened with Ctrl.
func (r *Recorder) catchUp(t *target, tree frameTree) {
	if tab := t.tab; tab != nil && tab.top == t && isBlank(tab.url) && isPage(tree.Frame.URL) {
		r.commit(tab, time.Now(), tree.Frame.URL+tree.Frame.URLFragment, false)
	}
}

func (r *Recorder) navigatedWithinDocument(t *target, at time.Time, p struct{ FrameID, URL string }) {
	if p.FrameID == t.tab.top.id {
		r.commit(t.tab, at, p.URL, true)
	}
}

func (r *Recorder) commit(t *tab, at time.Time, address string, sameDocument bool) {
	n, from := t.navigation, t.url
	// A script may push an entry while another document is on its way.
	ours := n.kind != "" && sameDocument == strings.HasSuffix(strings.ToLower(n.kind), "samedocument")
	if ours || !sameDocument {
		t.navigation = navigation{}
	}
	byUser := ours && !n.byPage() && !t.followsOpener && isPage(n.url)
	if !sameDocument && !isBlank(address) {
		if t.followsOpener && !t.requested {
			r.recoverLoad(t, at)
		}
		t.followsOpener = false
	}
	if byUser && !t.recorded && !t.unrelated {
		r.adopt(t, n.started)
	}
	if !t.recorded {
		t.url = address
		r.readHistory(t, nil)
		return
	}
	var stepped func(history)
	if byUser {
		stepped = r.userNavigated(t, n)
	}
	t.url, t.lastUsed = address, at
	r.readHistory(t, stepped)
	if !isBlank(address) && (!sameDocument || address != from) {
		r.out.add(timeline.Event{Time: at, Type: timeline.PageNavigated, Tab: t.number, URL: r.address(address), SameDocument: sameDocument})
	}
}

// userNavigated records the action. Which way a step through the history went is known only from the
// history after it, which the function returned is to be given.
func (r *Recorder) userNavigated(t *tab, n navigation) func(history) {
	at := n.started.Add(-time.Millisecond)
	switch {
	case strings.HasPrefix(n.kind, "reload"):
		r.addAction(t, at, timeline.Action{Kind: timeline.Reload})
	case !strings.HasPrefix(n.kind, "history"):
		r.addAction(t, at, timeline.Action{Kind: timeline.Navigate, Value: n.url})
	default:
		event, from, before := r.beginAction(t, at), t.url, t.history.CurrentIndex
		return func(after history) {
			r.writeAction(event, after.step(from, before, n.url), nil)
		}
	}
	return nil
}

// step says how the tab got from one address to another. A longer jump is as good as typing the address.
func (h history) step(from string, guess int, to string) timeline.Action {
	is := func(i int, address string) bool { return i >= 0 && i < len(h.Entries) && h.Entries[i].URL == address }
	// The indexes are the better evidence, but the tab may have moved on before they were read.
	starts := []int{guess}
	for i := range h.Entries {
		starts = append(starts, len(h.Entries)-1-i)
	}
	if is(guess, from) && is(guess+1, to) && h.CurrentIndex == guess+1 {
		return timeline.Action{Kind: timeline.Forward}
	}
	for _, i := range starts {
		switch {
		case !is(i, from):
		case is(i-1, to):
			return timeline.Action{Kind: timeline.Back}
		case is(i+1, to):
			return timeline.Action{Kind: timeline.Forward}
		}
	}
	return timeline.Action{Kind: timeline.Navigate, Value: to}
}

func (r *Recorder) readHistory(t *tab, then func(history)) {
	session := t.top.session
	r.ask(func(ctx context.Context) func() {
		var read history
		var err error
		// The browser refuses for a moment while one document takes over from another.
		for range 10 {
			if err = r.client.call(ctx, session, "Page.getNavigationHistory", nil, &read); err == nil || then == nil || ctx.Err() != nil {
				break
			}
			time.Sleep(tick)
		}
		return func() {
			if err == nil {
				t.history = read
			}
			if then != nil {
				then(t.history)
			}
		}
	})
}
