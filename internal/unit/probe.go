package unit

import "context"

// MarkKind is what passing a mark means.
type MarkKind string

// The kinds of mark.
const (
	MarkLine      MarkKind = "line"      // a statement ran
	MarkBranch    MarkKind = "branch"    // a way out of an if, a loop or a case was taken
	MarkCondition MarkKind = "condition" // one operand of a test held, or failed
	MarkHandler   MarkKind = "handler"   // an exception was caught
	MarkBoundary  MarkKind = "boundary"  // the sides of an ordering were equal, or just apart
)

// The marks of one site in the code are its number, a multiple of four, plus one of these.
const (
	SiteFalse = iota
	SiteTrue
	SiteEqual
	SiteApart // one step from equal, on the side that gives the other answer
)

// SiteOf returns the site that a mark belongs to.
func SiteOf(mark int) int { return mark &^ 3 }

// Mark is a point in the module under test that a run can pass. Runs also report marks in
// the other modules of the package, which are not listed.
type Mark struct {
	ID   int      `json:"id"`
	Kind MarkKind `json:"kind"`
	Line int      `json:"line"`
	// Scope is the first line of the innermost named function around it, as in Callable.Line.
	Scope int `json:"scope"`
	// Text is the condition as source text, and Words the same for a test's name. Both are empty
	// for a mark that says nothing about the input.
	Text  string `json:"text,omitempty"`
	Words string `json:"words,omitempty"`
	// About, for a test of something against one constant or pattern, is that thing. Once one such
	// test has held, those that failed say nothing more.
	About string `json:"about,omitempty"`
	Holds bool   `json:"holds,omitempty"`
	// Under is the branch or handler mark that leads to it, or 0.
	Under int `json:"under,omitempty"`
	// Test is the site of the branch whose test a condition is part of, or 0.
	Test int `json:"test,omitempty"`
	// Loop is true for the marks of a loop's own head, and Repeats for those in its body.
	Loop    bool `json:"loop,omitempty"`
	Repeats bool `json:"repeats,omitempty"`
}

// Mutant is one small fault that a probe can switch on.
type Mutant struct {
	ID    int `json:"id"`
	Line  int `json:"line"`
	Scope int `json:"scope"`
	Mark  int `json:"mark"` // a run that does not pass this mark cannot notice it
	// Sharp, if set, is a boundary mark: where the run can report that at all, it must pass it too.
	Sharp  int    `json:"sharp"`
	Change string `json:"change"`
}

// Guard is what the syntax says must hold for a branch mark to be passed: the last of Terms, over
// variables that are free.
type Guard struct {
	Mark  int    `json:"mark"`
	Terms []Term `json:"terms"`
}

// Program is the module under test with its marks and mutants.
type Program struct {
	Module
	Marks   []Mark   `json:"marks"`
	Mutants []Mutant `json:"mutants"`
}

// Status is how a run ended.
type Status string

// The ways in which a run ends.
const (
	Returned Status = "returned"
	Raised   Status = "raised"   // the code raised an exception on purpose
	Crashed  Status = "crashed"  // an exception that the code did not ask for
	Misused  Status = "misused"  // the same, of a class that suggests an argument of the wrong type
	Hung     Status = "hung"     // it ran out of steps
	Killed   Status = "killed"   // it ran out of time or memory, or ended the process
	Blocked  Status = "blocked"  // it reached outside its confinement
	Unstable Status = "unstable" // it leaves state behind that no test can put back
	Invalid  Status = "invalid"  // its arguments could not be built, or its values grew too large
)

// The values of Run.Class that the engine knows.
const (
	ClassNumber, ClassZero = "number", "zero"
	ClassNothing           = "nothing" // a result of the kind None
	// Why a run hung, if not in a loop.
	ClassRecursion, ClassWait = "RecursionError", "Wait"
)

// Run is what a probe saw of one case.
type Run struct {
	Status Status `json:"status"`
	// Hits are the marks that the call under test passed, and Around those that only the calls
	// before and after it passed. Both are sorted.
	Hits   []int `json:"hits,omitempty"`
	Around []int `json:"around,omitempty"`
	// Class sorts the outcome coarsely: "true", "empty", "ValueError".
	Class string `json:"class,omitempty"`
	// Detail is the exception's text, or what was blocked.
	Detail string `json:"detail,omitempty"`
	// Stack is the lines of the module under test that an exception passed through, innermost last.
	Stack []int `json:"stack,omitempty"`
	// Partial holds the sites at which an ordering failed without its opposite holding: on a NaN, or on sets.
	Partial []int `json:"partial,omitempty"`
	// Distance says, for each wanted site that compares numbers, how near its sides came.
	Distance map[int]float64 `json:"distance,omitempty"`
	// World is the pins that the run used, with their values. Wishes are pins that it looked for.
	World  []Pin `json:"world,omitempty"`
	Wishes []Pin `json:"wishes,omitempty"`
	// Dirty is the module state that it changed, with the values to put back.
	Dirty []Pin `json:"dirty,omitempty"`
	// Reads are the files outside the scratch folder that it read.
	Reads []string `json:"reads,omitempty"`
	Steps int      `json:"steps,omitempty"`
	// MixesZones is true when it failed because a time without an offset met one with.
	MixesZones bool `json:"mixes_zones,omitempty"`
}

// Trace is the path of one run as constraints on its inputs.
type Trace struct {
	Terms []Term   `json:"terms"`
	Path  []Branch `json:"path"`
	Hints []Hint   `json:"hints"`
	// Exact is true when Path alone decides where the run went: nothing was left unmodelled.
	Exact bool `json:"exact"`
	// Unordered is true when the code walked a collection whose order differs between processes.
	Unordered bool `json:"unordered"`
}

// Branch is one constraint of a path.
type Branch struct {
	Site  int  `json:"site"`
	Term  int  `json:"term"`
	Taken bool `json:"taken"`
	// Loop marks a constraint that only fixes how often a loop ran.
	Loop bool `json:"loop,omitempty"`
}

// HintKind is a change of input that a comparison suggests.
type HintKind string

// The kinds of hint. They reach what terms do not: types, shapes and unmodelled code.
const (
	HintSwap    HintKind = "swap"    // put To in the input Var or, with no Var, wherever From occurs
	HintKey     HintKind = "key"     // add the key or item To to the collection Var, or remove it
	HintResize  HintKind = "resize"  // make Var, or whatever From came from, longer by Delta
	HintPattern HintKind = "pattern" // as HintSwap, with text that matches the RE2 expression Text
	HintClass   HintKind = "class"   // put an object of the class Text in Var
)

// Hint suggests how a run could pass Mark.
type Hint struct {
	Kind  HintKind `json:"kind"`
	Mark  int      `json:"mark"`
	Var   int      `json:"var,omitempty"`
	From  *Value   `json:"from,omitempty"`
	To    *Value   `json:"to,omitempty"`
	Text  string   `json:"text,omitempty"`
	Delta int      `json:"delta,omitempty"`
}

// Outcome is everything that a test could assert about one run.
type Outcome struct {
	Run
	Result  *Value  `json:"result,omitempty"`
	Consume Consume `json:"consume"`
	Awaited bool    `json:"awaited,omitempty"`
	// Same is set when the result is an input: its index in Call.Args, or -1 for the receiver.
	Same *int `json:"same,omitempty"`
	// Error is the exception, as an Instance of its nearest importable class, and Message its text.
	Error   *Value `json:"error,omitempty"`
	Message *Value `json:"message,omitempty"`
	// Effects are the arguments, parts of the receiver, output and files as the call left them.
	Effects   []Effect `json:"effects,omitempty"`
	After     []*Value `json:"after,omitempty"`
	Warns     []Ref    `json:"warns,omitempty"`
	RawOutput bool     `json:"raw_output,omitempty"`
	// Chance is true when the run drew on a source of randomness that no test can pin.
	Chance bool `json:"chance,omitempty"`
}

// Effect is one thing that a call may change.
type Effect struct {
	// Key names it across the cases of a target.
	Key     string   `json:"key"`
	Of      Subject  `json:"of"`
	Index   int      `json:"index,omitempty"`
	Name    string   `json:"name,omitempty"`
	Path    []Access `json:"path,omitempty"`
	Value   *Value   `json:"value"`
	Changed bool     `json:"changed,omitempty"`
}

// RunOptions adjust a batch of runs.
type RunOptions struct {
	Wanted []int // the sites to measure distances at
	Steps  int   // the limit of loop turns and calls; 0 for the usual one
}

// AnyOrder, among the watched keys of Session.Kill, says that the order of sequences is not asserted.
const AnyOrder = "any order"

// Trial asks which of some cases tell a mutant from the original.
type Trial struct {
	Mutant int   `json:"mutant"`
	Cases  []int `json:"cases"`
	First  bool  `json:"first,omitempty"` // stop at the first that does
}

// A Session runs cases in one fresh copy of the imported module. Its answers depend only on the
// requests made of it.
type Session interface {
	Run(ctx context.Context, cases []*Case, options RunOptions) ([]Run, error)
	// Trace runs cases whose values are numbered.
	Trace(ctx context.Context, cases []*Case) ([]Trace, error)
	// Observe runs cases in one of many variants of all that is not pinned.
	Observe(ctx context.Context, cases []*Case, variant int) ([]Outcome, error)
	// Kill returns, for each trial, the cases whose outcome the mutant changes. Of the effects,
	// only those that the original changes, or whose keys are watched, count.
	Kill(ctx context.Context, cases []*Case, trials []Trial, watched []string) ([][]int, error)
	Close() error
}
