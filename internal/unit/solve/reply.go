package solve

import (
	"errors"
	"strings"
)

// A sexp is an atom, or a list if atom is empty.
type sexp struct {
	atom string
	list []sexp
}

const maxNesting = 64

var errReply = errors.New("solve: Z3's reply is not well-formed")

// parseReply reads all the expressions of a reply.
func parseReply(text string) ([]sexp, error) {
	stack := [][]sexp{nil}
	for i := 0; i < len(text); {
		top, size := len(stack)-1, 1
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n':
		case '(':
			if top >= maxNesting {
				return nil, errReply
			}
			stack = append(stack, nil)
		case ')':
			if top == 0 {
				return nil, errReply
			}
			stack[top-1] = append(stack[top-1], sexp{list: stack[top]})
			stack = stack[:top]
		case '"', '|':
			if size = strings.IndexByte(text[i+1:], c) + 2; size < 2 {
				return nil, errReply
			}
			stack[top] = append(stack[top], sexp{atom: text[i : i+size]})
		default:
			if size = strings.IndexAny(text[i:], " \t\r\n()\"|"); size < 0 {
				size = len(text) - i
			}
			stack[top] = append(stack[top], sexp{atom: text[i : i+size]})
		}
		i += size
	}
	if len(stack) != 1 {
		return nil, errReply
	}
	return stack[0], nil
}

func (e sexp) head() string {
	if len(e.list) == 0 {
		return ""
	}
	return e.list[0].atom
}

// value reads a boolean or a rational. A decimal may end in "?", Z3's mark of an approximation.
// It reports false for anything else, such as a root-obj.
func (e sexp) value() (num, bool) {
	switch {
	case e.atom == "true" || e.atom == "false":
		return truth(e.atom == "true"), true
	case e.atom != "":
		return parseNum(strings.TrimSuffix(e.atom, "?"))
	case e.head() == "-" && len(e.list) == 2:
		v, ok := e.list[1].value()
		return v.neg(), ok
	case e.head() == "/" && len(e.list) == 3:
		a, okA := e.list[1].value()
		b, okB := e.list[2].value()
		ok := okA && okB && b.sign() != 0 && attempt(func() { a = a.quo(b) }) == ""
		return a, ok
	}
	return zero, false
}

// readModel adds the values of a get-value reply that the model lacks, as far as it can read them.
func readModel(model map[string]num, reply []sexp) {
	for _, pairs := range reply {
		for _, pair := range pairs.list {
			if _, known := model[pair.head()]; known || len(pair.list) != 2 {
				continue
			}
			if v, ok := pair.list[1].value(); ok {
				model[pair.head()] = v
			}
		}
	}
}
