package cli

import (
	"cmp"
	"errors"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
)

func (s *session) traceCommand() *cobra.Command {
	var options config.Trace
	cmd := &cobra.Command{
		Use:   "trace [flags] -- COMMAND...",
		Short: "Run a test command, and record each test from its assertions to the backend",
		Long: `Run a test command, and record a timeline for each attempt of each test: its steps, assertions,
requests and console lines, and what the backend logged for those requests.

It knows pytest, Jest, Mocha, Vitest and Playwright Test, also under npm test, and needs no change to
the project. The command's output and exit status are its own. With --json its output goes to stderr.

Defaults come from TESTWRIGHT_TRACE_* variables, and then from the trace section of testwright.yaml.`,
		Example: `  testwright trace -- pytest
  testwright trace --report report/ -- npm test
  testwright trace --backend "python app.py" --wait-for http://localhost:8000 -- npx playwright test`,
		RunE: func(cmd *cobra.Command, command []string) error { return s.runTrace(cmd, options, command) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringArrayVar(&options.Backends, "backend", nil, "start the shell `COMMAND` first, record its output, and stop it after; repeatable")
	flags.StringArrayVar(&options.WaitFor, "wait-for", nil, "begin once `URL` answers; tcp://HOST:PORT too; repeatable")
	flags.DurationVar(&options.WaitTimeout, "wait-timeout", 0, "give up waiting after `DURATION` (default: 1m)")
	flags.StringArrayVar(&options.Logs, "log", nil, "record what is added to the log `FILE`; repeatable")
	flags.StringVar(&options.Report, "report", "", "write the HTML and the JSON report into `DIR`")
	flags.StringVar(&options.Shard, "shard", "", "label the run as part `I/N`, for merging reports; it splits nothing")

	flags.StringArrayVar(&options.Origins, "origin", nil, "send traceparent to `URL`'s origin, besides loopback and the base URL; repeatable")
	flags.BoolVar(&options.NoTraceparent, "no-traceparent", false, "add no header to any request")
	flags.IntVar(&options.OTLPPort, "otlp-port", 0, "receive OTLP/HTTP on `PORT` of 127.0.0.1 (default: any free one)")
	flags.BoolVar(&options.NoOTLP, "no-otlp", false, "receive no OTLP, and set no OTEL_* variable")
	flags.StringVar(&options.Forward, "forward", "", "send the finished traces to the OTLP/HTTP endpoint at `URL`")
	return cmd
}

func (s *session) runTrace(cmd *cobra.Command, options config.Trace, command []string) error {
	flags := cmd.Flags()
	if err := cmp.Or(mustBePositive(flags, "wait-timeout", options.WaitTimeout), mustBePositive(flags, "otlp-port", options.OTLPPort)); err != nil {
		return err
	}
	env, settings, err := s.project()
	if err != nil {
		return err
	}
	configureTrace(flags, &options, settings.Trace)
	request := app.TraceRequest{
		Trace: options, Command: command, Stdin: s.stdin, Stdout: s.stdout.out, Stderr: s.stderr.out, Signals: takeSignals(),
	}
	if s.json {
		request.Stdout = s.stderr.out
	}
	result, err := app.Trace(cmd.Context(), env, request)
	if interrupted, ok := errors.AsType[app.TraceInterrupted](err); ok {
		s.fail(err)
		s.exit = interrupted.ExitStatus
		return nil
	}
	if err != nil {
		return err
	}
	reportTrace(s.stderr, result)
	s.exit = result.ExitStatus
	return s.finish(result, result.Warnings, false, func() {})
}

func configureTrace(flags *pflag.FlagSet, options *config.Trace, settings config.Trace) {
	fallBack(flags, "backend", &options.Backends, settings.Backends)
	fallBack(flags, "wait-for", &options.WaitFor, settings.WaitFor)
	fallBack(flags, "wait-timeout", &options.WaitTimeout, settings.WaitTimeout)
	fallBack(flags, "log", &options.Logs, settings.Logs)
	fallBack(flags, "report", &options.Report, settings.Report)
	fallBack(flags, "shard", &options.Shard, settings.Shard)
	fallBack(flags, "origin", &options.Origins, settings.Origins)
	fallBack(flags, "no-traceparent", &options.NoTraceparent, settings.NoTraceparent)
	fallBack(flags, "otlp-port", &options.OTLPPort, settings.OTLPPort)
	fallBack(flags, "no-otlp", &options.NoOTLP, settings.NoOTLP)
	fallBack(flags, "forward", &options.Forward, settings.Forward)
}

// takeSignals takes them from cancelOnSignal, which would put its own exit status in the place of the
// command's, and would leave at a second signal without stopping the backends.
func takeSignals() <-chan os.Signal {
	taken := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, the command must inherit that
		taken = append(taken, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, len(taken))
	signal.Ignore(taken...)
	signal.Notify(signals, taken...)
	return signals
}
