package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/flow/scenario"
)

// read returns this shard's tests. It reads them all before any runs, and its error names every fault.
func (r *playRun) read(ctx context.Context) ([]*playJob, error) {
	if len(r.Files) == 0 {
		return nil, diag.New("no test was given").Hint("name an .ox.test file, a scenario, a suite or a folder")
	}
	var jobs []*playJob
	var faults []error
	for _, given := range r.Files {
		paths, err := r.find(given)
		faults = append(faults, err)
		for _, path := range paths {
			found, err := r.jobsOf(ctx, path)
			jobs, faults = append(jobs, found...), append(faults, r.shown(err))
		}
	}
	// A folder may hold a suite and the file that was written from it.
	seen := map[string]bool{}
	jobs = slices.DeleteFunc(jobs, func(job *playJob) bool {
		again := seen[job.path]
		seen[job.path] = true
		return again || !r.part.Has(r.fromRoot(job.path))
	})
	for _, job := range jobs {
		var err error
		job.memory, err = heal.ReadMemory(job.path + heal.MemorySuffix)
		if faults = append(faults, r.shown(err)); job.source != nil {
			faults = append(faults, r.unsetVariables(job))
		}
	}
	return jobs, errors.Join(faults...)
}

// find returns the files that an argument stands for, suites first.
func (r *playRun) find(given string) ([]string, error) {
	path, err := r.resolve(given)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case err != nil && filepath.Base(given) == given && filepath.Ext(given) == "":
		return r.scenarioReader().Find(given)
	case err != nil:
		return nil, diag.At(diag.Pos{File: given}, "%w", errors.Unwrap(err))
	case !info.IsDir():
		return []string{path}, nil
	}
	scenarios, _ := r.scenarioReader().Find(path) // finding none is no fault while there are other kinds
	paths := slices.Concat(
		scenario.FilesUnder(path, r.isSuite),
		scenario.FilesUnder(path, func(file string) bool { return strings.HasSuffix(file, oxtest.Suffix) }),
		slices.DeleteFunc(scenarios, r.isSuite),
	)
	if len(paths) == 0 {
		return nil, diag.At(diag.Pos{File: given}, "this folder has no .ox.test file, scenario or suite")
	}
	return paths, nil
}

func (r *playRun) jobsOf(ctx context.Context, path string) ([]*playJob, error) {
	if _, err := r.resolve(path); err != nil {
		return nil, err
	}
	if r.isSuite(path) {
		return r.suiteJobs(path)
	}
	job := &playJob{path: path}
	var err error
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case strings.HasSuffix(path, oxtest.Suffix):
		var text string
		if text, err = r.readTestFile(path); err == nil {
			err = r.takeOxtest(job, text)
		}
	case extension == ".yaml" || extension == ".yml":
		err = r.takeScenario(ctx, job)
	case isRecorderJSON(path):
		err = r.takeRecorderJSON(job)
	default:
		err = diag.At(diag.Pos{File: path}, "this is not a kind of file that can be played").
			Hint("play takes .ox.test files, scenarios and suites in YAML, and the JSON of Chrome's Recorder")
	}
	if err != nil {
		return nil, err
	}
	return []*playJob{job}, nil
}

// takeOxtest makes text the job's test.
func (r *playRun) takeOxtest(job *playJob, text string) error {
	source, warnings, err := heal.FromOxtest(job.path, r.relative(job.path), text)
	job.source = source
	r.warn(warnings...)
	return err
}

func (r *playRun) takeScenario(ctx context.Context, job *playJob) error {
	source, warnings, err := heal.FromScenario(ctx, heal.Scenario{
		Path: job.path, Options: r.scenarioOptions(), Name: r.relative,
		Inline: func(ctx context.Context, f *flow.Flow) (*flow.Flow, []string, error) {
			return inlineData(ctx, f, r.node)
		},
	})
	job.source = source
	r.warn(warnings...)
	return err
}

func (r *playRun) unsetVariables(job *playJob) error {
	f := job.source.Flow()
	var faults []error
	isSet := func(name string) bool {
		_, found := r.lookupEnvFor(job)(name)
		return found
	}
	for _, variable := range play.Variables(f) {
		if !isSet(variable.Name) {
			faults = append(faults, diag.At(variable.Pos, "the variable %s is not set", variable.Name).
				Hint("set it in the environment, or in a file given to --env"))
		}
	}
	at := slices.IndexFunc(f.Steps, func(s flow.Step) bool {
		return s.Action.Kind == flow.Navigate && s.Action.URL.Origin == 0 && strings.HasPrefix(string(s.Action.URL.Path), "/")
	})
	if at >= 0 && len(f.Origins) > 0 && f.Origins[0].URL == "" && !isSet("BASE_URL") && !isSet(f.Origins[0].Variable) {
		faults = append(faults, diag.At(f.Steps[at].Pos, "this path has no server").Hint("give the application's address with --base-url"))
	}
	return errors.Join(faults...)
}
