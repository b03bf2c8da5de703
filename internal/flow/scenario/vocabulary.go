package scenario

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

// The names of the mapping files, without an extension.
const (
	actionMappings = "action-mappings"
	checkMappings  = "assertion-mappings"
)

var mappingName = lazyre.New(`^[a-z_][a-z0-9_]*$`)

// A vocabulary is the user's own actions and checks.
type vocabulary struct {
	actions, checks map[string]*mapping
	problems        Problems
	warnings        []string
}

// A mapping gives a name either steps, or something for each format. Its parts are kept as they are
// written, and read at each use with that use's parameters.
type mapping struct {
	name     string
	at       *tree.Node
	params   []string
	defaults []tree.Pair
	steps    *tree.Node

	playwright, postman *tree.Node // code
	imports             []*tree.Node
	// The requests are mappings with a method and a url.
	postmanRequest, restRequest *tree.Node
	restExpect                  *tree.Node
}

// IsMappings reports whether a path has the name of a mapping file.
func IsMappings(path string) bool {
	return isYAML(path) && (stem(path) == actionMappings || stem(path) == checkMappings)
}

// CheckMappings validates a mapping file by itself, and returns its warnings. Any error is of type Problems.
func (r *Reader) CheckMappings(path string) ([]string, error) {
	v := r.mappingFile(path)
	if len(v.problems) > 0 {
		return v.warnings, v.problems
	}
	return v.warnings, nil
}

// vocabulary merges the mapping files around a folder. Of two with one name, the nearer mapping wins.
func (r *Reader) vocabulary(dir string) *vocabulary {
	return r.vocabularies.get(dir, func() *vocabulary {
		merged := &vocabulary{actions: map[string]*mapping{}, checks: map[string]*mapping{}}
		for _, parent := range slices.Backward(r.around(dir)) {
			for _, folder := range []string{filepath.Join(parent, "config"), filepath.Join(parent, "mappings"), parent} {
				for _, name := range []string{actionMappings + ".yml", actionMappings + ".yaml", checkMappings + ".yml", checkMappings + ".yaml"} {
					if r.has(folder, name) {
						file := r.mappingFile(filepath.Join(folder, name))
						maps.Copy(merged.actions, file.actions)
						maps.Copy(merged.checks, file.checks)
						merged.problems, merged.warnings = append(merged.problems, file.problems...), append(merged.warnings, file.warnings...)
					}
				}
			}
		}
		return merged
	})
}

func (r *Reader) mappingFile(path string) *vocabulary {
	return r.vocabularies.get(path, func() *vocabulary {
		b, doc := newBuilder(r), r.load(path)
		b.vocabulary, b.problems = &vocabulary{}, doc.problems
		isActions, mappings := stem(path) == actionMappings, map[string]*mapping{}
		if doc.root != nil {
			for _, pair := range b.mappingEntries(doc.root) {
				m := b.defineMapping(pair, isActions)
				mappings[m.name] = m
			}
		}
		if isActions {
			b.vocabulary.actions = mappings
		} else {
			b.vocabulary.checks = mappings
		}
		b.vocabulary.problems, b.vocabulary.warnings = b.sortedProblems(), b.warnings
		return b.vocabulary
	})
}

// mappingEntries also accepts the mappings under a heading, beside a version.
func (b *builder) mappingEntries(root *tree.Node) []tree.Pair {
	f := b.fields(root, "a mapping file")
	if version := f.take("format_version"); b.integer(version) > formatVersion {
		b.fail(version, "these mappings are in a newer format than this testwright reads").Hint("upgrade testwright")
	}
	if version := f.peek("version"); version != nil && version.IsScalar() {
		f.take("version")
	}
	pairs := f.rest()
	if len(pairs) == 1 && slices.Contains([]string{"actions", "assertions", "checks", "mappings"}, pairs[0].Key.Text) {
		return b.entries(pairs[0].Value, pairs[0].Key.Text)
	}
	return pairs
}

func (b *builder) defineMapping(pair tree.Pair, isAction bool) *mapping {
	m := &mapping{name: pair.Key.Text, at: pair.Key}
	if !mappingName.MatchString(m.name) {
		b.fail(pair.Key, "%q cannot name a mapping", m.name).Hint("use small letters, digits and underscores")
	}
	if m.steps = pair.Value; m.steps.Kind != tree.List {
		f := b.fields(pair.Value, "the mapping "+m.name)
		f.take("description")
		b.defineParams(m, f.take("params"))
		m.steps = f.take("steps", "checks", "assertions")
		b.defineFormats(m, f, isAction)
		f.done()
	}
	if m.steps != nil && len(m.steps.Items) == 0 {
		b.fail(m.steps, "the mapping %s needs a list of one or more steps here", m.name)
	}
	return m
}

// defineParams reads a list of names, or a mapping from names to their defaults.
func (b *builder) defineParams(m *mapping, n *tree.Node) {
	if n != nil && n.Kind == tree.Map {
		m.params, m.defaults = append(m.params, n.Keys()...), append(m.defaults, n.Pairs...)
		return
	}
	m.params = append(m.params, each(b.items(n), b.prose)...)
}

func (b *builder) defineFormats(m *mapping, f *fields, isAction bool) {
	playwright, postman, rest := f.take("playwright"), f.take("postman"), f.take("restclient", "http")
	switch hasFormat := cmp.Or(playwright, postman, rest) != nil; {
	case hasFormat && m.steps != nil:
		b.fail(m.at, "the mapping %s has both steps and code", m.name).Hint("steps work for every format, so keep only one")
	case !hasFormat && m.steps == nil:
		f.missing("`steps`, `playwright`, `postman` or `restclient`", []string{"steps", "playwright", "postman", "restclient"})
	}
	if playwright != nil {
		part := b.codePart(playwright, "`playwright`")
		m.playwright, m.imports = b.scalar(part.need("code")), b.items(part.take("imports"))
		b.defineParams(m, part.take("params"))
		for _, class := range m.imports {
			if name := b.prose(cmp.Or(class.Get("class"), class)); !className.MatchString(name) {
				b.fail(class, "%q is not the name of a class", name)
			}
		}
		part.done()
	}
	switch {
	case postman != nil && isAction:
		m.postmanRequest, m.postman = postman, b.defineRequest(m, postman, "`postman`", "tests")
	case postman != nil:
		part := b.codePart(postman, "`postman`")
		m.postman = b.scalar(part.need("code", "tests"))
		b.defineParams(m, part.take("params"))
		part.done()
	}
	switch {
	case rest != nil && isAction:
		m.restRequest, m.restExpect = rest, b.defineRequest(m, rest, "`restclient`", "expect")
	case rest != nil:
		part := b.codePart(rest, "`restclient`")
		m.restExpect = b.scalar(part.need("expect"))
		b.defineParams(m, part.take("params"))
		part.done()
	}
}

var className = lazyre.New(`^[\pL_$][\pL\pN_$]*$`)

// codePart lets the code stand alone, in place of a mapping that holds it.
func (b *builder) codePart(n *tree.Node, what string) *fields {
	if n.Kind == tree.String {
		return &fields{b: b, at: n, what: what, short: n}
	}
	return b.fields(n, what)
}

// defineRequest checks a request's keys, and returns the value of the one that says what to expect.
func (b *builder) defineRequest(m *mapping, n *tree.Node, what, expectKey string) *tree.Node {
	part := b.fields(n, what)
	defer part.done()
	if method := part.need("method"); method != nil && !strings.Contains(method.Text, "{{") {
		b.method(method)
	}
	b.scalar(part.need("url"))
	for _, key := range []string{"body", "json", "form", "headers", "query"} {
		part.take(key)
	}
	b.defineParams(m, part.take("params"))
	return b.scalar(part.take(expectKey))
}
