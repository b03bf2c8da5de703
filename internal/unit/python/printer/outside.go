package printer

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// captureLogs starts to collect what the call under test logs, if that is checked.
func (s *scenario) captureLogs() []manager {
	checks := s.checksOf(unit.OfLogs)
	switch {
	case len(checks) == 0:
		return nil
	case s.file.pytest():
		s.output[unit.OfLogs] = atom(s.fixture("caplog"))
		if len(s.test.Case.Before) > 0 || slices.ContainsFunc(s.call.Values(), runsCode) {
			s.emit(atom("caplog.clear()  # Discard what the set-up logged."))
		}
		return nil
	case isEmptyList(checks[0]): // assertNoLogs only came with Python 3.10
		return []manager{{value: call(s.helper("assert_no_logs"), atom("self"))}}
	}
	m := manager{value: call("self.assertLogs", keyword("level", str("WARNING"))), as: s.local("logs")}
	s.output[unit.OfLogs] = atom(m.as)
	return []manager{m}
}

func isEmptyList(c unit.Check) bool {
	return len(c.Path) == 0 && c.Op == unit.Equals && c.Value.Kind == unit.List && len(c.Value.Items) == 0
}

// checkOutside asserts what the call left in the log, in the environment or in a module.
func (s *scenario) checkOutside(c unit.Check) {
	switch c.Of {
	case unit.OfLogs:
		if capture := s.output[unit.OfLogs]; capture != nil {
			s.assert(c, call(s.helper("logged"), capture), "records")
		}
	case unit.OfEnv:
		environ := atom(s.module("os") + ".environ")
		if c.Value != nil && c.Value.Kind == unit.None {
			s.assert(c, call(environ.dot("get"), str(c.Name)), "value")
		} else {
			s.assert(c, atom(index(environ, str(c.Name))), "value")
		}
	default:
		module, name, _ := strings.Cut(c.Name, ":")
		holder := unit.Ref{Module: module, Name: strings.TrimSuffix(strings.TrimSuffix(name, lastPart(name)), ".")}
		s.assert(c, attribute(atom(s.ref(holder)), lastPart(name)), "")
	}
}
