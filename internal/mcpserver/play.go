package mcpserver

import (
	"cmp"
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// playArguments has no reset or env: what runs, and with which secrets, is for the project's owner to configure.
type playArguments struct {
	File               string   `json:"file,omitempty" jsonschema:"An .ox.test file, a scenario, a suite, the JSON of Chrome's Recorder or a folder under the project root."`
	Files              []string `json:"files,omitempty" jsonschema:"Several of them."`
	SelfHealing        *bool    `json:"self_healing,omitempty" jsonschema:"Repair broken selectors, and save the file once the test passes again."`
	MaxHealingAttempts int      `json:"max_healing_attempts,omitempty" minimum:"1" jsonschema:"The most runs of a test, the first included. Default: 3."`
	SaveAllAttempts    *bool    `json:"save_all_attempts,omitempty" jsonschema:"Keep the test file of each attempt."`
	Frozen             *bool    `json:"frozen,omitempty" jsonschema:"Write nothing to the project. A repair is only shown, as a diff."`
	BaseURL            string   `json:"base_url,omitempty" jsonschema:"The application's address, in place of the one in the test."`
	Timeout            string   `json:"timeout,omitempty" jsonschema:"The limit for each step, such as 5s. Default: 10s."`
	Reporter           []string `json:"reporter,omitempty" jsonschema:"Reports to write: json, html or junit."`
	Out                string   `json:"out,omitempty" jsonschema:"A folder for reports, evidence and a suite's tests."`
}

func (s *server) addPlayTest() error {
	return addTool(s, &mcp.Tool{
		Name:  "play_test",
		Title: "Run a browser test",
		Description: "Run .ox.test files, scenarios or plain-language suites in a real browser, against a running application. " +
			"A failure comes with its line, the failed requests and errors before it, the selectors that the page offers, and the " +
			"paths of a screenshot and the HTML. Its kind tells a broken selector, which you may repair, from a broken " +
			"application or assertion, which you should not edit away.",
	}, s.playTest)
}

func (s *server) playTest(ctx context.Context, env app.Env, settings *config.Config, arguments playArguments) (*app.PlayResult, error) {
	configured := settings.Play
	env.Offline = s.offline(configured.Shared)
	request := app.PlayRequest{
		Files:              arguments.Files,
		SelfHealing:        orConfigured(arguments.SelfHealing, configured.SelfHealing),
		MaxHealingAttempts: cmp.Or(arguments.MaxHealingAttempts, configured.MaxHealingAttempts),
		SaveAllAttempts:    orConfigured(arguments.SaveAllAttempts, configured.SaveAllAttempts),
		Frozen:             orConfigured(arguments.Frozen, configured.Frozen),
		BaseURL:            cmp.Or(arguments.BaseURL, configured.BaseURL),
		Out:                cmp.Or(arguments.Out, configured.Out),
		Reporters:          arguments.Reporter,

		Timeout: configured.Timeout, EnvFile: configured.EnvFile, Reset: configured.Reset, Headed: configured.Headed,
		Jobs: configured.Jobs, Browser: configured.Browser, Node: configured.Node, Model: settings.Model,
	}
	if arguments.File != "" {
		request.Files = append([]string{arguments.File}, request.Files...)
	}
	if arguments.Timeout != "" {
		var err error
		if request.Timeout, err = time.ParseDuration(arguments.Timeout); err != nil || request.Timeout <= 0 {
			return nil, diag.New("timeout must be a duration above zero with its unit, such as 5s, not %q", arguments.Timeout)
		}
	}
	return app.Play(ctx, env, request)
}
