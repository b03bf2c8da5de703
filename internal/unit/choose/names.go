package choose

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

const (
	mostPhrases    = 3
	longestLabel   = 52
	mostConditions = 8
)

// naming is a test that is being named.
type naming struct {
	test    *unit.Test
	pick    *Pick
	outcome unit.Outcome
	// facts are the decisions that went one way only; mixed went both, in a loop or a recursion.
	facts, mixed, boundaries []*unit.Mark
	// cause is the decision that led to the exception, and borrowed is true when the facts are
	// those of the code that the target calls.
	cause    *unit.Mark
	borrowed bool
	said     []*unit.Mark
	extras   []string
}

// name gives each test a label that sets it apart from the others, and its path condition.
func (c *Chooser) name(tests []naming) {
	holders := map[*unit.Mark]int{}
	for i := range tests {
		c.readPath(&tests[i])
		for _, mark := range tests[i].facts {
			holders[mark]++
		}
	}
	for i := range tests {
		tests[i].choosePhrases(tests, holders)
		c.document(&tests[i], holders)
	}
	for _, refine := range []func([]*naming){byBoundary, byArguments, byResult, byArguments, byLetter} {
		alike := map[string][]*naming{}
		for i := range tests {
			alike[tests[i].label()] = append(alike[tests[i].label()], &tests[i])
		}
		for label, group := range alike {
			if len(group) > 1 || label == "" && len(tests) > 1 {
				refine(group)
			}
		}
	}
	for _, n := range tests {
		n.test.Label, n.test.Aside = n.label(), strings.Join(n.extras, "_")
		for _, mark := range n.said {
			n.test.Because = append(n.test.Because, mark.Text)
		}
	}
}

// readPath sorts the decisions of the target's own body or, if it makes none, of what it calls.
func (c *Chooser) readPath(n *naming) {
	scope := c.Explorer.Target.Line
	decides := slices.ContainsFunc(c.marks.ByScope[scope], func(m *unit.Mark) bool { return m.Words != "" })
	// Calls on the result are there to look at it, and decide nothing about it.
	n.borrowed = !decides && (n.test.Case.Call.On != nil || len(n.test.Case.After) == 0 || c.Explorer.Target.Returned != nil)
	hits := n.outcome.Hits
	n.cause = c.causeOf(n.outcome)
	for _, id := range hits {
		mark := c.marks.Marks[id]
		// An inner function is part of the target's own text.
		if mark == nil || mark.Words == "" || !n.borrowed && (mark.Line < scope || mark.Line > c.Explorer.Target.EndLine) {
			continue
		}
		_, both := slices.BinarySearch(hits, id^1)
		if id == unit.SiteOf(id) && slices.Contains(n.outcome.Partial, id) {
			mark = c.denial(id)
		}
		switch {
		case mark.Kind == unit.MarkBoundary:
			n.boundaries = append(n.boundaries, mark)
		case !both || mark.Loop && mark.Kind == unit.MarkBranch && id&1 == unit.SiteTrue:
			n.facts = append(n.facts, mark)
		case id&1 == unit.SiteTrue:
			n.mixed = append(n.mixed, mark)
		}
	}
}

// denial is the mark of an ordering that failed, worded so as not to claim its opposite.
func (c *Chooser) denial(site int) *unit.Mark {
	if c.denials[site] == nil {
		mark, held := *c.marks.Marks[site], c.marks.Marks[site+unit.SiteTrue]
		mark.Text, mark.Words = "not ("+held.Text+")", "not_"+held.Words
		c.denials[site] = &mark
	}
	return c.denials[site]
}

// causeOf returns the last decision on the way to the statement that raised, or nil.
func (c *Chooser) causeOf(outcome unit.Outcome) *unit.Mark {
	if outcome.Status != unit.Raised || len(outcome.Stack) == 0 {
		return nil
	}
	var under, cause *unit.Mark
	for _, id := range outcome.Hits {
		if mark := c.marks.Marks[id]; mark != nil && mark.Kind == unit.MarkLine && mark.Line == outcome.Stack[len(outcome.Stack)-1] {
			under = c.marks.Marks[mark.Under]
		}
	}
	if under == nil || under.Loop {
		return nil
	}
	if under.Words != "" {
		return under
	}
	for _, id := range outcome.Hits {
		mark := c.marks.Marks[id]
		if mark == nil || mark.Kind != unit.MarkCondition || mark.Test != unit.SiteOf(under.ID) {
			continue
		}
		// Of two outcomes on different turns of a loop, only the branch's own is known to be the last.
		if _, both := slices.BinarySearch(outcome.Hits, id^1); !both || mark.Text == under.Text {
			if cause = mark; slices.Contains(outcome.Partial, id) {
				cause = c.denial(id)
			}
		}
	}
	return cause
}

// choosePhrases takes the rarest facts, until no other test has them all.
func (n *naming) choosePhrases(all []naming, holders map[*unit.Mark]int) {
	telling := slices.DeleteFunc(slices.Clone(n.facts), func(m *unit.Mark) bool { return holders[m] == len(all) })
	slices.SortStableFunc(telling, func(a, b *unit.Mark) int {
		return cmp.Or(cmp.Compare(obscurity(a), obscurity(b)), cmp.Compare(holders[a], holders[b]), cmp.Compare(b.ID&1, a.ID&1), cmp.Compare(b.ID, a.ID))
	})
	if n.cause != nil {
		n.said = []*unit.Mark{n.cause}
		return
	}
	rivals := slices.DeleteFunc(slices.Clone(all), func(other naming) bool { return other.test == n.test })
	length := 0
	for _, mark := range telling {
		remaining := slices.DeleteFunc(slices.Clone(rivals), func(other naming) bool { return !slices.Contains(other.facts, mark) })
		// A condition that the last one is nested in belongs to the story, even if it tells nothing apart.
		frames := len(telling) == 2 && mark.ID&1 == unit.SiteTrue && !mark.Loop && length+len(mark.Words) < longestLabel*2/3
		repeats := slices.ContainsFunc(n.said, func(m *unit.Mark) bool { return m.Words == mark.Words })
		if len(n.said) > 0 && (len(remaining) == len(rivals) && !frames || repeats || len(n.said) == mostPhrases || n.borrowed || length+len(mark.Words) > longestLabel) {
			continue
		}
		n.said, rivals, length = append(n.said, mark), remaining, length+len(mark.Words)
	}
	slices.SortFunc(n.said, func(a, b *unit.Mark) int { return cmp.Compare(a.ID, b.ID) })
}

// obscurity is 1 for a decision on a name of a letter or two, which tells a reader nothing.
func obscurity(mark *unit.Mark) int {
	if len(strings.TrimPrefix(mark.Words, "not_")) < 3 {
		return 1
	}
	return 0
}

func (n *naming) label() string {
	var parts, phrases []string
	switch {
	case n.test.Reproduces:
		return "reproduces_" + Snake(lastName(n.test.Raises.Class.Name))
	case n.test.Raises != nil:
		parts = append(parts, "raises_"+Snake(lastName(n.test.Raises.Class.Name)))
	}
	for _, mark := range n.said {
		phrases = append(phrases, clip(mark.Words, longestLabel))
	}
	if len(phrases) > 0 {
		parts = append(parts, "when_"+strings.Join(phrases, "_and_"))
	}
	if n.test.Raises != nil && len(parts) > 1 && len(parts[0]) > longestLabel/2 {
		parts[0] = "raises"
	}
	return strings.Join(append(parts, n.extras...), "_")
}

// byBoundary names the edge that a test stands on, in place of the side that it is on.
func byBoundary(group []*naming) {
	edges := make([]*unit.Mark, len(group))
	for i, n := range group {
		for _, mark := range n.boundaries {
			isShared := slices.ContainsFunc(group, func(other *naming) bool { return other != n && slices.Contains(other.boundaries, mark) })
			if !isShared && (edges[i] == nil || mark.ID&3 == unit.SiteEqual) {
				edges[i] = mark
			}
		}
	}
	for i, n := range group {
		if edge := edges[i]; edge != nil {
			n.said = append(slices.DeleteFunc(n.said, func(m *unit.Mark) bool { return unit.SiteOf(m.ID) == unit.SiteOf(edge.ID) }), edge)
			n.said = n.said[max(len(n.said)-mostPhrases, 0):]
			slices.SortFunc(n.said, func(a, b *unit.Mark) int { return cmp.Compare(a.ID, b.ID) })
		}
	}
}

// byArguments adds the input that differs most among the tests.
func byArguments(group []*naming) {
	described := make([]map[string]string, len(group))
	var places []string
	for i, n := range group {
		var order []string
		described[i], order = describeInputs(n.test.Case)
		for _, place := range order {
			if !slices.Contains(places, place) {
				places = append(places, place)
			}
		}
	}
	// A test that has no name yet, and no rival for one, is called by its first inputs.
	if len(group) == 1 && len(places) > 1 && len(described[0][places[0]]+described[0][places[1]]) < longestLabel*2/3 {
		group[0].extras = []string{described[0][places[0]], strings.Replace(described[0][places[1]], "with_", "and_", 1)}
		return
	}
	best, most := "", min(len(group)-1, 1)
	for _, place := range places {
		kinds := map[string]bool{}
		for i := range group {
			kinds[described[i][place]] = true
		}
		if len(kinds) > most {
			best, most = place, len(kinds)
		}
	}
	for i, n := range group {
		if words := described[i][best]; words != "" && !slices.Contains(n.extras, words) {
			// A long condition that others share says less than the input does.
			if len(n.extras) == 0 && n.cause == nil && len(n.label())+len(words) > longestLabel {
				n.said = nil
			}
			if len(n.extras) > 0 {
				words = strings.Replace(words, "with_", "and_", 1)
			}
			n.extras = append(n.extras, words)
		}
	}
}

func byResult(group []*naming) {
	kinds := map[string]bool{}
	for _, n := range group {
		kinds[n.resultWords()] = true
	}
	for _, n := range group {
		if words := n.resultWords(); words != "" && (len(kinds) > 1 || len(group) == 1) {
			n.extras = append(n.extras, words)
		}
	}
}

func (n *naming) resultWords() string {
	switch {
	case n.outcome.Result != nil && valueWords(n.outcome.Result) != "":
		return "gives_" + valueWords(n.outcome.Result)
	case n.outcome.Message != nil && n.outcome.Message.Kind == unit.Str:
		return "saying_" + textWords(n.outcome.Message.Text)
	}
	return ""
}

// byLetter is the last resort, for inputs that differ only where words do not reach.
func byLetter(group []*naming) {
	for i, n := range group {
		switch {
		case i > 0:
			n.extras = append(n.extras, "variant_"+strings.Map(func(r rune) rune { return r - '0' + 'a' }, strconv.Itoa(i)))
		case n.label() == "":
			n.extras = []string{"in_the_plain_case"}
		}
	}
}

// document states the path condition: all of it if it is short and the target's own, and else the
// parts that tell this test from the others.
func (c *Chooser) document(n *naming, holders map[*unit.Mark]int) {
	test := n.test
	facts := slices.DeleteFunc(slices.Clone(n.facts), func(m *unit.Mark) bool {
		return m.About != "" && !m.Holds && !slices.Contains(n.said, m) &&
			slices.ContainsFunc(n.facts, func(other *unit.Mark) bool { return other.About == m.About && other.Holds })
	})
	if n.cause != nil && !slices.Contains(facts, n.cause) {
		facts = append(slices.Clone(facts), n.cause)
	}
	rarest := slices.SortedStableFunc(slices.Values(facts), func(a, b *unit.Mark) int { return holders[a] - holders[b] })
	if len(facts) > mostConditions {
		rarest = rarest[:mostConditions/2]
	}
	var shown []string
	implied := 0
	for i, mark := range facts {
		if slices.Contains(test.Conditions, mark.Text) {
			continue
		}
		test.Conditions = append(test.Conditions, mark.Text)
		// That a loop ran goes without saying once something in it is stated.
		if mark.Loop && mark.Kind == unit.MarkBranch && mark.ID&1 == unit.SiteTrue && !slices.Contains(n.said, mark) && (i < len(facts)-1 || len(n.mixed) > 0) {
			implied++
			continue
		}
		if slices.Contains(n.said, mark) || !n.borrowed && slices.Contains(rarest, mark) {
			shown = append(shown, mark.Text)
		}
	}
	var clauses []string
	if len(shown) > 0 {
		ending := "."
		switch {
		case n.borrowed:
			ending = ", in the code that it calls."
		case len(shown)+implied < len(test.Conditions):
			ending = ",\namong other conditions."
		}
		clauses = append(clauses, "When "+strings.Join(shown, "\nand ")+ending)
	}
	mixed := slices.DeleteFunc(slices.Clone(n.mixed), func(m *unit.Mark) bool {
		return n.borrowed || n.cause != nil && unit.SiteOf(n.cause.ID) == unit.SiteOf(m.ID)
	})
	for _, mark := range mixed[:min(len(mixed), 3)] {
		if mark.Loop {
			clauses = append(clauses, "It loops while "+mark.Text+".")
		} else {
			clauses = append(clauses, "Some of the time "+mark.Text+".")
		}
	}
	for _, mark := range n.boundaries {
		if mark.ID&3 == unit.SiteEqual && len(n.boundaries) < 3 && len(n.mixed) == 0 && !n.borrowed && !mark.Repeats {
			clauses = append(clauses, "On the boundary "+mark.Text+".")
		}
	}
	clauses = slices.Compact(clauses)
	switch {
	case test.Reproduces:
		clauses = slices.Insert(clauses, 0, "Reproduces the logged crash. Once that is mended, assert the right result here.")
	case n.pick.Run.Status == unit.Crashed:
		clauses = append(clauses, "The code does not raise this on purpose: it may be a bug.")
	}
	test.Doc = strings.Join(clauses, "\n")
}
