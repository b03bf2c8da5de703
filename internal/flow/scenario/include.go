package scenario

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// maxExpanded bounds a flow, since a few files that each include the next twice stand for billions of steps.
const maxExpanded = 20_000

func (b *builder) isTooLarge(at *tree.Node) bool {
	if b.expanded > maxExpanded && b.isNew("too large") {
		b.fail(at, "with its includes, mappings and test data put in, the scenario has more than %d steps and checks", maxExpanded)
	}
	return b.expanded > maxExpanded
}

// weighed counts a value that is put in against maxExpanded, since values that name other values can
// double at each level as includes can.
func (b *builder) weighed(at, value *tree.Node) *tree.Node {
	const bytesPerStep = 500
	if value == nil {
		return nil
	}
	if b.expanded += sizeOf(value) / bytesPerStep; b.isTooLarge(at) {
		return literal(at, "")
	}
	return value
}

// sizeOf is about how many bytes a value takes when it is written out.
func sizeOf(n *tree.Node) int {
	size := 4 + len(n.Text)
	for _, item := range n.Items {
		size += sizeOf(item)
	}
	for _, pair := range n.Pairs {
		size += sizeOf(pair.Key) + sizeOf(pair.Value)
	}
	return size
}

// enter notes that a file, a mapping or a piece of data is being read, and refuses one that already is.
func (b *builder) enter(at *tree.Node, name string) (leave func(), ok bool) {
	if first := slices.Index(b.expanding, name); first >= 0 {
		b.fail(at, "this makes a cycle: %s -> %s", strings.Join(b.expanding[first:], " -> "), name)
		return nil, false
	}
	if b.expanded > maxExpanded {
		return nil, false
	}
	outer := b.scope
	b.expanding = append(b.expanding, name)
	return func() { b.scope, b.expanding = outer, b.expanding[:len(b.expanding)-1] }, true
}

// bind adds arguments to the scope's own map.
func (b *builder) bind(pairs []tree.Pair) {
	for _, pair := range pairs {
		b.arguments[pair.Key.Text] = b.expand(pair.Value)
	}
}

// include stands for the steps and assertions of another scenario.
func (b *builder) include(p *fields, _ *flow.Step) *compound {
	source := p.short
	if p.short = nil; source == nil {
		source = p.need("scenario", "file", "path", "scenario_id")
		p.add(p.take("params", "with"))
	}
	p.nested = true
	arguments := map[string]*tree.Node{}
	maps.Copy(arguments, b.arguments)
	for _, pair := range p.arguments("") {
		arguments[pair.Key.Text] = b.expand(pair.Value)
	}
	root := b.included(source)
	if root == nil {
		return nil
	}
	title := stem(root.File.Path)
	if n := root.Get("title"); n != nil {
		title = b.heading(n)
	}
	return &compound{title, func() {
		leave, ok := b.enter(source, root.File.Name)
		if !ok {
			return
		}
		defer leave()
		b.arguments, b.template = arguments, nil
		top := b.fields(root, "a scenario")
		if rows := takeRows(top); rows != nil {
			b.warn(source, "the data rows of %s are not used here; give its values under `with`", root.File.Name)
		}
		b.context(top)
		b.body(top)
	}}
}

// included loads a scenario by its path or its id. It returns nil only after reporting.
func (b *builder) included(source *tree.Node) *tree.Node {
	if source == nil {
		return nil
	}
	name := b.word(source)
	path, found := b.reader.locate(source.File, name)
	for _, extension := range []string{".yaml", ".yml"} {
		if !isYAML(path) || !found && !isYAML(name) {
			path, found = b.reader.locate(source.File, name+extension)
		}
	}
	switch {
	case found:
	case isYAML(name) || strings.ContainsAny(name, `/\`):
		b.fail(source, "cannot include %q: there is no such file in %s or above it", name, b.reader.shown(filepath.Dir(source.File.Path)))
		return nil
	default:
		paths, err := b.reader.findID(name)
		if err != nil {
			b.fail(source, "cannot include it: %v", err)
			return nil
		}
		path = paths[0]
	}
	root := b.document(source, path)
	if root != nil && root.Kind == tree.List {
		steps := root
		root = steps.Beside(tree.Map, "")
		root.Pairs = []tree.Pair{{Key: steps.Beside(tree.String, "steps"), Value: steps}}
	}
	return root
}
