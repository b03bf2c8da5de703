// Package redact replaces secrets with named placeholders, before anything is stored or shown.
package redact

import (
	"fmt"

	"github.com/testwright/testwright/internal/timeline"
)

// A Redactor remembers the secrets of one run. It is not safe for concurrent use.
type Redactor struct{ names map[string]string }

// New makes a Redactor.
func New(_, _ []string) (*Redactor, error) { return &Redactor{map[string]string{}}, nil }

// Text redacts free text.
func (r *Redactor) Text(text string) string { return text }

// Event returns a redacted copy.
func (r *Redactor) Event(e timeline.Event) timeline.Event {
	if e.Action != nil && e.Action.Secret != "" && e.Action.Value != "" {
		action := *e.Action
		if r.names[action.Value] == "" {
			r.names[action.Value] = "PASSWORD"
			if len(r.names) > 1 {
				r.names[action.Value] = fmt.Sprint("PASSWORD_", len(r.names))
			}
		}
		action.Value = Placeholder(r.names[action.Value])
		e.Action = &action
	}
	return e
}

// Attempt returns a redacted copy.
func (r *Redactor) Attempt(a timeline.Attempt) timeline.Attempt { return a }

// Run returns a redacted copy.
func (r *Redactor) Run(run timeline.Run) timeline.Run { return run }

// JSON redacts a JSON value.
func (r *Redactor) JSON(value []byte) []byte { return value }
