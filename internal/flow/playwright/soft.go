package playwright

import (
	"fmt"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// OutcomesVariable names the file to which a soft test adds a line of JSON for each soft check:
// its tag, its failure or "", and what was seen.
const OutcomesVariable = "TESTWRIGHT_OUTCOMES"

// Soft says how a flow is printed for a replay. A replay's screenshots always go to the runner's own folder.
type Soft struct {
	// Dir is the folder that the replay runs in.
	Dir string
	// Checks lets those checks fail softly whose values could vary. Any other still ends the test.
	Checks bool
	// StandIn returns what to read in place of an element that a check finds by its text, or nil.
	StandIn func(*flow.Target) *flow.Target
}

func (s *Soft) loosens() bool { return s != nil && s.Checks }

// PrintReplay is Print for verification.
func PrintReplay(f *flow.Flow, o flow.PrintOptions, soft Soft) (*flow.Printed, error) {
	return printFlow(f, o, &soft)
}

// CheckTag names a check in the outcomes.
func CheckTag(step, check int) string { return fmt.Sprintf("%d.%d", step, check) }

// DialogTag names the check of a dialog's message in the outcomes.
func DialogTag(step, dialog int) string { return fmt.Sprintf("%d.dialog%d", step, dialog) }

// softly writes a check that is soft if checks are, and if there is a way to observe its value.
func (p *printer) softly(tag, observation string, check func()) {
	if !p.soft.loosens() || observation == "" {
		check()
		return
	}
	p.Block(fmt.Sprintf("await %s(%s, () => %s, async () => {", p.Use("soft"), jscode.String(tag), observation), "});", check)
}

// observation spells what a check of the page sees, or "" if it has no value that could vary.
func (p *printer) observation(c flow.Check) string {
	if !p.soft.loosens() || c.Target != nil && c.Target.Fallback {
		return ""
	}
	switch c.Kind {
	case flow.PageTitle:
		return p.page() + ".title()"
	case flow.PageURL:
		return p.page() + ".url()"
	case flow.HasText:
		return p.Call("textOf", p.target(c.Target, ""))
	case flow.HasValue:
		return p.target(c.Target, "") + ".inputValue({ timeout: 2000 })"
	case flow.Attribute:
		return p.target(c.Target, "") + ".getAttribute(" + p.Text(flow.Text(c.Key)) + ", { timeout: 2000 })"
	case flow.Count:
		return p.target(c.Target, "") + ".count()"
	case flow.Visible:
		if standIn := p.soft.StandIn(c.Target); standIn != nil {
			return p.Call("textOf", p.target(standIn, ""))
		}
	}
	return ""
}
