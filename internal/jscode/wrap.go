package jscode

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	lineWidth = 100
	// Indent is one level of indentation.
	Indent = "  "
)

// Wrap indents a statement that is written on one line, and breaks it much as Prettier would. The statement
// must have no comment and no division, and its only braces must be those of objects.
func Wrap(statement, indent string) string {
	if len(indent)+width(statement) <= lineWidth {
		return indent + statement
	}
	pieces, rest := parse(statement)
	if rest != "" {
		return indent + statement
	}
	var w wrapper
	w.write(indent)
	w.sequence(pieces, indent, 0)
	return w.String()
}

// piece is plain text or, if it has items, a list in brackets.
type piece struct {
	text  string
	items [][]piece
}

func (p piece) opens(brackets string) bool {
	return p.items != nil && strings.Contains(brackets, p.text[:1])
}

// parse reads up to a comma or a closing bracket of its own level.
func parse(s string) (pieces []piece, rest string) {
	for s != "" && !strings.Contains(",)]}", s[:1]) {
		var p piece
		if strings.Contains("([{", s[:1]) {
			p = parseList(s)
		} else {
			p.text = s[:textLength(s)]
		}
		pieces, s = append(pieces, p), s[len(p.text):]
	}
	return pieces, s
}

func parseList(s string) piece {
	var p piece
	for rest := s; ; {
		var item []piece
		if item, rest = parse(strings.TrimLeft(rest[1:], " ")); len(item) > 0 {
			last := &item[len(item)-1]
			last.text = strings.TrimRight(last.text, " ")
			p.items = append(p.items, item)
		}
		if rest == "" {
			return piece{text: s}
		}
		if rest[0] != ',' {
			p.text = s[:len(s)-len(rest)+1]
			return p
		}
	}
}

// textLength measures up to the next bracket or comma outside a literal.
func textLength(s string) int {
	i := 0
	for i < len(s) && !strings.Contains(",()[]{}", s[i:i+1]) {
		i += LiteralLength(s[i:])
	}
	return i
}

// LiteralLength measures the string, template or regular expression that s starts with. It returns 1 if
// there is none, and all of s if it is not closed.
func LiteralLength(s string) int {
	quote := s[0]
	if !strings.Contains("'\"`/", s[:1]) {
		return 1
	}
	inClass := false
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case quote == '/' && (c == '[' || c == ']'):
			inClass = c == '['
		case c == quote && !inClass:
			return i + 1
		case quote == '`' && strings.HasPrefix(s[i:], "${"):
			i += len(parseList(s[i+1:]).text)
		}
	}
	return len(s)
}

type wrapper struct {
	strings.Builder
	column int
}

func (w *wrapper) write(text string) {
	w.WriteString(text)
	w.column += width(text)
}

func (w *wrapper) newline(indent string) {
	w.WriteByte('\n')
	w.column = 0
	w.write(indent)
}

func (w *wrapper) fits(text string, after int) bool { return w.column+width(text)+after <= lineWidth }

// sequence writes pieces that are followed on their line by so many more columns.
func (w *wrapper) sequence(pieces []piece, indent string, after int) {
	if text := flat(pieces); w.fits(text, after) {
		w.write(text)
		return
	}
	links := chain(pieces)
	if len(links) == 1 {
		w.lists(pieces, indent, after)
		return
	}
	w.lists(links[0], indent, 0)
	for _, link := range links[1:] {
		w.newline(indent + Indent)
		w.lists(link, indent+Indent, after)
	}
}

// lists breaks each list that does not fit with what follows it, up to the next place for a break.
func (w *wrapper) lists(pieces []piece, indent string, after int) {
	for i, p := range pieces {
		rest := pieces[i+1:]
		following := width(flat(rest)) + after
		if next := slices.IndexFunc(rest, func(p piece) bool { return p.items != nil }); next >= 0 {
			following = width(flat(rest[:next])) + 1
		}
		if p.items == nil || w.fits(p.text, following) || strings.HasPrefix(flat(rest), " =>") {
			w.write(p.text)
		} else if !w.hug(p, indent) {
			w.spread(p, indent)
		}
	}
}

// hug breaks only the last argument of a call, if that is an object or an array.
func (w *wrapper) hug(p piece, indent string) bool {
	last := p.items[len(p.items)-1]
	if !p.opens("(") || len(last) != 1 || !last[0].opens("[{") {
		return false
	}
	head := p.text[:len(p.text)-len(last[0].text)-1]
	if !w.fits(head, 1) {
		return false
	}
	w.write(head)
	w.spread(last[0], indent)
	w.write(")")
	return true
}

// spread gives each item a line.
func (w *wrapper) spread(p piece, indent string) {
	// Brackets that group, index or compute a key take no comma, and are not told from those that do.
	if only := p.items[0]; len(p.items) == 1 && !p.opens("{") && !w.takesComma(p, only) {
		w.write(p.text)
		return
	}
	w.write(p.text[:1])
	for _, item := range p.items {
		w.newline(indent + Indent)
		w.sequence(item, indent+Indent, 1)
		w.write(",")
	}
	w.newline(indent)
	w.write(p.text[len(p.text)-1:])
}

// takesComma reports whether a list of one item is surely the arguments of a call, or an array.
func (w *wrapper) takesComma(p piece, only []piece) bool {
	before := w.String()
	follows := before != "" && !strings.Contains(" ([{!", before[len(before)-1:])
	if p.opens("(") {
		return follows
	}
	return !follows && flat(only) != "'__proto__'"
}

// chain splits a long chain of calls before each method. A short one is left whole.
func chain(pieces []piece) [][]piece {
	links := [][]piece{nil}
	for i, p := range pieces {
		if i > 0 && p.items == nil && strings.HasPrefix(p.text, ".") {
			links = append(links, nil)
		}
		links[len(links)-1] = append(links[len(links)-1], p)
	}
	head := links[0][0]
	dot := strings.LastIndexByte(head.text, '.')
	// Like Prettier, keep a receiver as short as "cy" with its first call.
	if len(links) > 1 && head.items == nil && dot > len(Indent) && plainName.MatchString(head.text[dot+1:]) {
		first := slices.Concat([]piece{{text: head.text[dot:]}}, links[0][1:])
		links = slices.Concat([][]piece{{{text: head.text[:dot]}}, first}, links[1:])
	}
	if len(links) < 3 {
		return [][]piece{pieces}
	}
	return links
}

func flat(pieces []piece) string {
	var b strings.Builder
	for _, p := range pieces {
		b.WriteString(p.text)
	}
	return b.String()
}

func width(text string) int { return utf8.RuneCountInString(text) }
