package solve

import (
	"context"
	"errors"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/unit"
)

// Budgets. Limits are in Z3's resource units, and sizes in nodes of a script.
const (
	fullLimit      = 200_000
	cheapLimit     = 50_000
	nonlinearLimit = 30_000
	smallScript    = 250  // not worth a restricted attempt first
	easyWork       = 2000 // a query that took no more is worth asking again for a closer answer
	maxSpared      = 2
	maxScript      = 7000
)

// What things cost in Answer.Work.
const (
	workPerCheck  = 200
	workPerNode   = 5
	workPerReset  = 3000
	unitsPerWork  = 3
	stepsPerWork  = 8
	effortPerWork = 60
)

type result struct {
	status   Status
	env      []value
	proven   bool
	timedOut bool
}

// A search is the work on one problem.
type search struct {
	solver   *Solver
	ctx      context.Context
	p        *problem
	h        *hints
	formulas []*formula
	work     int64
	timedOut bool
	err      error
}

func (s *search) lower(m mode) (*formula, refusal) {
	f, why := newFormula(s.p, s.h, m)
	s.formulas = append(s.formulas, f)
	return f, why
}

func (s *search) solve() result {
	defer func() {
		for _, f := range s.formulas {
			s.work += int64(f.steps/stepsPerWork + f.effort/effortPerWork)
		}
	}()
	if !s.p.narrow() {
		return result{status: Unsat, proven: true}
	}
	if slices.ContainsFunc(s.p.inputs, func(in input) bool { return in.isText() && in.lo.cmp(small(in.longest())) > 0 }) {
		return result{status: Unsat}
	}
	s.h = gather(s.p)
	f, why := s.lower(mode{})
	if why == malformed {
		return result{}
	}
	if why != "" || f.dropped {
		return s.oversized(f, why == "")
	}
	if slices.Contains(f.exact, f.no) || s.p.contradicts() {
		return result{status: Unsat, proven: true}
	}
	if env := f.guess(); env != nil {
		return result{status: Sat, env: f.simplify(env)}
	}
	if s.h.cyclic {
		if env := f.sweep(); env != nil {
			return result{status: Sat, env: f.simplify(env)}
		}
	}
	whole := newScript(f, f.all(), anyText)
	if whole.size > smallScript {
		if r := s.restricted(f, mode{pinLengths: true, pinPositions: true}, mode{pinPositions: true}); r.status == Sat {
			return r
		}
	}
	if whole.nonlinear {
		if r := s.restricted(f, mode{pinFactors: true}); r.status == Sat {
			return r
		}
	}
	if env := f.sample(); env != nil {
		return result{status: Sat, env: f.simplify(env)}
	}
	r := result{}
	if !s.solver.hopeless[s.p.shape] {
		r = s.decide(f, whole, fullLimit)
	}
	if r.status != Unknown {
		return r
	}
	s.solver.hopeless[s.p.shape] = true
	if whole.size > maxScript {
		return s.restricted(f, mode{tight: true})
	}
	return s.restricted(f, mode{pinLengths: true})
}

// oversized handles a problem that does not fit the budget. If usable, f has its goal and some
// of its path.
func (s *search) oversized(f *formula, usable bool) result {
	r := s.restricted(nil, mode{pinLengths: true, pinPositions: true}, mode{tight: true})
	if r.status == Sat || !usable {
		return r
	}
	if env := f.guess(); env != nil {
		return result{status: Sat, env: f.simplify(env)}
	}
	return s.decide(f, newScript(f, f.all(), anyText), cheapLimit)
}

// restricted tries modes that can only say Sat. If there is a general formula, it has more
// freedom to simplify the answer.
func (s *search) restricted(general *formula, modes ...mode) result {
	for _, m := range modes {
		f, why := s.lower(m)
		if why != "" || f.dropped || !f.pinned && !m.tight {
			continue
		}
		if general == nil {
			if env := f.guess(); env != nil {
				return result{status: Sat, env: f.simplify(env)}
			}
		}
		if r := s.decide(f, newScript(f, f.all(), anyText), cheapLimit); r.status == Sat {
			if general != nil && general.holds(r.env) {
				r.env = general.simplify(r.env)
			}
			return r
		}
	}
	return result{}
}

// contradicts reports whether one term without reals is wanted both ways.
func (p *problem) contradicts() bool {
	real := make([]bool, len(p.terms))
	for i, t := range p.terms {
		real[i] = t.Sort == unit.SortReal || slices.ContainsFunc(t.Args, func(a int) bool { return real[a] })
	}
	return slices.ContainsFunc(p.literals[:p.goals], func(l Literal) bool {
		return !real[l.Term] && slices.Contains(p.literals, Literal{l.Term, !l.Want})
	})
}

func (f *formula) all() []*node { return slices.Concat(f.conditions, f.assumptions) }

// decide asks Z3 about a whole formula, and makes the most of its answer.
func (s *search) decide(f *formula, whole *script, limit int) result {
	status, env := s.ask(whole, limit)
	if status == Unsat {
		return result{status: Unsat, proven: s.proves(f)}
	}
	if status == Unknown {
		return result{}
	}
	if f.holds(env) {
		env = f.simplify(env)
	} else if env != nil && whole.reals && f.admits(env) {
		// An irrational root satisfies the formula, and no decimal does. The nearest may do in floats.
		return result{status: Sat, env: env}
	} else {
		if status, env = s.ask(newScript(f, f.all(), validText), limit); status != Sat || !f.holds(env) {
			if status == Unsat {
				return result{status: Unsat}
			}
			return result{}
		}
		env = f.simplify(env)
	}
	if whole.size <= smallScript && s.work < easyWork {
		env = s.spare(f, env)
	}
	if f.unreadable(env) {
		if status, plain := s.ask(newScript(f, f.all(), printableText), cheapLimit); status == Sat && f.holds(plain) {
			env = f.simplify(plain)
		}
	}
	return result{status: Sat, env: env}
}

// spare asks whether numbers that changed together can instead keep their current values.
// Restoring them one at a time cannot find that, as the others must make up for it.
func (s *search) spare(f *formula, env []value) []value {
	changed := func(i int) bool { return !f.p.inputs[i].isText() && !env[i].equal(f.p.inputs[i].current) }
	for i, asked := len(env)-1, 0; i >= 0 && asked < maxSpared; i-- {
		if !changed(i) {
			continue
		}
		conditions, others := f.all(), false
		why := attempt(func() {
			for j, in := range f.p.inputs {
				if j != i && changed(j) {
					others = true
				} else if in.sort == unit.SortInt || in.sort == unit.SortReal {
					conditions = append(conditions, f.eq(f.variable(j), f.num(in.current.n)))
				}
			}
		})
		if why != "" || !others || slices.Contains(conditions, f.no) {
			continue
		}
		asked++
		if status, closer := s.ask(newScript(f, conditions, validText), easyWork); status == Sat && f.holds(closer) {
			env = f.simplify(closer)
		}
	}
	return env
}

// proves reports whether an unsatisfiable formula stays so without its approximations.
func (s *search) proves(f *formula) bool {
	if f.dropped || !f.exactGoal || f.mode != (mode{}) {
		return false
	}
	if len(f.exact) == len(f.conditions) && len(f.assumptions) == 0 {
		return true
	}
	status, _ := s.ask(newScript(f, f.exact, anyText), cheapLimit)
	return status == Unsat
}

// unreadable reports whether a string has gained a character that nothing in the query names.
func (f *formula) unreadable(env []value) bool {
	for i, v := range env {
		for _, r := range v.text {
			if (r < ' ' || r > '~') && !slices.Contains(f.p.inputs[i].current.text, r) &&
				!f.h.names(r) && (r < ' ' || !slices.Contains(f.h.numbers, small(int(r)))) {
				return true
			}
		}
	}
	return false
}

// ask returns Z3's status for a script and, if it can be decoded, its model.
func (s *search) ask(sc *script, limit int) (Status, []value) {
	if slices.Contains(sc.f.conditions, sc.f.no) && sc.names[sc.f.no] != "" {
		return Unsat, nil
	}
	if sc.size > maxScript {
		return Unknown, nil
	}
	if !s.ready() {
		return Unknown, nil
	}
	if sc.nonlinear {
		limit = min(limit, nonlinearLimit)
	}
	for _, command := range s.solver.z3.commands(sc) {
		switch v := s.check(sc, command, limit); v.status {
		case Sat:
			env, _ := sc.decode(v.model)
			return Sat, env
		case Unsat:
			return Unsat, nil
		}
	}
	return Unknown, nil
}

// ready starts Z3 again if it was lost, unless this search is over.
func (s *search) ready() bool {
	if s.err == nil && s.solver.z3 == nil && !s.timedOut {
		s.err = s.solver.start(s.ctx)
	}
	return s.err == nil && !s.timedOut
}

func (s *search) check(sc *script, command string, limit int) verdict {
	if !s.ready() {
		return verdict{}
	}
	v, err := s.solver.z3.check(s.ctx, s.solver.patience, sc, command, limit)
	if err != nil {
		// A crash costs this answer alone.
		s.solver.stop()
		s.err, s.timedOut = s.ctx.Err(), errors.Is(err, errTimeout)
		v = verdict{spent: int64(limit)}
	}
	s.work += workPerCheck + workPerNode*int64(sc.size) + v.spent/unitsPerWork
	if v.status == Unknown {
		s.work += workPerReset
	}
	return v
}

// admits reports whether values lie in the inputs' domains.
func (f *formula) admits(env []value) bool {
	for i, v := range env {
		in, n := &f.p.inputs[i], v.n
		if in.isText() {
			n = small(len(v.text))
			f.effort += len(v.text) / 4
			for _, r := range v.text {
				if r > in.maxChar || r > unicode.MaxASCII && !utf8.ValidRune(r) {
					return false
				}
			}
		}
		if !in.admits(n) || len(v.text) > in.longest() {
			return false
		}
	}
	return env != nil
}

// holds reports whether values satisfy the formula.
func (f *formula) holds(env []value) (ok bool) {
	f.effort += 5 + len(env)
	if !f.admits(env) {
		return false
	}
	f.use(env)
	fails := func(n *node) bool { return !f.is(n) }
	attempt(func() { ok = !slices.ContainsFunc(f.conditions, fails) && !slices.ContainsFunc(f.assumptions, fails) })
	return ok
}
