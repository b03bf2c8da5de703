package redact

import "strings"

var (
	isKeyByte = byteSet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.[]%")
	isBlank   = byteSet(" \t")
)

func isQuote(c byte) bool { return c == '"' || c == '\'' || c == '`' }

// A pair is a key and its separator in free text: key=, key:, "key":, 'key' =>, \"key\":.
type pair struct {
	key
	before byte // what precedes the key
	quoted bool // the key is
	colon  bool
	joined bool // the key has several words, so it is no word of a sentence
	spaced bool // a blank follows the separator
	value  int  // where the value starts
}

func (p pair) inQuery() bool {
	return !p.colon && !p.spaced && (p.before == '?' || p.before == '&' || p.before == '#')
}

// pair looks at the separator at this place, and returns the last place that needs no further look.
func (f *finder) pair(at int) int {
	p, ok := f.readPair(at)
	if !ok {
		return at
	}
	found := len(f.spans)
	if start, end, ok := f.quotedAt(p.value); ok {
		value := backslashes.decode(f.text[start:end])
		if f.text[p.value] == '\\' {
			value = backslashes.decode(value)
		}
		f.keyed(p.key, start, end, value)
	} else {
		f.bare(p)
	}
	if len(f.spans) > found {
		return max(at, f.spans[len(f.spans)-1].end-1)
	}
	return at
}

func (f *finder) readPair(at int) (p pair, ok bool) {
	text, end := f.text, at
	for end > 0 && text[end-1] == ' ' {
		end--
	}
	if end > 1 && text[end-1] == ']' && isQuote(text[end-2]) {
		end-- // headers['token'] = ...
	}
	for ; end > 0 && (isQuote(text[end-1]) || p.quoted && text[end-1] == '\\'); end-- {
		p.quoted = true
	}
	start := end
	for start > 0 && end-start < maxKey && isKeyByte[text[start-1]] {
		start--
	}
	if end-start < 2 || isDigit(text[start]) && isDigit(text[end-1]) || strings.HasSuffix(text[:start], placeholderStart) {
		return p, false
	}
	if p.key = f.classify(percents.decode(text[start:end])); p.kind == parameter && start > 4 && strings.EqualFold(text[start-4:start], "API ") {
		p.key = f.classify(text[start-4 : end])
	}
	if p.kind == plain {
		return p, false
	}
	if start > 0 {
		p.before = text[start-1]
	}
	if strings.HasSuffix(text[:start], "&amp;") {
		p.before = '&'
	}
	p.joined = strings.ContainsAny(text[start:end], "-_")
	p.colon, p.value = text[at] == ':', at+1
	for p.value < len(text) && p.value < at+3 && (text[p.value] == '>' || text[p.value] == '=') {
		p.value++
	}
	after := skip(text, p.value, isBlank)
	p.spaced, p.value = after > p.value, after
	if p.inQuery() && p.kind == parameter {
		p.kind = doubtful
	}
	// A path, a variable's declaration and a test's id have colons of their own.
	misleads := p.colon && (p.before == '/' || p.before == '$' || strings.HasPrefix(text[at:], "::"))
	return p, !misleads && p.value < len(text)
}

// quotedAt returns the inside of the string that starts here, perhaps in a list or with escaped quotes.
// One that is not closed on its line reaches to the line's end.
func (f *finder) quotedAt(at int) (start, end int, ok bool) {
	text := f.text
	if at+1 < len(text) && (text[at] == '[' || text[at] == 'b') && isQuote(text[at+1]) {
		at++
	}
	start = at
	for start < len(text) && text[start] == '\\' {
		start++
	}
	if start == len(text) || !isQuote(text[start]) {
		return 0, 0, false
	}
	start++
	quote := text[at:start]
	for end = start; end < len(text) && text[end] != '\n' && !strings.HasPrefix(text[end:], quote); end++ {
		if text[end] == '\\' && end+1 < len(text) {
			end += min(2*len(quote)-1, len(text)-end-1, escapeWidth(text[end:]))
		}
	}
	return start, end, true
}

// escapeWidth counts the backslashes with which text begins.
func escapeWidth(text string) int { return len(text) - len(strings.TrimLeft(text, `\`)) }

// bare takes a value without quotes, which may as well be prose or code.
func (f *finder) bare(p pair) {
	rest, stops := f.text[p.value:], " \t\r\n\"'`,;&<>\\"
	switch {
	case p.kind >= authorization:
		stops = "\r\n'`\\"
		if p.before == '"' || p.kind == authorization && !strings.HasPrefix(rest, "Digest ") {
			stops += `",`
		}
	case p.inQuery():
		stops = " \t\r\n\"'`&#<>\\"
	}
	if p.value < f.looked {
		rest = rest[:min(len(rest), 1024)]
	}
	if end := strings.IndexAny(rest, stops); end >= 0 {
		rest = rest[:end]
	}
	f.looked = max(f.looked, p.value+len(rest))
	if placeholderLength(rest) > 0 {
		return
	}
	value := rest
	if p.kind < authorization {
		value = trimClosers(rest)
	}
	start, end := p.value, p.value+len(value)
	switch {
	case value == "":
	case p.inQuery():
		f.keyed(p.key, start, end, formValues.decode(value))
	case p.kind >= authorization || f.vault.has(value) || !f.isProse(p, value):
		f.keyed(p.key, start, end, value)
	}
}

// tuple finds ("token", "value"), where the comma is at this place. A list of field names looks the
// same, so the value must look random.
func (f *finder) tuple(at int) {
	if p, ok := f.readPair(at); ok && p.kind >= token {
		if start, end, ok := f.quotedAt(p.value); ok {
			f.keyed(key{kind: doubtful, name: p.name}, start, end, f.text[start:end])
		}
	}
}

// trimClosers leaves off the brackets and the full stop of the text around a value.
func trimClosers(value string) string {
	if strings.ContainsAny(value, "([{") {
		return value
	}
	return strings.TrimRight(value, ")]}.")
}

func (f *finder) isProse(p pair, value string) bool {
	m := makeupOf(value)
	next := f.text[p.value+len(value):]
	switch {
	case (f.from == shown || p.spaced && !p.colon) && strings.ContainsAny(value, ".([") && m.turns*4 < len(value):
		return true // an expression in a script
	case p.kind == password && !p.vague && !p.colon && !p.spaced:
		return value[0] == '{' || strings.HasPrefix(value, "${") || strings.HasSuffix(value, "()")
	case strings.IndexByte("{[($<:", value[0]) >= 0 && m.digit == 0, isCall(value):
		return true
	case p.vague && (p.colon || m.lower+m.upper == 0):
		return true
	case !p.colon && !p.spaced, p.kind == digits, isTokenLike(value):
		return false
	case !p.colon || f.from != received || p.quoted:
		// An assignment in source code, or an alias in a query.
		return p.kind != password || m.digit == 0
	}
	// "password: swordfish" is a secret, and "password: must be longer" is not.
	continues := len(next) > 1 && next[0] == ' ' && isLetter(next[1])
	return m.digit == 0 && (p.kind != password && !p.joined || continues && m.other == 0 || strings.Contains(value, "."))
}

func isCall(value string) bool {
	name, _, called := strings.Cut(value, "(")
	return called && (strings.HasSuffix(value, "(") || strings.HasSuffix(value, ")")) && makeupOf(name).digit == 0
}

// flag finds the value in "--password value", and in curl's "-u user:password".
func (f *finder) flag(at int) {
	end := skip(f.text, at, isKeyByte)
	start := skip(f.text, end, isBlank)
	if start == end || start == len(f.text) || f.text[start] == '-' || end-at < 2 {
		return
	}
	name := f.text[at:end]
	if inside, stop, ok := f.quotedAt(start); ok {
		start, end = inside, stop
	} else if end = strings.IndexAny(f.text[start:], " \t\r\n\"'"); end < 0 {
		end = len(f.text)
	} else {
		end += start
	}
	f.argument(name, start, end)
}

func (f *finder) argument(flag string, start, end int) {
	value := f.text[start:end]
	if flag == "-u" || flag == "--user" {
		if user, rest, ok := strings.Cut(value, ":"); ok && !isNumber(rest) && !strings.HasPrefix(rest, "/") && !Contains(user+":"+rest) {
			f.add(start+len(user)+1, end, secret{rest, "PASSWORD", isUnusual(rest), true})
		}
		return
	}
	if k := f.classify(flag); strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "--no-") && (f.from == sent || !complaints[value]) {
		f.keyed(k, start, end, value)
	}
}
