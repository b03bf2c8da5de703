package regen

import (
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// This file defines which differences are only formatting. Hashes in users' repositories depend on
// it, so a change to what it returns needs a new formatVersion.

// canonical spells one statement in a way that formatters do not change.
func canonical(lang language, tokens []token) string {
	// Most statements fit these, which then never reach the heap.
	code, spelled := make([]token, 0, 64), make([]byte, 0, 256)
	var comments []token
	for i, t := range tokens {
		switch {
		case t.kind == comment:
			// Wrapping moves a comment past brackets and commas, so its place within the statement is left out.
			t.text = "#" + strings.Join(strings.Fields(strings.TrimLeft(t.text, "#/")), " ")
			comments = append(comments, t)
		case lang == python && t.mark() == '\\', lang == javascript && t.mark() == ';':
		case lang == javascript && t.mark() == '|' && i > 0 && tokens[i-1].is("=", ":", "(", "<", ",", "as", "=>"):
			// A union that is spread over several lines gets a bar before its first member too.
		default:
			code = append(code, t)
		}
	}
	if n := len(code); lang == python && n > 0 && code[n-1].is(";") {
		code = code[:n-1]
	}
	code = literals(lang, dropPunctuation(lang, code))
	for _, t := range append(code, comments...) {
		spelled = append(append(spelled, t.text...), 0)
	}
	return string(spelled)
}

// How tightly operators bind, loosest first. What is not listed ends an expression and binds nothing.
var bindings = [...]map[string]int{
	python: ranks(":= for yield", "lambda", "if else", "or", "and", "not", "== != < > <= >= in is",
		"|", "^", "&", "<< >>", "+ -", "* / // % @", "~", "**", "await", ". ( ["),
	javascript: ranks("= => yield", "?", "|| ??", "&&", "|", "^", "&", "== != === !==", "< > <= >= in instanceof as",
		"<< >>", "+ -", "* / %", "**", "! ~ await typeof void delete", "new", ". ?. ( ["),
}

const bindsAtom = 100

func ranks(levels ...string) map[string]int {
	rank := map[string]int{}
	for i, level := range levels {
		for op := range strings.FieldsSeq(level) {
			rank[op] = i + 1
		}
	}
	return rank
}

func binding(lang language, t token) int {
	if t.kind != word && t.kind != operator {
		return 0
	}
	return bindings[lang][t.text]
}

// group is a pair of brackets, with what stands directly between them.
type group struct {
	open, commas, loosest int
}

// dropPunctuation removes, in place, trailing commas and parentheses that change nothing.
func dropPunctuation(lang language, code []token) []token {
	at := func(i int) token {
		if i < 0 || i >= len(code) {
			return token{}
		}
		return code[i]
	}
	drop := make([]bool, len(code))
	stack := make([]group, 1, 16)
	for i, t := range code {
		top := &stack[len(stack)-1]
		switch {
		case t.opens():
			stack = append(stack, group{open: i, loosest: bindsAtom})
		case t.mark() == ',':
			top.commas++
			drop[i] = at(i+1).closes() || lang == javascript && at(i+1).is(">")
		case t.closes() && len(stack) > 1:
			g := *top
			stack = stack[:len(stack)-1]
			left, right := at(g.open-1), at(i+1)
			applied := endsValue(lang, left)
			// The comma is all that makes (x,) and d[x,] tuples.
			if lang == python && g.commas == 1 && drop[i-1] && !left.is("import", "with") &&
				(t.is(")") && !applied || t.is("]") && applied) {
				drop[i-1] = false
			}
			if g.commas == 1 && drop[i-1] {
				g.commas = 0
			}
			var redundant bool
			switch {
			case !t.is(")"):
			case i == g.open+1:
				redundant = lang == python && at(g.open-2).is("class")
			case applied:
			case g.commas > 0:
				redundant = lang == python && len(stack) == 1 && bareTuple(left, right)
			default:
				redundant = bindsTighter(lang, g.loosest, left, right)
			}
			if redundant {
				drop[g.open], drop[i] = true, true
				outer := &stack[len(stack)-1]
				outer.loosest = min(outer.loosest, g.loosest)
			}
		case len(stack) > 1 && t.mark() != '.' && t.text != "?.":
			if rank := binding(lang, t); rank > 0 {
				top.loosest = min(top.loosest, rank)
			}
		}
	}
	kept := code[:0]
	for i, t := range code {
		if !drop[i] {
			kept = append(kept, t)
		}
	}
	return kept
}

// bareTuple reports whether a list of values between these two tokens needs no parentheses.
func bareTuple(left, right token) bool {
	if left.is("for") {
		return right.is("in")
	}
	return (left.text == "" || left.is("=", "+=", "return", "yield", "del", "with", "import")) &&
		(right.text == "" || right.is("=", ":"))
}

// bindsTighter reports whether an expression holds together between left and right without parentheses.
func bindsTighter(lang language, inner int, left, right token) bool {
	l, r := binding(lang, left), binding(lang, right)
	if left.opens() || left.is("=", "=>") || lang == python && left.is("if") && right.is(":") {
		l = 0
	}
	// Most operators group from the left, so (a - b) - c is a - b - c.
	if inner == r && right.is("+", "-", "*", "/", "//", "%", "|", "&", "^", "&&", "||", "and", "or") {
		r--
	}
	return inner > l && inner > r
}

// literals gives each number and string one spelling, and joins adjacent Python strings. It works in place.
func literals(lang language, code []token) []token {
	out := code[:0]
	for i := 0; i < len(code); i++ {
		t := code[i]
		switch t.kind {
		case number:
			t.text = canonicalNumber(lang, t.text)
		case verbatim:
			if lang == javascript {
				t.text = canonicalVerbatim(t.text)
			}
		case str:
			end := i + 1
			for lang == python && end < len(code) && code[end].kind == str {
				end++
			}
			t.text = canonicalString(lang, code[i:end])
			if lang == python && len(code) == 1 {
				t.text = canonicalDocstring(t.text)
			}
			i = end - 1
			// Prettier adds and removes the quotes of property names.
			if lang == javascript && i > 0 && end < len(code) && code[i-1].is("{", ",") && code[end].is(":") {
				t.text = t.text[1:]
			}
		}
		out = append(out, t)
	}
	return out
}

// canonicalVerbatim sorts the flags of a regular expression, and reads the code in a template as code.
func canonicalVerbatim(text string) string {
	if text[0] == '/' {
		end := strings.LastIndexByte(text, '/') + 1
		return text[:end] + string(slices.Sorted(slices.Values([]byte(text[end:]))))
	}
	var b strings.Builder
	for text != "" {
		n := 1
		if text[0] == '\\' {
			n = min(2, len(text))
		} else if strings.HasPrefix(text, "${") {
			if end := enclosedLength(text[1:]); end > 0 {
				b.WriteString("${" + canonical(javascript, lex(javascript, text[2:end])))
				text = text[end:]
			}
		}
		b.WriteString(text[:n])
		text = text[n:]
	}
	return b.String()
}

func canonicalNumber(lang language, text string) string {
	text = strings.ToLower(strings.ReplaceAll(text, "_", ""))
	digits := strings.TrimSuffix(text, "j")
	value, err := strconv.ParseFloat(digits, 64)
	if err != nil || !strings.ContainsAny(digits, ".e") {
		return text
	}
	if lang == javascript {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'e', -1, 64) + text[len(digits):]
}

var escapePattern = lazyre.New(`(?s)\\(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|.)`)

// canonicalString returns a prefix, one quote, and the content of the joined parts.
func canonicalString(lang language, parts []token) string {
	if text := parts[0].text; lang == javascript && !strings.Contains(text, `\`) {
		return `"` + strings.TrimSuffix(text[1:], text[:1])
	}
	prefixOf := func(t token) string { return strings.ToLower(t.text[:strings.IndexAny(t.text, `"'`)]) }
	formatted := slices.ContainsFunc(parts, func(t token) bool { return strings.Contains(prefixOf(t), "f") })
	var b strings.Builder
	if formatted {
		b.WriteByte('f')
	}
	b.WriteString(strings.Trim(prefixOf(parts[0]), "fru") + `"`)
	for _, t := range parts {
		prefix := prefixOf(t)
		text := t.text[len(prefix):]
		quote := quoteOf(lang, text)
		text = strings.TrimSuffix(text[len(quote):], quote)
		if strings.Contains(prefix, "r") {
			text = strings.ReplaceAll(text, `\`, `\\`)
		}
		text = escapePattern.ReplaceAllStringFunc(text, func(escape string) string {
			if escape[1] == '"' || escape[1] == '\'' {
				return escape[1:]
			}
			return escape[:2] + strings.ToLower(escape[2:])
		})
		switch {
		case strings.Contains(prefix, "f"):
			text = fieldPattern.ReplaceAllStringFunc(text, canonicalField)
		case formatted:
			text = strings.NewReplacer("{", "{{", "}", "}}").Replace(text)
		}
		b.WriteString(text)
	}
	return b.String()
}

// fieldPattern finds the expressions of an f-string, which ruff formats as code.
var fieldPattern = lazyre.New(`\{\{|\{[^{}:!]*`)

func canonicalField(field string) string {
	// f"{x = }" prints its own spaces.
	if field == "{{" || strings.HasSuffix(strings.TrimSpace(field), "=") {
		return field
	}
	return "{" + canonical(python, lex(python, field[1:]))
}

// canonicalDocstring leaves out the margins, which formatters set anew.
func canonicalDocstring(text string) string {
	prefix, content, _ := strings.Cut(text, `"`)
	lines := strings.Split(strings.TrimSpace(content), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return prefix + `"` + strings.Join(lines, "\n")
}

// importedNames lists what a Python import statement brings in, one entry a name, so that
// sorting, splitting and joining imports changes nothing.
func importedNames(tokens []token) []string {
	var names []string
	from, name := "", ""
	for _, t := range tokens {
		switch {
		case t.kind == comment:
			names = append(names, canonical(python, []token{t}))
		case t.is("(", ")", `\`):
		case t.is("import") && from == "":
			from, name = name+"import ", ""
		case t.is(","):
			names, name = append(names, from+name), ""
		default:
			name += t.text + " "
		}
	}
	if name != "" {
		names = append(names, from+name)
	}
	return names
}

// importedBindings is importedNames for JavaScript. It returns nil for an import that binds no name,
// whose place in the order matters.
func importedBindings(tokens []token) []string {
	from := slices.IndexFunc(tokens, func(t token) bool { return t.kind == str }) - 1
	if from < 1 || !tokens[from].is("from") {
		return nil
	}
	module := canonical(javascript, tokens[from:])
	var names []string
	lead, name := "", ""
	for _, t := range tokens[1 : from+1] {
		switch {
		case t.is("{"):
			lead, name = name+"{", ""
		case !t.is(",", "}", "from"):
			name += t.text + " "
		case name != "":
			names, name = append(names, lead+name+module), ""
		}
	}
	return names
}
