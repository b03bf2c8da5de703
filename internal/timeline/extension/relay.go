package extension

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/testwright/testwright/internal/timeline/record"
)

// A relay joins the links to the extension into one stream of the DevTools protocol. When a link ends, it
// says for the extension what that can no longer say.
type relay struct {
	say      func(string)
	inbox    chan received
	ready    chan struct{}
	setReady func()
	// ctx ends with the relay.
	ctx   context.Context
	close context.CancelFunc

	state    sync.Mutex
	links    []record.Transport // the latest is last
	sessions map[string]record.Transport
	asked    map[int]record.Transport // the commands that have no answer yet
}

type received struct {
	message []byte
	err     error
}

// An envelope is what the relay reads of a message, in either direction.
type envelope struct {
	ID                int
	SessionID, Method string
	Params            struct{ SessionID, Text string }
}

func newRelay(say func(string)) *relay {
	r := &relay{
		inbox: make(chan received), ready: make(chan struct{}),
		sessions: map[string]record.Transport{}, asked: map[int]record.Transport{},
	}
	r.ctx, r.close = context.WithCancel(context.Background())
	r.setReady = sync.OnceFunc(func() { close(r.ready) })
	var saying sync.Mutex
	r.say = func(line string) {
		saying.Lock()
		defer saying.Unlock()
		if r.ctx.Err() == nil {
			say(line)
		}
	}
	return r
}

// Ready is closed once an extension has connected, and has announced the tabs that it watches.
func (r *relay) Ready() <-chan struct{} { return r.ready }

// HasConnected reports whether Ready is closed.
func (r *relay) HasConnected() bool {
	select {
	case <-r.ready:
		return true
	default:
		return false
	}
}

// Read waits through the times in which no browser is connected.
func (r *relay) Read(ctx context.Context) ([]byte, error) {
	select {
	case next := <-r.inbox:
		return next.message, next.err
	case <-r.ctx.Done():
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Write sends a command to the browser that has its session or, if it names none, to the latest.
func (r *relay) Write(ctx context.Context, message []byte) error {
	var command envelope
	if err := json.Unmarshal(message, &command); err != nil {
		return err
	}
	if command.SessionID == "" && command.Method == "Target.setAutoAttach" { // the extension needs no asking
		r.deliver(fmt.Appendf(nil, `{"id":%d,"result":{}}`, command.ID), nil)
		return nil
	}
	r.state.Lock()
	link := r.sessions[command.SessionID]
	if command.SessionID == "" && len(r.links) > 0 {
		link = r.links[len(r.links)-1]
	}
	if link != nil {
		r.asked[command.ID] = link
	}
	r.state.Unlock()
	if link == nil {
		return errors.New("the extension is not connected")
	}
	return link.Write(ctx, message)
}

func (r *relay) deliver(message []byte, err error) {
	select {
	case r.inbox <- received{message, err}:
	case <-r.ctx.Done():
	}
}

// serve passes on what a link says, until either ends.
func (r *relay) serve(link record.Transport) {
	r.state.Lock()
	r.links = append(r.links, link)
	r.state.Unlock()
	r.say("the extension has connected")
	for {
		message, err := link.Read(r.ctx)
		if err != nil && !errors.Is(err, record.ErrTooLong) {
			break
		}
		r.follow(link, message)
		r.deliver(message, err)
	}
	for _, message := range r.forget(link) {
		r.deliver(message, nil)
	}
	r.say("the extension has gone; the recording goes on when it is back")
}

func (r *relay) follow(link record.Transport, message []byte) {
	var heard envelope
	if json.Unmarshal(message, &heard) != nil {
		return // the recorder notes what it cannot read
	}
	r.state.Lock()
	defer r.state.Unlock()
	switch heard.Method {
	case "":
		delete(r.asked, heard.ID)
	case "Target.attachedToTarget":
		r.sessions[heard.Params.SessionID] = link
	case "Target.detachedFromTarget":
		delete(r.sessions, heard.Params.SessionID)
	case "Testwright.ready":
		r.setReady()
	case "Testwright.note":
		r.say(heard.Params.Text)
	}
}

// forget returns the messages that end a link's commands and sessions.
func (r *relay) forget(link record.Transport) (messages [][]byte) {
	r.state.Lock()
	defer r.state.Unlock()
	r.links = slices.DeleteFunc(r.links, func(other record.Transport) bool { return other == link })
	for _, id := range take(r.asked, link) {
		messages = append(messages, fmt.Appendf(nil, `{"id":%d,"error":{"message":"the extension has gone"}}`, id))
	}
	for _, session := range take(r.sessions, link) {
		quoted, _ := json.Marshal(session) // a string always encodes
		messages = append(messages, fmt.Appendf(nil, `{"method":"Target.detachedFromTarget","params":{"sessionId":%s,"stillOpen":true}}`, quoted))
	}
	return messages
}

// take removes a link's entries, and returns their keys.
func take[K comparable](owners map[K]record.Transport, link record.Transport) (keys []K) {
	maps.DeleteFunc(owners, func(key K, owner record.Transport) bool {
		if owner == link {
			keys = append(keys, key)
		}
		return owner == link
	})
	return keys
}
