package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/timeline"
)

func printRuns(out *console, runs []app.ListedRun) {
	if len(runs) == 0 {
		out.line("no runs yet; make one with `testwright record URL` or `testwright trace -- COMMAND`")
		return
	}
	outcomes, width := make([]string, len(runs)), len("RESULT")
	for i, run := range runs {
		outcomes[i] = runOutcome(run)
		width = max(width, len(outcomes[i]))
	}
	const columns = "%-8.8s  %-9s  %-16s  %-*s  %s"
	out.line(columns, "ID", "KIND", "STARTED", width, "RESULT", "WHAT")
	for i, run := range runs {
		out.line(columns, run.ID, string(run.Kind), run.StartedAt.Local().Format("2006-01-02 15:04"), width, outcomes[i], runSubject(&run.Run))
	}
}

func runOutcome(run app.ListedRun) string {
	var parts []string
	for _, status := range []timeline.Status{timeline.Failed, timeline.Crashed, timeline.Running, timeline.Passed, timeline.Recorded, timeline.Skipped} {
		if n := run.Attempts[status]; n > 0 && run.Kind == timeline.Recording {
			return string(status)
		} else if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", status))
		}
	}
	if run.Killed {
		parts = append(parts, "killed")
	}
	return cmp.Or(strings.Join(parts, ", "), "no tests")
}

func runSubject(run *timeline.Run) string {
	what := cmp.Or(strings.Join(run.Command, " "), run.URL)
	if run.Name != "" && what != "" {
		what = run.Name + ": " + what
	}
	return timeline.FirstLine(cmp.Or(what, run.Name))
}

// verdictCounts gives "12 tests: 1 failed, 11 passed, 2 of them flaky".
func verdictCounts(s timeline.Summary) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", what))
		}
	}
	add(s.Failed, "failed")
	add(s.Crashed, "crashed")
	add(s.Passed, "passed")
	add(s.Flaky, "of them flaky")
	add(s.Skipped, "skipped")
	return strings.TrimSuffix(count(s.Tests, "test")+": "+strings.Join(parts, ", "), ": ")
}

func printRun(out *console, run *app.ShownRun, limit int) {
	out.line("%s %s  %s", string(run.Kind), run.ID, runSubject(&run.Run))
	out.line("%s", verdictCounts(run.Summary))
	tests := timeline.ByUrgency(timeline.Tests(run.Tests))
	for i, test := range tests[:min(limit, len(tests))] {
		if i == 0 {
			out.line("")
		}
		a, verdict := test.Telling(), string(test.Last().Status)
		if test.Flaky() {
			verdict = "flaky"
		}
		out.line("%s  %.8s  %8s  %s", paintVerdict(out, verdict, "%-7s"), a.TraceID, spellMS(a.DurationMS), timeline.FirstLine(a.Title()))
		if headline := a.Headline(); headline != "" {
			out.line("%29s%s", "", headline)
		}
	}
	if len(tests) > limit {
		out.line("… and %d more; see --limit, --json or `testwright report`", len(tests)-limit)
	}
}

func paintVerdict(out *console, verdict, format string) styled {
	colours := map[string]style{"failed": red, "crashed": red, "flaky": yellow, "passed": green}
	return out.paint(cmp.Or(colours[verdict], bold), fmt.Sprintf(format, verdict))
}

func spellMS(ms float64) string {
	if ms >= 1000 {
		return time.Duration(ms * float64(time.Millisecond)).Round(10 * time.Millisecond).String()
	}
	return fmt.Sprintf("%.0fms", ms)
}

func printTimeline(out *console, t *timeline.Timeline) {
	out.line("%s  %s", paintVerdict(out, string(t.Status), "%s"), out.paint(bold, timeline.FirstLine(t.Title())))
	out.line("%s", strings.Join(attemptFacts(&t.Attempt), ", "))
	if len(t.Events) > 0 {
		out.line("")
	}
	for i := range t.Events {
		printEvent(out, &t.Events[i], t.StartedAt)
	}
	if f := t.Failure; f != nil {
		out.line("\n%s", prose(cmp.Or(f.Message, f.Assertion), "  "))
		for _, detail := range [][2]string{
			{"expected", f.Expected}, {"actual", f.Actual}, {"at", timeline.Place(f.File, f.Line)}, {"page", f.URL}, {"screenshot", f.Screenshot},
			{"reproduce", app.UnitCommandFor(t)},
		} {
			if detail[1] != "" {
				out.line("  %-11s %s", detail[0]+":", prose(detail[1], strings.Repeat(" ", 14)))
			}
		}
	}
}

func attemptFacts(a *timeline.Attempt) []string {
	var facts []string
	add := func(known bool, fact string) {
		if known {
			facts = append(facts, fact)
		}
	}
	add(a.FilePath != "", timeline.Place(a.FilePath, a.Line))
	add(a.Status != timeline.Running, spellMS(a.DurationMS))
	add(a.SetupMS >= 1, "setup "+spellMS(a.SetupMS))
	add(a.TeardownMS >= 1, "teardown "+spellMS(a.TeardownMS))
	add(a.ParentTraceID != "", fmt.Sprintf("retry %d of %.8s", a.RetryCount, a.ParentTraceID))
	return append(facts, "trace "+a.TraceID)
}

func printEvent(out *console, e *timeline.Event, start time.Time) {
	text := e.Summary()
	if e.DurationMS >= 1 {
		text += " (" + spellMS(e.DurationMS) + ")"
	}
	if e.Match != "" {
		text += " [" + string(e.Match) + "]"
	}
	line := strings.TrimSpace(fmt.Sprintf("%-23s %s", e.Type, strings.TrimSpace(text)))
	if e.IsFault() || e.Type == timeline.AssertionFailed {
		out.line("%8.3f ! %s", e.Time.Sub(start).Seconds(), out.paint(red, line))
	} else {
		out.line("%8.3f   %s", e.Time.Sub(start).Seconds(), line)
	}
}

var partBeginnings = map[string]string{
	derive.AtStart: "the start", derive.AfterPause: "a pause", derive.FreshStart: "a fresh start", derive.AfterSignOut: "a sign-out",
}

func printParts(out *console, parts []app.Part, id string) {
	if len(parts) == 0 {
		return
	}
	const columns = "%4v  %-8s  %7v  %-13s  %s"
	out.line("\n"+columns, "PART", "STARTED", "ACTIONS", "AFTER", "WHAT")
	for _, part := range parts {
		what := timeline.FirstLine(part.Name)
		if part.LoginPart != 0 {
			what += fmt.Sprintf(" (after the login in part %d)", part.LoginPart)
		} else if part.AfterLogin {
			what += " (after a login that was not recorded)"
		}
		out.line(columns, part.Number, part.StartedAt.Local().Format(time.TimeOnly), part.Actions, partBeginnings[part.Begins], what)
	}
	if len(parts) > 1 {
		out.line("\nWrite the test of one with `testwright e2e %.8s --part N`.", id)
	}
}
