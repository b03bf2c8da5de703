package redact

import (
	"regexp"
	"strings"
)

// A form is a kind of secret that can be told from its own text.
type form struct {
	starts  string // what it may begin with
	pattern *regexp.Regexp
	name    string
}

func newForm(name, starts, pattern string) form {
	return form{starts, regexp.MustCompile("^(?:" + pattern + ")"), name}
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
			f.word(i)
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
		case c == '<':
			f.tag(i)
		case c == '-' && (i == 0 || !isAlnum(text[i-1]) && text[i-1] != '-'):
			f.privateKey(i)
			f.flag(i)
		case c == '[':
			i += f.placeholder(i)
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

func (f *finder) word(at int) {
	rest := f.text[at:]
	if len(rest) < 8 {
		return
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
	}
	if strings.HasPrefix(rest, "eyJ") {
		f.jwt(at)
	}
	if !mayStartForm[rest[0]] || len(rest) < 15 {
		return
	}
	// Few words have punctuation or a capital where these forms do, and a regular expression is slow.
	if !strings.ContainsAny(rest[2:7], "_-") && !isUpper(rest[1]) {
		return
	}
	for _, form := range formsByStart[rest[:2]] {
		if value := form.pattern.FindString(rest); value != "" && makeupOf(value).turns > 0 || isUpper(rest[0]) && value != "" {
			f.add(at, at+len(value), secret{value: value, name: form.name, spreads: true})
		}
	}
}

func (f *finder) jwt(at int) {
	value := strings.TrimRight(f.text[at:skip(f.text, at, isJWTByte)], ".")
	// One dot will do, since it may have been cut.
	if header, _, dotted := strings.Cut(value, "."); dotted && len(header) >= 10 && len(value) >= 20 {
		f.add(at, at+len(value), secret{value: value, name: "TOKEN", spreads: true})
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
