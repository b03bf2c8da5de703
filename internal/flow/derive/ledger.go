package derive

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// A source is a place where the application gave out an id or a secret.
type source struct {
	at    time.Time
	nouns []string // what the id is of: card, for the answer to POST /api/cards
	// Of request and arrival one is set, or neither if it came in a frame, from which nothing can be captured.
	request *request
	arrival *moment      // the action that led to an address with the id in it
	capture flow.Capture // without its variable and its request
	// The variables that hold it, for browser steps and for calls. Each is made when it is first needed.
	inBrowser, inCalls string
}

// A ledger knows the values that will differ in another run, and where each came from.
type ledger struct {
	ids       map[string][]*source // the first source for each noun, in order of time
	secrets   map[string][]*source // by name, in order of time
	supplied  map[string]bool      // the secrets that the user entered
	variables map[variableName]int // how often each was asked for
	// wary takes any long number for an id, and any recent date for one that moves. A check loses little by that, but an action's locator may lose its element.
	wary bool
}

type variableName struct {
	name    string
	inCalls bool
}

// idLimit bounds the sources of one value. Small numbers are ids of many things.
const idLimit = 16

func newLedger(requests []*request, frames []*frame, moments []*moment) *ledger {
	l := &ledger{ids: map[string][]*source{}, secrets: map[string][]*source{}, supplied: map[string]bool{}, variables: map[variableName]int{}}
	for _, r := range requests {
		if r.leftOut == "" {
			l.learnResponse(r)
		}
	}
	for _, f := range frames {
		if f.Type == timeline.FrameReceived {
			l.learnJSON(f.body, source{at: f.Time}, nil)
		}
	}
	for _, m := range moments {
		l.learnAction(m)
	}
	return l
}

func (l *ledger) learnResponse(r *request) {
	from := source{at: r.End(), request: r}
	l.learnJSON(r.body, from, append(lastNouns(r.path), words(r.operation)...))
	for _, name := range slices.Sorted(maps.Keys(r.http.ResponseHeaders)) {
		switch value := r.http.ResponseHeaders[name]; name {
		case "set-cookie":
			l.learnCookies(value, from)
		case "location":
			l.learnPath(parseAddress(value).path, from, flow.Capture{From: flow.FromHeader, Key: name})
			fallthrough
		default:
			l.learnSecrets(value, from, flow.Capture{From: flow.FromHeader, Key: name})
		}
	}
	if r.body == nil {
		l.learnSecrets(textOf(r.http.ResponseBody), from, flow.Capture{From: flow.FromBody})
	}
}

func (l *ledger) learnJSON(body flow.Value, from source, subject []string) {
	eachScalar(body, make(flow.FieldPath, 0, 8), func(path flow.FieldPath, value string) {
		switch {
		case redact.Contains(value):
			l.learnSecrets(value, from, flow.Capture{From: flow.FromField, Field: slices.Clone(path)})
		case value != "" && len(value) <= 128 && (isIDKey(path[len(path)-1]) || len(value) == uuidLength && startsWithUUID(value)):
			if nouns := nounsAt(path, subject); l.isNew(value, nouns, from.at) {
				from.nouns, from.capture = nouns, flow.Capture{From: flow.FromField, Field: slices.Clone(path)}
				l.addID(value, from)
			}
		}
	})
}

// isIDKey knows id, _id, pk, uuid, cardId and card_id.
func isIDKey(key string) bool {
	switch key {
	case "id", "ID", "Id", "pk", "uid", "uuid", "guid", "slug":
		return true
	}
	return hasSuffix(key, []string{"Id", "ID", "_id", "-id", "Uuid", "_uuid"})
}

// nounsAt says what the value at a path is the id of: by its own key, else by the keys around it, else by the request.
func nounsAt(path flow.FieldPath, subject []string) []string {
	for _, key := range slices.Backward(path) {
		if nouns := meaningful(words(key)); len(nouns) > 0 && !slices.Contains(envelopeKeys, key) {
			return nouns
		}
	}
	return subject
}

// lastNouns are the words of the last part of a path that is not an id.
func lastNouns(path string) []string {
	for _, segment := range slices.Backward(strings.Split(path, "/")) {
		if nouns := meaningful(words(segment)); len(nouns) > 0 && !isOpaque(segment) {
			return nouns
		}
	}
	return nil
}

var idleWords = strings.Fields("id pk uid uuid guid slug api graphql json get create add new update edit delete input variable")

func meaningful(nouns []string) []string {
	return slices.DeleteFunc(nouns, func(word string) bool { return len(word) < 2 || slices.Contains(idleWords, word) })
}

func agree(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return slices.Contains(b, word) })
}

// isDistinct reports whether an id is too long to be equal to something else by chance.
func isDistinct(id string) bool {
	return len(id) >= 4 && hasDigit(id) || len(id) >= 8 && strings.ToLower(id[1:]) != id[1:]
}

func (l *ledger) isNew(id string, nouns []string, at time.Time) bool {
	known := l.ids[id]
	return len(known) < idLimit && !slices.ContainsFunc(known, func(s *source) bool {
		return !s.at.After(at) && (s.request != nil || s.arrival != nil) && (isDistinct(id) || agree(s.nouns, nouns))
	})
}

func (l *ledger) addID(id string, s source) { l.ids[id] = append(l.ids[id], &s) }

// learnPath takes the ids in an address that the application chose.
func (l *ledger) learnPath(path string, from source, capture flow.Capture) {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if i == 0 || !isOpaque(segment) || redact.Contains(segment) {
			continue
		}
		if from.nouns = lastNouns(strings.Join(segments[:i], "/")); l.isNew(segment, from.nouns, from.at) {
			capture.Pattern = regexp.QuoteMeta(strings.TrimSuffix("/"+segments[i-1], "/")) + `/([^/?#]+)`
			if i == 1 {
				capture.Pattern = `^(?:\w+://[^/]+)?/([^/?#]+)`
			}
			from.capture = capture
			l.addID(segment, from)
		}
	}
}

func (l *ledger) learnCookies(header string, from source) {
	for line := range strings.SplitSeq(header, "\n") {
		pair, _, _ := strings.Cut(line, ";")
		name, value, _ := strings.Cut(pair, "=")
		l.learnSecrets(value, from, flow.Capture{From: flow.FromCookie, Key: strings.TrimSpace(name)})
	}
}

func (l *ledger) learnSecrets(text string, from source, capture flow.Capture) {
	if !redact.Contains(text) {
		return
	}
	parts := redact.Split(text)
	for i, part := range parts {
		if !part.Secret {
			continue
		}
		s := from
		s.capture = capture
		if len(parts) > 1 {
			s.capture.Pattern = patternAround(parts, i)
		}
		l.secrets[part.Text] = append(l.secrets[part.Text], &s)
	}
}

// patternAround finds a secret again by what stands just before it, and by the character that ends it.
func patternAround(parts []redact.Part, i int) string {
	const context = 48
	before, value := "^", `(.+)`
	if i > 0 {
		text := parts[i-1].Text
		text = strings.ToValidUTF8(text[max(0, len(text)-context):], "")
		text = text[strings.LastIndexAny(text[:len(text)-1], "<\n?&/")+1:]
		if name := strings.LastIndex(text, "name="); name >= 0 {
			text = text[name:]
		}
		before = regexp.QuoteMeta(strings.TrimLeft(text, " \t"))
	}
	if i+1 < len(parts) {
		value = `([^\s"'<>&;#]+)`
	}
	return before + value
}

func (l *ledger) learnAction(m *moment) {
	entered := m.Action.Value
	for _, dialog := range m.dialogs {
		entered += " " + dialog.Answer
	}
	for _, part := range redact.Split(entered) {
		if known := l.secrets[part.Text]; part.Secret && (len(known) == 0 || known[0].at.After(m.Time)) {
			l.supplied[part.Text] = true
		}
	}
	if arrived, ok := m.arrivals[m.Tab]; ok && m.Action.Kind != timeline.Navigate {
		a, from := parseAddress(arrived), source{at: m.Time.Add(time.Nanosecond), arrival: m}
		if m.next != nil {
			from.at = m.next.Time.Add(-time.Nanosecond)
		}
		l.learnPath(a.path, from, flow.Capture{From: flow.FromURL})
		l.learnPath(a.fragment, from, flow.Capture{From: flow.FromURL})
	}
}

// idSource returns where an id of one of the nouns was first seen, or nil if it is not known to be one.
func (l *ledger) idSource(id string, nouns []string) *source {
	var first *source
	for _, s := range l.ids[id] {
		if (isDistinct(id) || agree(s.nouns, nouns)) && (first == nil || s.precedes(first)) {
			first = s
		}
	}
	return first
}

// precedes prefers a source that can be captured, since a frame often outruns the answer to the write.
func (s *source) precedes(other *source) bool {
	if (s.moment() == nil) != (other.moment() == nil) {
		return s.moment() != nil
	}
	return s.at.Before(other.at)
}

// moment is the action whose step can capture the value, or nil.
func (s *source) moment() *moment {
	if s.request != nil {
		return s.request.moment
	}
	return s.arrival
}

// varies reports whether another run will have another id here. Numbered rows that were there before
// the recording will be there again.
func (s *source) varies(id string) bool {
	switch m := s.moment(); {
	case !isNumber(id) && (isDistinct(id) || isOpaque(id)), isRandom(id):
		return true
	case m == nil:
		return false
	case s.request == nil:
		return m.wrote() || m.previous != nil && m.previous.wrote()
	default:
		// A write's own answer has it, or a list that is read again after a write.
		return s.request.write || s.request.again && slices.ContainsFunc(m.requests, func(r *request) bool { return r.write && r.Time.Before(s.request.Time) })
	}
}

// secretSource returns the first place before a time at which the server gave out a secret, or nil.
// usable narrows the places.
func (l *ledger) secretSource(name string, before time.Time, usable func(*source) bool) *source {
	if l.supplied[name] {
		return nil
	}
	for _, s := range l.secrets[name] {
		if s.at.After(before.Add(prompt)) {
			break
		}
		if usable(s) {
			return s
		}
	}
	return nil
}

// variable returns an unused name, such as cardId or cardId_2.
func (l *ledger) variable(parts []string, inCalls bool) string {
	var name string
	for _, part := range parts {
		if part = strings.Join(strings.FieldsFunc(strings.ToLower(part), isSeparator), ""); name != "" && part != "" {
			part = strings.ToUpper(part[:1]) + part[1:]
		}
		name += part
	}
	key := variableName{name, inCalls}
	if l.variables[key]++; l.variables[key] > 1 {
		return fmt.Sprint(name, "_", l.variables[key])
	}
	return name
}

// pathPattern puts {id} for each part of a path that names one thing among many.
func (l *ledger) pathPattern(raw string) string {
	segments := strings.Split(raw, "/")
	for i, segment := range segments {
		stem := stemOf(segment)
		decoded := unescape(stem, url.PathUnescape)
		if isOpaque(decoded) || l.ids[decoded] != nil && l.idSource(decoded, lastNouns(strings.Join(segments[:i], "/"))) != nil {
			segments[i] = "{id}" + segment[len(stem):]
		}
	}
	return strings.Join(segments, "/")
}

// stemOf drops an extension such as .json from a part of a path.
func stemOf(segment string) string {
	if extension := path.Ext(segment); len(extension) > 1 && len(extension) <= 5 && !hasDigit(extension) {
		return strings.TrimSuffix(segment, extension)
	}
	return segment
}
