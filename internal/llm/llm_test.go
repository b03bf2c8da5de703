package llm_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/llm"
	"github.com/testwright/testwright/internal/testkit"
)

const (
	key        = "key-of-the-test"
	completion = `{"choices":[{"message":{"content":"<think>hm</think> yes"}}],"usage":{"prompt_tokens":7,"completion_tokens":2}}`
	message    = `{"content":[{"type":"thinking"},{"type":"text","text":"yes"}],"usage":{"input_tokens":7,"output_tokens":2}}`
)

func client(t *testing.T, o llm.Options, serve http.HandlerFunc) *llm.Client {
	server := httptest.NewServer(serve)
	t.Cleanup(server.Close)
	o.URL, o.Name, o.Key, o.KeyVariable = server.URL+o.URL, "small", key, "KEY"
	c, err := llm.New(o)
	testkit.Must(t, err)
	return c
}

func TestProtocols(t *testing.T) {
	const chat = `/v1/chat/completions Bearer ` + key + ` {"messages":[{"role":"system","content":"rules"},{"role":"user","content":"well?"}],"model":"small"}`
	for _, c := range []struct{ provider, path, answer, want string }{
		{"", "", completion, chat},
		{"openai", "/v1/", completion, chat},
		{"openai", "/v1/chat/completions", completion, chat},
		{"anthropic", "", message, `/v1/messages ` + key + `2023-06-01 {"max_tokens":2048,"messages":[{"role":"user","content":"well?"}],"model":"small","system":"rules"}`},
	} {
		model := client(t, llm.Options{Provider: c.provider, URL: c.path}, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if got := fmt.Sprintf("%s %s %s", r.URL.Path, r.Header.Get("Authorization")+r.Header.Get("X-Api-Key")+r.Header.Get("Anthropic-Version"), body); got != c.want {
				t.Errorf("sent %s\nwant %s", got, c.want)
			}
			_, _ = io.WriteString(w, c.answer)
		})
		if reply, err := model.Ask(t.Context(), "rules", "well?"); reply != "yes" || model.Usage() != (llm.Usage{Requests: 1, InputTokens: 7, OutputTokens: 2}) {
			t.Errorf("%+v: %q, %v, %+v", c, reply, err, model.Usage())
		}
	}
}

func TestItWaitsAsLongAsItIsAsked(t *testing.T) {
	t.Parallel()
	var earliest atomic.Pointer[time.Time]
	model := client(t, llm.Options{}, func(w http.ResponseWriter, _ *http.Request) {
		if earliest.CompareAndSwap(nil, new(time.Now().Add(time.Second))) || time.Now().Before(*earliest.Load()) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		_, _ = io.WriteString(w, completion)
	})
	if reply, err := model.Ask(t.Context(), "", ""); reply != "yes" || model.Usage().Requests != 2 {
		t.Errorf("%q, %v, %+v", reply, err, model.Usage())
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		status, requests  int
		after, body, want string
		timeout           time.Duration
	}{
		{status: 401, body: `{"error":{"message":"bad key ` + key + `"}}`, want: `answered 401: "bad key ${KEY}"`},
		{status: 503, requests: 4, want: "answered 503"},
		{status: 429, after: "3600", want: "tried again in 1h"},
		{status: 307, want: "answered 307"},
		{status: 200, body: "<html>", want: "another format"},
		{status: 200, body: `{"choices":[{"finish_reason":"length"}]}`, want: "ran out of tokens"},
		{timeout: 50 * time.Millisecond, want: "no answer within 50ms"},
	} {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			model := client(t, llm.Options{Timeout: c.timeout}, func(w http.ResponseWriter, r *http.Request) {
				if _, _ = io.ReadAll(r.Body); c.timeout > 0 {
					<-r.Context().Done()
					return
				}
				w.Header().Set("Retry-After", c.after)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(c.status)
				_, _ = io.WriteString(w, c.body)
			})
			if _, err := model.Ask(t.Context(), "", ""); err == nil || !strings.Contains(err.Error(), c.want) || model.Usage().Requests != cmp.Or(c.requests, 1) {
				t.Errorf("%v, %+v", err, model.Usage())
			}
		})
	}
}
