package jstest

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

// URLPattern returns the path pattern that a check of the page's address compares with, if it has one.
func URLPattern(e flow.Expect) (flow.Text, bool) {
	op, text := cmp.Or(e.Op, flow.Equals), AsText(e.Value)
	isPattern := (op == flow.Equals || op == flow.Differs) && (strings.HasPrefix(string(text), "/") || StartsWithReference(text))
	return encodeAsBrowser(text), isPattern
}

// AsInURL spells what an address must be or contain as a browser would.
func AsInURL(e flow.Expect) flow.Expect {
	if e.Op != flow.Matches {
		e.Value = encodeAsBrowser(AsText(e.Value))
	}
	return e
}

// notPrintable is what a browser percent-encodes wherever it stands.
var notPrintable = lazyre.New(`[^!-~]+`)

func encodeAsBrowser(text flow.Text) flow.Text {
	return text.MapLiterals(func(s string) string { return notPrintable.ReplaceAllStringFunc(s, url.PathEscape) })
}

var spaces = lazyre.New(`\s+`)

// AsShown spells what an element's text must be with its white space normalised. To exist, a text must not be blank.
func AsShown(e flow.Expect) flow.Expect {
	switch e.Op {
	case flow.IsPresent:
		return flow.Expect{Op: flow.Matches, Value: flow.Text(`\S`)}
	case flow.Matches:
		return e
	}
	text := AsText(e.Value).MapLiterals(func(s string) string { return spaces.ReplaceAllString(s, " ") })
	return flow.Expect{Op: e.Op, Value: flow.Text(strings.TrimSpace(string(text)))}
}

// AsCount reads "exists", said of a number of things, as "at least one".
func AsCount(c flow.Check) flow.Check {
	if c.Expect.Op == flow.IsPresent {
		c.Expect = flow.Expect{Op: flow.AtLeast, Value: flow.Number("1")}
	}
	return c
}

// AllowsNone reports whether a count of 0 may be what is expected.
func AllowsNone(e flow.Expect) bool {
	isZero := AsText(e.Value) == "0"
	return e.Op == flow.Less || e.Op == flow.AtMost || isZero && (e.Op == flow.Equals || e.Op == flow.AtLeast) || !isZero && e.Op == flow.Differs
}
