package derive

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// mostFields is how many of the values that a write sends are checked.
const mostFields = 4

// checkEntered follows what the user entered into a write: the answer must give it back if it did so in the
// recording, and else the request must carry it. These are the only values that are sure to be the same in another run.
func (r resolver) checkEntered(write *request, check *flow.ResponseCheck) {
	m := r.user
	// Another run may see a different request first, if a timer sends it or there are several alike.
	isTwin := func(other *request) bool { return other != write && other.route() == write.route() }
	if !r.Assertions.Network.ResponseShape || !write.write || write.http.Timer != "" || write.overlaps ||
		m.Action.Kind == timeline.Input || slices.ContainsFunc(m.requests, isTwin) {
		return
	}
	fresh, done := m.justEntered(), map[string]bool{"": true}
	write.eachSentField(func(path flow.FieldPath, value string) {
		isFresh := slices.Contains(fresh, value)
		if done[value] || len(done) > mostFields || !isFresh && !slices.Contains(m.typed, value) || redact.Contains(value) || r.values.ids[value] != nil {
			return
		}
		expect := flow.Expect{Op: flow.Equals, Value: flow.Text(value)}
		if echo := findField(write.body, path[len(path)-1], flow.Text(value)); echo != nil {
			check.Fields, done[value] = append(check.Fields, flow.FieldCheck{Path: echo, Expect: expect}), true
		} else if isFresh {
			check.RequestFields, done[value] = append(check.RequestFields, flow.FieldCheck{Path: slices.Clone(path), Expect: expect}), true
		}
	})
}

// eachSentField visits the strings and numbers of a JSON body, or the first value of each field of a form.
func (r *request) eachSentField(visit func(flow.FieldPath, string)) {
	eachScalar(r.sent, nil, visit)
	if r.sent != nil || !strings.Contains(r.http.RequestHeaders["content-type"], "urlencoded") {
		return
	}
	seen := map[string]bool{}
	for _, p := range parseParameters(textOf(r.http.RequestBody)) {
		if !seen[p.name] {
			seen[p.name] = true
			visit(flow.FieldPath{p.name}, p.value)
		}
	}
}

// findField returns the path of a key with this text, or nil. It does not look into lists, whose order may change.
func findField(value flow.Value, key string, text flow.Text) flow.FieldPath {
	object, _ := value.(flow.Object)
	for _, field := range object {
		if found, _ := field.Value.(flow.Text); field.Name == key && found == text {
			return flow.FieldPath{key}
		}
		if below := findField(field.Value, key, text); below != nil {
			return append(flow.FieldPath{field.Name}, below...)
		}
	}
	return nil
}

// justEntered is what was typed or chosen since the last action before this one that wrote, typing aside.
func (m *moment) justEntered() []string {
	var entered []string
	for at, left := m, recentTyping; at != nil && left > 0; at, left = at.previous, left-1 {
		if at.Action.Kind == timeline.Input {
			entered = append(entered, at.Action.Value)
		} else if at != m && at.wrote() {
			break
		}
		for _, option := range at.Action.Options {
			if !isOpaque(option.Value) { // a number may be a row's id
				entered = append(entered, option.Value)
			}
		}
		for _, dialog := range at.dialogs {
			entered = append(entered, dialog.Answer)
		}
	}
	return entered
}
