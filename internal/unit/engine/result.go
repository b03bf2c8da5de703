package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/choose"
	"github.com/testwright/testwright/internal/unit/search"
)

// The kinds of finding.
const (
	Crashes          = "crash"
	Hang             = "hang"
	Nondeterministic = "nondeterministic"
	Blocked          = "blocked"
)

// Why a line is not covered, besides Blocked.
const (
	Unreachable = "unreachable"
	NotReached  = "not_reached"
)

// Result is a verified suite and the account of it.
type Result struct {
	Suite   *unit.Suite
	Targets []TargetResult
	// Reproducible is false when the wall clock cut the work short.
	Reproducible      bool
	Covered, Branches int
	Killed, Mutants   int
	Survivors         []unit.Mutant
	Uncovered         []Uncovered
	Findings          []Finding
}

// TargetResult is one target's share of a result.
type TargetResult struct {
	Target *unit.Callable
	Group  *unit.Group // nil if it got no test
	// Worthwhile is how many tests it would have without a limit.
	Worthwhile int
	Reason     string // why it got no test
}

// Finding is something that the code's author should see.
type Finding struct {
	Kind, Function, Detail string
	Case                   *unit.Case
	Line                   int
}

// Uncovered is a line that no test runs, or whose branch no test takes.
type Uncovered struct {
	Line           int
	Status, Reason string
}

func (e *engine) result(ctx context.Context) (*Result, error) {
	r := &Result{Suite: e.suite(), Reproducible: !e.cut.Load()}
	covered, killed := map[int]bool{}, map[int]bool{}
	groups := r.Suite.Groups
	for _, t := range e.targets {
		share := TargetResult{Target: t.Callable, Worthwhile: len(t.chooser.Picks)}
		if len(t.tests) > 0 {
			share.Group, groups = groups[0], groups[1:]
		} else {
			share.Reason = e.whyNoTest(t)
		}
		for _, pick := range t.picks {
			for _, id := range slices.Concat(pick.Outcomes[0].Hits, pick.Outcomes[0].Around) {
				covered[id] = true
			}
			merged, stability := choose.Merge(pick.Outcomes)
			for mutant := range pick.Kills {
				// What varies is not asserted, so a difference in it is no kill.
				killed[mutant] = killed[mutant] || stability != choose.Varied && !pick.Quiet
			}
			t.findIn(pick, merged, stability)
		}
		r.Targets, r.Findings = append(r.Targets, share), append(r.Findings, t.findings...)
		r.Reproducible = r.Reproducible && !t.explorer.Cut
	}
	r.Findings = withoutRepeatedCrashes(r.Findings)
	scopes := e.accountedScopes(covered)
	e.accountForMarks(r, scopes, covered)
	var survivors []int
	for _, mutant := range e.subject.Program().Mutants {
		if !scopes[mutant.Scope] {
			continue
		}
		if r.Mutants++; killed[mutant.ID] {
			r.Killed++
		} else {
			r.Survivors, survivors = append(r.Survivors, mutant), append(survivors, mutant.ID)
		}
	}
	changes, err := e.subject.NameMutants(ctx, survivors)
	for i, change := range changes {
		r.Survivors[i].Change = change
	}
	return r, err
}

func (t *target) findIn(pick *choose.Pick, merged unit.Outcome, stability choose.Stability) {
	switch stability {
	case choose.Varied:
		t.addFinding(Finding{Kind: Nondeterministic, Case: pick.Case, Detail: "part of its outcome varies between runs; only the rest is asserted"})
	case choose.Reordered:
		t.addFinding(Finding{Kind: Nondeterministic, Case: pick.Case, Detail: "the order of its result varies between runs; only the items are asserted"})
	}
	if pick.Run.Status == unit.Crashed || pick.Run.Status == unit.Misused {
		finding := Finding{Kind: Crashes, Case: pick.Case, Detail: merged.Class + ": " + merged.Detail}
		if n := len(merged.Stack); n > 0 {
			finding.Line = merged.Stack[n-1]
		}
		t.addFinding(finding)
	}
}

// withoutRepeatedCrashes reports a crash in shared code once, not for each caller.
func withoutRepeatedCrashes(findings []Finding) []Finding {
	type place struct {
		line   int
		detail string
	}
	seen := map[place]bool{}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		repeats := f.Kind == Crashes && f.Line > 0 && seen[place{f.Line, f.Detail}]
		seen[place{f.Line, f.Detail}] = true
		return repeats
	})
}

func (e *engine) whyNoTest(t *target) string {
	if len(t.rejected) > 0 {
		return "no test of it held up: " + t.rejected[0]
	}
	if t.Receiver != "" && len(e.catalog.Class(t.Receiver).Makers) == 0 {
		return fmt.Sprintf("no public way to make a %s was found", e.catalog.Class(t.Receiver).Name)
	}
	reason := "no call of it could be made"
	for _, entry := range t.explorer.FailedEntries() {
		switch run := entry.Run; run.Status {
		case unit.Blocked:
			return "it " + run.Detail
		case unit.Hung, unit.Killed:
			reason = "no call of it finished"
		case unit.Unstable:
			reason = run.Detail
		case unit.Misused:
			return fmt.Sprintf("no arguments were found that it accepts (%s: %s); %s would help", run.Class, run.Detail, e.catalog.Dialect().TypeAdvice)
		case unit.Invalid:
			reason = fmt.Sprintf("its arguments could not be built (%s: %s)", run.Class, run.Detail)
		}
	}
	return reason
}

// accountedScopes returns the functions that the figures are about.
func (e *engine) accountedScopes(covered map[int]bool) map[int]bool {
	isPublic := map[int]bool{}
	for _, callable := range e.subject.Program().Targets {
		isPublic[callable.Line] = !callable.Private
	}
	scopes := map[int]bool{}
	for _, mark := range e.subject.Program().Marks {
		if e.Whole || e.marks.Targeted[mark.Scope] || covered[mark.ID] && !isPublic[mark.Scope] {
			scopes[mark.Scope] = true
		}
	}
	return scopes
}

func (e *engine) accountForMarks(r *Result, scopes, covered map[int]bool) {
	marks := e.subject.Program().Marks
	leadsToLine := map[int]bool{}
	for _, mark := range marks {
		leadsToLine[mark.Under] = leadsToLine[mark.Under] || mark.Kind == unit.MarkLine
	}
	listed := map[int]bool{}
	for i := range marks {
		mark := &marks[i]
		if !scopes[mark.Scope] {
			continue
		}
		isBranch := mark.Kind == unit.MarkBranch
		if isBranch {
			r.Branches++
			if covered[mark.ID] {
				r.Covered++
			}
		}
		// A missed branch is listed at its own line only if no missed line shows it.
		isShown := mark.Kind == unit.MarkLine || isBranch && !leadsToLine[mark.ID] && covered[mark.ID^1]
		if isShown && !covered[mark.ID] && !listed[mark.Line] {
			listed[mark.Line] = true
			r.Uncovered = append(r.Uncovered, e.whyMissed(mark, covered))
		}
	}
	slices.SortStableFunc(r.Uncovered, func(a, b Uncovered) int { return cmp.Compare(a.Line, b.Line) })
}

func (e *engine) whyMissed(mark *unit.Mark, covered map[int]bool) Uncovered {
	missed := func(status, format string, args ...any) Uncovered {
		return Uncovered{Line: mark.Line, Status: status, Reason: fmt.Sprintf(format, args...)}
	}
	// The outermost decision that never went this way is the cause.
	cause, inHandler := mark, false
	for up := mark; up != nil; up = e.marks.Marks[up.Under] {
		if inHandler = inHandler || up.Kind == unit.MarkHandler; !covered[up.ID] {
			cause = up
		}
	}
	var own *target
	for _, t := range e.targets {
		for _, id := range []int{mark.ID, cause.ID} {
			if failure, ok := t.explorer.Stopped[id]; ok && failure.Status == unit.Blocked && !t.explorer.Reached(id) {
				return missed(Blocked, "the code on the way %s", t.explorer.Failures[failure].Run.Detail)
			}
		}
		if t.Line == mark.Scope {
			own = t
		}
	}
	for _, t := range e.targets {
		if t.explorer.Reached(mark.ID) {
			if e.MaxTests > 0 && len(t.chooser.Picks) > len(t.picks) {
				return missed(NotReached, "its test was left out to keep to %d for %s", e.MaxTests, t.Name)
			}
			return missed(NotReached, "an input reaches it, but no test of that held up")
		}
		switch failure := t.explorer.Stopped[cause.ID]; {
		case t.explorer.Reached(cause.ID):
		case failure.Status == unit.Hung || failure.Status == unit.Killed:
			return missed(NotReached, "the only calls that were found to get here do not finish")
		case failure.Status == unit.Unstable:
			return missed(NotReached, "the only calls that were found to get here cannot be tests: %s", t.explorer.Failures[failure].Run.Detail)
		case failure.Status != "":
			return missed(NotReached, "the only calls that were found to get here end in a way that cannot be a test")
		}
	}
	if own != nil && own.explorer.Failures[search.Failure{Status: unit.Killed}] != nil && cause.Text != "" {
		return missed(NotReached, "no call that finishes was found for which %s at line %d", cause.Text, cause.Line)
	}
	isEntered := slices.ContainsFunc(e.marks.ByScope[mark.Scope], func(m *unit.Mark) bool { return covered[m.ID] })
	switch {
	case own != nil && len(own.tests) == 0:
		if reason := e.whyNoTest(own); slices.ContainsFunc(own.findings, func(f Finding) bool { return f.Kind == Blocked }) {
			return missed(Blocked, "%s", reason)
		}
		return missed(NotReached, "%s", e.whyNoTest(own))
	case !isEntered:
		return missed(NotReached, "no tested call runs the function that it is in")
	case e.dead[mark.ID] || own != nil && own.explorer.Exhausted() && !inHandler && covered[cause.ID^1] && cause.Text != "":
		return missed(Unreachable, "no arguments of the right types get to line %d with %s", cause.Line, cause.Text)
	case own != nil && (cause.Text == "" || inHandler) && slices.ContainsFunc(own.findings, func(f Finding) bool { return f.Kind == Blocked }):
		return missed(Blocked, "it comes after code that %s", own.findings[slices.IndexFunc(own.findings, func(f Finding) bool { return f.Kind == Blocked })].Detail)
	case cause.Text != "":
		return missed(NotReached, "no input was found for which %s at line %d", cause.Text, cause.Line)
	}
	return missed(NotReached, "no input was found that gets this far")
}
