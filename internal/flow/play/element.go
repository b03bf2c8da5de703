package play

import (
	"cmp"
	"context"
	"mime"
	"os"
	"path/filepath"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

func (a *act) onElement(ctx context.Context) *Failure {
	action := a.step.Action
	if action.Kind == flow.Fill || action.Kind == flow.Type || action.Kind == flow.SetForm {
		a.secret = "value" // until the field is known not to be a password's
	}
	target, count, failed := a.await(ctx, a.step.Tab, action.Target, a.within)
	if failed == nil && action.Kind != flow.SetForm { // which takes a group of radio buttons
		failed = miscount(action.Target, count)
	}
	if failed != nil {
		return failed
	}
	var err error
	switch action.Kind {
	case flow.Click:
		err = a.click(target)
	case flow.Hover:
		err = target.Hover(playwright.LocatorHoverOptions{Timeout: a.timeout})
	case flow.Fill, flow.Type, flow.SetForm:
		err = a.enter(target, count)
	case flow.Clear:
		err = target.Clear(playwright.LocatorClearOptions{Timeout: a.timeout})
	case flow.Press:
		err = target.Press(a.value, playwright.LocatorPressOptions{Timeout: a.timeout})
	case flow.Select:
		err = a.choose(target, action.Options)
	case flow.Tick, flow.Untick:
		err = target.SetChecked(action.Kind == flow.Tick, playwright.LocatorSetCheckedOptions{Timeout: a.timeout})
	case flow.Focus:
		err = target.Focus(playwright.LocatorFocusOptions{Timeout: a.timeout})
	case flow.Blur:
		err = target.Blur(playwright.LocatorBlurOptions{Timeout: a.timeout})
	case flow.Scroll:
		err = target.ScrollIntoViewIfNeeded(playwright.LocatorScrollIntoViewIfNeededOptions{Timeout: a.timeout})
	case flow.Upload:
		err = a.upload(target)
	case flow.Drag:
		to, failed := a.one(ctx, a.step.Tab, action.To, a.within)
		if failed != nil {
			return failed
		}
		err = target.DragTo(to, playwright.LocatorDragToOptions{
			SourcePosition: position(action.Position), TargetPosition: position(action.ToPosition), Steps: new(5), Timeout: a.timeout,
		})
	default:
		return failure(Setup, "The player has no action %s", action.Kind)
	}
	return cmp.Or(a.failed, fromError(err, Timeout))
}

func position(at *flow.Point) *playwright.Position {
	if at == nil {
		return nil
	}
	return &playwright.Position{X: float64(at.X), Y: float64(at.Y)}
}

func (a *act) click(target playwright.Locator) error {
	action := a.step.Action
	options := playwright.LocatorClickOptions{
		Button: new(playwright.MouseButton(cmp.Or(action.Button, "left"))), ClickCount: new(max(1, action.Clicks)),
		Position: position(action.Position), Timeout: a.timeout,
	}
	for _, modifier := range action.Modifiers {
		options.Modifiers = append(options.Modifiers, playwright.KeyboardModifier(modifier))
	}
	return target.Click(options)
}

func (a *act) choose(target playwright.Locator, options []flow.Text) error {
	chosen := []string{}
	for _, option := range options {
		chosen = append(chosen, a.text(option))
	}
	if a.failed != nil {
		return nil
	}
	_, err := target.SelectOption(playwright.SelectOptionValues{ValuesOrLabels: &chosen}, playwright.LocatorSelectOptionOptions{Timeout: a.timeout})
	return err
}

const caretToEnd = `(field) => {
	field.focus();
	if (typeof field.selectionStart === 'number') field.setSelectionRange(field.value.length, field.value.length);
	else getSelection().modify('move', 'forward', 'documentboundary');
}`

var isOff = lazyre.New(`(?i)^(false|no|off|0|)$`)

func (a *act) enter(target playwright.Locator, count int) error {
	seen, err := target.First().Evaluate("(field) => (field.control ?? field).type", nil, playwright.LocatorEvaluateOptions{Timeout: a.timeout})
	if err != nil {
		return err
	}
	kind, _ := seen.(string)
	if a.secret = ""; kind == "password" {
		a.secret = "password"
	}
	isBox := kind == "radio" || kind == "checkbox"
	switch action := a.step.Action; {
	case action.Kind == flow.Type:
		if _, err := target.Evaluate(caretToEnd, nil, playwright.LocatorEvaluateOptions{Timeout: a.timeout}); err != nil {
			return err
		}
		return a.page.Keyboard().Type(a.value)
	case action.Kind == flow.SetForm && strings.HasPrefix(kind, "select"):
		return a.choose(target, []flow.Text{action.Value})
	case action.Kind == flow.SetForm && isBox && count > 1:
		return target.And(a.page.Locator("[value=" + quoteAttribute(a.value) + "]")).Check(playwright.LocatorCheckOptions{Timeout: a.timeout})
	case action.Kind == flow.SetForm && isBox:
		return target.SetChecked(!isOff.MatchString(a.value), playwright.LocatorSetCheckedOptions{Timeout: a.timeout})
	}
	return target.Fill(a.value, playwright.LocatorFillOptions{Timeout: a.timeout})
}

func (a *act) upload(target playwright.Locator) error {
	files := []playwright.InputFile{}
	for _, file := range a.step.Action.Files {
		files = append(files, a.file(file))
	}
	if a.failed != nil {
		return nil
	}
	if !a.step.Action.Chooser {
		return target.SetInputFiles(files, playwright.LocatorSetInputFilesOptions{Timeout: a.timeout})
	}
	chooser, err := a.page.ExpectFileChooser(func() error { return a.click(target) }, playwright.PageExpectFileChooserOptions{Timeout: a.timeout})
	if err != nil {
		return err
	}
	return chooser.SetFiles(files)
}

func (e *expander) file(f flow.File) playwright.InputFile {
	const unknown = "application/octet-stream"
	if f.Path == "" {
		return playwright.InputFile{Name: e.text(flow.Text(f.Name)), MimeType: cmp.Or(f.MediaType, unknown), Buffer: f.Content()}
	}
	path := e.inProject(e.text(f.Path))
	content, err := os.ReadFile(path)
	e.failed = cmp.Or(e.failed, fromError(err, Setup))
	usual, _, _ := strings.Cut(mime.TypeByExtension(filepath.Ext(path)), ";")
	return playwright.InputFile{Name: filepath.Base(path), MimeType: cmp.Or(f.MediaType, usual, unknown), Buffer: content}
}
