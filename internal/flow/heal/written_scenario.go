package heal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/scenario"
)

// Scenario says how to read a scenario file.
type Scenario struct {
	Path    string
	Options scenario.Options
	// Name is what messages call a file.
	Name func(path string) string
	// Inline puts in the test data that is in the user's modules.
	Inline func(context.Context, *flow.Flow) (*flow.Flow, []string, error)
}

type scenarioSource struct {
	Scenario
	flow  *flow.Flow
	spans map[*flow.Target]scenario.Span
	// onDisk has the files that hold targets, as they were when first read. Options.Overlay has the repaired ones.
	onDisk map[string]string
}

// FromScenario reads a scenario. A repair may land in a file that it includes.
func FromScenario(ctx context.Context, s Scenario) (Source, []string, error) {
	source := &scenarioSource{Scenario: s, onDisk: map[string]string{}}
	warnings, err := source.read(ctx)
	return source, warnings, err
}

func (s *scenarioSource) read(ctx context.Context) ([]string, error) {
	f, spans, warnings, err := scenario.NewReader(s.Options).ReadWithSpans(s.Path)
	if err != nil {
		return nil, err
	}
	inlined, more, err := s.Inline(ctx, f)
	if err != nil {
		return nil, err
	}
	s.flow, s.spans = inlined, map[*flow.Target]scenario.Span{}
	copies := targetsOf(inlined)
	for i, target := range targetsOf(f) {
		span, found := spans[target]
		if !found || i >= len(copies) || hasReference(target.Locators[0]) {
			continue
		}
		s.spans[copies[i]], err = span, errors.Join(err, s.load(span.File))
	}
	return append(warnings, more...), errors.Join(err, s.load(s.Path))
}

func (s *scenarioSource) load(file string) error {
	if _, loaded := s.onDisk[file]; loaded {
		return nil
	}
	data, err := os.ReadFile(file)
	s.onDisk[file] = string(data)
	return err
}

func targetsOf(f *flow.Flow) (targets []*flow.Target) {
	for _, step := range f.Steps {
		targets = append(targets, step.Action.Target)
		for _, check := range step.Checks {
			targets = append(targets, check.Target)
		}
		for _, capture := range step.Captures {
			targets = append(targets, capture.Target)
		}
	}
	return targets
}

func (s *scenarioSource) Flow() *flow.Flow { return s.flow }

func (s *scenarioSource) Text() string { return s.text(s.Path) }

// Spell borrows the notation of .ox.test, which fits on a line whatever the YAML around it.
func (s *scenarioSource) Spell(l element.Locator) string { return oxtest.SpellLocator(l) }

func (s *scenarioSource) text(file string) string {
	return cmp.Or(s.Options.Overlay[file], s.onDisk[file])
}

func (s *scenarioSource) Place(target *flow.Target, at diag.Pos) (diag.Pos, string, error) {
	span, found := s.spans[target]
	text := s.text(span.File)
	if !found || span.End > len(text) {
		return at, "", errors.New("the selector is not written out in a YAML file, so it cannot be rewritten")
	}
	pos := diag.Pos{File: s.Name(span.File), Line: 1 + strings.Count(text[:span.Start], "\n")}
	return pos, s.Spell(target.Locators[0]), nil
}

func (s *scenarioSource) Repaired(ctx context.Context, repairs []Repair) (Source, error) {
	next := &scenarioSource{Scenario: s.Scenario, onDisk: s.onDisk}
	next.Options.Overlay = map[string]string{}
	maps.Copy(next.Options.Overlay, s.Options.Overlay)
	repairs = slices.SortedStableFunc(slices.Values(repairs), func(a, b Repair) int { return s.spans[b.Target].Start - s.spans[a.Target].Start })
	type place struct {
		file  string
		start int
	}
	// Two steps can come from one place: a file that is included twice, say.
	done := map[place]bool{}
	for _, repair := range repairs {
		span := s.spans[repair.Target]
		if repair.Locator == nil {
			return nil, fmt.Errorf("the element is only late; give the step `timeout: %d`", repair.Wait.Milliseconds())
		}
		if at := (place{span.File, span.Start}); !done[at] {
			text, err := span.Replace(next.text(span.File), *repair.Locator)
			if err != nil {
				return nil, err
			}
			next.Options.Overlay[span.File], done[at] = text, true
		}
	}
	_, err := next.read(ctx)
	return next, err
}

func (s *scenarioSource) Changes() (changes []Change) {
	for _, file := range slices.Sorted(maps.Keys(s.Options.Overlay)) {
		changes = append(changes, Change{file, s.onDisk[file], s.Options.Overlay[file]})
	}
	return changes
}
