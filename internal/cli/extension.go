package cli

import (
	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/diag"
)

func (s *session) extensionCommand() *cobra.Command {
	var request app.ExtensionRequest
	cmd := &cobra.Command{
		Use:   "extension",
		Short: "Write the extension that lets record watch your everyday browser",
		Long: `Write the browser extension for Chrome and Edge, as a folder to load.

The folder holds the pairing token, so there is nothing to copy. It serves all your projects. Run this
again after upgrading testwright; the pairing is kept.`,
		Example: `  testwright extension
  testwright extension --out ~/testwright-extension
  testwright extension --new-token`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return diag.New("extension takes no argument, and was given %q", args[0]).Hint("name a folder with --out")
			}
			if request.Out == "-" {
				return diag.New("the extension is a folder, and cannot be printed").Hint("give --out a folder")
			}
			if err := mustBePositive(cmd.Flags(), "port", request.Port); err != nil {
				return err
			}
			return s.runExtension(request)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Out, "out", "", "write it to `DIR` too (default: only to the tool cache)")
	flags.IntVar(&request.Port, "port", 0, "meet the recorder on port `N` (default: a free one, chosen once)")
	flags.BoolVar(&request.NewToken, "new-token", false, "replace the pairing token")
	return cmd
}

func (s *session) runExtension(request app.ExtensionRequest) error {
	env, err := s.env()
	if err != nil {
		return err
	}
	result, err := app.Extension(env, request)
	if err != nil {
		return err
	}
	return s.finish(result, result.Warnings, false, func() {
		s.stdout.line("Wrote the extension, already paired, to\n\n  %s\n", result.Path)
		s.stdout.line("1. Open chrome://extensions or edge://extensions, and turn on Developer mode.")
		s.stdout.line("2. Choose Load unpacked, and that folder. If it is loaded already, choose Reload.")
		s.stdout.line("3. In your project, run `testwright record --extension`.")
	})
}
