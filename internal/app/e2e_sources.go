package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/oxtest"
)

// read makes a job for each flow that the request names. A file that cannot be read is a job that has failed.
func (r *e2eRun) read(ctx context.Context) ([]*e2eJob, error) {
	wanted, err := parseTags(r.Tags)
	if err != nil {
		return nil, err
	}
	sources := r.Sources
	switch {
	case len(sources) > 0:
	case len(wanted) > 0 || r.Only == ScenarioSource:
		sources = []string{r.Root}
	default:
		sources = []string{""}
	}
	var jobs []*e2eJob
	seen := map[string]bool{}
	for _, source := range sources {
		found, err := r.find(source)
		if err != nil {
			return nil, r.shown(err)
		}
		for _, job := range found {
			if key := job.file + job.recording; !seen[key] {
				seen[key], jobs = true, append(jobs, job)
			}
		}
	}
	workers := runtime.GOMAXPROCS(0)
	if slices.ContainsFunc(jobs, func(job *e2eJob) bool { return job.imported == archiveHAR }) {
		workers = 1 // each may take all the memory that is allowed
	}
	if err := eachJob(ctx, jobs, workers, r.readFile); err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(job *e2eJob) bool { return job.err == nil && !hasTags(job.flow, wanted) })
	switch {
	case len(jobs) == 0 && len(wanted) > 0:
		return nil, diag.New("no scenario has the tags %s", strings.Join(r.Tags, " and ")).Hint("a scenario's tags are under its `tags` key")
	case len(jobs) == 0:
		return nil, diag.New("found no scenario in %s", strings.Join(sources, " or ")).Hint("a scenario is a YAML file with `steps`")
	case len(jobs) > 1 && r.TestName != "":
		return nil, diag.New("%d tests cannot share the name %q", len(jobs), r.TestName).Hint("give one source, or leave the name out")
	}
	return jobs, nil
}

// find takes a source as a path if there is one, else as a recording, else as a scenario's id.
func (r *e2eRun) find(source string) ([]*e2eJob, error) {
	if r.Only == RecordingSource || source == "" {
		job, err := r.fromRecording(source)
		return []*e2eJob{job}, err
	}
	path, err := r.resolve(source)
	if err != nil {
		return nil, err
	}
	_, missing := os.Stat(path)
	if kind := importKindOf(path); kind != notImported || missing == nil && strings.HasSuffix(path, oxtest.Suffix) {
		return []*e2eJob{{file: path, imported: kind, result: E2EFile{Source: r.relative(path)}}}, nil
	}
	if r.Only == ImportSource {
		cause := cmp.Or(errors.Unwrap(missing), errors.New("this is neither the JSON of Chrome's Recorder nor a HAR file"))
		return nil, diag.At(diag.Pos{File: source}, "%w", cause).Hint("give a .json, .har or .zip file under %s", r.Dir)
	}
	if missing == nil {
		return r.scenarioJobs(path)
	}
	var noRecording error
	if r.Only == AnySource {
		if _, _, noRecording = r.recording(source); noRecording == nil {
			job, err := r.fromRecording(source)
			return []*e2eJob{job}, err
		}
	}
	if extension := strings.ToLower(filepath.Ext(source)); strings.ContainsAny(source, `/\`) || slices.Contains([]string{".yaml", ".yml", ".test", ".json", ".har", ".zip"}, extension) {
		return nil, diag.At(diag.Pos{File: source}, "%w", errors.Unwrap(missing)).Hint("paths start from %s", r.Dir)
	}
	jobs, noScenario := r.scenarioJobs(source)
	if noScenario != nil && noRecording != nil {
		return nil, diag.New("%q is not a file; %v; %v", source, noRecording, noScenario).
			Hint("%s", cmp.Or(diag.HintOf(noScenario), diag.HintOf(noRecording)))
	}
	return jobs, noScenario
}

func (r *e2eRun) scenarioJobs(source string) ([]*e2eJob, error) {
	files, err := r.scenarios.Find(source)
	jobs := make([]*e2eJob, len(files))
	for i, file := range files {
		jobs[i] = &e2eJob{file: file, result: E2EFile{Source: r.relative(file)}}
	}
	return jobs, err
}

func (r *e2eRun) readFile(ctx context.Context, job *e2eJob) (err error) {
	if job.file == "" {
		return nil
	}
	if r.Part > 0 {
		return diag.New("only a recording has parts, and %s is a file", job.result.Source).Hint("leave the part out")
	}
	if job.imported != notImported {
		return r.readImport(ctx, job)
	}
	if strings.HasSuffix(job.file, oxtest.Suffix) {
		file, err := r.readOxtest(job.file)
		if err != nil {
			return err
		}
		job.flow, job.warnings = file.Flow, file.Warnings
	} else if job.flow, job.warnings, err = r.scenarios.Read(job.file); err != nil {
		return err
	}
	job.stem = cmp.Or(fileStem(job.flow.ID), fileStem(bareName(job.file)), "scenario")
	if r.LastNActions > 0 {
		job.warn("last_n_actions concerns recordings only, and was ignored")
	}
	return nil
}

func (r *e2eRun) assertions() (derive.Assertions, error) {
	given := strings.TrimSpace(r.Assertions)
	switch {
	case given == "":
		return derive.DefaultAssertions(), nil
	case strings.HasPrefix(given, "{"):
		return derive.ParseAssertions([]byte(given), "assertions")
	}
	path, err := r.resolve(given)
	if err != nil {
		return derive.Assertions{}, err
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return derive.Assertions{}, diag.At(diag.Pos{File: given}, "cannot read the assertions: %w", errors.Unwrap(err)).
			Hint(`give a file, or JSON such as {"console": {"enabled": false}}`)
	}
	return derive.ParseAssertions(data, r.relative(path))
}

// parseTags gathers the values of each key. Of one key's values, any will do.
func parseTags(tags []string) (map[string][]string, error) {
	wanted := map[string][]string{}
	for _, tag := range tags {
		key, values, _ := strings.Cut(tag, "=")
		if key == "" || values == "" {
			return nil, diag.New("%q is not a tag", tag).Hint("write it as module=inventory or smoke=true")
		}
		wanted[key] = append(wanted[key], strings.Split(values, ",")...)
	}
	return wanted, nil
}

func hasTags(f *flow.Flow, wanted map[string][]string) bool {
	for key, values := range wanted {
		isWanted := func(value string) bool {
			return slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, value) })
		}
		if !slices.ContainsFunc(f.Tags, func(tag flow.Tag) bool { return tag.Key == key && slices.ContainsFunc(tag.Values, isWanted) }) {
			return false
		}
	}
	return true
}
