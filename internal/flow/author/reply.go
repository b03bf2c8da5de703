package author

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/lazyre"
)

// A reply is what a model said, once it is known to be commands that the rules allow.
type reply struct {
	commands  []command
	wantsMore bool
}

type command struct {
	line     string // as we spell it
	isAction bool   // it is neither a check nor a wait
	expects  []string
}

const (
	mostCommands = 30
	longestWait  = 30 * time.Second
)

var (
	fenced  = lazyre.New("(?s)```[^\n]*\n(.*?)```")
	refusal = lazyre.New(`(?im)^\s*#\s*cannot\b:?\s*(.*)`)
	more    = lazyre.New(`(?im)^\s*#\s*more\s*$`)
	// allowedActions touch nothing but the page: no file is read or written.
	allowedActions = []flow.ActionKind{
		flow.Navigate, flow.Back, flow.Forward, flow.Reload, flow.Click, flow.Hover, flow.Fill, flow.Type, flow.Clear, flow.Press,
		flow.Select, flow.Tick, flow.Untick, flow.Focus, flow.Blur, flow.Drag, flow.Scroll, flow.SetForm, flow.WaitFor, flow.WaitForLoad,
	}
)

func (c *consultation) owe(text string) { c.owed = append(c.owed, sentence.Particulars(text)...) }

// without returns the values that none of the expected ones holds.
func without(values, expected []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return value == "" || slices.ContainsFunc(expected, func(e string) bool { return ground.Mentions(e, value) })
	})
}

func (c *consultation) read(text string) (*reply, *stop) {
	if m := refusal.FindStringSubmatch(text); m != nil {
		return nil, &stop{Failure: play.Failure{Kind: play.Selector, Message: fmt.Sprintf("the model finds no way to do this: %.300q", m[1])}}
	}
	r := &reply{wantsMore: more.MatchString(text)}
	if m := fenced.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	var expected []string
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		if isComment(line) {
			continue
		}
		command, err := c.command(line)
		if err != nil {
			return nil, unknown("its reply has %.120q: %v", strings.TrimSpace(line), err)
		}
		r.commands, expected = append(r.commands, command), append(expected, command.expects...)
	}
	if len(r.commands) == 0 || len(r.commands) > mostCommands {
		return nil, unknown("its reply has %d commands, and must have from 1 to %d", len(r.commands), mostCommands)
	}
	if acts := slices.ContainsFunc(r.commands, func(c command) bool { return c.isAction }); !acts && !c.hasActed && !c.IsClaim && !r.wantsMore {
		return nil, unknown("its reply does nothing, and the sentence asks for something to be done")
	}
	if missing := without(c.owed, expected); len(missing) > 0 && !r.wantsMore {
		return nil, unknown("its checks must expect %q", missing[0])
	}
	return r, nil
}

func (c *consultation) command(line string) (command, error) {
	file, err := oxtest.Read("reply", "reply", line)
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return command{}, placed.Cause
	} else if err != nil {
		return command{}, err
	}
	step := file.Flow.Steps[0]
	isCheck, isWait := len(step.Checks) > 0, step.Action.Kind == flow.WaitFor || step.Action.Kind == flow.WaitForLoad
	spelled := command{line: oxtest.Commands(file.Flow, step), isAction: !isCheck && !isWait}
	for _, variable := range variablesIn.FindAllStringSubmatch(spelled.line, -1) {
		if _, isKnown := c.secrets.values[variable[1]]; !isKnown {
			return command{}, fmt.Errorf("the test has no variable %s", variable[1])
		}
	}
	for _, origin := range file.Flow.Origins {
		if origin.URL != "" && !slices.Contains(c.origins, originOf(origin.URL)) {
			return command{}, errors.New("that is not one of the test's servers; give a path")
		}
	}
	switch a := step.Action; {
	case step.Tab != 0 || step.Opens != 0 || step.Timeout > longestWait || isCheck && step.Checks[0].Timeout > longestWait:
		err = errors.New("it may use no other tab and no long timeout")
	case isCheck:
		spelled.expects, err = c.expectedBy(step.Checks[0])
	case c.IsClaim:
		err = errors.New("only checks can show that something holds")
	case !slices.Contains(allowedActions, a.Kind):
		err = errors.New("a model may not use that command")
	case a.Kind == flow.Navigate && (!a.URL.Path.IsLiteral() || !strings.HasPrefix(string(a.URL.Path), "/")):
		err = errors.New("an address must be a path without variables")
	}
	return spelled, err
}

var (
	variablesIn = lazyre.New(`\$\{(\w+)\}`)
	// alwaysThere is on every page, and hiddenText puts an expected text where the rules do not look.
	alwaysThere = lazyre.New(`^(html|body|\*|:root|div|main)$`)
	hiddenText  = lazyre.New(`text|>>|\[value`)
)

// expectedBy returns the values that a check expects. They must be the user's, and the check must be able to fail.
func (c *consultation) expectedBy(check flow.Check) (expects []string, err error) {
	if value, hasValue := check.Expect.Value.(flow.Text); hasValue {
		expects = append(expects, value.String())
		isBound := check.Expect.Op == flow.AtLeast || check.Expect.Op == flow.AtMost || check.Expect.Op == flow.Greater || check.Expect.Op == flow.Less
		switch op := check.Expect.Op; {
		case op == flow.Matches || op == flow.Differs || isBound && !bounded.MatchString(c.Text):
			return nil, errors.New("a check must expect a value, with value= or contains=")
		case op == flow.Contains && strings.Trim(string(value), " /") == "" || op == flow.AtLeast && value == "0":
			return nil, errors.New("that check could never fail")
		}
	}
	if check.Kind == flow.Response {
		return nil, errors.New("a model may not use that command")
	}
	if check.Target != nil {
		texts, err := textsOf(check)
		if expects = append(expects, texts...); err != nil {
			return nil, err
		}
	}
	words := textOf(c.test.Lines())
	words += strings.Join(sentence.Particulars(words), "\n")
	for _, value := range expects {
		if bare := strings.Trim(value, "/"); bare != "" && !ground.Mentions(words, bare) {
			return nil, fmt.Errorf("the test does not say %q, and what a check expects must come from the test", value)
		}
	}
	return expects, nil
}

var bounded = lazyre.New(`(?i)\b(least|most|than|up to|or more)\b`)

// textsOf returns the words by which a check on presence finds its element, since they are what it expects.
func textsOf(check flow.Check) (texts []string, err error) {
	l := check.Target.Locators[0]
	switch {
	case len(check.Target.Locators) > 1 || l.Pattern || l.By == element.XPath || l.By == element.CSS && hiddenText.MatchString(l.Value):
		return nil, errors.New("a check takes one plain selector")
	case check.Kind != flow.Visible && check.Kind != flow.Hidden && check.Kind != flow.Count:
		return nil, nil
	case l.By == element.CSS && l.HasText == "" && alwaysThere.MatchString(l.Value):
		return nil, errors.New("that check could never fail")
	case l.By == element.Text:
		texts = append(texts, flow.Text(l.Value).String())
	}
	for _, text := range []string{l.Name, l.HasText} {
		if text != "" {
			texts = append(texts, flow.Text(text).String())
		}
	}
	if isAbsence := check.Kind == flow.Hidden || check.Expect.Value == flow.Text("0"); isAbsence && texts == nil {
		return nil, errors.New("a check for absence must name a text, or it might never fail")
	}
	return texts, nil
}
