package author

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/suite"
)

// secrets are the values of a test's variables. A page may show one, and it must go no further.
type secrets struct {
	values  map[string]string // by name
	names   map[string]string // by value, in small letters
	pattern *regexp.Regexp    // nil if there are none
}

// shortValue is in bytes. A shorter one is looked for only as a whole word.
const shortValue = 8

func secretsOf(test *suite.Test, lookupEnv func(string) (string, bool)) secrets {
	var names []string
	for _, variable := range test.Variables() {
		names = append(names, variable.Text)
	}
	return secretsNamed(names, lookupEnv)
}

func secretsNamed(names []string, lookupEnv func(string) (string, bool)) secrets {
	s := secrets{values: map[string]string{}, names: map[string]string{}}
	var patterns []string
	for _, name := range names {
		value, _ := lookupEnv(name)
		s.values[name] = value
		if value = strings.ToValidUTF8(strings.TrimSpace(value), ""); value == "" {
			continue
		}
		if s.names[strings.ToLower(value)] = cmp.Or(s.names[strings.ToLower(value)], name); len(value) < shortValue {
			patterns = append(patterns, ground.Bounded(value))
		} else {
			patterns = append(patterns, regexp.QuoteMeta(value))
		}
	}
	if patterns != nil {
		slices.SortFunc(patterns, func(a, b string) int { return len(b) - len(a) })
		s.pattern = regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))
	}
	return s
}

// expand gives some words of the suite as the page would show them.
func (s secrets) expand(words string) string {
	return suite.Text(words).Expand(func(ref flow.Part) string { return s.values[ref.Text] })
}

// refer puts a reference in place of each value.
func (s secrets) refer(text string) flow.Text {
	if s.pattern == nil {
		return flow.Text(text)
	}
	return flow.Text(s.pattern.ReplaceAllStringFunc(text, func(value string) string {
		return string(flow.Ref(flow.Env, s.names[strings.ToLower(value)]))
	}))
}

// hide makes what came from the page fit for a message or a prompt.
func (a *author) hide(text string) string { return a.Redact(a.secrets.refer(text).String()) }
