package mcpserver

import (
	"cmp"
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// flowArguments are what the three generating tools share. There is no reset: which commands run is for
// the project's owner to configure, and not for the caller.
type flowArguments struct {
	Framework         string `json:"framework,omitempty" enum:"playwright cypress postman restclient oxtest scenario" jsonschema:"Default: the project's setting, else playwright."`
	TestName          string `json:"test_name,omitempty" jsonschema:"The test's title. Default: made from the source."`
	BaseURL           string `json:"base_url,omitempty" jsonschema:"The application's address, in place of the original one."`
	StorageState      string `json:"storage_state,omitempty" jsonschema:"A Playwright storage state file to start from."`
	IgnoreHTTPSErrors *bool  `json:"ignore_https_errors,omitempty" jsonschema:"Accept any certificate."`
	Out               string `json:"out,omitempty" jsonschema:"A file or folder under the project root to write to. The result then has no code."`
	Force             bool   `json:"force,omitempty" jsonschema:"With out: overwrite a file that a person wrote or edited."`
}

type checkArguments struct {
	Style  string `json:"style,omitempty" enum:"comprehensive smoke minimal" jsonschema:"How much to check. Default: the project's setting, else comprehensive."`
	Verify bool   `json:"verify,omitempty" jsonschema:"Replay the test in a browser first. That repeats its writes on the running application."`
}

type reproductionArguments struct {
	Recording    string `json:"recording,omitempty" jsonschema:"A recording's id or name. Default: the latest, even while it runs."`
	Part         int    `json:"part,omitempty" minimum:"1" jsonschema:"Take only this part of the recording. get_session_timeline lists them."`
	LastNActions int    `json:"last_n_actions,omitempty" minimum:"1" jsonschema:"Take only this many of the last actions."`
	URLFilter    string `json:"url_filter,omitempty" jsonschema:"Take only what was done on pages whose address matches this."`
	flowArguments
}

type recordedTestArguments struct {
	reproductionArguments
	checkArguments
	File       string         `json:"file,omitempty" jsonschema:"In place of a recording: the JSON of Chrome's Recorder, or a HAR file, under the project root. With verify, a Recorder file gains checks."`
	Assertions map[string]any `json:"assertions,omitempty" jsonschema:"What to check; any part may be left out. network: enabled, status_codes, response_shape, response_shape_depth, timing_budget_ms, exclude_urls. console: enabled, fail_on_errors, fail_on_warnings, ignore_patterns. dom: enabled, visibility, text_content, element_count. websocket: enabled, connection_lifecycle, message_shape."`
}

type scenarioArguments struct {
	Scenario string   `json:"scenario,omitempty" jsonschema:"A scenario's file, folder or id. Give this or tag."`
	Tag      []string `json:"tag,omitempty" jsonschema:"Take only scenarios with all of these tags, each as K=V."`
	flowArguments
	checkArguments
}

// A flowAnswer has its one file's fields at the top, and files too, so that a batch reads the same way.
type flowAnswer struct {
	Success   bool     `json:"success"`
	Warnings  []string `json:"warnings"`
	Framework string   `json:"framework"`
	*app.E2EFile
	Files []app.E2EFile `json:"files"`
}

func (s *server) addGeneratingTools() error {
	const writing = " It returns the code, and writes nothing unless out is given."
	return errors.Join(
		addTool(s, &mcp.Tool{
			Name:  "generate_test",
			Title: "Generate a regression test from a recording",
			Description: "Write a test of what was done in a recorded browser session, and of what followed: requests with their " +
				"status and shape, the console, the page and WebSocket frames. Record with start_recording, or import a file." + writing,
		}, s.generateTest),
		addTool(s, &mcp.Tool{
			Name:        "get_reproduction_script",
			Title:       "Get a script that repeats a recording",
			Description: "Write the actions of a recorded browser session with no checks, and the errors that were seen as comments." + writing,
			Annotations: &mcp.ToolAnnotations{IdempotentHint: true, OpenWorldHint: new(false)},
		}, s.getReproductionScript),
		addTool(s, &mcp.Tool{
			Name:  "generate_from_scenario",
			Title: "Generate tests from scenario YAML",
			Description: "Write Playwright, Cypress, Postman or .http tests from scenario files. Edits to a file that was " +
				"generated earlier are kept. `testwright validate --schema scenario` prints the format." + writing,
		}, s.generateFromScenario),
	)
}

func (s *server) generateTest(ctx context.Context, env app.Env, settings *config.Config, arguments recordedTestArguments) (*flowAnswer, error) {
	request := arguments.request(settings.E2E)
	request.Style, request.Verify = cmp.Or(arguments.Style, request.Style), arguments.Verify
	if arguments.File != "" {
		if arguments.Recording != "" {
			return nil, diag.New("both a recording and a file were given").Hint("leave one out")
		}
		request.Only, request.Sources = app.ImportSource, []string{arguments.File}
	}
	if arguments.Assertions != nil {
		request.Assertions = string(mustEncode(arguments.Assertions))
	}
	return s.generateFlows(ctx, env, settings, request)
}

func (s *server) getReproductionScript(ctx context.Context, env app.Env, settings *config.Config, arguments reproductionArguments) (*flowAnswer, error) {
	request := arguments.request(settings.E2E)
	request.Style, request.Reproduction = "minimal", true
	return s.generateFlows(ctx, env, settings, request)
}

func (s *server) generateFromScenario(ctx context.Context, env app.Env, settings *config.Config, arguments scenarioArguments) (*flowAnswer, error) {
	request := arguments.request(settings.E2E)
	request.Only, request.Tags = app.ScenarioSource, arguments.Tag
	request.Style, request.Verify = cmp.Or(arguments.Style, request.Style), arguments.Verify
	if arguments.Scenario != "" {
		request.Sources = []string{arguments.Scenario}
	} else if len(arguments.Tag) == 0 {
		return nil, diag.New("no scenario was given").Hint("give scenario a file, a folder or an id, or choose by tag")
	}
	return s.generateFlows(ctx, env, settings, request)
}

// request passes over the configured out: a call writes only when it is asked to.
func (a flowArguments) request(settings config.E2E) app.E2ERequest {
	return app.E2ERequest{
		Framework:         cmp.Or(a.Framework, settings.Framework),
		BaseURL:           cmp.Or(a.BaseURL, settings.BaseURL),
		StorageState:      cmp.Or(a.StorageState, settings.StorageState),
		IgnoreHTTPSErrors: orConfigured(a.IgnoreHTTPSErrors, settings.IgnoreHTTPSErrors),
		TestName:          a.TestName, Out: a.Out, Print: a.Out == "", Force: a.Force,
		Style: settings.Style, Assertions: settings.Assertions, Reset: settings.Reset, Browser: settings.Browser, Node: settings.Node,
	}
}

func (a reproductionArguments) request(settings config.E2E) app.E2ERequest {
	request := a.flowArguments.request(settings)
	request.Only, request.Sources = app.RecordingSource, []string{a.Recording}
	request.Part, request.LastNActions, request.URLFilter = a.Part, a.LastNActions, cmp.Or(a.URLFilter, settings.URLFilter)
	return request
}

func (s *server) generateFlows(ctx context.Context, env app.Env, settings *config.Config, request app.E2ERequest) (*flowAnswer, error) {
	env.Offline = s.offline(settings.E2E.Shared)
	result, err := app.E2E(ctx, env, request)
	if err != nil {
		return nil, err
	}
	answer := &flowAnswer{Success: true, Warnings: result.Warnings, Framework: result.Framework, Files: result.Files}
	if len(result.Files) == 1 {
		answer.E2EFile = new(result.Files[0])
		answer.Files[0].Code = ""
	}
	return answer, nil
}
