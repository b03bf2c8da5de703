package scenario

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var selectorKeys = []string{"selector", "target", "element", "locator"}

// strategyKeys has text and title last, since beside another key they mean something else.
var strategyKeys = []struct {
	by    element.Strategy
	names []string
}{
	{element.Role, []string{"role"}},
	{element.TestID, []string{"testid", "test_id", "data_testid"}},
	{element.Label, []string{"label"}},
	{element.Placeholder, []string{"placeholder"}},
	{element.CSS, []string{"css"}},
	{element.XPath, []string{"xpath"}},
	{element.Alt, []string{"alt", "alt_text"}},
	{element.Text, []string{"text"}},
	{element.Title, []string{"title"}},
}

var (
	// Playwright has no engines of these names, so no selector of its own is misread.
	guessedEngine = lazyre.New(`^(label|placeholder|testid|alt|title)=(?s:(.+))$`)
	// A tag's name has no underscore.
	notASelector = lazyre.New(`^[a-z]+(_[a-z0-9]+)+$`)
)

func hasTarget(p *fields) bool {
	if p.has(selectorKeys...) {
		return true
	}
	for _, key := range strategyKeys {
		if e := p.find(key.names); e != nil && (!e.loose || !p.nested || key.by != element.Title) {
			return true
		}
	}
	return false
}

// target reads the element of an action or a check. It never returns nil.
func (b *builder) target(p *fields) *flow.Target {
	if target := b.optionalTarget(p); target != nil {
		return target
	}
	isShort := p.short != nil
	if n := p.main(); n != nil {
		target := b.targetIn(n)
		b.written[target] = writtenTarget{value: b.written[target].value, isShort: isShort}
		return target
	}
	p.missing("a `selector`, or a `role`, `label` or `text`", append([]string{"role", "label", "text"}, selectorKeys...))
	return element.By(element.CSS, "")
}

// optionalTarget returns nil if the parameters name no element.
func (b *builder) optionalTarget(p *fields) (target *flow.Target) {
	before := slices.Clone(p.entries)
	n := p.take(selectorKeys...)
	switch {
	case n != nil:
		target = b.targetIn(n)
		b.refine(p, &target.Locators[0])
		b.frames(p, target)
	case hasTarget(p):
		target = b.targetOf(p, false)
	default:
		return nil
	}
	// A selector that is passed to a mapping, or kept as test data, is repaired where it is written.
	if n == nil || b.resolve(n) == n {
		written := writtenTarget{value: n}
		for i, e := range p.entries {
			if e.taken && !before[i].taken && !slices.Contains(outlasting, e.name) {
				written.pairs, written.value = append(written.pairs, e.Pair), cmp.Or(written.value, e.Value)
			}
		}
		b.written[target] = written
	}
	return target
}

// targetIn reads a selector, a mapping that describes an element, or a list of either to be tried in turn.
func (b *builder) targetIn(n *tree.Node) (target *flow.Target) {
	switch n = b.resolve(n); {
	case n.Get("testdata_ref") != nil:
		return b.targetIn(b.lookUp(n.Get("testdata_ref")))
	case n.Kind == tree.Map:
		f := b.fields(n, "a target")
		target = b.targetOf(f, true)
		f.done()
	case len(n.Items) > 1:
		target = &flow.Target{Locators: each(n.Items, b.locatorIn), Fallback: true}
	default:
		target = &flow.Target{Locators: []element.Locator{b.locatorIn(n)}}
	}
	b.written[target] = writtenTarget{value: n}
	return target
}

// targetOf reads the keys that describe an element, which may be alone in their mapping.
func (b *builder) targetOf(f *fields, alone bool) *flow.Target {
	target := &flow.Target{Locators: []element.Locator{b.locatorOf(f, alone)}}
	b.frames(f, target)
	if others := f.take("or", "fallback", "fallbacks"); others != nil {
		target.Locators, target.Fallback = append(target.Locators, each(b.items(others), b.locatorIn)...), true
	}
	if label := f.take("fingerprint"); label != nil {
		// A step that was copied to another file still works.
		if seen := b.fingerprints[b.prose(label)]; seen == nil {
			b.warn(label, "there is no %q under `fingerprints`", label.Text)
		} else {
			target.Locators, target.Fingerprint = append(target.Locators, seen.alternatives...), seen.fingerprint
		}
	}
	return target
}

func (b *builder) frames(f *fields, target *flow.Target) {
	target.Frames = append(target.Frames, each(b.items(f.take("frame", "frames")), b.locatorIn)...)
}

func (b *builder) locatorIn(n *tree.Node) element.Locator {
	if n = b.resolve(n); n.Kind == tree.Map {
		f := b.fields(n, "a target")
		defer f.done()
		return b.locatorOf(f, true)
	}
	selector := string(b.text(n))
	switch match := guessedEngine.FindStringSubmatch(selector); {
	case match != nil:
		return element.Locator{By: element.Strategy(match[1]), Value: strings.Trim(match[2], `"'`)}
	case strings.TrimSpace(selector) == "" && n.IsScalar():
		b.fail(n, "the selector is empty").Hint("put quotes around one that starts with #, which otherwise begins a comment")
	case notASelector.MatchString(selector):
		b.warn(n, "%q is used as a CSS selector, and can match no element; did you mean #%[1]s, or `testid`?", selector)
	}
	return element.Locator{By: element.CSS, Value: selector}
}

// locatorOf reads the keys of one locator. If they are alone, no key can be meant for the action.
func (b *builder) locatorOf(f *fields, alone bool) element.Locator {
	locator := b.strategy(f)
	if locator.By == element.Role {
		name := f.take("name", "label")
		if name == nil && alone {
			name = f.take("text")
		}
		locator.Name = string(b.text(name))
	}
	if alone {
		locator.Attribute = b.word(f.take("attribute"))
		locator.Pattern = b.flag(f.take("regex"), false)
		locator.Visible = b.flag(f.take("visible"), false)
		locator.HasText = string(b.text(f.take("text")))
	}
	b.refine(f, &locator)
	return locator
}

func (b *builder) strategy(f *fields) element.Locator {
	if n := f.take("selector"); n != nil {
		return b.locatorIn(n)
	}
	for _, key := range strategyKeys {
		if n := f.take(key.names...); n != nil {
			locator := element.Locator{By: key.by, Value: string(b.text(n))}
			if locator.Value == "" {
				b.fail(n, "`%s` is empty", key.names[0])
			}
			return locator
		}
	}
	f.missing("a `selector`, or a `role`, `label`, `text`, `placeholder` or `testid`", f.asked)
	return element.Locator{}
}

// refine reads the keys that narrow a locator.
func (b *builder) refine(f *fields, locator *element.Locator) {
	locator.Exact = b.flag(f.take("exact"), locator.Exact)
	locator.HasText = cmp.Or(string(b.text(f.take("has_text"))), locator.HasText)
	if n := f.take("nth"); n != nil {
		if position := slices.Index([]string{"last", "first"}, n.Text); position >= 0 {
			locator.Nth = new(position - 1)
		} else {
			locator.Nth = new(b.integer(n))
		}
	}
	if n := f.take("within", "inside"); n != nil {
		locator.Within = new(b.locatorIn(n))
	}
}

// firstShown narrows a target that may match several elements.
func firstShown(target *flow.Target) *flow.Target {
	for i := range target.Locators {
		locator := &target.Locators[i]
		locator.Visible, locator.Nth = true, cmp.Or(locator.Nth, new(0))
	}
	return target
}

// anyOf finds the first element that is shown of the first locator that has one.
func anyOf(locators ...element.Locator) *flow.Target {
	return firstShown(&flow.Target{Locators: locators, Fallback: len(locators) > 1})
}

func css(selector string) element.Locator { return element.Locator{By: element.CSS, Value: selector} }

func (b *builder) declareFingerprints(n *tree.Node) {
	b.fingerprints = map[string]*seenElement{}
	for _, pair := range b.entries(n, "fingerprints") {
		f := b.fields(pair.Value, "a fingerprint")
		seen := &seenElement{alternatives: each(b.items(f.take("alternatives")), b.locatorIn)}
		if rest := f.rest(); len(rest) > 0 {
			seen.fingerprint = new(element.Fingerprint)
			encoded, _ := json.Marshal(plainValue(&tree.Node{Kind: tree.Map, Pairs: rest}))
			if err := json.Unmarshal(encoded, seen.fingerprint); err != nil {
				b.fail(pair.Key, "this fingerprint is damaged: %v", err).Hint("delete it; the step works without")
			}
		}
		b.fingerprints[pair.Key.Text] = seen
	}
}

// plainValue is a tree as encoding/json holds one.
func plainValue(n *tree.Node) any {
	switch n.Kind {
	case tree.String:
		return n.Text
	case tree.Null:
		return nil
	case tree.List:
		return append([]any{}, each(n.Items, plainValue)...)
	case tree.Map:
		object := map[string]any{}
		for _, pair := range n.Pairs {
			object[pair.Key.Text] = plainValue(pair.Value)
		}
		return object
	}
	return json.RawMessage(n.Text)
}
