package jstest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// Config is what can be learned of a runner's configuration by reading it. It is never run: that could take
// seconds, and do anything.
type Config struct {
	Path string // empty if the project has none
	// members are the expressions of all objects' members, by dotted keys such as "use.baseURL", in order.
	members map[string][]string
	// variables are the expressions of the file's declarations.
	variables map[string]string
}

// parsedConfigs goes by a file's text, so that a long-running server sees each change.
var parsedConfigs sync.Map

// FindConfig looks for the file stem.ts, stem.js and so on from dir up to root.
func FindConfig(root, dir, stem string) Config {
	for {
		for _, ext := range []string{".ts", ".js", ".mts", ".mjs", ".cts", ".cjs"} {
			path := filepath.Join(dir, stem+ext)
			if text, err := os.ReadFile(path); err == nil {
				return readConfig(path, string(text))
			}
		}
		if parent := filepath.Dir(dir); dir == root || parent == dir || !Inside(root, parent) {
			return Config{}
		}
		dir = filepath.Dir(dir)
	}
}

// ProjectConfig is FindConfig for a test that has no place yet. It also takes the one configuration that is
// in a folder of the root, such as e2e or frontend.
func ProjectConfig(root, dir, stem string) Config {
	if dir == "" {
		dir = root
	}
	if config := FindConfig(root, dir, stem); config.Path != "" {
		return config
	}
	var found []Config
	entries, _ := os.ReadDir(root) // an unreadable root has no configuration
	for _, entry := range entries {
		if folder := filepath.Join(root, entry.Name()); entry.IsDir() {
			if config := FindConfig(folder, folder, stem); config.Path != "" {
				found = append(found, config)
			}
		}
	}
	if len(found) != 1 {
		return Config{}
	}
	return found[0]
}

// Inside reports whether path is dir or under it.
func Inside(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func readConfig(path, text string) Config {
	parsed, ok := parsedConfigs.Load(text)
	if !ok {
		config := Config{members: map[string][]string{}, variables: map[string]string{}}
		for tokens := tokenize(text); len(tokens) > 0; {
			tokens = tokens[min(len(tokens), 1+config.read(tokens, "", "")):]
		}
		parsed = config
		parsedConfigs.Store(text, config)
	}
	config := parsed.(Config)
	config.Path = path
	return config
}

var configToken = lazyre.New(`^(?:(\s+|//.*|/\*(?s:.*?)\*/)|[\w$]+|(?s:.))`)

func tokenize(text string) []string {
	var tokens []string
	for previous := "("; text != ""; {
		m := configToken.FindStringSubmatch(text)
		token := m[0]
		if m[1] == "" {
			if token != "/" || strings.Contains("(,=:[|&?", previous) {
				token = text[:max(len(token), jscode.LiteralLength(text))]
			}
			tokens, previous = append(tokens, token), token
		}
		text = text[len(token):]
	}
	return tokens
}

// read notes members and declarations, and returns how many tokens come before a closing bracket or one of stops.
func (c Config) read(tokens []string, path, stops string) int {
	at := func(i int) string {
		if i < 0 || i >= len(tokens) {
			return "\n"
		}
		return tokens[i]
	}
	isDeclaration := func(token string) bool { return token == "const" || token == "let" || token == "var" }
	i := 0
	for ; i < len(tokens) && !strings.Contains(")]}"+stops, tokens[i]); i++ {
		token, startsMember := tokens[i], stops == "" && (i == 0 || at(i-1) == ",")
		switch key := strings.TrimPrefix(path+"."+strings.Trim(token, `'"`), "."); {
		case strings.Contains("([{", token):
			i += 1 + c.read(tokens[i+1:], path, "")
		case stops != "" && (isDeclaration(token) || token == "export" || token == "module"):
			return i // a statement without a semicolon has ended
		case isDeclaration(token) && at(i+2) == "=":
			n := c.read(tokens[i+3:], path, ",;")
			c.variables[tokens[i+1]] = strings.Join(tokens[i+3:i+3+n], "\n")
			i += 2 + n
		case startsMember && at(i+1) == ":":
			n := c.read(tokens[i+2:], key, ",;")
			c.members[key] = append(c.members[key], strings.Join(tokens[i+2:i+2+n], "\n"))
			i += 1 + n
		case startsMember && strings.Contains(",}", at(i+1)):
			c.members[key] = append(c.members[key], token)
		}
	}
	return min(i, len(tokens))
}

// Has reports whether the configuration sets a member, such as "use.baseURL".
func (c Config) Has(key string) bool { return len(c.members[key]) > 0 }

// Literals returns the strings, numbers and /regular expressions/ in what is given for a member, in order.
// Variables are followed. A member in a list, such as "projects.testDir", gives those of every item.
func (c Config) Literals(key string) []string {
	var literals []string
	for _, expression := range c.members[key] {
		literals = append(literals, c.literals(expression, 0)...)
	}
	return literals
}

// Default returns the last literal of a member: in "process.env.X || 'a'", what holds unless told otherwise.
func (c Config) Default(key string) string { return lastOf(c.Literals(key)) }

func lastOf(literals []string) string {
	if len(literals) == 0 {
		return ""
	}
	return literals[len(literals)-1]
}

var substitution = lazyre.New(`\$\{[^{}]*\}`)

func (c Config) literals(expression string, depth int) []string {
	const deepest = 5 // variables may refer to each other
	var literals []string
	tokens := tokenize(expression)
	for i, token := range tokens {
		switch {
		case depth > deepest || i > 0 && tokens[i-1] == "." || i > 1 && tokens[i-1] == "[" && tokens[i-2] == "env":
		case len(token) > 1 && strings.Contains("'\"`", token[:1]):
			literals = append(literals, substitution.ReplaceAllStringFunc(token[1:len(token)-1], func(s string) string {
				return lastOf(c.literals(s[2:len(s)-1], depth+1))
			}))
		case len(token) > 1 && token[0] == '/' || token[0] >= '0' && token[0] <= '9':
			literals = append(literals, token)
		default:
			literals = append(literals, c.literals(c.variables[token], depth+1)...)
		}
	}
	return literals
}

// Number returns a member that is a number or a product of numbers, such as 60 * 1000, or else 0.
func (c Config) Number(key string) int {
	product := 0
	for _, literal := range c.Literals(key) {
		var n int
		if json.Unmarshal([]byte(strings.ReplaceAll(literal, "_", "")), &n) != nil {
			return 0
		}
		if product == 0 || !strings.Contains(c.members[key][0], "*") || strings.Contains(c.members[key][0], "?") {
			product = max(product, n)
		} else {
			product *= n
		}
	}
	return product
}

// IsModule reports whether Node takes a file for an ES module.
func IsModule(path string) bool {
	if ext := filepath.Ext(path); len(ext) == len(".mts") && !strings.HasSuffix(ext, "x") {
		return ext[1] == 'm'
	}
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil {
			var manifest struct{ Type string }
			return strings.Contains(string(text), `"module"`) &&
				json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\ufeff")), &manifest) == nil && manifest.Type == "module"
		}
		if dir == filepath.Dir(dir) {
			return false
		}
	}
}

// Extension returns ".js" for a project whose runner is configured in JavaScript and that has no
// TypeScript, and otherwise ".ts".
func (c Config) Extension(root string) string {
	hasTypeScript := slices.ContainsFunc([]string{root, filepath.Dir(c.Path)}, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "tsconfig.json"))
		return err == nil
	})
	if strings.HasSuffix(c.Path, "js") && !hasTypeScript {
		return ".js"
	}
	return ".ts"
}
