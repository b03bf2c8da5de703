package scenario

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

var sqlKeys = []string{"query", "sql", "test_query"}

// anyRowCheck leaves it to the parameters whether a field is checked, or the rows are counted.
var anyRowCheck = flow.Expect{}

// A statement is SQL while its values are being bound.
type statement struct{ params []flow.Value }

func (s *statement) bind(value flow.Value) string {
	s.params = append(s.params, value)
	return fmt.Sprintf("$%d", len(s.params))
}

func quoteIdentifier(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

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
	query, problem := b.query(p, "*")
	if step.Action = (flow.Action{Kind: flow.RunQuery, Query: query}); problem != "" {
		step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.impossible(p, "%s", problem)}
	}
}

// onDatabase reads a check on rows. With a count that has no value, the parameters must give one.
func onDatabase(count flow.Expect) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind = flow.Rows
		isRaw := p.has(sqlKeys...) || p.short != nil
		field := p.take("field", "column")
		check.Key = b.identifier(field)
		// Test data picks the row, unless it is all that could say what to expect.
		var record *tree.Node
		if record = b.resolve(p.data()); record != nil && field != nil && !hasExpectation(p) {
			if value := descend(record, []string{check.Key}); value != nil {
				p.entries = append(p.entries, entry{Pair: tree.Pair{Key: field, Value: value}, name: "expected"})
			}
		}
		short := p.short
		p.short = nil
		b.rowExpectation(p, check, count, isRaw)
		p.short = short

		selected := "1"
		if check.Key != "" {
			selected = quoteIdentifier(check.Key)
		}
		query, problem := b.queryFor(p, selected, record, check.Key)
		switch {
		case problem != "":
			*check = b.unmappedCheck(*check, b.impossible(p, "%s", problem))
		case isRaw && check.Key == "" && countsRows.MatchString(query.SQL) && count != anyRowCheck:
			check.Query, check.Key = query, "*"
		default:
			check.Query = query
		}
		if check.Query != nil && !isRaw && check.Key != "" && len(query.Params) == 0 && !strings.Contains(query.SQL, " WHERE ") {
			b.warn(p.at, "no `condition` picks a row, so whichever comes first is checked")
		}
	}
}

// countsRows finds a query that answers with a count, where its one row would otherwise be counted.
var countsRows = regexp.MustCompile(`(?is)^\s*select\s+count\s*\([^()]*\)(\s+as\s+\w+)?\s+from\b`)

func hasExpectation(p *fields) bool {
	for _, relation := range relations {
		if p.has(relation.names...) {
			return true
		}
	}
	return p.has("expected", "expected_value", "value")
}

func (b *builder) rowExpectation(p *fields, check *flow.Check, count flow.Expect, isRaw bool) {
	if rows := p.take("rows", "expected_count", "expected_rows", "count"); rows != nil {
		check.Key, check.Expect = "", b.counted(p, b.expectation(rows, flow.Equals))
		return
	}
	switch {
	case count.Value != nil && check.Key == "":
		check.Expect = count
		if expected := p.take("expected", "exists"); !b.flag(expected, true) {
			check.Expect = flow.Expect{Op: flow.Equals, Value: flow.Number("0")}
		}
	case count.Value != nil:
		// A record with that value in that field, which is one more condition.
		p.entries = append(p.entries, entry{Pair: tree.Pair{Key: p.at.Beside(tree.String, check.Key), Value: p.need("expected", "value")}})
		if p.entries[len(p.entries)-1].Value == nil {
			p.entries = p.entries[:len(p.entries)-1]
		}
		check.Key, check.Expect = "", count
	case count != anyRowCheck:
		check.Key, check.Expect = "", b.counted(p, b.expect(p, flow.Equals, "value"))
	case check.Key == "" && !hasExpectation(p):
		check.Expect = flow.Expect{Op: flow.AtLeast, Value: flow.Number("1")}
	default:
		if check.Expect = b.expect(p, flow.Equals, "value"); check.Key == "" {
			if check.Key = "*"; !isRaw {
				p.missing("`field`", []string{"field"})
			}
		}
	}
}

func (b *builder) query(p *fields, selected string) (*flow.Query, string) {
	return b.queryFor(p, selected, b.resolve(p.data()), "")
}

// queryFor reads raw SQL, or makes it from a table and conditions. Of a record, every field but the one
// being checked is a condition. It returns a reason if that cannot be done.
func (b *builder) queryFor(p *fields, selected string, record *tree.Node, checked string) (*flow.Query, string) {
	var s statement
	if p.has(sqlKeys...) || p.short != nil {
		sql := b.text(p.need(sqlKeys...))
		s.params = each(b.items(p.take("values", "params", "args", "bind")), b.value)
		if n := p.take("table"); n != nil {
			b.word(n)
		}
		text := s.bindReferences(sql)
		return &flow.Query{SQL: text, Params: s.params}, ""
	}
	var table []string
	for part := range strings.SplitSeq(b.identifier(p.need("table", "query")), ".") {
		table = append(table, quoteIdentifier(part))
	}
	from := strings.Join(table, ".")
	var conditions []string
	switch condition := b.resolve(p.take("condition", "where", "conditions", "filter")); {
	case condition == nil:
	case condition.Kind == tree.Map:
		conditions = b.equalities(&s, condition.Pairs)
	default:
		for _, item := range b.items(condition) {
			sql, err := s.translate(b.text(item))
			if err != nil {
				return nil, fmt.Sprintf("the condition %q is not understood (%v); give the whole `query` instead", item.Text, err)
			}
			conditions = append(conditions, sql)
		}
	}
	switch {
	case record == nil:
	case record.Kind == tree.Map:
		conditions = append(conditions, b.equalities(&s, slices.DeleteFunc(slices.Clone(record.Pairs), func(pair tree.Pair) bool { return pair.Key.Text == checked }))...)
	case record.IsScalar() && !flow.Text(record.Text).IsLiteral():
		from += " AS candidate"
		conditions = append(conditions, s.hasFieldsOf(flow.Text(record.Text), checked))
	default:
		return nil, "its test data must be a record, whose fields pick the row"
	}
	conditions = append(conditions, b.equalities(&s, p.arguments(""))...)
	sql := "SELECT " + selected + " FROM " + from
	if len(conditions) > 0 {
		sql += " WHERE " + strings.Join(conditions, " AND ")
	}
	return &flow.Query{SQL: sql, Params: s.params}, ""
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

// sqlPiece finds what may hold a reference: a string, or the reference alone. It passes over comments
// and quoted names, in which a quote starts no string.
var sqlPiece = regexp.MustCompile(`--[^\n]*|(?s:/\*.*?\*/)|"[^"]*"|'(?:[^']|'')*'|` + referenceToken)

// referenceToken matches a reference in a Text. The package regexp reads its mark as U+FFFD.
const referenceToken = `\x{fffd}[^\x{fffd}]*\x{fffd}`

// bindReferences makes a parameter of each reference in raw SQL, or of the string that it stands in.
func (s *statement) bindReferences(sql flow.Text) string {
	if sql.IsLiteral() {
		return string(sql)
	}
	return flow.Text(sqlPiece.ReplaceAllStringFunc(string(sql), func(piece string) string {
		switch {
		case flow.Text(piece).IsLiteral() || strings.ContainsAny(piece[:1], `-/"`):
			return piece
		case piece[0] == '\'':
			return s.bind(unquoteSQL(piece))
		}
		return s.bind(flow.Text(piece))
	})).String()
}

func unquoteSQL(quoted string) flow.Text {
	quote := quoted[:1]
	return flow.Text(strings.ReplaceAll(quoted[1:len(quoted)-1], quote+quote, quote))
}
