package printer

import (
	"regexp"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// broad are the builtin exceptions whose subclasses mean quite different faults.
var broad = wordSet("BaseException Exception ArithmeticError LookupError OSError")

// maxEscapes is the most backslashes with which a pattern still reads as its message.
const maxEscapes = 3

// expectError gives the manager that expects the exception, and notes the assertions to follow it.
func (s *scenario) expectError() []manager {
	raises := s.test.Raises
	if raises == nil {
		return nil
	}
	exact := raises.Class.Module == "builtins" && broad[raises.Class.Name]
	class := s.column("error", false, func() *node { return atom(s.ref(raises.Class)) })
	expect := func(pattern *node) *node {
		switch {
		case s.file.pytest() && pattern != nil:
			return call(s.module("pytest")+".raises", class, keyword("match", pattern))
		case s.file.pytest():
			return call(s.module("pytest")+".raises", class)
		case pattern != nil:
			return call("self.assertRaisesRegex", class, pattern)
		}
		return call("self.assertRaises", class)
	}

	var pattern, whole *node
	if message := raises.Message; message != nil && message.Kind == unit.Varies {
		pattern = endsPattern(message)
	} else if message != nil {
		whole = s.column("message", true, func() *node { return s.value(message) })
		switch escaped := regexp.QuoteMeta(message.Text); {
		case !s.file.pytest():
		case s.tabulating():
			pattern, whole = atom(`f"^{`+s.module("re")+".escape("+whole.flat+`)}$"`), nil
		case len(escaped)-len(message.Text) <= maxEscapes:
			if anchored := regex("^" + escaped + "$"); anchored.flat[0] == 'r' && fits(s.indent+step+class.flat+", match="+anchored.flat) {
				pattern, whole = anchored, nil
			}
		}
	}

	m := manager{value: expect(pattern)}
	if exact || whole != nil || len(s.checksOf(unit.OfError)) > 0 {
		m.as = s.local("raised")
		s.raised = atom(m.as + ".exception")
		if s.file.pytest() {
			s.raised = atom(m.as + ".value")
		}
	}
	if exact {
		s.afterwards = append(s.afterwards, s.compare(call("type", s.raised), "is", class))
	}
	if whole != nil {
		s.afterwards = append(s.afterwards, s.compare(call("str", s.raised), "==", whole))
	}
	return []manager{m}
}

func regex(pattern string) *node { return (&text{points: codePoints(pattern), pattern: true}).node() }

// endsPattern matches a message of which only the start and the end are stable. It is nil if neither is.
func endsPattern(message *unit.Value) *node {
	var ends [2]string
	for i, end := range message.Items[:min(2, len(message.Items))] {
		ends[i] = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(regexp.QuoteMeta(end.Text))
	}
	switch prefix, suffix := ends[0], ends[1]; {
	case prefix != "" && suffix != "":
		return regex("(?s)^" + prefix + ".*" + suffix + "$")
	case prefix != "":
		return regex("^" + prefix)
	case suffix != "":
		return regex(suffix + "$")
	}
	return nil
}

func (s *scenario) expectWarnings() []manager {
	var classes []*node
	for _, class := range s.test.Warns {
		classes = append(classes, atom(s.ref(class)))
	}
	switch {
	case len(classes) == 0:
		return nil
	case len(classes) > 1: // nested, the inner one would swallow what the outer one waits for
		return []manager{{value: call(s.helper("expect_warnings"), classes...)}}
	case s.file.pytest():
		return []manager{{value: call(s.module("pytest")+".warns", classes...)}}
	}
	return []manager{{value: call("self.assertWarns", classes...)}}
}
