package devtools

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// longPress is in milliseconds. A shorter press is a slow click.
const longPress = 1000

func (c *converter) navigate(s *step) *flow.Step {
	scheme, _, _ := strings.Cut(s.url, ":")
	switch {
	case scheme == "about" || scheme == "chrome" || scheme == "edge" || scheme == "chrome-search": // where the recording was started
		return nil
	case !isPage(s.url):
		return c.refuse(s, "its address is not that of a web page")
	case len(c.frames(s)) > 0:
		return c.refuse(s, "it opens an address in a frame")
	}
	address := c.address(s.url)
	return &flow.Step{Title: c.addresses.Title(address), Action: flow.Action{Kind: flow.Navigate, URL: c.addresses.URL(address)}}
}

func (c *converter) viewport(s *step) *flow.Step {
	if s.isTouch {
		c.warn(s, "step %d (setViewport) asks for a mobile device or touch, and the test keeps only its size", s.number)
	}
	size := flow.Size{Width: s.width, Height: s.height}
	if len(c.Flow.Steps) == 0 {
		c.Flow.Viewport = &size
		return nil
	}
	return &flow.Step{Title: fmt.Sprintf("Resize to %d by %d", s.width, s.height), Action: flow.Action{Kind: flow.Resize, Size: size}}
}

func (c *converter) close(*step) *flow.Step {
	return &flow.Step{Title: "Close the tab", Action: flow.Action{Kind: flow.CloseTab}}
}

func (c *converter) custom(s *step) *flow.Step {
	return c.refuse(s, "only the extension that added it knows what it does")
}

func (c *converter) network(s *step) *flow.Step {
	if s.download < 0 && s.upload < 0 && s.latency <= 0 { // no throttling
		return nil
	}
	return c.refuse(s, "a test cannot throttle the network; remove the step if the flow does not depend on it")
}

// onElement makes a step of an action, once its element has been found.
func (c *converter) onElement(s *step, verb string, action flow.Action) *flow.Step {
	if action.Target = c.target(s, true); action.Target == nil {
		return c.refuse(s, noSelector)
	}
	return &flow.Step{Title: verb + " " + c.describe(s, action.Target), Action: action}
}

const noSelector = "none of its selectors has an equal in the test"

func (c *converter) hover(s *step) *flow.Step {
	return c.onElement(s, "Hover over", flow.Action{Kind: flow.Hover})
}

var buttons = map[string]string{"": "", "primary": "", "auxiliary": "middle", "secondary": "right"}

func (c *converter) click(s *step) *flow.Step {
	button, isKnown := buttons[s.button]
	switch {
	case s.button == "back":
		return &flow.Step{Title: "Go back", Action: flow.Action{Kind: flow.Back}}
	case s.button == "forward":
		return &flow.Step{Title: "Go forward", Action: flow.Action{Kind: flow.Forward}}
	case !isKnown:
		return c.refuse(s, "its button is not one of a mouse")
	case s.duration >= longPress:
		c.warn(s, "step %d (%s) holds the button for %.0f ms, and the test only clicks", s.number, s.kind, s.duration)
	}
	c.focusOn(s)
	verb, action := "Click", flow.Action{Kind: flow.Click, Button: button, Modifiers: c.modifiers(s)}
	if s.kind == "doubleClick" {
		verb, action.Clicks = "Double-click", 2
	} else if button == "right" {
		verb = "Right-click"
	}
	// Elsewhere the place in the element is chance, and would tie the test to its size.
	if tag := s.tag(); tag == "canvas" || tag == "body" || tag == "html" {
		action.Position = &flow.Point{X: s.x, Y: s.y}
	}
	return c.onElement(s, verb, action)
}

func (c *converter) change(s *step) *flow.Step {
	c.focusOn(s)
	value := c.entered(s)
	// Browsers give a file input this value, and never its content.
	if name, isFile := strings.CutPrefix(s.value, `C:\fakepath\`); isFile {
		file := flow.File{Name: name, MediaType: mediaTypes[strings.ToLower(path.Ext(name))]}
		return c.onElement(s, "Upload to", flow.Action{Kind: flow.Upload, Files: []flow.File{file}})
	}
	switch tag := s.tag(); {
	case tag == "select":
		return c.onElement(s, "Choose in", flow.Action{Kind: flow.Select, Options: []flow.Text{value}})
	case tag == "textarea" || !value.IsLiteral():
		return c.onElement(s, "Fill in", flow.Action{Kind: flow.Fill, Value: value})
	}
	return c.onElement(s, "Set", flow.Action{Kind: flow.SetForm, Value: value})
}

var mediaTypes = map[string]string{
	".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".gif": "image/gif", ".pdf": "application/pdf",
	".txt": "text/plain", ".csv": "text/csv", ".json": "application/json",
}

func (c *converter) scroll(s *step) *flow.Step {
	subject, statement := "window", "await page.evaluate(() => window.scroll({{x}}, {{y}}));"
	params := flow.Object{{Name: "x", Value: flow.Number(fmt.Sprint(s.x))}, {Name: "y", Value: flow.Number(fmt.Sprint(s.y))}}
	if len(s.selectors) > 0 {
		css := c.plainCSS(s)
		if css == "" {
			return c.refuse(s, "to be scrolled, an element needs a CSS selector outside any shadow root")
		}
		subject, params = "document.querySelector("+jscode.String(css)+")", append(params, flow.Field{Name: "selector", Value: flow.Text(css)})
		statement = "await page.locator({{selector}}).first().evaluate((element) => element.scroll({{x}}, {{y}}));"
	}
	expression := fmt.Sprintf("[%s].filter(Boolean).map((it) => it.scroll(%d, %d)).length", subject, s.x, s.y)
	return c.inPage(s, fmt.Sprintf("Scroll to %d, %d", s.x, s.y), flow.Code{Params: params, Playwright: &statement, InPage: expression})
}

func (c *converter) waitForExpression(s *step) *flow.Step {
	if c.redactor.Mentions(s.expression) {
		return c.refuse(s, "its expression holds a secret")
	}
	statement := fmt.Sprintf("await page.waitForFunction({{expression}}, undefined, { timeout: %d });", cmp.Or(s.timeout, usualTimeout).Milliseconds())
	params := flow.Object{{Name: "expression", Value: flow.Text(s.expression)}}
	return c.inPage(s, "Wait for an expression", flow.Code{Params: params, Playwright: &statement, InPage: s.expression})
}

func (c *converter) inPage(s *step, title string, code flow.Code) *flow.Step {
	if len(c.frames(s)) > 0 {
		return c.refuse(s, "it runs a script in a frame")
	}
	code.Name = s.kind
	return &flow.Step{Title: title, Action: flow.Action{Kind: flow.RunCode, Code: &code}}
}

// plainCSS returns a selector of the step that document.querySelector takes, or "".
func (c *converter) plainCSS(s *step) string {
	for _, chain := range c.usable(s) {
		if kind, _ := splitSelector(chain[0]); len(chain) == 1 && kind == string(element.CSS) && !strings.Contains(chain[0], ">>>") {
			return chain[0]
		}
	}
	return ""
}
