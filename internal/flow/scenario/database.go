package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var sqlKeys = []string{"query", "sql", "test_query"}

func (b *builder) identifier(n *tree.Node) string {
	name := b.word(n)
	if n != nil && name == "" {
		b.fail(n, "the name is empty")
	}
	return name
}

func (b *builder) queryDatabase(p *fields, step *flow.Step) {
	if p.has("expected", "expected_value", "expected_count", "rows") {
		b.checkStep(use{"database_query", p.at, p}, step)
		return
	}
	step.Action.Kind = flow.RunQuery
	if !p.has("table") || p.has(sqlKeys...) {
		step.Action.Query = b.rawQuery(p, p.need(sqlKeys...))
		return
	}
	var problem string
	if step.Action.Query, problem = b.selection(p, "", b.resolve(p.data()), nil); problem != "" {
		step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.impossible(p, "%s", problem)}
	}
}

// A rowsReader reads what a check expects of some rows. It returns any further conditions that this
// puts on them.
type rowsReader func(b *builder, p *fields, check *flow.Check, record *tree.Node) (conditions []tree.Pair)

func onDatabase(read rowsReader) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		p.take("description")
		sql, record := cmp.Or(p.take(sqlKeys...), p.short), b.resolve(p.data())
		p.short = nil
		check.Kind, check.Key = flow.Rows, b.identifier(p.take("field", "column"))
		conditions := read(b, p, check, record)
		var problem string
		switch {
		case sql != nil:
			if check.Query = b.rawQuery(p, sql); check.Key == "" && countsRows.MatchString(check.Query.SQL) && !p.hasTaken("rows") {
				check.Key = "*"
			}
		case check.Key == "*":
			problem = "it needs a `field`"
		default:
			check.Query, problem = b.selection(p, check.Key, record, conditions)
		}
		if problem != "" {
			*check = b.unmappedCheck(*check, b.impossible(p, "%s", problem))
		}
	}
}

// countsRows finds a query that answers with a count, where its one row would otherwise be counted.
var countsRows = lazyre.New(`(?is)^\s*select\s+count\s*\([^()]*\)(\s+as\s+\w+)?\s+from\b`)

var atLeastOne = flow.Expect{Op: flow.AtLeast, Value: flow.Number("1")}

// fieldEquals is about a field of the first row, unless a number of rows is given.
func (b *builder) fieldEquals(p *fields, check *flow.Check, record *tree.Node) []tree.Pair {
	if p.has(rowCountKeys...) {
		return b.countEquals(p, check, record)
	}
	if expected := b.resolve(p.peek("expected")); check.Key == "" && expected != nil && expected.Kind == tree.Map && p.has("table") {
		return recordExists(true)(b, p, check, record)
	}
	expect, given := b.optionalExpect(p, flow.Equals, "value")
	switch value := descend(record, []string{check.Key}); {
	case given:
		check.Key, check.Expect = cmp.Or(check.Key, "*"), expect
	case check.Key == "":
		check.Expect = atLeastOne
	case value != nil:
		check.Expect = b.related(flow.Equals, value)
	default:
		p.missing("`expected`", []string{"expected"})
	}
	return nil
}

var rowCountKeys = []string{"rows", "expected_count", "expected_rows", "count"}

func (b *builder) countEquals(p *fields, check *flow.Check, _ *tree.Node) []tree.Pair {
	if rows := p.take(rowCountKeys...); rows != nil {
		check.Key, check.Expect = "", b.counted(p, b.expectation(rows, flow.Equals))
	} else {
		check.Key, check.Expect = "", b.counted(p, b.expect(p, flow.Equals, "value"))
	}
	return nil
}

// recordExists takes a field with its expected value, or a mapping of them, for more conditions.
func recordExists(wanted bool) rowsReader {
	return func(b *builder, p *fields, check *flow.Check, record *tree.Node) (conditions []tree.Pair) {
		exists := wanted
		switch expected := b.resolve(p.peek("expected", "expected_value", "value")); {
		case expected != nil && check.Key != "":
			conditions = []tree.Pair{{Key: expected.Beside(tree.String, check.Key), Value: p.take("expected", "expected_value", "value")}}
		case expected != nil && expected.Kind == tree.Map:
			conditions = b.entries(p.take("expected", "expected_value", "value"), "`expected`")
		case expected != nil && expected.Kind == tree.Number || p.has(rowCountKeys...):
			return b.countEquals(p, check, record)
		case check.Key != "" && wanted:
			p.take("not_null")
			check.Expect = flow.Expect{Op: flow.IsPresent}
			return nil
		default:
			exists = b.flag(p.take("expected", "exists"), true) == wanted
		}
		if check.Key, check.Expect = "", atLeastOne; !exists {
			check.Expect = flow.Expect{Op: flow.Equals, Value: flow.Number("0")}
		}
		return conditions
	}
}

func (b *builder) rawQuery(p *fields, sql *tree.Node) *flow.Query {
	p.take("table")
	s := statement{params: each(b.items(p.take("values", "params", "args", "bind")), b.value)}
	text := s.bindReferences(b.sql(&s, sql))
	return &flow.Query{SQL: text, Params: s.params}
}

// selection makes the query for a column, or for none, of the rows of a table that meet the conditions.
// It returns a reason if that cannot be done.
func (b *builder) selection(p *fields, column string, record *tree.Node, more []tree.Pair) (*flow.Query, string) {
	var s statement
	from := strings.Join(each(strings.Split(b.identifier(p.need("table")), "."), quoteIdentifier), ".")
	conditions, problem := b.conditions(&s, p.take("condition", "where", "conditions", "filter"))
	switch {
	case record == nil:
	case record.Kind == tree.Map:
		// Were the field that is checked a condition too, a wrong value would look like a missing row.
		more = append(more, slices.DeleteFunc(slices.Clone(record.Pairs), func(pair tree.Pair) bool { return pair.Key.Text == column })...)
	case record.IsScalar() && !flow.Text(record.Text).IsLiteral():
		from += " AS candidate"
		conditions = append(conditions, s.hasFieldsOf(flow.Text(record.Text), column))
	default:
		problem = "its test data must be a record, whose fields pick the row"
	}
	if problem != "" {
		return nil, problem
	}
	conditions = append(conditions, b.equalities(&s, append(more, p.arguments("")...))...)
	sql := "SELECT 1 FROM " + from
	if column != "" {
		sql = "SELECT " + quoteIdentifier(column) + " FROM " + from
	}
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	} else if column != "" {
		b.warn(p.at, "no `condition` picks a row, so whichever comes first is checked")
	}
	return &flow.Query{SQL: sql, Params: s.params}, ""
}

func (b *builder) conditions(s *statement, n *tree.Node) (conditions []string, problem string) {
	for _, item := range b.items(n) {
		if item.Kind == tree.Map {
			conditions = append(conditions, b.equalities(s, item.Pairs)...)
			continue
		}
		sql, err := s.translate(b.sql(s, item))
		if err != nil {
			return nil, fmt.Sprintf("the condition %q is not understood (%v); give the whole `query` instead", b.prose(item), err)
		}
		conditions = append(conditions, sql)
	}
	return conditions, ""
}

func (b *builder) equalities(s *statement, pairs []tree.Pair) []string {
	var conditions []string
	for _, pair := range pairs {
		column := quoteIdentifier(pair.Key.Text)
		switch value := b.value(pair.Value).(type) {
		case nil:
			conditions = append(conditions, column+" IS NULL")
		case []flow.Value:
			conditions = append(conditions, column+" = ANY("+s.bind(value)+")")
		default:
			conditions = append(conditions, column+" = "+s.bind(value))
		}
	}
	return conditions
}

// hasFieldsOf matches a row with a record whose keys only the running test knows.
func (s *statement) hasFieldsOf(record flow.Text, except string) string {
	return fmt.Sprintf("NOT EXISTS (SELECT 1 FROM jsonb_each_text(%s::jsonb) AS wanted WHERE wanted.key <> %s AND to_jsonb(candidate) ->> wanted.key IS DISTINCT FROM wanted.value)",
		s.bind(record), s.bind(flow.Text(except)))
}
