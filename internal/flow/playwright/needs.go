package playwright

import (
	"slices"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
)

// needs is what must be known of the whole flow before its first step is printed.
type needs struct {
	// browser is false for a flow of requests and queries, which then runs where none is installed.
	browser                     bool
	network, sockets, downloads bool
	// content are the requests whose answers' bodies or headers are read.
	content []*flow.RequestMatch
	// lastingAnswer means that a step reads the answer to a request that an earlier step sent.
	lastingAnswer bool
	// tabs are those that a step is in.
	tabs map[int]bool
	// shared are the variables that one piece of the user's code declares and a later one reads.
	shared []string
}

var (
	actionsWithoutBrowser = []flow.ActionKind{flow.None, flow.Send, flow.RunQuery, flow.Sleep, flow.Unmapped}
	checksWithoutBrowser  = []flow.CheckKind{flow.Response, flow.Rows, flow.Compare, flow.Cookie, flow.FileContent, flow.UnmappedCheck}
)

func needsOf(f *flow.Flow) needs {
	n := needs{tabs: map[int]bool{}, shared: sharedVariables(f), browser: jstest.ConsoleLevels(f) != ""}
	hasSent := false
	for _, step := range f.Steps {
		sends := step.Action.Kind == flow.Send
		hasSent = hasSent || sends
		n.tabs[step.Tab] = true
		n.browser = n.browser || usesBrowser(step)
		for _, read := range jstest.AnswersRead(step) {
			if read.Match == nil && hasSent {
				n.lastingAnswer = n.lastingAnswer || !sends
				continue
			}
			if n.network = true; read.Content {
				n.content = append(n.content, read.Match)
			}
		}
		for _, check := range step.Checks {
			n.sockets = n.sockets || jstest.IsSocketCheck(check)
			n.downloads = n.downloads || jstest.IsDownloadCheck(check)
		}
	}
	n.browser = n.browser || n.downloads
	return n
}

func usesBrowser(step flow.Step) bool {
	return !slices.Contains(actionsWithoutBrowser, step.Action.Kind) ||
		slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return !slices.Contains(checksWithoutBrowser, c.Kind) }) ||
		slices.ContainsFunc(step.Captures, func(c flow.Capture) bool { return c.Target != nil || c.From == flow.FromURL })
}
