package app

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/engine"
)

func (m *unitModule) emptyFile() *UnitFile {
	file := &UnitFile{
		Source: m.relative(m.source.Path), Path: m.relative(m.path), Framework: m.language.Framework(m.source), Reproducible: true,
		Uncovered: []Uncovered{}, Findings: []Finding{}, Functions: []FunctionResult{},
	}
	if m.Code != "" {
		file.Source = m.source.Module
	}
	return file
}

// describe turns the engine's result into the command's.
func (m *unitModule) describe(result *engine.Result) *UnitFile {
	file := m.emptyFile()
	file.Verified, file.Reproducible = len(result.Suite.Groups) > 0, result.Reproducible
	file.Branches = Branches{Covered: result.Covered, Total: result.Branches}
	if result.Reproducible {
		file.Mutants = &Mutants{Killed: result.Killed, Total: result.Mutants, Survivors: []Survivor{}}
		for _, mutant := range result.Survivors {
			file.Mutants.Survivors = append(file.Mutants.Survivors, Survivor{Line: mutant.Line, Change: mutant.Change})
		}
	}
	for _, missed := range result.Uncovered {
		file.Uncovered = append(file.Uncovered, Uncovered{Line: missed.Line, Status: missed.Status, Reason: m.told(missed.Reason)})
	}
	for _, f := range result.Findings {
		finding := Finding{Kind: f.Kind, Function: f.Function, Call: m.language.SpellCall(f.Case), Line: f.Line, Detail: m.told(f.Detail + m.circumstances(f.Case))}
		if i := slices.IndexFunc(result.Targets, func(t engine.TargetResult) bool { return t.Target.Name == f.Function }); f.Line == 0 && i >= 0 {
			finding.Line = result.Targets[i].Target.Line
		}
		file.Findings = append(file.Findings, finding)
	}
	for _, share := range result.Targets {
		if share.Group != nil {
			file.TestCount += len(share.Group.Tests)
		}
		if slices.Contains(m.asked, share.Target) {
			file.Functions = append(file.Functions, m.describeFunction(result.Suite.Module, share))
		}
	}
	return file
}

func (m *unitModule) describeFunction(module string, share engine.TargetResult) FunctionResult {
	fn := FunctionResult{
		Success: share.Group != nil, FunctionName: share.Target.Name, Line: share.Target.Line, DataDriven: m.DataDriven,
		TestCases: []TestCase{}, Reason: m.told(share.Reason),
	}
	if crash := m.crash; crash != nil && crash.Target == share.Target {
		fn.BugReproductionSuccess = new(false)
		fn.CrashLogParsed = &ParsedCrash{
			ExceptionType: crash.Type, Message: m.told(crash.Message), Function: share.Target.Name, Line: crash.Line, InferredInputs: map[string]any{},
		}
	}
	if share.Group == nil {
		return fn
	}
	fn.TestCount, fn.TotalTestCases = len(share.Group.Tests), share.Worthwhile
	if fn.Truncated = fn.TotalTestCases > fn.TestCount; fn.Truncated {
		fn.TruncationWarning = new(fmt.Sprintf("%s has %d worthwhile tests; the %d most valuable were kept", share.Target.Name, fn.TotalTestCases, fn.TestCount))
	}
	code, ids := m.job.Print(&unit.Suite{Module: module, Groups: []*unit.Group{share.Group}})
	switch fn.TestCode = code; m.language.Framework(m.source) {
	case "pytest":
		fn.PytestCode = &code
	case "unittest":
		fn.UnittestCode = &code
	}
	for i, test := range share.Group.Tests {
		described := m.describeTest(test)
		described.PathID, described.Name, described.FunctionName = i, ids[test], share.Target.Name
		if test.Reproduces && fn.CrashLogParsed != nil {
			described.CrashLogLine = m.crash.Line
			*fn.BugReproductionSuccess, fn.CrashLogParsed.InferredInputs = true, described.Inputs
		}
		fn.TestCases = append(fn.TestCases, described)
	}
	return fn
}

func (m *unitModule) describeTest(test *unit.Test) TestCase {
	described := TestCase{
		Call: m.language.SpellCall(test.Case), Inputs: map[string]any{}, Description: test.Doc,
		PathConditions: append([]string{}, test.Conditions...), IsBugReproduction: test.Reproduces,
	}
	byName := map[string][]any{}
	for _, arg := range test.Case.Call.Args {
		byName[arg.Name] = append(byName[arg.Name], m.jsonValue(arg.Value))
	}
	for name, values := range byName {
		if described.Inputs[name] = values; len(values) == 1 {
			described.Inputs[name] = values[0]
		}
	}
	if test.Raises != nil {
		described.ExpectedException = test.Raises.Class.Name
	}
	for _, check := range test.Checks {
		if check.Of == unit.OfResult && len(check.Path) == 0 && (check.Op == unit.Equals || check.Op == unit.Near || check.Op == unit.IsNaN) {
			described.ExpectedOutput = m.jsonValue(check.Value)
		}
	}
	return described
}

// jsonValue is v as JSON where JSON can hold it, and else as source text.
func (m *unitModule) jsonValue(v *unit.Value) any {
	switch v.Kind {
	case unit.None:
		if v.Text == "" || v.Text == "null" {
			return nil
		}
	case unit.Bool:
		return v.Text == "true"
	case unit.Str:
		return v.Text
	case unit.Int:
		return json.Number(v.Text)
	case unit.Float:
		if f, err := strconv.ParseFloat(v.Text, 64); err == nil && !math.IsNaN(f) && !math.IsInf(f, 0) {
			spelled := strconv.FormatFloat(f, 'g', -1, 64)
			if !strings.ContainsAny(spelled, ".e") {
				spelled += ".0"
			}
			return json.Number(spelled)
		}
	case unit.List, unit.Tuple:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = m.jsonValue(item)
		}
		return items
	case unit.Dict:
		if !slices.ContainsFunc(v.Keys, func(key *unit.Value) bool { return key.Kind != unit.Str }) {
			entries := map[string]any{}
			for i, key := range v.Keys {
				entries[key.Text] = m.jsonValue(v.Items[i])
			}
			return entries
		}
	}
	return m.language.Spell(v)
}
