package cli

import (
	"fmt"
	"strings"
)

// mostAlike is how many files may have the same warning before it is printed only once.
const mostAlike = 3

// foldWarnings joins the warnings that differ only in the place with which they begin, so that one cause in
// a large folder does not bury the others. The JSON result keeps them all.
func foldWarnings(warnings []string) []string {
	cause := func(warning string) string {
		if place, rest, found := strings.Cut(warning, ": "); found && strings.Contains(place, ".") && !strings.Contains(place, " ") {
			return rest
		}
		return warning
	}
	counts := map[string]int{}
	for _, warning := range warnings {
		counts[cause(warning)]++
	}
	var folded []string
	for _, warning := range warnings {
		switch count := counts[cause(warning)]; {
		case count > mostAlike:
			folded = append(folded, fmt.Sprintf("%s (and in %d more places, which --json lists)", warning, count-1))
			delete(counts, cause(warning))
		case count > 0:
			folded = append(folded, warning)
		}
	}
	return folded
}
