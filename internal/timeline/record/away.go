package record

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

// The browser extension sees a tab only while it shows a site that is switched on, and cannot hold a new
// page back. So a tab may leave without closing, come back, and be met on a page that has begun to load.

// An arrival is what the extension adds when it announces a tab. src/tab.ts in its package is the other side.
type arrival struct {
	// Since is when it began to watch, in milliseconds since 1970.
	Since float64
	// Arrived is set if the page was loaded while the tab was not watched: "typed" if the user named it, else "led".
	Arrived string
}

// meet takes a tab that the extension announces.
func (r *Recorder) meet(top *target, openerID string, how arrival) *tab {
	at := fromMillis(how.Since)
	// A new connection may outrun the end of the old one.
	if i := slices.IndexFunc(r.tabs, func(t *tab) bool { return t.top.id == top.id }); i >= 0 {
		r.loseTab(r.tabs[i])
	}
	t := r.away[top.id]
	if t != nil {
		r.resume(t, top, at, how.Arrived != "")
		return t
	}
	t = r.newTab(top, at, openerID, openerID != "")
	switch {
	case !isPage(t.url):
	case t.opener != nil:
		r.commit(t, at, t.url, false)
	case how.Arrived == "typed":
		r.adopt(t, at)
		r.recoverLoad(t, at)
	}
	return t
}

// loseTab sets aside a tab that is open, but no longer watched.
func (r *Recorder) loseTab(t *tab) {
	r.forgetTab(t)
	maps.DeleteFunc(r.targets, func(_ string, other *target) bool { return other.tab == t })
	if !t.recorded {
		return
	}
	r.away[t.top.id] = t
	r.releaseActions(len(r.actions.held))
	r.releaseChanges(t)
	r.releaseDialog(t)
	for _, q := range r.requests {
		if q.tab == t {
			r.finishRequest(q, max(q.sent, q.answered), q.event.Status != 0)
		}
	}
}

// resume goes on with a tab. If it has moved meanwhile, a test can follow it only by opening the address.
func (r *Recorder) resume(t *tab, top *target, at time.Time, hasNewPage bool) {
	delete(r.away, top.id)
	r.tabs = append(r.tabs, t)
	moved := hasNewPage || top.url != t.url
	t.top, t.url, t.navigation, t.farewell = top, top.url, navigation{}, ""
	r.readHistory(t, nil)
	r.out.note("tab %d was not watched for a time, so what was done in it then is missing: "+
		"it showed a site that is not switched on, or the extension was away", t.number)
	if moved && isPage(t.url) {
		r.enter(t, at)
	}
	if hasNewPage {
		r.recoverLoad(t, at)
	}
}

// loadFacts is what a page knows of its own loading.
const loadFacts = `(([entry]) => ({url: entry.name.split("#")[0], status: entry.responseStatus,
	complete: document.readyState === "complete", title: document.title}))(performance.getEntriesByType("navigation"))`

// recoverLoad records the request for a page that was sent before the tab was watched, and its load if
// that is over. The page knows the status, and the history whether a form may have posted to it.
func (r *Recorder) recoverLoad(t *tab, at time.Time) {
	top := t.top
	t.loaded = false
	r.ask(func(ctx context.Context) func() {
		select {
		case <-top.ready:
		case <-ctx.Done():
		}
		var answer struct {
			Result struct {
				Value struct {
					URL, Title string
					Status     int
					Complete   bool
				}
			}
		}
		var past history
		// Without either answer nothing is known, and nothing is recorded.
		_ = r.client.call(ctx, top.session, "Runtime.evaluate", params{"expression": loadFacts, "returnByValue": true}, &answer)
		_ = r.client.call(ctx, top.session, "Page.getNavigationHistory", nil, &past)
		page := answer.Result.Value
		return func() {
			if page.Status == 0 || !isPage(page.URL) {
				return
			}
			if past.wasFetched() {
				r.out.add(timeline.Event{
					Time: at, Type: timeline.Request, ID: r.newID("r"), Tab: t.number, Method: "GET", URL: r.address(page.URL), Status: page.Status,
					HTTP: &timeline.HTTP{Resource: "document", Initiator: "browser"},
				})
			}
			if page.Complete && !t.loaded {
				r.pageLoaded(t, at.Add(time.Millisecond), page.Title)
			}
		}
	})
}

// wasFetched reports whether the present page is sure to have come from a GET.
func (h history) wasFetched() bool {
	if h.CurrentIndex < 0 || h.CurrentIndex >= len(h.Entries) {
		return false
	}
	return slices.Contains([]string{"link", "typed", "address_bar", "auto_bookmark", "generated", "keyword"}, h.Entries[h.CurrentIndex].TransitionType)
}

func (r *Recorder) extensionNoted(_ notification, p struct{ Text string }) {
	r.out.note("%s", r.line(p.Text))
}
