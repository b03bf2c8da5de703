package cli

import (
	"fmt"
	"strings"

	"github.com/testwright/testwright/internal/app"
)

func printE2ECode(out *console, files []app.E2EFile) {
	for _, file := range files {
		if file.Code == "" {
			continue
		}
		if len(files) > 1 {
			out.line("==> %s <==", file.Source)
		}
		out.file(file.Code)
	}
}

func reportE2E(out *console, result *app.E2EResult) {
	batch := len(result.Files) > 1
	counts, order := map[string]int{}, []string{}
	for _, file := range result.Files {
		status := e2eStatus(file.Status, result.Checked)
		if counts[status]++; counts[status] == 1 {
			order = append(order, status)
		}
		// In a batch, what has not changed would bury what has.
		if !batch || file.Status != app.StatusUnchanged || file.ReplayError != "" || file.Verified {
			reportE2EFile(out, file, status)
		}
	}
	if batch {
		for i, status := range order {
			order[i] = fmt.Sprintf("%d %s", counts[status], status)
		}
		out.line("%s %s", out.paint(bold, "Total:"), strings.Join(order, ", "))
	}
}

func e2eStatus(status string, checked bool) string {
	switch {
	case status == app.StatusNewFile && checked:
		return "cannot be updated in place"
	case status == app.StatusNewFile:
		return "left as it is"
	case checked && (status == app.StatusCreated || status == app.StatusUpdated):
		return "would be " + status
	}
	return status
}

func reportE2EFile(out *console, file app.E2EFile, status string) {
	switch file.Status {
	case app.StatusFailed:
		out.line("%s %s", out.paint(red, "error:"), prose(file.Error, "  "))
		if file.Hint != "" {
			out.line("  hint: %s", prose(file.Hint, "    "))
		}
		return
	case app.StatusPrinted:
		out.line("%s", out.paint(bold, file.Source))
	default:
		out.line("%s -> %s (%s)", file.Source, out.paint(bold, file.Path), status)
	}
	verdict := compose("not run")
	if file.Verified {
		verdict = out.paint(green, "passed under Playwright")
	} else if file.ReplayError != "" {
		verdict = out.paint(red, "the replay failed")
	}
	out.line("  %s, %s, %s", count(file.Steps, "step"), count(file.Checks, "check"), verdict)
	if file.ReplayError != "" {
		out.line("    %s", prose(file.ReplayError, "    "))
	}
	if file.Status == app.StatusNewFile {
		out.line("  %s; the new text goes to %s", out.paint(yellow, file.Reason), file.NewPath)
	}
	if file.ObservedPath != "" {
		out.line("  Its checks were seen in a replay; commit %s with it", file.ObservedPath)
	}
	if len(file.Secrets) > 0 {
		out.line("  It reads these from the environment: %s", strings.Join(file.Secrets, ", "))
	}
	if len(file.Unmapped) > 0 {
		out.line("  %s %s", out.paint(yellow, "It fails until these are mapped:"), strings.Join(file.Unmapped, ", "))
	}
	if len(file.Varying) > 0 {
		out.line("  Not checked, because they vary between replays:")
	}
	for _, value := range file.Varying {
		out.line("    %s", value)
	}
}
