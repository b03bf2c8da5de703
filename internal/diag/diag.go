// Package diag holds errors as data, so that the terminal, JSON and MCP tell one story.
package diag

import (
	"errors"
	"fmt"
)

// Pos is a place in a user's file. Line and Column count from 1; 0 means unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Error says where, what was seen, and what to try.
type Error struct {
	Pos    Pos
	Cause  error
	Advice string
}

// New makes an error that has no place. The format may wrap an error with %w.
func New(format string, args ...any) *Error {
	return &Error{Cause: fmt.Errorf(format, args...)}
}

// At makes an error at a place.
func At(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Cause: fmt.Errorf(format, args...)}
}

// Hint adds what the user can try.
func (e *Error) Hint(format string, args ...any) *Error {
	e.Advice = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Pos.File == "" {
		return e.Cause.Error()
	}
	return e.Pos.String() + ": " + e.Cause.Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// HintOf returns the outermost advice in err's chain, or "".
func HintOf(err error) string {
	for {
		var e *Error
		if !errors.As(err, &e) {
			return ""
		}
		if e.Advice != "" {
			return e.Advice
		}
		err = e.Cause
	}
}

// Failure is the JSON of a command or tool that could not do its work.
type Failure struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
	Hint    string `json:"hint"`
}

// FailureOf turns any error into its JSON form.
func FailureOf(err error) Failure {
	return Failure{Error: err.Error(), Hint: HintOf(err)}
}
