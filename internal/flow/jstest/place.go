package jstest

import (
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// Patterns are the globs and /regular expressions/ by which a runner finds its tests.
type Patterns []string

// Match reports whether one of them takes a file. A glob may match the end of its path.
func (p Patterns) Match(file string) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		expression, err := regexp.Compile(patternSource(pattern))
		return err == nil && expression.MatchString(filepath.ToSlash(file))
	})
}

func isRegexp(pattern string) bool {
	return len(pattern) > 2 && pattern[0] == '/' && pattern[len(pattern)-1] == '/'
}

var globSyntax = lazyre.New(`\*\*/|[?@+*]\([^()]*\)|\{[^{}]*\}|\[[^\]]*\]|.`)

func patternSource(pattern string) string {
	if isRegexp(pattern) {
		return pattern[1 : len(pattern)-1]
	}
	return "(^|/)" + globSyntax.ReplaceAllStringFunc(strings.TrimPrefix(pattern, "./"), func(s string) string {
		switch {
		case s == "**/":
			return "(.*/)?"
		case s == "*":
			return "[^/]*"
		case s == "?":
			return "[^/]"
		case len(s) > 1 && s[0] == '[':
			return s
		case len(s) > 1 && s[0] == '{':
			return "(" + strings.ReplaceAll(regexp.QuoteMeta(s[1:len(s)-1]), ",", "|") + ")"
		case len(s) > 1 && s[1] == '(':
			return s[1:] + strings.TrimPrefix(s[:1], "@")
		}
		return regexp.QuoteMeta(s)
	}) + "$"
}

var patternWord = lazyre.New(`[._-][a-z][a-z0-9-]*`)

// Place returns the first file that the patterns take, trying each folder with the usual ending, such as
// ".spec.ts", and then with endings made of the patterns' own words. It returns "" if there is none.
func (p Patterns) Place(folders []string, stem, kind, ext string) string {
	stem = FileStem(stem)
	kinds := []string{kind, ".spec", ".test", ".e2e", ""}
	for _, pattern := range p {
		words := patternWord.FindAllString(path.Base(strings.NewReplacer(`\`, "", "(", "", "{", "", "@", "").Replace(strings.Trim(pattern, "/"))), -1)
		for n := range words {
			kinds = append(kinds, strings.Join(words[:n+1], ""))
		}
	}
	for _, folder := range folders {
		for _, ext := range []string{ext, ".ts", ".js", ".mts", ".mjs"} {
			for _, kind := range kinds {
				if file := filepath.Join(folder, stem+kind+ext); p.Match(file) {
					return file
				}
			}
		}
	}
	return ""
}

// Folders returns the folders under dir that the patterns name, such as e2e for "**/e2e/*.ts".
func (p Patterns) Folders(dir string) []string {
	var folders []string
	for _, pattern := range p {
		segments := strings.Split(strings.ReplaceAll(strings.Trim(pattern, "/"), `\/`, "/"), "/")
		segments = slices.DeleteFunc(segments[:len(segments)-1], func(s string) bool { return strings.ContainsAny(s, `*?[{(\^`) })
		folders = append(folders, filepath.Join(dir, filepath.Join(segments...)))
	}
	return folders
}

// FileStem keeps a name from leading out of its folder.
func FileStem(stem string) string { return strings.NewReplacer("/", "-", `\`, "-").Replace(stem) }

// SameServer reports whether two addresses differ at most in a last slash or in their name for this machine.
func SameServer(a, b string) bool {
	plain := strings.NewReplacer("://127.0.0.1", "://localhost", "://[::1]", "://localhost")
	return plain.Replace(strings.TrimSuffix(a, "/")) == plain.Replace(strings.TrimSuffix(b, "/"))
}

// HasPath reports whether a server's address goes on after its host.
func HasPath(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && strings.Trim(parsed.Path, "/") != ""
}
