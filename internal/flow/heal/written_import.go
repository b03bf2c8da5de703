package heal

import (
	"context"
	"errors"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/oxtest"
)

var errImported = errors.New("a file of another program is never rewritten; make a test of it with `testwright e2e --framework oxtest`")

type importedSource struct{ flow *flow.Flow }

// FromImport makes a source that can be played, but not repaired.
func FromImport(f *flow.Flow) Source { return importedSource{f} }

func (s importedSource) Flow() *flow.Flow             { return s.flow }
func (importedSource) Spell(l element.Locator) string { return oxtest.SpellLocator(l) }
func (importedSource) Changes() []Change              { return nil }

// Text is empty, because the file has its passwords in plain.
func (importedSource) Text() string { return "" }

func (importedSource) Place(_ *flow.Target, at diag.Pos) (diag.Pos, string, error) {
	return at, "", errImported
}

func (s importedSource) Repaired(context.Context, []Repair) (Source, error) { return s, errImported }
