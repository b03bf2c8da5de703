package app

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/timeline/store"
)

const (
	analysisFile   = "failure-analysis.json"
	analysisFormat = 1
)

// conclude takes a test's verdict, and saves what a passing run has proved.
func (r *playRun) conclude(job *playJob) error {
	result, test := job.result, &job.test
	test.Status, test.Attempts, test.TraceID = result.Status, len(result.Attempts), result.Attempts[len(result.Attempts)-1].TraceID
	if result.Status == heal.Failed {
		test.Failure = result.Failure()
		return nil
	}
	test.Heals = append(test.Heals, result.Heals...)
	changes := result.Source.Changes()
	for _, change := range changes {
		name := r.relative(change.Path)
		test.Diff += udiff.Unified("a/"+name, "b/"+name, change.Before, change.After)
	}
	unsaved := ""
	if r.Frozen && len(changes) > 0 {
		unsaved = "the repair works, and --frozen forbids saving it; run without --frozen, and commit the change"
	} else if err := r.saveChanges(changes); err != nil {
		unsaved = fmt.Sprintf("the repair works, and was not saved: %v", err)
	}
	if unsaved != "" {
		test.Status, test.Failure = heal.Failed, result.Attempts[0].Failure
		test.Failure.NotHealed = unsaved
		return nil
	}
	if memory := result.Memory; memory != nil {
		if err := atomicfile.Write(job.path+heal.MemorySuffix, memory.Text()); err != nil {
			r.warn(fmt.Sprintf("the fingerprints were not saved: %v", r.shown(err)))
		}
	}
	return nil
}

func (r *playRun) saveChanges(changes []heal.Change) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.writeRepairs(changes)
}

// writeRepairs writes the repaired files, unless one has been edited while the test ran. Two tests that share
// a file may make the same repair.
func (e Env) writeRepairs(changes []heal.Change) error {
	for _, change := range changes {
		data, err := os.ReadFile(change.Path)
		if err != nil {
			return err
		}
		if now := string(data); now != change.Before && now != change.After {
			return fmt.Errorf("%s changed while the test ran", e.relative(change.Path))
		}
	}
	for _, change := range changes {
		if err := atomicfile.Write(change.Path, []byte(change.After)); err != nil {
			return e.shown(err)
		}
	}
	return nil
}

func (r *playRun) result(s *store.Store, jobs []*playJob) (*PlayResult, error) {
	result := &PlayResult{Success: true, RunID: r.journal.ID(), Tests: []PlayTest{}, Reports: map[string]string{}, Usage: r.model.usage()}
	var err error
	if result.FailureAnalysis, err = r.writeAnalysis(jobs); err != nil {
		r.warn(fmt.Sprintf("the failure analysis was not saved: %v", r.shown(err)))
	}
	// The folder of a frozen run is outside the project, and is of our own choosing.
	free := r.Env
	free.Contained = false
	for _, format := range r.Reporters {
		if format == "console" {
			continue
		}
		if result.Reports[format], err = free.writeReport(s, result.RunID, format, r.artifacts+string(filepath.Separator)); err != nil {
			return nil, err
		}
	}
	for _, job := range jobs {
		result.Tests = append(result.Tests, job.test)
	}
	slices.Sort(r.warnings)
	result.Warnings = append([]string{}, slices.Compact(r.warnings)...)
	return result, nil
}

type analysedTest struct {
	File     string            `json:"file"`
	Status   string            `json:"status"`
	Failure  *heal.Failure     `json:"failure"`
	Attempts []analysedAttempt `json:"attempts"`
}

type analysedAttempt struct {
	Attempt int    `json:"attempt"`
	TraceID string `json:"trace_id"`
	Status  string `json:"status"`
	File    string `json:"file,omitempty"` // the test as it was run
	// Failure is the first. With Heals, the run went on past it, until StoppedBy if anything.
	Failure   *heal.Failure `json:"failure,omitempty"`
	Heals     []heal.Heal   `json:"heals,omitempty"`
	StoppedBy *heal.Failure `json:"stopped_by,omitempty"`
}

// writeAnalysis saves the history of each test that had a failure. With none, it removes that of an earlier run.
func (r *playRun) writeAnalysis(jobs []*playJob) (string, error) {
	var tests []analysedTest
	var faults []error
	stems := map[string]int{}
	for _, job := range jobs {
		stem := cmp.Or(fileStem(bareName(job.path)), "test")
		if stems[stem]++; stems[stem] > 1 {
			stem += fmt.Sprintf("-%d", stems[stem])
		}
		attempts, err := r.analyse(job, filepath.Join(r.artifacts, stem))
		if faults = append(faults, err); job.test.Status != heal.Passed {
			tests = append(tests, analysedTest{job.test.File, job.test.Status, job.test.Failure, attempts})
		}
	}
	path := filepath.Join(r.artifacts, analysisFile)
	if len(tests) == 0 {
		_ = os.Remove(path) // there seldom is one
		return "", errors.Join(faults...)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	faults = append(faults, encoder.Encode(map[string]any{"format": analysisFormat, "run_id": r.journal.ID(), "tests": tests}))
	return r.relative(path), errors.Join(append(faults, atomicfile.Write(path, text.Bytes()))...)
}

// analyse saves a test's evidence in files whose paths begin with stem.
func (r *playRun) analyse(job *playJob, stem string) (attempts []analysedAttempt, err error) {
	save := func(path string, data []byte) string {
		if len(data) == 0 {
			return ""
		}
		err = errors.Join(err, atomicfile.Write(path, data))
		return r.relative(path)
	}
	keep := func(f *heal.Failure, stem string) {
		// The page is saved as text, so that opening it runs none of its scripts.
		f.Screenshot, f.HTML = save(stem+".png", f.PNG), save(stem+".html.txt", []byte(f.Markup))
	}
	if job.result == nil {
		keep(job.test.Failure, stem)
		return []analysedAttempt{}, err
	}
	for i, attempt := range job.result.Attempts {
		name := fmt.Sprintf("%s-attempt-%d", stem, i+1)
		analysed := analysedAttempt{Attempt: i + 1, TraceID: attempt.TraceID, Status: heal.Passed, Failure: attempt.Failure, Heals: attempt.Heals}
		if attempt.Failure != nil {
			analysed.Status = heal.Failed
			keep(attempt.Failure, name)
		}
		if attempt.Stopped != nil && attempt.Stopped != attempt.Failure {
			analysed.StoppedBy = attempt.Stopped
			keep(attempt.Stopped, name+"-end")
		}
		if r.SaveAllAttempts {
			extension := strings.TrimPrefix(filepath.Base(job.path), bareName(job.path))
			analysed.File = save(name+extension, []byte(attempt.Source.Text()))
		}
		attempts = append(attempts, analysed)
	}
	return attempts, err
}
