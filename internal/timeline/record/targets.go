package record

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

const (
	binding = "testwrightSend"
	// asyncDepth is how many awaits and timers back a request's origin is followed.
	asyncDepth = 8
)

// autoAttach holds each new target until it is watched, or its first request would be lost.
var autoAttach = params{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true}

// A target is a tab, a frame in a process of its own, or a worker.
type target struct {
	session, id, url string
	// tab is nil for a worker that pages share.
	tab    *tab
	worker bool
	// world names where our script runs. Another recorder may watch the same page, or an earlier session
	// may have left its script there.
	world string
	// contexts are those of our script, with the frame of each.
	contexts map[int]*frame
	// ready is closed once the target has answered the commands that set it up.
	ready chan struct{}
}

type attachment struct {
	arrival
	SessionID          string
	WaitingForDebugger bool
	TargetInfo         struct{ TargetID, Type, URL, OpenerID, Subtype, ParentFrameID string }
}

func (r *Recorder) attached(n notification, p attachment) {
	info := p.TargetInfo
	t := &target{session: p.SessionID, id: info.TargetID, url: info.URL, contexts: map[int]*frame{}, ready: make(chan struct{})}
	t.world = "testwright-" + timeline.NewID()[:8]
	if parent := r.targets[n.session]; parent != nil {
		t.tab = parent.tab
	}
	t.worker = strings.HasSuffix(info.Type, "worker")
	switch {
	case strings.HasPrefix(info.URL, "devtools:") || strings.HasPrefix(info.URL, "chrome-extension:") || r.isWatched(t.id):
		r.letGo(n.session, t)
		return
	case info.Type == "page" && p.Since != 0:
		t.tab = r.meet(t, info.OpenerID, p.arrival)
	case info.Type == "page" && info.Subtype == "":
		t.tab = r.newTab(t, n.time, info.OpenerID, p.WaitingForDebugger)
	case info.Type == "iframe" && t.tab != nil:
		if f := r.frame(t, t.id); f.parent == nil && info.ParentFrameID != "" {
			f.parent = r.frame(t, info.ParentFrameID)
		}
	case !t.worker:
		r.letGo(n.session, t)
		return
	}
	r.targets[t.session] = t
	r.watch(t)
}

// isWatched matters for a service worker, which is attached through the browser and through each of its pages.
func (r *Recorder) isWatched(id string) bool {
	for _, t := range r.targets {
		if t.id == id && t.worker {
			return true
		}
	}
	return false
}

func (r *Recorder) letGo(parent string, t *target) {
	resumed := r.client.send(t.session, "Runtime.runIfWaitingForDebugger", nil)
	go func() {
		_ = await(r.ctx, resumed, nil) // either way it is not ours to watch
		r.client.send(parent, "Target.detachFromTarget", params{"sessionId": t.session})
	}()
}

// watch sets a target up and lets it run. A paused target answers nothing, so the commands are not awaited
// one by one. Those that an older browser or a worker lacks fail alone.
func (r *Recorder) watch(t *target) {
	send := func(method string, arguments params) <-chan reply { return r.client.send(t.session, method, arguments) }
	buffers := params{"maxTotalBufferSize": 16 * maxFetchedBody, "maxResourceBufferSize": maxFetchedBody}
	send("Network.enable", params{"maxPostDataSize": maxBody})
	// Without this a body is gone as soon as its page is.
	send("Network.configureDurableMessages", buffers)
	var tree <-chan reply
	if !t.worker {
		send("Page.enable", params{"enableFileChooserOpenedEvent": true})
		tree = send("Page.getFrameTree", nil)
	}
	send("Runtime.enable", nil)
	send("Runtime.setAsyncCallStackDepth", params{"maxDepth": asyncDepth})
	send("Log.enable", nil)
	if !t.worker {
		send("Runtime.addBinding", params{"name": binding, "executionContextName": t.world})
		send("Page.addScriptToEvaluateOnNewDocument", params{"source": pageScript, "worldName": t.world, "runImmediately": true})
	}
	send("Target.setAutoAttach", autoAttach)
	resumed := send("Runtime.runIfWaitingForDebugger", nil)
	r.ask(func(ctx context.Context) func() {
		var result struct{ FrameTree frameTree }
		if tree != nil {
			_ = await(ctx, tree, &result) // then only frames that come later are known
		}
		_ = await(ctx, resumed, nil) // a target may close at any time
		return func() {
			r.learnFrames(t, result.FrameTree)
			r.catchUp(t, result.FrameTree)
			close(t.ready)
		}
	})
}

type detachment struct {
	SessionID string
	StillOpen bool // only the extension says so
}

func (r *Recorder) detached(n notification, p detachment) {
	t := r.targets[p.SessionID]
	if t == nil {
		return
	}
	delete(r.targets, t.session)
	switch {
	case t.tab == nil || t.tab.top != t:
	case p.StillOpen:
		r.loseTab(t.tab)
	default:
		r.closeTab(t.tab, n.time)
	}
}

func (r *Recorder) crashed(t *target, _ time.Time, _ struct{}) {
	if !t.worker && t.tab.recorded {
		r.out.note("a page crashed in tab %d", t.tab.number)
	}
}

// tabOf returns the recorded tab that a target's events belong to, or nil.
func (r *Recorder) tabOf(t *target) *tab {
	if t.tab != nil && t.tab.recorded {
		return t.tab
	}
	if t.tab == nil {
		if i := slices.IndexFunc(r.tabs, func(tab *tab) bool { return tab.recorded && sameOrigin(tab.url, t.url) }); i >= 0 {
			return r.tabs[i]
		}
	}
	return nil
}

// askPages runs a statement in our script in every frame.
func (r *Recorder) askPages(statement string) {
	for _, t := range r.targets {
		for id := range t.contexts {
			answer := r.client.send(t.session, "Runtime.evaluate", params{"expression": statement, "contextId": id})
			r.ask(func(ctx context.Context) func() {
				_ = await(ctx, answer, nil) // the frame may have gone
				return func() {}
			})
		}
	}
}
