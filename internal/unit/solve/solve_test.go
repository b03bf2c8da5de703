package solve

import (
	"context"
	"errors"
	"maps"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/unit"
)

// needsZ3 is a query that no guess solves.
func needsZ3(t *testing.T) Query { return query(t, "", "(eq (add x y) 0) (eq (sub x y) 246)") }

func expectWorking(t *testing.T, s *Solver) {
	t.Helper()
	s.Reset()
	if got := spell(solved(t, s, needsZ3(t))); got != "x=123,y=-123" {
		t.Errorf("the next answer is %q", got)
	}
}

func TestAnswersAfterResetIgnoreHistory(t *testing.T) {
	answers := func(s *Solver, cases []solveCase) (all []Answer) {
		for _, c := range cases {
			all = append(all, solved(t, s, query(t, c.current, c.literals)))
		}
		return all
	}
	used, backwards := started(t), slices.Clone(solveCases)
	slices.Reverse(backwards)
	answers(used, backwards)
	used.Reset()
	want := answers(started(t), solveCases)
	for i, got := range answers(used, solveCases) {
		if !reflect.DeepEqual(got, want[i]) {
			t.Errorf("%s: got %v after Reset, and %v from a new solver", solveCases[i].name, got, want[i])
		}
	}
}

func TestCacheIgnoresNumberingAndUnrelatedLiterals(t *testing.T) {
	s := started(t)
	solved(t, s, needsZ3(t))
	a := solved(t, s, query(t, "s=q", `(prefix s "q") (eq (add z x) 0) (eq (sub z x) 246)`))
	if got := spell(a); got != "x=-123,z=123" || a.Work >= workPerCheck {
		t.Errorf("got %q for %d work", got, a.Work)
	}
}

func TestDomains(t *testing.T) {
	s := started(t)
	month := Var{Sort: unit.SortInt, Current: "5", Min: big.NewInt(1), Max: big.NewInt(12)}
	for literals, want := range map[string]string{
		"(lt 12 x)":                            "proven",
		"(eq (mul x 3) 39)":                    "proven",
		"(eq (mod x 5) 4) (lt 6 x)":            "x=9",
		"(eq (len s) 1) (lt 255 (code s 0))":   "proven",
		"(eq (len s) 1) (lt 254 (code s 0))":   "s=ÿ",
		`(eq (len s) 1) (contains s "\u0100")`: "proven",
	} {
		q := query(t, "", strings.ReplaceAll(literals, `\u0100`, "\u0100"))
		q.Vars[0], q.Vars[5] = month, Var{Sort: unit.SortStr, Current: "a", MaxChar: 255}
		if got := spell(solved(t, s, q)); got != want {
			t.Errorf("%s: got %q, want %q", literals, got, want)
		}
	}
}

func TestBrokenReferencesAreErrors(t *testing.T) {
	s := started(t)
	for want, damage := range map[string]func(*Query){
		"no variable 0":  func(q *Query) { delete(q.Vars, 0) },
		"term 99":        func(q *Query) { q.Goal.Term = 99 },
		"term -1":        func(q *Query) { q.Keep[0].Term = -1 },
		"term 2 is used": func(q *Query) { q.Terms[2].Args[0] = 2 },
		"not a number":   func(q *Query) { q.Terms[0].Text = "x" },
	} {
		q := needsZ3(t)
		damage(&q)
		if _, err := s.Solve(t.Context(), q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDamagedTermsNeverPanic(t *testing.T) {
	s, rng := started(t), rand.New(rand.NewPCG(3, 3))
	ops := append(slices.Sorted(maps.Keys(arity)), "and", "concat", "add", "")
	texts := []string{"", "-1", "99999999999999999999", "1e999999999", "1/0", "(", "[^\\x00-\\x{10FFFF}]", "\xff", "0.5", "4000"}
	for range 1500 {
		values := randomValues(rng)
		q := query(t, values, randomFact(t, rng, randomValues(rng)))
		switch term := &q.Terms[rng.IntN(len(q.Terms))]; rng.IntN(4) {
		case 0:
			term.Op = ops[rng.IntN(len(ops))]
		case 1:
			term.Sort = []unit.Sort{"bool", "int", "real", "str", "list"}[rng.IntN(5)]
		case 2:
			term.Text = texts[rng.IntN(len(texts))]
		default:
			term.Args = append(term.Args[:rng.IntN(len(term.Args)+1)], rng.IntN(len(q.Terms)))
		}
		if a, err := s.Solve(t.Context(), q); a.TimedOut || err != nil && a.Status != Unknown {
			t.Errorf("%+v: %+v, %v", q, a, err)
		}
	}
	expectWorking(t, s)
}

// deafen swaps Z3's output for a pipe that stays silent, as if it were stuck.
func deafen(t *testing.T, s *Solver) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	out := s.z3.out
	t.Cleanup(func() { _, _ = w.Close(), out.Close() })
	s.z3.out = r
	s.z3.lines.Reset(r)
}

func TestBackstopReplacesZ3(t *testing.T) {
	s := started(t)
	deafen(t, s)
	s.patience = 10 * time.Millisecond
	if a := solved(t, s, needsZ3(t)); a.Status != Unknown || !a.TimedOut {
		t.Errorf("got %+v", a)
	}
	s.patience = defaultPatience
	expectWorking(t, s)
}

func TestContextStopsZ3(t *testing.T) {
	s := started(t)
	deafen(t, s)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := s.Solve(ctx, needsZ3(t)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
	expectWorking(t, s)
}

func TestCrashIsSurvived(t *testing.T) {
	s := started(t)
	s.z3.kill()
	if a := solved(t, s, needsZ3(t)); a.Status == Unsat || a.TimedOut {
		t.Errorf("got %+v", a)
	}
	expectWorking(t, s)
}

func TestStartAndCloseErrors(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "z3")
	if _, err := Start(missing); err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("got %v", err)
	}
	s := started(t)
	s.Close()
	if _, err := s.Solve(t.Context(), needsZ3(t)); err == nil {
		t.Error("a closed solver answered")
	}
}
