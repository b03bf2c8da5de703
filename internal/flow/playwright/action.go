package playwright

import (
	"cmp"
	"fmt"
	"mime"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/toolchain"
)

// The methods that take nothing but options.
var (
	pageMethods    = map[flow.ActionKind]string{flow.Back: "goBack", flow.Forward: "goForward", flow.Reload: "reload"}
	locatorMethods = map[flow.ActionKind]string{
		flow.Hover: "hover", flow.Clear: "clear", flow.Tick: "check", flow.Untick: "uncheck", flow.Focus: "focus",
		flow.Blur: "blur", flow.Scroll: "scrollIntoViewIfNeeded",
	}
)

func (p *printer) action(a flow.Action) {
	switch a.Kind {
	case flow.None:
	case flow.Navigate:
		p.await(p.page()+".goto", p.address(a.URL), p.actionOptions())
	case flow.Back, flow.Forward, flow.Reload:
		p.await(p.page()+"."+pageMethods[a.Kind], p.actionOptions())
	case flow.CloseTab:
		p.await(p.page()+".close", jstest.When(len(p.step.Dialogs) > 0, "{ runBeforeUnload: true }"))
	case flow.Resize:
		p.await(p.page()+".setViewportSize", size(a.Size))
	case flow.Sleep:
		p.sleep(a.Duration)
	case flow.WaitForLoad:
		p.await(p.page()+".waitForLoadState", jscode.String(cmp.Or(a.State, "load")), p.actionOptions())
	case flow.Screenshot:
		p.screenshot(a.Value)
	case flow.Send:
		p.send(a.Request)
	case flow.RunQuery:
		p.await(p.Use("runQuery"), p.sql(a.Query))
	case flow.RunCode:
		p.code("action", a.Code)
	case flow.Unmapped:
		p.Missing("action", a.Missing, p.throw)
	default:
		p.elementAction(a)
	}
}

func (p *printer) elementAction(a flow.Action) {
	if a.Kind == flow.Press && a.Target == nil {
		p.await(p.page()+".keyboard.press", p.Text(a.Value))
		return
	}
	limit := p.waitLimit(p.step.Timeout)
	if a.Kind == flow.WaitFor && (a.State == "hidden" || a.State == "detached") {
		limit = "0"
	}
	target := p.target(a.Target, limit)
	timeout := jstest.When(p.step.Timeout > 0, jstest.Milliseconds(p.step.Timeout))
	switch a.Kind {
	case flow.Click:
		p.click(target, a)
	case flow.Fill:
		p.await(target+".fill", p.Text(a.Value), p.actionOptions())
	case flow.Type:
		p.await(p.Use("typeAtEnd"), target, p.Text(a.Value), timeout)
	case flow.SetForm:
		p.await(p.Use("setField"), target, p.Text(a.Value), timeout)
	case flow.Press:
		p.await(target+".press", p.Text(a.Value), p.actionOptions())
	case flow.Select:
		p.await(target+".selectOption", jstest.OneOrList(a.Options, p.Text), p.actionOptions())
	case flow.Upload:
		p.upload(target, a)
	case flow.Drag:
		p.await(target+".dragTo", p.target(a.To, limit),
			p.actionOptions(point("sourcePosition", a.Position), point("targetPosition", a.ToPosition), dragSteps))
	case flow.WaitFor:
		p.await(target+".waitFor", p.actionOptions(jstest.When(a.State != "" && a.State != "visible", "state: "+jscode.String(a.State))))
	default:
		if method := locatorMethods[a.Kind]; method != "" {
			p.await(target+"."+method, p.actionOptions())
		} else {
			p.throw("Playwright has no action " + string(a.Kind))
		}
	}
}

// dragSteps is for the libraries that start a drag on one move and follow it on the next.
const dragSteps = "steps: 5"

func (p *printer) await(function string, arguments ...string) {
	p.Line("await %s;", jscode.Call(function, arguments...))
}

func (p *printer) actionOptions(members ...string) string {
	return jscode.Options(append(members, jstest.Timeout(p.step.Timeout))...)
}

func (p *printer) click(target string, a flow.Action) {
	var modifiers []string
	for _, modifier := range a.Modifiers {
		modifiers = append(modifiers, jscode.String(modifier))
	}
	method := ".click"
	if a.Clicks == 2 {
		method = ".dblclick"
	}
	p.await(target+method, p.actionOptions(
		jstest.When(a.Button != "" && a.Button != "left", "button: "+jscode.String(a.Button)),
		jstest.When(a.Clicks > 2, "clickCount: "+strconv.Itoa(a.Clicks)),
		jstest.When(modifiers != nil, "modifiers: "+jscode.Array(modifiers...)),
		point("position", a.Position)))
}

func point(name string, at *flow.Point) string {
	if at == nil {
		return ""
	}
	return fmt.Sprintf("%s: { x: %d, y: %d }", name, at.X, at.Y)
}

func (p *printer) upload(target string, a flow.Action) {
	// Playwright takes paths or contents, but not some of each.
	spell := p.fileContent
	if !slices.ContainsFunc(a.Files, func(f flow.File) bool { return f.Path == "" }) {
		spell = func(f flow.File) string { return p.path(f.Path) }
	}
	files := jstest.OneOrList(a.Files, spell)
	if !a.Chooser {
		p.await(target+".setInputFiles", files, p.actionOptions())
		return
	}
	p.Line("const chooser = %s;", jscode.Call(p.page()+".waitForEvent", "'filechooser'", p.actionOptions()))
	p.await(target+".click", p.actionOptions())
	p.await("(await chooser).setFiles", files)
}

func (p *printer) fileContent(f flow.File) string {
	if f.Path != "" {
		mediaType := cmp.Or(f.MediaType, usualType(f.Path.String()))
		return p.Call("uploadOf", p.path(f.Path), jstest.When(mediaType != "", jscode.String(mediaType)))
	}
	return jscode.Object("name: "+p.Text(flow.Text(f.Name)), "mimeType: "+jscode.String(cmp.Or(f.MediaType, "application/octet-stream")),
		"buffer: Buffer.from("+jstest.Bytes(f.Content())+")")
}

// usualType asks only of the extensions that Go itself knows, since the rest depend on the machine.
func usualType(path string) string {
	ext := strings.ToLower(filepath.Ext(path))
	if !slices.Contains(strings.Fields(".gif .jpeg .jpg .json .pdf .png .svg .webp"), ext) {
		return map[string]string{".txt": "text/plain", ".csv": "text/csv"}[ext]
	}
	return mime.TypeByExtension(ext)
}

func (p *printer) sleep(d time.Duration) {
	if p.needs.browser && p.step.Action.Kind != flow.CloseTab {
		p.await(p.page()+".waitForTimeout", jstest.Milliseconds(d))
	} else {
		p.await(p.Use("pause"), jstest.Milliseconds(d))
	}
}

func (p *printer) screenshot(path flow.Text) {
	// A replay for verification leaves nothing in the project.
	file := fmt.Sprintf("test.info().outputPath('step-%d.png')", p.index+1)
	if path != "" && p.soft == nil {
		file = p.path(path)
	}
	p.await(p.page()+".screenshot", p.actionOptions("path: "+file))
}

// sql spells the arguments that the helpers for queries end with.
func (p *printer) sql(q *flow.Query) string {
	p.NeedsVariable("DATABASE_URL")
	if toolchain.FindPackage(filepath.Dir(p.Options.Path), "pg") == "" {
		p.Warn(jstest.SourceOf(p.Flow), "the test reads a database through the package pg, which is not installed; run `npm install --save-dev pg @types/pg`")
	}
	if len(q.Params) == 0 {
		return jscode.String(q.SQL)
	}
	return jscode.String(q.SQL) + ", " + p.Value(jstest.BoundValues(q))
}
