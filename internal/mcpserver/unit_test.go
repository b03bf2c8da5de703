package mcpserver

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
)

func TestArgumentsAndConfigurationReachTheRequest(t *testing.T) {
	var env app.Env
	var request app.UnitRequest
	c := connect(t, 0, func(_ context.Context, e app.Env, r app.UnitRequest) (*app.UnitResult, error) {
		env, request = e, r
		return resultOf(function("f", 1)), nil
	})
	settings := filepath.Join(c.root, "testwright.yaml")
	expect(t, os.WriteFile(settings, []byte(`{offline: true, python: py, z3: zed, unit: {framework: unittest,
  data_driven: true, max_tests: 1, effort: quick, timeout: 1s, seed: 5, env: e, setup: s, jobs: 1, shard: 1/2, out: t}}`), 0o644), nil)
	want := app.UnitRequest{
		Code: "x", ModuleName: "m", FirstFunction: true, Print: true, Python: "py", Z3: "zed", Framework: "unittest", DataDriven: true,
		MaxTests: 1, Effort: "quick", Timeout: time.Second, Seed: 5, EnvFile: filepath.Join(c.root, "e"), Setup: "s", Jobs: 1,
	}
	c.generate(object{"code": "x", "module_name": "m", "file_path": nil, "max_tests": nil, "data_driven": nil})
	expect(t, request, want)
	expect(t, []any{env.Root, env.Dir, env.Contained, env.Offline}, []any{c.root, c.root, true, true})

	c.generate(object{
		"file_path": "a.py", "function_name": "f", "framework": "pytest", "data_driven": false, "crash_log": "log",
		"from_trace": "4bf9", "max_tests": 2, "effort": "deep", "seed": 0, "out": "o", "force": true, "accept": true,
	})
	want.Code, want.ModuleName, want.Paths, want.Functions = "", "", []string{"a.py"}, []string{"f"}
	want.Framework, want.DataDriven, want.CrashLog, want.CrashLogName = "pytest", false, "log", "crash_log"
	want.FromTrace = "4bf9"
	want.MaxTests, want.Effort, want.Seed, want.Print, want.Out, want.Force, want.Accept = 2, "deep", 0, false, "o", true, true
	expect(t, request, want)

	expect(t, os.WriteFile(settings, []byte("unti:\n"), 0o644), nil)
	failsWith(t, c.generate(object{"code": "x"}), `testwright.yaml:1:1: unknown key "unti"`)
}

func TestBadArgumentsAreToolResults(t *testing.T) {
	c := connect(t, 0, nil)
	for _, bad := range []struct {
		arguments any
		want      string
	}{
		{nil, "Either 'code' or 'file_path' must be provided | give"},
		{object{"code": "x", "file_path": "a.py"}, "Either 'code' or 'file_path' must be provided | both"},
		{object{"code": "x", "function": "f"}, `unknown argument "function" | the nearest known argument is "function_name"`},
		{object{"code": 1}, "code must be of type string, not 1"},
		{object{"code": "x", "data_driven": "yes"}, `data_driven must be of type boolean, not "yes"`},
		{object{"code": "x", "max_tests": 1.5}, "max_tests must be of type integer, not 1.5"},
		{object{"code": "x", "max_tests": 0}, "max_tests must be at least 1, not 0"},
		{object{"file_path": "."}, "is a folder"},
		{object{"file_path": c.root}, "is a folder"},
		{[]int{1}, "the arguments must be a JSON object"},
	} {
		failsWith(t, c.call("generate_unit_tests", bad.arguments), bad.want)
	}
}

func TestOneFunctionIsTheTopLevel(t *testing.T) {
	answer := connect(t, 0, returning(resultOf(function("f", 2)), nil)).generate(object{"code": "x"})
	has(t, answer, object{
		"success": true, "function_name": "f", "test_count": 2, "test_code": "# f\n", "pytest_code": "# f\n", "unittest_code": nil,
		"verified": true, "branches": object{"covered": 1, "total": 2}, "warnings": []any{}, "uncovered": []any{}, "findings": []any{},
		"path": nil, "status": nil, "job_id": nil,
	})
}

func TestAClassIsMerged(t *testing.T) {
	cut, blocked := function("A.g", 1), function("A.h", 0)
	cut.Truncated, cut.TotalTestCases, cut.BugReproductionSuccess, blocked.Reason = true, 4, new(true), "it opens a socket"
	answer := connect(t, 0, returning(resultOf(function("A.f", 2), cut, blocked), nil)).generate(object{"code": "x", "function_name": "A"})
	has(t, answer, object{
		"success": true, "function_name": "A", "test_count": 3, "total_test_cases": 6, "truncated": true,
		"truncation_warning": "A.g: kept 1 of 4 tests.", "test_code": "# the whole file\n", "pytest_code": "# the whole file\n",
		"bug_reproduction_success": true, "warnings": []string{"A.h got no test: it opens a socket"},
	})
	has(t, answer["test_cases"].([]any)[2].(object), object{"path_id": 2, "function_name": "A.g"})
}

func TestWithOutTheAnswerIsASummary(t *testing.T) {
	result := resultOf(function("f", 1))
	result.Files[0].Status = app.StatusRegressed
	result.Files[0].Regressions = []app.Regression{{Test: "test_f", Old: "1", New: "2"}}
	result.Files[0].Mutants = &app.Mutants{Total: 60, Survivors: make([]app.Survivor, 60)}
	answer := connect(t, 0, returning(result, nil)).generate(object{"file_path": "a.py", "out": "tests"})
	has(t, answer, object{
		"path": "tests/test_a.py", "status": "regressed", "test_code": nil, "pytest_code": nil, "test_count": 1,
		"regressions": []object{{"test": "test_f", "old": "1", "new": "2", "message": ""}},
		"warnings":    []string{"mutants.survivors lists the first 50 of 60", "tests/test_a.py was left as it is: tests in it now fail"},
	})
	expect(t, len(answer["mutants"].(object)["survivors"].([]any)), maxSurvivors)
}

func TestFailuresOfTheWork(t *testing.T) {
	failed, empty := resultOf(), resultOf(function("f", 0))
	failed.Files[0].Status, failed.Files[0].Error, failed.Files[0].Hint = app.StatusFailed, "100% broken", "mend it"
	empty.Files[0].Status, empty.Files[0].Functions[0].Reason = app.StatusNoTests, "it hangs"
	for want, unit := range map[string]engine{
		"a.py:2: bad | look":      returning(nil, diag.At(diag.Pos{File: "a.py", Line: 2}, "bad").Hint("look")),
		"100% broken | mend it":   returning(failed, nil),
		"f got no test: it hangs": returning(empty, nil),
		"found 0":                 returning(&app.UnitResult{}, nil),
		"internal error: oops":    func(context.Context, app.Env, app.UnitRequest) (*app.UnitResult, error) { panic("oops") },
	} {
		failsWith(t, connect(t, 0, unit).generate(object{"code": "x"}), want)
	}
}
