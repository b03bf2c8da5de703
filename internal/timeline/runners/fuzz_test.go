package runners

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/timeline"
)

// Whatever the adapters wrote, what comes of it can be stored.
func FuzzRecords(f *testing.F) {
	f.Add(`{"kind":"start","id":"a","at":1000,"attempt":{"test_name":"x","file_path":"a.ts"}}
{"kind":"event","id":"a","at":1001,"event":{"type":"assertion:failed","message":"Expected: 1\nReceived: 2"}}
{"kind":"span","id":"a","at":1002,"event":{"id":"s","url":"/"}}
{"kind":"end","id":"a","at":1010,"status":"failed","body_start":1001,"body_end":1008,"failure":{"message":"m","stack_trace":"at f (a.ts:3:1)"}}
{"kind":"teardown","id":"a","at":1020,"body_end":1015}
{"kind":"start","id":"b","at":1030,"attempt":{}}`)
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		sink := &storable{t: t}
		c := newCollector(root, sink)
		for line := range strings.Lines(text) {
			var next record
			if json.Unmarshal([]byte(line), &next) == nil {
				c.take(&next)
			} else {
				c.endRound()
			}
		}
		c.finish()
	})
}

type storable struct {
	kept
	t *testing.T
}

func (s *storable) check(value any) {
	if _, err := json.Marshal(value); err != nil {
		s.t.Fatal(err)
	}
}

func (s *storable) Attempt(a timeline.Attempt)                  { s.check(a) }
func (s *storable) Add(_ string, e timeline.Event)              { s.check(e) }
func (s *storable) RedactEvent(e timeline.Event) timeline.Event { return e }
