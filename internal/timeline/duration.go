package timeline

import "time"

// Milliseconds is the unit of the models' durations, to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func after(start time.Time, ms float64) time.Time {
	return start.Add(time.Duration(ms * float64(time.Millisecond)))
}

// End is when the event was over. One that completes something has the time of its end already.
func (e *Event) End() time.Time {
	if e.Type == TestCompleted || e.Type == SetupCompleted || e.Type == TeardownCompleted {
		return e.Time
	}
	return after(e.Time, e.DurationMS)
}

// End is when the attempt was over, as far as is known.
func (a *Attempt) End() time.Time {
	if a.CompletedAt.IsZero() {
		return after(a.StartedAt, a.DurationMS)
	}
	return a.CompletedAt
}
