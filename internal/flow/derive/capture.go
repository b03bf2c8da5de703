package derive

import (
	"net/url"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
)

// A resolver spells the values that differ from run to run: as a variable that an earlier step captures,
// or as an environment variable. It serves either one browser step or one call.
type resolver struct {
	*deriver
	user *moment
	call *request // nil in a browser step
	// checking is set for what a check looks at. A wildcard will do there, so nothing is captured for it.
	checking bool
}

func (r resolver) phrase(text string) phrase {
	if r.checking {
		return r.values.forChecks().phrase(text, r.user)
	}
	return r.values.phrase(text, r.user)
}

// reaches reports whether a step before this one can capture from the source.
func (r resolver) reaches(s *source) bool {
	if r.call != nil {
		return s.request != nil && s.request != r.call && s.request.call != nil
	}
	m := s.moment()
	return m != nil && m != r.user && m.step != nil && (s.request == nil || !s.request.redirected || s.capture.From != flow.FromBody)
}

// reference has the source's step capture it, once.
func (r resolver) reference(s *source, name []string) flow.Text {
	variable, step, capture := &s.inBrowser, s.moment().step, s.capture
	if r.call != nil {
		variable, step = &s.inCalls, s.request.call
	} else if s.request != nil && capture.From != flow.FromCookie {
		capture.Response, capture.Earlier = r.match(s.request), s.request.overlaps
	}
	if *variable == "" {
		*variable = r.values.variable(name, r.call != nil)
		capture.Variable = *variable
		step.Captures = append(step.Captures, capture)
	}
	return flow.Ref(flow.Var, *variable)
}

func (r resolver) captured(s *source) (flow.Text, bool) {
	if s == nil || !r.reaches(s) {
		return "", false
	}
	name := slices.DeleteFunc(slices.Clone(s.nouns), func(noun string) bool { return strings.ContainsFunc(noun, isSeparator) })
	if len(name) == 0 {
		name = []string{"item"}
	}
	return r.reference(s, append(name[max(0, len(name)-2):], "id")), true
}

// id spells a value that may be the id of one of the nouns.
func (r resolver) id(value string, nouns []string) (flow.Text, bool) {
	if s := r.values.idSource(value, nouns); s != nil && s.varies(value) {
		return r.captured(s)
	}
	return "", false
}

func (r resolver) secret(name string) flow.Text {
	before := r.user.Time
	if r.call != nil {
		before = r.call.Time
	}
	if s := r.values.secretSource(name, before, r.reaches); s != nil {
		return r.reference(s, strings.Split(name, "_"))
	}
	return flow.Ref(flow.Env, name)
}

// text spells what was typed or sent. If it is one id as a whole, that is captured.
func (r resolver) text(value string, nouns []string) flow.Text {
	if ref, ok := r.id(value, nouns); ok {
		return ref
	}
	var text flow.Text
	for _, part := range redact.Split(strings.ToValidUTF8(value, "\ufffd")) {
		if part.Secret {
			text += r.secret(part.Text)
		} else {
			text += flow.Text(part.Text)
		}
	}
	return text
}

// canSpell reports whether all that varies in a phrase can be a reference.
func (r resolver) canSpell(p phrase) bool {
	return !slices.ContainsFunc(p, func(part piece) bool {
		isKnown := r.values.supplied[part.secret] || part.source != nil && r.reaches(part.source)
		return part.wildcard != "" && (r.checking || !isKnown)
	})
}

// exactly spells a phrase for which canSpell holds.
func (r resolver) exactly(p phrase) flow.Text {
	var text flow.Text
	for _, part := range p {
		switch {
		case part.secret != "":
			text += r.secret(part.secret)
		case part.source != nil:
			ref, _ := r.captured(part.source)
			text += ref
		default:
			text += flow.Text(part.text)
		}
	}
	return text
}

// url spells an address to open or to call.
func (r resolver) url(a address) flow.URL {
	path := r.path(a.path)
	if a.query != "" {
		separator := "?"
		for part := range strings.SplitSeq(a.query, "&") {
			name, value, hasValue := strings.Cut(part, "=")
			path, separator = path+flow.Text(separator)+r.text(name, nil), "&"
			if hasValue {
				path += "=" + r.encoded(value, keyNouns(name, lastNouns(a.path)), url.QueryUnescape)
			}
		}
	}
	if a.fragment != "" {
		path += "#" + r.path(a.fragment)
	}
	return flow.URL{Origin: r.origin(a), Path: path}
}

func (r resolver) path(raw string) flow.Text {
	var path flow.Text
	segments := strings.Split(raw, "/")
	for i, segment := range segments {
		if i > 0 {
			path += "/"
		}
		stem := stemOf(segment)
		path += r.encoded(stem, lastNouns(strings.Join(segments[:i], "/")), url.PathUnescape) + r.text(segment[len(stem):], nil)
	}
	return path
}

// encoded spells a part of an address. A literal keeps its encoding.
func (r resolver) encoded(raw string, nouns []string, decode func(string) (string, error)) flow.Text {
	if ref, ok := r.id(unescape(raw, decode), nouns); ok {
		return ref
	}
	return r.text(raw, nouns)
}

// keyNouns says what a parameter or a field may be the id of. A bare id is of what the request is about.
func keyNouns(key string, subject []string) []string {
	if nouns := meaningful(words(key)); len(nouns) > 0 || !isIDKey(strings.TrimSuffix(key, "s")) {
		return nouns
	}
	return subject
}

// origin returns the index of an address's server, and adds it if it is new.
func (d *deriver) origin(a address) int {
	if i := slices.IndexFunc(d.flow.Origins, func(o flow.Origin) bool { return o.URL == a.origin }); i >= 0 {
		return i
	}
	origin := flow.Origin{Variable: "BASE_URL", URL: a.origin}
	if len(d.flow.Origins) > 0 {
		origin.Name = strings.Join(strings.FieldsFunc(a.host(), isSeparator), "_")
		if origin.Name == "" || isDigit(origin.Name[0]) {
			origin.Name = strings.TrimSuffix("host_"+origin.Name, "_")
		}
		for slices.ContainsFunc(d.flow.Origins, func(o flow.Origin) bool { return o.Name == origin.Name }) {
			origin.Name += "_2"
		}
		origin.Variable = strings.ToUpper(origin.Name) + "_URL"
	}
	d.flow.Origins = append(d.flow.Origins, origin)
	return len(d.flow.Origins) - 1
}
