// Package engine takes one module from its description to a verified suite: it schedules the
// searches, shares what they find, has tests chosen and verified, and accounts for what is left.
//
// Work goes in waves. Within a wave each target is independent, and between waves results are
// merged in source order, so the number of workers never changes the result.
package engine

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/choose"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/search"
	"github.com/testwright/testwright/internal/unit/solve"
)

// Subject is a module, loaded in its own language's run time.
type Subject interface {
	Program() *unit.Program
	// Session may wait until another one is closed.
	Session(ctx context.Context) (unit.Session, error)
	// Elsewhere observes cases in further processes, which differ in all that a process can: hash
	// seed, time zone, the time of the import. The outcomes are by process.
	Elsewhere(ctx context.Context, cases []*unit.Case, processes int) ([][]unit.Outcome, error)
	// Verify prints a suite and runs it under the real runner. It returns why each test that did
	// not pass failed.
	Verify(ctx context.Context, suite *unit.Suite) (map[*unit.Test]string, error)
	// Guards states the conditions of those branch marks for which it can.
	Guards(ctx context.Context, marks []int) ([]unit.Guard, error)
	// NameMutants says what each mutant changes.
	NameMutants(ctx context.Context, ids []int) ([]string, error)
}

// Effort is how much work each target gets.
type Effort struct {
	First, Second search.Budget // the second is for targets that the first leaves uncovered
	Zeal          choose.Zeal
}

func (e Effort) dividedBy(n int64) Effort {
	for _, work := range []*int64{&e.First.Work, &e.First.Patience, &e.Second.Work, &e.Second.Patience, &e.Zeal.Work} {
		*work /= n
	}
	return e
}

// Efforts are the levels that users can name.
var Efforts = map[string]Effort{
	"quick": {
		First: search.Budget{Work: 200_000, Patience: 60_000}, Second: search.Budget{Work: 150_000, Patience: 60_000},
		Zeal: choose.Zeal{Tries: 10, Work: 200_000},
	},
	"normal": {
		First: search.Budget{Work: 600_000, Patience: 150_000}, Second: search.Budget{Work: 2_000_000, Patience: 550_000},
		Zeal: choose.Zeal{Tries: 24, Rounds: 3, Work: 1_000_000},
	},
	"deep": {
		First: search.Budget{Work: 2_500_000, Patience: 800_000}, Second: search.Budget{Work: 12_000_000, Patience: 4_000_000},
		Zeal: choose.Zeal{Tries: 80, Rounds: 10, Work: 10_000_000},
	},
}

// Options say what to generate.
type Options struct {
	Targets []*unit.Callable
	// Whole is true when the targets are all that is public, so that the whole module is accounted for.
	Whole    bool
	Effort   Effort
	Seed     int64
	MaxTests int // for each target; 0 for no limit
	Deadline time.Time
	Workers  int
	Z3       string                             // "" to search without a solver
	Crashes  []*Crash                           // at most one for each target
	Progress func(done, total int, what string) // may be nil
}

// Crash is a logged exception to reproduce.
type Crash struct {
	Target  *unit.Callable
	Class   string // the exception's own name, without its module
	Message string
	Line    int // the innermost line of the module under test
	// Cases are the calls that the log shows, if it shows any.
	Cases []*unit.Case
}

func (o Options) crashOf(target *unit.Callable) *Crash {
	for _, crash := range o.Crashes {
		if crash.Target == target {
			return crash
		}
	}
	return nil
}

type target struct {
	*unit.Callable
	explorer *search.Explorer
	chooser  *choose.Chooser
	// The picks that became tests, and those tests.
	picks []*choose.Pick
	tests []*unit.Test
	// Why picks were dropped at the last moment.
	rejected []string
	findings []Finding
}

type engine struct {
	Options
	subject Subject
	catalog *inputs.Catalog
	marks   *search.Map
	targets []*target
	dead    map[int]bool // the marks that are proven unreachable
	solvers chan *solve.Solver
	cut     atomic.Bool
	steps   atomic.Int64
}

// The waves that every target goes through, for progress.
const stepsPerTarget = 3

// Generate makes the suite of a module.
func Generate(ctx context.Context, subject Subject, options Options) (*Result, error) {
	program := subject.Program()
	options.Effort = options.Effort.dividedBy(max(program.Dialect.Thrift, 1))
	e := &engine{
		Options: options, subject: subject, catalog: inputs.NewCatalog(&program.Module),
		marks: search.NewMap(program, options.Targets), dead: map[int]bool{}, solvers: make(chan *solve.Solver, options.Workers),
	}
	defer e.closeSolvers()
	for _, callable := range options.Targets {
		t := &target{Callable: callable, explorer: search.New(e.catalog, e.marks, callable, options.Seed)}
		if crash := options.crashOf(callable); crash != nil {
			t.explorer.Message = crash.Message
			t.explorer.Sought = func(run unit.Run) bool {
				isError := run.Status == unit.Raised || run.Status == unit.Crashed || run.Status == unit.Misused
				return isError && run.Class == crash.Class && len(run.Stack) > 0 && run.Stack[len(run.Stack)-1] == crash.Line
			}
		}
		e.targets = append(e.targets, t)
	}
	for _, phase := range []func(context.Context) error{e.explore, e.choose, e.settle} {
		if err := phase(ctx); err != nil {
			return nil, err
		}
	}
	return e.result(ctx)
}

// wave does work for some targets, each in a session of its own.
func (e *engine) wave(ctx context.Context, targets []*target, work func(context.Context, *target, unit.Session) error) error {
	// The largest go first, so that no worker is left alone with one at the end.
	targets = slices.Clone(targets)
	slices.SortStableFunc(targets, func(a, b *target) int { return len(e.marks.ByScope[b.Line]) - len(e.marks.ByScope[a.Line]) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.Workers)
	for _, t := range targets {
		group.Go(func() error {
			session, err := e.subject.Session(ctx)
			if err != nil {
				return err
			}
			err = work(ctx, t, session)
			if closing := session.Close(); err == nil {
				err = closing
			}
			if err != nil {
				return fmt.Errorf("%s: %w", t.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (e *engine) where(keep func(*target) bool) []*target {
	return slices.DeleteFunc(slices.Clone(e.targets), func(t *target) bool { return !keep(t) })
}

func (e *engine) step(done string, t *target) {
	if e.Progress != nil {
		e.Progress(int(e.steps.Add(1)), stepsPerTarget*len(e.targets), done+" "+t.Name)
	}
}

// isLate reports whether the wall clock has ended the search, and remembers that it did.
func (e *engine) isLate() bool {
	if time.Now().After(e.Deadline) {
		e.cut.Store(true)
	}
	return e.cut.Load()
}

// solver returns a solver with no history, or nil if there is no Z3.
func (e *engine) solver() (solver search.Solver, release func()) {
	if e.Z3 == "" {
		return nil, func() {}
	}
	lazy := &lazySolver{engine: e}
	return lazy, lazy.release
}

// lazySolver starts Z3 at a search's first query, as many searches have none.
type lazySolver struct {
	engine *engine
	solver *solve.Solver
}

func (l *lazySolver) Solve(ctx context.Context, query solve.Query) (answer solve.Answer, err error) {
	if l.solver == nil {
		select {
		case l.solver = <-l.engine.solvers:
			l.solver.Reset()
		default:
			if l.solver, err = solve.Start(l.engine.Z3); err != nil {
				return solve.Answer{}, err
			}
		}
	}
	return l.solver.Solve(ctx, query)
}

func (l *lazySolver) release() {
	if l.solver != nil {
		l.engine.solvers <- l.solver
	}
}

func (e *engine) closeSolvers() {
	close(e.solvers)
	for solver := range e.solvers {
		solver.Close()
	}
}
