package handwritten

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/flow/heal/match"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// relocate mends a locator from the outside in. If it cannot, it says why in the use's failure.
func (u *use) relocate(slipped bool) plan {
	if !u.isAllowed() {
		return nil
	}
	u.Hold, u.failure.Candidates = true, nil
	repairs, err := u.mend(slipped)
	if err != nil {
		u.failure.NotHealed = u.Redact(err.Error())
		return nil
	}
	return u.share(repairs)
}

func (u *use) mend(slipped bool) (plan, error) {
	if trouble := u.memories.graveTrouble(u.Spec, u.Troubles); trouble != "" {
		return nil, errors.New("the application failed first: " + trouble)
	}
	if u.files.IsCaught(u.Use) {
		return nil, errors.New("the test carries on without this element")
	}
	return u.mendFrom(u.known(), slipped)
}

// mendFrom adds to some repairs those that the use still lacks.
func (u *use) mendFrom(known plan, slipped bool) (plan, error) {
	repairs, err := u.mendFrame(known)
	if err != nil {
		return nil, err
	}
	for i, s := range u.segments {
		count := u.glimpse(repairs.steps(s.to)).Count
		if isLast := i == len(u.segments)-1; !isLast && count > 0 || isLast && u.fits(count) && (!slipped || repairs[s.from] != nil) {
			continue
		}
		if repairs[s.from] != nil {
			return nil, fmt.Errorf("another use has made it %s, which does not find this one", repairs[s.from].report.To)
		}
		winner, err := u.choose(repairs, i, count)
		if err != nil {
			return nil, err
		}
		at, r, err := u.rename(repairs, i, winner, count)
		if err != nil {
			return nil, err
		}
		repairs = repairs.with(at, r)
	}
	if len(repairs) == 0 {
		return nil, errors.New("the element came late")
	}
	return repairs, u.confirm(repairs)
}

// confirm holds the element that was reached through a repaired scope to the rules too.
func (u *use) confirm(repairs plan) error {
	found, q := u.matches(u.whole(repairs), 1), u.question(len(u.segments)-1)
	if len(found) == 0 {
		return errors.New("the page changed meanwhile")
	}
	if veto := choose.Veto(q, found[0]); veto != "" {
		return fmt.Errorf("the nearest element, %s, %s", choose.Describe(found[0]), veto)
	}
	if q.Memory != nil && repairs[u.segments[len(u.segments)-1].from] == nil && !narrows(u.Links) {
		if was, is := q.Memory.Fingerprint.Context, found[0].Context; was != "" && is != "" && choose.Steady(was) != choose.Steady(is) {
			return fmt.Errorf("the nearest element, %s, is in %.60q and was in %.60q", choose.Describe(found[0]), is, was)
		}
	}
	return nil
}

// share makes new repairs known to the other workers. If one of them was quicker, its repair stands.
func (u *use) share(repairs plan) plan {
	u.mu.Lock()
	defer u.mu.Unlock()
	for at, r := range repairs {
		switch i := slices.IndexFunc(u.found, func(other *repair) bool { return other.key == r.key }); {
		case i >= 0:
			repairs[at] = u.found[i]
		case u.clashes(r.rewrite):
			return nil
		default:
			u.found = append(u.found, r)
		}
	}
	return repairs
}

// clashes needs the lock.
func (h *Healer) clashes(rewrite *source.Rewrite) bool {
	return rewrite != nil && slices.ContainsFunc(editsOf(slices.Concat(h.adopted, h.found)), func(e source.Edit) bool {
		return slices.ContainsFunc(rewrite.Edits, e.Overlaps)
	})
}

// question is what the rules are asked about a segment. A scope that is found by its text must go on showing it.
func (u *use) question(i int) choose.Question {
	q := choose.Question{Locator: locatorOf(u.Links[u.segments[i].from]), Purpose: u.purpose}
	if i == len(u.segments)-1 {
		if u.memory != nil {
			q.Memory = &u.memory.Memory
		}
		return q
	}
	if q.Purpose = choose.Inspect; choose.StatedText(q.Locator) != "" {
		q.Purpose = choose.Show
	}
	if u.memory != nil && i < len(u.memory.Scopes) && u.memory.Scopes[i].Tag != "" {
		q.Memory = &choose.Memory{Fingerprint: u.memory.Scopes[i]}
	}
	return q
}

var number = regexp.MustCompile(`\d+`)

// choose finds the element that a segment stood for. count is how many it finds now.
func (u *use) choose(repairs plan, i, count int) (choose.Option, error) {
	s, q := u.segments[i], u.question(i)
	if count == 0 && u.isIntact(repairs, s, q) {
		return choose.Option{}, fmt.Errorf("%s still finds others, so this one is really gone", u.spell(source.Keep(s.from, s.from+1)))
	}
	pool := u.pool(repairs, i, &q)
	answer := choose.Choose(q, pool)
	if answer.Refusal != "" {
		u.offer(answer.Options)
		return choose.Option{}, errors.New(answer.Refusal)
	}
	winner := answer.Options[0]
	has := number.FindAllString(match.Label(&winner.Fingerprint)+" "+winner.Fingerprint.Text, -1)
	for _, wanted := range number.FindAllString(choose.StatedText(q.Locator), -1) {
		if !q.Locator.Pattern && !slices.Contains(has, wanted) {
			return winner, fmt.Errorf("the nearest element, %s, does not say %s", choose.Describe(winner.Fingerprint), wanted)
		}
	}
	return winner, nil
}

// isIntact reports whether it is only a segment's filter or position that finds nothing: the row is missing, and
// the way to find rows is as good as it was.
func (u *use) isIntact(repairs plan, s segment, q choose.Question) bool {
	if !narrows(u.Links[s.from:s.to]) {
		return false
	}
	finder := runners.Step{Link: &s.from}
	if link := u.Links[s.from]; isFilter(link) {
		finder = css(link.Values["0"].Text)
	}
	return slices.ContainsFunc(u.matches(append(repairs.steps(s.from), finder), mostFound), func(f element.Fingerprint) bool {
		if q.Memory == nil {
			return true
		}
		old := q.Memory.Fingerprint
		return lineageOf(old) == lineageOf(f) || len(f.Classes) > 0 && slices.Contains(old.Classes, f.Classes[0]) || f.TestID != "" && f.TestID == old.TestID
	})
}

var index = regexp.MustCompile(`\[\d+\]`)

// lineageOf is the same for an element and its like in the other rows.
func lineageOf(f element.Fingerprint) string { return index.ReplaceAllString(f.XPath, "") }

// pool returns the elements among which a segment's is sought, and suits the question to them.
func (u *use) pool(repairs plan, i int, q *choose.Question) []element.Fingerprint {
	s := u.segments[i]
	if links := u.Links[s.from:s.to]; i < len(u.segments)-1 || slices.ContainsFunc(links, isFilter) {
		anything := []runners.Step{css("*")}
		if isFilter(links[0]) {
			anything[0] = runners.Step{Link: &s.from, Set: anything[0].Set}
		}
		filters := slices.DeleteFunc(source.Keep(s.from+1, s.to), func(step runners.Step) bool { return isPosition(u.Links[*step.Link]) })
		return u.shown(slices.Concat(repairs.steps(s.from), anything, filters))
	}
	// A check may be on a container, which no step would be aimed at.
	containers := ""
	if u.purpose >= choose.Show {
		if containers = "body [id],body [class]"; q.Memory != nil && plainTag.MatchString(q.Memory.Fingerprint.Tag) {
			containers = q.Memory.Fingerprint.Tag
		}
	}
	pool := u.elements(containers)
	if u.isFrame && q.Memory == nil {
		pool = slices.DeleteFunc(pool, func(f element.Fingerprint) bool { return f.Tag != "iframe" })
	}
	if i == 0 {
		return pool
	}
	scopes := u.matches(repairs.steps(s.from), mostFound)
	inside := slices.DeleteFunc(slices.Clone(pool), func(f element.Fingerprint) bool {
		return !slices.ContainsFunc(scopes, func(scope element.Fingerprint) bool {
			return len(f.XPath) > len(scope.XPath) && match.Related(&scope, &f)
		})
	})
	if q.Memory == nil {
		return inside
	}
	if len(scopes) == 1 && len(inside) > 0 && slices.ContainsFunc(u.Links[:s.from], isFilter) {
		q.Memory = movedTo(*q.Memory, inside[0].Context)
	}
	return pool
}

var plainTag = regexp.MustCompile(`^[a-z][a-z0-9-]*$`)

// movedTo gives a memory the name that its row has now. A test that makes its own row may name it anew each time.
func movedTo(m choose.Memory, context string) *choose.Memory {
	was := m.Fingerprint.Context
	m.Fingerprint.Context, m.Others = context, slices.Clone(m.Others)
	for i := range m.Others {
		if m.Others[i].Context == was {
			m.Others[i].Context = context
		}
	}
	return &m
}

// offer lists in the failure the candidates that were not good enough.
func (u *use) offer(options []choose.Option) {
	for i, option := range options {
		if i > 0 && heal.Rounded(option.Confidence) == 0 {
			break
		}
		if ways := u.namings(option.Fingerprint); len(ways) > 0 {
			best := ways[max(slices.IndexFunc(ways, func(n naming) bool { return n.Cost == costLeaning }), 0)]
			u.failure.Candidates = append(u.failure.Candidates, heal.Candidate{
				Selector: u.spell(u.callsFor(best.Locator)), Element: u.Redact(choose.Describe(option.Fingerprint)),
				Confidence: heal.Rounded(option.Confidence), Note: option.Veto,
			})
		}
	}
}
