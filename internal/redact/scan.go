package redact

import (
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// A form is a kind of secret that can be told from its own text.
type form struct {
	starts  string // what it may begin with
	pattern *lazyre.Regexp
	name    string
}

func newForm(name, starts, pattern string) form {
	return form{starts, lazyre.New("^(?:" + pattern + ")"), name}
}

// formsByStart is by the first two bytes.
var formsByStart = func() map[string][]form {
	byStart := map[string][]form{}
	for _, f := range []form{
		newForm("API_KEY", "sk rk", `[sr]k_(?:live|test)_\w{16,}|sk-[\w-]{32,}`),
		newForm("API_KEY", "AK AS AI", `A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{35}`),
		newForm("API_TOKEN", "gh gi gl", `gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}`),
		newForm("API_TOKEN", "xo np wh", `xox[abeprs]-[\w-]{10,}|npm_[A-Za-z0-9]{36}|whsec_\w{24,}`),
	} {
		for start := range strings.FieldsSeq(f.starts) {
			byStart[start] = append(byStart[start], f)
		}
	}
	return byStart
}()

var (
	mayStartForm = byteSet("srAgxnw")
	isTokenByte  = byteSet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.~+/=%|:")
	isJWTByte    = byteSet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.")
)

func skip(text string, at int, members *[256]bool) int {
	for at < len(text) && members[text[at]] {
		at++
	}
	return at
}

// scan finds the secrets that the text itself gives away, in one pass.
func (f *finder) scan() {
	text := f.text
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isLetter(c):
			i = f.word(i)
			for i+1 < len(text) && isAlnum(text[i+1]) {
				i++
			}
		case c == '%' && i+2 < len(text) && isDigit(text[i+1]) && isAlnum(text[i+2]), c == '\\' && i+1 < len(text) && isLetter(text[i+1]):
			// A word may start right after an escape.
			if i++; c == '%' {
				i++
			}
		case c == ':' && strings.HasPrefix(text[i:], "://"):
			f.userInfo(i)
		case c == ':' || c == '=':
			i = f.pair(i)
		case c == ',' && i > 0 && isQuote(text[i-1]):
			f.tuple(i)
		case c == '<':
			f.tag(i)
		case c == '-' && (i == 0 || !isAlnum(text[i-1]) && text[i-1] != '-'):
			if f.privateKey(i); i == 0 || !isKeyByte[text[i-1]] {
				f.flag(i)
			}
		case c == '[':
			i += f.placeholder(i)
		}
	}
}

// scanDecoded scans text in which the quotes and separators themselves are escaped.
func (f *finder) scanDecoded() {
	for _, layer := range []struct {
		sign string
		escaping
	}{{"&quot;", entities}, {"&#34;", entities}, {"%3D", percents}, {"%22", percents}, {"\x1b[", colours}} {
		if strings.Contains(f.text, layer.sign) {
			inner := finder{Redactor: f.Redactor, text: layer.decode(f.text), from: f.from}
			inner.scan()
			f.spans = append(f.spans, layer.locate(f.text, inner.spans)...)
		}
	}
}

// placeholder returns how much to skip. A page could spell one out to make a test read, say, the CI
// system's token. We never give such names, so that text is hidden like a secret.
func (f *finder) placeholder(at int) int {
	length := placeholderLength(f.text[at:])
	if length == 0 {
		return 0
	}
	if text := f.text[at : at+length]; isAmbient(text[len(placeholderStart) : length-1]) {
		f.spans = append(f.spans, span{at, at + length, secret{value: text, name: "SECRET"}})
	}
	return length - 1
}

// word looks at the start of a word, and returns the last place that needs no further look.
func (f *finder) word(at int) int {
	rest := f.text[at:]
	if len(rest) < 8 {
		return at
	}
	switch rest[:4] {
	case "Bear", "bear", "Basi":
		f.scheme(at)
	case "Fill", "Type", "Pres", "fill", "type", "pres", "send":
		f.typed(at)
	case "text":
		f.textbox(at)
	case "form":
		f.part(at)
	case "pass", "Pass", "toke", "Toke", "secr", "Secr":
		f.sentence(at)
	}
	value, name := jwtAt(rest), "TOKEN"
	if value == "" && (at == 0 || f.text[at-1] != '-') {
		value, name = formAt(rest)
	}
	f.add(at, at+len(value), secret{value: value, name: name, spreads: true})
	return at + max(0, len(value)-1)
}

func formAt(text string) (value, name string) {
	// Few words have punctuation or a capital where these forms do, and a regular expression is slow.
	if !mayStartForm[text[0]] || !strings.ContainsAny(text[2:7], "_-") && !isUpper(text[1]) {
		return "", ""
	}
	for _, form := range formsByStart[text[:2]] {
		if value := form.pattern.FindString(text); value != "" && (isUpper(value[0]) || makeupOf(value).turns > 0) {
			return value, form.name
		}
	}
	return "", ""
}

// jwtAt is content with one dot, since the token may have been cut.
func jwtAt(text string) string {
	const longestHeader = 1024
	if !strings.HasPrefix(text, "eyJ") {
		return ""
	}
	dot := strings.IndexByte(text[:min(len(text), longestHeader)], '.')
	if dot < 10 || skip(text[:dot], 0, isJWTByte) < dot {
		return ""
	}
	if value := strings.TrimRight(text[:skip(text, dot, isJWTByte)], "."); len(value) >= max(20, dot+2) {
		return value
	}
	return ""
}

// sentence finds the secret in "using token X" and "the password is X", if X is no ordinary word.
func (f *finder) sentence(at int) {
	const longest = 1024
	word, rest, _ := strings.Cut(f.text[at:min(len(f.text), at+longest)], " ")
	if !strings.EqualFold(word, "password") && !strings.EqualFold(word, "token") && !strings.EqualFold(word, "secret") {
		return
	}
	after := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(rest, "is "), "was "), `"'`)
	start := at + len(word) + 1 + len(rest) - len(after)
	value := after
	if end := strings.IndexAny(value, " \t\r\n\"'<,;\\"); end >= 0 {
		value = value[:end]
	} else if start+len(value) < len(f.text) {
		value = f.text[start:skip(f.text, start, isTokenByte)]
	}
	value = strings.TrimRight(value, ".:)")
	k, m := f.classify(word), makeupOf(value)
	isChosen := k.name == "PASSWORD" && f.from != shown && len(value) > minSpread && m.digit > 0 && m.lower > 0
	if (isChosen || isRandom(value)) && !isPath(value) && !Contains(value) && !strings.Contains(strings.TrimRight(value, "="), "=") {
		f.add(start, start+len(value), secret{value: value, name: k.name, spreads: isUnusual(value)})
	}
}

// scheme finds credentials after Bearer or Basic, where no header's name precedes them.
func (f *finder) scheme(at int) {
	name, _, _ := strings.Cut(f.text[at:at+len("Bearer ")], " ")
	if !strings.EqualFold(name, "Bearer") && name != "Basic" {
		return
	}
	start := at + len(name) + 1
	value := strings.TrimRight(f.text[start:skip(f.text, start, isTokenByte)], ".:")
	if _, isBasic := basicPassword(value); isBasic || name != "Basic" && isTokenLike(value) {
		f.credentials(at, start+len(value))
	}
}

// userInfo finds the password in scheme://user:password@host. at is the place of "://".
func (f *finder) userInfo(at int) {
	start := at + len("://")
	authority := f.text[start:]
	if end := strings.IndexAny(authority, "/?# \t\r\n\"<>\\"); end >= 0 {
		authority = authority[:end]
	}
	end := strings.LastIndexByte(authority, '@')
	if end < 0 {
		return
	}
	user, encoded, hasPassword := strings.Cut(authority[:end], ":")
	switch value := percents.decode(encoded); {
	case placeholderLength(authority) > 0:
	case hasPassword && !isMask(value):
		f.add(start+len(user)+1, start+end, secret{value, "PASSWORD", isUnusual(value), true})
	case isRandom(user):
		f.add(start, start+len(user), secret{value: user, name: "TOKEN", spreads: true})
	}
}

func (f *finder) privateKey(at int) {
	const begin, label = "-----BEGIN ", "PRIVATE KEY-----"
	rest := f.text[at:]
	if !strings.HasPrefix(rest, begin) || !strings.Contains(rest[:min(len(rest), 50)], label) {
		return
	}
	end := len(rest)
	body := strings.Index(rest, label) + len(label)
	if i := strings.Index(rest[body:], label); i >= 0 {
		end = body + i + len(label)
	}
	f.add(at, at+end, secret{value: rest[:end], name: "PRIVATE_KEY", spreads: true})
}
