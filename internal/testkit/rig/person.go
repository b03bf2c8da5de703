package rig

import (
	"time"

	"github.com/mxschmitt/playwright-go"
)

// A Person works with the mouse and the keyboard, and accepts every dialog. Selectors are Playwright's.
// After a first error, nothing more is done.
type Person struct {
	playwright.Page
	pace time.Duration
	err  error
}

func (p *Person) do(act func() error) {
	if p.err == nil {
		p.Rest(p.pace)
		p.err = act()
	}
}

// Rest does nothing for a time.
func (p *Person) Rest(d time.Duration) { time.Sleep(d) }

// Open goes to an address.
func (p *Person) Open(url string) {
	p.do(func() error {
		_, err := p.Goto(url)
		return err
	})
}

// See waits until the page shows something, as a person does before going on.
func (p *Person) See(selector string) {
	if p.err == nil {
		p.err = p.Locator(selector).First().WaitFor()
	}
}

// Click clicks the first match.
func (p *Person) Click(selector string) {
	p.do(func() error { return p.Locator(selector).First().Click() })
}

// Write replaces the content of a field, key by key.
func (p *Person) Write(selector, text string) {
	field := p.Locator(selector).First()
	p.do(func() error {
		if err := field.Click(); err != nil {
			return err
		}
		if err := field.Press("ControlOrMeta+a"); err != nil {
			return err
		}
		if text == "" {
			return field.Press("Backspace")
		}
		return p.Keyboard().Type(text)
	})
}

// Key presses one key.
func (p *Person) Key(key string) {
	p.do(func() error { return p.Keyboard().Press(key) })
}

// Choose picks an option by typing the start of its label. Playwright's own way sends events that no
// person made, which the recorder ignores.
func (p *Person) Choose(selector, start string) {
	p.do(func() error { return p.Locator(selector).First().PressSequentially(start) })
}

// BoardPassword is what BoardTour signs in with.
const BoardPassword = "admin"

// BoardTour is the walk through examples/board that its README gives, which meets every switch.
func BoardTour(p *Person) {
	row := func(title, button string) string { return "li:has-text('" + title + "') >> text=" + button }
	p.Write("#username", "admin")
	p.Write("#password", BoardPassword)
	p.Click("#sign-in")
	p.See("text=4 open")
	p.See("text='Live'")
	p.Write("#new-title", "Write the release notes")
	p.Choose("#new-priority", "H")
	p.Click("#add-button")
	p.See("text=Task added")
	p.Click("[aria-label='Complete Fix the login redirect']")
	p.See("text=Task completed")
	p.Click("button:text-is('Done')")
	p.See("[value=done][aria-current=true]")
	p.Click("button:text-is('All')")
	p.See("[value=all][aria-current=true]")
	p.Write("#search", "review")
	p.Rest(time.Second)
	p.Write("#search", "")
	p.Click("a:text-is('Review the pricing copy')")
	p.Write("#notes", "Check the annual plan")
	p.Click("#save-draft")
	p.See("text=Draft saved")
	p.Click("#save-task")
	p.See("text=Changes saved")
	p.Click("#back")
	p.Click(row("Update dependencies", "Archive"))
	p.See("text=Task archived")
	p.Click(row("Plan the retrospective", "Delete"))
	p.See("text=Task deleted")
	p.Click("#sign-out")
	p.See("text=Signed out")
}
