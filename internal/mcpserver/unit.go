package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// maxSurvivors keeps mutants, which is an object and so is never cut, well inside a page.
const maxSurvivors = 50

// unitArguments has no python, node, z3, setup or env: what runs, and with which secrets, is for the
// project's owner to configure and not for the caller.
type unitArguments struct {
	Code         string `json:"code,omitempty" jsonschema:"Python, JavaScript or TypeScript source text. Give this or file_path."`
	FilePath     string `json:"file_path,omitempty" jsonschema:"A source file under the project root. Give this or code."`
	FunctionName string `json:"function_name,omitempty" jsonschema:"A function, Class.method or class. Default: the first public function, or with crash_log the one that crashed."`
	ModuleName   string `json:"module_name,omitempty" jsonschema:"With code: the module name that the tests import it by."`
	Language     string `json:"language,omitempty" enum:"python javascript typescript" jsonschema:"With code: its language. Default: told from the framework and the code."`
	Framework    string `json:"framework,omitempty" enum:"pytest unittest jest mocha vitest" jsonschema:"Default: the project's own, else pytest or vitest."`
	DataDriven   *bool  `json:"data_driven,omitempty" jsonschema:"Write tests of one shape as a table of cases."`
	CrashLog     string `json:"crash_log,omitempty" jsonschema:"The text of a log with a traceback or a stack trace. A test that reproduces the crash is searched for."`
	FromTrace    string `json:"from_trace,omitempty" jsonschema:"A trace id whose backend logs hold a crash to reproduce. It needs neither code nor file_path."`
	MaxTests     int    `json:"max_tests,omitempty" minimum:"1" jsonschema:"Keep this many of each function's most valuable tests."`
	Effort       string `json:"effort,omitempty" enum:"quick normal deep" jsonschema:"How hard to search. Default: the project's setting, else normal."`
	Seed         *int64 `json:"seed,omitempty" jsonschema:"Seeds the search. The same seed gives the same tests."`
	Out          string `json:"out,omitempty" jsonschema:"A file or folder under the project root to write the tests to. The result then has no code."`
	Force        bool   `json:"force,omitempty" jsonschema:"With out: overwrite a file that a person wrote or edited."`
	Accept       bool   `json:"accept,omitempty" jsonschema:"With out: take the new values where tests written earlier now fail."`
}

type unitAnswer struct {
	app.FunctionResult
	// This hides the embedded field, so that it can be left out when the code went to a file.
	TestCode     string           `json:"test_code,omitempty"`
	Error        string           `json:"error,omitempty"`
	Hint         string           `json:"hint,omitempty"`
	Warnings     []string         `json:"warnings"`
	Framework    string           `json:"framework"`
	Verified     bool             `json:"verified" jsonschema:"The tests have passed under the real runner."`
	Reproducible bool             `json:"reproducible" jsonschema:"False if the time limit cut the search short."`
	Branches     app.Branches     `json:"branches"`
	Mutants      *app.Mutants     `json:"mutants" jsonschema:"Small faults put into the code, and how many the tests caught."`
	Uncovered    []app.Uncovered  `json:"uncovered"`
	Findings     []app.Finding    `json:"findings" jsonschema:"Crashes, hangs, varying results and blocked calls that the search met."`
	Confinement  string           `json:"confinement,omitempty"`
	Path         string           `json:"path,omitempty"`
	Status       string           `json:"status,omitempty"`
	NewPath      string           `json:"new_path,omitempty" jsonschema:"Where the tests went, if the file at path was left alone."`
	Regressions  []app.Regression `json:"regressions,omitempty"`
}

func (s *server) addGenerateUnitTests() error {
	return addTool(s, &mcp.Tool{
		Name:  "generate_unit_tests",
		Title: "Generate unit tests",
		Description: "Write unit tests for a Python, JavaScript or TypeScript function or class. It runs the code in confinement, " +
			"solves for inputs that take each branch, asserts what it observed, and runs the tests before returning them. " +
			"The tests pin present behaviour, so check that the expected values are the intended ones, and read findings " +
			"for likely bugs. It writes nothing unless out is given. A slow call answers with a job_id for get_job.",
		Annotations: &mcp.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)},
	}, s.generateUnitTests)
}

func (s *server) generateUnitTests(ctx context.Context, env app.Env, settings *config.Config, arguments unitArguments) (*unitAnswer, error) {
	const oneSource = "Either 'code' or 'file_path' must be provided"
	switch {
	case arguments.Code == "" && arguments.FilePath == "" && arguments.FromTrace == "":
		return nil, diag.New(oneSource).Hint("give the source text as code, or a file under the project root as file_path")
	case arguments.Code != "" && arguments.FilePath != "":
		return nil, diag.New(oneSource).Hint("both were given; leave one out")
	case arguments.FilePath != "" && isFolderUnder(env.Root, arguments.FilePath):
		return nil, diag.At(diag.Pos{File: arguments.FilePath}, "is a folder, and file_path takes one file").
			Hint("call the tool for each file, or run `testwright unit` on the folder")
	}
	env.Offline = s.offline(settings.Unit.Shared)
	request := unitRequest(arguments, settings.Unit)
	result, err := s.Unit(ctx, env, request)
	if err != nil {
		return nil, err
	}
	if len(result.Files) != 1 {
		return nil, diag.New("expected one module, and found %d", len(result.Files)).Hint("give file_path one source file")
	}
	if file := result.Files[0]; file.Status == app.StatusFailed {
		return nil, diag.New("%s", file.Error).Hint("%s", file.Hint)
	}
	answer := answerUnit(result, request)
	if arguments.FilePath != "" && arguments.ModuleName != "" {
		answer.Warnings = append(answer.Warnings, "module_name was ignored, because a file is imported by its own name")
	}
	return answer, nil
}

// isFolderUnder looks at nothing outside root. Refusing such a path is for package app.
func isFolderUnder(root, path string) bool {
	if relative, err := filepath.Rel(root, path); err == nil {
		path = relative
	}
	project, err := os.OpenRoot(root)
	if err != nil {
		return false
	}
	defer func() { _ = project.Close() }()
	info, err := project.Stat(path)
	return err == nil && info.IsDir()
}

// unitRequest passes over the configured out and shard: a call writes only when it is asked to, and
// its one module must not fall to another shard.
func unitRequest(arguments unitArguments, settings config.Unit) app.UnitRequest {
	request := app.UnitRequest{
		FirstFunction: true,
		FromTrace:     arguments.FromTrace,
		Framework:     cmp.Or(arguments.Framework, settings.Framework),
		DataDriven:    orConfigured(arguments.DataDriven, settings.DataDriven),
		MaxTests:      cmp.Or(arguments.MaxTests, settings.MaxTests),
		Effort:        cmp.Or(arguments.Effort, settings.Effort),
		Seed:          orConfigured(arguments.Seed, settings.Seed),
		Timeout:       settings.Timeout,
		Python:        settings.Python,
		Node:          settings.Node,
		Z3:            settings.Z3,
		EnvFile:       settings.EnvFile,
		Setup:         settings.Setup,
		Jobs:          settings.Jobs,
	}
	if arguments.FilePath != "" {
		request.Paths = []string{arguments.FilePath}
	} else {
		request.Code, request.ModuleName, request.Language = arguments.Code, arguments.ModuleName, arguments.Language
	}
	if arguments.FunctionName != "" {
		request.Functions = []string{arguments.FunctionName}
	}
	if arguments.CrashLog != "" {
		request.CrashLog, request.CrashLogName = arguments.CrashLog, "crash_log"
	}
	if arguments.Out == "" || arguments.Out == "-" {
		request.Print = true
	} else {
		request.Out, request.Force, request.Accept = arguments.Out, arguments.Force, arguments.Accept
	}
	return request
}

func answerUnit(result *app.UnitResult, request app.UnitRequest) *unitAnswer {
	file := result.Files[0]
	answer := &unitAnswer{
		FunctionResult: mergeFunctions(file, request.Functions),
		Warnings:       append([]string{}, result.Warnings...),
		Framework:      file.Framework,
		Verified:       file.Verified,
		Reproducible:   file.Reproducible,
		Branches:       file.Branches,
		Mutants:        file.Mutants,
		Uncovered:      append([]app.Uncovered{}, file.Uncovered...),
		Findings:       append([]app.Finding{}, file.Findings...),
		Confinement:    result.Confinement,
	}
	answer.TestCases = append([]app.TestCase{}, answer.TestCases...)
	answer.Success = file.Status != app.StatusNoTests
	var untested []string
	for _, function := range file.Functions {
		if function.TestCount == 0 {
			untested = append(untested, strings.TrimSuffix(function.FunctionName+" got no test: "+function.Reason, ": "))
		}
	}
	if answer.Success {
		answer.Warnings = append(answer.Warnings, untested...)
	} else {
		answer.Error = cmp.Or(strings.Join(untested, "; "), file.Error, file.Source+" has nothing to test")
		answer.Hint = cmp.Or(file.Hint, "see findings and uncovered, or name another target as function_name")
	}
	if m := file.Mutants; m != nil && len(m.Survivors) > maxSurvivors {
		answer.Mutants = &app.Mutants{Killed: m.Killed, Total: m.Total, Survivors: m.Survivors[:maxSurvivors]}
		answer.Warnings = append(answer.Warnings, fmt.Sprintf("mutants.survivors lists the first %d of %d", maxSurvivors, len(m.Survivors)))
	}
	if request.Print {
		answer.TestCode = answer.FunctionResult.TestCode
	} else {
		answer.describeWrite(file)
	}
	return answer
}

func (a *unitAnswer) describeWrite(file app.UnitFile) {
	a.PytestCode, a.UnittestCode = nil, nil
	a.Path, a.Status, a.NewPath, a.Regressions = file.Path, file.Status, file.NewPath, file.Regressions
	var why string
	switch file.Status {
	case app.StatusNewFile:
		why, a.Hint = cmp.Or(file.Error, "a person wrote or edited it"), "merge the file at new_path by hand, or pass force to overwrite"
	case app.StatusRegressed:
		why, a.Hint = "tests in it now fail", "see regressions; if the new behaviour is right, pass accept"
	case app.StatusKept:
		why, a.Hint = "the time limit cut the search short", "lower effort, or raise timeout in testwright.yaml"
	default:
		return
	}
	a.Warnings = append(a.Warnings, file.Path+" was left as it is: "+why)
}

// mergeFunctions makes one result of a class's methods.
func mergeFunctions(file app.UnitFile, asked []string) app.FunctionResult {
	if len(file.Functions) == 1 {
		return file.Functions[0]
	}
	merged := app.FunctionResult{TestCode: file.Code}
	var names, cuts []string
	for _, function := range file.Functions {
		names = append(names, function.FunctionName)
		merged.Line = cmp.Or(merged.Line, function.Line)
		merged.TestCount += function.TestCount
		merged.TotalTestCases += function.TotalTestCases
		merged.DataDriven = merged.DataDriven || function.DataDriven
		if function.Truncated {
			cuts = append(cuts, fmt.Sprintf("%s: kept %d of %d tests.", function.FunctionName, function.TestCount, function.TotalTestCases))
		}
		for _, testCase := range function.TestCases {
			testCase.PathID = len(merged.TestCases)
			merged.TestCases = append(merged.TestCases, testCase)
		}
		if reproduced := function.BugReproductionSuccess; reproduced != nil && (*reproduced || merged.BugReproductionSuccess == nil) {
			merged.BugReproductionSuccess, merged.CrashLogParsed = reproduced, function.CrashLogParsed
		}
	}
	merged.FunctionName = cmp.Or(strings.Join(asked, ", "), strings.Join(names, ", "))
	if len(cuts) > 0 {
		merged.Truncated, merged.TruncationWarning = true, new(strings.Join(cuts, " "))
	}
	switch file.Framework {
	case "pytest":
		merged.PytestCode = &file.Code
	case "unittest":
		merged.UnittestCode = &file.Code
	}
	return merged
}
