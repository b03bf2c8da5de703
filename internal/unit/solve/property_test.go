package solve

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

// A grammar of random terms. I, R, S and B stand for a term of that sort, and C for a class.
var grammar = map[string]struct{ leaves, inner []string }{
	"I": {strings.Fields("x x y y 0 1 2 3 -1 -2 7 12"), strings.Split("(add I I),(sub I I),(mul I I),(mul I 5),(neg I),(abs I),"+
		"(floordiv I I),(mod I I),(floordiv I -3),(mod I -3),(mod I 4),(truncdiv I I),(rem I I),(pow I 2),(pow 2 I),"+
		"(floor R),(ceil R),(trunc R),(round R),(bitand I I),(bitor I I),(bitxor I I),(shl I I),(shr I I),(ite B I I),"+
		"(len S),(code S I),(find S S I),(rfind S S),(count S S),(leading C S),(trailing C S),(parseint |10| S),(parseint |16| S)", ",")},
	"R": {strings.Fields("u u 0.5 -1.25 3.0"), strings.Split("(add R I),(mul R 2.5),(div I 4),(div R R),(mod R 1.5),(floordiv R -0.5),(parsereal S)", ",")},
	"S": {strings.Fields(`s s s t t "" "a" "ab" "-" "1" "é"`), strings.Split(`(concat S S),(slice S I I),(slice S I I),(lower S),(upper S),`+
		`(reverse S),(replace S "a" "bb"),(replace S "aa" ""),(replace S "-" "1"),(without C S),(digits I),(char (add I 97)),(ite B S S)`, ",")},
	"B": {[]string{"b", "(lt x y)"}, strings.Split(`(eq I I),(lt I I),(le I I),(lt R R),(eq S S),(lt S S),(le S S),(eq B B),(not B),(and B B),(or B B),`+
		`(prefix S S),(suffix S S),(contains S S),(every C S),(matches |^a*-?\d+$| S),(matches |(?i)\bab?\B| S),(matches |(?m)^(a¦1.)*$| S)`, ",")},
	"C": {[]string{"|[0-9]|", `|[^ \-]|`, `|\pL|`, "|[a]|", "|[Aa]|"}, nil},
}

var placeholder = regexp.MustCompile(` [IRSBC]\b`)

func randomTerm(rng *rand.Rand, sort string, depth int) string {
	g := grammar[sort]
	if depth == 0 || g.inner == nil {
		return g.leaves[rng.IntN(len(g.leaves))]
	}
	return placeholder.ReplaceAllStringFunc(g.inner[rng.IntN(len(g.inner))], func(m string) string {
		return " " + randomTerm(rng, m[1:], rng.IntN(depth))
	})
}

func randomValues(rng *rand.Rand) string {
	text := func() (s string) {
		alphabet := []rune([]string{"aab1-A é\n", "0129", "1.5-"}[rng.IntN(3)])
		for range rng.IntN(5) {
			s += string(alphabet[rng.IntN(len(alphabet))])
		}
		return s
	}
	return fmt.Sprintf("x=%d,y=%d,u=%g,s=%s,t=%s,b=%v", rng.IntN(13)-4, rng.IntN(60)-20, float64(rng.IntN(40)-20)/4, text(), text(), rng.IntN(2) == 0)
}

// randomFact returns a literal that is true of the values: that a random term has its value.
func randomFact(t *testing.T, rng *rand.Rand, values string) string {
	for {
		term := randomTerm(rng, string("ISB"[rng.IntN(3)]), 3)
		q := query(t, values, term)
		switch v := evaluate(q, nil, q.Goal.Term).(type) {
		case *big.Rat:
			return "(eq " + term + " " + v.RatString() + ")"
		case string:
			if !strings.ContainsAny(v, `"'`) {
				return "(eq " + term + ` "` + v + `")`
			}
		case bool:
			if v {
				return term
			}
			return "(not " + term + ")"
		}
	}
}

func TestLoweringAgreesWithDirectEvaluation(t *testing.T) {
	rng, checked := rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 4000
	for range rounds {
		values := randomValues(rng)
		fact := randomFact(t, rng, values)
		p, err := newProblem(query(t, values, fact))
		if err != nil || !p.narrow() {
			t.Fatalf("%q with %q: refused (%v)", fact, values, err)
		}
		f, why := newFormula(p, gather(p), mode{pinLengths: rng.IntN(4) == 0, pinPositions: rng.IntN(4) == 0, pinFactors: rng.IntN(4) == 0})
		if why == malformed {
			t.Fatalf("%q with %q: %s", fact, values, why)
		}
		if why != "" || !f.is(f.and(f.assumptions...)) {
			continue
		}
		if checked++; !f.holds(p.start()) {
			t.Errorf("%q does not hold with %q", fact, values)
		}
	}
	if checked < rounds*95/100 {
		t.Errorf("only %d of %d facts could be lowered", checked, rounds)
	}
}

// Each query has a hidden solution, so it may never be proven unsatisfiable, and is nearly always solved.
func TestAnswersSatisfyRandomQueries(t *testing.T) {
	s, rng, good := started(t), rand.New(rand.NewPCG(2, 2)), 0
	const rounds = 600
	for range rounds {
		hidden, current := randomValues(rng), randomValues(rng)
		literals := "(and " + randomFact(t, rng, hidden) + " " + randomFact(t, rng, hidden) + ")"
		q := query(t, current, literals)
		switch a := solved(t, s, q); {
		case a.Proven || a.TimedOut:
			t.Errorf("%q from %q: %+v, though %q solves it", literals, current, a, hidden)
		case a.Status != Sat:
			t.Logf("%q from %q: %v, though %q solves it", literals, current, a.Status, hidden)
		case evaluate(q, a.Values, q.Goal.Term) == false:
			t.Errorf("%q from %q: %q is no solution", literals, current, spell(a))
		default:
			good++ // or it breaks a precondition, which a probe would have put on the path
		}
	}
	if good < rounds*95/100 {
		t.Errorf("solved only %d of %d", good, rounds)
	}
}
