// Package playwright prints a flow as a test for @playwright/test.
package playwright

import (
	"cmp"
	_ "embed"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

//go:embed helpers.ts
var helpers string

var library = sync.OnceValue(func() *jstest.Library { return jstest.NewLibrary(helpers) })

// fixtures are in the order in which a test names them.
var fixtures = []string{"page", "context", "request", "browser", "browserName", "baseURL"}

var ownNames = strings.Fields("network sockets downloads consoleLines timersDone answer dialogs messages opened chooser address")

// printer prints one flow. Its fields gather what the steps turn out to need from the head of the test.
type printer struct {
	*jstest.File
	project project
	needs   needs
	soft    *Soft

	fixtures    map[string]bool
	servers     map[int]string // the variable of each origin that has one
	tabs        map[int]bool   // those that are open
	pageObjects []flow.PageObject
	hasSent     bool
	hasTimers   bool
	// signIn is the login as printed, and firstIndex how many steps that has.
	signIn     string
	firstIndex int

	// Of the step that is being printed:
	step   flow.Step
	index  int
	locals jscode.Names
}

// Print is a flow.Printer.
func Print(f *flow.Flow, o flow.PrintOptions) (*flow.Printed, error) { return printFlow(f, o, nil) }

func newPrinter(f *flow.Flow, in project, soft *Soft) *printer {
	return &printer{
		project: in, needs: needsOf(f), soft: soft,
		fixtures: map[string]bool{}, servers: map[int]string{}, tabs: map[int]bool{0: true},
	}
}

func printFlow(f *flow.Flow, o flow.PrintOptions, soft *Soft) (*flow.Printed, error) {
	if err := jstest.Validate(f); err != nil {
		return nil, err
	}
	login, rest := jstest.SplitSignIn(f)
	p := newPrinter(rest, projectOf(o), soft)
	p.File = jstest.NewFile(rest, o, library(), slices.Concat(fixtures, ownNames, p.needs.shared)...)
	if soft != nil {
		p.Dir = soft.Dir
	}
	p.Use("test")
	p.NameRepeatedShapes()
	if login != nil {
		p.printSignIn(login)
	}
	steps := p.Apart(p.BodyDepth(), p.steps)
	setUp := p.Apart(p.BodyDepth(), p.setUp)
	p.settings()
	p.signInFixture()
	p.Test(p.head, func() {
		p.Insert(setUp)
		p.Gap()
		p.Insert(steps)
	})
	return p.Printed(), nil
}

func (p *printer) fixture(name string) string {
	p.fixtures[name] = true
	return name
}

func (p *printer) head(title string) string {
	taken := slices.DeleteFunc(slices.Clone(fixtures), func(name string) bool { return !p.fixtures[name] })
	details := ""
	if tags := tagsOf(p.Flow); len(tags) > 0 {
		details = "{ tag: " + jscode.Array(tags...) + " }, "
	}
	return "test(" + title + ", " + details + "async (" + jscode.Options(taken...) + ") => {"
}

// tagsOf spells module=inventory as @module:inventory, and smoke=true as @smoke.
func tagsOf(f *flow.Flow) []string {
	var tags []string
	for _, tag := range f.Tags {
		values := tag.Values
		if len(values) == 0 {
			values = []string{"true"}
		}
		for _, value := range values {
			if name := strings.TrimSuffix(tag.Key+":"+value, ":true"); value != "false" {
				tags = append(tags, jscode.String("@"+strings.Join(strings.Fields(name), "-")))
			}
		}
	}
	return tags
}

// settings writes what this file asks of the runner, beyond the project's configuration.
func (p *printer) settings() {
	f := p.Flow
	options := []string{p.baseURLOption()}
	if f.Viewport != nil && p.needs.browser {
		options = append(options, "viewport: "+size(*f.Viewport))
	}
	if f.StorageState != "" {
		options = append(options, "storageState: ({}, use) => use("+p.path(flow.Text(f.StorageState))+")")
	}
	options = append(options, jstest.When(f.IgnoreHTTPSErrors, "ignoreHTTPSErrors: true"),
		artifact("trace", f.Artifacts.Trace, "retain-on-failure"),
		artifact("video", f.Artifacts.Video, "retain-on-failure"),
		artifact("screenshot", f.Artifacts.Screenshot, "only-on-failure"))
	if object := jscode.Options(options...); object != "" {
		p.Line("test.use(%s);", object)
	}
	p.Gap()
}

func artifact(name, mode, onFailure string) string {
	return jstest.When(mode != "", name+": "+jscode.String(strings.Replace(mode, "on-failure", onFailure, 1)))
}

func size(s flow.Size) string {
	return jscode.Object("width: "+strconv.Itoa(s.Width), "height: "+strconv.Itoa(s.Height))
}

// path spells a file's path so that it holds on another checkout.
func (p *printer) path(path flow.Text) string {
	if jstest.StartsWithReference(path) || !filepath.IsAbs(string(path)) {
		return p.Text(path)
	}
	if path.IsLiteral() && !jstest.Inside(p.Options.Root, string(path)) {
		return p.Text(path)
	}
	return p.Call("pathOf", p.Text(flow.Text(jstest.Relative(p.Dir, string(path)))))
}

// setUp writes the start of the test's body.
func (p *printer) setUp() {
	if limit := p.timeLimit(); limit > cmp.Or(p.project.duration("timeout"), defaultTestTimeout) {
		p.Line("test.setTimeout(%s);", jstest.Milliseconds(limit))
	}
	if p.signIn != "" {
		p.Line("await %s;", p.Call("restoreTabStorage", p.fixture("page"), "tabStorage"))
	}
	p.declare()
	if p.signIn == "" {
		p.DeclareSaved()
	}
}

// declare writes what the steps share.
func (p *printer) declare() {
	p.declareServers()
	p.watch()
	for _, object := range p.pageObjects {
		p.Line("const %s = new %s(%s);", instanceName(object), object.Class, p.fixture("page"))
	}
	for _, tab := range slices.Sorted(maps.Keys(p.tabs)) {
		if tab != 0 && p.needs.tabs[tab] {
			p.Line("let %s%s;", tabName(tab), p.Typed("Page"))
		}
	}
	if p.needs.lastingAnswer {
		p.Line("let answer%s;", p.Typed("Answer"))
	}
	for _, name := range p.needs.shared {
		p.Line("let %s%s;", name, jstest.When(p.TypeScript, ": any"))
	}
}

func (p *printer) watch() {
	switch {
	case p.needs.network && p.needs.browser:
		var kept []string
		for _, match := range p.needs.content {
			if wide := p.WideMatch(match); !slices.Contains(kept, wide) {
				kept = append(kept, wide)
				p.Use("keepBodies")
			}
		}
		p.Line("const network = await %s;", p.Call("watchNetwork", p.fixture("context"), jstest.When(kept != nil, jscode.Array(kept...))))
	case p.needs.network:
		p.Line("const network = %s;", p.Call("requestLog"))
	}
	if p.needs.sockets {
		p.Line("const sockets = %s;", p.Call("watchSockets", p.fixture("context")))
	}
	if p.needs.downloads {
		p.Line("const downloads = %s;", p.Call("watchDownloads", p.fixture("context")))
	}
	if levels := jstest.ConsoleLevels(p.Flow); levels != "" {
		p.Line("const consoleLines = %s;", p.Call("watchConsole", p.fixture("context"), levels, jstest.AllowedLines(p.Flow)))
	}
	if p.hasTimers {
		p.Line("const timersDone = await %s;", p.Call("watchTimers", p.fixture("context")))
	}
}

// timeLimit gives a long flow the time that its steps and its own waits may take.
func (p *printer) timeLimit() time.Duration {
	const start, eachStep, eachSoftCheck = 10 * time.Second, 2 * time.Second, 10 * time.Second
	limit := start
	for _, step := range p.Flow.Steps {
		limit += eachStep + step.Timeout + step.Pause + step.Action.Duration
		for _, check := range step.Checks {
			if limit += check.Timeout; p.soft.loosens() {
				limit += eachSoftCheck
			}
		}
	}
	return (limit + defaultTestTimeout - 1).Truncate(defaultTestTimeout)
}

func (p *printer) steps() {
	jstest.Groups(p.Flow.Steps, func(group string, first int, steps []flow.Step) {
		each := func() {
			for i, step := range steps {
				p.step, p.index, p.locals = step, p.firstIndex+first+i, jscode.Names{}
				p.named(jstest.StepTitle(step), p.stepBody)
				p.Steps++
			}
		}
		if group == "" {
			each()
		} else {
			p.named(jstest.OneLine(group), each)
		}
	})
	if jstest.ConsoleLevels(p.Flow) != "" {
		p.named("The console is clean", func() { p.Line("await consoleLines.expectNone();") })
		p.Checks++
	}
}

func (p *printer) named(title string, body func()) {
	p.Gap()
	p.Block("await test.step("+jscode.String(title)+", async () => {", "});", body)
}

func (p *printer) stepBody() {
	step := p.step
	for _, note := range step.Notes {
		p.Comment(note)
	}
	if !p.tabs[step.Tab] {
		p.tabs[step.Tab] = true
		if step.Action.Kind != flow.Navigate {
			p.throw("No earlier step opened tab " + strconv.Itoa(step.Tab))
		} else {
			p.Line("%s = await %s.newPage();", p.page(), p.fixture("context"))
		}
	}
	for _, log := range jstest.LogsToMark(step, p.hasSent || step.Action.Kind == flow.Send) {
		p.Line("%s.mark();", log)
	}
	if len(step.Dialogs) > 0 {
		p.Line("const dialogs = %s;", p.Call("answerDialogs", p.fixture("context"), p.DialogAnswers(step.Dialogs)))
	}
	if step.Opens != 0 {
		p.Line("const opened = %s;", jscode.Call(p.fixture("context")+".waitForEvent", "'page'", p.actionOptions()))
	}
	p.action(step.Action)
	p.dialogs()
	if step.Opens != 0 {
		p.tabs[step.Opens] = true
		p.Line("%sawait opened;", jstest.When(p.needs.tabs[step.Opens], tabName(step.Opens)+" = "))
	}
	if step.Pause > 0 {
		p.sleep(step.Pause)
	}
	for i, check := range step.Checks {
		p.Comment(jstest.OneLine(check.Title))
		p.check(i, check)
		p.Checks++
	}
	for _, capture := range step.Captures {
		p.Save(capture, p.captured(capture))
	}
	p.awaitTimers()
}

// awaitTimers lets a page finish with an answer, as a person does. A timer that finds the page changed
// under it may throw, and the console check would take that for a fault.
func (p *printer) awaitTimers() {
	step := p.step
	isAnswered := slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return c.Kind == flow.Response })
	inPage := step.Action.Kind != flow.CloseTab && step.Action.Kind != flow.Send && step.Action.Kind != flow.None
	if p.Flow.Console != nil && isAnswered && inPage && p.index < p.firstIndex+len(p.Flow.Steps)-1 {
		p.hasTimers = true
		p.Line("await timersDone(%s);", p.page())
	}
}

func (p *printer) dialogs() {
	dialogs := p.step.Dialogs
	if len(dialogs) == 0 {
		return
	}
	isChecked := slices.ContainsFunc(dialogs, func(d flow.Dialog) bool { return d.Message != nil })
	p.Line("%sawait dialogs(%s);", jstest.When(isChecked, "const messages = "), p.waitLimit(p.step.Timeout))
	for i, dialog := range dialogs {
		if message := "messages[" + strconv.Itoa(i) + "]"; dialog.Message != nil {
			p.softly(DialogTag(p.index, i), message, func() {
				p.Line("%s;", p.Call("expectThat", `"the dialog's message"`, message, p.Relation(*dialog.Message, jstest.Textual)))
			})
			p.Checks++
		}
	}
}

func (p *printer) throw(reason string) { p.Line("throw new Error(%s);", jscode.String(reason)) }

func tabName(tab int) string { return "tab" + strconv.Itoa(tab+1) }

// page is the tab of the step.
func (p *printer) page() string {
	if p.step.Tab == 0 {
		return p.fixture("page")
	}
	return tabName(p.step.Tab)
}

// waitLimit spells the time for a helper to wait, or "" for its own.
func (p *printer) waitLimit(asked time.Duration) string {
	const helpersOwn = 10 * time.Second
	if configured := p.project.duration("expect.timeout"); asked == 0 && configured > helpersOwn {
		asked = configured
	}
	return jstest.When(asked > 0, jstest.Milliseconds(asked))
}

func (p *printer) waitOption(asked time.Duration) string {
	return jstest.When(p.waitLimit(asked) != "", "timeout: "+p.waitLimit(asked))
}
