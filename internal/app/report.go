package app

import (
	"cmp"
	"context"
	"io"
	"iter"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/report"
	"github.com/testwright/testwright/internal/timeline/store"
)

// ReportFormats are the values of --format.
var ReportFormats = report.FormatNames()

// ReportRequest is the options of `testwright report`.
type ReportRequest struct {
	// Sources is an id or a name, or JSON reports to merge. With none, the latest run is taken.
	Sources []string
	Format  string
	Out     string
	Force   bool
	// To, unless nil, takes the report in place of a file.
	To io.Writer
}

// ReportResult is the JSON of `testwright report`.
type ReportResult struct {
	Success  bool             `json:"success"`
	Warnings []string         `json:"warnings"`
	Path     string           `json:"path"`
	URL      string           `json:"url"`
	Format   string           `json:"format"`
	RunIDs   []string         `json:"run_ids"`
	Summary  timeline.Summary `json:"summary"`
}

// Report writes the report of a run or of one test, or merges reports.
func Report(ctx context.Context, env Env, request ReportRequest) (*ReportResult, error) {
	format, err := report.FormatFor(request.Format, request.Out)
	if err != nil {
		return nil, err
	}
	if env.namesFiles(request.Sources) {
		result, err := env.mergeReports(ctx, request, format)
		return result, env.shown(err)
	}
	return withStore(env, func(s *store.Store) (*ReportResult, error) {
		run, traceID, err := findOrLatest(s, strings.Join(request.Sources, ""))
		if err != nil {
			return nil, err
		}
		return env.reportRun(ctx, s, run, traceID, request, format)
	})
}

// writeReport writes the report of a run, and returns its path as the user would spell it. The format is
// html, json, junit or ctrf. out is a file if it has an extension, else a folder; empty is the store's own.
func (e Env) writeReport(s *store.Store, runID, formatName, out string) (path string, err error) {
	format, err := report.FormatFor(formatName, out)
	if err != nil {
		return "", err
	}
	run, err := s.Run(runID)
	if err != nil {
		return "", e.shown(err)
	}
	// A run that was interrupted still gets its report.
	result, err := e.reportRun(context.Background(), s, run, "", ReportRequest{Out: out}, format)
	if err != nil {
		return "", e.shown(err)
	}
	return result.Path, nil
}

func (e Env) namesFiles(sources []string) bool {
	if len(sources) != 1 {
		return len(sources) > 1
	}
	path, err := e.resolve(sources[0])
	info, missing := os.Stat(path)
	return err == nil && missing == nil && info.Mode().IsRegular() || strings.EqualFold(filepath.Ext(sources[0]), ".json")
}

func (e Env) mergeReports(ctx context.Context, request ReportRequest, format report.Format) (*ReportResult, error) {
	paths := make([]string, len(request.Sources))
	for i, source := range request.Sources {
		var err error
		if paths[i], err = e.resolve(source); err != nil {
			return nil, err
		}
	}
	merged, err := report.Merge(paths)
	if err != nil {
		return nil, err
	}
	request.Out = cmp.Or(request.Out, "testwright-"+format.FileName(merged))
	return e.deliver(ctx, merged, request, format)
}

func (e Env) reportRun(ctx context.Context, s *store.Store, run *timeline.Run, traceID string, request ReportRequest, format report.Format) (*ReportResult, error) {
	attempts, err := s.Attempts(run.ID)
	if err != nil {
		return nil, err
	}
	if traceID != "" && traceID != run.ID {
		// One test's report is not a shard's, and the command's status was not its own.
		attempts, run.Shard, run.ExitStatus = attemptsAt(attempts, traceID), "", nil
		format.Stem += "-" + strings.Map(hexOnly, traceID)
	}
	r := &report.Report{Runs: []timeline.Run{*run}, Attempts: attempts}
	r.Entries = func(wanted func(*timeline.Attempt) bool) iter.Seq2[*report.Entry, error] {
		return storedEntries(s, slices.DeleteFunc(slices.Clone(attempts), func(a timeline.Attempt) bool { return !wanted(&a) }))
	}
	request.Out = cmp.Or(request.Out, s.ReportFolder(run.ID))
	return e.deliver(ctx, r, request, format)
}

func storedEntries(s *store.Store, attempts []timeline.Attempt) iter.Seq2[*report.Entry, error] {
	return func(yield func(*report.Entry, error) bool) {
		for t, err := range s.Timelines(attempts) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(&report.Entry{Timeline: *t, Image: s.Screenshot(&t.Attempt)}, nil) {
				return
			}
		}
	}
}

func hexOnly(r rune) rune {
	if strings.ContainsRune("0123456789abcdef", r) {
		return r
	}
	return -1
}

// attemptsAt keeps all attempts at the test of which traceID is one.
func attemptsAt(attempts []timeline.Attempt, traceID string) []timeline.Attempt {
	var kept []timeline.Attempt
	for _, test := range timeline.Tests(attempts) {
		if slices.ContainsFunc(test, func(a *timeline.Attempt) bool { return a.TraceID == traceID }) {
			for _, a := range test {
				kept = append(kept, *a)
			}
		}
	}
	return kept
}

func (e Env) deliver(ctx context.Context, r *report.Report, request ReportRequest, format report.Format) (*ReportResult, error) {
	result := &ReportResult{Success: true, Warnings: []string{}, Format: format.Name, Summary: r.Summary()}
	for _, run := range r.Runs {
		result.RunIDs, result.Warnings = append(result.RunIDs, run.ID), append(result.Warnings, unfinished(&run)...)
	}
	write := func(out io.Writer) error { return format.Write(untilCancelled{ctx, out}, r) }
	if request.To != nil {
		return result, write(request.To)
	}
	path, err := e.reportPath(request, format.FileName(r))
	if err != nil {
		return nil, err
	}
	result.Path, result.URL = e.relative(path), fileURL(path)
	return result, atomicfile.Stream(path, write)
}

type untilCancelled struct {
	ctx context.Context
	out io.Writer
}

func (w untilCancelled) Write(data []byte) (int, error) {
	if err := context.Cause(w.ctx); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}

// reportPath takes name for the file in a folder, which is ours to replace.
func (e Env) reportPath(request ReportRequest, name string) (string, error) {
	path, err := e.resolve(request.Out)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() || err != nil && (filepath.Ext(request.Out) == "" || os.IsPathSeparator(request.Out[len(request.Out)-1])) {
		return e.resolve(filepath.Join(path, name))
	}
	if err == nil && info.Size() > 0 && !request.Force && !report.IsOurs(path) {
		return "", diag.At(diag.Pos{File: path}, "this file is not a report of testwright, and was left as it is").
			Hint("name another file, or pass --force to overwrite it")
	}
	return path, nil
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}
