package timeline

// A Test is the attempts at one test, in order. The last has the verdict.
type Test []*Attempt

// Last is the attempt that counts.
func (t Test) Last() *Attempt { return t[len(t)-1] }

// Flaky reports whether it passed only when retried.
func (t Test) Flaky() bool { return len(t) > 1 && t.Last().Status == Passed && t[0].Status.IsFailure() }

// IsFailure is true of failed and crashed.
func (s Status) IsFailure() bool { return s == Failed || s == Crashed }

// Tests puts each retry with the attempt that it retries. The attempts are in the order of their start.
func Tests(attempts []Attempt) []Test {
	var tests []Test
	place := make(map[string]int, len(attempts))
	for i := range attempts {
		a := &attempts[i]
		at, retries := place[a.ParentTraceID]
		if !retries || a.ParentTraceID == "" {
			at, tests = len(tests), append(tests, nil)
		}
		tests[at], place[a.TraceID] = append(tests[at], a), at
	}
	return tests
}

// Summary counts tests by their verdicts.
type Summary struct {
	Tests    int `json:"tests"`
	Passed   int `json:"passed"` // the flaky ones too
	Failed   int `json:"failed"`
	Crashed  int `json:"crashed"`
	Skipped  int `json:"skipped"`
	Flaky    int `json:"flaky"`
	Attempts int `json:"attempts"`
}

// Summarize counts tests.
func Summarize(tests []Test) Summary {
	s := Summary{Tests: len(tests)}
	counters := map[Status]*int{Passed: &s.Passed, Failed: &s.Failed, Crashed: &s.Crashed, Skipped: &s.Skipped}
	for _, test := range tests {
		s.Attempts += len(test)
		if counter := counters[test.Last().Status]; counter != nil {
			*counter++
		}
		if test.Flaky() {
			s.Flaky++
		}
	}
	return s
}

// Telling is the attempt that explains the verdict: of a flaky test, the one that failed.
func (t Test) Telling() *Attempt {
	if t.Flaky() {
		return t[0]
	}
	return t.Last()
}

// ByUrgency returns the tests that failed, then the flaky ones, then the rest.
func ByUrgency(tests []Test) []Test {
	var failed, flaky, rest []Test
	for _, test := range tests {
		switch {
		case test.Last().Status.IsFailure():
			failed = append(failed, test)
		case test.Flaky():
			flaky = append(flaky, test)
		default:
			rest = append(rest, test)
		}
	}
	return append(append(failed, flaky...), rest...)
}
