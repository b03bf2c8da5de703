package redact

import (
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

// keyed marks what is secret in the value of a key. The value stands, perhaps encoded, from start to end.
func (f *finder) keyed(k key, start, end int, value string) {
	switch k.kind {
	case authorization:
		f.credentials(start, end)
	case cookie, setCookie:
		f.cookies(start, end, k.kind == setCookie)
	default:
		if scheme, _, ok := strings.Cut(value, " "); ok && k.kind != password && schemes[strings.ToLower(scheme)] {
			f.credentials(start, end)
		} else if s, ok := f.judge(k, value, f.from); ok {
			f.add(start, end, s)
		}
	}
}

var schemes = set("bearer basic token digest negotiate ntlm jwt apikey api-key oauth dpop hawk bot key aws4-hmac-sha256")

// credentials keeps the scheme of an Authorization header.
func (f *finder) credentials(start, end int) {
	value := strings.TrimRight(f.text[start:end], " ")
	scheme, rest, _ := strings.Cut(value, " ")
	switch rest = strings.TrimLeft(rest, " "); {
	case schemes[strings.ToLower(scheme)], rest != "" && f.from == sent && makeupOf(scheme).digit == 0:
		start, value = start+len(value)-len(rest), rest
	case f.from != sent:
		// Without a scheme it may be a sentence, as in "authorization: denied for this user".
		if value = scheme; !isTokenLike(value) {
			return
		}
	}
	if f.from != sent && !strings.Contains(value, "=\"") {
		value, _, _ = strings.Cut(value, " ")
		value = strings.TrimRight(value, ")}")
	}
	if isNonValue(value) || f.from != sent && complaints[value] {
		return
	}
	s := secret{value: value, name: "TOKEN", spreads: isTokenLike(value)}
	if inner, ok := basicPassword(value); ok && strings.EqualFold(scheme, "Basic") {
		s.name = "BASIC_AUTH"
		if isUnusual(inner) {
			f.vault.name(secret{inner, "PASSWORD", true, true})
		}
	}
	f.add(start, start+len(value), s)
}

func basicPassword(encoded string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	_, inner, ok := strings.Cut(string(decoded), ":")
	return inner, ok && err == nil && utf8.Valid(decoded) && !strings.ContainsFunc(string(decoded), unicode.IsControl)
}

var cookieAttributes = set("path domain expires max-age samesite priority version comment")

// cookies keeps names and attributes. Several Set-Cookie headers may be joined by newlines or commas.
func (f *finder) cookies(start, end int, hasAttributes bool) {
	if text := f.text[start:end]; !strings.Contains(text, "=") {
		if f.from == sent && text != "" || isTokenLike(text) {
			f.add(start, end, secret{value: text, name: "COOKIE", spreads: isRandom(text)})
		}
		return
	}
	for at, stop := start, 0; at < end; at = stop + 1 {
		stop = at + cookieLength(f.text[at:end], hasAttributes)
		name, value, named := strings.Cut(f.text[at:stop], "=")
		if !named && !hasAttributes {
			name, value = "", name
		}
		name = strings.TrimSpace(name)
		if inner := strings.Trim(value, " \"\r\\"); inner != "" && (!hasAttributes || !cookieAttributes[strings.ToLower(name)]) {
			first := stop - len(value) + strings.Index(value, inner)
			f.add(first, first+len(inner), f.cookie(name, percents.decode(inner)))
		}
	}
}

var nextCookie = lazyre.New(`, ?[\w.$-]+=[^=]`)

func cookieLength(text string, hasAttributes bool) int {
	if end := strings.IndexAny(text, ";\n"); end >= 0 {
		text = text[:end]
	}
	if hasAttributes && strings.Contains(text, ",") {
		if next := nextCookie.FindStringIndex(text); next != nil {
			return next[0]
		}
	}
	return len(text)
}

func (f *finder) cookie(name, value string) secret {
	k := f.classify(name)
	s := secret{value: value, name: k.name, spreads: isRandom(value) || k.kind >= doubtful && isTokenLike(value)}
	if !k.kind.isCertain() {
		s.name = variableName(strings.TrimSuffix(strings.ToUpper(name), "COOKIE") + "_COOKIE")
		if !s.spreads && !isTokenLike(value) {
			// user=admin must neither share the name of the password "admin", nor give that away.
			s.value = "\x00" + value
		}
	}
	return s
}

func (r *Redactor) headers(headers map[string]string, from origin) map[string]string {
	if len(headers) == 0 {
		return headers
	}
	redacted := make(map[string]string, len(headers))
	// In order, so that the same input gets the same names.
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		value := headers[name]
		switch k := r.classify(name); {
		case name == "location" || name == "referer" || name == ":path":
			value = r.url(value)
		case k.kind >= token:
			value = r.field(k, value, sent, false)
		default:
			value = r.field(k, value, from, false)
		}
		redacted[name] = value
	}
	return redacted
}

func (r *Redactor) url(address string) string {
	at := strings.IndexAny(address, "?#")
	if at < 0 {
		return r.text(address, sent)
	}
	query, fragment, hasFragment := strings.Cut(address[at:], "#")
	if query != "" {
		query = "?" + r.form(query[1:], false)
	}
	if route, inner, routed := strings.Cut(fragment, "?"); routed {
		query += "#" + route + "?" + r.form(inner, false)
	} else if hasFragment {
		query += "#" + r.form(fragment, false)
	}
	return r.known(r.text(address[:at], sent)+query, false)
}

// known replaces what needs no key: remembered secrets, and the user's patterns.
func (r *Redactor) known(text string, cut bool) string {
	f := finder{Redactor: r, text: text, spans: r.vault.find(text, cut)}
	f.userPatterns()
	return f.replace()
}

// form redacts a query or an encoded form, and leaves the spelling of the rest as it is.
func (r *Redactor) form(text string, cut bool) string {
	fields := strings.Split(text, "&")
	for i, field := range fields {
		name, encoded, ok := strings.Cut(field, "=")
		if !ok {
			fields[i] = r.text(field, sent)
			continue
		}
		k := r.classify(formValues.decode(name))
		if k.kind == parameter {
			k.kind = doubtful
		}
		value := formValues.decode(encoded)
		if literal := percents.decode(encoded); r.vault.has(literal) {
			value = literal // its plus signs were not spaces
		}
		if redacted := r.field(k, value, sent, cut && i == len(fields)-1); redacted != value {
			fields[i] = name + "=" + encodeAround(redacted)
		}
	}
	return strings.Join(fields, "&")
}

func encodeAround(redacted string) string {
	var out strings.Builder
	for _, part := range Split(redacted) {
		if part.Secret {
			out.WriteString(Placeholder(part.Text))
		} else {
			out.WriteString(url.QueryEscape(part.Text))
		}
	}
	return out.String()
}

func (r *Redactor) body(b *timeline.Body, from origin) *timeline.Body {
	if b == nil {
		return nil
	}
	redacted := *b
	redacted.MediaType = r.known(b.MediaType, false)
	switch media := strings.ToLower(b.MediaType); {
	case strings.Contains(media, "x-www-form-urlencoded") && !looksLikeJSON(b.Text):
		redacted.Text = r.known(r.form(b.Text, b.Truncated), b.Truncated)
	case from != sent && (strings.Contains(media, "html") || strings.Contains(media, "script") || strings.Contains(media, "css")):
		redacted.Text = r.content(b.Text, shown, b.Truncated)
	default:
		redacted.Text = r.content(b.Text, from, b.Truncated)
	}
	return &redacted
}

func (r *Redactor) http(h *timeline.HTTP) *timeline.HTTP {
	if h == nil {
		return nil
	}
	redacted := *h
	redacted.Initiator = r.text(h.Initiator, received)
	redacted.RequestHeaders, redacted.RequestBody = r.headers(h.RequestHeaders, sent), r.body(h.RequestBody, sent)
	redacted.ResponseHeaders, redacted.ResponseBody = r.headers(h.ResponseHeaders, received), r.body(h.ResponseBody, received)
	return &redacted
}

// part finds the value of a secret field in a multipart body.
func (f *finder) part(at int) {
	rest, ok := strings.CutPrefix(f.text[at:], "form-data; name=")
	if !ok {
		return
	}
	name := strings.TrimPrefix(rest, `"`)
	k := f.classify(name[:max(0, strings.IndexAny(name, "\";\r\n"))])
	if k.kind == plain {
		return
	}
	newline := "\n"
	if line, _, _ := strings.Cut(rest, "\n"); strings.HasSuffix(line, "\r") {
		newline = "\r\n"
	}
	if _, content, ok := strings.Cut(rest, newline+newline); ok {
		value, _, _ := strings.Cut(content, newline+"--")
		start := len(f.text) - len(content)
		f.keyed(k, start, start+len(value), value)
	}
}
