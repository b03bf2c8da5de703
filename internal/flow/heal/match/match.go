// Package match finds the element of a changed page that an old fingerprint stood for, or declines to.
//
// Each clue adds to the log odds that a candidate is the element. The candidates then share the whole
// probability with one more outcome, that the element is gone. So a choice is confident only if it is good in
// itself and also well ahead of its rivals. It needs no browser.
package match

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
)

// Weights were fitted to labelled pairs of old and new home pages; `go run ./bench/relocation -fit` repeats that.
var Weights = Evidence{
	Prior: -7.1, SameLabel: 0.7, LabelWords: 2.7, OtherLabel: -2, SameLink: 0.7, LinkWords: 1.4,
	OtherLink: -0.4, SameID: 3.4, SameFieldName: 3.6, Classes: 0.3, CodeWords: 0.5, SameTag: 1,
	OtherKind: -1.5, OutOfSight: -3.3, SamePath: 0.9, SameRegion: 0.3, Near: 1.1, SameColumn: 0.4,
	SameSize: 1.9, Far: -2.4, AllWords: 1.4, RareWord: 3.2, LeftClasses: -2.2, LeftRegion: -2,
	NearWords: 0.5, KeptNeighbours: 0.7, LeftNeighbours: -2.5, Claimed: -3.6, Lead: 1.6,
}

// Sure is the confidence from which a choice is accepted.
const Sure = 0.75

const shortlist = 12

// clearLead is in log odds.
const clearLead = 6

// Candidate is an element that may be the one sought.
type Candidate struct {
	Index      int // into the page's candidates
	Confidence float64
	Evidence   Evidence
	odds       float64 // as a logarithm
}

// Accepted reports whether it is a clear winner.
func (c Candidate) Accepted() bool { return c.Confidence >= Sure }

// Reason names what speaks for it. What the element is comes before where it is, as the clues do.
func (c Candidate) Reason() string {
	var said []string
	for clue := range clues {
		implied := clue == LabelWords && c.Evidence[SameLabel] == 1 || clue == LinkWords && c.Evidence[SameLink] == 1
		if reasons[clue] != "" && c.Evidence[clue] >= 0.5 && !implied && len(said) < 3 {
			said = append(said, reasons[clue])
		}
	}
	return strings.Join(said, ", ")
}

// Rank returns the likeliest candidates for old, the best first, with one node for each thing on the page.
// others are elements that stood on the old page beside it: a candidate that is one of those is not old.
func (p *Page) Rank(old element.Fingerprint, others []element.Fingerprint) []Candidate {
	return p.RankBy(&Weights, old, others)
}

// RankBy is Rank with other weights.
func (p *Page) RankBy(weights *Evidence, old element.Fingerprint, others []element.Fingerprint) []Candidate {
	sought := newNode(&old)
	var beside []node
	for i := range others {
		if other := newNode(&others[i]); !nested(&sought, &other) {
			beside = append(beside, other)
		}
	}
	best := p.best(weights, &sought)
	landmarks := p.landmarks(&sought, beside)
	total := 1.0 // the odds that it is gone
	for i := range best {
		c := &best[i]
		p.addContext(&c.Evidence, &sought, &p.nodes[c.Index], beside, landmarks, weights)
		c.odds = c.Evidence.Dot(weights)
	}
	slices.SortStableFunc(best, func(a, b Candidate) int { return cmp.Compare(b.odds, a.odds) })
	// What is left when an element goes is its siblings, and none of them stands out.
	if len(best) > 1 {
		best[0].Evidence[Lead] = min((best[0].odds-best[1].odds)/clearLead, 1)
		best[0].odds = best[0].Evidence.Dot(weights)
	}
	for _, c := range best {
		total += math.Exp(c.odds)
	}
	for i := range best {
		best[i].Confidence = math.Exp(best[i].odds) / total
	}
	return best
}

// best shortlists by the cheap clues. Of nested nodes it keeps the likeliest, so that they are not each other's rivals.
func (p *Page) best(weights *Evidence, sought *node) []Candidate {
	odds, order := make([]float64, len(p.nodes)), make([]int, len(p.nodes))
	for i := range p.nodes {
		evidence := p.compare(sought, &p.nodes[i])
		odds[i], order[i] = evidence.Dot(weights), i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(odds[b], odds[a]), a-b) })
	var best []Candidate
	for _, i := range order {
		if !slices.ContainsFunc(best, func(c Candidate) bool { return nested(&p.nodes[c.Index], &p.nodes[i]) }) {
			if best = append(best, Candidate{Index: i, Evidence: p.compare(sought, &p.nodes[i])}); len(best) == shortlist {
				break
			}
		}
	}
	return best
}
