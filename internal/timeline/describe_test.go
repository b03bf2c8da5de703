package timeline

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestSummaryAndFault(t *testing.T) {
	for event, want := range map[string]string{
		`{"type":"network:request","method":"GET","url":"/a","status":404}`:                                                      "! GET /a → 404",
		`{"type":"network:request","method":"GET","url":"/a","error":"net::ERR_ABORTED"}`:                                        "GET /a → net::ERR_ABORTED",
		`{"type":"network:request","method":"GET","url":"/a"}`:                                                                   "GET /a → no answer",
		`{"type":"console","level":"ERROR","source":"network","message":"\nFailed\nmore"}`:                                       "ERROR Failed",
		`{"type":"backend:log","level":"INFO","message":"12345678 rows"}`:                                                        "INFO 12345678 rows",
		`{"type":"backend:log","level":"WARN","trace_id":"ab","message":"[2026-01-02 03:04:05,678] warn: slow trace_id=ab x=1"}`: "WARN slow x=1",
		`{"type":"backend:log","level":"ERROR","message":"failed","stack_trace":"Traceback:\n  File\nKeyError: 1\n"}`:            "! ERROR failed | KeyError: 1",
		`{"type":"user:input","action":{"value":"a","target":{"locators":[{"by":"role","value":"textbox","name":"Title"}]}}}`:    `textbox "Title" ← "a"`,
		`{"type":"page:changed","changes":[{"kind":"appeared","text":"Saved"},{"kind":"count","count":2}]}`:                      `appeared "Saved", count an element = 2`,
		`{"type":"websocket:sent","payload":{"size":3,"binary":true}}`:                                                           "3 bytes",
		`{"type":"page:error","message":"x` + strings.Repeat("é", 200) + `"}`:                                                    "! x" + strings.Repeat("é", 119) + "…",
	} {
		var e Event
		if err := json.Unmarshal([]byte(event), &e); err != nil {
			t.Fatal(err)
		}
		if got := map[bool]string{true: "! "}[e.IsFault()] + e.Summary(); got != want {
			t.Errorf("%s\n got %s\nwant %s", event, got, want)
		}
	}
}
