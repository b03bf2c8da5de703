// Package llm asks a language model one question at a time, over OpenAI's chat completions or Anthropic's messages.
package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/lazyre"
)

const (
	defaultTimeout = 2 * time.Minute
	mostTries      = 4
	firstPause     = 500 * time.Millisecond
	// longestPause bounds what Retry-After can ask for. A longer one means that a quota is spent.
	longestPause = time.Minute
	largestReply = 4 << 20 // bytes
)

// Options say which model to ask.
type Options struct {
	Provider string // openai, the default, or anthropic
	URL      string // empty for the provider's own
	Name     string
	// Key is the value of the variable KeyVariable. A local server needs neither.
	Key, KeyVariable string
	Timeout          time.Duration // for each request
}

// Usage is what has been asked for so far.
type Usage struct{ Requests, InputTokens, OutputTokens int }

// Client may be used from several goroutines.
type Client struct {
	options  Options
	protocol protocol
	endpoint *url.URL
	http     *http.Client

	mu    sync.Mutex
	usage Usage
}

// New checks the options. It sends nothing.
func New(o Options) (*Client, error) {
	p, known := protocols[cmp.Or(o.Provider, "openai")]
	if !known {
		return nil, fmt.Errorf("unknown model provider %q", o.Provider)
	}
	endpoint, err := url.Parse(cmp.Or(o.URL, p.home))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the model's url must begin with http:// or https://")
	}
	endpoint.Path = strings.TrimSuffix(cmp.Or(strings.TrimRight(endpoint.Path, "/"), "/v1"), p.path) + p.path
	// A redirect would take the key to a server that the user did not name.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{options: o, protocol: p, endpoint: endpoint, http: &http.Client{Timeout: cmp.Or(o.Timeout, defaultTimeout), CheckRedirect: stay}}, nil
}

// KeyVariable is where a provider's users usually keep their key.
func KeyVariable(provider string) string { return protocols[cmp.Or(provider, "openai")].keyVariable }

// Host is the server that is asked.
func (c *Client) Host() string { return c.endpoint.Host }

// Usage counts every request, and the tokens that the server reported.
func (c *Client) Usage() Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

func (c *Client) count(requests, in, out int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.usage = Usage{c.usage.Requests + requests, c.usage.InputTokens + in, c.usage.OutputTokens + out}
}

// A transient error may pass. after is how long the server asked us to wait, if it did.
type transient struct {
	error
	after time.Duration
}

// Ask returns the model's reply.
func (c *Client) Ask(ctx context.Context, instructions, question string) (string, error) {
	if c.options.Key == "" && c.options.KeyVariable != "" {
		return "", fmt.Errorf("the model's key is missing: the variable %s is not set", c.options.KeyVariable)
	}
	body, err := json.Marshal(c.protocol.request(c.options.Name, instructions, question))
	if err != nil {
		return "", err
	}
	for try, pause := 1, firstPause; ; try, pause = try+1, 2*pause {
		reply, err := c.send(ctx, body)
		if err == nil {
			return reply, nil
		}
		passing, mayPass := errors.AsType[transient](err)
		if !mayPass || try == mostTries || passing.after > longestPause {
			return "", fmt.Errorf("the model at %s %w", c.Host(), err)
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(max(passing.after, pause)):
		}
	}
}

func (c *Client) send(ctx context.Context, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	c.protocol.sign(request.Header, c.options.Key)
	c.count(1, 0, 0)
	response, err := c.http.Do(request)
	if err != nil {
		return "", c.unreachable(err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	data, err := io.ReadAll(io.LimitReader(response.Body, largestReply))
	if err != nil {
		return "", c.unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		return "", c.refusal(response, data)
	}
	r, err := c.protocol.read(data)
	c.count(0, r.in, r.out)
	switch {
	case err != nil:
		return "", fmt.Errorf("answered in another format than its provider's: %s", c.excerpt(data))
	case r.isCut:
		return "", errors.New("ran out of tokens before its reply was complete")
	}
	return strings.TrimSpace(thoughts.ReplaceAllString(r.text, "")), nil
}

// thoughts are what some local models put before their reply.
var thoughts = lazyre.New(`(?s)^\s*<think>.*?</think>`)

// unreachable leaves out the address, which may hold a key. A time-out is not tried again: the server may still be at work.
func (c *Client) unreachable(err error) error {
	if slow, ok := errors.AsType[net.Error](err); ok && slow.Timeout() {
		return fmt.Errorf("gave no answer within %s", c.http.Timeout)
	}
	return transient{error: fmt.Errorf("cannot be reached: %w", cmp.Or(errors.Unwrap(err), err))}
}

func (c *Client) refusal(response *http.Response, data []byte) error {
	var body struct{ Error struct{ Message string } }
	if json.Unmarshal(data, &body) == nil && body.Error.Message != "" {
		data = []byte(body.Error.Message)
	}
	status := response.StatusCode
	err := fmt.Errorf("answered %d: %s", status, c.excerpt(data))
	switch {
	case status == http.StatusUnauthorized && c.options.Key == "":
		return fmt.Errorf("%w; no key was sent, so name its variable in model.key_variable", err)
	case status != http.StatusTooManyRequests && status != http.StatusRequestTimeout && status < http.StatusInternalServerError:
		return err
	}
	after := retryAfter(response.Header.Get("Retry-After"))
	if after > longestPause {
		err = fmt.Errorf("%w; it asks to be tried again in %s", err, after.Round(time.Second))
	}
	return transient{err, after}
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return time.Until(at)
	}
	return 0
}

// excerpt quotes the start of what a server said, without the key, which some repeat.
func (c *Client) excerpt(data []byte) string {
	text := strings.Join(strings.Fields(string(data)), " ")
	if c.options.Key != "" {
		text = strings.ReplaceAll(text, c.options.Key, "${"+c.options.KeyVariable+"}")
	}
	return fmt.Sprintf("%.200q", text)
}
