package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/har"
)

func (r *e2eRun) readImport(ctx context.Context, job *e2eJob) error {
	job.stem = cmp.Or(fileStem(strings.TrimSuffix(bareName(job.file), ".har")), "imported")
	if r.Part > 0 {
		job.warn("part concerns recordings only, and was ignored")
	}
	if job.imported == archiveHAR {
		return r.readArchive(ctx, job)
	}
	imported, err := r.readRecorderJSON(job.file)
	if err != nil {
		return err
	}
	job.flow, job.warnings, job.secrets = imported.Flow, imported.Warnings, imported.Secrets
	if r.LastNActions > 0 || r.URLFilter != "" {
		job.warn("last_n_actions and url_filter do not apply to a Recorder file, and were ignored")
	}
	return nil
}

func (r *e2eRun) readArchive(ctx context.Context, job *e2eJob) error {
	assertions, err := r.assertions()
	if err != nil {
		return err
	}
	options := har.Options{LastN: r.LastNActions}
	if r.URLFilter != "" {
		options.Wanted = derive.URLFilter(r.URLFilter)
	}
	if job.flow, err = r.archiveFlow(ctx, job.file, options, assertions); err != nil {
		return err
	}
	job.flow.Name = job.stem
	job.warnings = append(job.warnings, job.flow.Notes...)
	return nil
}
