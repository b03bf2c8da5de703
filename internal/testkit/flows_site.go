package testkit

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
)

//go:embed flows_site.html
var sitePage string

// StartSite serves the pages and the API that FlowCases are about, and returns their origin.
func StartSite(t testing.TB) string {
	mux := http.NewServeMux()
	serve := func(pattern, mediaType, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { answer(w, http.StatusOK, mediaType, body) })
	}
	serve("GET /{$}", "text/html", sitePage)
	serve("GET /report.csv", "text/csv", "name,total\ntea,3\n")
	// The button is dead until a slow script has run.
	serve("GET /items/{id}", "text/html", `<link rel="icon" href="data:,"><title>Item</title><button>Buy</button><script src="/slow.js"></script>`)
	slowly := func(pattern, mediaType, body string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			time.Sleep(200 * time.Millisecond)
			answer(w, http.StatusOK, mediaType, body)
		})
	}
	slowly("GET /slow.js", "text/javascript", `document.querySelector('button').onclick = () => { document.title = 'Bought' }`)
	slowly("GET /api/slow", "application/json", "{}")
	mux.Handle("POST /submit", http.RedirectHandler("/items/9", http.StatusSeeOther))
	mux.HandleFunc("POST /api/items", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/items/42")
		w.Header().Set("Set-Cookie", "session=s1; Path=/")
		answer(w, http.StatusCreated, "application/json",
			`{"id": 42, "title": "Tea", "owner": null, "a.b": true, "tags": ["hot", "green"], "parts": [{"n": 1}, {"n": "2"}]}`)
	})
	mux.HandleFunc("GET /api/status/{code}", func(w http.ResponseWriter, r *http.Request) {
		code, _ := strconv.Atoi(r.PathValue("code"))
		answer(w, code, "application/json", "{}")
	})
	mux.HandleFunc("POST /graphql", func(w http.ResponseWriter, r *http.Request) {
		body := `{"data": {"add": 1}}`
		if query, _ := io.ReadAll(r.Body); strings.Contains(string(query), "broken") {
			body = `{"errors": [{"message": "no such field"}]}`
		}
		answer(w, http.StatusOK, "application/json", body)
	})
	mux.HandleFunc("/api/echo", echo)
	mux.HandleFunc("/api/echo/", echo)
	mux.HandleFunc("/ws/{room}", greet)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func answer(w http.ResponseWriter, status int, mediaType, body string) {
	w.Header().Set("Content-Type", mediaType)
	w.WriteHeader(status)
	_, _ = fmt.Fprint(w, body) // the browser may have left
}

func echo(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	text, _ := json.Marshal(map[string]string{
		"method": r.Method, "host": r.Host, "target": r.RequestURI, "body": string(body),
		"type": r.Header.Get("Content-Type"), "token": r.Header.Get("X-Token"), "cookie": r.Header.Get("Cookie"),
	})
	answer(w, http.StatusOK, "application/json", string(text))
}

// greet speaks first, which a test that starts to listen after its click would miss.
func greet(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	for _, frame := range []string{`{"type": "hello", "users": 1}`, `{"type": "tick"}`, `42["mail", {"id": 7}]`} {
		err = socket.Write(r.Context(), websocket.MessageText, []byte(frame))
	}
	for err == nil {
		_, _, err = socket.Read(r.Context())
	}
	_ = socket.CloseNow()
}
