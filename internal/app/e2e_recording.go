package app

import (
	"cmp"
	"fmt"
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
		Part: r.Part, HasSession: r.StorageState != "",
		TestName: r.TestName, LastN: r.LastNActions, URLFilter: r.URLFilter, Assertions: assertions, Reproduction: r.Reproduction,
	})
	if err != nil {
		return nil, err
	}
	name := cmp.Or(run.Name, run.ID)
	f.Source = "recording " + name
	stem := cmp.Or(fileStem(strings.ToLower(cmp.Or(r.TestName, run.Name, f.Name))), "recording")
	job := &e2eJob{recording: run.ID, stem: stem, flow: f, warnings: slices.Clone(run.Notes), result: E2EFile{Source: name}}
	if r.Part != 0 {
		f.Source += fmt.Sprint(", part ", r.Part)
		if r.TestName == "" && run.Name != "" {
			job.stem += fmt.Sprint("-part-", r.Part)
		}
		if part := derive.Parts(recorded)[r.Part-1]; part.AfterLogin && part.LoginPart == 0 && r.StorageState == "" {
			job.warn(fmt.Sprintf("part %d begins after a login that came before the recording, and its test starts signed out: "+
				"record the login too, or give --storage-state a file from `npx playwright open --save-storage=FILE URL`", r.Part))
		}
	}
	return job, nil
}

// partKey keeps what is stored about one part of a recording apart from the others'.
func (r *e2eRun) partKey(key string) string {
	if r.Part == 0 {
		return key
	}
	return fmt.Sprint(key, "-part-", r.Part)
}
