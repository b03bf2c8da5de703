package observe

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
)

// A mover takes addresses from the origins that were seen to those of the played flow.
type mover struct {
	*watch
	from  []flow.Origin
	gains *Gains
}

func (m *mover) step(step flow.Step) flow.Step {
	if step.Pos = (diag.Pos{}); step.Action.Kind == flow.Navigate {
		step.Action.URL = m.url(step.Action.URL)
	}
	if request := step.Action.Request; request != nil {
		request.URL = m.url(request.URL)
	}
	for i, c := range step.Checks {
		if path, isText := c.Expect.Value.(flow.Text); c.Kind == flow.PageURL && isText {
			moved := m.url(flow.URL{Origin: c.Origin, Path: path})
			step.Checks[i].Origin, step.Checks[i].Expect.Value = moved.Origin, moved.Path
		}
	}
	for i, call := range step.Calls {
		step.Calls[i] = m.step(call)
	}
	return step
}

func (m *mover) url(u flow.URL) flow.URL {
	seen := m.from[u.Origin]
	known := slices.Concat(m.flow.Origins, m.gains.Origins)
	for i, origin := range known {
		base := origin.URL
		if given, isSet := m.LookupEnv(origin.Variable); isSet && given != "" {
			base = strings.TrimRight(given, "/")
		}
		// The flow's origin may have a path.
		if path, isUnder := strings.CutPrefix(seen.URL+string(u.Path), base+"/"); isUnder && base != "" {
			return flow.URL{Origin: i, Path: flow.Text("/" + path)}
		}
	}
	for slices.ContainsFunc(known, func(o flow.Origin) bool { return o.Variable == seen.Variable }) {
		seen.Name, seen.Variable = strings.TrimSuffix("other_"+seen.Name, "_"), "OTHER_"+seen.Variable
	}
	m.gains.Origins = append(m.gains.Origins, seen)
	return flow.URL{Origin: len(known), Path: u.Path}
}
