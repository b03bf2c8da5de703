package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

// startArguments has no browser: which program runs is for the project's owner to configure.
type startArguments struct {
	URL       string `json:"url,omitempty" jsonschema:"The http or https page to open first."`
	Name      string `json:"name,omitempty" jsonschema:"A name to find the recording by. A named recording is never pruned."`
	Attach    string `json:"attach,omitempty" jsonschema:"The DevTools endpoint of a running browser, such as http://127.0.0.1:9222. Default: start one."`
	Extension *bool  `json:"extension,omitempty" jsonschema:"Watch the user's everyday browser, in which they have loaded testwright's extension. It cannot be driven."`
	Headless  *bool  `json:"headless,omitempty" jsonschema:"Show no window. Drive the browser through the endpoint in the result."`
	Fresh     *bool  `json:"fresh,omitempty" jsonschema:"Start with an empty profile, logged out as a test will be."`
}

type startAnswer struct {
	Success  bool     `json:"success"`
	ID       string   `json:"id"`
	Endpoint string   `json:"endpoint" jsonschema:"The browser's DevTools endpoint, for a program that is to drive it. Empty with the extension."`
	Warnings []string `json:"warnings"`
}

// recordings holds the server's one recording, from its start until stop_recording has reported it.
type recordings struct {
	mu      sync.Mutex
	current *app.Recording
}

func (s *server) addRecordingTools() error {
	r := new(recordings)
	s.atExit = append(s.atExit, func() {
		if _, err := r.stop(context.Background(), app.Env{}, nil, struct{}{}); err != nil && !errors.Is(err, errNotRecording) && s.Notice != nil {
			s.Notice(err.Error())
		}
	})
	return errors.Join(
		addTool(s, &mcp.Tool{
			Name:  "start_recording",
			Title: "Start recording a browser",
			Description: "Open a browser, or attach to one, and record what is done in it: actions, requests with their bodies, " +
				"the console, WebSocket frames and changes in the page. It returns at once and records until stop_recording, " +
				"or until the browser closes. get_session_timeline and generate_test work while it runs.",
			Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false)},
		}, r.start),
		addTool(s, &mcp.Tool{
			Name:        "stop_recording",
			Title:       "Stop recording",
			Description: "Stop and save the recording that start_recording began. A browser that it opened is closed; an attached one is left running.",
			Annotations: &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
		}, r.stop),
	)
}

var errNotRecording = diag.New("nothing is being recorded").Hint("call start_recording first")

func (r *recordings) start(ctx context.Context, env app.Env, settings *config.Config, arguments startArguments) (*startAnswer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current != nil {
		select {
		case <-r.current.Done:
			_, _ = r.current.Stop() // its browser must have let go of the profile
		default:
			return nil, diag.New("recording %s is still running", r.current.ID).Hint("call stop_recording first")
		}
	}
	if strings.HasPrefix(strings.ToLower(arguments.URL), "file:") {
		return nil, diag.New("url must be an http or https address").Hint("serve the page, and give its address")
	}
	answer := &startAnswer{Success: true, Warnings: []string{}}
	env.Notice = func(line string) { answer.Warnings = append(answer.Warnings, line) }
	recording, err := app.StartRecording(ctx, env, arguments.request(settings.Record))
	if err != nil {
		return nil, err
	}
	if recording.Waiting {
		answer.Warnings = append(answer.Warnings, "the extension has not connected yet; nothing is recorded until it does")
	}
	r.current, answer.ID, answer.Endpoint = recording, recording.ID, recording.Endpoint
	return answer, nil
}

// request lets an argument that chooses the browser beat a setting that chooses another.
func (a startArguments) request(settings config.Record) app.RecordRequest {
	choosesOther := a.Attach != "" || orConfigured(a.Fresh, false) || orConfigured(a.Headless, false)
	extension := orConfigured(a.Extension, settings.Extension && !choosesOther)
	if extension {
		settings = config.Record{}
	}
	return app.RecordRequest{
		URL: a.URL, Name: a.Name, Extension: extension, Attach: cmp.Or(a.Attach, settings.Attach), Browser: settings.Browser,
		Headless: orConfigured(a.Headless, settings.Headless), Fresh: orConfigured(a.Fresh, settings.Fresh),
	}
}

func (r *recordings) stop(context.Context, app.Env, *config.Config, struct{}) (*app.RecordResult, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current == nil {
		return nil, errNotRecording
	}
	recording := r.current
	r.current = nil
	return recording.Stop()
}
