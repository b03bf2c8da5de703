package handwritten

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

// Result is what became of a suite. Its paths are absolute.
type Result struct {
	Tests []Test
	// Passed says that the suite passes, with the Changes if there are any.
	Passed  bool
	Changes []heal.Change
	// Memories are the files of fingerprints that differ, by path. They go with the Changes, and need Passed.
	Memories map[string]*heal.Memory
	Warnings []string
}

// Test is what became of one test. Those that were skipped, or never reached, have none.
type Test struct {
	// Head is that of its last attempt.
	Head               timeline.Attempt
	Status             string
	Attempts           int
	Heals, Suggestions []heal.Heal
	Changes            []heal.Change // those of its own heals
	Failure            *heal.Failure
}

func (h *Healer) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(h.Root, filepath.FromSlash(path))
}

func (h *Healer) judge(unexplained []string) *Result {
	dropped := h.disproved()
	kept := slices.DeleteFunc(slices.Clone(h.adopted), func(r *repair) bool { return dropped[r] != "" })
	result := &Result{Passed: len(unexplained) == 0, Changes: h.files.Changes(editsOf(kept)), Warnings: unexplained}
	var passed []*attempt
	for _, t := range h.tests {
		if t.runs == 0 {
			continue
		}
		verdict := Test{Head: t.head, Status: heal.Passed, Attempts: t.runs}
		verdict.Head.FilePath = h.absolute(t.head.FilePath)
		switch own := slices.DeleteFunc(slices.Clone(kept), func(r *repair) bool { return !t.last.touches(r) }); {
		case t.passedAsIs && (t.last.passed || len(own) == 0):
		case h.isProved(t, dropped):
			verdict.Status, verdict.Heals, verdict.Changes = heal.Healed, reportsOf(own), h.files.Changes(editsOf(own))
		default:
			verdict.Status, verdict.Failure, result.Passed = heal.Failed, h.failureOf(t, dropped), false
			if t.last.passed {
				verdict.Suggestions = reportsOf(t.last.suggestions())
			}
		}
		result.Tests, passed = append(result.Tests, verdict), append(passed, t.last)
	}
	if result.Passed {
		result.Memories = h.memories.updated(passed)
	}
	return result
}

func reportsOf(repairs []*repair) (reports []heal.Heal) {
	for _, r := range repairs {
		isSame := func(other heal.Heal) bool {
			return other.File == r.report.File && other.Line == r.report.Line && other.From == r.report.From
		}
		if !slices.ContainsFunc(reports, isSame) {
			reports = append(reports, r.report)
		}
	}
	return reports
}

// isProved reports whether a test has passed from the very text that is left when some repairs are dropped.
func (h *Healer) isProved(t *test, dropped map[*repair]string) bool {
	a := t.last
	return a.passed && len(a.applied) == 0 && !slices.ContainsFunc(h.adopted, func(r *repair) bool {
		return a.touches(r) && (dropped[r] != "" || !slices.Contains(a.shown, r))
	})
}

// disproved returns the adopted repairs that may not be kept, each with the reason. One that a test passes with
// is still dropped if another test fails just after it, since that test may be the only one that looks closely.
func (h *Healer) disproved() map[*repair]string {
	dropped := map[*repair]string{}
	for _, r := range h.adopted {
		for _, t := range h.tests {
			if a := t.last; !a.passed && a.touches(r) && (t.passedAsIs || !a.outlives(r)) {
				dropped[r] = cmp.Or(dropped[r], fmt.Sprintf("the test %q fails with it", t.head.TestName))
			}
		}
	}
	for count := -1; count != len(dropped); {
		count = len(dropped)
		for _, r := range h.adopted {
			if dropped[r] == "" && !slices.ContainsFunc(h.tests, func(t *test) bool { return t.last.touches(r) && h.isProved(t, dropped) }) {
				dropped[r] = "no test passed from the repaired text"
			}
		}
	}
	return dropped
}

func (h *Healer) failureOf(t *test, dropped map[*repair]string) *heal.Failure {
	if !t.last.passed {
		return h.realFailure(t)
	}
	// It got through, by a repair that does not count.
	if suggestions := t.last.suggestions(); len(suggestions) > 0 {
		r := suggestions[0]
		f := *t.last.stumbles[r]
		f.NotHealed = r.unwritable
		if slices.ContainsFunc(t.last.applied, func(other *repair) bool { return other.rewrite != nil && !slices.Contains(h.adopted, other) }) {
			f.NotHealed += "; mend it and run heal again, which can then prove this test's other repairs"
		}
		f.Candidates = []heal.Candidate{{Selector: r.report.To, Element: r.report.Reason, Confidence: r.report.Confidence}}
		return &f
	}
	f := heal.Failure{File: h.absolute(t.head.FilePath), Line: t.head.Line, Kind: string(play.Selector), Message: "It passes only with a repair"}
	f.NotHealed = "the test was not run from the repaired text"
	for _, r := range h.adopted {
		if t.last.touches(r) && dropped[r] != "" {
			f = *cmp.Or(t.first.stumbles[r], &f)
			f.NotHealed = fmt.Sprintf("%s was tried, and %s", r.report.To, dropped[r])
			break
		}
	}
	return &f
}

// culprit returns the use that Playwright's error is about, if any. The error is not always placed at the use:
// not if a helper returns the call without awaiting it, nor if the time runs out in a hook or a fixture.
func (a *attempt) culprit(said *timeline.Failure, at heal.Failure) (found *used) {
	for i, u := range slices.Backward(a.uses) {
		switch {
		case u.failure == nil:
		case said.File == "" || u.failure.File == at.File && u.failure.Line == at.Line:
			return u
		case strings.Contains(said.Message, "."+u.method+": "), i == len(a.uses)-1 && strings.Contains(said.Message, "timeout of"):
			found = cmp.Or(found, u)
		}
	}
	return found
}

// realFailure joins what Playwright said of a failure to what was seen of its locator.
func (h *Healer) realFailure(t *test) *heal.Failure {
	a, said := t.last, cmp.Or(t.head.Failure, &timeline.Failure{})
	f := heal.Failure{File: h.absolute(cmp.Or(said.File, t.head.FilePath)), Line: cmp.Or(said.Line, t.head.Line), Kind: string(play.Assertion)}
	if strings.Contains(strings.ToLower(said.Message), "timeout of") || strings.HasPrefix(said.Message, "TimeoutError") {
		f.Kind = string(play.Timeout)
	}
	if u := a.culprit(said, f); u != nil {
		f = *u.failure
	}
	message, _, _ := strings.Cut(said.Message, "\nCall log:")
	if !strings.HasPrefix(f.Message, nothingMatches) {
		f.Message = h.Redact(strings.TrimSpace(message))
	}
	f.Expected, f.Actual, f.URL, f.Screenshot = h.Redact(said.Expected), h.Redact(said.Actual), h.Redact(cmp.Or(said.URL, f.URL)), said.Screenshot
	for _, trouble := range a.troubles {
		list := &f.Errors
		if trouble.Type == timeline.Request {
			list = &f.Requests
		}
		*list = append(*list, h.Redact(heal.DescribeTrouble(trouble)))
	}
	if h.memories.graveTrouble(a.spec, a.troubles) != "" || strings.Contains(said.Message, "net::ERR_") {
		f.Kind = string(play.Application)
	}
	if len(a.applied) > 0 && f.NotHealed == "" {
		r := a.applied[len(a.applied)-1]
		f.NotHealed = fmt.Sprintf("the test fails with %s in the place of %s too", r.report.To, r.report.From)
	}
	return &f
}
