// Package solve finds inputs that satisfy a path condition, with Z3 as a child process.
// It knows no programming language.
//
// A query is cut down to the literals that bear on its goal (problem.go) and lowered to a graph of
// operations on numbers and booleans (lower.go), in which a string is a length and a list of code
// points (text.go). Obvious candidates are tried on that graph first (guess.go), then Z3 is asked
// (strategy.go), and its model is moved back towards the current input (simplify.go).
// Every budget counts work, so that answers do not depend on the machine's load.
package solve

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/unit"
)

// Literal asks for a boolean term to have a value.
type Literal struct {
	Term int
	Want bool
}

// Var describes an input.
type Var struct {
	Sort     unit.Sort
	Current  string   // spelled as a const term
	Min, Max *big.Int // the true domain of an integer, if it has one
	MaxChar  rune     // 0 means U+10FFFF; 255 for bytes
}

// Query asks for inputs that keep to a path and then meet a goal.
type Query struct {
	Terms []unit.Term
	Vars  map[int]Var // by var number
	Keep  []Literal   // the path so far, which the current values satisfy
	Goal  Literal
}

// Status is the outcome of a query.
type Status int

// The outcomes.
const (
	Unknown Status = iota
	Sat
	Unsat
)

// String returns the status as SMT-LIB spells it.
func (s Status) String() string {
	switch s {
	case Sat:
		return "sat"
	case Unsat:
		return "unsat"
	}
	return "unknown"
}

// Answer is the result of a query.
type Answer struct {
	Status   Status
	Values   map[int]string // the vars that changed; reals are decimals without an exponent
	Proven   bool           // the Unsat holds for the real program, not only within our bounds
	Work     int64          // deterministic cost, in units of very roughly a microsecond
	TimedOut bool           // the wall clock stopped Z3, so another run may answer differently
}

const (
	defaultPatience = 30 * time.Second
	maxCached       = 20_000
)

// Solver answers queries. One goroutine may use it at a time.
type Solver struct {
	path     string
	patience time.Duration
	z3       *process // nil after a failure, until it is next needed
	closed   bool
	answers  map[digest]result
	hopeless map[digest]bool // shapes on which Z3 has already spent a whole budget
}

// Start runs the Z3 executable at z3Path, which may be 4.8.12 or later. Z3 ends with this process.
func Start(z3Path string) (*Solver, error) {
	s := &Solver{path: z3Path, patience: defaultPatience, answers: map[digest]result{}, hopeless: map[digest]bool{}}
	if err := s.start(context.Background()); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Solver) start(ctx context.Context) error {
	p, err := launch(s.path)
	if err == nil {
		if err = p.greet(ctx); err != nil {
			p.kill()
		}
	}
	if ctx.Err() != nil && err != nil {
		return ctx.Err()
	}
	if err != nil {
		return diag.New("cannot run %s as Z3: %v", s.path, err).Hint("give the path of a z3 executable, version 4.8.12 or later")
	}
	s.z3 = p
	return nil
}

func (s *Solver) stop() {
	if s.z3 != nil {
		s.z3.kill()
		s.z3 = nil
	}
}

// Reset forgets all history and the cache. Later answers depend only on the queries since.
func (s *Solver) Reset() {
	clear(s.answers)
	clear(s.hopeless)
	if s.z3 != nil && s.z3.forget() != nil {
		s.stop()
	}
}

// Close ends Z3. It may be called more than once.
func (s *Solver) Close() {
	s.closed = true
	s.stop()
}

// Solve answers a query. An error means that the query refers to a term or variable that it does
// not have, that ctx ended, or that Z3 cannot be started. The Solver stays usable after one.
func (s *Solver) Solve(ctx context.Context, q Query) (Answer, error) {
	if s.closed {
		return Answer{}, errors.New("solve: the solver is closed")
	}
	if err := ctx.Err(); err != nil {
		return Answer{}, err
	}
	p, err := newProblem(q)
	if err != nil {
		return Answer{}, err
	}
	run := &search{solver: s, ctx: ctx, p: p, work: int64(5 + len(p.terms) + len(q.Keep)/8)}
	r, ok := s.answers[p.shape]
	if !ok {
		r, ok = s.answers[p.sized]
	}
	if !ok {
		r, ok = s.answers[p.key]
	}
	if !ok {
		if attempt(func() { r = run.solve() }) != "" {
			r = result{}
		}
		if run.err != nil {
			return Answer{}, fmt.Errorf("solving a path condition: %w", run.err)
		}
		r.timedOut = run.timedOut
		if len(s.answers) >= maxCached {
			clear(s.answers)
		}
		switch {
		case r.proven:
			s.answers[p.shape] = r // a proof holds whatever the current values are
		case r.status == Unsat:
			s.answers[p.sized] = r
		default:
			s.answers[p.key] = r
		}
	}
	return Answer{Status: r.status, Values: p.changes(r.env), Proven: r.proven, Work: run.work, TimedOut: r.timedOut}, nil
}

func (p *problem) changes(env []value) map[int]string {
	if env == nil {
		return nil
	}
	values := map[int]string{}
	for i, in := range p.inputs {
		switch v := env[i]; {
		case !in.unread && v.equal(in.current):
		case in.isText():
			values[in.number] = string(v.text)
		case in.sort == unit.SortBool:
			values[in.number] = strconv.FormatBool(v.n.i != 0)
		default:
			values[in.number] = v.n.decimal()
		}
	}
	return values
}

func (v value) equal(other value) bool {
	return v.n.cmp(other.n) == 0 && slices.Equal(v.text, other.text)
}
