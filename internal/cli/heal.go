package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/heal"
)

func (s *session) healCommand() *cobra.Command {
	var request app.HealRequest
	cmd := &cobra.Command{
		Use:   "heal [flags] -- COMMAND...",
		Short: "Repair the broken locators of an ordinary Playwright suite",
		Long: `Run a Playwright suite, repair the locators that a redesign broke, prove the repairs by running those
tests again, and print the diff. What a test expects is never changed, and a broken application is never healed.

Your files are edited only with --write. A passing run keeps its elements' fingerprints in a file beside
each spec: commit those. The command's own output goes to stderr.

Exit status: 0 if the suite passes as it is or with the diff, else 1.

Defaults come from TESTWRIGHT_HEAL_* variables, and then from the heal section of testwright.yaml.`,
		Example: `  testwright heal -- npx playwright test
  testwright heal --write --reset 'npm run seed' -- npm test`,
		RunE: func(cmd *cobra.Command, command []string) error {
			request.Command = command
			return s.runHeal(cmd, request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.BoolVar(&request.Write, "write", false, "apply the diff")
	flags.StringVar(&request.Reset, "reset", "", "run `COMMAND` before each run of the suite")
	flags.DurationVar(&request.Timeout, "timeout", 0, "look for another element once one has been missing for `DURATION` (default 5s)")
	flags.IntVar(&request.MaxHealingAttempts, "max-healing-attempts", 0, "run a test at most `N` times, the first included (default 3)")
	return cmd
}

func (s *session) runHeal(cmd *cobra.Command, request app.HealRequest) error {
	flags := cmd.Flags()
	if err := cmp.Or(mustBePositive(flags, "timeout", request.Timeout), mustBePositive(flags, "max-healing-attempts", request.MaxHealingAttempts)); err != nil {
		return err
	}
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	fallBack(flags, "reset", &request.Reset, settings.Heal.Reset)
	fallBack(flags, "timeout", &request.Timeout, settings.Heal.Timeout)
	fallBack(flags, "max-healing-attempts", &request.MaxHealingAttempts, settings.Heal.MaxHealingAttempts)
	request.Output, request.Signals = s.stderr.out, takeSignals()
	result, err := app.Heal(cmd.Context(), env, request)
	if interrupted, ok := errors.AsType[app.HealInterrupted](err); ok {
		s.fail(err)
		s.exit = interrupted.ExitStatus
		return nil
	}
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, !result.Passed, func() { reportHeal(s.stdout, result) })
}

func reportHeal(out *console, result *app.HealResult) {
	counts := map[string]int{}
	var repairs []heal.Heal
	for _, test := range result.Tests {
		if counts[test.Status]++; test.Status != heal.Passed {
			reportHealTest(out, test)
		}
		for _, repair := range test.Heals {
			if !slices.Contains(repairs, repair) {
				repairs = append(repairs, repair)
			}
		}
	}
	for _, repair := range repairs {
		reportRepair(out, "", repair)
	}
	if result.Diff != "" {
		out.file(result.Diff)
	}
	var totals []string
	for _, status := range []string{heal.Passed, heal.Healed, heal.Failed} {
		if counts[status] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	out.line("%s %s", out.paint(bold, "Total:"), cmp.Or(strings.Join(totals, ", "), "no test ran"))
	if result.Written {
		out.line("The diff has been applied.")
	} else if result.Diff != "" {
		out.line("Nothing was written. --write applies the diff.")
	}
	if len(result.Fingerprints) > 0 {
		out.line("Fingerprints saved beside %s; commit them.", count(len(result.Fingerprints), "spec"))
	}
}

func reportHealTest(out *console, test app.HealTest) {
	name := slices.DeleteFunc([]string{test.Project, test.Group, test.Name}, func(part string) bool { return part == "" })
	out.line("%s %s %s (%s)", out.paint(verdictStyles[test.Status], test.Status), out.paint(bold, fmt.Sprintf("%s:%d", test.File, test.Line)),
		strings.Join(name, " > "), count(test.Attempts, "run"))
	if test.Failure == nil {
		return
	}
	failure := *test.Failure
	if len(test.Suggestions) > 0 {
		failure.Candidates = nil
	}
	reportPlayFailure(out, &failure, true)
	for _, suggestion := range test.Suggestions {
		reportRepair(out, "  suggestion for ", suggestion)
	}
}

func reportRepair(out *console, lead string, repair heal.Heal) {
	out.line("%s%s:%d: %s -> %s", lead, repair.File, repair.Line, repair.From, repair.To)
	out.line("    %s (confidence %.2f)", repair.Reason, repair.Confidence)
}
