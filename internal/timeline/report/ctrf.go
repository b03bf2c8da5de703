package report

import (
	"cmp"
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/timeline"
)

type ctrfReport struct {
	ReportFormat string `json:"reportFormat"`
	SpecVersion  string `json:"specVersion"`
	GeneratedBy  string `json:"generatedBy"`
	Results      struct {
		Tool struct {
			Name string `json:"name"`
		} `json:"tool"`
		Summary map[string]int64 `json:"summary"`
		Tests   []ctrfTest       `json:"tests"`
	} `json:"results"`
}

// Times are in whole milliseconds.
type ctrfAttempt struct {
	Attempt  int               `json:"attempt,omitempty"` // from 1; only for those that were retried
	Status   string            `json:"status"`
	Duration int64             `json:"duration"`
	Start    int64             `json:"start"`
	Stop     int64             `json:"stop"`
	Message  string            `json:"message,omitempty"`
	Trace    string            `json:"trace,omitempty"`
	Stderr   []string          `json:"stderr,omitempty"`
	Extra    map[string]string `json:"extra"`
}

type ctrfTest struct {
	Name string `json:"name"`
	ctrfAttempt
	RawStatus     string        `json:"rawStatus"`
	Suite         []string      `json:"suite,omitempty"`
	FilePath      string        `json:"filePath,omitempty"`
	Line          int           `json:"line,omitempty"`
	ThreadID      string        `json:"threadId,omitempty"`
	Tags          []string      `json:"tags,omitempty"`
	Retries       int           `json:"retries"`
	Flaky         bool          `json:"flaky"`
	RetryAttempts []ctrfAttempt `json:"retryAttempts,omitempty"`
}

var ctrfStatuses = map[timeline.Status]string{
	timeline.Passed: "passed", timeline.Failed: "failed", timeline.Crashed: "failed", timeline.Skipped: "skipped", timeline.Running: "pending",
}

func writeCTRF(out io.Writer, r *Report) error {
	faults, err := r.faultLines()
	if err != nil {
		return err
	}
	tests := timeline.Tests(r.Attempts)
	start, end := r.span()
	report := ctrfReport{ReportFormat: "CTRF", SpecVersion: "0.0.0", GeneratedBy: "testwright"}
	results := &report.Results
	results.Tool.Name, results.Tests = toolOf(r.Attempts), make([]ctrfTest, len(tests))
	results.Summary = map[string]int64{
		"tests": int64(len(tests)), "passed": 0, "failed": 0, "skipped": 0, "pending": 0, "other": 0,
		"flaky": int64(timeline.Summarize(tests).Flaky), "start": start.UnixMilli(), "stop": end.UnixMilli(),
	}
	for i, test := range tests {
		results.Tests[i] = ctrfTestOf(test, faults)
		results.Summary[results.Tests[i].Status]++
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func toolOf(attempts []timeline.Attempt) string {
	var runners []string
	for _, a := range attempts {
		if a.Runner != "" && !slices.Contains(runners, a.Runner) {
			runners = append(runners, a.Runner)
		}
	}
	return cmp.Or(strings.Join(runners, ", "), "testwright")
}

func ctrfTestOf(test timeline.Test, faults map[string][]string) ctrfTest {
	a := test.Last()
	t := ctrfTest{
		Name: cmp.Or(a.TestName, a.TraceID), ctrfAttempt: ctrfAttemptOf(a, 0, faults), RawStatus: string(a.Status),
		FilePath: a.FilePath, Line: a.Line, ThreadID: a.Worker, Retries: len(test) - 1, Flaky: test.Flaky(),
	}
	if a.SuiteName != "" {
		t.Suite = []string{a.SuiteName}
	}
	if a.Project != "" {
		t.Tags = []string{a.Project}
	}
	for i, earlier := range test[:len(test)-1] {
		t.RetryAttempts = append(t.RetryAttempts, ctrfAttemptOf(earlier, i+1, faults))
	}
	return t
}

func ctrfAttemptOf(a *timeline.Attempt, number int, faults map[string][]string) ctrfAttempt {
	return ctrfAttempt{
		Attempt: number, Status: cmp.Or(ctrfStatuses[a.Status], "other"), Duration: int64(math.Round(max(0, a.DurationMS))),
		Start: a.StartedAt.UnixMilli(), Stop: a.End().UnixMilli(), Message: a.Headline(), Trace: failureText(a),
		Stderr: faults[a.TraceID], Extra: map[string]string{"trace_id": a.TraceID},
	}
}
