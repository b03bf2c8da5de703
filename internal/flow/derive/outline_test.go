package derive

import (
	"fmt"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

// outline spells a flow in a few lines. A ! marks a critical check.
func outline(f *flow.Flow, withCalls bool) string {
	var out strings.Builder
	fmt.Fprintln(&out, "test", f.Name)
	for _, note := range f.Notes {
		fmt.Fprintln(&out, "//", note)
	}
	for _, origin := range f.Origins[1:] {
		fmt.Fprintln(&out, "origin", origin.Variable, origin.URL)
	}
	for _, step := range f.Steps {
		if !withCalls {
			outlineStep(&out, step)
			continue
		}
		for _, call := range step.Calls {
			outlineStep(&out, call)
		}
	}
	if f.Console == nil {
		fmt.Fprintln(&out, "console unchecked")
	} else if allowed := f.Console.Allowed; len(allowed) > 0 {
		fmt.Fprintln(&out, "allowed", strings.Join(allowed, "\nallowed "))
	}
	return out.String()
}

// join leaves out what is empty.
func join(parts ...any) string {
	var kept []string
	for _, part := range parts {
		if text := fmt.Sprint(part); text != "" && text != "[]" && text != "0" && text != "0s" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, " ")
}

func when(condition bool, parts ...any) string {
	if !condition {
		return ""
	}
	return join(parts...)
}

func outlineStep(out *strings.Builder, step flow.Step) {
	a := step.Action
	fmt.Fprintln(out, join(when(step.SignIn, "(login)"), step.Title+":", when(step.Tab > 0, "tab", step.Tab), a.Kind, spellTarget(a.Target), a.Value, a.URL.Origin, a.URL.Path,
		a.Options, spellTarget(a.To), spellRequest(a.Request), when(step.Opens > 0, "opens", step.Opens), step.Notes))
	for _, dialog := range step.Dialogs {
		fmt.Fprint(out, "  dialog accept=", dialog.Accept)
		if dialog.Message != nil {
			fmt.Fprint(out, " ", spellExpect(*dialog.Message))
		}
		if dialog.Answer != nil {
			fmt.Fprint(out, " answer ", *dialog.Answer)
		}
		fmt.Fprintln(out)
	}
	for _, c := range step.Checks {
		fmt.Fprintln(out, " ", join(string(c.Kind)+when(c.Critical, "!"), spellTarget(c.Target), c.Origin, spellExpect(c.Expect),
			spellResponse(c.Response), spellSocket(c.Socket), when(c.Earlier, "earlier"), c.Timeout))
	}
	for _, c := range step.Captures {
		fmt.Fprintln(out, " ", join("keep", c.Variable, "from", c.From, spellMatch(c.Response), c.Field, c.Key, c.Pattern))
	}
}

func spellTarget(t *flow.Target) string {
	if t == nil {
		return ""
	}
	return spellLocator(t.Locators[0])
}

func spellLocator(l element.Locator) string {
	kind, text := string(l.By), flow.Text(l.Value).String()
	if l.By == element.Role {
		kind, text = l.Value, flow.Text(l.Name).String()
	}
	if l.Pattern {
		text = "/" + text + "/"
	}
	text = kind + when(text != "", ":"+text) + when(l.HasText != "", "~"+flow.Text(l.HasText).String()) + when(l.Nth != nil, ".first")
	if l.Within != nil {
		return spellLocator(*l.Within) + " >> " + text
	}
	return text
}

func spellExpect(e flow.Expect) string { return when(e.Op != "", e.Op, spellValue(e.Value)) }

func spellValue(value flow.Value) string {
	var parts []string
	switch value := value.(type) {
	case flow.Text:
		return `"` + value.String() + `"`
	case flow.Object:
		for _, field := range value {
			parts = append(parts, field.Name+":"+spellValue(field.Value))
		}
		return "{" + strings.Join(parts, " ") + "}"
	case []flow.Value:
		for _, item := range value {
			parts = append(parts, spellValue(item))
		}
		return "[" + strings.Join(parts, " ") + "]"
	}
	return fmt.Sprint(value)
}

func spellRequest(r *flow.Request) string {
	if r == nil {
		return ""
	}
	body := r.Raw.String()
	if r.JSON != nil {
		body = spellValue(*r.JSON)
	}
	return join(r.URL.Origin, r.URL.Path, r.Headers, r.Form, r.Files, body, when(r.NoRedirect, "no-redirect"))
}

func spellMatch(m *flow.RequestMatch) string {
	if m == nil {
		return ""
	}
	return join(m.Method, m.Path, m.Query, m.Operation)
}

func spellResponse(r *flow.ResponseCheck) string {
	if r == nil {
		return ""
	}
	return join(spellMatch(r.Match), r.Status, spellFields(r.Fields), spellShape(r.Shape), when(r.NoGraphQLErrors, "no-errors"), r.Within,
		when(r.RequestFields != nil, "sent", spellFields(r.RequestFields)))
}

func spellSocket(s *flow.SocketCheck) string {
	if s == nil {
		return ""
	}
	payload := ""
	if s.Payload != nil {
		payload = spellExpect(*s.Payload)
	}
	return join(s.Path, when(s.Sent, "sent"), s.Prefix, spellFields(s.Fields), spellShape(s.Shape), payload)
}

func spellFields(fields []flow.FieldCheck) string {
	var parts []any
	for _, field := range fields {
		parts = append(parts, "."+strings.Join(field.Path, "."), spellExpect(field.Expect))
	}
	return join(parts...)
}

func spellShape(s *flow.Shape) string {
	switch {
	case s == nil:
		return ""
	case s.Item != nil:
		return "[" + spellShape(s.Item) + "]"
	case len(s.Keys) == 0:
		return string(s.Type)
	}
	var keys []string
	for _, key := range s.Keys {
		keys = append(keys, key.Name+":"+spellShape(&key.Shape))
	}
	return "{" + strings.Join(keys, " ") + "}"
}

func outlineParts(parts []Part) (text string) {
	for _, p := range parts {
		text += join(p.Number, p.Begins, p.Actions, p.URL, when(p.AfterLogin, "after login", p.LoginPart)) + "\n"
	}
	return text
}
