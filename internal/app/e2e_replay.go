package app

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/flow/verify"
)

// varyingKey is where a recording keeps what replays showed to vary, so that a later generation
// without a replay gives the same file.
const varyingKey = "varying"

// replay runs the job's flow if that was asked for, and takes out of it what is known to vary. It returns
// the note for the file's header, and whether the flow changed.
func (r *e2eRun) replay(ctx context.Context, job *e2eJob) (note string, changed bool, err error) {
	varying, err := r.knownVarying(job)
	if err != nil {
		return "", false, err
	}
	f, gained := job.flow, job.gains != nil && job.gains.Gains != nil
	if gained {
		varying = job.gains.Varying
		f = verify.Apply(f, varying)
	}
	if r.Verify {
		// Gains that have passed are as good as written down, since a second run must change nothing.
		isSettled := gained && (job.gains.PassedIn == flow.Comprehensive || job.gains.PassedIn == flow.Style(r.Style))
		if isSettled {
			defer r.explainOldGains(job)
		}
		outcome, err := r.verify(ctx, job, f, job.recording != "" || gained && !isSettled)
		switch {
		case err != nil:
			return "", false, err
		case !outcome.Passed:
			note, job.result.ReplayError = "Replayed under Playwright, and it failed.", outcome.Failure
		case r.Framework == "playwright":
			note, job.result.Verified = "Passed under Playwright.", true
		default:
			note = "Not run; the same steps passed under Playwright."
			job.warn(fmt.Sprintf("the steps passed under Playwright, but the %s file itself has not been run", r.Framework))
		}
		if outcome.Passed {
			varying = outcome.Varying
			if gained {
				varying = slices.Concat(job.gains.Varying, varying)
			}
			if gained && !isSettled {
				job.gains.Varying, job.gains.PassedIn = varying, flow.Style(r.Style)
			}
			if err := r.keepVarying(job, varying); err != nil {
				return "", false, err
			}
		}
	}
	for _, value := range varying {
		job.result.Varying = append(job.result.Varying, value.String())
	}
	if len(varying) > 0 {
		job.flow = verify.Apply(job.flow, varying)
	}
	return note, len(varying) > 0, nil
}

func (r *e2eRun) explainOldGains(job *e2eJob) {
	if job.result.ReplayError != "" {
		job.result.ReplayError += fmt.Sprintf("\nThese checks have passed before. If the application is right to have changed, delete %s and verify again.", r.relative(job.gains.path))
	}
}

func (r *e2eRun) tell(job *e2eJob, what string) {
	if r.Progress != nil {
		r.Progress(0, 0, job.result.Source+": "+what)
	}
}

func (r *e2eRun) verify(ctx context.Context, job *e2eJob, f *flow.Flow, loosen bool) (*verify.Result, error) {
	node, err := r.node()
	if err != nil {
		return nil, err
	}
	path := job.path
	if r.Framework != "playwright" {
		path = playwright.DefaultPath(r.Root, "", job.stem)
	}
	return verify.Run(ctx, f, verify.Options{
		Tools: r.tools, Node: node, Browser: r.Browser, Reset: r.Reset, Loosen: loosen, Secrets: job.secrets,
		Print:    flow.PrintOptions{Root: r.Root, Path: path},
		Progress: func(what string) { r.tell(job, what) },
	})
}

func (r *e2eRun) knownVarying(job *e2eJob) (varying []verify.Varying, err error) {
	if job.recording == "" {
		return nil, nil
	}
	s, err := r.openStore()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	data, err := s.Extra(job.recording, r.partKey(varyingKey))
	if err != nil || len(data) == 0 {
		return nil, err
	}
	err = json.Unmarshal(data, &varying)
	return varying, err
}

func (r *e2eRun) keepVarying(job *e2eJob, varying []verify.Varying) error {
	if job.recording == "" || r.Check {
		return nil
	}
	data, err := json.Marshal(varying)
	if err != nil {
		return err
	}
	s, err := r.openStore()
	if err != nil {
		return err
	}
	return errors.Join(s.SetExtra(job.recording, r.partKey(varyingKey), data), s.Close())
}
