// Package cypress prints a flow as a Cypress test. What Cypress cannot express becomes a step that fails,
// and a warning.
package cypress

import (
	"cmp"
	_ "embed"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

var (
	//go:embed helpers.ts
	helpers string
	//go:embed locate.ts
	locators string

	library  = sync.OnceValue(func() *jstest.Library { return jstest.NewLibrary(helpers + "\n" + withoutHead(locators)) })
	ownNames = strings.Fields("cy it expect settings network sockets consoleLines dialogs answer latest found form value win")
)

func withoutHead(source string) string { return source[strings.Index(source, "\nexport "):] }

type printer struct {
	*jstest.File
	config jstest.Config

	// What the steps have turned out to need from the head of the test:
	matches                          []string
	network, sockets, dialogs, reads bool
	usesBase                         bool

	signIn   string // the login, as printed
	hasSent  bool
	visited  *int       // the origin of the first page
	download *flow.Text // the name of the latest

	step flow.Step
}

// Print is a flow.Printer.
func Print(f *flow.Flow, o flow.PrintOptions) (*flow.Printed, error) {
	if err := jstest.Validate(f); err != nil {
		return nil, err
	}
	login, rest := jstest.SplitSignIn(f)
	p := &printer{File: jstest.NewFile(rest, o, library(), ownNames...), config: jstest.FindConfig(o.Root, filepath.Dir(o.Path), configStem)}
	p.NameRepeatedShapes()
	p.reads = readsSentAnswer(f)
	if login != nil {
		p.signIn = p.session(login)
	}
	steps := p.Apart(p.BodyDepth(), p.steps)
	setUp := p.Apart(p.BodyDepth(), p.setUp)
	p.settings()
	p.Test(func(title string) string { return "it(" + title + ", settings, () => {" }, func() {
		p.Insert(setUp)
		p.Gap()
		p.Insert(steps)
	})
	if p.TypeScript {
		p.Gap()
		p.Verbatim("export {}; // keeps this file's names to itself")
	}
	return p.Printed(), nil
}

func (p *printer) settings() {
	f, base := p.Flow, jstest.OriginOf(p.Flow, 0)
	sources := []string{"Cypress.env(" + jscode.String(base.Variable) + ")"}
	if base.Variable != jstest.BaseVariable {
		sources = append(sources, "Cypress.env('"+jstest.BaseVariable+"')")
	}
	// CYPRESS_BASE_URL arrives as the configuration's baseUrl, so that must come before the flow's own.
	sources = append(sources, "Cypress.config('baseUrl')")
	if configured := configuredBaseURL(p.config); base.URL != "" && configured == "" {
		sources = append(sources, jscode.String(base.URL))
	} else if base.URL != "" && !jstest.SameServer(base.URL, configured) {
		p.warn("the test runs against the baseUrl of %s, not %s; set CYPRESS_BASE_URL to change that", filepath.Base(p.config.Path), base.URL)
	}
	members := []string{"baseUrl: " + strings.Join(sources, " || "), "includeShadowDom: true"}
	if f.Viewport != nil {
		members = append(members, "viewportWidth: "+strconv.Itoa(f.Viewport.Width), "viewportHeight: "+strconv.Itoa(f.Viewport.Height))
	}
	if mode := f.Artifacts.Screenshot; mode != "" {
		members = append(members, "screenshotOnRunFailure: "+strconv.FormatBool(mode != "off"))
	}
	if f.Artifacts.Trace != "" && f.Artifacts.Trace != "off" || f.Artifacts.Video != "" && f.Artifacts.Video != "off" {
		p.warn("Cypress has no traces, and takes video only from its configuration; those artifacts are left out")
	}
	var tags []string
	for _, tag := range f.Tags {
		tags = append(tags, tag.Key+"="+strings.Join(tag.Values, ","))
	}
	p.Comment(jstest.When(tags != nil, "Tags: "+strings.Join(tags, " ")))
	p.Line("const settings = %s;", jscode.Object(members...))
	p.Gap()
}

func (p *printer) setUp() {
	if base := jstest.OriginOf(p.Flow, 0); p.usesBase && base.URL == "" && !p.config.Has("e2e.baseUrl") {
		p.NeedsVariable(base.Variable)
		p.Line("%s;", p.Call("serverOf", jscode.String(base.Variable), p.Call("baseUrl")))
	}
	if p.Flow.StorageState != "" {
		p.Line("%s;", p.Call("restoreStorage", p.path(flow.Text(p.Flow.StorageState))))
	}
	if p.signIn == "" {
		p.watch()
		p.DeclareSaved()
		return
	}
	p.DeclareSaved()
	p.Insert(p.signIn)
	p.Gap()
	p.watch()
}

// watch writes what the steps share.
func (p *printer) watch() {
	if p.network {
		p.Line("const network = %s;", p.Call("watchNetwork", jscode.Array(p.matches...)))
	}
	if p.sockets {
		p.Line("const sockets = %s;", p.Call("watchSockets"))
	}
	if p.dialogs {
		p.Line("const dialogs = %s;", p.Call("watchDialogs"))
	}
	if levels := jstest.ConsoleLevels(p.Flow); levels != "" {
		p.Line("const consoleLines = %s;", p.Call("watchConsole", levels, jstest.AllowedLines(p.Flow)))
	} else if p.visited != nil {
		p.Comment("This test does not judge the page's own exceptions.")
		p.Line("cy.on('uncaught:exception', () => false);")
	}
	if p.reads {
		p.Line("let answer%s;", p.Typed("Answer"))
	}
}

// path spells a file's path from the folder of the configuration, where Cypress looks for it.
func (p *printer) path(path flow.Text) string {
	if !jstest.Inside(p.Options.Root, string(path)) {
		return p.Text(path)
	}
	home := p.Options.Root
	if p.config.Path != "" {
		home = filepath.Dir(p.config.Path)
	}
	return p.Text(flow.Text(jstest.Relative(home, string(path))))
}

func (p *printer) steps() {
	jstest.Groups(p.Flow.Steps, func(group string, _ int, steps []flow.Step) {
		p.Gap()
		p.Comment(jstest.OneLine(group))
		for _, step := range steps {
			p.step = step
			p.named(jstest.StepTitle(step), p.stepBody)
		}
	})
	if jstest.ConsoleLevels(p.Flow) != "" {
		p.named("The console is clean", func() { p.Line("consoleLines.expectNone();") })
		p.Checks++
	}
}

func (p *printer) named(title string, body func()) {
	p.Block(p.Use("step")+"("+jscode.String(title)+", () => {", "});", body)
	p.Gap()
}

func (p *printer) stepBody() {
	step := p.step
	for _, note := range step.Notes {
		p.Comment(note)
	}
	if step.Tab != 0 || step.Opens != 0 || step.Action.Kind == flow.CloseTab {
		p.refuse(step.Pos, "a second tab")
		return
	}
	p.Steps++
	p.watchNetwork()
	for _, log := range jstest.LogsToMark(step, p.hasSent || step.Action.Kind == flow.Send) {
		if log != "downloads" {
			p.Line("%s.mark();", log)
		}
	}
	if len(step.Dialogs) > 0 {
		p.dialogs = true
		p.Line("dialogs.answer(%s);", p.DialogAnswers(step.Dialogs))
	}
	p.action(step.Action)
	p.expectDialogs()
	if step.Pause > 0 {
		p.Line("cy.wait(%s);", jstest.Milliseconds(step.Pause))
	}
	for i, check := range step.Checks {
		p.Comment(jstest.OneLine(check.Title))
		p.Checks++
		p.check(i, check)
	}
	for _, capture := range step.Captures {
		p.capture(capture)
	}
}

func (p *printer) watchNetwork() {
	for _, read := range jstest.AnswersRead(p.step) {
		if read.Match == nil && (p.hasSent || p.step.Action.Kind == flow.Send) {
			continue
		}
		p.network = true
		if match := p.WideMatch(read.Match); !slices.Contains(p.matches, match) {
			p.matches = append(p.matches, match)
		}
	}
}

func (p *printer) expectDialogs() {
	if len(p.step.Dialogs) == 0 {
		return
	}
	if kind := p.step.Action.Kind; p.step.Action.Target == nil && kind != flow.Press && kind != flow.None {
		p.warn("Cypress shows no dialog before a page unloads, so the step %q fails if it waits for one", jstest.StepTitle(p.step))
	}
	p.Line("dialogs.expectShown(%s);", limit(p.step.Timeout))
	for i, dialog := range p.step.Dialogs {
		if dialog.Message != nil {
			p.Checks++
			p.later(func() {
				p.expectThat("the dialog's message", fmt.Sprintf("dialogs.messages[%d]", i), *dialog.Message, jstest.Textual)
			})
		}
	}
}

// later writes statements that run in their turn among the commands.
func (p *printer) later(body func()) { p.Block("cy.then(() => {", "});", body) }

func (p *printer) eventually(timeout time.Duration, body func()) {
	p.Block(p.Use("eventually")+"(() => {", "}"+jstest.When(timeout > 0, ", "+limit(timeout))+");", body)
}

func limit(timeout time.Duration) string {
	return jstest.When(timeout > 0, jstest.Milliseconds(timeout))
}

func (p *printer) fail(reason string) {
	p.later(func() { p.Line("throw new Error(%s);", jscode.String(reason)) })
}

// refuse makes the test fail here, and says why.
func (p *printer) refuse(pos diag.Pos, what string) {
	p.Warn(cmp.Or(pos, p.step.Pos, jstest.SourceOf(p.Flow)), "Cypress cannot express %s, so the test fails at the step %q", what, jstest.StepTitle(p.step))
	p.fail("Cypress cannot express " + what + ".")
}

func (p *printer) warn(format string, args ...any) { p.Warn(jstest.SourceOf(p.Flow), format, args...) }
