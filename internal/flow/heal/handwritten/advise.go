package handwritten

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/timeline/runners"
)

const (
	poll, slowestPoll = 50 * time.Millisecond, 250 * time.Millisecond
	// glance is how long a locator gets once the page is known to have changed, and the pause between searches.
	glance = time.Second
	// A page is at rest when it has been still for this long. One that never is gets restless more.
	stillness = 150 * time.Millisecond
	restless  = 3 * time.Second
	// After this many times the patience, the rest of the wait is left to Playwright.
	lateness = 3
	// margin is left of a test's time, so that Playwright can say where the test stood.
	margin = time.Second

	nothingMatches = "Nothing matches "
)

// Advise sees a worker through one use of a locator.
func (h *Healer) Advise(c *runners.Conversation) {
	u := h.newUse(c)
	repairs, waited := u.prepare()
	var steps []runners.Step
	if len(repairs) > 0 {
		u.apply(repairs)
		steps = u.whole(repairs)
	}
	u.note(&u.failure) // a worker that is killed says no more
	if !c.Proceed(steps, waited) {
		u.note(&u.failure)
		return
	}
	u.note(nil)
	// An action changes its element, so that is looked at before; any other after.
	if u.fixed == "" && steps == nil && !u.record.isAction {
		u.remember()
	}
}

func (u *use) note(failure *heal.Failure) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.record.failure, u.attempt.troubles = failure, u.Troubles
}

// prepare returns the repairs that the use needs, or else how long it has been waited for.
func (u *use) prepare() (repairs plan, waited time.Duration) {
	if u.fixed != "" {
		return u.prepareFixed(), 0
	}
	if first := u.glimpse(u.whole(nil)); !u.fits(first.Count) {
		began, isThere := time.Now(), false
		if repairs, isThere = u.await(first); repairs != nil {
			return repairs, 0
		}
		if waited = time.Since(began); !isThere {
			return nil, waited
		}
	}
	if !u.record.isAction {
		return nil, waited
	}
	if found := u.remember(); found != nil && u.hasSlipped(*found) {
		if repairs = u.relocate(true); repairs != nil {
			u.failure.Message = fmt.Sprintf("The locator now finds %s, and it used to find %s",
				u.Redact(choose.Describe(*found)), choose.Describe(u.memory.Fingerprint))
		}
	}
	return repairs, waited
}

// prepareFixed gives a use that is never healed itself the repairs that other uses of its calls have had.
func (u *use) prepareFixed() plan {
	known := u.known()
	if len(known) == 0 && (u.fixed != heal.Absence || u.Negated) || u.glimpse(u.whole(nil)).Count > 0 {
		return nil
	}
	if len(known) == 0 {
		u.failure.NotHealed = u.fixed
		return nil
	}
	u.failure.Message = nothingMatches + u.spell(u.whole(nil))
	return known
}

// isAllowed reports whether the use may be repaired in this run.
func (u *use) isAllowed() bool {
	return u.mayHeal && !slices.ContainsFunc(u.trials[u.TestID], func(r *repair) bool {
		return slices.ContainsFunc(u.record.links, func(l placed) bool { return r.key == keyOf(l.Link, l.Spot) })
	})
}

func (u *use) hasSlipped(found element.Fingerprint) bool {
	return u.isAllowed() && u.isFirst && choose.HasSlipped(&u.memory.Memory, found, func() []element.Fingerprint { return u.elements("") })
}

// limits returns when to begin looking for another element, and when to stop waiting.
func (u *use) limits() (patience, limit time.Duration) {
	own, left := time.Duration(u.TimeoutMS*1e6), time.Duration(u.LeftMS*1e6)
	patience, limit = u.Patience, lateness*u.Patience
	switch {
	case u.OwnTimeout && own > 0: // its author knows how long it takes
		patience, limit = own, own
	case u.isChanged():
		patience = min(patience, glance)
	}
	if own > 0 {
		limit = min(limit, own)
	}
	if left > 0 {
		limit = min(limit, max(left-margin, left/2))
	}
	return patience, limit
}

// isChanged reports whether this test has needed a repair, or the same locator has elsewhere.
func (u *use) isChanged() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return len(u.attempt.applied) > 0 || slices.ContainsFunc(u.found, func(r *repair) bool {
		return slices.ContainsFunc(u.segments, func(s segment) bool { return r.report.From == u.spell(source.Keep(s.from, s.from+1)) })
	})
}

// await waits for the element, and meanwhile looks for what it has become.
func (u *use) await(seen glimpse) (_ plan, isThere bool) {
	began, usual := time.Now(), u.failure
	next, limit := u.limits()
	for changed := began; !u.Closed; time.Sleep(min(poll+time.Since(began)/10, slowestPoll)) {
		before := seen
		// On a slow machine, one look at the page could take the rest of the test's time.
		u.Hold = u.Hold || time.Since(began) > glance
		if seen = u.glimpse(u.whole(nil)); u.fits(seen.Count) {
			u.failure = usual
			return nil, true
		}
		if u.describeMiss(seen.Count); seen != before {
			changed = time.Now()
		}
		if known := u.known(); len(known) > 0 && u.accepts(known) {
			return known, false
		}
		waited := time.Since(began)
		// Playwright does not wait for several matches to become one.
		isOver := waited >= limit || seen.Count > 1
		isAtRest := (!u.Busy || next <= glance && waited > restless) && (time.Since(changed) > stillness || waited > next+restless)
		if isOver || waited >= next && isAtRest {
			if repairs := u.relocate(false); repairs != nil {
				u.markHasty(repairs, seen.Count == 0 && (u.TimeoutMS == 0 || waited < time.Duration(u.TimeoutMS*1e6)))
				return repairs, false
			}
			next = time.Since(began) + glance + waited/2
		}
		if isOver {
			break
		}
	}
	return nil, false
}

func (u *use) markHasty(repairs plan, hasty bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, r := range repairs {
		r.hasty = r.hasty || hasty
	}
}

func (u *use) describeMiss(count int) {
	spelled := u.spell(u.whole(nil))
	u.failure.Kind, u.failure.Message = string(play.Selector), nothingMatches+spelled
	if count > 1 {
		u.failure.Message = fmt.Sprintf("%d elements match %s", count, spelled)
	} else if u.purpose == choose.Show && u.question(len(u.segments)-1).Locator.By == element.Text {
		u.failure.Kind = string(play.Assertion) // the locator is the text that it expects
	}
}

// known returns the repairs that this run has found for the use's calls.
func (u *use) known() plan {
	if !u.isAllowed() {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	known := plan{}
	for i, link := range u.Links {
		for _, r := range u.found {
			if finders[link.Method] != "" && r.key == keyOf(link, u.record.links[i].Spot) && i+r.length <= len(u.Links) {
				known[i] = r
			}
		}
	}
	return known
}

// accepts reports whether repairs that were made for other uses find an element that the rules allow this one.
func (u *use) accepts(known plan) bool {
	found := u.matches(u.whole(known), 2)
	if !u.fits(len(found)) || u.memories.graveTrouble(u.Spec, u.Troubles) != "" {
		return false
	}
	q := u.question(len(u.segments) - 1)
	// After the first use, what is remembered is an earlier element, which may have said something else.
	return !u.isFirst && q.Purpose != choose.Activate && !u.expectsText(q.Locator) || choose.Veto(q, found[0]) == ""
}

func (u *use) apply(repairs plan) {
	stumble := u.failure
	stumble.Kind, stumble.NotHealed, stumble.Candidates = string(play.Selector), "", nil
	u.failure.Message, u.failure.NotHealed, u.failure.Candidates = "", "", nil
	u.failure.Kind = map[bool]string{true: string(play.Timeout), false: string(play.Assertion)}[u.record.isAction]
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.attempt.stumbles == nil {
		u.attempt.stumbles = map[*repair]*heal.Failure{}
	}
	for _, at := range slices.Sorted(maps.Keys(repairs)) {
		if r := repairs[at]; u.attempt.stumbles[r] == nil {
			u.attempt.applied, u.attempt.stumbles[r] = append(u.attempt.applied, r), &stumble
		}
	}
}
