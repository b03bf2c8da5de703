package scenario

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// Print spells any flow as a scenario. Reading it gives the same flow, but for where it came from: its
// Source, its positions, and CustomCode, which every scenario has.
func Print(f *flow.Flow, options flow.PrintOptions) (*flow.Printed, error) {
	if len(f.Steps) == 0 {
		return nil, fmt.Errorf("there are no steps to print")
	}
	p := newPrinter(f, filepath.Dir(cmp.Or(options.Path, filepath.Join(options.Root, "scenario.yaml"))))
	root := p.head()
	root.set("steps", list(each(f.Steps, p.topStep)))
	root.set("fingerprints", p.fingerprints.unlessEmpty())
	return &flow.Printed{Text: tree.YAML(root.Node), Steps: len(f.Steps), Checks: p.checks, Secrets: slices.Sorted(maps.Keys(p.secrets))}, nil
}

type printer struct {
	flow *flow.Flow
	dir  string
	// variables are those that a reader knows at this point.
	variables, secrets map[string]bool
	originLabels       []string
	tab, checks        int
	fingerprints       object
	labelsBySeen       map[string]string
}

func newPrinter(f *flow.Flow, dir string) *printer {
	return &printer{flow: f, dir: dir, variables: map[string]bool{}, secrets: map[string]bool{}, fingerprints: newMap(), labelsBySeen: map[string]string{}}
}

// An object is a mapping being built, which leaves out what is nil.
type object struct{ *tree.Node }

func newMap() object { return object{&tree.Node{Kind: tree.Map}} }

func (o object) set(key string, value *tree.Node) object {
	if value != nil {
		o.Pairs = append(o.Pairs, tree.Pair{Key: word(key), Value: value})
	}
	return o
}

func (o object) unlessEmpty() *tree.Node { return when(len(o.Pairs) > 0, o.Node) }

func when(condition bool, n *tree.Node) *tree.Node {
	if condition {
		return n
	}
	return nil
}

func word(text string) *tree.Node { return &tree.Node{Text: text} }

func boolean(value bool) *tree.Node {
	return &tree.Node{Kind: tree.Bool, Text: strconv.FormatBool(value)}
}

func integer(value int) *tree.Node { return &tree.Node{Kind: tree.Number, Text: strconv.Itoa(value)} }

// The next five give nil for a zero value.

func prose(text string) *tree.Node { return when(text != "", word(text)) }

func ifTrue(value bool) *tree.Node { return when(value, boolean(true)) }

func nonzero(value int) *tree.Node { return when(value != 0, integer(value)) }

func list(items []*tree.Node) *tree.Node {
	return when(len(items) > 0, &tree.Node{Kind: tree.List, Items: items})
}

func duration(d time.Duration) *tree.Node {
	if d%time.Millisecond != 0 {
		return word(d.String())
	}
	return nonzero(int(d.Milliseconds()))
}

// oneOrList is for a key that takes one value in place of a list of one.
func oneOrList(items []*tree.Node) *tree.Node {
	if len(items) == 1 {
		return items[0]
	}
	return &tree.Node{Kind: tree.List, Items: items}
}

// repeatable is one mapping or, if a name is repeated, a list of mappings with one entry each.
func repeatable(o object) *tree.Node {
	if len(slices.Compact(slices.Sorted(slices.Values(o.Keys())))) == len(o.Pairs) {
		return o.unlessEmpty()
	}
	return list(each(o.Pairs, func(pair tree.Pair) *tree.Node { return newMap().set(pair.Key.Text, pair.Value).Node }))
}

func (p *printer) text(text flow.Text) *tree.Node {
	var out strings.Builder
	parts := text.Parts()
	for i, part := range parts {
		if part.Kind != 0 {
			out.WriteString("${" + p.reference(part) + "}")
			continue
		}
		escaped := strings.ReplaceAll(part.Text, "${", "$${")
		if i+1 < len(parts) {
			// A dollar before a reference would escape it.
			kept := strings.TrimRight(escaped, "$")
			escaped = kept + strings.Repeat("${$}", len(escaped)-len(kept))
		}
		out.WriteString(escaped)
	}
	return word(out.String())
}

func (p *printer) optionalText(text flow.Text) *tree.Node { return when(text != "", p.text(text)) }

func (p *printer) reference(ref flow.Part) string {
	switch ref.Kind {
	case flow.Env:
		if p.secrets[ref.Text] = true; envName.MatchString(ref.Text) && !p.variables[ref.Text] {
			return ref.Text
		}
		return "env:" + ref.Text
	case flow.Var:
		if p.variables[ref.Text] && ref.Text == strings.TrimSpace(ref.Text) && !strings.ContainsAny(ref.Text, ":$") {
			return ref.Text
		}
		return "var:" + ref.Text
	}
	return "data:" + ref.Text
}

func (p *printer) value(value flow.Value) *tree.Node {
	switch value := value.(type) {
	case bool:
		return boolean(value)
	case flow.Number:
		return &tree.Node{Kind: tree.Number, Text: string(value)}
	case flow.Text:
		return p.text(value)
	case []flow.Value:
		return &tree.Node{Kind: tree.List, Items: each(value, p.value)}
	case flow.Object:
		return p.object(value).Node
	}
	return &tree.Node{Kind: tree.Null}
}

func (p *printer) object(fields flow.Object) object {
	o := newMap()
	for _, field := range fields {
		o.set(field.Name, p.value(field.Value))
	}
	return o
}

// path is relative to the printed file, so that it holds in every checkout.
func (p *printer) path(absolute string) string {
	if rel, err := filepath.Rel(p.dir, absolute); err == nil && absolute != "" {
		return filepath.ToSlash(rel)
	}
	return absolute
}

func (p *printer) head() object {
	f := p.flow
	root := newMap().set("format_version", integer(formatVersion)).set("scenario_id", prose(f.ID)).set("title", word(f.Name))
	root.set("description", prose(f.Description)).set("spec_ref", prose(f.SpecRef))
	tags := newMap()
	for _, tag := range f.Tags {
		tags.set(tag.Key, oneOrList(each(tag.Values, word)))
	}
	root.set("tags", repeatable(tags)).set("notes", list(each(f.Notes, word)))
	p.origins(root)
	if f.Viewport != nil {
		root.set("viewport", size(newMap(), *f.Viewport).Node)
	}
	root.set("storage_state", prose(p.path(f.StorageState))).set("ignore_https_errors", ifTrue(f.IgnoreHTTPSErrors))
	root.set("artifacts", newMap().set("trace", prose(f.Artifacts.Trace)).set("video", prose(f.Artifacts.Video)).set("screenshot", prose(f.Artifacts.Screenshot)).unlessEmpty())
	if c := f.Console; c != nil {
		root.set("console", newMap().set("errors", boolean(c.Errors)).set("warnings", ifTrue(c.Warnings)).set("allowed", list(each(c.Allowed, word))).Node)
	}
	root.set("actions_only", when(f.ActionsOnly || !hasCheck(f), boolean(f.ActionsOnly)))
	root.set("auto_open", when(startsWithoutPage(f.Steps), boolean(false)))
	datasets := newMap()
	for _, dataset := range f.Datasets {
		datasets.set(dataset.Name, newMap().set("file", prose(p.path(dataset.File))).set("record", prose(dataset.Record)).Node)
	}
	root.set("datasets", datasets.unlessEmpty())
	root.set("rows", list(each(f.Rows, func(row flow.Object) *tree.Node { return p.object(row).Node })))
	if len(f.Rows) > 0 {
		for _, column := range f.Rows[0] {
			p.variables[column.Name] = true
		}
	}
	return root
}

func size(o object, size flow.Size) object {
	return o.set("width", integer(size.Width)).set("height", integer(size.Height))
}

func startsWithoutPage(steps []flow.Step) bool {
	first := slices.IndexFunc(steps, func(step flow.Step) bool { return step.Action.Kind == flow.Navigate || needsPage(&step) })
	return first >= 0 && steps[first].Action.Kind != flow.Navigate
}

func (p *printer) origins(root object) {
	spell := func(origin flow.Origin, name, variable string) *tree.Node {
		if origin.Name == name && origin.Variable == variable {
			return word(origin.URL)
		}
		return newMap().set("url", prose(origin.URL)).set("variable", word(origin.Variable)).set("name", when(origin.Name != name, word(origin.Name))).Node
	}
	systems := newMap()
	for i, origin := range p.flow.Origins {
		label := origin.Name
		if i == 0 {
			label = baseLabel
			root.set("base_url", when(len(p.flow.Origins) > 1 || origin != flow.Origin{Variable: baseVariable}, spell(origin, "", baseVariable)))
		} else {
			for n := i; label == "" || slices.Contains(p.originLabels, label) || label == p.flow.Origins[0].Name || strings.Contains(label, "${"); n++ {
				label = "system-" + strconv.Itoa(n)
			}
			systems.set(label, spell(origin, label, variableOf(label)))
		}
		p.originLabels = append(p.originLabels, label)
	}
	root.set("systems", systems.unlessEmpty())
}

// address has the key of the path, and the origin unless it is the base.
func (p *printer) address(o object, key string, url flow.URL) {
	o.set(key, p.text(url.Path))
	// Alone, ${BASE_URL} at the start is read as the base itself.
	if url.Origin != 0 || strings.HasPrefix(string(url.Path), string(flow.Ref(flow.Env, baseVariable))) {
		o.set("origin", word(p.originLabels[url.Origin]))
	}
}

// target is the key and the value that name an element.
func (p *printer) target(o object, target *flow.Target) object {
	if target == nil {
		return o
	}
	n := p.targetValue(target)
	if n.IsScalar() {
		return o.set("selector", n)
	}
	return o.set("target", n)
}

func (p *printer) targetValue(target *flow.Target) *tree.Node {
	first, others := target.Locators[0], target.Locators[1:]
	if len(target.Frames)+len(others) == 0 && !target.Fallback && target.Fingerprint == nil {
		return p.locator(first)
	}
	o := p.locatorKeys(first)
	if len(target.Frames) > 0 {
		o.set("frame", oneOrList(each(target.Frames, p.locator)))
	}
	seen := newMap()
	if target.Fallback {
		o.set("or", &tree.Node{Kind: tree.List, Items: each(others, p.locator)})
	} else {
		// A reader comes to these before it knows any variable.
		seen.set("alternatives", list(each(others, newPrinter(p.flow, p.dir).locator)))
	}
	if target.Fingerprint != nil {
		encoded, _ := json.Marshal(target.Fingerprint)
		fingerprint, _ := tree.ParseJSON(&tree.File{Text: string(encoded)})
		seen.Pairs = append(fingerprint.Pairs, seen.Pairs...)
	}
	if len(seen.Pairs) > 0 {
		o.set("fingerprint", word(p.keep(seen, cmp.Or(first.Name, first.Value))))
	}
	return o.Node
}

// maxLabel is in characters.
const maxLabel = 24

// keep puts what was seen of an element at the end of the file, once, and returns its label there.
func (p *printer) keep(seen object, name string) string {
	key := tree.Inline(seen.Node)
	if label, ok := p.labelsBySeen[key]; ok {
		return label
	}
	runes := []rune(notInName.ReplaceAllString(strings.ToLower(flow.Text(name).String()), "-"))
	base := cmp.Or(strings.Trim(string(runes[:min(len(runes), maxLabel)]), "-"), "element")
	label := base
	for n := 2; p.fingerprints.Get(label) != nil; n++ {
		label = base + "-" + strconv.Itoa(n)
	}
	p.labelsBySeen[key] = label
	p.fingerprints.set(label, seen.Node)
	return label
}
