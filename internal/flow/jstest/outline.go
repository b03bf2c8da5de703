package jstest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// introduction writes the comments at the top of the file.
func (f *File) introduction() {
	if f.Flow.CustomCode {
		if id := cmp.Or(f.Flow.ID, f.Flow.SpecRef); id != "" {
			f.Verbatim("// @spec " + jscode.CommentText(id))
		}
		f.Verbatim("// AUTO-GENERATED: Do not modify above this line")
		f.Verbatim("// Generated from: " + jscode.CommentText(f.Flow.Source))
		f.Gap()
	}
	f.Comment(f.Flow.Description)
	if f.Flow.SpecRef != "" {
		f.Comment("Specification: " + f.Flow.SpecRef)
	}
	if f.Flow.ActionsOnly {
		f.Comment("Actions only: this test repeats the steps and checks nothing.")
	}
	if len(f.secrets) > 0 {
		f.Comment("Needs in the environment: " + strings.Join(slices.Sorted(maps.Keys(f.secrets)), ", "))
	}
	for _, note := range f.Flow.Notes {
		f.Comment(note)
	}
}

// BodyDepth is how far the body of the test is indented, beyond what the framework puts around it.
func (f *File) BodyDepth() int { return 1 + min(1, len(f.Flow.Rows)) }

// Test writes the test, once or for each data row. head returns its first line, given its title.
func (f *File) Test(head func(title string) string, body func()) {
	f.declareShapes()
	title := f.title()
	write := func() {
		f.Block(head(title), "});", func() {
			body()
			if f.Flow.CustomCode {
				f.Gap()
				f.Verbatim("// CUSTOM CODE START")
				f.Verbatim("// CUSTOM CODE END")
			}
		})
	}
	if len(f.Flow.Rows) == 0 {
		write()
		return
	}
	f.rows()
	title += " + ` (row ${index + 1})`"
	row := "_row"
	if f.usesRow {
		row = "row"
	}
	f.Block("rows.forEach(("+row+", index) => {", "});", write)
}

func (f *File) title() string {
	id, name := f.Flow.ID, OneLine(f.Flow.Name)
	switch {
	case id == "" || name == "" || id == name:
		return jscode.String(cmp.Or(name, id, "test"))
	case !f.Flow.CustomCode:
		return jscode.String(id + ": " + name)
	}
	// Regeneration knows a test by the first string in its head. A new title must not orphan its custom code.
	f.Line("const title = %s;", jscode.String(name))
	f.Gap()
	return jscode.String(id+": ") + " + title"
}

func (f *File) rows() {
	saved := f.saved
	f.saved = nil // nothing is captured yet when a row is read
	f.Block("const rows"+f.anyRecord("[]")+" = [", "];", func() {
		for _, row := range f.Flow.Rows {
			f.row(row)
		}
	})
	f.saved = saved
	f.Gap()
}

func (f *File) row(row flow.Object) {
	if !HasReferences(row) {
		f.Line("%s,", f.Value(row))
		return
	}
	f.Block("{", "},", func() {
		for _, field := range row {
			if !HasReferences(field.Value) {
				f.Line("%s: %s,", jscode.Key(field.Name), f.Value(field.Value))
				continue
			}
			// Read late, so that a missing variable fails this test and not the loading of the whole suite.
			f.Block("get "+jscode.Key(field.Name)+"() {", "},", func() { f.Line("return %s;", f.rowValue(field.Value)) })
		}
	})
}

func (f *File) rowValue(value flow.Value) string {
	whole := f.Flow
	f.Flow = &flow.Flow{Datasets: whole.Datasets} // a row cannot refer to itself
	defer func() { f.Flow = whole }()
	return f.Value(value)
}

func (f *File) anyRecord(suffix string) string {
	if !f.TypeScript {
		return ""
	}
	return ": Record<string, any>" + suffix
}

// DeclareSaved declares the object that holds captured values, if there are any.
func (f *File) DeclareSaved() {
	if len(f.saved) > 0 {
		f.Line("const saved%s = {};", f.anyRecord(""))
	}
}

// Groups calls write for each run of steps with one Group, with the index of its first.
func Groups(steps []flow.Step, write func(group string, first int, steps []flow.Step)) {
	for first := 0; first < len(steps); {
		end := first + 1
		for end < len(steps) && steps[end].Group == steps[first].Group {
			end++
		}
		write(steps[first].Group, first, steps[first:end])
		first = end
	}
}

// Missing writes the TODO for an action or a check that nothing maps, and a statement that fails there.
func (f *File) Missing(what string, missing *flow.Missing, fail func(reason string)) {
	f.Verbatim("// TODO: Implement " + what + " " + jscode.CommentText(jscode.String(missing.Name)))
	if len(missing.Params) > 0 {
		f.Verbatim("// Parameters: " + jscode.CommentText(describeValue(missing.Params)))
	}
	fail(cmp.Or(missing.Reason, fmt.Sprintf("The %s %q is not implemented.", what, missing.Name)))
}

// Validate refuses a flow that no test can be made of.
func Validate(f *flow.Flow) error {
	if len(f.Steps) == 0 {
		return diag.At(SourceOf(f), "there is no step to make a test of")
	}
	return nil
}

// OneLine puts a title on one line.
func OneLine(title string) string {
	return strings.Join(strings.Fields(flow.Text(title).String()), " ")
}
