package scenario

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

var (
	dataFolders      = []string{"testdata", "", "testdata/blueprints", "blueprints", "src/testdata", "frontend/src/testdata", "tests/testdata", "test-data", "fixtures", "data"}
	moduleExtensions = []string{".ts", ".mts", ".js", ".mjs", ".cjs"}
	dataExtensions   = append([]string{".json", ".yaml", ".yml"}, moduleExtensions...)
)

// A dataset is where the references with one first part lead.
type dataset struct {
	file string
	// root is the content of a file that can be read now. A module has none: the test imports it.
	root        *tree.Node
	isBlueprint bool
	declared    bool   // the scenario itself said where it is
	problem     string // why it is of no use
}

func (d *dataset) found() bool { return d.file != "" }

// splitPath cuts a.b[0].c, $.a and a["b"] into keys.
func splitPath(path string) flow.FieldPath {
	if path == "$" || strings.HasPrefix(path, "$.") || strings.HasPrefix(path, "$[") {
		path = path[1:]
	}
	var keys flow.FieldPath
	for key := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		keys = append(keys, strings.Trim(key, `"'`))
	}
	return keys
}

// descend follows a path, in which a key may itself hold dots. It returns nil if that leads nowhere.
func descend(n *tree.Node, path []string) *tree.Node {
	if n == nil || len(path) == 0 {
		return n
	}
	if ref, ok := soleReference(flow.Text(n.Text)); ok && ref.Kind == flow.Data {
		return literal(n, flow.Ref(flow.Data, ref.Text+"."+strings.Join(path, ".")))
	}
	if index, err := strconv.Atoi(path[0]); err == nil && index >= 0 && index < len(n.Items) {
		return descend(n.Items[index], path[1:])
	}
	for length := 1; length <= len(path); length++ {
		if found := descend(n.Get(strings.Join(path[:length], ".")), path[length:]); found != nil {
			return found
		}
	}
	return nil
}

// recordPath is the key of the preconditions' record, if that is in the named dataset.
func (b *builder) recordPath(name string) []string {
	if b.record != nil {
		if path := splitPath(b.record.Text); len(path) > 1 && path[0] == name {
			return path[1:]
		}
	}
	return nil
}

// inRecordOrTop looks for a key at the top of a dataset, and then in the preconditions' record.
func (b *builder) inRecordOrTop(root *tree.Node, path []string) *tree.Node {
	if found := descend(root, path[1:]); found != nil {
		return found
	}
	return descend(descend(root, b.recordPath(path[0])), path[1:])
}

// inlineData looks in the scenario's own testdata, which may or may not have the dataset's name as its
// first level.
func (b *builder) inlineData(at *tree.Node, path []string) *tree.Node {
	for _, root := range b.testdata {
		found := b.inRecordOrTop(root.Get(path[0]), path)
		if found == nil && len(path) > 1 && (strings.HasSuffix(strings.ToLower(path[0]), "data") || b.recordPath(path[0]) != nil) {
			found = b.inRecordOrTop(root, path)
		}
		if found != nil {
			return b.expandData(at, strings.Join(path, "."), found)
		}
	}
	return nil
}

func (b *builder) expandData(at *tree.Node, name string, value *tree.Node) *tree.Node {
	leave, ok := b.enter(at, "test data "+name)
	if !ok {
		return literal(at, "")
	}
	defer leave()
	return b.weighed(at, b.expand(value))
}

// lookUp returns the test data that a node names. What only the running test can read is a reference.
func (b *builder) lookUp(ref *tree.Node) *tree.Node {
	// A mapping passes on the data that its step named.
	if ref.Expanded && (!ref.IsScalar() || !flow.Text(ref.Text).IsLiteral()) {
		return ref
	}
	if b.referencesIn(ref) != nil {
		if ref = b.expand(ref); !ref.IsScalar() || !flow.Text(ref.Text).IsLiteral() || b.template != nil {
			return ref
		}
	}
	path := splitPath(b.prose(ref))
	if len(path) == 0 {
		b.fail(ref, "expected the name of test data, as in loanTestData.member")
		return literal(ref, "")
	}
	if value := b.inlineData(ref, path); value != nil {
		return value
	}
	set := b.dataset(ref, path[0])
	if value := b.inRecordOrTop(set.root, path); value != nil {
		return b.expandData(ref, ref.Text, value)
	}
	b.reportAbsent(ref, path, set)
	if !slices.ContainsFunc(b.flow.Datasets, func(d flow.Dataset) bool { return d.Name == path[0] }) {
		used := flow.Dataset{Name: path[0], Record: strings.Join(b.recordPath(path[0]), ".")}
		if set.root == nil && set.problem == "" {
			used.File = set.file
		}
		b.flow.Datasets = append(b.flow.Datasets, used)
	}
	return literal(ref, flow.Ref(flow.Data, strings.Join(path, ".")))
}

// reportAbsent says why data is not at hand, unless it is in a module.
func (b *builder) reportAbsent(ref *tree.Node, path []string, set *dataset) {
	holder := set.root
	for _, inline := range b.testdata {
		holder = cmp.Or(holder, inline.Get(path[0]))
	}
	key := strings.Join(path[1:], ".")
	switch {
	case holder != nil && !set.isBlueprint:
		problem := b.fail(ref, "%s has no %q", path[0], key)
		if near := diag.Nearest(key, holder.Keys()); near != "" {
			problem.Hint("the nearest key is %q", near)
		}
	case holder != nil:
		b.warn(ref, "the blueprint %s gives no %q, so the test fails at this step", path[0], key)
	case set.problem != "" && b.isNew("dataset "+path[0]):
		b.warn(ref, "%s, so the test fails at the first step that needs it", set.problem)
	}
}

// dataset finds a dataset by its name: loanTestData is testdata/loan.ts, or a JSON or YAML file like it.
func (b *builder) dataset(at *tree.Node, name string) *dataset {
	if set := b.datasets[name]; set != nil {
		return set
	}
	kebab := strings.ReplaceAll(snake(strings.TrimSuffix(name, "TestData")), "_", "-")
	var names []string
	for _, base := range []string{kebab, name, name + ".blueprint"} {
		for _, extension := range dataExtensions {
			names = append(names, base+extension)
		}
	}
	set := &dataset{file: b.nearestData(at, names)}
	b.datasets[name] = set
	switch {
	case set.file != "":
		b.open(at, name, set)
	case strings.HasPrefix(name, "TD-"):
		set.problem = fmt.Sprintf("the blueprint testdata/%s.blueprint.yaml was not found", name)
	default:
		set.problem = fmt.Sprintf("the test data %s was not found as testdata/%s.ts, .json or .yaml", name, kebab)
	}
	return set
}

// nearestData passes over a scenario that has the dataset's name, as loan.yaml may.
func (b *builder) nearestData(at *tree.Node, names []string) string {
	for {
		file := b.reader.nearest(filepath.Dir(at.File.Path), dataFolders, names)
		if !isYAML(file) || !b.reader.isScenario(file) || b.reader.allow(file) != nil {
			return file
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == filepath.Base(file) })
	}
}

func isModule(path string) bool { return slices.Contains(moduleExtensions, filepath.Ext(path)) }

func (b *builder) open(at *tree.Node, name string, set *dataset) {
	if isModule(set.file) {
		if err := b.reader.allow(set.file); err != nil {
			b.fail(at, "cannot use %s: %s", b.reader.shown(set.file), causeOf(err))
		}
		return
	}
	set.root = b.document(at, set.file)
	if inner := set.root.Get(name); inner != nil && len(set.root.Pairs) == 1 {
		set.root = inner
	}
	if set.root.Get("strategy").Get("type") != nil && set.root.Get("id") != nil {
		set.isBlueprint = true
		set.root, set.problem = b.blueprint(set.root)
	}
}

// document loads a file that a scenario uses, and takes over its problems. It returns nil if there is no tree.
func (b *builder) document(at *tree.Node, path string) *tree.Node {
	doc := b.reader.shared(path)
	for _, problem := range doc.problems {
		if problem.Pos.Line == 0 {
			problem = at.Problem("%s: %s", problem.Pos.File, problem.Message).Hint("%s", problem.Advice)
		}
		b.report(problem)
	}
	if doc.encoding != "" {
		b.warn(at, "%s is not UTF-8, and was read as %s; save it as CSV UTF-8 to be sure", b.reader.shown(path), doc.encoding)
	}
	return doc.root
}

// blueprint returns the seed that a blueprint points to, under its own keys and those of the
// responseMapping, or else the reason why there is none.
func (b *builder) blueprint(root *tree.Node) (*tree.Node, string) {
	id, strategy := root.Get("id").Text, root.Get("strategy")
	file, key := strategy.Get("seedFilePath"), strategy.Get("seedKey")
	if kind := strategy.Get("type").Text; kind != "seed" || file == nil {
		return nil, fmt.Sprintf("the blueprint %s makes its data by the strategy %q, and only a seed file can be read", id, kind)
	}
	path, found := b.reader.locate(root.File, file.Text)
	if !found {
		if path = b.reader.nearest(filepath.Dir(root.File.Path), []string{"", "seeds"}, []string{filepath.Base(path)}); path == "" {
			return nil, fmt.Sprintf("the seed file %s of the blueprint %s was not found", file.Text, id)
		}
	}
	seed := b.document(file, path)
	if seed != nil && key != nil {
		if seed = seedNamed(seed, key.Text); seed == nil {
			b.fail(key, "%s has no entry %q", b.reader.shown(path), key.Text)
		}
	}
	if seed == nil {
		return nil, ""
	}
	mapped := *seed
	mapped.Pairs = slices.Clone(seed.Pairs)
	for _, pair := range b.entries(root.Get("responseMapping"), "responseMapping") {
		if value := descend(seed, splitPath(pair.Value.Text)); value != nil && seed.Get(pair.Key.Text) == nil {
			mapped.Pairs = append(mapped.Pairs, tree.Pair{Key: pair.Key, Value: value})
		}
	}
	return &mapped, ""
}

func seedNamed(seeds *tree.Node, key string) *tree.Node {
	for _, seed := range seeds.Items {
		if name := cmp.Or(seed.Get("key"), seed.Get("id")); name != nil && name.Text == key {
			return seed
		}
	}
	return seeds.Get(key)
}

// declareDatasets reads `datasets`, which gives the files that the search would not find.
func (b *builder) declareDatasets(n *tree.Node) {
	for _, pair := range b.entries(n, "datasets") {
		name, file := pair.Key.Text, pair.Value
		declared := flow.Dataset{Name: name, Record: strings.Join(b.recordPath(name), ".")}
		if file.Kind == tree.Map {
			f := b.fields(file, "a dataset")
			file, declared.Record = f.take("file", "path"), b.prose(f.take("record"))
			f.done()
		}
		if b.datasets[name] != nil && b.datasets[name].declared {
			continue
		}
		set := &dataset{declared: true, problem: "the test data " + name + " has no file"}
		b.datasets[name] = set
		if path := b.prose(file); path != "" {
			set.file, _ = b.reader.locate(pair.Key.File, path)
			declared.File, set.problem = set.file, ""
			b.open(file, name, set)
		}
		if set.root == nil && !set.isBlueprint {
			b.flow.Datasets = append(b.flow.Datasets, declared)
		}
	}
}

// rows reads a list of mappings, or the file that holds one.
func (b *builder) rows(n *tree.Node) []*tree.Node {
	if n == nil {
		return nil
	}
	table := b.resolve(cmp.Or(n.Get("rows"), n.Get("file"), n.Get("csv"), n))
	if table.Kind == tree.String {
		path, _ := b.reader.locate(n.File, b.word(table))
		if table = b.document(table, path); table == nil {
			return nil
		}
	}
	if len(table.Items) == 0 {
		b.fail(table, "there are no data rows, so no test would run").Hint("give a list of mappings, or the name of a CSV file")
		return nil
	}
	columns := table.Items[0].Keys()
	for _, row := range table.Items {
		for _, column := range columns {
			if row.Kind == tree.Map && row.Get(column) == nil {
				b.fail(row, "this row has no %q, which the first row has", column)
			}
		}
		b.flow.Rows = append(b.flow.Rows, b.object(b.entries(row, "a data row")))
	}
	for _, column := range columns {
		b.variables[column] = true
	}
	return table.Items
}
