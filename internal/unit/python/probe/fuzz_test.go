package probe

import (
	"context"
	"testing"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/privacy"
	"github.com/testwright/testwright/internal/unit/remote"
)

// A parrot gives the same reply to every request. The code under test shares the probe's process, so
// a reply can be anything.
type parrot []byte

func (p parrot) Exchange(_ context.Context, _ map[string]any, results any) (*remote.Death, error) {
	reply := struct {
		Results any
		Died    *remote.Death
	}{Results: results}
	err := decode(p, &reply)
	return reply.Died, err
}

func (parrot) Interpret(*unit.Outcome) {}
func (parrot) Close() error            { return nil }

// Each request ends with an error, or with one result for each thing that was asked.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		`{"results": [{"status": "returned", "hits": [4], "result": {"k": "list", "items": [{"k": "str", "v": "private word"}]}}, {}]}`,
		`{"results": [{"terms": [{"o": "var", "s": "int", "v": "1"}], "hints": [{"kind": "swap", "to": {"k": "int"}}]}, {}]}`,
		`{"results": [{"result": {"k": "object", "v": "private word"}}, {}]}`,
		`{"results": [[0], []]}`, `{"results": [[2], []]}`, `{"results": []}`, `{"died": {"at": 0, "within": 1}}`, `{"died": {"at": 2}}`,
		`{"error": {"message": "m", "line": 3}}`,
	} {
		f.Add([]byte(seed))
	}
	cases, trials := []*unit.Case{{}, {}}, []unit.Trial{{Cases: []int{0, 1}}, {Cases: []int{1}}}
	f.Fuzz(func(t *testing.T, reply []byte) {
		s := &remote.Session{Probe: parrot(reply), Privacy: &privacy.Privacy{Secrets: []string{"private word"}, Ignored: func(string) bool { return false }}}
		runs, runErr := s.Run(t.Context(), cases, unit.RunOptions{})
		traces, traceErr := s.Trace(t.Context(), cases)
		outcomes, observeErr := s.Observe(t.Context(), cases, 0)
		killers, killErr := s.Kill(t.Context(), cases, trials, nil)
		if runErr == nil && len(runs) != 2 || traceErr == nil && len(traces) != 2 || observeErr == nil && len(outcomes) != 2 || killErr == nil && len(killers) != 2 {
			t.Fatalf("got %v, %v, %v and %v", runs, traces, outcomes, killers)
		}
		for _, list := range killers {
			for _, at := range list {
				if at < 0 || at >= len(cases) {
					t.Fatalf("case %d killed a mutant", at)
				}
			}
		}
	})
}
