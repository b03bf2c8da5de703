package apitest

import (
	"cmp"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	wildcard       = lazyre.New(`\{[^{}/]*\}`)
	namedOperation = lazyre.New(`(?:^|\})\s*(?:query|mutation|subscription)\s+(\w+)`)
	firstField     = lazyre.New(`\{\s*(?:\w+\s*:\s*)?(\w+)`)
)

func describeMatch(m *flow.RequestMatch) string {
	if m == nil {
		return "the latest request"
	}
	return jstest.OneLine(strings.ToUpper(m.Method) + " " + string(m.Path) + " " + m.Operation)
}

// matching picks requests by their text. A value that is known only at run time matches itself and wildcards.
func (p *planner) matching(m *flow.RequestMatch, among []*Exchange) []*Exchange {
	b := p.values.binding()
	pieces := wildcard.Split(spelled(b.path(m.Path)), -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(encodeUnsafe(piece))
	}
	pattern := regexp.MustCompile("^" + strings.Join(pieces, "[^/]+") + "$")
	query := b.pairs(m.Query)
	return slices.DeleteFunc(slices.Clone(among), func(e *Exchange) bool {
		r := e.Request
		path, _, _ := strings.Cut(encodeUnsafe(spelled(r.URL.Path)), "?")
		fits := (m.Method == "" || strings.EqualFold(m.Method, r.Method)) &&
			(m.Path == "" || pattern.MatchString(path) || pattern.MatchString(p.originPath(r.URL.Origin)+path)) &&
			(m.Operation == "" || m.Operation == operationOf(r)) && hasParameters(queryOf(r), query)
		return !fits
	})
}

// spelled writes each reference as a word that nothing else is, and that needs no escape.
func spelled(t flow.Text) string {
	return t.Expand(func(ref flow.Part) string { return "~ref" + hex.EncodeToString([]byte(ref.Text)) + "~" })
}

func (p *planner) originPath(index int) string {
	if parsed, err := url.Parse(jstest.OriginOf(p.flow, index).URL); err == nil {
		return parsed.EscapedPath()
	}
	return ""
}

func hasParameters(query, wanted []flow.Pair) bool {
	return !slices.ContainsFunc(wanted, func(w flow.Pair) bool {
		isWildcard := w.Value != "" && wildcard.FindString(string(w.Value)) == string(w.Value)
		return !slices.ContainsFunc(query, func(q flow.Pair) bool { return q.Name == w.Name && (isWildcard || q.Value == w.Value) })
	})
}

func queryOf(r *flow.Request) []flow.Pair {
	decode := func(s string) string {
		if decoded, err := url.QueryUnescape(s); err == nil {
			return strings.ToValidUTF8(decoded, "\ufffd")
		}
		return s
	}
	var pairs []flow.Pair
	_, query, _ := strings.Cut(string(r.URL.Path), "?")
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		name, value, _ := strings.Cut(parameter, "=")
		pairs = append(pairs, flow.Pair{Name: decode(name), Value: flow.Text(value).MapLiterals(decode)})
	}
	return pairs
}

// sentValue says where a request has a field: in its query, or else in its form or its JSON.
func sentValue(r *flow.Request, path flow.FieldPath) (in flow.Value, at flow.FieldPath) {
	for _, pair := range slices.Concat(queryOf(r), r.Form) {
		if pair.Name == strings.Join(path, ".") {
			return pair.Value, nil
		}
	}
	if r.JSON == nil {
		return nil, path
	}
	return *r.JSON, path
}

func operationOf(r *flow.Request) string {
	field := func(name string) string {
		value, rest := sentValue(r, flow.FieldPath{name})
		if object, ok := value.(flow.Object); ok && rest != nil {
			value, _ = fieldOf(object, name)
		}
		text, _ := value.(flow.Text)
		return string(text)
	}
	inQuery := func(pattern *lazyre.Regexp) string {
		if m := pattern.FindStringSubmatch(field("query")); m != nil {
			return m[1]
		}
		return ""
	}
	return cmp.Or(field("operationName"), inQuery(namedOperation), inQuery(firstField))
}

func fieldOf(object flow.Object, name string) (flow.Value, bool) {
	for _, field := range object {
		if field.Name == name {
			return field.Value, true
		}
	}
	return nil, false
}
