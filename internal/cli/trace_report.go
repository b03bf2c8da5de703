package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/timeline"
)

// traceWidth is how many characters of a value or a log line are shown.
const traceWidth = 200

// reportTrace prints nothing after a run that passed, unless a report was asked for.
func reportTrace(out *console, result *app.TraceResult) {
	for _, failure := range result.Failures {
		out.line("")
		reportTraceFailure(out, failure)
	}
	if result.MoreFailures > 0 {
		out.line("\nand %s: testwright show %s", count(result.MoreFailures, "more failure"), result.RunID)
	}
	if len(result.Reports) > 0 {
		out.line("\nreport: %s", result.Reports[0])
	}
}

func reportTraceFailure(out *console, f app.TraceFailure) {
	row := func(label, text string) {
		if text != "" {
			out.line("  %-9s %s", label, text)
		}
	}
	name := strings.Join(slices.DeleteFunc([]string{f.FilePath, f.SuiteName, f.TestName}, func(part string) bool { return part == "" }), " > ")
	if f.Project != "" {
		name += " [" + f.Project + "]"
	}
	out.line("%s %s", out.paint(red, strings.ToUpper(string(f.Status))), out.paint(bold, traceLine(name)))
	if f.EarlierClues > 0 {
		row("...", count(f.EarlierClues, "earlier error"))
	}
	for _, clue := range f.Clues {
		row(describeClue(clue))
	}
	if cause := f.Failure; cause != nil {
		headline, _, _ := strings.Cut(cause.Message, "\n")
		if cause.Line > 0 {
			row("at", fmt.Sprintf("%s:%d  %s", cause.File, cause.Line, traceLine(cause.Assertion)))
		}
		if cause.Expected == "" || cause.Actual == "" {
			row("error", traceLine(headline))
		}
		row("expected", traceLine(cause.Expected))
		row("actual", traceLine(cause.Actual))
		row("page", traceLine(cause.URL))
	}
	row("timeline", "testwright show "+f.TraceID)
	row("reproduce", f.UnitCommand)
}

var matchNotes = map[timeline.Match]string{
	timeline.ByTraceID: "matched by trace id",
	timeline.ByTime:    "matched by time",
	timeline.Ambiguous: "ambiguous: other tests were running too",
}

func describeClue(e timeline.Event) (label, text string) {
	switch e.Type {
	case timeline.Request:
		outcome := cmp.Or(e.Error, "no answer")
		if e.Status != 0 {
			outcome = fmt.Sprint(e.Status)
		}
		return "request", fmt.Sprintf("%s %s -> %s", e.Method, traceLine(e.URL), traceLine(outcome))
	case timeline.BackendLog:
		// Python names the exception last, and others name it first.
		lines := strings.Split(strings.TrimSpace(e.StackTrace), "\n")
		exception := lines[0]
		if strings.HasPrefix(exception, "Traceback") {
			exception = lines[len(lines)-1]
		}
		text = traceLine(e.Message)
		if exception != "" && !strings.HasPrefix(exception, "at ") && !strings.Contains(e.Message, exception) {
			text += " | " + traceLine(exception)
		}
		return "backend", fmt.Sprintf("%s (%s)", text, matchNotes[e.Match])
	case timeline.BackendSpan:
		return "backend", fmt.Sprintf("%s (%s)", traceLine(e.Name+": "+e.Error), matchNotes[e.Match])
	case timeline.PageError:
		return "uncaught", traceLine(e.Message)
	}
	return "action", traceLine(e.Name)
}

// traceLine puts a text on one line, and cuts it.
func traceLine(text string) string {
	lines := strings.Split(text, "\n")
	for i := 1; i < len(lines); i++ {
		lines[i] = strings.TrimSpace(lines[i])
	}
	if characters := []rune(strings.Join(lines, " ")); len(characters) > traceWidth {
		return string(characters[:traceWidth]) + "…"
	}
	return strings.Join(lines, " ")
}
