package heal

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/flow/play"
)

const (
	// glance is how long a selector gets once the page is known to have changed. Waiting out each broken
	// one in full would make a redesign cost minutes.
	glance = 500 * time.Millisecond
	// An element that is only late gets this many times its limit, but no more than longestWait beyond it.
	lateness    = 3
	longestWait = 20 * time.Second
	// advised is the confidence that is reported for an advisor's choice.
	advised = 0.5
)

func (r *run) tryAndRepair(ctx context.Context, u use, try func() *play.Failure) *Failure {
	if len(r.attempt.Heals) > 0 && r.view(u).Found(u.target) == nil {
		r.session.Settle(ctx, u.tab)
		if failed := r.session.Await(ctx, u.tab, u.target, glance); failed != nil && r.graveTrouble() == "" {
			if repair, heal, _ := r.relocate(ctx, u, nil); repair != nil {
				return r.apply(u, *repair, heal, try)
			}
		}
	}
	began := time.Now()
	failed := try()
	failure := r.analyse(u, failed)
	if failure == nil || !r.mayHeal || failed.Kind != play.Selector && failed.Kind != play.Timeout || ctx.Err() != nil {
		return failure
	}
	if trouble := r.graveTrouble(); trouble != "" {
		failure.NotHealed = "the application failed first: " + trouble
		return failure
	}
	r.session.Settle(ctx, u.tab)
	if failed.Kind == play.Selector && (failed.Ambiguous || r.view(u).Found(u.target) == nil) {
		repair, heal, refusal := r.relocate(ctx, u, failure)
		if repair != nil {
			return r.apply(u, *repair, heal, try)
		}
		failure.NotHealed = refusal
	}
	if failed.Kind == play.Selector && !failed.Ambiguous {
		if repair, heal := r.outwait(ctx, u, began); repair != nil {
			return r.apply(u, *repair, heal, try)
		}
	}
	return failure
}

// apply makes a repair in the running flow, and carries on from the same step.
func (r *run) apply(u use, repair Repair, heal Heal, try func() *play.Failure) *Failure {
	if r.attempt.Failure != nil {
		r.attempt.Failure.NotHealed = ""
	}
	r.attempt.repairs, r.attempt.Heals = append(r.attempt.repairs, repair), append(r.attempt.Heals, heal)
	if repair.Locator != nil {
		u.target.Locators[0] = *repair.Locator
	}
	return r.analyse(u, try())
}

// outwait gives an element more time, and makes that a repair if it comes.
func (r *run) outwait(ctx context.Context, u use, began time.Time) (*Repair, Heal) {
	pos, written, err := r.attempt.Source.Place(u.target, u.at)
	limit := cmp.Or(*u.timeout, r.Run.Timeout)
	if err != nil || r.session.Await(ctx, u.tab, u.target, min((lateness-1)*limit, longestWait)) != nil {
		return nil, Heal{}
	}
	took := time.Since(began)
	wait := (2 * took).Truncate(time.Second) + time.Second
	return &Repair{Target: u.target, At: u.at, Tab: u.tab, Wait: wait}, Heal{
		File: pos.File, Line: pos.Line, From: written, To: fmt.Sprintf("%s, after a wait of up to %s", written, wait), Confidence: 1,
		Reason: fmt.Sprintf("the element came after %.1f s, and the step waits %s", took.Seconds(), limit),
	}
}

// relocate looks for a broken selector's element. With a failure to report, it also lists the candidates there,
// and asks the advisor.
func (r *run) relocate(ctx context.Context, u use, failure *Failure) (_ *Repair, _ Heal, refusal string) {
	pos, written, err := r.attempt.Source.Place(u.target, u.at)
	switch {
	case err != nil:
		return nil, Heal{}, err.Error()
	case hasReference(u.target.Locators[0]):
		return nil, Heal{}, "the selector is built from a variable, which a repair would lose"
	}
	view := r.view(u)
	page, err := view.Elements()
	if err != nil {
		return nil, Heal{}, "the page could not be read: " + err.Error()
	}
	q := r.question(u)
	answer := choose.Choose(q, page)
	winner := choose.Option{}
	if answer.Refusal == "" {
		winner = answer.Options[0]
	} else if failure == nil {
		return nil, Heal{}, answer.Refusal
	} else if winner = r.advise(ctx, u, q, page, failure); winner.Reason == "" {
		return nil, Heal{}, answer.Refusal
	}
	locator := r.bestLocator(u, winner.Fingerprint)
	if locator == nil {
		return nil, Heal{}, "no lasting selector finds " + choose.Describe(winner.Fingerprint)
	}
	return &Repair{Target: u.target, At: u.at, Locator: locator}, Heal{
		File: pos.File, Line: pos.Line, From: written, To: r.attempt.Source.Spell(*locator), Confidence: Rounded(winner.Confidence),
		Reason: Explain(winner, r.Journal.Redact),
	}, ""
}

// Explain names a chosen element and says why it was. Redacted as one text, the reason would be taken for the value
// of a field such as "Password".
func Explain(winner choose.Option, redact func(string) string) string {
	return redact(choose.Describe(winner.Fingerprint)) + ": " + redact(winner.Reason)
}

// Rounded is a confidence as it is reported.
func Rounded(confidence float64) float64 { return math.Floor(confidence*100) / 100 }

// question takes the fingerprint of the last passing run, or else the one that the test itself carries.
func (r *run) question(u use) choose.Question {
	q := choose.Question{Locator: u.target.Locators[0], Memory: r.memory.find(u.key), Purpose: u.purpose}
	if q.Memory == nil && u.target.Fingerprint != nil {
		q.Memory = &choose.Memory{Fingerprint: *u.target.Fingerprint}
	}
	return q
}

// bestLocator returns the first way to name an element that the player finds it by, and that holds no secret.
func (r *run) bestLocator(u use, f element.Fingerprint) *element.Locator {
	view := r.view(u)
	locators, _ := view.Locators(f)
	// The text in a check's selector is part of what it expects, so that stays.
	keepsText := u.purpose == choose.Show && quotesText(u.target.Locators[0])
	usable := slices.DeleteFunc(locators[0], func(l element.Locator) bool {
		spelled := r.attempt.Source.Spell(l)
		return u.purpose == choose.Read && quotesText(l) || keepsText && !quotesText(l) || r.Journal.Redact(spelled) != spelled
	})
	slices.SortStableFunc(usable, func(a, b element.Locator) int { return cost(a, u.target.Locators[0]) - cost(b, u.target.Locators[0]) })
	for _, l := range usable {
		if found := view.Found(&flow.Target{Frames: u.target.Frames, Locators: []element.Locator{l}}); found != nil && found.XPath == f.XPath {
			return &l
		}
	}
	return nil
}

// cost puts first a locator of the kind that the author chose, and last one that is unique only by luck.
func cost(l, old element.Locator) int {
	byPosition := l.Nth != nil || l.By == element.XPath || l.By == element.CSS && strings.ContainsAny(l.Value, ">:")
	switch {
	case byPosition:
		return 3
	case l.By == element.Role && l.Name == "" && l.HasText == "" && l.Value != "status" && l.Value != "alert":
		return 2
	case l.By != old.By || l.By == element.CSS && strings.Contains(l.Value, "#") != strings.Contains(old.Value, "#"):
		return 1
	}
	return 0
}

// mostAdvised bounds what an advisor is shown.
const mostAdvised = 40

// advise lets the advisor pick among the elements that the rules allow. It is never asked about a check, since
// it would pick what passes.
func (r *run) advise(ctx context.Context, u use, q choose.Question, page []element.Fingerprint, failure *Failure) choose.Option {
	if r.Advisor == nil || u.purpose >= choose.Show {
		return choose.Option{}
	}
	doubt := Doubt{
		Step: failure.Step, Group: u.group, Selector: r.attempt.Source.Spell(q.Locator), Failure: failure.Message, URL: failure.URL,
		Earlier: slices.Concat(r.heals, r.attempt.Heals),
	}
	if q.Memory != nil {
		doubt.Was = choose.Describe(q.Memory.Fingerprint)
	}
	allowed := choose.Allowed(q, page)
	allowed = allowed[:min(len(allowed), mostAdvised)]
	for _, f := range allowed {
		doubt.Options = append(doubt.Options, Redacted(f, r.Journal.Redact))
	}
	if len(allowed) == 0 {
		return choose.Option{}
	}
	index, reason, err := r.Advisor(ctx, doubt)
	if err != nil {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf("%s: %v", u.at, err))
	}
	if err != nil || index < 0 || index >= len(allowed) {
		return choose.Option{}
	}
	return choose.Option{Fingerprint: allowed[index], Confidence: advised, Reason: "chosen by the model: " + reason}
}
