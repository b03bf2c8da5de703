// Package redact replaces secrets with named placeholders, before anything is stored or shown.
//
// A secret is recognised by its place (a password field, a header, the value of a key such as
// api_key), by its form (a JWT), or by one of the user's patterns. If it could not be there by chance,
// it is then remembered and replaced wherever it appears, encoded too. A short or common one is replaced
// only in its own place, so that the password "admin" leaves /admin/ alone.
//
// Redacting twice changes nothing, unless more secrets have been met in between.
package redact

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// A Redactor remembers the secrets of one run. It is not safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	vault    *vault
	keys     map[string]key // what classify has answered
}

// An origin says how far a text can be trusted to mean a secret when it says "password: x".
type origin int

const (
	// shown is a page's text or a test's name, where x is usually the next word of a sentence.
	shown origin = iota
	// received is a response or a log, where x may be a complaint about the password.
	received
	// sent is a request or a command line, where x is the password.
	sent
)

// New makes a Redactor. patterns are the user's regular expressions; where one has a group, that is the
// secret. environ is a list of NAME=value, of which those that look secret are remembered.
func New(patterns, environ []string) (*Redactor, error) {
	r := &Redactor{vault: newVault(), keys: map[string]key{}}
	for _, text := range patterns {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, diag.New("the redact pattern %q is not a regular expression: %w", text, err).
				Hint("the syntax is RE2's, which has no look-around; put the secret part in a group instead")
		}
		if pattern.MatchString("") {
			return nil, diag.New("the redact pattern %q matches empty text", text).Hint("use + in place of *")
		}
		r.patterns = append(r.patterns, pattern)
	}
	for _, variable := range slices.Sorted(slices.Values(environ)) {
		r.learnVariable(variable)
	}
	return r, nil
}

func (r *Redactor) learnVariable(variable string) {
	name, value, _ := strings.Cut(variable, "=")
	k := r.classify(name)
	switch {
	case isPath(value) || name == "PWD":
	case strings.Contains(value, "://"):
		f := finder{Redactor: r, text: value}
		f.userInfo(strings.Index(value, "://"))
		for _, s := range f.spans {
			if s.spreads {
				r.vault.name(secret{s.value, variableName(name + "_PASSWORD"), true, true})
			}
		}
	case k.kind.isCertain() && isUnusual(value), (k.kind == doubtful || k.kind == parameter) && isRandom(value):
		r.vault.name(secret{value, variableName(name), true, true})
	}
}

// Learned counts the secrets that are replaced everywhere. When it grows, text that was redacted
// earlier may hold one.
func (r *Redactor) Learned() int { return r.vault.learned }

// Mentions reports whether text, which may be JSON, holds a remembered secret.
func (r *Redactor) Mentions(text string) bool { return len(r.vault.find(text, false)) > 0 }

// Text redacts free text, such as a log line.
func (r *Redactor) Text(text string) string {
	return settle(r, text, func(text string) string { return r.text(text, received) })
}

// JSON redacts a JSON value, which keeps its keys, their order and the types of their values.
func (r *Redactor) JSON(value []byte) []byte {
	if len(value) == 0 {
		return value
	}
	return []byte(settle(r, string(value), func(text string) string {
		if redacted, ok := r.json(text, received, false); ok {
			return redacted
		}
		return quoteJSON(r.text(text, received))
	}))
}

// settle redacts again if that met new secrets, which may stand earlier in the value too.
func settle[T any](r *Redactor, value T, redact func(T) T) T {
	before := r.Learned()
	if value = redact(value); r.Learned() == before {
		return value
	}
	return redact(value)
}

func (r *Redactor) text(text string, from origin) string { return r.content(text, from, false) }

// content redacts text of any structure. If it was cut, it may end in the middle of a secret.
func (r *Redactor) content(text string, from origin, cut bool) string {
	if len(text) < minSpread && len(r.patterns) == 0 {
		return text
	}
	if looksLikeJSON(text) {
		if redacted, ok := r.json(text, from, cut); ok {
			return redacted
		}
	}
	f := finder{Redactor: r, text: text, from: from, spans: r.vault.find(text, cut)}
	f.scan()
	f.scanDecoded()
	f.userPatterns()
	return f.replace()
}

// field redacts the value of a header, a form's field or a JSON member.
func (r *Redactor) field(k key, value string, from origin, cut bool) string {
	if k.kind != plain {
		f := finder{Redactor: r, text: value, from: from}
		f.keyed(k, 0, len(value), value)
		return f.finish(cut)
	}
	return r.content(value, from, cut)
}

// A span is a secret's place in a text.
type span struct {
	start, end int
	secret
}

// A finder collects the spans of one text. They may overlap.
type finder struct {
	*Redactor
	text  string
	from  origin
	spans []span
	// looked is how far values without quotes have been read, so that no text is read over and over.
	looked int
}

func (f *finder) add(start, end int, s secret) {
	if start < end && placeholderLength(f.text[start:]) < end-start {
		f.spans = append(f.spans, span{start, end, s})
	}
}

// finish replaces the spans that a text's place has shown, and treats the rest as any other text.
func (f *finder) finish(cut bool) string {
	if len(f.spans) > 0 {
		f.spans = append(f.spans, f.vault.find(f.text, cut)...)
	}
	return f.content(f.replace(), f.from, cut)
}

func (f *finder) userPatterns() {
	for _, pattern := range f.patterns {
		for _, match := range pattern.FindAllStringSubmatchIndex(f.text, -1) {
			start, end, name := match[0], match[1], "SECRET"
			for group := 1; group <= pattern.NumSubexp(); group++ {
				if match[2*group] >= 0 {
					start, end = match[2*group], match[2*group+1]
					name = variableName(pattern.SubexpNames()[group])
					break
				}
			}
			if value := f.text[start:end]; !Contains(value) {
				f.add(start, end, secret{value, name, isUnusual(value), false})
			}
		}
	}
}

// replace gives overlapping spans the name of the first. Only now are names handed out, so that none is
// spent on a part of a longer secret.
func (f *finder) replace() string {
	if len(f.spans) == 0 {
		return f.text
	}
	slices.SortStableFunc(f.spans, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	done := 0
	for _, s := range f.spans {
		if s.start >= done {
			if insidePlaceholder(f.text, s) {
				continue
			}
			out.WriteString(f.text[done:s.start])
			out.WriteString(Placeholder(f.vault.name(s.secret)))
		}
		done = max(done, s.end)
	}
	out.WriteString(f.text[done:])
	return out.String()
}

func insidePlaceholder(text string, s span) bool {
	from := max(0, s.start-maxName-len(placeholderStart))
	open := strings.LastIndexByte(text[from:s.start], '[')
	return open >= 0 && from+open+placeholderLength(text[from+open:]) > s.start
}
