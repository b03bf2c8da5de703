package flow

import "slices"

// Style says how much a test checks.
type Style string

// The styles.
const (
	Comprehensive Style = "comprehensive"
	Smoke         Style = "smoke"   // only the critical outcomes
	Minimal       Style = "minimal" // only the actions
)

// InStyle returns the flow with the checks that a style keeps. A check that cannot be carried out is
// never dropped for a smoke test, which would then pass without it.
func (f *Flow) InStyle(style Style) *Flow {
	if style != Smoke && style != Minimal {
		return f
	}
	styled := *f
	styled.Console, styled.ActionsOnly = nil, f.ActionsOnly || style == Minimal
	styled.Steps = stepsInStyle(f.Steps, style)
	return &styled
}

func stepsInStyle(steps []Step, style Style) []Step {
	var kept []Step
	for _, step := range steps {
		step.Checks = slices.DeleteFunc(slices.Clone(step.Checks), func(c Check) bool {
			// A login's checks are how it waits for its session.
			return !step.SignIn && (style == Minimal || !c.Critical && c.Kind != UnmappedCheck)
		})
		step.Dialogs = slices.Clone(step.Dialogs)
		for i := range step.Dialogs {
			step.Dialogs[i].Message = nil
		}
		step.Calls = stepsInStyle(step.Calls, style)
		if step.Action.Kind != None || len(step.Checks)+len(step.Captures) > 0 || step.Pause > 0 {
			kept = append(kept, step)
		}
	}
	return kept
}

// Unmapped returns the names of the actions and checks that cannot be carried out, once each, in order.
func (f *Flow) Unmapped() []string {
	names := []string{}
	add := func(missing *Missing) {
		if missing != nil && !slices.Contains(names, missing.Name) {
			names = append(names, missing.Name)
		}
	}
	for _, step := range f.Steps {
		add(step.Action.Missing)
		for _, check := range step.Checks {
			add(check.Missing)
		}
	}
	return names
}
