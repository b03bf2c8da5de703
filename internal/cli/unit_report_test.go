package cli

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/app"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func everyKindOfResult() *app.UnitResult {
	survivors := make([]app.Survivor, 7)
	for i := range survivors {
		survivors[i] = app.Survivor{Line: 10 + i, Change: "> to >="}
	}
	survivors = append([]app.Survivor{{Line: 41, Change: "on a line that no test runs"}}, survivors...)
	return &app.UnitResult{Confinement: "Landlock and seccomp", Files: []app.UnitFile{
		{
			Source: "shop/cart.py", Path: "tests/test_cart.py", Status: app.StatusCreated, Framework: "pytest",
			TestCount: 12, Verified: true, Reproducible: true, Branches: app.Branches{Covered: 199, Total: 200},
			Mutants: &app.Mutants{Killed: 23, Total: 30, Survivors: survivors},
			Uncovered: []app.Uncovered{
				{Line: 41, Status: "blocked", Reason: "it opens a socket"},
				{Line: 20, Status: "unreachable", Reason: "n > 5 contradicts n < 3"},
				{Line: 42, Status: "blocked", Reason: "it opens a socket"},
				{Line: 45, Status: "blocked", Reason: "it opens a socket"},
				{Line: 50, Status: "not_reached", Reason: "no input was found"},
			},
			Findings: []app.Finding{
				{Kind: "crash", Function: "mean", Call: "mean([])", Line: 8, Detail: "ZeroDivisionError: division by zero"},
				{Kind: "nondeterministic", Function: "stamp"},
			},
			Functions: []app.FunctionResult{
				{
					FunctionName: "mean", Line: 6, TestCount: 2, BugReproductionSuccess: new(true),
					CrashLogParsed: &app.ParsedCrash{ExceptionType: "ZeroDivisionError", Line: 8},
					TestCases:      []app.TestCase{{}, {Name: "test_mean_crash", Call: "mean([])", IsBugReproduction: true}},
				},
				{FunctionName: "total", Line: 12, TestCount: 10, TotalTestCases: 14, Truncated: true, BugReproductionSuccess: new(false)},
				{FunctionName: "Cart.send", Line: 40, Reason: "every call opens a socket"},
			},
		},
		{
			Source: "shop/tax.py", Path: "tests/test_tax.py", Status: app.StatusRegressed,
			Regressions: []app.Regression{
				{Test: "test_vat_when_zero", Old: "0.0", New: "0.2"},
				{Test: "test_rate", Message: "AttributeError: no attribute 'rate'"},
			},
		},
		{Source: "shop/db.py", Status: app.StatusFailed, Error: "shop/db.py:1: the import failed\nNo module named 'pg'", Hint: "install it"},
		{Source: "a.py", Path: "tests/test_a.py", Status: app.StatusNewFile, NewPath: "tests/test_a.py.new", Error: "it has no header", TestCount: 1},
		{Source: "b.py", Path: "tests/test_b.py", Status: app.StatusStale},
		{Source: "c.py", Path: "tests/test_c.py", Status: app.StatusKept},
		{Source: "d.py", Path: "tests/test_d.py", Status: app.StatusNoTests},
		{Source: "e.py", Path: "tests/test_e.py", Status: app.StatusUnchanged},
		{Source: "f.py", Path: "tests/test_f.py", Status: app.StatusUnchanged},
	}}
}

func report(result *app.UnitResult) string {
	var out strings.Builder
	reportUnit(&console{out: &out}, result)
	return out.String()
}

func TestUnitReport(t *testing.T) {
	const golden = "testdata/unit_report.txt"
	got := report(everyKindOfResult())
	if *update {
		expect(t, os.WriteFile(golden, []byte(got), 0o644), nil)
	}
	want, err := os.ReadFile(golden)
	expect(t, err, nil)
	expect(t, got, string(want))
}

func TestListReport(t *testing.T) {
	expect(t, report(&app.UnitResult{Files: []app.UnitFile{
		{Source: "a.py", Status: app.StatusListed, Functions: []app.FunctionResult{{FunctionName: "A.f", Line: 3}}},
		{Source: "b.py", Status: app.StatusListed},
	}}), "a.py: 1 target\n  a.py:3  A.f\n\nb.py: 0 targets\n\nTotal: 1 target in 2 modules\n")
}

// poison appends text to every string in value, except to the statuses that choose what is printed.
func poison(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(value.String() + text)
	case reflect.Pointer:
		poison(value.Elem(), text)
	case reflect.Slice:
		for i := range value.Len() {
			poison(value.Index(i), text)
		}
	case reflect.Struct:
		for field, fieldValue := range value.Fields() {
			if field.Name != "Status" {
				poison(fieldValue, text)
			}
		}
	}
}

func TestNoFieldReachesTheTerminalRaw(t *testing.T) {
	result := everyKindOfResult()
	result.Files = append(result.Files, app.UnitFile{Status: app.StatusListed, Functions: make([]app.FunctionResult, 1)})
	poison(reflect.ValueOf(result), "\x1b\r\x07\u009b\u202e\xff%s\nforged")
	got := report(result)
	contains(t, got, `\x1b\r\a\u009b\u202e\xff%s`)
	for _, raw := range []string{"\x1b", "\r", "\x07", "\u009b", "\u202e", "\xff", "\nforged", "%!"} {
		if strings.Contains(got, raw) {
			t.Errorf("%q is in the report", raw)
		}
	}
}
