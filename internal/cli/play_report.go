package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/heal"
)

var verdictStyles = map[string]style{heal.Passed: green, heal.Healed: yellow, heal.Failed: red}

func reportPlay(out *console, result *app.PlayResult, healing bool) {
	counts := map[string]int{}
	for _, test := range result.Tests {
		counts[test.Status]++
		reportPlayTest(out, test, healing)
	}
	var totals []string
	for _, status := range []string{heal.Passed, heal.Healed, heal.Failed} {
		if counts[status] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	if len(result.Tests) == 0 {
		out.line("No tests in this shard.")
	} else if len(result.Tests) > 1 {
		out.line("\n%s %s", out.paint(bold, "Total:"), strings.Join(totals, ", "))
	}
	if usage := result.Usage; usage != nil {
		out.line("Model: %s, %d tokens in and %d out", count(usage.Requests, "request"), usage.InputTokens, usage.OutputTokens)
	}
	if result.FailureAnalysis != "" {
		out.line("Failure analysis: %s", result.FailureAnalysis)
	}
	for _, format := range slices.Sorted(maps.Keys(result.Reports)) {
		out.line("Report: %s", result.Reports[format])
	}
}

func reportPlayTest(out *console, test app.PlayTest, healing bool) {
	took := fmt.Sprintf("%.1f s", test.DurationMS/1000)
	if test.Attempts > 1 {
		took = count(test.Attempts, "attempt") + ", " + took
	}
	out.line("%s %s (%s)", out.paint(verdictStyles[test.Status], test.Status), out.paint(bold, test.File), took)
	if test.Failure != nil {
		reportPlayFailure(out, test.Failure, healing)
	}
	for _, repair := range test.Heals {
		out.line("  %s:%d: %s -> %s", repair.File, repair.Line, repair.From, repair.To)
		out.line("    %s (confidence %.2f)", repair.Reason, repair.Confidence)
	}
	for line := range strings.Lines(test.Diff) {
		text := prose(line, "")
		if colour, found := map[byte]style{'+': green, '-': red}[line[0]]; found {
			text = out.paint(colour, strings.TrimRight(line, "\r\n"))
		}
		out.line("%s", text)
	}
}

func reportPlayFailure(out *console, f *heal.Failure, healing bool) {
	step := f.Step
	if f.Row > 0 {
		step += fmt.Sprintf(" (row %d)", f.Row)
	}
	out.line("  %s:%d: %s", f.File, f.Line, step)
	out.line("    %s: %s", out.paint(red, f.Kind), prose(f.Message, "    "))
	if f.URL != "" {
		out.line("    at %s", f.URL)
	}
	for _, trouble := range slices.Concat(f.Requests, f.Errors) {
		out.line("    before it: %s", prose(trouble, "      "))
	}
	if f.NotHealed != "" {
		out.line("    not healed: %s", f.NotHealed)
	}
	for _, c := range f.Candidates {
		out.line("    candidate %.2f: %s%s", c.Confidence, c.Selector, strings.TrimSuffix(", which "+c.Note, ", which "))
	}
	if !healing && len(f.Candidates) > 0 {
		out.line("    hint: --self-healing repairs a selector when one candidate is a clear winner")
	}
}
