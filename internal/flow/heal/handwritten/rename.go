package handwritten

import (
	"errors"
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// A proposal is steps in the place of links[from:to].
type proposal struct {
	from, to int
	steps    []runners.Step
}

// rename returns the best repair that makes a segment find the winner, and its first link. One that can be written
// comes before one that can only be suggested. count is how many the segment finds now.
func (u *use) rename(repairs plan, i int, winner choose.Option, count int) (int, *repair, error) {
	s := u.segments[i]
	if slices.ContainsFunc(u.adopted, func(r *repair) bool { return r.rewrite.Affects(u.Links[s.from], u.record.links[s.from].Spot) }) {
		return 0, nil, errors.New("it was repaired for another use, and that repair does not find this one")
	}
	var suggestion *repair
	var at int
	for _, p := range u.proposals(repairs, i, winner.Fingerprint, count) {
		r := &repair{key: keyOf(u.Links[p.from], u.record.links[p.from].Spot), length: p.to - p.from, steps: p.steps}
		to := source.Spell(u.Links, p.steps)
		if u.Redact(to) != to || !u.reaches(repairs.with(p.from, r), i, p, winner.Fingerprint) {
			continue
		}
		spot := u.record.links[p.from].Spot
		r.report = heal.Heal{
			File: spot.Path, Line: spot.Line, From: u.spell(source.Keep(p.from, p.to)), To: to, Confidence: heal.Rounded(winner.Confidence),
			Reason: heal.Explain(winner, u.Redact),
		}
		if err := u.write(r, p); err == nil {
			return p.from, r, nil
		} else if suggestion == nil {
			at, suggestion, r.unwritable = p.from, r, err.Error()
		}
	}
	if suggestion == nil {
		u.offer([]choose.Option{winner})
		return 0, nil, fmt.Errorf("no lasting locator finds %s from here", choose.Describe(winner.Fingerprint))
	}
	return at, suggestion, nil
}

func (u *use) write(r *repair, p proposal) error {
	rewrite, err := u.files.Rewrite(u.Use, p.from, p.to, p.steps)
	if err != nil {
		return err
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.clashes(rewrite) {
		return errors.New("another use of the same text needs another repair")
	}
	r.rewrite, r.report.File, r.report.Line = rewrite, rewrite.Spot.Path, rewrite.Spot.Line
	return nil
}

// reaches reports whether a segment now finds an element, and nothing unlike it. A call that is filtered afterwards
// may also be counted, so it must not take in other kinds of things either.
func (u *use) reaches(repairs plan, i int, p proposal, it element.Fingerprint) bool {
	s := u.segments[i]
	found := u.matches(repairs.steps(s.to), mostFound)
	if !slices.ContainsFunc(found, func(f element.Fingerprint) bool { return f.XPath == it.XPath }) || len(found) > 1 && i == len(u.segments)-1 {
		return false
	}
	if p.to < s.to {
		found = u.matches(repairs.steps(p.to), mostFound)
	}
	isUnlike := func(f element.Fingerprint) bool {
		return lineageOf(f) != lineageOf(it) && (f.TestID != it.TestID || f.Tag != it.Tag || len(f.Classes) == 0 || !slices.Contains(it.Classes, f.Classes[0]))
	}
	return !slices.ContainsFunc(found, isUnlike)
}

// proposals lists the ways to make a segment find an element, the best first.
func (u *use) proposals(repairs plan, i int, it element.Fingerprint, count int) (all []proposal) {
	s, q := u.segments[i], u.question(i)
	w := wording{old: q.Locator, it: it, purpose: q.Purpose, isAmbiguous: count > 1}
	w.isShared, w.isInRow = narrows(u.Links[:s.to]), narrows(u.Links[:s.from])
	w.keepsText = u.expectsText(q.Locator) || i < len(u.segments)-1 && choose.StatedText(q.Locator) != ""
	namings := w.rank(u.namings(it))
	ranges := []segment{{s.from, s.from + 1}}
	if rest := u.Links[s.from+1 : s.to]; len(rest) > 0 && !slices.ContainsFunc(rest, func(l runners.Link) bool { return !isPosition(l) }) {
		// A position that has slipped goes, and any other stays if it can.
		if ranges = append(ranges, s); count > 0 {
			ranges = ranges[1:]
		}
	}
	// An element that has left its scope takes the whole chain with it.
	if i > 0 && i == len(u.segments)-1 && q.Memory != nil && !w.isShared && len(repairs) == 0 {
		ranges = append(ranges, segment{u.segments[0].from, s.to})
	}
	for _, links := range ranges {
		isPickedFrom := narrows(u.Links[links.to:s.to]) || isFilter(u.Links[s.from])
		for _, l := range namings {
			if isPickedFrom && w.singlesOut(l) {
				continue
			}
			for _, steps := range u.spellings(links.from, w, l) {
				all = append(all, proposal{links.from, links.to, steps})
			}
		}
	}
	return all
}

// expectsText reports whether the text in a check's locator is part of what it expects. A control's only names it.
func (u *use) expectsText(l element.Locator) bool {
	isName := u.purpose == choose.Show && u.memory != nil && choose.IsControl(&u.memory.Fingerprint) && l.Name != ""
	return (u.purpose == choose.Show || u.purpose == choose.Read) && choose.StatedText(l) != "" && !isName
}
