package scenario

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

type (
	actionReader   func(*builder, *fields, *flow.Step)
	compoundReader func(*builder, *fields, *flow.Step) *compound
)

// The built-in actions by every spelling, and the spellings that the manual uses.
var (
	actions     map[string]actionReader
	compounds   map[string]compoundReader
	actionNames []string
)

// The tables are filled here because their readers lead back to them.
func init() {
	actions, actionNames = bySpelling(map[string]actionReader{
		"navigate goto go_to open visit navigate_to open_page open_url": (*builder).navigate,

		"back go_back":                   plain(flow.Back),
		"forward go_forward":             plain(flow.Forward),
		"reload refresh reload_page":     plain(flow.Reload),
		"close_tab":                      plain(flow.CloseTab),
		"none":                           plain(flow.None),
		"resize set_viewport":            (*builder).resize,
		"click tap click_element":        clicking("", 0),
		"double_click dblclick":          clicking("", 2),
		"right_click":                    clicking("right", 0),
		"select_item":                    (*builder).selectItem,
		"submit submit_form":             (*builder).submit,
		"hover mouse_over":               onElement(flow.Hover),
		"clear clear_input":              onElement(flow.Clear),
		"check tick":                     onElement(flow.Tick),
		"uncheck untick":                 onElement(flow.Untick),
		"focus":                          onElement(flow.Focus),
		"blur":                           onElement(flow.Blur),
		"scroll scroll_to":               onElement(flow.Scroll),
		"input fill enter_text":          entering(flow.Fill),
		"type":                           entering(flow.Type),
		"set":                            entering(flow.SetForm),
		"press press_key":                (*builder).press,
		"select select_option":           (*builder).selectOption,
		"upload_file upload":             (*builder).upload,
		"drag drag_and_drop":             (*builder).drag,
		"wait sleep pause":               (*builder).wait,
		"wait_for_toast":                 waitingFor("a toast", toastSelector),
		"wait_for_modal wait_for_dialog": waitingFor("a dialog", modalSelector),
		"screenshot take_screenshot":     (*builder).screenshot,
		"logout log_out sign_out":        (*builder).logout,
		"assert verify expect":           (*builder).assert,
		"query_database sql":             (*builder).queryDatabase,
		"code":                           (*builder).codeAction,
		"todo":                           (*builder).todoAction,

		"wait_for_element wait_for wait_for_selector":                             (*builder).waitForElement,
		"wait_for_load wait_for_page_load wait_for_navigation":                    (*builder).waitForLoad,
		"store capture store_text store_value extract remember":                   (*builder).store,
		"send_api_request request api_request send_request http http_request api": requesting(""),

		"get": requesting("GET"), "post": requesting("POST"), "put": requesting("PUT"),
		"patch": requesting("PATCH"), "delete": requesting("DELETE"),
	})
	var names []string
	compounds, names = bySpelling(map[string]compoundReader{
		"login log_in sign_in": (*builder).login,
		"fill_form":            (*builder).fillForm,
		"include run_scenario": (*builder).include,
	})
	actionNames = slices.Concat(actionNames, names, []string{"check_element_visible", "check_element_not_visible", "check_element_count", "check_text", "check_url", "verify_database"})
}

// bySpelling gives each word of a table's keys an entry, and also returns the first words.
func bySpelling[T any](table map[string]T) (map[string]T, []string) {
	spelled := map[string]T{}
	var first []string
	for _, spellings := range slices.Sorted(maps.Keys(table)) {
		words := strings.Fields(spellings)
		first = append(first, words[0])
		for _, word := range words {
			spelled[word] = table[spellings]
		}
	}
	return spelled, first
}

// An output element has the role status without saying so, as a dialog element has dialog.
const (
	toastSelector = `[role="status"], [role="alert"], output, .toast`
	modalSelector = `[role="dialog"], [role="alertdialog"], dialog, .modal`
)

func plain(kind flow.ActionKind) actionReader {
	return func(_ *builder, _ *fields, step *flow.Step) { step.Action.Kind = kind }
}

func onElement(kind flow.ActionKind) actionReader {
	return func(b *builder, p *fields, step *flow.Step) {
		step.Action = flow.Action{Kind: kind, Target: b.target(p)}
	}
}

func (b *builder) navigate(p *fields, step *flow.Step) {
	n := b.resolve(p.need("path", "url", "to", "page"))
	step.Action = flow.Action{Kind: flow.Navigate, URL: b.address(p, cmp.Or(n.Get("url"), n.Get("path"), n))}
}

func (b *builder) resize(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Resize, Size: b.size(p)}
}

func clicking(button string, clicks int) actionReader {
	return func(b *builder, p *fields, step *flow.Step) {
		action := flow.Action{
			Kind:      flow.Click,
			Target:    b.target(p),
			Button:    cmp.Or(b.choice(p.take("button"), "left", "right", "middle"), button),
			Clicks:    cmp.Or(b.natural(p.take("clicks", "click_count")), clicks),
			Modifiers: each(b.items(p.take("modifiers")), b.word),
			Position:  b.point(p.take("position")),
		}
		if action.Button == "left" {
			action.Button = ""
		}
		// As in a button, by the text on it.
		if first := &action.Target.Locators[0]; first.By == element.Role && first.Name == "" {
			first.Name = string(b.text(p.take("text")))
		} else if first.HasText == "" {
			first.HasText = string(b.text(p.take("text")))
		}
		step.Action = action
	}
}

func (b *builder) point(n *tree.Node) *flow.Point {
	if n == nil {
		return nil
	}
	f := b.fields(n, "a position")
	defer f.done()
	return &flow.Point{X: b.integer(f.need("x")), Y: b.integer(f.need("y"))}
}

// selectItem picks one of a list, so its selector may match many.
func (b *builder) selectItem(p *fields, step *flow.Step) {
	if p.has("value", "option") {
		b.selectOption(p, step)
		return
	}
	clicking("", 0)(b, p, step)
	if index := p.take("index"); index != nil {
		step.Action.Target.Locators[0].Nth = new(b.integer(index))
	}
	firstShown(step.Action.Target)
}

func (b *builder) submit(p *fields, step *flow.Step) {
	switch {
	case hasTarget(p) || p.short != nil:
		clicking("", 0)(b, p, step)
	case p.has("testdata_ref"):
		step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.impossible(p, "it is not clear what to do with the test data; use fill_form first, or define it in %s.yaml", actionMappings)}
	default:
		step.Action = flow.Action{Kind: flow.Click, Target: anyOf(css(`[type="submit"], form button:not([type])`))}
	}
}

func entering(kind flow.ActionKind) actionReader {
	return func(b *builder, p *fields, step *flow.Step) {
		value := p.take("value")
		step.Action = flow.Action{Kind: kind, Target: b.target(p)}
		if value == nil {
			value = p.need("value", "text")
		}
		step.Action.Value = b.text(value)
	}
}

func (b *builder) press(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Press, Target: b.optionalTarget(p), Value: b.text(p.need("key", "keys", "value"))}
}

func (b *builder) selectOption(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Select, Target: b.target(p)}
	step.Action.Options = each(b.items(p.need("value", "option", "options", "values", "label", "text")), b.text)
}

func (b *builder) upload(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Upload, Target: b.target(p), Chooser: b.flag(p.take("chooser"), false)}
	step.Action.Files = each(b.items(p.need("file", "files", "file_path", "path", "value")), b.file)
}

// file reads a path, or the name and type of a file that the test makes.
func (b *builder) file(n *tree.Node) flow.File {
	var file flow.File
	at := n
	if n = b.resolve(n); n.Kind == tree.Map {
		f := b.fields(n, "a file")
		n, file.Name, file.MediaType = f.take("path"), b.prose(f.take("name")), b.prose(f.take("type", "media_type"))
		f.done()
	}
	if file.Path = b.text(n); file.Path == "" || startsWithReference(file.Path) {
		return file
	}
	path, found := b.reader.locate(at.File, string(file.Path))
	if !found && file.Path.IsLiteral() {
		b.warn(n, "there is no file %s to upload", b.reader.shown(path))
	}
	file.Path = flow.Text(filepath.Clean(path))
	return file
}

func (b *builder) drag(p *fields, step *flow.Step) {
	action := flow.Action{Kind: flow.Drag, Position: b.point(p.take("position")), ToPosition: b.point(p.take("to_position"))}
	if from := p.take("from", "source"); from != nil {
		action.Target = b.targetIn(from)
	} else {
		action.Target = b.target(p)
	}
	if to := p.need("to", "target", "destination"); to != nil {
		action.To = b.targetIn(to)
	}
	step.Action = action
}

func (b *builder) wait(p *fields, step *flow.Step) {
	if hasTarget(p) {
		b.waitForElement(p, step)
		return
	}
	step.Action.Kind = flow.Sleep
	if seconds := p.take("seconds"); seconds != nil {
		step.Action.Duration = 1000 * b.duration(seconds)
	} else if !p.has("duration", "ms", "time", "milliseconds") && step.Timeout+step.Pause > 0 && p.short == nil {
		step.Action.Duration, step.Timeout, step.Pause = step.Timeout+step.Pause, 0, 0
	} else {
		step.Action.Duration = b.duration(p.need("duration", "ms", "time", "milliseconds"))
	}
}

func (b *builder) waitForElement(p *fields, step *flow.Step) {
	state := cmp.Or(b.choice(p.take("state"), "visible", "hidden", "attached", "detached"), "visible")
	step.Action = flow.Action{Kind: flow.WaitFor, Target: b.target(p), State: state}
}

func (b *builder) waitForLoad(p *fields, step *flow.Step) {
	if hasTarget(p) {
		b.waitForElement(p, step)
		return
	}
	step.Action = flow.Action{Kind: flow.WaitForLoad, State: cmp.Or(b.choice(p.main("state"), "load", "domcontentloaded", "networkidle"), "load")}
}

func waitingFor(what, selector string) actionReader {
	return func(b *builder, p *fields, step *flow.Step) {
		step.Title = cmp.Or(step.Title, "Wait for "+what)
		step.Action = flow.Action{Kind: flow.WaitFor, Target: b.notice(p, selector, p.main("message", "text", "expected")), State: "visible"}
	}
}

// notice finds a toast or a dialog, by its text if there is one, among the several that a page may keep.
func (b *builder) notice(p *fields, selector string, text *tree.Node) *flow.Target {
	target := cmp.Or(b.optionalTarget(p), element.By(element.CSS, selector))
	if text != nil {
		target.Locators[0].HasText = string(b.text(text))
	}
	return firstShown(target)
}

func (b *builder) screenshot(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Screenshot, Value: b.text(p.main("path", "file"))}
}

func (b *builder) assert(p *fields, step *flow.Step) {
	name := p.need("check", "type")
	if name == nil {
		return
	}
	p.takeLoose("type")
	p.at, p.what = name, b.prose(name)
	b.checkStep(use{snake(p.what), name, p}, step)
}

func (b *builder) store(p *fields, step *flow.Step) {
	step.Captures = []flow.Capture{b.capture(p, p.need("variable", "as", "var", "save_as", "into", "name"), checkContext{earlier: true})}
}
