package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/app"
)

// survivorsShown keeps the least urgent list from burying the others; --json has them all.
const survivorsShown = 5

const detailIndent = "      "

func reportUnit(out *console, result *app.UnitResult) {
	if len(result.Files) == 0 {
		out.line("No modules to test.")
		return
	}
	for i, file := range result.Files {
		if i > 0 {
			out.line("")
		}
		unitReport{out, file}.print()
	}
	if len(result.Files) > 1 {
		out.line("\n%s %s", out.paint(bold, "Total:"), unitTotal(result.Files))
	}
	if result.Confinement != "" {
		out.line("Confinement: %s", result.Confinement)
	}
}

// unitReport is the text for one module.
type unitReport struct {
	out *console
	app.UnitFile
}

func (r unitReport) print() {
	if r.Status == app.StatusListed {
		r.printTargets()
		return
	}
	r.printHeading()
	if r.Error != "" {
		r.out.line("  %s", prose(r.Error, "    "))
	}
	if r.TestCount > 0 {
		verdict := r.out.paint(yellow, "not verified")
		if r.Verified {
			verdict = compose("verified under %s", r.Framework)
		}
		r.out.line("  %s, %s%s", count(r.TestCount, "test"), verdict, scores(r.Branches, r.Mutants))
	}
	r.section(red, "Regressions", r.regressions())
	if hint := r.hint(); hint != "" {
		r.out.line("  hint: %s", prose(hint, "    "))
	}
	r.section(bold, "Crash log", r.reproductions())
	r.section(yellow, "No test", r.untested())
	r.section(yellow, "Not covered", r.uncovered())
	r.section(yellow, "Findings", r.findings())
	r.section(bold, "Mutants that no test catches", r.survivors())
	r.section(bold, "Truncated", r.truncations())
}

func (r unitReport) printTargets() {
	r.out.line("%s: %s", r.out.paint(bold, r.Source), count(len(r.Functions), "target"))
	for _, function := range r.Functions {
		r.out.line("  %s  %s%s", r.place(function.Line), function.FunctionName, because(function.Reason))
	}
}

func (r unitReport) printHeading() {
	name, colour, status := r.Path, green, r.Status
	switch r.Status {
	case app.StatusNewFile:
		colour, status = yellow, "left as it is; the new tests are in "+r.NewPath
	case app.StatusStale:
		colour, status = yellow, "would change"
	case app.StatusKept:
		colour, status = yellow, "left as it is, because the time limit cut the search short"
	case app.StatusRegressed:
		colour, status = red, "left as it is, because tests in it now fail"
	case app.StatusNoTests:
		name, colour, status = "", yellow, "no tests, so nothing was written"
	case app.StatusFailed:
		name, colour = "", red
	case app.StatusPrinted:
		name = ""
	}
	if name == "" {
		r.out.line("%s: %s", r.out.paint(bold, r.Source), r.out.paint(colour, status))
		return
	}
	r.out.line("%s -> %s: %s", r.Source, r.out.paint(bold, name), r.out.paint(colour, status))
}

func (r unitReport) hint() string {
	switch {
	case r.Hint != "":
		return r.Hint
	case r.Status == app.StatusRegressed:
		return "if the new behaviour is right, run again with --accept"
	case r.Status == app.StatusKept:
		return "raise --timeout, or lower --effort"
	case r.Status == app.StatusStale:
		return "run again without --check to write it"
	}
	return ""
}

func (r unitReport) section(colour style, title string, items []styled) {
	if len(items) > 0 {
		r.out.line("  %s", r.out.paint(colour, title+":"))
	}
	for _, item := range items {
		r.out.line("    %s", item)
	}
}

func (r unitReport) place(line int) string {
	if line == 0 {
		return r.Source
	}
	return r.Source + ":" + strconv.Itoa(line)
}

func because(reason string) styled {
	if reason == "" {
		return ""
	}
	return ": " + prose(reason, detailIndent)
}

func (r unitReport) regressions() (items []styled) {
	for _, change := range r.Regressions {
		if change.Old == "" && change.New == "" {
			items = append(items, compose("%s%s", change.Test, because(change.Message)))
			continue
		}
		items = append(items,
			compose("%s", change.Test),
			compose("  old: %s", prose(change.Old, detailIndent+"     ")),
			compose("  new: %s", prose(cmp.Or(change.New, change.Message), detailIndent+"     ")))
	}
	return items
}

func (r unitReport) reproductions() (items []styled) {
	for _, function := range r.Functions {
		if function.BugReproductionSuccess == nil {
			continue
		}
		line, exception := function.Line, "crash"
		if crash := function.CrashLogParsed; crash != nil {
			line, exception = cmp.Or(crash.Line, line), cmp.Or(crash.ExceptionType, exception)
		}
		verdict := compose("%s: no input to %s was found that raises it there", r.out.paint(red, "not reproduced"), function.FunctionName)
		if *function.BugReproductionSuccess {
			verdict = r.out.paint(green, "reproduced")
			if i := slices.IndexFunc(function.TestCases, func(c app.TestCase) bool { return c.IsBugReproduction }); i >= 0 {
				verdict += compose(" by %s in %s", function.TestCases[i].Call, function.TestCases[i].Name)
			}
		}
		items = append(items, compose("%s  %s %s", r.place(line), exception, verdict))
	}
	return items
}

func (r unitReport) untested() (items []styled) {
	for _, function := range r.Functions {
		if function.TestCount == 0 {
			items = append(items, compose("%s  %s%s", r.place(function.Line), function.FunctionName, because(function.Reason)))
		}
	}
	return items
}

// uncovered gives one item for each run of missed lines that share a reason.
func (r unitReport) uncovered() (items []styled) {
	missed := slices.SortedStableFunc(slices.Values(r.Uncovered), func(a, b app.Uncovered) int { return a.Line - b.Line })
	for len(missed) > 0 {
		first := missed[0]
		var lines []int
		for len(missed) > 0 && missed[0].Status == first.Status && missed[0].Reason == first.Reason {
			lines, missed = append(lines, missed[0].Line), missed[1:]
		}
		status := strings.ReplaceAll(first.Status, "_", " ")
		items = append(items, compose("%s:%s  %s%s", r.Source, ranges(lines), status, because(first.Reason)))
	}
	return items
}

// ranges spells sorted line numbers as 3-5,9. A range never spans a line that is not in the list,
// as that line may well be covered.
func ranges(lines []int) string {
	var parts []string
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		for i+1 < len(lines) && lines[i+1] <= lines[i]+1 {
			i++
		}
		part := strconv.Itoa(first)
		if lines[i] > first {
			part += "-" + strconv.Itoa(lines[i])
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ",")
}

func (r unitReport) findings() (items []styled) {
	for _, finding := range r.Findings {
		call := prose(cmp.Or(finding.Call, finding.Function), detailIndent)
		items = append(items, compose("%s  %s: %s%s", r.place(finding.Line), finding.Kind, call, because(finding.Detail)))
	}
	return items
}

func (r unitReport) survivors() (items []styled) {
	if r.Mutants == nil {
		return nil
	}
	// That a line is not covered has been said, and implies the rest.
	survivors := slices.DeleteFunc(slices.Clone(r.Mutants.Survivors), func(s app.Survivor) bool {
		return slices.ContainsFunc(r.Uncovered, func(u app.Uncovered) bool { return u.Line == s.Line })
	})
	for i, survivor := range survivors {
		if i == survivorsShown {
			return append(items, compose("and %d more, which --json lists", len(survivors)-i))
		}
		items = append(items, compose("%s  %s", r.place(survivor.Line), survivor.Change))
	}
	return items
}

func (r unitReport) truncations() (items []styled) {
	for _, function := range r.Functions {
		if function.Truncated {
			items = append(items, compose("%s: kept %d of %d tests; raise --max-tests for more",
				function.FunctionName, function.TestCount, function.TotalTestCases))
		}
	}
	return items
}

func scores(branches app.Branches, mutants *app.Mutants) string {
	var text string
	if branches.Total > 0 {
		text += "; branches " + share(branches.Covered, branches.Total)
	}
	if mutants != nil && mutants.Total > 0 {
		text += "; mutants caught " + share(mutants.Killed, mutants.Total)
	}
	return text
}

// share rounds down, so that 100% means all.
func share(part, whole int) string {
	return fmt.Sprintf("%d/%d (%d%%)", part, whole, 100*part/whole)
}

func unitTotal(files []app.UnitFile) string {
	var tests, targets int
	var branches app.Branches
	var mutants app.Mutants
	var statuses []string
	modules := map[string]int{}
	for _, file := range files {
		if modules[file.Status]++; modules[file.Status] == 1 {
			statuses = append(statuses, file.Status)
		}
		tests += file.TestCount
		targets += len(file.Functions)
		branches.Covered += file.Branches.Covered
		branches.Total += file.Branches.Total
		if file.Mutants != nil {
			mutants.Killed += file.Mutants.Killed
			mutants.Total += file.Mutants.Total
		}
	}
	if modules[app.StatusListed] == len(files) {
		return count(targets, "target") + " in " + count(len(files), "module")
	}
	words := map[string]string{app.StatusNewFile: "in conflict", app.StatusNoTests: "without tests", app.StatusStale: "would change"}
	for i, status := range statuses {
		statuses[i] = fmt.Sprintf("%d %s", modules[status], cmp.Or(words[status], status))
	}
	text := fmt.Sprintf("%s (%s)", count(len(files), "module"), strings.Join(statuses, ", "))
	if modules[app.StatusListed] > 0 {
		return text
	}
	return text + "; " + count(tests, "test") + scores(branches, &mutants)
}
