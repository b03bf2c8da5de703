package handwritten

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow/heal/handwritten/source"
	"github.com/testwright/testwright/internal/timeline/runners"
)

var finders = map[string]element.Strategy{
	"locator": element.CSS, "getByRole": element.Role, "getByLabel": element.Label, "getByPlaceholder": element.Placeholder,
	"getByText": element.Text, "getByAltText": element.Alt, "getByTitle": element.Title, "getByTestId": element.TestID,
}

var positions = []string{"first", "last", "nth"}

// A segment is a call that finds elements, and those after it that pick among them: links[from:to].
type segment struct{ from, to int }

// segmentsOf returns those in the innermost frame. Each is sought inside the one before.
func segmentsOf(links []runners.Link) (segments []segment) {
	isEntering := false
	for i, link := range links {
		switch {
		case finders[link.Method] != "":
			if isEntering {
				segments, isEntering = nil, false
			}
			segments = append(segments, segment{i, i + 1})
		case len(segments) > 0:
			segments[len(segments)-1].to = i + 1
		}
		isEntering = isEntering || entersFrame(link)
	}
	return segments
}

// isRepairable leaves out a choice of locators, and one that is built from another in ways that cannot be followed.
func isRepairable(links []runners.Link) bool {
	return len(segmentsOf(links)) > 0 && !slices.ContainsFunc(links, func(l runners.Link) bool {
		return l.Method == "or" || l.Method == "owner" || l.Method == "locator" && l.Values["0"].Kind != "string"
	})
}

func isPosition(link runners.Link) bool { return slices.Contains(positions, link.Method) }

// isFilter reports whether a link picks by content.
func isFilter(link runners.Link) bool {
	return link.Method == "and" || slices.ContainsFunc(slices.Collect(maps.Keys(link.Values)), source.IsFilter)
}

// narrows reports whether links pick one of many, so that the same calls may serve for the others too.
func narrows(links []runners.Link) bool {
	return slices.ContainsFunc(links, isFilter) || slices.ContainsFunc(links, isPosition)
}

// locatorOf is a finder as the rules know it, without its filters.
func locatorOf(link runners.Link) element.Locator {
	l := element.Locator{By: finders[link.Method], Exact: link.Values["1.exact"].Text == "true"}
	text, sought := &l.Value, link.Values["0"]
	if l.By == element.Role {
		l.Value, text, sought = sought.Text, &l.Name, link.Values["1.name"]
	}
	if *text, l.Pattern = sought.Text, sought.Kind == "pattern"; l.Pattern {
		*text = sought.Text[1:strings.LastIndex(sought.Text, "/")]
	}
	if path, isNamed := strings.CutPrefix(l.Value, "xpath="); l.By == element.CSS && (isNamed || strings.HasPrefix(strings.TrimLeft(path, "(."), "/")) {
		l.By, l.Value = element.XPath, path
	}
	return l
}

// keyOf tells a call from every other, whatever it is filtered by.
func keyOf(link runners.Link, at source.Spot) string {
	return fmt.Sprint(at, locatorOf(link))
}

// A plan is the repairs for one use, by the first link that each replaces.
type plan map[int]*repair

// steps builds the links up to an index.
func (p plan) steps(to int) (steps []runners.Step) {
	for i := 0; i < to; i++ {
		r := p[i]
		if r == nil {
			steps = append(steps, runners.Step{Link: new(i)})
			continue
		}
		for _, step := range r.steps {
			if step.Link != nil {
				step.Link = new(i)
			}
			steps = append(steps, step)
		}
		i += r.length - 1
	}
	return steps
}

func (p plan) with(at int, r *repair) plan {
	more := plan{}
	maps.Copy(more, p)
	more[at] = r
	return more
}

func css(selector string) runners.Step {
	return runners.Step{Method: "locator", Set: map[string]any{"0": selector}}
}
