package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// scenario reads the file that was asked for.
func (b *builder) scenario(root *tree.Node) {
	b.flow.Source = root.File.Name
	if root.Kind != tree.Map {
		b.fail(root, "a scenario is a mapping with `steps`, and this file holds %s", root.Kind)
		return
	}
	b.vocabulary = b.reader.vocabulary(filepath.Dir(root.File.Path))
	b.report(b.vocabulary.problems...)
	b.warnings = slices.Clone(b.vocabulary.warnings)
	leave, _ := b.enter(root, root.File.Name)
	defer leave()

	top := b.fields(root, "a scenario").loosely()
	if version := top.take("format_version"); b.integer(version) > formatVersion {
		b.fail(version, "this scenario is in a newer format than this testwright reads").Hint("upgrade testwright")
		return
	}
	saysIfItChecks := top.has("actions_only")
	b.identity(top)
	b.settings(top)
	rows := takeRows(top)
	b.context(top)
	if table := b.rows(rows); b.unrolled {
		b.bodyForEach(table, top)
	} else {
		b.body(top)
	}
	top.done()

	b.settleOrigins()
	b.settleTabs()
	// A batch holds every flow at once, and append has left room for up to as many steps again.
	b.flow.Steps = slices.Clone(b.flow.Steps)
	if !saysIfItChecks && !hasCheck(b.flow) && len(b.problems) == 0 {
		b.warn(root, "this scenario checks nothing; add `assertions`, or say `actions_only: true`")
		b.flow.ActionsOnly = true
	}
}

func hasCheck(f *flow.Flow) bool {
	for _, step := range f.Steps {
		code := step.Action.Code
		if len(step.Checks) > 0 || code != nil && (code.RestStatus != 0 || code.Postman != nil) {
			return true
		}
		for _, dialog := range step.Dialogs {
			if dialog.Message != nil {
				return true
			}
		}
	}
	return f.Console != nil
}

func (b *builder) identity(top *fields) {
	f := b.flow
	id := top.take("scenario_id", "id")
	f.ID = b.prose(id)
	// The id names the generated file.
	if strings.ContainsAny(f.ID, `/\:`) || strings.HasPrefix(f.ID, ".") || strings.ContainsFunc(f.ID, unicode.IsControl) {
		b.fail(id, "the id %q cannot be a file's name", f.ID).Hint("use letters, digits and hyphens, as in E2E-LOAN-001")
	}
	f.Name = cmp.Or(f.ID, stem(top.at.File.Path))
	if title := top.take("title", "name"); title != nil && title.Kind != tree.Null {
		f.Name = b.heading(title)
	}
	f.Description = strings.Join(each(b.items(top.take("description")), b.note), "\n")
	f.SpecRef = b.prose(top.take("spec_ref"))
	f.Notes = each(b.items(top.take("notes")), b.note)
	for _, item := range b.items(top.take("tags")) {
		if item.IsScalar() {
			key, value, _ := strings.Cut(item.Text, "=")
			f.Tags = append(f.Tags, flow.Tag{Key: key, Values: []string{cmp.Or(value, "true")}})
		}
		for _, pair := range item.Pairs {
			f.Tags = append(f.Tags, flow.Tag{Key: pair.Key.Text, Values: each(b.items(pair.Value), b.note)})
		}
	}
}

// heading is prose without the newline that ends a block.
func (b *builder) heading(n *tree.Node) string {
	if n != nil && n.Block {
		return strings.TrimSpace(n.Text)
	}
	return b.prose(n)
}

// note is prose, in which a colon may have made a mapping by accident.
func (b *builder) note(n *tree.Node) string {
	if !n.IsScalar() {
		return tree.Inline(n)
	}
	return b.heading(n)
}

func (b *builder) settings(top *fields) {
	f := b.flow
	if n := top.take("viewport"); n != nil {
		viewport := b.fields(n, "viewport")
		f.Viewport = new(b.size(viewport))
		viewport.done()
	}
	if n := top.take("storage_state"); n != nil {
		f.StorageState, _ = b.reader.locate(n.File, b.prose(n))
	}
	f.IgnoreHTTPSErrors = b.flag(top.take("ignore_https_errors"), false)
	f.ActionsOnly = b.flag(top.take("actions_only"), false)
	b.tabs.autoOpen = b.flag(top.take("auto_open"), true)

	artifacts := b.fields(top.take("artifacts"), "artifacts")
	f.Artifacts = flow.Artifacts{
		Trace:      b.retention(artifacts.take("trace")),
		Video:      b.retention(artifacts.take("video")),
		Screenshot: b.retention(artifacts.take("screenshot", "screenshots")),
	}
	artifacts.done()

	if n := top.take("console"); n != nil {
		console := b.fields(n, "console")
		f.Console = &flow.Console{
			Errors:   b.flag(console.take("errors"), true),
			Warnings: b.flag(console.take("warnings"), false),
			Allowed:  each(b.items(console.take("allowed", "allow", "ignore")), b.prose),
		}
		console.done()
	}
}

func (b *builder) size(f *fields) flow.Size {
	return flow.Size{Width: b.natural(f.need("width")), Height: b.natural(f.need("height"))}
}

var retentions = []string{"on-failure", "always", "off", "on", "only-on-failure", "retain-on-failure", "on-first-retry", "true", "false", "never"}

func (b *builder) retention(n *tree.Node) string {
	switch b.choice(n, retentions...) {
	case "":
		return ""
	case "on", "always", "true":
		return "on"
	case "off", "never", "false":
		return "off"
	}
	return "on-failure"
}

// takeRows leaves a `data` that holds named values, which is test data.
func takeRows(top *fields) *tree.Node {
	if data := top.peek("data"); data != nil && (data.Kind != tree.Map || cmp.Or(data.Get("rows"), data.Get("file"), data.Get("csv")) != nil) {
		return top.take("data")
	}
	return top.take("rows", "data_rows", "examples", "data_file", "csv")
}

// context reads what the steps of one file refer to. An included file has its own.
func (b *builder) context(top *fields) {
	if n := top.take("testdata", "test_data", "data"); n != nil && n.Kind == tree.Map {
		b.testdata = append([]*tree.Node{n}, b.testdata...)
	} else if n != nil && n.Kind == tree.String {
		path, _ := b.reader.locate(n.File, n.Text)
		if root := b.document(n, path); root != nil {
			b.testdata = append([]*tree.Node{root}, b.testdata...)
		}
	}
	// Preconditions may be prose.
	if n := top.take("preconditions"); n != nil && n.Kind == tree.Map {
		preconditions := b.fields(n, "preconditions").loosely()
		b.role = cmp.Or(b.prose(preconditions.take("role")), b.role)
		b.record = cmp.Or(b.scalar(preconditions.take("testdata_ref")), b.record)
		preconditions.done()
	}
	b.declareDatasets(top.take("datasets"))
	b.declareArguments(top.take("params", "variables", "vars"))
	b.declareOrigins(top)
	b.declareFingerprints(top.take("fingerprints"))
}

// declareArguments gives named values, which an including step may have given already.
func (b *builder) declareArguments(n *tree.Node) {
	if n == nil {
		return
	}
	if b.arguments == nil {
		b.arguments = map[string]*tree.Node{}
	}
	for _, pair := range n.Pairs {
		if b.arguments[pair.Key.Text] == nil {
			b.arguments[pair.Key.Text] = b.expand(pair.Value)
		}
	}
}

// body reads a file's steps and assertions.
func (b *builder) body(top *fields) {
	for _, source := range b.items(top.take("include", "includes")) {
		step := source.Beside(tree.Map, "")
		step.Pairs = []tree.Pair{{Key: source.Beside(tree.String, "include"), Value: source}}
		b.step(step)
	}
	steps := top.take("steps")
	switch {
	case steps == nil:
		top.missing("`steps`", []string{"steps"})
		steps = top.at.Beside(tree.List, "")
	case steps.Kind != tree.List && steps.Kind != tree.Null:
		b.fail(steps, "`steps` must be a list, not %s", steps.Kind).Hint("start each step with a dash")
	case len(steps.Items) == 0:
		b.fail(steps, "there are no steps")
	}
	after := map[int][]*tree.Node{}
	for _, assertion := range b.items(top.take("assertions", "checks", "expect")) {
		index := b.stepBefore(assertion, steps.Items)
		after[index] = append(after[index], assertion)
	}
	for i, step := range steps.Items {
		b.step(step)
		b.assertions(after[i])
	}
	b.assertions(after[len(steps.Items)])
}

// bodyForEach repeats the steps for each row in one test, with the row's values put in.
func (b *builder) bodyForEach(rows []*tree.Node, top *fields) {
	outer, unread := b.scope, slices.Clone(top.entries)
	for i, row := range rows {
		b.group, b.arguments, top.entries = fmt.Sprintf("Row %d", i+1), map[string]*tree.Node{}, slices.Clone(unread)
		maps.Copy(b.arguments, outer.arguments)
		b.bind(row.Pairs)
		b.body(top)
	}
	b.scope, b.flow.Rows = outer, nil
}
