package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
)

func (s *session) playCommand() *cobra.Command {
	var request app.PlayRequest
	cmd := &cobra.Command{
		Use:   "play FILE...",
		Short: "Run .ox.test files, scenarios and suites in a browser, and heal them",
		Long: `Run .ox.test files, scenarios and plain-language suites in a browser.

With --self-healing, a selector that a redesign broke is repaired, and the file is saved once the whole
test has passed again. What a test expects is never changed, and a broken application is never healed.
A passing run keeps its elements' fingerprints in a file beside the test: commit that.

Defaults come from TESTWRIGHT_PLAY_* variables, and then from the play section of testwright.yaml.`,
		Example: `  testwright play tests/login.ox.test
  testwright play suite.yaml --self-healing --reset 'npm run seed'
  testwright play tests/ --self-healing --frozen --reporter junit --out results/`,
		RunE: func(cmd *cobra.Command, files []string) error {
			request.Files = append(request.Files, files...)
			return s.runPlay(cmd, request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&request.SelfHealing, "self-healing", false, "repair broken selectors and missing waits")
	flags.IntVar(&request.MaxHealingAttempts, "max-healing-attempts", 0, "run a test at most `N` times, the first included (default 3)")
	flags.BoolVar(&request.SaveAllAttempts, "save-all-attempts", false, "keep the test file of each attempt")
	flags.BoolVar(&request.Frozen, "frozen", false, "write nothing to the project, and fail a test that needed healing")
	flags.BoolVar(&request.Force, "force", false, "write a suite's test afresh, over a file that a person wrote or edited")

	flags.StringVar(&request.BaseURL, "base-url", "", "address the application at `URL`")
	flags.StringVar(&request.EnvFile, "env", "", "read variables from `FILE`; the real environment wins")
	flags.StringVar(&request.Reset, "reset", "", "run `COMMAND` before each attempt; implies one job")
	flags.DurationVar(&request.Timeout, "timeout", 0, "give each step `DURATION` (default 10s)")
	flags.BoolVar(&request.Headed, "headed", false, "show the browser")
	flags.StringVar(&request.Browser, "browser", "", "use the browser at `EXE`")
	flags.IntVar(&request.Jobs, "jobs", 0, "run `N` tests at once (default: one for each core)")
	flags.StringVar(&request.Shard, "shard", "", "run only part `I/N` of the tests, such as 2/4")

	flags.StringSliceVar(&request.Reporters, "reporter", nil, "also report as `LIST`: "+strings.Join(app.PlayReporters, ","))
	flags.StringVar(&request.Out, "out", "", "put reports, evidence and a suite's tests in `DIR` (default: .testwright/play, and beside the suite)")

	// The spellings of the tool that the format comes from.
	flags.StringArrayVarP(&request.Files, "src", "s", nil, "another way to give a `FILE`")
	flags.Bool("oxtest", false, "accepted, and changes nothing")
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(cmp.Or(map[string]string{"output": "out"}[name], name))
	})
	completeWith(cmd, "reporter", app.PlayReporters...)
	return cmd
}

func (s *session) runPlay(cmd *cobra.Command, request app.PlayRequest) error {
	flags := cmd.Flags()
	err := cmp.Or(
		mustBePositive(flags, "max-healing-attempts", request.MaxHealingAttempts),
		mustBePositive(flags, "jobs", request.Jobs),
		mustBePositive(flags, "timeout", request.Timeout),
	)
	if err != nil {
		return err
	}
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	configurePlay(flags, &env, &request, settings.Play)
	request.Model = settings.Model
	result, err := app.Play(cmd.Context(), env, request)
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, result.Failed(), func() { reportPlay(s.stdout, result, request.SelfHealing) })
}

func configurePlay(flags *pflag.FlagSet, env *app.Env, request *app.PlayRequest, settings config.Play) {
	request.Node = settings.Node
	fallBack(flags, "offline", &env.Offline, settings.Offline)
	fallBack(flags, "browser", &request.Browser, settings.Browser)
	fallBack(flags, "self-healing", &request.SelfHealing, settings.SelfHealing)
	fallBack(flags, "max-healing-attempts", &request.MaxHealingAttempts, settings.MaxHealingAttempts)
	fallBack(flags, "save-all-attempts", &request.SaveAllAttempts, settings.SaveAllAttempts)
	fallBack(flags, "frozen", &request.Frozen, settings.Frozen)
	fallBack(flags, "base-url", &request.BaseURL, settings.BaseURL)
	fallBack(flags, "env", &request.EnvFile, settings.EnvFile)
	fallBack(flags, "reset", &request.Reset, settings.Reset)
	fallBack(flags, "reporter", &request.Reporters, settings.Reporter)
	fallBack(flags, "headed", &request.Headed, settings.Headed)
	fallBack(flags, "timeout", &request.Timeout, settings.Timeout)
	fallBack(flags, "jobs", &request.Jobs, settings.Jobs)
	fallBack(flags, "shard", &request.Shard, settings.Shard)
	fallBack(flags, "out", &request.Out, settings.Out)
}
