package choose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
)

// page lays out rows of elements. Each is "tag#id.class=text", and a row that begins with "name:" is a list's item.
func page(rows ...string) (all []element.Fingerprint) {
	roles := map[string]string{"button": "button", "a": "link", "input": "textbox"}
	for y, row := range rows {
		context := ""
		if name, rest, found := strings.Cut(row, ": "); found {
			context, row = name, rest
		}
		for x, spec := range strings.Split(row, ", ") {
			spec, text, _ := strings.Cut(spec, "=")
			classes := strings.Split(spec, ".")
			tag, id, _ := strings.Cut(classes[0], "#")
			all = append(all, element.Fingerprint{
				Tag: tag, Role: roles[tag], ID: id, Classes: classes[1:], Name: text, Text: text, Context: context,
				XPath: fmt.Sprintf("/div[%d]/*[%d]", y+1, x+1), Box: element.Box{X: 100 * x, Y: 40 * y, Width: 90, Height: 30},
			})
		}
	}
	return all
}

func css(selector string) element.Locator { return element.Locator{By: element.CSS, Value: selector} }

func expect(t *testing.T, name string, answer Answer, want int) {
	t.Helper()
	got := -1
	if answer.Refusal == "" {
		got = answer.Options[0].Index
	}
	if got != want {
		t.Errorf("%s: chose %d, want %d; %s %+v", name, got, want, answer.Refusal, answer.Options)
	}
}

func TestByFingerprint(t *testing.T) {
	form := page("button#draft=Save draft, button#save=Save, button#cancel=Cancel")
	list := page("Tea: button.archive=Archive, button.delete=Delete", "Milk: button.archive=Archive, button.delete=Delete")
	mail := page("Order 12: a.mail=Order 12 from the shop", "Order 123: a.mail=Order 123 from the shop")
	tipped := func(row string, tips ...string) []element.Fingerprint {
		all := page(row)
		for i, tip := range tips {
			all[i].Title = tip
		}
		return all
	}
	icons := tipped("button=cancel, button=ok", "Leave it", "Keep the note")
	status := page("h1=Cart, span#total=3 items", "p#note=Free delivery")
	for name, c := range map[string]struct {
		before  []element.Fingerprint
		it      int
		purpose Purpose
		after   []element.Fingerprint
		want    int
	}{
		"new ids":                {form, 1, Activate, page("button#a=Save draft, button#b=Save, button#c=Cancel"), 1},
		"new wording":            {form, 1, Activate, page("button#draft=Save draft, button#save=Apply, button#cancel=Cancel"), 1},
		"a link now":             {form, 1, Activate, page("button#draft=Save draft, a=Save, button#cancel=Cancel"), 1},
		"a look-alike is left":   {form, 1, Activate, page("button#draft=Save draft, button#cancel=Cancel"), -1},
		"a stranger is there":    {form, 1, Activate, page("button#draft=Save draft, button#x=Export, button#cancel=Cancel"), -1},
		"harm under the same id": {form, 1, Activate, page("button#draft=Save draft, button#save=Delete, button#cancel=Cancel"), -1},
		"the opposite":           {page("a#go=Next"), 0, Activate, page("a#go=Previous"), -1},
		"the rows moved":         {list, 0, Activate, page("Milk: button.a=Archive, button.d=Delete", "Tea: button.a=Archive, button.d=Delete"), 2},
		"the row is gone":        {list, 0, Activate, page("Milk: button.archive=Archive, button.delete=Delete"), -1},
		"the rows are links now": {mail, 0, Activate, page("a.row=Order 123 from the shop", "a.row=Order 12 from the shop"), 1},
		"that link is gone":      {mail, 0, Activate, page("a.row=Order 123 from the shop"), -1},
		"a longer name is left":  {mail, 0, Activate, page("Old Order 12: a.mail=Old Order 12 from the shop"), -1},
		"the tooltip stayed":     {icons, 1, Activate, tipped("button=Confirm, button=Back", "Keep the note", "Leave it"), 0},
		"a tooltip for all":      {icons, 1, Activate, tipped("button=Share, button=Print", "Keep the note", "Keep the note"), -1},
		"a field is needed":      {page("input#q=Search"), 0, Enter, page("button#q=Search"), -1},
		"a message changed":      {page("p.ok=Order placed"), 0, Show, page("p.ok=Order failed"), -1},
		"a message grew":         {page("p.ok=Order placed"), 0, Show, page("p.okay=No order placed"), -1},
		"a message moved":        {page("p.ok=Order placed"), 0, Show, page("p.good=Order placed"), 0},
		// The old text now stands elsewhere. The check must look where it looked, and fail.
		"not chosen for passing": {status, 1, Read, page("h1=Cart, span#cart-total=0 items", "p#note=3 items"), 1},
	} {
		memory := Remember(c.before[c.it], c.before)
		expect(t, name, Choose(Question{css(".broken"), &memory, c.purpose}, c.after), c.want)
	}
}

func TestBySelector(t *testing.T) {
	inRow := css(".archive-btn")
	inRow.Within = &element.Locator{By: element.Role, Value: "row", HasText: "Milk"}
	for name, c := range map[string]struct {
		locator element.Locator
		purpose Purpose
		page    []element.Fingerprint
		want    int
	}{
		"a longer class":     {css("header .logo"), Show, page("img.site-logo, a.nav=Home"), 0},
		"another convention": {css("#submitBtn"), Activate, page("button#cancel=Cancel, button#submit-button=Go"), 1},
		"a synonym":          {element.Locator{By: element.Text, Value: "Sign in"}, Activate, page("a=Sign up, a=Log in"), 1},
		"a field's name":     {css(`input[name="user_email"]`), Enter, page("input#name, input#user-email, label=User email"), 1},
		"in its row":         {inRow, Activate, page("Tea: button=Archive", "Milk: button=Archive"), 1},
		"two fit":            {css(".logo"), Show, page("img.site-logo, img.footer-logo"), -1},
		"another command":    {css("#save"), Activate, page("button#save-draft=Save draft"), -1},
		"a harmful one":      {css("#account"), Activate, page("button#delete-account=Delete account"), -1},
		"other text":         {element.Locator{By: element.Text, Value: "Saved"}, Show, page("p.saved=Failed"), -1},
		"no words":           {css("div > button:nth-child(2)"), Activate, page("button=One, button=Two"), -1},
	} {
		expect(t, name, Choose(Question{Locator: c.locator, Purpose: c.purpose}, c.page), c.want)
	}
}

func TestASelectorsTextIsExpected(t *testing.T) {
	text := func(value string) element.Locator {
		return element.Locator{By: element.Text, Value: value, Exact: true}
	}
	named := func(name string) element.Locator { return element.Locator{By: element.Role, Value: "link", Name: name} }
	pattern := func(source string) element.Locator {
		return element.Locator{By: element.Text, Value: source, Pattern: true}
	}
	for _, c := range []struct {
		locator       element.Locator
		purpose       Purpose
		before, after string
		allowed       bool
	}{
		{text("4 open"), Show, "span=4 open", "span=5 open", false},
		{text("4 open"), Show, "span=4 open", "b=4 Open", true},
		{text("Due 4.50"), Show, "p=Due 4.50", "p=Due -4.50", false},
		{css(`p:has-text("4 open")`), Read, "p=4 open", "div=5 open", false},
		{pattern(`^4 open`), Show, "p=4 open", "p=5 open", false},
		{pattern(`^\d open`), Show, "p=4 open", "div=5 open", true},
		{text("Saved"), Show, "p=Saved", "p=Not saved", false},
		{css(`text="Paid"`), Show, "p=Paid", "p=Partly paid", false},
		{named("Cart (2)"), Show, "a=Cart (2)", "a=Cart (3)", false},
		{named("Cart (2)"), Activate, "a=Cart (2)", "a=Cart (3)", true},
		{named("Step 2"), Activate, "a=Step 2", "a=Delivery", true},
		{named("Invoice 12"), Activate, "a=Invoice 12", "a=Invoice 13", false},
	} {
		for _, memory := range []*Memory{nil, {Fingerprint: page(c.before)[0]}} {
			if veto := Veto(Question{c.locator, memory, c.purpose}, page(c.after)[0]); (veto == "") != c.allowed {
				t.Errorf("%s to %s, with a fingerprint %t: veto %q", c.before, c.after, memory != nil, veto)
			}
		}
	}
}

func TestAPositionThatSlips(t *testing.T) {
	before := page("Tea: button=Archive, button=Delete")
	memory := Remember(before[0], before)
	for row, want := range map[string]bool{
		"Tea: button=Delete, button=Put away": true, "Tea: button=Share, button=Archive": true, "Tea: button=Put away, button=Delete": false,
	} {
		after := page(row)
		if got := HasSlipped(&memory, after[0], func() []element.Fingerprint { return after }); got != want {
			t.Errorf("%s: got %v", row, got)
		}
	}
}
