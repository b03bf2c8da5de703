package cli

import (
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
)

func (s *session) reportCommand() *cobra.Command {
	var request app.ReportRequest
	var open bool
	cmd := &cobra.Command{
		Use:   "report [ID | FILE...]",
		Short: "Write the report of a run, or merge shards' reports",
		Long: `Write the report of a run, by default the latest, or of the test that a trace id names.

Given JSON reports, it merges them. If they are shards, a missing one is an error.
It exits 0 once the report is written, whatever the tests' verdicts.`,
		Example: `  testwright report --open
  testwright report --format junit --out results/junit.xml
  testwright report shards/*.json --out report.html`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			request.Sources = sources
			return s.runReport(cmd, request, open)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Format, "format", "", "write `FORMAT`: html, json, junit or ctrf (default: by the extension of --out, else html)")
	flags.StringVar(&request.Out, "out", "", "write to `PATH`, a file or a folder; - prints (default: beside the run, in .testwright/)")
	flags.BoolVar(&open, "open", false, "open the report when it is written")
	flags.BoolVar(&request.Force, "force", false, "overwrite a file that is not a report")
	completeWith(cmd, "format", app.ReportFormats...)
	return cmd
}

func (s *session) runReport(cmd *cobra.Command, request app.ReportRequest, open bool) error {
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	fallBack(cmd.Flags(), "format", &request.Format, settings.Report.Format)
	fallBack(cmd.Flags(), "out", &request.Out, settings.Report.Out)
	if request.Out == "-" {
		if open {
			return diag.New("--open needs a file, and --out - has none").Hint("leave one of them out")
		}
		request.To = s.stdout
		if s.json {
			return diag.New("--json and --out - both need stdout").Hint("for the report as JSON, use --format json --out -")
		}
	}
	result, err := app.Report(cmd.Context(), env, request)
	if err != nil {
		return err
	}
	if open {
		if err := openInDesktop(result.URL); err != nil {
			result.Warnings = append(result.Warnings, "cannot open the report: "+err.Error())
		}
	}
	return s.finish(result, result.Warnings, false, func() {
		if request.To == nil {
			s.stdout.line("wrote %s (%s)", result.Path, verdictCounts(result.Summary))
		}
	})
}

// openInDesktop does not wait, since the opener may become the browser itself.
func openInDesktop(url string) error {
	cmd := exec.Command("xdg-open", url)
	switch runtime.GOOS {
	case "darwin":
		cmd = exec.Command("open", url)
	case "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", url)
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
