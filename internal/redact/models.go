package redact

import (
	"cmp"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/timeline"
)

// Event returns a redacted copy. Ids, and fields with a fixed set of values, are left alone.
func (r *Redactor) Event(e timeline.Event) timeline.Event { return settle(r, e, r.event) }

// Attempt returns a redacted copy.
func (r *Redactor) Attempt(a timeline.Attempt) timeline.Attempt { return settle(r, a, r.attempt) }

// Run returns a redacted copy.
func (r *Redactor) Run(run timeline.Run) timeline.Run { return settle(r, run, r.run) }

func (r *Redactor) all(from origin, texts ...*string) {
	for _, text := range texts {
		if *text != "" {
			*text = r.text(*text, from)
		}
	}
}

// each copies a list, with each item changed.
func each[T any](items []T, change func(*T)) []T {
	if len(items) == 0 {
		return items
	}
	copied := make([]T, len(items))
	for i := range copy(copied, items) {
		change(&copied[i])
	}
	return copied
}

func (r *Redactor) event(e timeline.Event) timeline.Event {
	if e.Action != nil {
		e.Action = r.action(*e.Action, &e.Name, &e.Message, &e.Error)
	}
	if e.Answer != "" {
		e.Answer = r.entry(mentioned(e.Message), e.Answer)
	}
	e.URL, e.HTTP = r.url(e.URL), r.http(e.HTTP)
	if e.Type == timeline.FrameSent {
		e.Payload = r.body(e.Payload, sent)
	} else {
		e.Payload = r.body(e.Payload, received)
	}
	if len(e.Data) > 0 {
		e.Data = r.JSON(e.Data)
	}
	e.Changes = each(e.Changes, r.change)
	r.comparison(e.Assertion+" "+e.Name, &e.Expected, &e.Actual, &e.Message)
	if e.Type == timeline.Dialog {
		r.all(shown, &e.Message)
	} else {
		r.all(received, &e.Message)
	}
	r.all(received, &e.Error, &e.StackTrace, &e.Assertion, &e.Expected, &e.Actual)
	r.all(shown, &e.Name, &e.Title, &e.File, &e.Service)
	return e
}

// entry redacts what was put into a field, which is a secret if the field's key is not plain.
func (r *Redactor) entry(field key, value string) string {
	f := finder{Redactor: r, text: value, from: shown}
	f.entered(field, 0, len(value), value)
	return f.finish(false)
}

func isPasswordField(t *element.Target) bool {
	return t != nil && t.Fingerprint != nil && t.Fingerprint.Type == "password"
}

// fieldKey says what a field holds. label, unless empty, is the word of whoever saw that it is secret.
func (r *Redactor) fieldKey(t *element.Target, label string) key {
	if label != "" || isPasswordField(t) {
		return cmp.Or(mentioned(label), key{kind: password, name: "PASSWORD"})
	}
	// A password that its "show" button has revealed is in a text field, and so is an API key.
	if t != nil && t.Fingerprint != nil && t.Fingerprint.Tag == "input" {
		for _, name := range []string{t.Fingerprint.FieldName, t.Fingerprint.Name} {
			if k := r.classify(name); k.kind.isCertain() && !k.vague && len(words(name)) <= 3 {
				return k
			}
		}
	}
	return key{}
}

// action also removes a secret, however short, from the texts that quote it.
func (r *Redactor) action(a timeline.Action, quoting ...*string) *timeline.Action {
	switch typed := a.Value; {
	case a.Kind == timeline.Navigate:
		a.Value = r.url(typed)
	case a.Kind == timeline.Input || a.Secret != "":
		a.Value = r.entry(r.fieldKey(a.Target, a.Secret), typed)
		replaceQuoted(typed, a.Value, quoting...)
	default:
		a.Value = r.text(typed, shown)
	}
	a.Secret = r.known(a.Secret, false)
	a.Target, a.To = r.target(a.Target), r.target(a.To)
	a.Options = each(a.Options, func(o *timeline.Option) { r.all(shown, &o.Label, &o.Value) })
	a.Files = each(a.Files, func(f *timeline.File) { r.all(shown, &f.Name, &f.MediaType) })
	return &a
}

func replaceQuoted(value, redacted string, texts ...*string) {
	if value == redacted {
		return
	}
	for _, text := range texts {
		*text = strings.NewReplacer(`"`+value+`"`, `"`+redacted+`"`, "'"+value+"'", "'"+redacted+"'").Replace(*text)
	}
}

// comparison redacts the two sides of an assertion about a secret. A plain word such as "visible" stays.
func (r *Redactor) comparison(assertion string, expected, actual *string, quoting ...*string) {
	if *expected == "" && *actual == "" {
		return
	}
	k := mentioned(assertion)
	if k.kind == plain {
		return
	}
	ofField := strings.Contains(assertion, "toHaveValue") || strings.Contains(assertion, "to_have_value")
	for _, side := range []*string{expected, actual} {
		value := strings.Trim(*side, `"'`)
		if quoted := value != *side; ofField && !isNonValue(value) || quoted && r.vault.has(value) || isTokenLike(value) && !looksLikeJSON(value) {
			redacted := r.entry(k, value)
			*side = strings.Replace(*side, value, redacted, 1)
			replaceQuoted(value, redacted, quoting...)
		}
	}
}

func (r *Redactor) change(c *timeline.Change) {
	var field key
	if c.Kind == timeline.ValueChanged {
		field = r.fieldKey(&c.Target, "")
	}
	c.Text, c.Before, c.Target = r.entry(field, c.Text), r.entry(field, c.Before), *r.target(&c.Target)
}

func (r *Redactor) target(t *element.Target) *element.Target {
	if t == nil {
		return nil
	}
	redacted := *t
	redacted.Frames, redacted.Locators = each(t.Frames, r.locator), each(t.Locators, r.locator)
	if t.Fingerprint != nil {
		f := *t.Fingerprint
		r.all(shown, &f.Name, &f.ID, &f.FieldName, &f.TestID, &f.Alt, &f.Title, &f.Placeholder, &f.Context, &f.XPath, &f.IDXPath)
		f.Text, f.Near, f.Href = r.excerpt(f.Text), r.excerpt(f.Near), r.url(f.Href)
		f.Classes = each(f.Classes, func(class *string) { r.all(shown, class) })
		redacted.Fingerprint = &f
	}
	return &redacted
}

// excerpt redacts a page's text that was cut if it was long. A short label such as "Password" is whole,
// and is not the start of "Password-123".
func (r *Redactor) excerpt(text string) string {
	const shortestCut = 60
	return r.content(text, shown, len(text) >= shortestCut)
}

func (r *Redactor) locator(l *element.Locator) {
	r.all(shown, &l.Value, &l.Name, &l.HasText)
	if l.Within != nil {
		l.Within = new(*l.Within)
		r.locator(l.Within)
	}
}

func (r *Redactor) attempt(a timeline.Attempt) timeline.Attempt {
	if a.Failure != nil {
		f := *a.Failure
		f.URL = r.url(f.URL)
		r.comparison(f.Assertion, &f.Expected, &f.Actual, &f.Message, &f.StackTrace, &f.Assertion)
		r.all(shown, &f.PageState, &f.File)
		r.all(received, &f.Message, &f.Assertion, &f.Expected, &f.Actual, &f.StackTrace)
		a.Failure = &f
	}
	r.all(shown, &a.TestName, &a.SuiteName, &a.FilePath, &a.Project)
	return a
}

// run leaves the name alone, by which the user will ask for it.
func (r *Redactor) run(run timeline.Run) timeline.Run {
	previous := ""
	run.Command = each(run.Command, func(argument *string) {
		previous, *argument = *argument, r.argument(previous, *argument)
	})
	run.URL = r.url(run.URL)
	run.Notes = each(run.Notes, func(note *string) { r.all(received, note) })
	return run
}

// argument differs from free text in that a value reaches to its end, spaces and all.
func (r *Redactor) argument(previous, argument string) string {
	f := finder{Redactor: r, text: argument, from: sent}
	if !strings.HasPrefix(argument, "-") && !strings.Contains(previous, "=") {
		f.argument(previous, 0, len(argument))
	}
	if name, value, ok := strings.Cut(argument, "="); ok && strings.HasPrefix(name, "-") && skip(name, 0, isKeyByte) == len(name) {
		f.argument(name, len(name)+1, len(name)+1+len(value))
	} else if ok && skip(name, 0, isKeyByte) == len(name) {
		f.keyed(r.classify(name), len(name)+1, len(argument), value)
	}
	return f.finish(false)
}
