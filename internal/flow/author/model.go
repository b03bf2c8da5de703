package author

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/play"
)

//go:embed instructions.txt
var instructions string

const (
	// mostRounds bounds how often a model may ask to see the page again for one sentence.
	mostRounds = 12
	mostShown  = 120 // elements
)

// A consultation is the exchange with a model about one sentence.
type consultation struct {
	*author
	said
	// failures are the earlier attempts, each with what went wrong.
	failures []string
	// owed is what the checks must expect: the sentence's particulars, and whatever a check that failed expected.
	owed []string
	// hasActed is set once a command has done something. Checks alone would skip an instruction.
	hasActed bool
}

// consult has the model write a sentence's commands. They are held to the rules in reply.go before any runs.
func (a *author) consult(ctx context.Context, s said) *stop {
	c := &consultation{author: a, said: s}
	if s.IsClaim {
		c.owe(s.Text)
	}
	a.text += modelNote
	for range mostRounds {
		text, err := a.Model(ctx, instructions, c.question())
		if err != nil {
			return &stop{Failure: play.Failure{Kind: play.Setup, Message: err.Error()}}
		}
		r, stopped := c.read(text)
		if stopped == nil {
			stopped = c.follow(ctx, r)
		}
		switch {
		case stopped == nil && !r.wantsMore:
			return nil
		case stopped == nil:
		case !stopped.isOpen || a.graveTrouble() != "":
			return stopped
		default:
			c.failures = append(c.failures, fmt.Sprintf("Reply:\n%.1000s\nFailure: %s\n", text, a.hide(stopped.Message)))
			if len(c.failures) >= a.Attempts {
				stopped.Message = fmt.Sprintf("the model could not write this; attempt %d of %d: %s", len(c.failures), a.Attempts, stopped.Message)
				return stopped
			}
		}
		a.session.Settle(ctx, 0)
	}
	return unknown("the model had not finished after %d replies; cut the sentence into smaller steps", mostRounds)
}

func (c *consultation) follow(ctx context.Context, r *reply) *stop {
	for _, command := range r.commands {
		c.survey()
		if stopped := c.carryOut(ctx, command.line); stopped != nil {
			stopped.Message = fmt.Sprintf("`%s`: %s", strings.TrimSpace(command.line), stopped.Message)
			// A check that found its element and does not hold is the application's answer, and ends the matter.
			stopped.isOpen = stopped.Kind == play.Selector || stopped.Kind == play.Timeout
			c.owed = append(c.owed, command.expects...)
			return stopped
		}
		c.owed = without(c.owed, command.expects)
		if command.isAction {
			c.hasActed = true
			c.session.Settle(ctx, 0)
		}
		if origin := originOf(c.page().URL()); !slices.Contains(c.origins, origin) {
			return &stop{Failure: play.Failure{Kind: play.Assertion, Message: fmt.Sprintf(
				"the model's `%s` led to %s, which is not one of the test's servers", strings.TrimSpace(command.line), cmp.Or(origin, "a page"))}}
		}
	}
	return nil
}

// question is redacted but for the sentence in hand, which the model cannot write without.
func (c *consultation) question() string {
	var q strings.Builder
	q.WriteString("TEST\n")
	for _, job := range c.test.Jobs {
		fmt.Fprintf(&q, "Job %s:\n%s", job.Name, c.Redact(textOf(job.Prompt)))
		if job.Acceptance != nil {
			q.WriteString("Then it must hold that:\n" + c.Redact(textOf(job.Acceptance)))
		}
	}
	q.WriteString("\nDONE SO FAR\n")
	for line := range strings.Lines(c.text) {
		if !strings.HasPrefix(line, digestLead) {
			q.WriteString(c.Redact(line))
		}
	}
	q.WriteString("\nPAGE\n" + c.describePage())
	if c.failures != nil {
		q.WriteString("\nEARLIER ATTEMPTS\n" + strings.Join(c.failures, "\n"))
	}
	task := "Write the commands for"
	if c.IsClaim {
		task = "Write only checks, for"
	}
	return fmt.Sprintf("%s\nTASK\n%s: %s\n", q.String(), task, c.Text)
}

func (a *author) describePage() string {
	var text strings.Builder
	title, _ := a.page().Title() // a page that is leaving has none
	if address, err := url.Parse(a.page().URL()); err == nil {
		text.WriteString(a.hide(fmt.Sprintf("path %s, title %q\n", address.Path, title)))
	}
	shown := slices.DeleteFunc(slices.Clone(a.survey()), func(n ground.Node) bool { return !n.IsLeaf && !n.IsList() })
	for i := len(shown) - 1; i >= 0 && len(shown) > mostShown; i-- {
		if !shown[i].IsControl() {
			shown = slices.Delete(shown, i, i+1)
		}
	}
	shown = shown[:min(len(shown), mostShown)]
	for i, ways := range a.locators(shown...) {
		if len(ways) == 0 {
			continue
		}
		n := &shown[i]
		// The text is hidden before it is cut short, which could leave half of a secret.
		described := element.Fingerprint{Tag: n.Tag, Role: n.Role, Name: a.hide(cmp.Or(n.Name, n.Text, n.Placeholder))}
		fmt.Fprintf(&text, "%s: %s", choose.Describe(described), oxtest.SpellLocator(ways[0]))
		if at := slices.IndexFunc(ways, func(l element.Locator) bool { return !quotesText(l, n) }); at > 0 && !n.IsControl() {
			text.WriteString(" | " + oxtest.SpellLocator(ways[at]))
		}
		if n.Options != nil {
			text.WriteString(a.hide(fmt.Sprintf(" | options %q", n.Options[:min(len(n.Options), mostOffered)])))
		}
		text.WriteString("\n")
	}
	return text.String()
}
