package regen

import (
	"slices"

	"github.com/testwright/testwright/internal/lazyre"
)

// scenarioMarker is one of the comments with which the test of a scenario starts.
var scenarioMarker = lazyre.New(`^(//|#) (@spec |AUTO-GENERATED: |Generated from: )`)

const mostMarkers = 3

// leadingMarkers counts the scenario's markers at the start of lines. Other tools look for them on a
// file's first lines, so the header goes below them.
func leadingMarkers(lines []string) int {
	n := 0
	for n < min(len(lines), mostMarkers) && scenarioMarker.MatchString(lines[n]) {
		n++
	}
	return n
}

// splitPreamble parts the comments above the header into a person's own and the scenario's markers.
func splitPreamble(lines []string) (preamble, generated []string) {
	at := len(lines)
	if i := slices.IndexFunc(lines, scenarioMarker.MatchString); i >= 0 {
		at = i
	}
	return lines[:at:at], slices.Clone(lines[at:])
}

// opensTest reports whether a statement is the start of a Playwright or Cypress test.
func (s statement) opensTest() bool {
	call := s.tokens[1:]
	if len(call) > 2 && call[0].is(".") && call[1].is("only", "skip", "fixme") {
		call = call[2:]
	}
	return s.startsWith("test", "it") && len(call) > 0 && call[0].is("(")
}
