package observe

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/element/inpage"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline"
)

// A sighting is an action's element just before the action.
type sighting struct {
	Target  *element.Target
	Options []timeline.Option // of a select
}

// describe takes, as the recorder does, the control for a click on a part of one.
const describe = `(found, isClick) => {
	const element = (isClick && found[0]?.closest('button, a[href], summary, [role=button], [role=link]')) || found[0];
	const options = [...(element?.options ?? [])].map(({ label, value }) => ({ label, value }));
	return JSON.stringify({ target: element && %s.targetOf(element), options });
}`

func (w *watch) look(step *flow.Step) (seen sighting) {
	action := step.Action
	locators, _ := w.session.Locators(step.Tab, action.Target) // the action itself reports what is wrong with its target
	for _, locator := range locators {
		value, _ := locator.EvaluateAll(fmt.Sprintf(describe, inpage.API()), action.Kind == flow.Click && action.Position == nil)
		text, _ := value.(string)
		if json.Unmarshal([]byte(text), &seen) == nil && seen.Target != nil && len(seen.Target.Locators) > 0 {
			seen.Target.Frames = action.Target.Frames
			return seen
		}
	}
	return sighting{}
}

// act carries out a step's action, and notes it as the recorder would have.
func (w *watch) act(ctx context.Context, number int, step *flow.Step) *play.Failure {
	if slices.Contains(passive, step.Action.Kind) {
		return w.session.Act(ctx, step)
	}
	var seen sighting
	if target := step.Action.Target; target != nil {
		if failure := w.session.Await(ctx, step.Tab, target, step.Timeout); failure != nil {
			return failure
		}
		seen = w.look(step)
	}
	// What no person does, such as a resize, has effects all the same. A key that goes nowhere stands for it.
	w.reported = timeline.Event{Time: time.Now(), Tab: step.Tab, Action: &timeline.Action{Kind: timeline.Press}}
	if page := w.session.Page(step.Tab); page != nil {
		w.reported.URL = page.URL()
	}
	failure := w.session.Act(ctx, step)
	e, action := w.reported, *w.reported.Action
	if action.Target = seen.Target; action.Kind == timeline.Navigate {
		e.URL, e.DurationMS = action.Value, 0
	}
	action.Position = (*timeline.Point)(step.Action.Position)
	if step.Action.Kind == flow.Select && len(step.Action.Options) == 1 {
		action.Value = string(step.Action.Options[0])
	}
	if i := slices.IndexFunc(seen.Options, func(o timeline.Option) bool { return o.Value == action.Value || o.Label == action.Value }); i >= 0 && action.Kind != timeline.Click {
		action.Kind, action.Value, action.Options = timeline.Select, "", seen.Options[i:i+1]
	}
	w.actions = append(w.actions, timeline.Event{
		Time: e.Time, DurationMS: e.DurationMS, Type: action.Kind.Type(), ID: fmt.Sprint("step", number), Line: number, Tab: step.Tab, URL: e.URL, Action: &action,
	})
	return failure
}
