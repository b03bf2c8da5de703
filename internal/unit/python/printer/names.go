package printer

import (
	_ "embed"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	//go:embed builtins.txt
	builtinList string
	//go:embed stdlib.txt
	stdlibList string

	builtins = wordSet(builtinList)
	stdlib   = wordSet(stdlibList)
	keywords = wordSet(`False None True and as assert async await break class continue def del elif else except
		finally for from global if import in is lambda nonlocal not or pass raise return try while with yield __debug__`)
	// fixtures are names that a local or a column must leave to pytest, pytest-django and unittest.
	fixtures = wordSet(`self request monkeypatch tmp_path tmp_path_factory tmpdir capsys capfd caplog recwarn cache
		pytestconfig subtests settings db client rf`)
	// hooks are names that a runner calls or reads when it finds them in a test module.
	hooks = wordSet(`setup teardown setup_module teardown_module setup_function teardown_function setUpModule
		tearDownModule load_tests pytestmark`)
	// ambiguous names look like digits, and linters refuse them.
	ambiguous = wordSet("l I O")
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// folded covers the letters that Python replaces in an identifier (NFKC), so that the name it binds
// would differ from the name we wrote.
var folded = []span{
	{0xAA, 0xBA}, {0x132, 0x133}, {0x13F, 0x140}, {0x149, 0x149}, {0x17F, 0x17F}, {0x1C4, 0x1CC}, {0x1F1, 0x1F3},
	{0x2B0, 0x37A}, {0x3D0, 0x3D6}, {0x3F0, 0x3F9}, {0x587, 0x587}, {0x958, 0x95F}, {0xE33, 0xE33},
	{0x1D2C, 0x1DBF}, {0x1E9A, 0x1E9B}, {0x2070, 0x218F}, {0x2E2F, 0x2E2F}, {0x3131, 0x318E}, {0xF900, 0xFFEF},
	{0x1D400, 0x1D7FF}, {0x1EE00, 0x1EEFF}, {0x2F800, 0x2FA1F},
}

func inIdentifier(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.Mc) && visible(r) && !within(folded, r)
}

func isIdentifier(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return (first == '_' || unicode.IsLetter(first)) && !keywords[s] &&
		!strings.ContainsFunc(s, func(r rune) bool { return !inIdentifier(r) })
}

// sanitized replaces what an identifier cannot hold.
func sanitized(s string) string {
	return strings.Map(func(r rune) rune {
		if inIdentifier(r) {
			return r
		}
		return '_'
	}, s)
}

// snakeCase turns "HTTPClient" into "http_client".
func snakeCase(name string) string {
	runes := []rune(name)
	var out []rune
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && runes[i-1] != '_' &&
			(!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
			out = append(out, '_')
		}
		out = append(out, unicode.ToLower(r))
	}
	return string(out)
}

func camelCase(stem string) string {
	var out strings.Builder
	for word := range strings.FieldsFuncSeq(sanitized(stem), func(r rune) bool { return r == '_' }) {
		first, size := utf8.DecodeRuneInString(word)
		out.WriteString(string(unicode.ToUpper(first)) + word[size:])
	}
	return out.String()
}

func firstPart(dotted string) string {
	first, _, _ := strings.Cut(dotted, ".")
	return first
}

func lastPart(dotted string) string { return dotted[strings.LastIndex(dotted, ".")+1:] }

// firstFree returns the first candidate that is not taken, or else the first with a number.
func firstFree(taken func(string) bool, candidates ...string) string {
	for _, name := range candidates {
		if !taken(name) {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := strings.TrimSuffix(candidates[0], "_") + "_" + strconv.Itoa(n); !taken(name) {
			return name
		}
	}
}

// local reserves a name like wish that shadows nothing.
func (b *body) local(wish string) string {
	wish = strings.Trim(sanitized(wish), "_")
	if !isIdentifier(wish + "_") {
		wish = "value"
	}
	candidates := []string{wish, "other_" + wish}
	switch {
	case builtins[wish] || keywords[wish] || ambiguous[wish]:
		candidates[0] = wish + "_"
	case fixtures[wish] || b.file.imports.taken(wish):
		candidates[0] = "the_" + wish
	}
	name := firstFree(func(name string) bool { return b.locals[name] || b.file.imports.taken(name) }, candidates...)
	b.locals[name] = true
	return name
}
