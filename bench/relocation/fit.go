package main

import (
	"math"

	"github.com/testwright/testwright/internal/flow/heal/match"
)

// guess is what one would write down without data. It makes the shortlists, and the fit is drawn towards it,
// since some clues are too rare in the data to be weighed by that alone.
var guess = match.Evidence{
	match.Prior: -9, match.SameLabel: 2, match.LabelWords: 4, match.OtherLabel: -1,
	match.SameLink: 2, match.LinkWords: 2, match.OtherLink: -1, match.SameID: 3, match.SameFieldName: 3,
	match.Classes: 1, match.CodeWords: 1, match.SameTag: 1, match.SamePath: 1, match.SameRegion: 1,
	match.Near: 2, match.SameColumn: 1, match.SameSize: 1,
	match.NearWords: 1, match.KeptNeighbours: 1, match.LeftNeighbours: -1, match.Claimed: -3,
	match.Far: -2, match.AllWords: 1, match.RareWord: 1, match.LeftClasses: -2, match.LeftRegion: -1, match.Lead: 1,
	match.OtherKind: -2, match.OutOfSight: -3,
}

const (
	pull       = 1.5 // towards the guess
	leastShare = 0.3 // of the guess
	rounds     = 600
	stepSize   = 0.02
)

// An example is a shortlist and the place in it of the right answer, or -1 if the element is gone.
type example struct {
	shortlist []match.Candidate
	right     int
}

func examplesOf(questions []question) []example {
	var examples []example
	for _, q := range questions {
		examples = append(examples, example{q.removed().rank(&guess), -1})
		shortlist := q.rank(&guess)
		for i, candidate := range shortlist {
			if q.isRight(candidate.Index) {
				examples = append(examples, example{shortlist, i})
				break
			}
		}
	}
	return examples
}

// fit finds by gradient ascent the weights under which the right answers are likeliest.
func fit(examples []example) *match.Evidence {
	weights := guess
	for range rounds {
		var slope match.Evidence
		for _, e := range examples {
			e.addSlope(&slope, &weights)
		}
		for clue := range weights {
			weights[clue] += stepSize * (slope[clue] - pull*(weights[clue]-guess[clue]))
			// Agreement always counts for a candidate, whatever this data happens to suggest.
			if least := guess[clue] * leastShare; weights[clue]/least < 1 {
				weights[clue] = least
			}
		}
	}
	for clue, weight := range weights {
		weights[clue] = math.Round(weight*10) / 10
	}
	return &weights
}

func (e example) addSlope(slope, weights *match.Evidence) {
	odds, total := make([]float64, len(e.shortlist)), 1.0
	for i := range e.shortlist {
		odds[i] = math.Exp(e.shortlist[i].Evidence.Dot(weights))
		total += odds[i]
	}
	for i := range e.shortlist {
		surprise := -odds[i] / total
		if i == e.right {
			surprise++
		}
		for clue, strength := range e.shortlist[i].Evidence {
			slope[clue] += surprise * strength
		}
	}
}
