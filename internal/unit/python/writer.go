package python

import (
	"context"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/python/printer"
	"github.com/testwright/testwright/internal/unit/python/probe"
	"github.com/testwright/testwright/internal/unit/python/verify"
)

// The search runs with hash seed 0 in UTC. Verification and further observations use others.
const verifierSeed = 1

var zones = []string{"XXX-13:45", "XXX+11:30", "XXX-5"}

// Writer prints the suites of one test file, and runs them where that file will be.
type Writer struct {
	Options printer.Options
	// Dress turns printed text into the file's final text.
	Dress      func(ctx context.Context, body string) (string, error)
	Root, Path string
	// Warnings are from the last verification.
	Warnings []string

	runner *verify.Runner
}

// Start loads the test runner in the background. The caller must call Close.
func (w *Writer) Start(ctx context.Context, config probe.Config) (err error) {
	config.HashSeed, config.TZ = verifierSeed, zones[0]
	w.runner, err = verify.Start(ctx, config, w.Options.Framework)
	return err
}

// Close ends the runner.
func (w *Writer) Close() { _ = w.runner.Close() }

// Print spells a suite, and gives the runner's name for each test.
func (w *Writer) Print(suite *unit.Suite) (string, map[*unit.Test]string) {
	return printer.Print(suite, w.Options)
}

// Verify runs a suite on the real module, and returns why each test that did not pass failed.
func (w *Writer) Verify(ctx context.Context, suite *unit.Suite) (map[*unit.Test]string, error) {
	body, ids := w.Print(suite)
	text, err := w.Dress(ctx, body)
	if err != nil {
		return nil, err
	}
	report, err := w.runner.Run(ctx, verify.Job{Root: w.Root, Path: w.Path, Text: text, Thorough: true})
	if err != nil {
		return nil, err
	}
	w.Warnings = report.Warnings
	results := map[string]verify.Result{}
	for _, result := range report.Tests {
		results[result.ID] = result
	}
	failed := map[*unit.Test]string{}
	for test, id := range ids {
		whole, _, _ := strings.Cut(id, "[")
		result, ran := results[id]
		if outer, ok := results[whole]; ok && !outer.Passed {
			result, ran = outer, true
		}
		byProject := result.Message
		if strings.HasPrefix(byProject, "was ") {
			byProject = "the test " + byProject
		}
		switch {
		case !ran:
			failed[test] = "the test runner did not run its test"
		case result.Blocked != "":
			failed[test] = "under the test runner it " + result.Blocked
		case result.Stage == verify.StageOrder && isProjectsDoing.MatchString(result.Message):
			failed[test] = "under the project's test set-up, " + byProject
		case !result.Passed:
			// The runner's own message holds values that vary, and this one ends up in a report.
			failed[test] = "its outcome was another under the test runner (" + stages[result.Stage] + ")"
		}
	}
	return failed, nil
}

// isProjectsDoing matches the failures that a conftest.py or a plugin causes, whatever the test.
var isProjectsDoing = lazyre.New(`^(a fixture raises|was skipped|was deselected)`)

var stages = map[string]string{
	verify.StageOrder: "in a new process", verify.StageRepeat: "on a second run", verify.StageReverse: "in reverse order",
	verify.StageSorted: "in another order", verify.StageAlone: "on its own", verify.StageClock: "on another day",
}

// Failing runs a test file as it is, and returns the tests that do not pass.
func (w *Writer) Failing(ctx context.Context, text string) ([]verify.Result, error) {
	report, err := w.runner.Run(ctx, verify.Job{Root: w.Root, Path: w.Path, Text: text})
	if err != nil {
		return nil, err
	}
	var failing []verify.Result
	for _, result := range report.Tests {
		if !result.Passed {
			failing = append(failing, result)
		}
	}
	return failing, nil
}

var testDefinition = lazyre.New(`(?m)^[ \t]*def test_([^\s(]+)\(`)

// TestNames returns the names of the tests in a file, less their "test_".
func TestNames(text string) []string {
	var names []string
	for _, match := range testDefinition.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// DjangoSetup is the code that readies a Django project for the import of its modules.
func DjangoSetup(settings string) string {
	return "import os\n\nimport django\n\nos.environ.setdefault(\"DJANGO_SETTINGS_MODULE\", " +
		printer.Source(unit.Scalar(unit.Str, settings)) + ")\ndjango.setup()"
}
