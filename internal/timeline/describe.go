package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/element"
)

// Title is the test's name under its suite's, or for a recording its name or id.
func (a *Attempt) Title() string {
	title := cmp.Or(a.TestName, a.TraceID)
	if a.SuiteName != "" && a.SuiteName != a.FilePath {
		title = a.SuiteName + " › " + title
	}
	if a.Project != "" {
		title += " [" + a.Project + "]"
	}
	return title
}

// Headline says in one line why the attempt failed, or nothing if it did not.
func (a *Attempt) Headline() string {
	switch {
	case a.Failure != nil && a.Failure.Message+a.Failure.Assertion != "":
		return FirstLine(cmp.Or(a.Failure.Message, a.Failure.Assertion))
	case a.Status == Crashed:
		return "it began and never ended"
	}
	return ""
}

// Place is file:line, as far as it is known.
func Place(file string, line int) string {
	if file == "" || line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// IsFault reports whether the event is something going wrong in the application: a request that failed,
// an uncaught error, or an error in a log. The browser's own line on a failed load only repeats the request.
func (e *Event) IsFault() bool {
	switch e.Type {
	case Request:
		return e.Status >= 400 || e.Error != "" && !strings.Contains(e.Error, "ERR_ABORTED")
	case BackendLog, Console:
		return (e.Level == "ERROR" || e.Level == "FATAL") && e.Source != "network"
	case BackendSpan:
		return e.Error != ""
	}
	return e.Type == PageError
}

// Faults returns the last faults of a timeline, which are the likeliest causes of its failure.
func (t *Timeline) Faults(most int) []Event {
	var faults []Event
	for i := len(t.Events) - 1; i >= 0 && len(faults) < most; i-- {
		if t.Events[i].IsFault() {
			faults = append(faults, t.Events[i])
		}
	}
	slices.Reverse(faults)
	return faults
}

// Summary is one line on what happened, to be read beside the event's type.
func (e *Event) Summary() string {
	var words []string
	switch e.Type {
	case Request:
		words = []string{e.Method, Clip(e.URL, maxLine), "→", cmp.Or(strings.TrimPrefix(strconv.Itoa(e.Status), "0"), e.Error, "no answer")}
	case BackendLog, Console:
		words = []string{e.Level, e.Service, e.gist(), e.exception()}
	case AssertionPassed, AssertionFailed:
		words = []string{cmp.Or(e.Assertion, e.Message)}
	case FrameSent, FrameReceived:
		words = []string{e.Payload.summary()}
	case PageChanged:
		words = []string{summarizeChanges(e.Changes)}
	case Custom:
		words = []string{e.Name, string(e.Data)}
	case TestCompleted:
		words = []string{string(e.Outcome)}
	default:
		if words = []string{e.Service, e.Name, e.Message, e.URL, e.Error}; e.Action != nil {
			words = []string{cmp.Or(e.Name, e.Action.summary()), e.Error}
		}
	}
	for i, word := range words {
		words[i] = FirstLine(word)
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// gist leaves off what a log line repeats of the event's own fields: its time, level and trace id.
func (e *Event) gist() string {
	text := strings.TrimSpace(e.Message)
	for e.Type == BackendLog {
		word, rest, more := strings.Cut(text, " ")
		word = strings.Trim(word, "[]:")
		isTime := len(word) >= len("15:04:05") && strings.ContainsAny(word, "-:") && strings.Trim(word, "0123456789-:.,+TZ") == ""
		if !more || !isTime && !strings.EqualFold(word, e.Level) {
			break
		}
		text = strings.TrimSpace(rest)
	}
	if e.TraceID != "" {
		text = strings.Replace(text, " trace_id="+e.TraceID, "", 1)
	}
	return text
}

// exception is the line of a stack trace that names the error, unless the message has it. Python names
// it last, and others first.
func (e *Event) exception() string {
	stack := strings.TrimSpace(e.StackTrace)
	if strings.HasPrefix(stack, "Traceback") {
		stack = stack[strings.LastIndexByte(stack, '\n')+1:]
	}
	line := FirstLine(stack)
	if e.Type != BackendLog || !strings.Contains(line, ": ") || strings.HasPrefix(line, "at ") || strings.Contains(e.Message, line) {
		return ""
	}
	return "| " + line
}

func (b *Body) summary() string {
	if b == nil {
		return ""
	}
	return cmp.Or(b.Text, fmt.Sprint(b.Size, " bytes"))
}

func (a *Action) summary() string {
	var values []string
	if a.Value != "" {
		values = append(values, a.Value)
	}
	for _, option := range a.Options {
		values = append(values, option.Label)
	}
	for _, file := range a.Files {
		values = append(values, file.Name)
	}
	text := strings.Join(values, ", ")
	switch {
	case a.Target == nil:
		return text
	case a.To != nil:
		return describeTarget(a.Target) + " → " + describeTarget(a.To)
	case text != "":
		return describeTarget(a.Target) + " ← " + strconv.Quote(text)
	}
	return describeTarget(a.Target)
}

func describeTarget(t *element.Target) string {
	if len(t.Locators) == 0 {
		return "an element"
	}
	switch best := t.Locators[0]; {
	case best.By == element.Role && best.Name != "":
		return best.Value + " " + strconv.Quote(best.Name)
	case best.By == element.Role || best.By == element.CSS:
		return best.Value
	default:
		return string(best.By) + " " + strconv.Quote(best.Value)
	}
}

func summarizeChanges(changes []Change) string {
	const most = 3
	var parts []string
	for _, c := range changes[:min(len(changes), most)] {
		what := describeTarget(&c.Target)
		if c.Kind == CountChanged {
			what += fmt.Sprint(" = ", c.Count)
		} else if c.Text != "" {
			what = strconv.Quote(Clip(c.Text, 60))
		}
		parts = append(parts, string(c.Kind)+" "+what)
	}
	if len(changes) > most {
		parts = append(parts, fmt.Sprint(len(changes)-most, " more"))
	}
	return strings.Join(parts, ", ")
}

const maxLine = 240

// FirstLine is the first line that is not blank, cut to a length that can be listed.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return Clip(strings.TrimSpace(line), maxLine)
}

// Clip cuts text to about so many bytes, between characters, and marks the cut.
func Clip(text string, most int) string {
	if len(text) <= most+len("…") {
		return text
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:most] + "…"
}
