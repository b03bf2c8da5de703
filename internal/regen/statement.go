package regen

import (
	"slices"
	"strconv"
	"strings"
)

// statement is the unit that is compared and merged: whole lines that stay together however a formatter
// wraps them. A block's opening is one statement, and each statement inside it another.
type statement struct {
	// Its lines are [start, end); those before first are blank.
	start, first, end int
	// key is its canonical spelling.
	key string
	// scope names the blocks around it, outermost first; after names those still open at its end.
	scope, after string
	// owner is the definition that a decorator belongs to.
	owner  string
	tokens []token
	// imports is set for a run of top-level imports, which is one statement.
	imports []string
}

// identity tells equal statements in different tests apart.
func (s statement) identity() string {
	if s.isComment() {
		return s.key
	}
	return s.scope + s.owner + s.key
}

func (s statement) isComment() bool {
	return !slices.ContainsFunc(s.tokens, func(t token) bool { return t.kind != comment })
}

func (s statement) startsWith(texts ...string) bool { return s.tokens[0].is(texts...) }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func statements(lang language, lines []string) []statement {
	tokens := lex(lang, strings.Join(lines, "\n"))
	out := make([]statement, 0, len(lines))
	var open []bool // for each open bracket, whether it is a block of statements
	from, start := 0, 0
	var last token
	for i, t := range tokens {
		switch {
		case t.opens():
			open = append(open, lang == javascript && t.is("{") && last.is(")", "=>", "else", "try", "catch", "finally", "do"))
		case t.closes() && len(open) > 0:
			open = open[:len(open)-1]
		}
		if t.kind != comment {
			last = t
		}
		if i+1 < len(tokens) {
			next := tokens[i+1]
			if next.line == t.endLine || len(open) > 0 && !open[len(open)-1] || continues(lang, t, next) {
				continue
			}
		}
		s := statement{start: start, first: tokens[from].line, end: t.endLine + 1, tokens: tokens[from : i+1]}
		if lang == python || lang == javascript {
			s.key = canonical(lang, s.tokens)
		}
		out = append(out, s)
		from, start = i+1, s.end
	}
	switch lang {
	case python:
		return joinImports(lang, scopeByIndent(out, lines))
	case javascript:
		return joinImports(lang, scopeByBraces(out, leadingMarkers(lines) > 0))
	}
	for i := range out {
		// In YAML and .http files, indentation and blank lines carry meaning.
		s := &out[i]
		s.key = indentOf(lines[s.first]) + strings.TrimSpace(lines[s.first]) + "\n"
		if i > 0 && s.first > s.start {
			s.key = "\n" + s.key
		}
	}
	return out
}

func continues(lang language, t, next token) bool {
	if lang != javascript {
		return t.is(`\`)
	}
	return t.kind == operator && !t.closes() && !t.is(";", "{", "++", "--") || next.is(".", "?.", "?", ":")
}

func scopeByIndent(all []statement, lines []string) []statement {
	type block struct {
		indent int
		scope  string
	}
	stack := []block{{}}
	after := ""
	for i := range all {
		s := &all[i]
		if s.isComment() {
			s.scope, s.after = after, after
			continue
		}
		indent := len(indentOf(lines[s.first]))
		if indent > stack[len(stack)-1].indent {
			stack = append(stack, block{indent, after})
		}
		for indent < stack[len(stack)-1].indent {
			stack = stack[:len(stack)-1]
		}
		top := stack[len(stack)-1]
		s.scope, s.after = top.scope, top.scope
		code := slices.DeleteFunc(slices.Clone(s.tokens), func(t token) bool { return t.kind == comment })
		if code[len(code)-1].is(":") {
			name := canonical(python, code)
			if at := slices.IndexFunc(code, func(t token) bool { return t.is("def", "class") }); at >= 0 {
				name = code[at+1].text
				for j := i - 1; j >= 0 && all[j].startsWith("@"); j-- {
					all[j].owner = name
				}
			}
			s.after += name + "\n"
		}
		after = s.after
		level := strconv.Itoa(len(stack) - 1)
		if indent != top.indent {
			level += " and a part"
		}
		s.key = level + ":" + s.key + "\n"
	}
	return all
}

// scopeByBraces names blocks. The test of a scenario stays the same test whatever its title, and whether
// or not a loop over rows stands around it.
func scopeByBraces(all []statement, ofScenario bool) []statement {
	stack := []string{""}
	for i := range all {
		s := &all[i]
		s.scope = stack[len(stack)-1]
		for _, t := range s.tokens {
			if t.mark() == '{' {
				stack = append(stack, stack[len(stack)-1]+s.blockName()+"\n")
			} else if t.mark() == '}' && len(stack) > 1 {
				stack = stack[:len(stack)-1]
			}
		}
		if ofScenario && s.opensTest() && stack[len(stack)-1] != s.scope {
			stack[len(stack)-1] = "the test\n"
		}
		s.after = stack[len(stack)-1]
	}
	return all
}

// blockName knows a test by its title, whatever fixtures it takes.
func (s statement) blockName() string {
	if at := slices.IndexFunc(s.tokens, func(t token) bool { return t.kind == str }); at >= 0 {
		return canonicalString(javascript, s.tokens[at:at+1])
	}
	return s.key
}

func joinImports(lang language, all []statement) []statement {
	out := all[:0]
	for _, s := range all {
		if lang == python && s.startsWith("import", "from") && strings.HasPrefix(s.key, "0:") {
			s.imports = importedNames(s.tokens)
		} else if lang == javascript && s.startsWith("import") && s.scope == "" {
			s.imports = importedBindings(s.tokens)
		}
		if n := len(out); n > 0 && s.imports != nil && out[n-1].imports != nil {
			out[n-1].end = s.end
			out[n-1].imports = append(out[n-1].imports, s.imports...)
			continue
		}
		out = append(out, s)
	}
	for i, s := range out {
		if s.imports != nil {
			out[i].key = strings.Join(slices.Compact(slices.Sorted(slices.Values(s.imports))), "\x00") + "\n"
		}
	}
	return out
}
