// Package author writes a suite's test as .ox.test commands, one step at a time on the live page. Every command is
// read back and carried out before the next is chosen, so what is written is what ran. docs/suites.md is the manual.
package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/author/ground"
	"github.com/testwright/testwright/internal/flow/author/sentence"
	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/play"
)

// Model answers a question. llm.Client.Ask is one.
type Model func(ctx context.Context, instructions, question string) (string, error)

// Options say how to author a test.
type Options struct {
	Browser *play.Browser
	Run     play.Run // LookupEnv and Timeout must be set
	Redact  func(string) string
	// Reset is called before each pass through the test.
	Reset func(context.Context) error
	// Earlier is the file that was last written from the test, if any. Its unchanged jobs keep their commands.
	Earlier string

	Model Model // may be nil
	// Attempts is how many replies of the model may fail for one sentence.
	Attempts int
}

// Result is the commands of a whole test, or else why there are none.
type Result struct {
	Text     string
	Warnings []string
	Failure  *heal.Failure
}

// Write authors a test. An error means that it could not be tried.
func Write(ctx context.Context, test *suite.Test, o Options) (*Result, error) {
	kept := sectionsOf(o.Earlier)
	for {
		a := &author{Options: o, test: test, kept: kept, flow: &flow.Flow{}, secrets: secretsOf(test, o.Run.LookupEnv)}
		result, err := a.pass(ctx)
		if err != nil || a.outdated == "" {
			return result, cmp.Or(err, ctx.Err())
		}
		delete(kept, a.outdated)
	}
}

// author is one pass through a test.
type author struct {
	Options
	test    *suite.Test
	kept    map[string]string // commands, by their job's digest
	secrets secrets
	flow    *flow.Flow
	session *play.Session

	text     string
	comment  string // the latest sentence, as text has it
	warnings []string
	at       diag.Pos // of the sentence in hand
	// seen are the pages so far. What is said to be gone must have been on one of them.
	seen []ground.Page
	// origins are the servers that the user's own words have led to.
	origins []string
	// outdated is the digest of a kept job whose selectors no longer fit.
	outdated string
}

// A stop is why a sentence did not become commands.
type stop struct {
	play.Failure
	// isOpen means that nothing was found to be wrong with the application, so a model may try.
	isOpen bool
}

func (s *stop) Error() string { return s.Message }

func unknown(format string, args ...any) *stop {
	return &stop{play.Failure{Kind: play.Selector, Message: fmt.Sprintf(format, args...)}, true}
}

func (a *author) pass(ctx context.Context) (_ *Result, err error) {
	if err := a.Reset(ctx); err != nil {
		return nil, err
	}
	if a.session, err = a.Browser.Start(ctx, a.flow, a.Run); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.session.Close()) }()
	for i, digest := range digestsOf(a.test) {
		if failure := a.section(ctx, i-1, digest); failure != nil {
			return &Result{Failure: failure}, nil
		}
	}
	return &Result{Text: a.text, Warnings: a.warnings}, nil
}

// section writes the job at an index, or at -1 the opening of the page.
func (a *author) section(ctx context.Context, index int, digest string) *heal.Failure {
	job := suite.Job{Name: "url", Prompt: []suite.Line{a.test.URL}}
	if index >= 0 {
		job = a.test.Jobs[index]
		a.text += "\n" + stepLead + job.Name + "\n"
	}
	a.text, a.comment = a.text+digestLead+digest+"\n", ""
	a.at = slices.Concat(job.Prompt, job.Acceptance)[0].Pos
	if commands, found := a.kept[digest]; found {
		stopped := a.replay(ctx, commands)
		if stopped != nil && stopped.Kind == play.Selector {
			a.outdated = digest
		}
		return a.failure(job.Name, stopped)
	}
	if index < 0 {
		return a.failure("url: "+a.test.URL.Text, a.open(ctx))
	}
	for _, s := range sentencesOf(job) {
		a.at = s.at
		if stopped := a.sentence(ctx, s); stopped != nil {
			return a.failure(job.Name+": "+s.Text, stopped)
		}
	}
	return nil
}

// A said is an intent, where it was written, and the answers to the dialogs that it brings up.
type said struct {
	sentence.Intent
	at      diag.Pos
	dialogs []flow.Dialog
}

func sentencesOf(job suite.Job) (all []said) {
	add := func(lines []suite.Line, read func(string) []sentence.Intent) {
		for _, line := range lines {
			for _, intent := range read(line.Text) {
				if n := len(all) - 1; intent.Verb == sentence.Answer && n >= 0 && !all[n].IsClaim {
					all[n].answer(intent)
				} else {
					all = append(all, said{Intent: intent, at: line.Pos})
				}
			}
		}
	}
	add(job.Prompt, sentence.Instructions)
	add(job.Acceptance, sentence.Claims)
	return all
}

func (s *said) answer(with sentence.Intent) {
	dialog := flow.Dialog{Accept: !with.Negated}
	if with.Value != "" {
		dialog.Answer = new(suite.Text(with.Value))
	}
	s.Text, s.dialogs = s.Text+", and "+with.Text, append(s.dialogs, dialog)
}

// FreeForm returns the sentences of a test that only a model can write.
func FreeForm(test *suite.Test) (lines []suite.Line) {
	for _, job := range test.Jobs {
		for _, s := range sentencesOf(job) {
			if s.Verb == sentence.Unknown {
				lines = append(lines, suite.Line{Text: s.Text, Pos: s.at})
			}
		}
	}
	return lines
}

// ownOpening returns the address that a test without a url begins by visiting, if it does.
func ownOpening(test *suite.Test) string {
	if first := sentencesOf(test.Jobs[0])[0]; test.URL.Text == "" && first.Verb == sentence.Visit {
		return first.Value
	}
	return ""
}

// NeedsBase reports whether a test leaves its server to the base URL.
func NeedsBase(test *suite.Test) bool { return cmp.Or(test.URL.Text, ownOpening(test), "/")[0] == '/' }

func (a *author) open(ctx context.Context) *stop {
	if ownOpening(a.test) != "" {
		return nil
	}
	return a.visit(ctx, "")
}

func (a *author) sentence(ctx context.Context, s said) *stop {
	// One clause may stand for several intents.
	if comment := sentenceLead + strings.Join(strings.Fields(s.Text), " ") + "\n"; comment != a.comment {
		a.text, a.comment = a.text+comment, comment
	}
	a.session.Settle(ctx, 0)
	a.noteOrigin()
	var stopped *stop
	switch {
	case s.Verb == sentence.Unknown:
		stopped = unknown("this is not a sentence that testwright understands without a model; write one step at a time, such as "+
			"`Click Save` or `\"Saved\" is visible`, or configure a model%s", a.offers(a.survey(), ground.Click))
	case s.IsClaim:
		stopped = a.claim(ctx, s.Intent)
	default:
		stopped = a.act(ctx, s)
	}
	if stopped != nil && stopped.isOpen && a.Model != nil && a.graveTrouble() == "" {
		return a.consult(ctx, s)
	}
	return stopped
}

func (a *author) warn(format string, args ...any) {
	a.warnings = append(a.warnings, fmt.Sprintf("%s: %s", a.at, a.hide(fmt.Sprintf(format, args...))))
}

// replay carries out the commands that a job already has.
func (a *author) replay(ctx context.Context, commands string) *stop {
	for line := range strings.Lines(commands) {
		if isComment(line) {
			a.text += line
			continue
		}
		a.survey()
		if stopped := a.carryOut(ctx, line); stopped != nil {
			return stopped
		}
	}
	return nil
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#'
}

func (a *author) do(ctx context.Context, step flow.Step) *stop {
	return a.carryOut(ctx, oxtest.Commands(&flow.Flow{}, step))
}

// carryOut runs one command, which ends its line, and adds it to the test if it works.
func (a *author) carryOut(ctx context.Context, command string) *stop {
	file, err := oxtest.Read(a.test.Stem+oxtest.Suffix, a.test.Stem+oxtest.Suffix, a.text+command)
	if err != nil {
		return &stop{Failure: play.Failure{Kind: play.Setup, Message: err.Error()}}
	}
	*a.flow = *file.Flow
	step := &a.flow.Steps[len(a.flow.Steps)-1]
	var failed *play.Failure
	if step.Pos.Line > strings.Count(a.text, "\n") {
		failed = a.session.Act(ctx, step)
	}
	// A check or a capture joins the step before it, and a step's captures come last.
	switch {
	case failed != nil:
	case len(step.Captures) > 0:
		failed = a.session.Capture(ctx, step, len(step.Captures)-1)
	case len(step.Checks) > 0:
		failed = a.session.Check(ctx, step, len(step.Checks)-1)
	}
	if failed != nil {
		return &stop{Failure: *failed}
	}
	a.text += command
	return nil
}

// patiently looks at the page until try finds what it needs, or the step's time is up.
func (a *author) patiently(ctx context.Context, try func(page ground.Page, isSettled bool) *stop) *stop {
	// Something that only nearly fits is taken once the page has had this long to bring something better.
	const settling = time.Second
	began := time.Now()
	for pause := settling / 4; ; pause = min(2*pause, settling) {
		waited := time.Since(began)
		stopped := try(a.survey(), waited >= min(settling, a.Run.Timeout))
		// A model is shown the page as it is, and can wait for itself.
		isOver := waited >= a.Run.Timeout || waited >= 2*settling && stopped != nil && (stopped.Ambiguous || stopped.isOpen && a.Model != nil)
		if stopped == nil || isOver {
			return stopped
		}
		select {
		case <-ctx.Done():
			return stopped
		case <-time.After(pause):
		}
	}
}
