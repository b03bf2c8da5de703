package playwright

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

var getters = map[element.Strategy]string{
	element.Label: "getByLabel", element.Placeholder: "getByPlaceholder", element.Text: "getByText",
	element.Alt: "getByAltText", element.Title: "getByTitle",
}

// target spells the locator of an element. limit is how long to wait for one of several to find something:
// "" for the usual time, and "0" where nothing is expected to be there.
func (p *printer) target(t *flow.Target, limit string) string {
	scope := p.page()
	for _, frame := range t.Frames {
		scope = p.locator(scope, frame, t) + ".contentFrame()"
	}
	if !t.Fallback || len(t.Locators) == 1 {
		return p.locator(scope, t.Locators[0], t)
	}
	candidates := make([]string, len(t.Locators))
	for i, l := range t.Locators {
		candidates[i] = p.locator(scope, l, t)
	}
	name := p.Local(p.locals, "element")
	p.Line("const %s = await %s;", name, p.Call("firstFound", jscode.Array(candidates...), limit))
	return name
}

func (p *printer) locator(scope string, l element.Locator, of *flow.Target) string {
	if l.Within != nil {
		scope = p.locator(scope, *l.Within, of)
	}
	code := scope + "." + p.finder(l, of)
	hasText := ""
	if l.HasText != "" {
		hasText = "hasText: " + p.Text(flow.Text(l.HasText))
	}
	if filter := jscode.Options(hasText, jstest.When(l.Visible, "visible: true")); filter != "" {
		code += ".filter(" + filter + ")"
	}
	switch {
	case l.Nth == nil:
		return code
	case *l.Nth == 0:
		return code + ".first()"
	case *l.Nth == -1:
		return code + ".last()"
	}
	return code + ".nth(" + strconv.Itoa(*l.Nth) + ")"
}

func (p *printer) finder(l element.Locator, of *flow.Target) string {
	exact := jstest.When(l.Exact && !l.Pattern, "exact: true")
	switch l.By {
	case element.CSS:
		return jscode.Call("locator", p.Text(flow.Text(l.Value)))
	case element.XPath:
		return jscode.Call("locator", p.Text(flow.Text("xpath="+l.Value)))
	case element.TestID:
		return p.testID(l, of)
	case element.Role:
		if l.Name == "" {
			return jscode.Call("getByRole", p.role(l.Value))
		}
		return jscode.Call("getByRole", p.role(l.Value), jscode.Object("name: "+p.Sought(l.Name, l.Pattern), exact))
	}
	return jscode.Call(getters[l.By], p.Sought(l.Value, l.Pattern), jscode.Options(exact))
}

var roles = " alert alertdialog application article banner blockquote button caption cell checkbox code columnheader " +
	"combobox complementary contentinfo definition deletion dialog directory document emphasis feed figure form " +
	"generic grid gridcell group heading img insertion link list listbox listitem log main marquee math meter menu " +
	"menubar menuitem menuitemcheckbox menuitemradio navigation none note option paragraph presentation progressbar " +
	"radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status " +
	"strong subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree " +
	"treegrid treeitem "

// role casts one that Playwright's types do not list.
func (p *printer) role(role string) string {
	isListed := !strings.Contains(role, " ") && strings.Contains(roles, " "+role+" ")
	return p.Text(flow.Text(role)) + jstest.When(p.TypeScript && !isListed, " as never")
}

func (p *printer) testID(l element.Locator, of *flow.Target) string {
	attribute := cmp.Or(l.Attribute, defaultTestID)
	// A recording saw its attribute. A person who wrote only "test id" means the project's.
	isWritten := l.Attribute == "" && of.Fingerprint == nil && !strings.HasPrefix(p.Flow.Source, "recording ")
	switch {
	case isWritten || attribute == p.project.testIDAttribute():
		return jscode.Call("getByTestId", p.Sought(l.Value, l.Pattern))
	case l.Pattern:
		return jscode.Call("locator", jscode.String("internal:attr=["+attribute+"=")+" + "+p.Sought(l.Value, true)+" + ']'")
	}
	return jscode.Call("locator", p.AttributeSelector(attribute, flow.Text(l.Value)))
}
