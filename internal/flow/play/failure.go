package play

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/lazyre"
)

// Kind says what is to blame for a failure.
type Kind string

// The kinds of failure.
const (
	// Selector is a target that matched nothing in time, or several elements.
	Selector Kind = "selector"
	// Timeout is an element that was found but never usable, or a wait that ran out.
	Timeout Kind = "timeout"
	// Assertion is a check that did not hold, or a step that cannot be carried out.
	Assertion Kind = "assertion"
	// Application is a server that could not be reached, a page that answered 500 or more, or a crash.
	Application Kind = "application"
	// Setup is a missing variable, base URL or file.
	Setup Kind = "setup"
)

// Failure is why a step or a check failed. Its texts may hold secrets.
type Failure struct {
	Kind                                 Kind
	Message, Assertion, Expected, Actual string
	// Ambiguous means that the target matched several elements.
	Ambiguous bool
}

func failure(kind Kind, format string, args ...any) *Failure {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// mismatch has the words of the printed helpers' own failures.
func mismatch(what, expected, actual string) *Failure {
	return fromMessage(fmt.Sprintf("Check %s\nExpected: %s\nReceived: %s", what, expected, actual))
}

var mismatchMessage = lazyre.New(`^Check (.*)\nExpected: (.*)\nReceived: (.*)$`)

func fromMessage(message string) *Failure {
	f := &Failure{Kind: Assertion, Message: message}
	if m := mismatchMessage.FindStringSubmatch(message); m != nil {
		f.Assertion, f.Expected, f.Actual = m[1], m[2], m[3]
	}
	return f
}

// fromError returns nil for no error. What is not plainly of another kind is of the one given.
func fromError(err error, otherwise Kind) *Failure {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "strict mode violation"):
		return &Failure{Kind: Selector, Message: firstLine(err), Ambiguous: true}
	case strings.Contains(err.Error(), "while parsing") || strings.Contains(err.Error(), "is not a valid"):
		return failure(Selector, "%s", firstLine(err))
	case errors.Is(err, playwright.ErrTimeout):
		return failure(Timeout, "%s%s", firstLine(err), obstacle(err))
	case errors.Is(err, playwright.ErrTargetClosed) || strings.Contains(firstLine(err), "crashed"):
		return failure(Application, "%s", firstLine(err))
	}
	return failure(otherwise, "%s", firstLine(err))
}

// firstLine leaves out the call log, which holds what was typed and the headers that were sent.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return strings.TrimPrefix(strings.TrimPrefix(line, "playwright: "), "timeout: ")
}

var obstacles = lazyre.New(`element is not \w+|intercepts pointer events|did not find some options`)

func obstacle(err error) string {
	found := obstacles.FindAllString(err.Error(), -1)
	if len(found) == 0 {
		return ""
	}
	return " (" + strings.Replace(found[len(found)-1], "intercepts", "another element intercepts", 1) + ")"
}
