package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/derive"
)

func (r *e2eRun) fromRecording(idOrName string) (*e2eJob, error) {
	assertions, err := r.assertions()
	if err != nil {
		return nil, err
	}
	run, recorded, err := r.recording(idOrName)
	if err != nil {
		return nil, err
	}
	f, err := derive.Flow(recorded, derive.Options{
		TestName: r.TestName, LastN: r.LastNActions, URLFilter: r.URLFilter, Assertions: assertions, Reproduction: r.Reproduction,
	})
	if err != nil {
		return nil, err
	}
	name := cmp.Or(run.Name, run.ID)
	f.Source = "recording " + name
	stem := cmp.Or(fileStem(strings.ToLower(cmp.Or(r.TestName, run.Name, f.Name))), "recording")
	return &e2eJob{recording: run.ID, stem: stem, flow: f, warnings: slices.Clone(run.Notes), result: E2EFile{Source: name}}, nil
}
