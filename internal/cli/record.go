package cli

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
)

func (s *session) recordCommand() *cobra.Command {
	var request app.RecordRequest
	cmd := &cobra.Command{
		Use:   "record [URL]",
		Short: "Record what you do in a browser, and what the application does in answer",
		Long: `Open a browser, and record until it is closed or you press Ctrl-C.

It records your actions, the requests and their answers, the console, WebSocket frames, and what changed in
the page. Passwords and tokens are removed before anything is stored. ` + "`testwright e2e`" + ` then writes the test.

The browser has a profile of its own for this project. To record in your everyday browser instead, run
` + "`testwright extension`" + ` once, and give --extension.

Defaults come from TESTWRIGHT_RECORD_* variables, and then from the record section of testwright.yaml.`,
		Example: `  testwright record http://localhost:3000
  testwright record localhost:3000/login --name checkout --fresh
  testwright record --extension
  testwright record --attach http://127.0.0.1:9222`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, addresses []string) error {
			if len(addresses) > 1 {
				return diag.New("record takes one address, and was given %d", len(addresses)).Hint("open the others in the browser")
			}
			request.URL = cmp.Or(addresses...)
			return s.runRecord(cmd, request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Name, "name", "", "call the recording `NAME`; a named one is never pruned")
	flags.StringVar(&request.Attach, "attach", "", "watch the running browser at `ENDPOINT`, and leave it running")
	flags.BoolVar(&request.Extension, "extension", false, "watch your everyday browser, through the extension")
	flags.BoolVar(&request.Fresh, "fresh", false, "start with an empty profile, logged out as a test will be")
	flags.BoolVar(&request.Headless, "headless", false, "show no window; drive the browser at the endpoint that is printed")
	flags.StringVar(&request.Browser, "browser", "", "start the browser `EXE` (default: an installed Chrome, Chromium or Edge)")
	return cmd
}

func (s *session) runRecord(cmd *cobra.Command, request app.RecordRequest) error {
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	flags := cmd.Flags()
	if flags.Changed("attach") && request.Attach == "" {
		return diag.New("--attach needs an endpoint").Hint("give one such as http://127.0.0.1:9222")
	}
	// A flag that chooses the browser beats a setting that chooses another.
	if !flags.Changed("attach") && !request.Fresh && !request.Headless && request.Browser == "" {
		fallBack(flags, "extension", &request.Extension, settings.Record.Extension)
	}
	if !request.Extension {
		fallBack(flags, "attach", &request.Attach, settings.Record.Attach)
	}
	if request.Attach != "" && request.Fresh {
		return diag.New("--fresh is for a browser that record starts, and --attach watches one that runs").Hint("leave one out")
	}
	fallBack(flags, "fresh", &request.Fresh, settings.Record.Fresh && !request.Extension)
	fallBack(flags, "headless", &request.Headless, settings.Record.Headless)
	fallBack(flags, "browser", &request.Browser, settings.Record.Browser)

	ctx, release := endOnSignal(cmd.Context())
	defer release()
	request.Status = env.Notice
	recording, err := app.StartRecording(ctx, env, request)
	if err != nil {
		return err
	}
	env.Notice(recordingLine(recording))
	select {
	case <-ctx.Done():
	case <-recording.Done:
	}
	result, err := recording.Stop()
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, false, func() {
		s.stdout.line("Recorded %s as %s.", count(result.Actions, "action"), cmp.Or(result.Name, result.ID))
		if result.Actions > 0 {
			s.stdout.line("Write the test with `testwright e2e`, or read the recording with `testwright show %s`.", result.ID[:8])
		}
	})
}

func recordingLine(r *app.Recording) string {
	switch {
	case r.Waiting:
		return "recording " + r.ID + ", as soon as the extension connects (press Ctrl-C to stop)"
	case r.Endpoint == "":
		return "recording " + r.ID + ", through the extension (press Ctrl-C to stop)"
	}
	return "recording " + r.ID + ", with DevTools at " + r.Endpoint + " (close the browser or press Ctrl-C to stop)"
}

// endOnSignal takes the signals away from the session, for a command to which one is the usual way to
// finish and no interruption.
func endOnSignal(parent context.Context) (context.Context, func()) {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	signalled, release := cancelOnSignal()
	ctx, cancel := context.WithCancelCause(parent)
	context.AfterFunc(signalled, func() { cancel(context.Cause(signalled)) })
	return ctx, release
}
