package verify

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/playwright"
)

// Varying is a check whose value differed between healthy replays, and how it is loosened. It holds places
// and not values, so nothing that a replay saw is stored.
type Varying struct {
	// Key is a version and a hash of the check and its action. It stays the same when other steps come or go.
	Key   string `json:"key"`
	Step  string `json:"step"`
	Check string `json:"check"`

	// Words are the places, from 0, of the words or path segments that may be anything.
	Words []int `json:"words,omitempty"`
	// Numbers are those of the words whose digits may be any.
	Numbers []int `json:"numbers,omitempty"`
	// AnyCount accepts any number but 0.
	AnyCount bool `json:"any_count,omitempty"`
	// Nullable are the keys of a shape that may have any type. "[]" stands for a list's items.
	Nullable [][]string `json:"nullable,omitempty"`
	Dropped  bool       `json:"dropped,omitempty"`
}

func (v Varying) String() string {
	change := "only its fixed parts are checked"
	switch {
	case v.Dropped:
		change = "it is not checked"
	case v.AnyCount:
		change = "any number but 0 passes"
	case v.Nullable != nil:
		var keys []string
		for _, path := range v.Nullable {
			keys = append(keys, strings.Join(path, "."))
		}
		change = strings.Join(keys, ", ") + " may have any type"
	}
	return fmt.Sprintf("%s varies between replays at %q, so %s", v.Check, v.Step, change)
}

// dialogMessage lets the message of a dialog be treated as a check.
const dialogMessage flow.CheckKind = "dialog"

// eachCheck calls visit for each check and each dialog's message. What visit returns takes its place, and nil
// removes it. The flow itself is left as it is.
func eachCheck(f *flow.Flow, visit func(tag string, step flow.Step, c flow.Check) *flow.Check) *flow.Flow {
	changed := *f
	changed.Steps = slices.Clone(f.Steps)
	for i, step := range f.Steps {
		next := &changed.Steps[i]
		next.Checks, next.Dialogs = nil, slices.Clone(step.Dialogs)
		for j, dialog := range step.Dialogs {
			if dialog.Message == nil {
				continue
			}
			next.Dialogs[j].Message = nil
			if c := visit(playwright.DialogTag(i, j), step, flow.Check{Kind: dialogMessage, Expect: *dialog.Message}); c != nil {
				next.Dialogs[j].Message = &c.Expect
			}
		}
		for j, check := range step.Checks {
			if c := visit(playwright.CheckTag(i, j), step, check); c != nil {
				next.Checks = append(next.Checks, *c)
			}
		}
	}
	return &changed
}

// Apply returns the flow with its varying checks loosened, and a note on each. An entry whose check the flow
// no longer has changes nothing.
func Apply(f *flow.Flow, varying []Varying) *flow.Flow {
	for _, v := range varying {
		found := false
		f = eachCheck(f, func(_ string, step flow.Step, c flow.Check) *flow.Check {
			if keyOf(step, c) != v.Key {
				return &c
			}
			found = true
			return v.loosen(c)
		})
		if note := v.String() + "."; found {
			f.Notes = append(slices.Clip(f.Notes), strings.ToUpper(note[:1])+note[1:])
		}
	}
	return f
}

func (v Varying) loosen(c flow.Check) *flow.Check {
	switch {
	case v.Dropped:
		return nil
	case v.AnyCount:
		c.Expect = flow.Expect{Op: flow.AtLeast, Value: flow.Number("1")}
	case c.Kind == flow.Response && c.Response.Shape != nil:
		response, shape := *c.Response, *c.Response.Shape
		for _, path := range v.Nullable {
			shape = withAnyType(shape, path)
		}
		response.Shape, c.Response = &shape, &response
	default:
		if p, ok := phraseOf(c); ok {
			return new(p.loosened(v.Words, v.Numbers).in(c))
		}
	}
	return &c
}

// keyOf lists what it hashes, so that a new field of the model changes no stored key.
func keyOf(step flow.Step, c flow.Check) string {
	a := step.Action
	parts := []string{
		string(a.Kind), jstest.DescribeTarget(a.Target), a.URL.Path.String(),
		string(c.Kind), jstest.DescribeTarget(c.Target), c.Key, string(c.Expect.Op), jstest.AsText(c.Expect.Value).String(),
	}
	if c.Target != nil {
		parts = append(parts, flow.Text(c.Target.Locators[0].HasText).String())
	}
	if c.Response != nil && c.Response.Match != nil {
		m := c.Response.Match
		parts = append(parts, m.Method, m.Path.String(), m.Operation)
	}
	text, _ := json.Marshal(parts) // strings always encode
	return fmt.Sprintf("1:%.8x", sha256.Sum256(text))
}

func describe(c flow.Check) string {
	target := jstest.DescribeTarget(c.Target)
	switch c.Kind {
	case flow.Response:
		m := cmp.Or(c.Response.Match, &flow.RequestMatch{Path: "the request"})
		return jstest.OneLine("the shape of the answer to " + m.Method + " " + string(m.Path) + " " + m.Operation)
	case flow.Count:
		return "the number of " + target
	case flow.HasValue:
		return "the value of " + target
	case flow.Attribute:
		return "the attribute " + c.Key + " of " + target
	case flow.PageURL:
		return "the address"
	case flow.PageTitle:
		return "the title"
	case flow.Downloaded:
		return "the name of the download"
	case dialogMessage:
		return "the dialog's message"
	}
	return "the text of " + target
}

// compare explains each soft failure of two replays as a value that varies, or else returns the first that it cannot.
func compare(f *flow.Flow, first, second *replay) (varying []Varying, failure string) {
	eachCheck(f, func(tag string, step flow.Step, c flow.Check) *flow.Check {
		a, b := first.outcomes[tag], second.outcomes[tag]
		if a.Failure == "" && b.Failure == "" {
			return nil
		}
		v, varies := explain(c, a.Seen, b.Seen)
		v.Key, v.Step, v.Check = keyOf(step, c), jstest.StepTitle(step), describe(c)
		if !varies {
			failure = cmp.Or(failure, atStep(v.Step, cmp.Or(a.Failure, b.Failure)))
		} else if !slices.ContainsFunc(varying, func(known Varying) bool { return known.String() == v.String() && known.Key == v.Key }) {
			varying = append(varying, v)
		}
		return nil
	})
	if failure != "" {
		return nil, failure
	}
	return varying, ""
}

// explain finds the least that must be given up for a check to hold on both replays.
func explain(c flow.Check, a, b any) (Varying, bool) {
	if a == nil || b == nil || a == b {
		return Varying{}, false
	}
	if c.Kind == flow.Count {
		// A list that was empty in one replay, or should have been, has not merely changed its length.
		return Varying{AnyCount: true}, a != 0.0 && b != 0.0 && !jstest.AllowsNone(c.Expect)
	}
	first, second := fmt.Sprint(a), fmt.Sprint(b)
	if c.Kind == flow.Response {
		paths, ok := nullableKeys(*c.Response.Shape, first, second)
		return Varying{Nullable: paths}, ok
	}
	p, ok := phraseOf(c)
	if !ok {
		return Varying{}, false
	}
	if words, numbers, ok := p.varyingWords(first, second); ok {
		return Varying{Words: words, Numbers: numbers}, true
	}
	return Varying{Dropped: true}, !p.isPath && p.isArbitrary(first, second)
}
