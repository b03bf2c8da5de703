package solve

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
)

// Tests spell terms as (op args...) or (op |text| args...), over these variables.
const variableNames, variableSorts = "xyzuvstb", "iiirrssb"

var sortOfLetter = map[byte]unit.Sort{'i': unit.SortInt, 'r': unit.SortReal, 's': unit.SortStr, 'b': unit.SortBool}

func among(op, names string) bool { return slices.Contains(strings.Fields(names), op) }

func addTerm(q *Query, e sexp) int {
	t := unit.Term{Op: "const", Sort: unit.SortInt, Text: e.atom}
	switch number := strings.Index(variableNames, e.atom); {
	case len(e.atom) == 1 && number >= 0:
		t = unit.Term{Op: "var", Sort: sortOfLetter[variableSorts[number]], Text: strconv.Itoa(number)}
	case strings.HasPrefix(e.atom, `"`):
		t.Sort, t.Text = unit.SortStr, strings.ReplaceAll(e.atom[1:len(e.atom)-1], "''", `"`)
	case strings.Contains(e.atom, "."):
		t.Sort = unit.SortReal
	case e.atom == "":
		t.Op = e.head()
		for _, arg := range e.list[1:] {
			if strings.HasPrefix(arg.atom, "|") {
				t.Text = strings.ReplaceAll(strings.Trim(arg.atom, "|"), "¦", "|")
				continue
			}
			t.Args = append(t.Args, addTerm(q, arg))
			if sort := q.Terms[len(q.Terms)-1].Sort; sort == unit.SortReal || t.Op == "ite" && t.Sort != unit.SortReal {
				t.Sort = sort
			}
		}
		switch {
		case among(t.Op, "not and or eq lt le prefix suffix contains every matches"):
			t.Sort = unit.SortBool
		case among(t.Op, "concat slice char lower upper reverse replace without digits"):
			t.Sort = unit.SortStr
		case among(t.Op, "div sqrt parsereal"):
			t.Sort = unit.SortReal
		case among(t.Op, "floor ceil trunc round"):
			t.Sort = unit.SortInt
		}
	}
	q.Terms = append(q.Terms, t)
	return len(q.Terms) - 1
}

// query reads current values as "x=1,s=ab", and literals of which the last is the goal.
func query(t testing.TB, current, literals string) Query {
	t.Helper()
	q := Query{Vars: map[int]Var{}}
	for number := range variableNames {
		sort := sortOfLetter[variableSorts[number]]
		q.Vars[number] = Var{Sort: sort, Current: map[unit.Sort]string{"int": "0", "real": "0", "bool": "false"}[sort]}
	}
	for pair := range strings.SplitSeq(current, ",") {
		if name, text, ok := strings.Cut(pair, "="); ok {
			number := strings.Index(variableNames, name)
			q.Vars[number] = Var{Sort: q.Vars[number].Sort, Current: text}
		}
	}
	parsed, err := parseReply(literals)
	if err != nil {
		t.Fatalf("%s: %v", literals, err)
	}
	for _, e := range parsed {
		q.Keep = append(q.Keep, Literal{addTerm(&q, e), true})
	}
	q.Keep, q.Goal = q.Keep[:len(q.Keep)-1], q.Keep[len(q.Keep)-1]
	return q
}

func started(t testing.TB) *Solver {
	t.Helper()
	s, err := Start("z3")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func solved(t testing.TB, s *Solver, q Query) Answer {
	t.Helper()
	a, err := s.Solve(t.Context(), q)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func satisfies(q Query, changes map[int]string) bool {
	return !slices.ContainsFunc(append([]Literal{q.Goal}, q.Keep...), func(l Literal) bool {
		return evaluate(q, changes, l.Term) != l.Want
	})
}

// spell gives an answer as "x=1,s=ab", "unsat", "proven" or "unknown".
func spell(a Answer) string {
	if a.Proven {
		return "proven"
	}
	if a.Status != Sat {
		return a.Status.String()
	}
	var pairs []string
	for number, name := range variableNames {
		if text, ok := a.Values[number]; ok {
			pairs = append(pairs, string(name)+"="+text)
		}
	}
	return strings.Join(pairs, ",")
}
