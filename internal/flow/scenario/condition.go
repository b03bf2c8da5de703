package scenario

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	conditionToken = lazyre.New(`'(?:[^']|'')*'|"(?:[^"]|"")+"|` + referenceToken + `|[\pL_][\pL\pN_]*|[0-9]+(?:\.[0-9]+)?|->>|->|@>|<>|[<>!=]=|::|\S`)
	comparisons    = []string{"=", "==", "!=", "<>", "<", "<=", ">", ">=", "@>", "LIKE", "ILIKE"}
	arithmetic     = []string{"+", "-", "*", "/", "->", "->>"}
	constants      = []string{"TRUE", "FALSE", "NULL", "CURRENT_DATE", "CURRENT_TIMESTAMP"}
	functions      = []string{"LOWER", "UPPER", "TRIM", "LENGTH", "COALESCE", "NOW", "DATE", "ABS", "ROUND", "JSONB_ARRAY_LENGTH"}
	casts          = []string{"TEXT", "INT", "INTEGER", "BIGINT", "NUMERIC", "BOOLEAN", "DATE", "UUID", "JSONB"}
	reserved       = []string{"AND", "OR", "NOT", "IS", "IN", "BETWEEN", "LIKE", "ILIKE", "SELECT"}
)

// A condition is the text after WHERE while it is being rewritten with quoted names and bound values.
// What is outside this small grammar is refused, so that prose is never sent as SQL.
type condition struct {
	*statement
	tokens []string
	depth  int
	err    error
}

const maxConditionDepth = 50

func (s *statement) translate(text flow.Text) (string, error) {
	c := condition{statement: s, tokens: conditionToken.FindAllString(string(text), -1)}
	c.accept("WHERE")
	sql := c.logical()
	if len(c.tokens) > 0 {
		c.unexpected()
	}
	if strings.Contains(sql, " OR ") {
		sql = "(" + sql + ")"
	}
	return sql, c.err
}

func (c *condition) unexpected() string {
	switch {
	case c.err != nil:
	case len(c.tokens) == 0:
		c.err = fmt.Errorf("it ends too soon")
	default:
		c.err = fmt.Errorf("%q is not expected there", c.release(flow.Text(c.tokens[0])).String())
	}
	c.tokens = nil
	return ""
}

// accept takes the next token if it is one of some words, and returns it in capitals, or else "".
func (c *condition) accept(words ...string) string {
	if len(c.tokens) == 0 || !slices.Contains(words, strings.ToUpper(c.tokens[0])) {
		return ""
	}
	word := strings.ToUpper(c.tokens[0])
	c.tokens = c.tokens[1:]
	return word
}

func (c *condition) require(words ...string) string {
	if word := c.accept(words...); word != "" {
		return word
	}
	return c.unexpected()
}

func (c *condition) logical() string {
	sql := c.predicate()
	for word := c.accept("AND", "OR"); word != ""; word = c.accept("AND", "OR") {
		sql += " " + word + " " + c.predicate()
	}
	return sql
}

func (c *condition) negation() string {
	if c.accept("NOT") != "" {
		return "NOT "
	}
	return ""
}

func (c *condition) predicate() string {
	sql := c.negation() + c.sum()
	if c.accept("IS") != "" {
		return sql + " IS " + c.negation() + c.require("NULL", "TRUE", "FALSE")
	}
	not := c.negation()
	switch word := c.accept(append([]string{"IN", "BETWEEN"}, comparisons...)...); word {
	case "IN":
		return sql + " " + not + "IN " + c.require("(") + c.list()
	case "BETWEEN":
		return sql + " " + not + "BETWEEN " + c.sum() + " " + c.require("AND") + " " + c.sum()
	case "":
		// Alone, a name is a boolean column; in another script it is a sentence without spaces.
		if not != "" || c.depth == 0 && !strings.Contains(sql, "(") && strings.ContainsFunc(sql, func(r rune) bool { return r > unicode.MaxASCII || r == '$' }) {
			return c.unexpected()
		}
		return sql
	default:
		return sql + " " + not + strings.Replace(word, "==", "=", 1) + " " + c.sum()
	}
}

// list reads what follows an opening bracket.
func (c *condition) list() string {
	if c.depth++; c.depth > maxConditionDepth {
		return c.unexpected()
	}
	defer func() { c.depth-- }()
	if c.accept(")") != "" {
		return ")"
	}
	sql := c.logical()
	for c.accept(",") != "" {
		sql += ", " + c.logical()
	}
	return sql + c.require(")")
}

func (c *condition) sum() string {
	sql := c.operand()
	for {
		if c.accept("::") != "" {
			sql += "::" + strings.ToLower(c.require(casts...))
		} else if word := c.accept(arithmetic...); word != "" {
			sql += " " + word + " " + c.operand()
		} else {
			return sql
		}
	}
}

func (c *condition) operand() string {
	if word := c.accept(constants...); word != "" {
		return word
	}
	if c.accept("(") != "" {
		return "(" + c.list()
	}
	sign := c.accept("-")
	if len(c.tokens) == 0 {
		return c.unexpected()
	}
	token, upper := c.tokens[0], strings.ToUpper(c.tokens[0])
	first, _ := utf8.DecodeRuneInString(token)
	next := ""
	if len(c.tokens) > 1 {
		next = c.tokens[1]
	}
	var sql string
	switch {
	case tree.IsNumber(token):
		// Untyped, 1.5 would be taken for the column's type, which may be an integer.
		if sql = c.bind(flow.Number(sign + token)); strings.Contains(token, ".") {
			sql += "::numeric"
		}
	case sign != "":
		return c.unexpected()
	case first == '\'' && len(token) > 1:
		sql = c.bind(unquoteSQL(token))
	case first == '"' && len(token) > 1 && flow.Text(token).IsLiteral():
		sql = token
	case startsWithReference(flow.Text(token)):
		sql = c.bind(flow.Text(token))
	case upper == "INTERVAL" && len(next) > 1 && next[0] == '\'':
		sql, c.tokens = c.bind(unquoteSQL(next))+"::interval", c.tokens[1:]
	case next == "(" && slices.Contains(functions, upper):
		c.tokens = c.tokens[2:]
		return strings.ToLower(upper) + "(" + c.list()
	case (unicode.IsLetter(first) || first == '_') && !slices.Contains(reserved, upper):
		// PostgreSQL folds a name that has no quotes.
		sql = quoteIdentifier(strings.ToLower(token))
	default:
		return c.unexpected()
	}
	c.tokens = c.tokens[1:]
	return sql
}
