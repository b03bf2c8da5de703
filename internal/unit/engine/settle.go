package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/choose"
	"github.com/testwright/testwright/internal/unit/inputs"
)

const (
	// The order of two strings in a set is the same in all of these processes once in 256 times,
	// and verification then has a further one.
	processesForOrder = 8
	// After a failure the cause is not chance, and a few are enough.
	processesForFailure = 3
	mostVerifications   = 6
)

// settle observes the picks afresh, makes them tests, and verifies those. A test that fails is
// first weakened to what holds in other processes, then relieved of its printed text and message, then dropped.
func (e *engine) settle(ctx context.Context) error {
	err := e.wave(ctx, e.targets, func(ctx context.Context, t *target, session unit.Session) error {
		defer e.step("observed", t)
		return choose.Observe(ctx, session, t.chooser.Picks)
	})
	if err != nil {
		return err
	}
	var unordered []*choose.Pick
	for _, t := range e.where(func(t *target) bool { return t.explorer.Unordered }) {
		unordered = append(unordered, t.chooser.Picks...)
	}
	if err := e.observeElsewhere(ctx, unordered, processesForOrder); err != nil {
		return err
	}
	failures := map[*choose.Pick]int{}
	for round := 1; ; round++ {
		suite := e.suite()
		if len(suite.Groups) == 0 {
			return nil
		}
		failed, err := e.verify(ctx, suite)
		if err != nil || len(failed) == 0 {
			return err
		}
		var again []*choose.Pick
		for _, t := range e.targets {
			for i, pick := range t.picks {
				reason, isFailed := failed[t.tests[i]]
				if !isFailed {
					continue
				}
				switch failures[pick]++; {
				case failures[pick] == 1 && round < mostVerifications:
					again = append(again, pick)
				case !pick.Quiet && assertsText(t.tests[i]):
					pick.Quiet = true
				default:
					t.reject(pick, reason)
				}
			}
		}
		if err := e.observeElsewhere(ctx, again, processesForFailure); err != nil {
			return err
		}
	}
}

// verify returns the tests that fail. If most do, one function's tests may have spoilt the process for the
// rest, so only those that also fail without the others are blamed.
func (e *engine) verify(ctx context.Context, suite *unit.Suite) (map[*unit.Test]string, error) {
	failed, err := e.subject.Verify(ctx, suite)
	var failing []*unit.Group
	for _, group := range suite.Groups {
		if !slices.ContainsFunc(group.Tests, func(t *unit.Test) bool { return failed[t] == "" }) {
			failing = append(failing, group)
		}
	}
	if err != nil || len(failing) < 2 || len(failing)*2 < len(suite.Groups) {
		return failed, err
	}
	guilty, err := e.failingApart(ctx, suite, failing)
	if len(guilty) == 0 {
		return failed, err
	}
	return guilty, err
}

// failingApart verifies each half of the groups by itself, and halves again where anything fails.
func (e *engine) failingApart(ctx context.Context, suite *unit.Suite, groups []*unit.Group) (map[*unit.Test]string, error) {
	guilty := map[*unit.Test]string{}
	for half := range slices.Chunk(groups, (len(groups)+1)/2) {
		part := *suite
		part.Groups = half
		failed, err := e.subject.Verify(ctx, &part)
		if err == nil && len(failed) > 0 && len(half) > 1 {
			if len(guilty) > 0 {
				return nil, nil // both halves fail, so no one function is the cause
			}
			failed, err = e.failingApart(ctx, suite, half)
		}
		if err != nil {
			return nil, err
		}
		maps.Copy(guilty, failed)
	}
	return guilty, nil
}

func assertsText(test *unit.Test) bool {
	return test.Raises != nil && test.Raises.Message != nil || slices.ContainsFunc(test.Checks, func(c unit.Check) bool { return c.Of == unit.OfStdout || c.Of == unit.OfStderr })
}

func (t *target) reject(pick *choose.Pick, reason string) {
	t.chooser.Picks = slices.DeleteFunc(t.chooser.Picks, func(p *choose.Pick) bool { return p == pick })
	t.rejected = append(t.rejected, reason)
	kind := Nondeterministic
	if strings.HasPrefix(reason, "a fixture") || strings.HasPrefix(reason, "under the test runner it") {
		kind = Blocked
	}
	t.addFinding(Finding{Kind: kind, Case: pick.Case, Detail: reason})
}

func (e *engine) observeElsewhere(ctx context.Context, picks []*choose.Pick, processes int) error {
	if len(picks) == 0 {
		return nil
	}
	cases := make([]*unit.Case, len(picks))
	for i, pick := range picks {
		cases[i] = pick.Case
	}
	byProcess, err := e.subject.Elsewhere(ctx, cases, processes)
	for _, outcomes := range byProcess {
		for i, pick := range picks {
			pick.Outcomes = append(pick.Outcomes, outcomes[i])
		}
	}
	return err
}

// suite makes tests of the picks as they now stand.
func (e *engine) suite() *unit.Suite {
	var state []unit.Pin
	for _, t := range e.targets {
		for _, pin := range t.explorer.Dirty {
			if !slices.ContainsFunc(state, func(known unit.Pin) bool { return *known.At == *pin.At }) {
				state = append(state, pin)
			}
		}
	}
	suite := &unit.Suite{Module: e.subject.Program().Name}
	stems := Stems(e.subject.Program().Targets)
	names := map[string]bool{}
	for _, t := range e.targets {
		for {
			t.picks = t.chooser.MostValuable(e.MaxTests)
			t.tests = t.chooser.Tests(t.picks, state)
			i := slices.Index(t.tests, nil)
			if i < 0 {
				break
			}
			t.reject(t.picks[i], "nothing about its outcome is the same from one run to the next")
		}
		for _, test := range t.tests {
			// One function's name and label can spell another's: parse + with_date, parse_with + date.
			for names[stems[t.Callable]+"_"+test.Label] || test.Label != "" && names[stems[t.Callable]+"_"+test.Label+"_"] {
				test.Label += "_case"
			}
			names[stems[t.Callable]+"_"+test.Label] = true
		}
		if len(t.tests) > 0 {
			suite.Groups = append(suite.Groups, &unit.Group{Target: t.Callable, Stem: stems[t.Callable], Tests: t.tests})
		}
	}
	return suite
}

// Stems gives each target a different start for the names of its tests.
func Stems(targets []*unit.Callable) map[*unit.Callable]string {
	stems, taken := map[*unit.Callable]string{}, map[string]bool{}
	for _, private := range []bool{false, true} {
		for _, t := range targets {
			if t.Private != private {
				continue
			}
			stem := choose.Snake(t.Name)
			if t.Form == unit.Constructor {
				stem += "_init"
			}
			for taken[stem] || stem == "" {
				stem += map[bool]string{true: "_operator", false: "_other"}[inputs.IsOperator(t)]
			}
			stems[t], taken[stem] = stem, true
		}
	}
	return stems
}

// A run that is still going after this many steps is reported as a hang.
const hangSteps = 200_000

// examineFailures turns the runs that could not become tests into findings, with simple inputs.
func (e *engine) examineFailures(ctx context.Context, t *target, session unit.Session) error {
	for _, entry := range t.explorer.FailedEntries() {
		status := entry.Run.Status
		if !entry.Fits || status == unit.Misused || status == unit.Invalid {
			continue
		}
		// An input that the search made up may lead outside, such as the path "/". That is only worth
		// a word if it kept some line from being tested.
		if status == unit.Blocked && len(t.chooser.Picks) > 0 && !slices.ContainsFunc(entry.Run.Hits, func(id int) bool {
			return e.marks.Marks[id] != nil && e.marks.Marks[id].Kind == unit.MarkLine && !t.explorer.Reached(id)
		}) && slices.ContainsFunc(t.chooser.Picks, usesFolder) {
			continue
		}
		if status != unit.Killed {
			var err error
			if entry, err = t.chooser.Simplest(ctx, session, entry); err != nil {
				return err
			}
		}
		finding := Finding{Kind: Hang, Case: entry.Case, Detail: entry.Run.Detail}
		if n := len(entry.Run.Stack); n > 0 {
			finding.Line = entry.Run.Stack[n-1]
		}
		switch {
		case status == unit.Blocked:
			finding.Kind = Blocked
		case status == unit.Unstable:
			finding.Kind = Nondeterministic
		case entry.Run.Class == unit.ClassRecursion:
			// Deep recursion on a large input is ordinary; on a small one it has no end.
			if inputs.Magnitude(entry.Case) > 50 {
				continue
			}
			finding.Detail = "the recursion does not end"
		case status == unit.Hung && entry.Run.Class == unit.ClassWait:
		case status == unit.Hung:
			runs, err := session.Run(ctx, []*unit.Case{entry.Case}, unit.RunOptions{Steps: hangSteps})
			if err != nil {
				return err
			}
			if runs[0].Status != unit.Hung && runs[0].Status != unit.Killed || inputs.Magnitude(entry.Case) > 20 && !e.isInOpenLoop(finding.Line, t) {
				continue
			}
			finding.Detail = fmt.Sprintf("still running after %d turns of its loops", hangSteps)
		}
		t.addFinding(finding)
	}
	return nil
}

func usesFolder(pick *choose.Pick) bool {
	return slices.ContainsFunc(pick.Case.World, func(p unit.Pin) bool { return p.Kind == unit.PinFolder })
}

// isInOpenLoop tells a loop that runs on a condition from one over items, which only takes long.
func (e *engine) isInOpenLoop(line int, t *target) bool {
	return !slices.ContainsFunc(e.marks.ByScope[t.Line], func(m *unit.Mark) bool { return m.Line == line && m.Loop && m.Kind == unit.MarkBranch && m.Words != "" })
}

// addFinding keeps the first finding of each kind and cause.
func (t *target) addFinding(finding Finding) {
	finding.Function = t.Name
	if !slices.ContainsFunc(t.findings, func(f Finding) bool {
		return f.Kind == finding.Kind && (f.Kind == Nondeterministic || f.Kind == Blocked && f.Line == finding.Line || f.Detail == finding.Detail && f.Line == finding.Line)
	}) {
		t.findings = append(t.findings, finding)
	}
}
