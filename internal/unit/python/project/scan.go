package project

import (
	"slices"
	"strings"
)

// An importRef is one name that a file imports: `from ..a.b import c` has level 2, module a.b and name c.
type importRef struct {
	level  int
	module []string
	name   string // "" for a plain import
	alias  string
}

func (r importRef) full() []string {
	if r.name == "" || r.name == "*" {
		return r.module
	}
	return append(slices.Clip(r.module), r.name)
}

// An outline is what can be told about a file without parsing it, so a file with a syntax error has one too.
type outline struct {
	imports []importRef
	defined []string // functions and classes
	dotted  []string // a.b.c in code
	quoted  []string // "a.b.c" as a whole string, as mock.patch takes it
}

func (p *Project) importsOf(path string) []importRef {
	return p.imports.get(path, func() []importRef { return scan(readText(path)).imports })
}

func scan(text string) outline {
	var o outline
	var words []string // of the statement so far; a word includes its dots
	depth := 0
	flush := func() {
		o.statement(words)
		words = words[:0]
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case isWordByte(c):
			start := i
			for i+1 < len(text) && isWordByte(text[i+1]) {
				i++
			}
			words = append(words, text[start:i+1])
		case c == '#':
			for i+1 < len(text) && text[i+1] != '\n' {
				i++
			}
		case c == '"' || c == '\'':
			var body string
			if body, i = stringAt(text, i); len(body) < 200 && strings.Contains(body, ".") && allNames(strings.Split(body, ".")) {
				o.quoted = append(o.quoted, body)
			}
		case c == '\\':
			i++
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth = max(0, depth-1)
		case c == ',' || c == '*':
			words = append(words, text[i:i+1])
		case depth == 0 && (c == '\n' || c == ';' || c == ':'):
			flush()
		}
	}
	flush()
	return o
}

func isWordByte(c byte) bool {
	return c == '_' || c == '.' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// stringAt returns the body of the string that opens at text[start], and the index of its last byte.
func stringAt(text string, start int) (body string, last int) {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		switch {
		case text[i] == '\\':
			i++
		case text[i] == quote[0] && strings.HasPrefix(text[i:], quote):
			return text[start+len(quote) : i], i + len(quote) - 1
		case text[i] == '\n' && len(quote) == 1:
			return "", i - 1
		}
	}
	return "", len(text)
}

func (o *outline) statement(words []string) {
	if len(words) > 0 && words[0] == "async" {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	switch at := slices.Index(words, "import"); {
	case at == 0:
		eachImported(words[1:], func(name, alias string) {
			o.imports = append(o.imports, importRef{module: strings.Split(name, "."), alias: alias})
		})
		return
	case at > 1 && words[0] == "from":
		from := strings.Join(words[1:at], "")
		module := strings.TrimLeft(from, ".")
		ref := importRef{level: len(from) - len(module)}
		if module != "" {
			ref.module = strings.Split(module, ".")
		}
		eachImported(words[at+1:], func(name, alias string) {
			ref.name, ref.alias = name, alias
			o.imports = append(o.imports, ref)
		})
		return
	case len(words) > 1 && (words[0] == "def" || words[0] == "class"):
		o.defined = append(o.defined, words[1])
	}
	for _, word := range words {
		if strings.IndexByte(word, '.') > 0 {
			o.dotted = append(o.dotted, word)
		}
	}
}

// eachImported reads "a as b, c".
func eachImported(words []string, yield func(name, alias string)) {
	for i, word := range words {
		if word == "," || i > 0 && words[i-1] != "," {
			continue
		}
		alias := ""
		if i+2 < len(words) && words[i+1] == "as" {
			alias = words[i+2]
		}
		yield(word, alias)
	}
}
