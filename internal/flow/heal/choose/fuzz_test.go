package choose

import (
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
)

func FuzzSelector(f *testing.F) {
	for _, seed := range []string{`form > button.save[name="a b"]:has-text('Go')`, `//div[@id='x']/a[text()="y"]`, "text=Sign in", "a[", "\n"} {
		f.Add(seed)
	}
	page := []element.Fingerprint{{Tag: "button", Role: "button", ID: "save", Name: "Go"}, {Tag: "a", Text: "Sign in"}}
	f.Fuzz(func(t *testing.T, selector string) {
		locator := element.Locator{By: element.CSS, Value: selector}
		if !strings.HasSuffix(selector, subject(selector)) || !strings.Contains(selector, StatedText(locator)) {
			t.Fatalf("found %q and %q", subject(selector), StatedText(locator))
		}
		for _, option := range bySelector(Question{Locator: locator}, page) {
			if !(option.Confidence > 0 && option.Confidence <= 1) {
				t.Fatalf("got %+v", option)
			}
		}
	})
}
