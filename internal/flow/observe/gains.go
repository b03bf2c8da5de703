package observe

import (
	"cmp"
	"slices"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/verify"
)

// Gains are what a flow has learnt from being played. They hold nothing that its tests do not.
type Gains struct {
	// Steps has one entry for each step of the flow.
	Steps []Gain
	// Origins are the further servers that the pages turned to.
	Origins []flow.Origin
	Console *flow.Console
	Notes   []string
	// Varying is what later replays showed to vary.
	Varying []verify.Varying
	// PassedIn is the fullest style in which the test has passed with these gains, or "".
	PassedIn flow.Style
}

// Gain is what one step has learnt.
type Gain struct {
	// Action and Title, if set, take the place of the step's own. Needless leaves the step out.
	Action   *flow.Action
	Title    string
	Needless bool

	Dialogs  []flow.Dialog
	Checks   []flow.Check
	Captures []flow.Capture
	Calls    []flow.Step
	// InNewTab are checks of the tab that the step opens.
	InNewTab []flow.Check
}

// Apply returns the flow with its gains, but for those that vary.
func (g *Gains) Apply(f *flow.Flow) *flow.Flow {
	gained := *f
	gained.Steps, gained.ActionsOnly = nil, false
	gained.Origins, gained.Notes, gained.Console = slices.Concat(f.Origins, g.Origins), slices.Concat(f.Notes, g.Notes), cmp.Or(f.Console, g.Console)
	for i, step := range f.Steps {
		gain := g.Steps[i]
		if gain.Needless {
			continue
		}
		step.Action, step.Title = *cmp.Or(gain.Action, &step.Action), cmp.Or(gain.Title, step.Title)
		// The traffic comes first, since its checks wait for the page.
		step.Checks, step.Captures = slices.Concat(gain.Checks, step.Checks), slices.Concat(step.Captures, gain.Captures)
		if len(step.Dialogs) == 0 || len(step.Dialogs) == len(gain.Dialogs) {
			own := step.Dialogs
			step.Dialogs = slices.Clone(gain.Dialogs)
			for j := range own {
				step.Dialogs[j].Answer = own[j].Answer
			}
		}
		if len(step.Calls) == 0 {
			step.Calls = gain.Calls
		}
		if gained.Steps = append(gained.Steps, step); len(gain.InNewTab) > 0 {
			gained.Steps = append(gained.Steps, flow.Step{Title: "See the new tab", Tab: step.Opens, Checks: gain.InNewTab})
		}
	}
	return &gained
}

// Secrets returns the values that the flow has in plain, and that were seen to go into a secret's field.
func (g *Gains) Secrets(f *flow.Flow) map[string]string {
	secrets := map[string]string{}
	for i, step := range f.Steps {
		if g.hidesValue(i, step) {
			secrets[soleVariable(g.Steps[i].Action.Value)] = string(step.Action.Value)
		}
	}
	return secrets
}

func (g *Gains) hidesValue(i int, step flow.Step) bool {
	return i < len(g.Steps) && g.Steps[i].Action != nil && soleVariable(g.Steps[i].Action.Value) != "" && step.Action.Value.IsLiteral()
}

// gains takes from the derived flow what belongs to each step of the played one.
func (w *watch) gains(derived *flow.Flow) *Gains {
	g := &Gains{Steps: make([]Gain, len(w.flow.Steps)), Console: derived.Console, Notes: derived.Notes}
	m := &mover{watch: w, from: derived.Origins, gains: g}
	at := -1
	for _, step := range derived.Steps {
		switch {
		case step.Pos.Line > 0:
			at = step.Pos.Line - 1
			g.Steps[at] = w.gain(w.flow.Steps[at], m.step(step))
		case at >= 0 && step.Action.Kind == flow.None && w.flow.Steps[at].Opens != 0 && g.Steps[at].InNewTab == nil:
			g.Steps[at].InNewTab = m.step(step).Checks
		}
	}
	for i := range w.actions {
		if at := w.actions[i].Line - 1; w.Imported && w.onlyFocuses(i) {
			gain := &g.Steps[at]
			gain.Needless = len(gain.Checks)+len(gain.Calls)+len(gain.Dialogs)+len(w.flow.Steps[at].Checks) == 0 && w.flow.Steps[at].Opens == 0
		}
	}
	return g
}

// onlyFocuses reports whether an action is a plain click into the field that the next step fills.
func (w *watch) onlyFocuses(i int) bool {
	if i+1 == len(w.actions) || w.actions[i+1].Line != w.actions[i].Line+1 {
		return false
	}
	this, next := w.flow.Steps[w.actions[i].Line-1].Action, w.flow.Steps[w.actions[i].Line].Action
	field, filled := w.actions[i].Action.Target, w.actions[i+1].Action.Target
	if this.Kind != flow.Click || this.Clicks > 1 || this.Button != "" || field == nil || filled == nil {
		return false
	}
	// A click on a field with suggestions may be what brings them up.
	suggests := field.Fingerprint.Role == "combobox" && field.Fingerprint.Tag != "select"
	return slices.Contains([]flow.ActionKind{flow.Fill, flow.SetForm, flow.Select}, next.Kind) &&
		field.Fingerprint.XPath == filled.Fingerprint.XPath && !isBox(field) && !suggests
}

func isBox(t *element.Target) bool {
	return t.Fingerprint.Type == "checkbox" || t.Fingerprint.Type == "radio"
}

func (w *watch) gain(own, derived flow.Step) Gain {
	gain := Gain{Dialogs: derived.Dialogs, Calls: derived.Calls}
	gain.Checks = slices.DeleteFunc(derived.Checks, func(c flow.Check) bool {
		return c.Kind == flow.PageURL && slices.ContainsFunc(own.Checks, func(other flow.Check) bool { return other.Kind == flow.PageURL })
	})
	for i := range gain.Checks {
		trim(gain.Checks[i].Target)
	}
	if !w.Imported {
		return gain
	}
	gain.Captures = derived.Captures
	action := derived.Action
	trim(action.Target)
	switch {
	case own.Action.Kind == flow.Navigate && action.Kind == flow.Navigate:
		gain.Action = &action
	case own.Action.Target == nil || action.Target == nil:
	case action.Kind == flow.Select && len(action.Options) > 0, action.Kind == flow.Fill && !isBox(action.Target):
		gain.Action, gain.Title = &action, derived.Title
	default:
		own.Action.Target = action.Target
		gain.Action, gain.Title = &own.Action, derived.Title
	}
	return gain
}

// trim leaves of a target what a test uses. Of the fingerprint, printers ask only whether there is one.
func trim(t *element.Target) {
	if t == nil {
		return
	}
	if t.Locators = t.Locators[:1]; t.Fingerprint != nil {
		t.Fingerprint = &element.Fingerprint{Tag: t.Fingerprint.Tag, Type: t.Fingerprint.Type}
	}
}
