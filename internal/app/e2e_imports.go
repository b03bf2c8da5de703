package app

import (
	"cmp"
	"context"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/har"
)

func (r *e2eRun) readImport(ctx context.Context, job *e2eJob) error {
	job.stem = cmp.Or(fileStem(strings.TrimSuffix(bareName(job.file), ".har")), "imported")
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
	options := har.Options{Ignored: assertions.IsNoise(), LastN: r.LastNActions}
	if r.URLFilter != "" {
		options.Wanted = derive.URLFilter(r.URLFilter)
	}
	archive, err := r.readHAR(ctx, job.file, options)
	if err != nil {
		return err
	}
	if job.flow, err = derive.Requests(archive.Events, derive.Options{Assertions: assertions}); err != nil {
		return diag.At(diag.Pos{File: job.file}, "%w", err)
	}
	job.flow.Name, job.flow.Source = job.stem, r.importName(job.file)
	job.flow.Notes = append(archive.Notes, job.flow.Notes...)
	job.warnings = append(job.warnings, job.flow.Notes...)
	return nil
}
