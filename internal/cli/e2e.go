package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

func (s *session) e2eCommand() *cobra.Command {
	var request app.E2ERequest
	cmd := &cobra.Command{
		Use:   "e2e [SOURCE...]",
		Short: "Write browser and API tests from a recording, a scenario or a HAR file",
		Long: `Write browser and API tests from a recording, a scenario or a HAR file.

A source is a recording's id or name, a scenario's file, folder or id, an .ox.test file, the JSON of Chrome's
Recorder, or a HAR file. With none, it is the latest recording or, with --tag, every scenario in the project.
Your edits to a generated file are kept.

Defaults come from TESTWRIGHT_E2E_* variables, and then from the e2e section of testwright.yaml.`,
		Example: `  testwright e2e
  testwright e2e checkout --verify --reset 'npm run seed'
  testwright e2e checkout --framework postman --out -
  testwright e2e chrome-recording.json --verify
  testwright e2e traffic.har --framework postman
  testwright e2e scenarios/ --tag module=inventory --check`,
		RunE: func(cmd *cobra.Command, sources []string) error {
			request.Sources = sources
			return s.runE2E(cmd, request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Framework, "framework", "", "write for `NAME`: "+strings.Join(app.E2EFrameworks(), ", ")+" (default: the first)")
	flags.StringVar(&request.Style, "style", "", "check at `LEVEL`: comprehensive (default), smoke or minimal")
	flags.StringVar(&request.TestName, "test-name", "", "call the test `NAME`")
	flags.StringVar(&request.BaseURL, "base-url", "", "address the application at `URL`, unless the test is given BASE_URL")
	flags.StringVar(&request.StorageState, "storage-state", "", "start from the cookies and storage in `FILE`")
	flags.BoolVar(&request.IgnoreHTTPSErrors, "ignore-https-errors", false, "accept any certificate")

	flags.IntVar(&request.Part, "part", 0, "take only part `N` of a recording; show lists them")
	flags.IntVar(&request.LastNActions, "last-n-actions", 0, "take only the last `N` actions of a recording, or requests of a HAR file")
	flags.StringVar(&request.URLFilter, "url-filter", "", "take only what a recording did on pages that match `PATTERN`, or such requests of a HAR file")
	flags.StringVar(&request.Assertions, "assertions", "", "choose what a recording's test checks, in `FILE_OR_JSON`")
	flags.StringArrayVar(&request.Tags, "tag", nil, "take only scenarios with the tag `K=V`; repeatable")

	flags.BoolVar(&request.Verify, "verify", false, "replay the test first, which repeats its writes; a file without checks gains them")
	flags.StringVar(&request.Reset, "reset", "", "run `COMMAND` before each replay")
	flags.StringVar(&request.Browser, "browser", "", "replay in the browser at `EXE`")

	flags.StringVar(&request.Out, "out", "", "write to `PATH`, a file or a folder; - prints (default: the project's test folder)")
	flags.BoolVar(&request.Check, "check", false, "write nothing, and exit 1 if a file would change")
	flags.BoolVar(&request.Force, "force", false, "overwrite a file that a person wrote or edited")

	completeWith(cmd, "framework", app.E2EFrameworks()...)
	completeWith(cmd, "style", "comprehensive", "smoke", "minimal")
	return cmd
}

func (s *session) runE2E(cmd *cobra.Command, request app.E2ERequest) error {
	flags := cmd.Flags()
	if err := cmp.Or(mustBePositive(flags, "part", request.Part), mustBePositive(flags, "last-n-actions", request.LastNActions)); err != nil {
		return err
	}
	if flags.Changed("reset") && !request.Verify {
		return diag.New("--reset runs before a replay, and none was asked for").Hint("add --verify")
	}
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	configureE2E(flags, &env, &request, settings.E2E)
	if request.Out, request.Print, err = outOrPrint(request.Out, request.Check); err != nil {
		return err
	}
	result, err := app.E2E(cmd.Context(), env, request)
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, result.Failed(), func() {
		summary := s.stdout
		if request.Print {
			printE2ECode(s.stdout, result.Files)
			summary = s.stderr
		}
		reportE2E(summary, result)
	})
}

func configureE2E(flags *pflag.FlagSet, env *app.Env, request *app.E2ERequest, settings config.E2E) {
	request.Node = settings.Node
	fallBack(flags, "offline", &env.Offline, settings.Offline)
	fallBack(flags, "browser", &request.Browser, settings.Browser)
	fallBack(flags, "framework", &request.Framework, settings.Framework)
	fallBack(flags, "style", &request.Style, settings.Style)
	fallBack(flags, "base-url", &request.BaseURL, settings.BaseURL)
	fallBack(flags, "url-filter", &request.URLFilter, settings.URLFilter)
	fallBack(flags, "assertions", &request.Assertions, settings.Assertions)
	fallBack(flags, "storage-state", &request.StorageState, settings.StorageState)
	fallBack(flags, "ignore-https-errors", &request.IgnoreHTTPSErrors, settings.IgnoreHTTPSErrors)
	fallBack(flags, "reset", &request.Reset, settings.Reset)
	fallBack(flags, "out", &request.Out, settings.Out)
}

// outOrPrint reads --out, where - means stdout.
func outOrPrint(out string, check bool) (path string, toStdout bool, err error) {
	switch {
	case out != "-":
		return out, false, nil
	case check:
		return "", false, diag.New("--check compares with a file, and --out - has none").Hint("give --out the file or folder to check")
	}
	return "", true, nil
}
