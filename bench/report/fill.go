//go:build unix

package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

const (
	runID   = "0123456789abcdef0123456789abcdef"
	workers = 4
)

func digits(of ...any) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, of...)))[:32] }

func traceID(test int) string { return digits("trace", test) }

// fillStore writes a browser suite in which each test has a token of its own, and one in fifty fails.
func fillStore(tests, events int) error {
	s, err := store.Open(".", store.Options{})
	if err != nil {
		return err
	}
	start := time.Now().Add(-time.Duration(tests*events/workers) * 12 * time.Millisecond)
	w, err := s.Begin(timeline.Run{ID: runID, Kind: timeline.Traced, Command: []string{"npx", "playwright", "test"}, StartedAt: start})
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(1, 2))
	clocks := [workers]time.Time{start, start, start, start}
	for test := range tests {
		clock := &clocks[test%workers]
		a := timeline.Attempt{
			TraceID: traceID(test), TestName: fmt.Sprint("keeps order ", test, " after a reload"), SuiteName: fmt.Sprint("Orders ", test/20),
			FilePath: fmt.Sprintf("tests/orders-%d.spec.ts", test/20), Line: 10 + test%20*9, Runner: "playwright", Worker: fmt.Sprint(test % workers),
			StartedAt: *clock, SetupMS: random.Float64() * 40,
		}
		w.Attempt(a)
		fails, token := test%50 == 7, digits("token", test)
		for i := range events {
			*clock = clock.Add(time.Duration(random.IntN(20_000)) * time.Microsecond)
			e := event(test, i, token, random, fails && i >= events-10)
			if e.Time = *clock; e.Type == timeline.BackendLog {
				w.Add("", e)
			} else {
				w.Add(a.TraceID, e)
			}
		}
		a.Status, a.CompletedAt, a.DurationMS = timeline.Passed, *clock, timeline.Milliseconds(clock.Sub(a.StartedAt))
		if fails {
			a.Status, a.Failure = timeline.Failed, &timeline.Failure{Message: "expect(locator).toHaveText() failed", Expected: `"Order saved"`, Actual: `"Order pending"`}
		}
		w.Attempt(a)
	}
	return cmp.Or(w.Close(new(1)), s.Close())
}

// event repeats a round of ten: a step, two actions, two requests, two log lines, a console line and two assertions.
func event(test, i int, token string, random *rand.Rand, failing bool) timeline.Event {
	order, ms := test*10+i/10, float64(random.IntN(30_000))/1000
	url := fmt.Sprint("http://localhost:3000/api/orders/", order)
	switch i % 10 {
	case 0:
		return timeline.Event{Type: timeline.Step, Category: "step", Name: fmt.Sprint("edit line ", i/10), DurationMS: 60 + ms}
	case 1, 2:
		name := fmt.Sprintf("Click getByRole('button', { name: 'Save %d' })", order)
		return timeline.Event{Type: timeline.Click.Type(), Name: name, DurationMS: ms, Action: &timeline.Action{Kind: timeline.Click}}
	case 3:
		return timeline.Event{Type: timeline.Request, ID: fmt.Sprintf("%016x", random.Uint64()), Method: "GET", URL: url + "?expand=lines", Status: 200, DurationMS: ms}
	case 4:
		e := timeline.Event{Type: timeline.Request, ID: fmt.Sprintf("%016x", random.Uint64()), Method: "PUT", URL: url, Status: 200, DurationMS: ms, HTTP: &timeline.HTTP{
			Resource: "fetch", RequestHeaders: map[string]string{"authorization": "Bearer " + token, "content-type": "application/json"},
			ResponseBody: &timeline.Body{MediaType: "application/json", Size: 60, Text: fmt.Sprintf(`{"id":%d,"state":"open","total":%.2f}`, order, ms)},
		}}
		if failing {
			e.Status = 500
		}
		return e
	case 5:
		e := timeline.Event{Type: timeline.BackendLog, Level: "INFO", Service: "api", TraceID: traceID(test), Message: fmt.Sprint("saved order ", order, " for ", token)}
		if failing {
			e.Level, e.Message = "ERROR", "deadlock detected while updating orders"
		}
		return e
	case 6:
		// It names no trace, so it is listed under every attempt that was running.
		return timeline.Event{Type: timeline.BackendLog, Level: "INFO", Service: "db", Message: fmt.Sprintf("duration: %.3f ms statement: UPDATE orders", ms)}
	case 7:
		return timeline.Event{Type: timeline.Console, Level: "INFO", Source: "page", Message: fmt.Sprint("rendered order ", order)}
	}
	return timeline.Event{Type: timeline.AssertionPassed, Assertion: "expect(locator).toHaveText()", Expected: fmt.Sprint(order), File: "tests/orders.spec.ts", Line: 10 + i}
}
