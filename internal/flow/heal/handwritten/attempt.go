package handwritten

import (
	"slices"

	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// A repair puts other calls in the place of some of a locator's.
type repair struct {
	// key tells the call that it is for, and length is how many links it replaces from there.
	key    string
	length int
	// steps are new calls, or else one step whose Link stands for the first of the old ones.
	steps []runners.Step
	// Without a rewrite it is only a suggestion, for the reason in unwritable.
	rewrite    *source.Rewrite
	unwritable string
	// hasty says that the old locator was not given all of its time.
	hasty  bool
	report heal.Heal
}

func editsOf(repairs []*repair) (edits []source.Edit) {
	for _, r := range repairs {
		if r.rewrite != nil {
			edits = append(edits, r.rewrite.Edits...)
		}
	}
	return edits
}

// An attempt is one try of one test. While the run goes on, the healer's lock guards it.
type attempt struct {
	passed bool
	// shown are the repairs that were in its text, and applied those that were made as it ran.
	shown, applied []*repair
	// stumbles has the use at which each of applied was first needed.
	stumbles map[*repair]*heal.Failure
	uses     []*used
	troubles []timeline.Event

	spec, name string
	seen       []heal.Remembered
}

// used is what is kept of a use.
type used struct {
	method            string
	links             []placed
	isCheck, isAction bool
	// failure is set until it has succeeded.
	failure *heal.Failure
}

type placed struct {
	runners.Link
	source.Spot
}

func (u *used) touches(r *repair) bool {
	return r.rewrite != nil && slices.ContainsFunc(u.links, func(l placed) bool { return r.rewrite.Affects(l.Link, l.Spot) })
}

// touches reports whether the attempt used a locator that a repair changes.
func (a *attempt) touches(r *repair) bool {
	return slices.ContainsFunc(a.uses, func(u *used) bool { return u.touches(r) })
}

// outlives reports whether the attempt left a repair behind it: after its last use a check held, and the test went
// on to another action. A failure before that may be the repair's doing.
func (a *attempt) outlives(r *repair) bool {
	checked, movedOn := false, false
	for _, u := range a.uses {
		switch {
		case u.touches(r):
			checked, movedOn = u.isCheck && u.failure == nil, false
		case u.isCheck:
			checked = checked || u.failure == nil
		case u.isAction:
			movedOn = movedOn || checked
		}
	}
	return movedOn
}

func (a *attempt) suggestions() []*repair {
	return slices.DeleteFunc(slices.Clone(a.applied), func(r *repair) bool { return r.rewrite != nil })
}
