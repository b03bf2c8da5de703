package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/timeline"
)

type junitCounts struct {
	Name     string  `xml:"name,attr"`
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Skipped  int     `xml:"skipped,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Timestamp string      `xml:"timestamp,attr"`
	Cases     []junitCase `xml:"testcase"`
}

// Earlier attempts have the elements that Maven Surefire gave them, which CI systems know.
type junitCase struct {
	Name      string         `xml:"name,attr"`
	ClassName string         `xml:"classname,attr"`
	File      string         `xml:"file,attr,omitempty"`
	Line      int            `xml:"line,attr,omitempty"`
	Time      seconds        `xml:"time,attr"`
	TraceID   junitProperty  `xml:"properties>property"`
	Failure   *junitFailure  `xml:"failure"`
	Error     *junitFailure  `xml:"error"`
	Skipped   *struct{}      `xml:"skipped"`
	Reruns    []junitFailure `xml:"rerunFailure"`
	Flakes    []junitFailure `xml:"flakyFailure"`
	Faults    string         `xml:"system-err,omitempty"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitFailure struct {
	Message    string `xml:"message,attr"`
	Type       string `xml:"type,attr"`
	Text       string `xml:",chardata"`
	StackTrace string `xml:"stackTrace,omitempty"`
}

type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

func writeJUnit(out io.Writer, r *Report) error {
	faults, err := r.faultLines()
	if err != nil {
		return err
	}
	start, end := r.span()
	all := junitSuites{junitCounts: junitCounts{Name: "testwright", Time: seconds(end.Sub(start).Seconds())}}
	byFile := map[string]*junitSuite{}
	for _, test := range timeline.Tests(r.Attempts) {
		c := junitCaseOf(test, faults)
		name := cmp.Or(c.File, c.ClassName)
		if byFile[name] == nil {
			byFile[name] = &junitSuite{junitCounts: junitCounts{Name: name}, Timestamp: test[0].StartedAt.UTC().Format(strings.TrimSuffix(time.RFC3339, "Z07:00"))}
			all.Suites = append(all.Suites, byFile[name])
		}
		suite := byFile[name]
		suite.Cases, suite.Time = append(suite.Cases, c), suite.Time+c.Time
		suite.count(c)
		all.count(c)
	}
	s := &sink{out: out}
	s.text(xml.Header)
	encoder := xml.NewEncoder(s)
	encoder.Indent("", "  ")
	err = encoder.Encode(all)
	s.text("\n")
	return cmp.Or(err, s.err)
}

func (counts *junitCounts) count(c junitCase) {
	counts.Tests++
	switch {
	case c.Failure != nil:
		counts.Failures++
	case c.Error != nil:
		counts.Errors++
	case c.Skipped != nil:
		counts.Skipped++
	}
}

func junitCaseOf(test timeline.Test, faults map[string][]string) junitCase {
	a := test.Last()
	c := junitCase{
		Name: cmp.Or(a.TestName, a.TraceID), ClassName: cmp.Or(a.SuiteName, a.FilePath, "testwright"), File: a.FilePath, Line: a.Line,
		Time: seconds(a.DurationMS / 1000), TraceID: junitProperty{"trace_id", a.TraceID}, Faults: strings.Join(faults[a.TraceID], "\n"),
	}
	if a.Project != "" {
		c.Name += " [" + a.Project + "]"
	}
	verdict := &junitFailure{Message: a.Headline(), Type: string(a.Status), Text: failureText(a)}
	switch a.Status {
	case timeline.Failed:
		c.Failure = verdict
	case timeline.Skipped:
		c.Skipped = &struct{}{}
	case timeline.Passed, timeline.Recorded:
	default:
		// One that is still running has not passed either.
		c.Error = verdict
	}
	earlier := &c.Reruns
	if test.Flaky() {
		earlier = &c.Flakes
	}
	for _, a := range test[:len(test)-1] {
		*earlier = append(*earlier, junitFailure{Message: a.Headline(), Type: string(a.Status), StackTrace: failureText(a)})
	}
	return c
}
