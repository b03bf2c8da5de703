package match

import (
	"math"

	"github.com/testwright/testwright/internal/element"
)

// Clue is one way in which a candidate agrees, or disagrees, with the element that is sought.
type Clue int

// The clues. Each has a strength from 0 to 1.
const (
	Prior Clue = iota // always 1: how unlikely a match is without evidence
	SameLabel
	LabelWords
	OtherLabel
	SameLink
	LinkWords
	OtherLink
	SameID
	SameFieldName
	Classes
	CodeWords
	SameTag
	OtherKind
	OutOfSight
	SamePath
	SameRegion
	Near
	SameColumn
	SameSize
	Far
	AllWords
	RareWord
	LeftClasses
	LeftRegion
	// The rest are weighed only for the best candidates.
	NearWords
	KeptNeighbours
	LeftNeighbours
	Claimed
	Lead
	clues
)

// Evidence is a number for each clue: its strength or, in Weights, what it adds to the log odds of a match.
type Evidence [clues]float64

// Dot is the log odds that the weights give to the evidence.
func (e *Evidence) Dot(weights *Evidence) (sum float64) {
	for clue, strength := range e {
		sum += strength * weights[clue]
	}
	return sum
}

var reasons = [clues]string{
	SameLabel: "the same text", LabelWords: "similar text", SameLink: "the same link", LinkWords: "a similar link",
	SameID: "the same id", SameFieldName: "the same field name", Classes: "shared classes", CodeWords: "similar ids and classes",
	SamePath: "the same place in the document", SameRegion: "the same container", Near: "the same place on the page",
	SameSize: "the same size", NearWords: "the same text around it", KeptNeighbours: "the same neighbours",
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func same(a, b string) float64 { return one(a != "" && a == b) }

// compare finds the clues that cost little enough to find for every element of a page.
func (p *Page) compare(old, now *node) (e Evidence) {
	e[Prior] = 1
	e[SameLabel] = max(same(old.label, now.label), one(p.keepsHint(old, now)))
	e[LabelWords] = max(e[SameLabel], p.labelWords.overlap(old.labelWords, now.labelWords))
	e[OtherLabel] = one(old.label != "" && now.label != "") * (1 - e[LabelWords])
	e[SameLink] = same(old.link, now.link)
	e[LinkWords] = p.linkWords.overlap(old.linkWords, now.linkWords)
	e[OtherLink] = one(old.link != "" && old.link != now.link)
	e[SameID] = max(same(old.ID, now.ID), same(old.TestID, now.TestID))
	e[SameFieldName] = same(old.FieldName, now.FieldName)
	e[Classes] = p.classes.overlap(old.classes, now.classes)
	e[CodeWords] = p.code.overlap(old.codeWords, now.codeWords)
	e[SameTag] = max(same(old.tag, now.tag), same(old.Role, now.Role))
	e[OtherKind] = one(IsField(old.Fingerprint) != IsField(now.Fingerprint))
	e[OutOfSight] = one(now.outOfSight() && !old.outOfSight())
	e[SamePath] = max(same(old.XPath, now.XPath), same(old.IDXPath, now.IDXPath))
	e[SameRegion] = same(old.region, now.region)
	e[LeftRegion] = one(old.region != "" && old.region != now.region && p.regions[old.region] > 0)
	e[LeftClasses] = p.classes.lacking(old.classes, now.classes)
	e[AllWords] = p.all.overlap(old.allWords, now.allWords)
	e[RareWord] = p.all.rarest(old.allWords, now.allWords)
	dx, dy := offset(old.Box, now.Box)
	e[Near] = closeness(math.Hypot(dx, dy), 200)
	e[Far] = 1 - ratio(max(old.Box.Y, 0)+screen, max(now.Box.Y, 0)+screen)
	e[SameColumn] = closeness(math.Abs(dx), 50)
	e[SameSize] = ratio(old.Box.Width, now.Box.Width) * ratio(old.Box.Height, now.Box.Height)
	return e
}

// screen is in pixels. A move within the first screen is small, and one from there to the footer is not.
const screen = 800

func offset(from, to element.Box) (dx, dy float64) {
	return float64(to.X - from.X), float64(to.Y - from.Y)
}

// closeness is 1 at no distance, and a half at the distance half.
func closeness(distance, half float64) float64 { return half / (half + distance) }

func ratio(a, b int) float64 {
	if a <= 0 || b <= 0 {
		return 0
	}
	return float64(min(a, b)) / float64(max(a, b))
}

// A landmark is another old element that is plainly still there.
type landmark struct{ old, now *node }

// neighbourhood is in pixels.
const neighbourhood = 300

func (p *Page) landmarks(old *node, others []node) []landmark {
	var found []landmark
	for i := range others {
		other := &others[i]
		if math.Hypot(offset(old.Box, other.Box)) <= neighbourhood && other.label != old.label && len(p.byLabel[other.label]) == 1 {
			found = append(found, landmark{other, p.byLabel[other.label][0]})
		}
	}
	return found
}

// addContext adds the clues that come from what stood around the old element. They tell the element from a
// true duplicate, such as the same link in the footer, and from a neighbour that has taken its place.
func (p *Page) addContext(e *Evidence, old, now *node, others []node, landmarks []landmark, weights *Evidence) {
	own := e.Dot(weights)
	for i := range others {
		rival := p.compare(&others[i], now)
		// This clue alone has no upper bound: a candidate that plainly is another old element is ruled out.
		e[Claimed] = max(e[Claimed], (rival.Dot(weights)-max(own, 0))/3)
	}
	e[NearWords] = census(nil).overlap(old.nearWords(), now.nearWords())
	for _, mark := range landmarks {
		wasX, wasY := offset(mark.old.Box, old.Box)
		isX, isY := offset(mark.now.Box, now.Box)
		e[KeptNeighbours] = max(e[KeptNeighbours], closeness(math.Hypot(wasX-isX, wasY-isY), 100))
	}
	e[LeftNeighbours] = one(len(landmarks) > 0) * (1 - e[KeptNeighbours])
}
