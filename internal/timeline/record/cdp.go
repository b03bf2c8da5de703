package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// Transport carries the messages of the DevTools protocol between the recorder and a whole browser.
type Transport interface {
	// Read returns the next message. Of one that is too long it returns the start, and ErrTooLong.
	Read(ctx context.Context) ([]byte, error)
	// Write is safe for concurrent use.
	Write(ctx context.Context, message []byte) error
	Close() error
}

// ErrTooLong is a message that was skipped. The transport can still be read.
var ErrTooLong = errors.New("the message is too long")

var errDisconnected = errors.New("the browser has gone")

// params are the arguments of a command. The few that the recorder uses are not worth a generated client.
type params = map[string]any

// A notification is an event of the protocol.
type notification struct {
	session, method string
	params          json.RawMessage
	time            time.Time // when it arrived
}

type reply struct {
	result json.RawMessage
	err    error
}

// A client matches replies to commands, and queues the events.
type client struct {
	transport Transport
	// events is closed when the connection ends.
	events chan notification
	// backlog is the bytes in events. Whoever takes one subtracts it.
	backlog atomic.Int64
	dropped atomic.Bool

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan reply // nil once the connection has ended
}

func newClient(transport Transport) *client {
	c := &client{transport: transport, events: make(chan notification, 2*maxBacklogEvents), waiting: map[int]chan reply{}}
	go c.read()
	return c
}

// send writes a command at once, so that commands keep their order. Its reply comes on the channel.
func (c *client) send(session, method string, arguments params) <-chan reply {
	answer := make(chan reply, 1)
	c.mu.Lock()
	if c.waiting == nil {
		c.mu.Unlock()
		answer <- reply{err: errDisconnected}
		return answer
	}
	c.lastID++
	id := c.lastID
	c.waiting[id] = answer
	c.mu.Unlock()

	message, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  params `json:"params,omitempty"`
	}{id, session, method, arguments})
	if err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
		defer cancel()
		err = c.transport.Write(ctx, message)
	}
	if err != nil {
		c.answer(id, reply{err: err})
	}
	return answer
}

// call runs a command, and decodes its result into result unless that is nil.
func (c *client) call(ctx context.Context, session, method string, arguments params, result any) error {
	return await(ctx, c.send(session, method, arguments), result)
}

func await(ctx context.Context, answer <-chan reply, result any) error {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case r := <-answer:
		if r.err != nil || result == nil {
			return r.err
		}
		return json.Unmarshal(r.result, result)
	}
}

func (c *client) answer(id int, r reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if answer, ok := c.waiting[id]; ok {
		delete(c.waiting, id)
		answer <- r
	}
}

func (c *client) read() {
	for {
		data, err := c.transport.Read(context.Background())
		if errors.Is(err, ErrTooLong) {
			c.skip(data)
		} else if err != nil {
			break
		} else {
			c.receive(data)
		}
	}
	c.mu.Lock()
	for _, answer := range c.waiting {
		answer <- reply{err: errDisconnected}
	}
	c.waiting = nil
	c.mu.Unlock()
	close(c.events)
}

func (c *client) skip(start []byte) {
	rest, isReply := bytes.CutPrefix(start, []byte(`{"id":`))
	digits, _, _ := bytes.Cut(rest, []byte(","))
	if id, err := strconv.Atoi(string(digits)); isReply && err == nil {
		c.answer(id, reply{err: ErrTooLong})
		return
	}
	c.dropped.Store(true)
}

func (c *client) receive(data []byte) {
	var message struct {
		ID        int
		SessionID string
		Method    string
		Params    json.RawMessage
		Result    json.RawMessage
		Error     *struct{ Message string }
	}
	switch {
	case json.Unmarshal(data, &message) != nil:
		c.dropped.Store(true)
	case message.Error != nil:
		c.answer(message.ID, reply{err: fmt.Errorf("the browser answered: %s", message.Error.Message)})
	case message.ID != 0:
		c.answer(message.ID, reply{result: message.Result})
	case handlers[message.Method] == nil:
	case floodable[message.Method] && (len(c.events) > maxBacklogEvents || c.backlog.Load() > maxBacklogBytes):
		c.dropped.Store(true)
	default:
		c.backlog.Add(int64(len(message.Params)))
		c.events <- notification{message.SessionID, message.Method, message.Params, time.Now()}
	}
}

func (c *client) gone() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.waiting == nil
}
