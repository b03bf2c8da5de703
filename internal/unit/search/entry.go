// Package search looks for inputs that take a target down each of its paths. It interleaves
// solving path conditions, following hints, and mutation guided by branch distance.
//
// Its budget is counted in work, not in time, so the same request always finds the same cases.
package search

import (
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/inputs"
)

// Goal is something that a test can show: a mark that it passes, or a class of outcome.
type Goal struct {
	Mark int
	// Alone asks for Mark without the other outcome of its site: a loop that makes no turn.
	Alone   bool
	Outcome string
}

// Entry is a case that has been run.
type Entry struct {
	Case *unit.Case
	Run  unit.Run
	inputs.Typing
	// Natural is true for a call that a person wrote, which is worth keeping as it is.
	Natural bool
	// Cost ranks entries: the cheapest one that meets a goal becomes its test.
	Cost float64

	aim *aim
}

// Added to an entry's cost.
const (
	costCrash     = 30.0  // a crash passes lines too, but shows little about them
	costWrongType = 100.0 // only for a branch that no input of the right type takes
	naturalShare  = 0.05  // of the cost of a call that a person wrote
	costStep      = 0.02  // a long run tends to have a long result
	// A person's call that costs more than this is only a start, to be shrunk like any other.
	largestNatural = 45
	leastCall      = 3
)

// NewEntry judges a run. It gives the case the pins that the run used.
func NewEntry(g *inputs.Generator, c *unit.Case, run unit.Run, natural bool) *Entry {
	c.World = run.World
	e := &Entry{Case: c, Run: run, Natural: natural, Typing: g.Typing(c), Cost: inputs.CaseCost(c)}
	if natural {
		if e.Fits, e.Natural = true, e.Cost <= largestNatural; e.Natural {
			e.Cost = min(e.Cost, leastCall+e.Cost*naturalShare)
		}
	}
	e.Cost += costStep * float64(min(run.Steps, 1000))
	// One type holds times with and without an offset, so that type does not make mixing them the code's fault.
	if run.Status == unit.Misused && e.Declared && !run.MixesZones {
		e.Run.Status = unit.Crashed
	}
	if e.Run.Status == unit.Crashed {
		// A crash on an infinity, or on what the search guessed that the outside world holds, says little.
		e.Cost, e.Fits = e.Cost+costCrash, e.Fits && !slices.ContainsFunc(c.World, isGuess) && !inputs.HasOddFloat(c)
	}
	if !e.Fits {
		e.Cost += costWrongType
	}
	return e
}

func isGuess(pin unit.Pin) bool {
	return pin.Kind != unit.PinClock && pin.Kind != unit.PinRandom && pin.Kind != unit.PinUUID && (pin.Value == nil || pin.Value.Kind != unit.None)
}

// Testable reports whether the entry may become a test.
func (e *Entry) Testable() bool {
	return e.Sound() || !e.Fits && (e.Run.Status == unit.Returned || e.Run.Status == unit.Raised) || e.Fits && e.Run.Status == unit.Crashed
}

// Sound reports whether the entry is a proper use of the target, which ends as the code intends.
func (e *Entry) Sound() bool {
	return e.Fits && (e.Run.Status == unit.Returned || e.Run.Status == unit.Raised)
}

// Passes reports whether the call under test passed a mark.
func (e *Entry) Passes(mark int) bool {
	_, found := slices.BinarySearch(e.Run.Hits, mark)
	return found
}

// Touches reports whether any call of the case passed a mark.
func (e *Entry) Touches(mark int) bool {
	_, found := slices.BinarySearch(e.Run.Around, mark)
	return found || e.Passes(mark)
}

// Outcome is the goal of ending as this entry does. Exceptions differ by where they come from.
func (e *Entry) Outcome() Goal {
	if n := len(e.Run.Stack); n > 0 {
		return Goal{Outcome: fmt.Sprintf("%s at %d", e.Run.Class, e.Run.Stack[n-1])}
	}
	return Goal{Outcome: e.Run.Class}
}

// Meets reports whether the entry shows a goal.
func (e *Entry) Meets(goal Goal) bool {
	if goal.Outcome != "" {
		return e.Outcome() == goal
	}
	return e.Passes(goal.Mark) && (!goal.Alone || !e.Passes(goal.Mark^1))
}

// Map is the marks of a module, indexed. It is read-only, and shared by all searches.
type Map struct {
	Marks   map[int]*unit.Mark
	ByScope map[int][]*unit.Mark
	// Targeted holds the scopes that have a search of their own.
	Targeted map[int]bool
}

// NewMap indexes a program's marks for the searches of some of its targets.
func NewMap(program *unit.Program, targets []*unit.Callable) *Map {
	m := &Map{Marks: map[int]*unit.Mark{}, ByScope: map[int][]*unit.Mark{}, Targeted: map[int]bool{}}
	for i := range program.Marks {
		mark := &program.Marks[i]
		m.Marks[mark.ID] = mark
		m.ByScope[mark.Scope] = append(m.ByScope[mark.Scope], mark)
	}
	for _, target := range targets {
		m.Targeted[target.Line] = true
	}
	return m
}

// IsStructure reports whether a mark is one that coverage tools count.
func IsStructure(mark *unit.Mark) bool {
	return mark.Kind != unit.MarkCondition && mark.Kind != unit.MarkBoundary
}
