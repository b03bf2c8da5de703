// Package record watches a Chromium-family browser over the DevTools protocol, and turns what happens in
// it into the events of a timeline. It answers no dialog and intercepts no request.
//
// One goroutine owns all the state. What needs an answer from the browser is asked in the background, and
// finished on that goroutine, because a page that shows a dialog answers nothing until it is closed.
package record

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

//go:generate go tool esbuild page/main.ts --bundle --preserve-symlinks --format=iife --target=chrome120 --log-level=warning --outfile=page.bundle.js

//go:embed page.bundle.js
var pageScript string

// Sink takes a recording, from one goroutine. Events come only roughly in the order of their times, but
// a typed secret always comes before the events that carry it.
type Sink interface {
	Add(timeline.Event)
	Note(text string)
}

// Recorder is a recording in progress.
type Recorder struct {
	client *client
	// owned means that the browser was started for this recording, and ends with it.
	owned   bool
	started time.Time
	out     outbox

	targets  map[string]*target // by session
	frames   map[string]*frame  // by id
	tabs     []*tab             // the open ones, recorded or not
	away     map[string]*tab    // recorded ones that the extension no longer watches, by target
	tabCount int
	requests map[string]*request
	wires    map[string]*wire // by request
	sockets  map[string]*webSocket
	actions  actions
	// wallOffset turns the browser's monotonic seconds into seconds since 1970.
	wallOffset float64
	bodyAsks   chan struct{}
	lastID     int

	// ctx ends the work in the background.
	ctx        context.Context
	cancel     context.CancelFunc
	tasks      chan func() // from the background
	calls      chan func() // from the caller
	background int
	stop       func()
	stopping   <-chan struct{}
	done       chan struct{}
	recorded   atomic.Int64
}

// handlers is filled in by init, since the handlers lead back to it.
var handlers map[string]func(*Recorder, notification)

// floodable are the events that may be dropped when the recorder falls behind.
var floodable = map[string]bool{
	"Runtime.consoleAPICalled": true, "Runtime.exceptionThrown": true, "Log.entryAdded": true,
	"Network.webSocketFrameSent": true, "Network.webSocketFrameReceived": true,
	"Network.requestWillBeSent": true, "Network.dataReceived": true,
	"Network.requestWillBeSentExtraInfo": true, "Network.responseReceivedExtraInfo": true,
}

func init() {
	handlers = map[string]func(*Recorder, notification){
		"Target.attachedToTarget":   decoded((*Recorder).attached),
		"Target.detachedFromTarget": decoded((*Recorder).detached),
		"Testwright.note":           decoded((*Recorder).extensionNoted),
		"Inspector.targetCrashed":   on((*Recorder).crashed),

		"Runtime.executionContextCreated":   on((*Recorder).contextCreated),
		"Runtime.executionContextDestroyed": on((*Recorder).contextDestroyed),
		"Runtime.bindingCalled":             on((*Recorder).heard),
		"Runtime.consoleAPICalled":          on((*Recorder).consoleCalled),
		"Runtime.exceptionThrown":           on((*Recorder).exceptionThrown),
		"Log.entryAdded":                    on((*Recorder).browserLogged),

		"Page.frameAttached":            on((*Recorder).frameAttached),
		"Page.frameDetached":            on((*Recorder).frameDetached),
		"Page.frameRequestedNavigation": on((*Recorder).navigationRequested),
		"Page.frameStartedNavigating":   on((*Recorder).navigationStarted),
		"Page.frameNavigated":           on((*Recorder).navigated),
		"Page.navigatedWithinDocument":  on((*Recorder).navigatedWithinDocument),
		"Page.windowOpen":               on((*Recorder).windowOpened),
		"Page.javascriptDialogOpening":  on((*Recorder).dialogOpened),
		"Page.javascriptDialogClosed":   on((*Recorder).dialogClosed),
		"Page.downloadWillBegin":        on((*Recorder).downloadBegan),
		"Page.fileChooserOpened":        on((*Recorder).chooserOpened),

		"Network.requestWillBeSent":          on((*Recorder).requestSent),
		"Network.requestWillBeSentExtraInfo": on((*Recorder).headersSeen),
		"Network.responseReceivedExtraInfo":  on((*Recorder).headersSeen),
		"Network.responseReceived":           on((*Recorder).responseReceived),
		"Network.requestServedFromCache":     on((*Recorder).servedFromCache),
		"Network.dataReceived":               on((*Recorder).dataReceived),
		"Network.loadingFinished":            on((*Recorder).loadingEnded),
		"Network.loadingFailed":              on((*Recorder).loadingEnded),
		"Network.webSocketCreated":           on((*Recorder).socketCreated),
		"Network.webSocketClosed":            on((*Recorder).socketClosed),
		"Network.webSocketFrameSent":         on(socketFrame(timeline.FrameSent)),
		"Network.webSocketFrameReceived":     on(socketFrame(timeline.FrameReceived)),
	}
}

// decoded gives a handler its event's parameters.
func decoded[P any](handle func(*Recorder, notification, P)) func(*Recorder, notification) {
	return func(r *Recorder, n notification) {
		var p P
		if err := json.Unmarshal(n.params, &p); err != nil {
			r.out.note("the browser sent a %s that could not be read", n.method)
			return
		}
		handle(r, n, p)
	}
}

// on is decoded for the events of a target.
func on[P any](handle func(*Recorder, *target, time.Time, P)) func(*Recorder, notification) {
	return decoded(func(r *Recorder, n notification, p P) {
		if t := r.targets[n.session]; t != nil {
			handle(r, t, n.time, p)
		}
	})
}

// Start begins to record, and returns once the open pages are being watched. It takes the transport over.
// With owned, the browser is closed at the end, and the recording ends with its last tab.
func Start(ctx context.Context, transport Transport, sink Sink, owned bool) (*Recorder, error) {
	stopping := make(chan struct{})
	r := &Recorder{
		client: newClient(transport), owned: owned,
		started: time.Now(), out: outbox{sink: sink, noted: map[string]bool{}},
		targets: map[string]*target{}, frames: map[string]*frame{}, requests: map[string]*request{}, sockets: map[string]*webSocket{},
		wires: map[string]*wire{}, away: map[string]*tab{},
		bodyAsks: make(chan struct{}, concurrentBodyAsks), tasks: make(chan func()), calls: make(chan func()), done: make(chan struct{}),
		stopping: stopping, stop: sync.OnceFunc(func() { close(stopping) }),
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	go r.run()
	if err := r.client.call(ctx, "", "Target.setAutoAttach", autoAttach, nil); err != nil {
		r.Stop()
		return nil, diag.New("cannot watch the browser: %w", err).Hint("give the endpoint of a whole browser, and not of one page")
	}
	r.AwaitTabs(ctx)
	return r, nil
}

// Done is closed when the recording has ended, by Stop or because the browser went away.
func (r *Recorder) Done() <-chan struct{} { return r.done }

// Stop ends the recording, and returns once the sink has everything.
func (r *Recorder) Stop() {
	r.stop()
	<-r.done
}

// Actions counts the actions that the sink has been given.
func (r *Recorder) Actions() int { return int(r.recorded.Load()) }

func (r *Recorder) run() {
	defer close(r.done)
	if r.serve(r.stopping, nil) {
		r.askPages("testwright.flush(); testwright.stop()")
		r.settle()
	}
	r.abandonRequests()
	r.settle()
	r.cancel()
	for ; r.background > 0; r.background-- {
		(<-r.tasks)()
	}
	r.flushAll()
	r.settle()
	r.out.drain(time.Now().Add(orderFor))
	if r.owned {
		ctx, cancel := context.WithTimeout(context.Background(), finishLimit)
		defer cancel()
		_ = r.client.call(ctx, "", "Browser.close", nil, nil) // it may be gone, or go before it answers
	}
	_ = r.client.transport.Close()
	for range r.client.events { // the reader must not be left blocked
	}
}

// serve handles events until told to stop, or until idle, if given, is true. It reports whether the
// browser is still there.
func (r *Recorder) serve(stop <-chan struct{}, idle func() bool) (connected bool) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	events := r.client.events
	for idle == nil || !idle() {
		select {
		case n, ok := <-events:
			if !ok && idle == nil {
				return false
			} else if !ok {
				events = nil
				continue
			}
			r.client.backlog.Add(-int64(len(n.params)))
			handlers[n.method](r, n)
		case task := <-r.tasks:
			r.background--
			task()
		case call := <-r.calls:
			call()
		case now := <-ticker.C:
			r.expire(now)
		case <-stop:
			return true
		}
	}
	return events != nil
}

// settle waits a short while for the work in the background.
func (r *Recorder) settle() {
	ctx, cancel := context.WithTimeout(context.Background(), finishLimit)
	defer cancel()
	r.serve(ctx.Done(), func() bool { return r.background == 0 && (r.ctx.Err() != nil || len(r.client.events) == 0) })
}

// expire passes on what has waited long enough.
func (r *Recorder) expire(now time.Time) {
	r.expireActions(now)
	r.expireRequests(now)
	for _, tab := range r.tabs {
		r.expireChanges(tab, now)
	}
	r.out.drain(now)
	if r.client.dropped.Swap(false) {
		r.out.note("some requests, frames or console lines were dropped: they came too fast, or were over %d MB each", maxMessage>>20)
	}
}

func (r *Recorder) flushAll() {
	r.releaseActions(len(r.actions.held))
	for _, tab := range r.tabs {
		r.releaseChanges(tab)
		r.releaseDialog(tab)
	}
}

// ask runs work in the background, and then what it returns on the recorder's goroutine.
func (r *Recorder) ask(work func(context.Context) (finish func())) {
	r.background++
	go func() { r.tasks <- work(r.ctx) }()
}

// do runs work on the recorder's goroutine, for a caller on another. It does nothing once that has ended.
func (r *Recorder) do(work func()) {
	finished := make(chan struct{})
	select {
	case r.calls <- func() { work(); close(finished) }:
		<-finished
	case <-r.done:
	}
}

func (r *Recorder) newID(prefix string) string {
	r.lastID++
	return fmt.Sprint(prefix, r.lastID)
}

// fromMillis reads the browser's milliseconds since 1970.
func fromMillis(ms float64) time.Time { return time.UnixMicro(int64(ms * 1000)) }

func millis(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
