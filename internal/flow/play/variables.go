package play

import (
	"path/filepath"
	"slices"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/playwright"
)

// Variable is an environment variable that a flow must have, and the first step that needs it.
type Variable = struct {
	Name string
	Pos  diag.Pos
}

// Variables lists them, so that a run can be refused before a browser starts. That of the first origin is left
// out, since either of two may give it.
func Variables(f *flow.Flow) []Variable {
	var variables []Variable
	nowhere := flow.PrintOptions{Root: string(filepath.Separator), Path: string(filepath.Separator) + "play.mjs"}
	base := jstest.OriginOf(f, 0).Variable
	for _, step := range f.Steps {
		// What a printed test of the step reads is what the step needs.
		alone := &flow.Flow{Origins: f.Origins, Rows: f.Rows, Steps: []flow.Step{step}}
		printed, err := playwright.Print(alone, nowhere)
		if err != nil {
			continue
		}
		for _, name := range printed.Secrets {
			if name != base && !slices.ContainsFunc(variables, func(v Variable) bool { return v.Name == name }) {
				variables = append(variables, Variable{Name: name, Pos: step.Pos})
			}
		}
	}
	return variables
}
