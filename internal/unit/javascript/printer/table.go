package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/unit"
)

// rows returns the tests of a group that become a table: plain calls of a function, each with a literal result.
func (f *file) rows(group *unit.Group) []*unit.Test {
	if !f.DataDriven || group.Target.Form != unit.Function {
		return nil
	}
	rows := slices.DeleteFunc(slices.Clone(group.Tests), func(test *unit.Test) bool {
		b := f.newBody(test)
		b.pin(test.Case.World)
		b.call(test.Case.Call, "")
		isPlain := len(b.lines)+len(test.Case.Before)+len(test.Case.After) == 0 && !b.awaits && test.Consume.How == "" &&
			!slices.ContainsFunc(test.Case.World, func(pin unit.Pin) bool { return pin.Kind != unit.PinState })
		isEquality := len(test.Checks) == 1 && test.Checks[0].Of == unit.OfResult && len(test.Checks[0].Path) == 0 && test.Checks[0].Op == unit.Equals
		// A table is built before any hook has run.
		isEarly := f.importsLate() && isEquality && slices.ContainsFunc(append(test.Case.Call.Values(), test.Checks[0].Value), needsImport)
		return !isPlain || !isEquality || isEarly || test.Raises != nil || f.Untabled != nil && f.Untabled(test)
	})
	if len(rows) < 2 {
		return nil
	}
	return rows
}

func needsImport(v *unit.Value) bool {
	return v.Kind == unit.Named || v.Kind == unit.Object && v.Call.Fn.Module != builtins || slices.ContainsFunc(v.Parts(), needsImport)
}

func (f *file) table(group *unit.Group, rows []*unit.Test, titles map[*unit.Test]string) string {
	b, call := f.inline(), rows[0].Case.Call
	head := "  const cases = ["
	if f.TypeScript {
		head = fmt.Sprintf("  const cases: [string, %s, unknown][] = [", b.parameters(group.Target, call))
	}
	lines := []string{head}
	for _, test := range rows {
		row := f.newBody(test)
		cells := jscode.Array(f.quote(titles[test]), jscode.Array(row.values(test.Case.Call.Values())...), row.bare(test.Checks[0].Value))
		lines = append(lines, jscode.Wrap(cells, "    ")+",")
	}
	actual, async := b.ref(call.Fn)+"(...args)", ""
	if slices.ContainsFunc(rows, func(test *unit.Test) bool { return test.Case.Call.Async }) {
		actual, async = "await "+actual, "async "
	}
	b.deep(actual, "expected")
	if f.runner.asserts {
		return strings.Join(append(lines, "  ];", "", "  for (const [title, args, expected] of cases) {", "    it(title, "+async+"() => {", "      "+b.lines[0], "    });", "  }"), "\n")
	}
	return strings.Join(append(lines, "  ];", "", "  it.each(cases)("+f.quote("%s")+", "+async+"(_title, args, expected) => {", "    "+b.lines[0], "  });"), "\n")
}
