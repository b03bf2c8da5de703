package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
	"github.com/testwright/testwright/internal/unit/solve"
)

// Solver answers path conditions.
type Solver interface {
	Solve(ctx context.Context, query solve.Query) (solve.Answer, error)
}

// Budget bounds one stretch of a search. Work is in units of roughly a microsecond.
type Budget struct {
	Work int64
	// Patience is the work after the last discovery at which to give up.
	Patience int64
	// Deadline is a backstop. A search that it ends is not reproducible.
	Deadline time.Time
}

// What each kind of step counts as.
const (
	workRun, workRunStep, workRunCost  = 80, 2, 3
	workTrace, workTerm, workTraceStep = 1200, 12, 25
	workKilled                         = 300_000
)

const (
	batchSize  = 48
	mostPaths  = 300
	mostKilled = 3
	// Even with every branch taken, some more inputs find other outcomes and feed the choice of tests.
	leastRuns = 90
)

// Work is what one run of an entry counts as.
func Work(e *Entry) int64 {
	return workRun + int64(e.Run.Steps*workRunStep+2*(len(e.Run.Hits)+len(e.Run.Around))) + int64(workRunCost*inputs.CaseCost(e.Case))
}

// Explorer is the search of one target. It keeps its state from one stretch to the next.
type Explorer struct {
	Target    *unit.Callable
	Generator *inputs.Generator
	// Sought, if set, is a run to look for until one is Found.
	Sought func(unit.Run) bool
	Found  *Entry
	// Message is the text that the sought exception had. A run with that text is better than any other.
	Message string

	// Best holds the cheapest testable entry for each goal that was met.
	Best map[Goal]*Entry
	// Failures holds the cheapest entry for each way in which a run could not become a test.
	Failures map[Failure]*Entry
	// Stopped says, for marks that only such runs passed, which failure it was.
	Stopped   map[int]Failure
	Dirty     []unit.Pin // the module state that calls change
	Unordered bool       // a result may depend on the order of a set
	Cut       bool       // the wall clock ended a stretch

	marks    *Map
	open     map[int]bool // the wanted marks that no testable entry passes yet
	entered  map[int]bool // by scope
	seen     map[int]bool // every mark passed by any run; negative for those passed around the call
	tried    map[uint64]bool
	parents  []*Entry // each was the first to show something
	paths    map[uint64]*path
	order    []*path
	nearest  map[int]approach
	concolic concolic

	work, lastNews int64
	runs, killed   int
}

// Failure is a way in which a run ends without a result to assert.
type Failure struct {
	Status unit.Status
	Detail string
}

// path holds a few entries that pass the same marks: the cheapest, and others for their values.
type path struct{ entries []*Entry }

type approach struct {
	distance float64
	entry    *Entry
}

// candidate is a case that waits to be run.
type candidate struct {
	c       *unit.Case
	natural bool
	trace   bool // even if it shows nothing new
	aim     *aim
}

// New prepares the search of a target.
func New(catalog *inputs.Catalog, marks *Map, target *unit.Callable, seed int64) *Explorer {
	x := &Explorer{
		Target: target, Generator: inputs.NewGenerator(catalog, target, seed), marks: marks,
		Best: map[Goal]*Entry{}, Failures: map[Failure]*Entry{}, Stopped: map[int]Failure{},
		open: map[int]bool{}, entered: map[int]bool{}, seen: map[int]bool{}, tried: map[uint64]bool{},
		paths: map[uint64]*path{}, nearest: map[int]approach{}, concolic: newConcolic(),
	}
	x.enter(target.Line)
	return x
}

// enter makes a function's marks wanted. A helper's become so when a run first reaches it.
func (x *Explorer) enter(scope int) {
	if x.entered[scope] || scope != x.Target.Line && x.marks.Targeted[scope] {
		return
	}
	x.entered[scope] = true
	for _, mark := range x.marks.ByScope[scope] {
		if mark.Kind != unit.MarkBoundary {
			x.open[mark.ID] = true
		}
	}
}

// Settle stops wanting the marks for which isSettled is true.
func (x *Explorer) Settle(isSettled func(mark int) bool) {
	maps.DeleteFunc(x.open, func(id int, _ bool) bool { return isSettled(id) })
}

// Done reports whether more searching could not add to the coverage.
func (x *Explorer) Done() bool {
	if x.Sought != nil && x.Found == nil {
		return x.killed >= mostKilled
	}
	return len(x.open) == 0 && len(x.Best) > 0 || x.Exhausted() || x.killed >= mostKilled
}

// Explore searches until the target is covered or the budget is spent. given are run first.
// solver may be nil.
func (x *Explorer) Explore(ctx context.Context, session unit.Session, solver Solver, budget Budget, given []*unit.Case) error {
	var batch []candidate
	for _, c := range slices.Concat(given, x.Generator.Examples()) {
		batch = append(batch, candidate{c: c, natural: true})
	}
	for i, c := range x.Generator.Seeds() {
		batch = append(batch, candidate{c: c, trace: i == 0})
	}
	limit := x.work + budget.Work
	for x.lastNews = x.work; ; {
		if err := x.run(ctx, session, batch); err != nil {
			return err
		}
		// When nothing at all is accepted, the types that were inferred must be wrong.
		if g := x.Generator; len(x.Best) == 0 && !g.Loose && x.runs >= batchSize {
			g.Loose = true
			for _, c := range g.LooseSeeds() {
				x.concolic.wished = append(x.concolic.wished, candidate{c: c})
			}
		}
		if x.work > limit || x.work-x.lastNews > budget.Patience || x.killed >= mostKilled {
			return nil
		}
		if x.Cut = x.Cut || time.Now().After(budget.Deadline); x.Cut {
			return nil
		}
		before := x.work
		var err error
		if batch, err = x.reason(ctx, session, solver); err != nil {
			return err
		}
		if x.Done() && x.runs >= leastRuns && len(batch) == 0 && !x.concolic.busy() {
			return nil
		}
		// While there are goals, chance gets about as much work as reasoning.
		count := 0
		if !x.Done() || x.runs < leastRuns {
			count = min(max(int((x.work-before)/(2*workRun)), batchSize), 4*batchSize)
			if len(batch) > 0 && x.work-x.lastNews < budget.Patience/8 {
				count = batchSize / 4
			}
		}
		x.runs += count
		for _, c := range x.mutations(count) {
			batch = append(batch, candidate{c: c})
		}
		x.work += workRun + int64(count)*workRun/8
	}
}

func (x *Explorer) mutations(count int) []*unit.Case {
	g := x.Generator
	var frontier, near []*Entry
	for _, id := range x.openMarks() {
		mark := x.marks.Marks[id]
		for _, neighbour := range []int{id ^ 1, mark.Under} {
			if e := x.Best[Goal{Mark: neighbour}]; e != nil && mark.Kind != unit.MarkLine {
				frontier = append(frontier, e)
				break
			}
		}
		if a, ok := x.nearest[unit.SiteOf(id)]; ok {
			near = append(near, a.entry)
		}
	}
	cases := make([]*unit.Case, 0, count)
	for range count {
		var from []*Entry
		switch roll := g.Intn(10); {
		case roll < 1 || len(x.parents) == 0:
			cases = append(cases, g.Random())
			continue
		case roll < 4:
			from = frontier
		case roll < 6:
			from = near
		case roll < 8 && len(x.order) > 0:
			from = x.order[g.Intn(len(x.order))].entries
		}
		if len(from) == 0 {
			from = x.parents
		}
		cases = append(cases, g.Mutate(from[g.Intn(len(from))].Case, x.parents[g.Intn(len(x.parents))].Case))
	}
	return cases
}

func (x *Explorer) openMarks() []int {
	ids := make([]int, 0, len(x.open))
	for id := range x.open {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids
}

func (x *Explorer) run(ctx context.Context, session unit.Session, batch []candidate) error {
	batch = slices.DeleteFunc(batch, func(c candidate) bool {
		hash := inputs.Hash(c.c)
		repeats := x.tried[hash]
		x.tried[hash] = true
		return repeats && !c.trace
	})
	if len(batch) == 0 {
		return nil
	}
	cases := make([]*unit.Case, len(batch))
	for i, c := range batch {
		cases[i] = c.c
	}
	var options unit.RunOptions
	for _, id := range x.openMarks() {
		if x.marks.Marks[id].Kind == unit.MarkCondition {
			options.Wanted = append(options.Wanted, unit.SiteOf(id))
		}
	}
	runs, err := session.Run(ctx, cases, options)
	if err != nil {
		return err
	}
	for i, run := range runs {
		e := NewEntry(x.Generator, cases[i], run, batch[i].natural)
		e.aim = batch[i].aim
		x.work += Work(e)
		if run.MixesZones && !x.Generator.Aware {
			x.Generator.Aware = true
			x.concolic.wished = append(x.concolic.wished, candidate{c: x.Generator.WithZones(e.Case), trace: true})
		}
		isNew := x.Record(e)
		if isNew {
			x.lastNews = x.work
			x.parents = append(x.parents, e)
		}
		if (isNew || batch[i].trace) && run.Status != unit.Killed {
			x.concolic.enqueue(e, isNew)
		}
		if isNew || len(x.parents) < 20 {
			x.concolic.wish(e)
		}
	}
	return nil
}

// Record takes in a run, and reports whether it showed anything new.
func (x *Explorer) Record(e *Entry) bool {
	isNew := false
	note := func(id int) {
		if !x.seen[id] {
			x.seen[id], isNew = true, true
		}
	}
	for _, id := range e.Run.Hits {
		note(id)
		if mark := x.marks.Marks[id]; mark != nil {
			x.enter(mark.Scope)
		}
	}
	for _, id := range e.Run.Around {
		note(-id)
	}
	for site, distance := range e.Run.Distance {
		if known, ok := x.nearest[site]; !ok || distance < known.distance || distance == known.distance && e.Cost < known.entry.Cost {
			x.nearest[site] = approach{distance, e}
		}
	}
	for _, pin := range e.Run.Dirty {
		if !slices.ContainsFunc(x.Dirty, func(known unit.Pin) bool { return *known.At == *pin.At }) {
			x.Dirty = append(x.Dirty, pin)
		}
	}
	if x.Sought != nil && x.Sought(e.Run) && (x.Found == nil || x.likeness(e) > x.likeness(x.Found) ||
		x.likeness(e) == x.likeness(x.Found) && !x.Found.Natural && e.Cost < x.Found.Cost) {
		x.Found = e
	}
	if !e.Testable() {
		return x.recordFailure(e) || isNew
	}
	for _, id := range e.Run.Hits {
		if mark := x.marks.Marks[id]; mark != nil && (e.Fits || IsStructure(mark)) {
			isNew = x.offer(Goal{Mark: id}, e) || isNew
		}
		if mark := x.marks.Marks[id]; mark != nil && e.Sound() && mark.Scope == x.Target.Line && skipsLoop(mark, e) {
			isNew = x.offer(Goal{Mark: id, Alone: true}, e) || isNew
		}
		delete(x.open, id)
	}
	if e.Fits {
		isNew = x.offer(e.Outcome(), e) || isNew
	}
	if e.Sound() {
		x.recordPath(e)
	}
	return isNew
}

// likeness is how many words an exception's text shares with the sought one's, less the others.
func (x *Explorer) likeness(e *Entry) (score int) {
	sought := strings.Fields(x.Message)
	for _, word := range strings.Fields(e.Run.Detail) {
		if score--; slices.Contains(sought, word) {
			score += 2
		}
	}
	return score
}

// IsAsSought reports whether e is as good a reproduction as the one that was found.
func (x *Explorer) IsAsSought(e *Entry) bool {
	return x.Sought(e.Run) && x.likeness(e) >= x.likeness(x.Found)
}

// skipsLoop reports whether a run met an outermost loop and made no turn of it.
func skipsLoop(mark *unit.Mark, e *Entry) bool {
	return mark.Kind == unit.MarkBranch && mark.Loop && !mark.Repeats && mark.ID&1 == unit.SiteFalse && !e.Passes(mark.ID^1)
}

func (x *Explorer) offer(goal Goal, e *Entry) (isFirst bool) {
	known := x.Best[goal]
	if known == nil || e.Cost < known.Cost {
		x.Best[goal] = e
	}
	return known == nil || e.Sound() && !known.Sound()
}

func (x *Explorer) recordFailure(e *Entry) (isFirst bool) {
	failure := Failure{Status: e.Run.Status}
	// What went wrong before the call is for the search of that other call to report.
	if len(e.Run.Hits) == 0 && len(e.Run.Around) > 0 && e.Run.Status != unit.Killed && e.Run.Status != unit.Misused {
		failure.Status, e.Run.Status = unit.Invalid, unit.Invalid
	}
	switch e.Run.Status {
	case unit.Killed:
		x.killed++
		x.work += workKilled
		x.Generator.Tame = true
	case unit.Hung:
		failure.Detail = e.Run.Class
	case unit.Blocked, unit.Unstable:
		failure.Detail = firstWords(e.Run.Detail)
	}
	known := x.Failures[failure]
	if known == nil || e.Cost < known.Cost {
		x.Failures[failure] = e
	}
	if e.Fits && e.Run.Status != unit.Misused {
		for _, id := range e.Run.Hits {
			if _, ok := x.Stopped[id]; !ok {
				x.Stopped[id] = failure
			}
		}
	}
	return known == nil
}

// firstWords keeps the verb of a reason, so that one cause with many addresses is one failure.
func firstWords(reason string) string {
	for i, r := range reason {
		if r == ' ' && i > 2 {
			return reason[:i]
		}
	}
	return reason
}

func (x *Explorer) recordPath(e *Entry) {
	hash := inputs.Hash([][]int{e.Run.Hits, e.Run.Around})
	p := x.paths[hash]
	switch {
	case p == nil && len(x.order) < mostPaths:
		p = &path{[]*Entry{e}}
		x.paths[hash], x.order = p, append(x.order, p)
	case p == nil:
	case e.Cost < p.entries[0].Cost && len(p.entries) > 1:
		p.entries[0] = e
	case len(p.entries) < 4 || e.Natural && len(p.entries) < 12:
		p.entries = append(p.entries, e)
	case x.Generator.Intn(8) == 0:
		if at := 1 + x.Generator.Intn(len(p.entries)-1); !p.entries[at].Natural {
			p.entries[at] = e
		}
	}
}

// Sound returns a varied stock of the sound entries, the cheapest first.
func (x *Explorer) Sound() []*Entry {
	var entries []*Entry
	listed := map[*Entry]bool{}
	add := func(more ...*Entry) {
		for _, e := range more {
			if e.Sound() && !listed[e] {
				entries, listed[e] = append(entries, e), true
			}
		}
	}
	for _, goal := range x.Goals() {
		add(x.Best[goal])
	}
	for _, p := range x.order {
		add(p.entries...)
	}
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(a.Cost, b.Cost) })
	return entries
}

// Goals returns the goals that were met, in a fixed order.
func (x *Explorer) Goals() []Goal {
	goals := make([]Goal, 0, len(x.Best))
	for goal := range x.Best {
		goals = append(goals, goal)
	}
	slices.SortFunc(goals, func(a, b Goal) int {
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), cmp.Compare(a.Mark, b.Mark), cmp.Compare(fmt.Sprint(a.Alone), fmt.Sprint(b.Alone)))
	})
	return goals
}

// Reached reports whether a testable entry passes a mark.
func (x *Explorer) Reached(mark int) bool { return x.Best[Goal{Mark: mark}] != nil }

// FailedEntries returns the entries of Failures, in a fixed order.
func (x *Explorer) FailedEntries() []*Entry {
	failures := slices.SortedFunc(maps.Keys(x.Failures), func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Status, b.Status), cmp.Compare(a.Detail, b.Detail))
	})
	entries := make([]*Entry, len(failures))
	for i, failure := range failures {
		entries[i] = x.Failures[failure]
	}
	return entries
}

// Rest frees what only exploring needs.
func (x *Explorer) Rest() {
	x.concolic.forget()
	if x.Done() {
		x.tried, x.parents, x.nearest = map[uint64]bool{}, nil, map[int]approach{}
	}
}
