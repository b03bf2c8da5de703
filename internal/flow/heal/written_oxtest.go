package heal

import (
	"context"
	"errors"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/oxtest"
)

type oxSource struct {
	*oxtest.File
	name string
	Change
}

// FromOxtest reads the text of the .ox.test file at path. name is what messages call it.
func FromOxtest(path, name, text string) (Source, []string, error) {
	file, err := oxtest.Read(path, name, text)
	if err != nil {
		return nil, nil, err
	}
	return &oxSource{file, name, Change{path, text, text}}, file.Warnings, nil
}

func (s *oxSource) Flow() *flow.Flow               { return s.File.Flow }
func (s *oxSource) Text() string                   { return s.After }
func (s *oxSource) Spell(l element.Locator) string { return oxtest.SpellLocator(l) }

func (s *oxSource) Place(_ *flow.Target, at diag.Pos) (diag.Pos, string, error) {
	if written := s.Selector(at.Line); written != "" {
		return at, written, nil
	}
	return at, "", errors.New("the selector of this command cannot be rewritten")
}

func (s *oxSource) Repaired(_ context.Context, repairs []Repair) (Source, error) {
	edits := make([]oxtest.Repair, len(repairs))
	for i, repair := range repairs {
		edits[i] = oxtest.Repair{Line: repair.At.Line, Locator: repair.Locator}
		if repair.Wait > 0 {
			wait := flow.Step{Tab: repair.Tab, Timeout: repair.Wait, Action: flow.Action{Kind: flow.WaitFor, Target: repair.Target, State: "attached"}}
			edits[i].Before = oxtest.Command(wait)
		}
	}
	text := s.File.Repaired(edits)
	file, err := oxtest.Read(s.Path, s.name, text)
	return &oxSource{file, s.name, Change{s.Path, s.Before, text}}, err
}

func (s *oxSource) Changes() []Change {
	if s.After == s.Before {
		return nil
	}
	return []Change{s.Change}
}
