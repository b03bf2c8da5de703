// Package cli is the command line: flags in, text or JSON out. A command is one file that builds a
// cobra.Command around a function of package app, and one line in newRoot.
package cli

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
)

const (
	exitDone     = 0
	exitUndone   = 1 // it ran, but a test failed or something was left undone
	exitBadInput = 2 // nothing was written
)

// A session is one run of the program: what it may touch, and the flags that all commands share.
type session struct {
	stdin          io.Reader
	stdout, stderr *console
	getenv         func(string) string
	unit           func(context.Context, app.Env, app.UnitRequest) (*app.UnitResult, error)

	json, offline bool
	root          string

	progress *progress
	exit     int
}

// Main runs the command in os.Args and returns the exit status.
func Main() int {
	return newSession().main(os.Args[1:])
}

func newSession() *session {
	return &session{
		stdin:  os.Stdin,
		stdout: newConsole(os.Stdout, os.Getenv),
		stderr: newConsole(os.Stderr, os.Getenv),
		getenv: os.Getenv,
		unit:   app.Unit,
	}
}

func (s *session) main(args []string) int {
	ctx, stop := cancelOnSignal()
	defer stop()
	return s.run(ctx, args)
}

func (s *session) run(ctx context.Context, args []string) int {
	s.progress = newProgress(s.stderr)
	root := s.newRoot(args)
	err := root.ExecuteContext(ctx)
	s.progress.clear()
	if signal, ok := errors.AsType[interruption](context.Cause(ctx)); ok {
		if err != nil {
			s.fail(signal)
		}
		return signal.exitStatus()
	}
	if err == nil && s.stdout.err != nil {
		s.json = false
		err = diag.New("cannot write the output: %w", s.stdout.err)
	}
	if err != nil {
		s.fail(err)
		return exitBadInput
	}
	return s.exit
}

func (s *session) newRoot(args []string) *cobra.Command {
	var showVersion bool
	root := &cobra.Command{
		Use:   "testwright",
		Short: "Write tests from evidence",
		Long: `testwright writes tests from evidence, and runs them before you see them.

Exit status: 0 done; 1 done, but something needs your attention; 2 bad usage or input, nothing written.`,
		Example: `  testwright unit shop/pricing.py
  testwright unit src/ --check`,
		Args:          unknownCommand,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case showVersion:
				return s.printVersion()
			case s.json:
				return diag.New("no command was given").Hint("see `testwright --help`")
			}
			return cmd.Help()
		},
	}
	root.Flags().BoolVar(&showVersion, "version", false, "print the version")
	shared := root.PersistentFlags()
	shared.BoolVar(&s.json, "json", false, "print one JSON object on stdout, and nothing else there")
	shared.BoolVar(&s.offline, "offline", false, "never install a missing tool")
	shared.StringVar(&s.root, "root", "", "the project's root `DIR` (default: the nearest with testwright.yaml, .testwright/ or .git)")

	root.AddCommand(
		s.unitCommand(), s.recordCommand(), s.e2eCommand(), s.playCommand(), s.traceCommand(), s.healCommand(), s.showCommand(),
		s.reportCommand(), s.validateCommand(), s.extensionCommand(), s.mcpCommand(), s.doctorCommand(), s.completionCommand(),
	)

	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetOut(s.stdout)
	root.SetErr(s.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// Parsing stopped at the bad flag, perhaps before it came to --json.
		s.json = s.json || asksForJSON(args)
		return flagError(cmd, err)
	})
	return root
}

// project finds the root and reads its configuration.
func (s *session) project() (app.Env, *config.Config, error) {
	env, err := s.env()
	if err != nil {
		return env, nil, err
	}
	settings, err := config.Load(env.Root, s.getenv)
	if err == nil {
		env.Store = settings.Store
	}
	return env, settings, err
}

func (s *session) env() (app.Env, error) {
	dir, err := os.Getwd()
	if err != nil {
		return app.Env{}, diag.New("cannot find the working folder: %w", err)
	}
	root, err := config.FindRoot(dir, s.root)
	return app.Env{Root: root, Dir: dir, Offline: s.offline, Progress: s.progress.update, Notice: s.progress.notice}, err
}

// fallBack gives an option its configured value, unless its flag was typed.
func fallBack[T any](flags *pflag.FlagSet, name string, option *T, configured T) {
	if !flags.Changed(name) {
		*option = configured
	}
}

// finish shows a command's result: warnings on stderr, and then the JSON or else the text report.
func (s *session) finish(result any, warnings []string, undone bool, report func()) error {
	s.progress.clear()
	for _, warning := range foldWarnings(warnings) {
		s.stderr.line("%s %s", s.stderr.paint(yellow, "warning:"), prose(warning, "  "))
	}
	if undone {
		s.exit = exitUndone
	}
	if s.json {
		return s.stdout.json(result)
	}
	report()
	return nil
}

func (s *session) fail(err error) {
	failure := diag.FailureOf(err)
	if s.json && s.stdout.json(failure) == nil && s.stdout.err == nil {
		return
	}
	s.stderr.line("%s %s", s.stderr.paint(red, "error:"), prose(failure.Error, "  "))
	if failure.Hint != "" {
		s.stderr.line("hint: %s", prose(failure.Hint, "  "))
	}
}
