package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/diag"
)

// completionCommand replaces cobra's own, which answers an unknown shell with its help and status 0.
func (s *session) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells, "|"),
		Short: "Print the script that lets a shell complete commands and flags",
		Example: `  source <(testwright completion bash)
  testwright completion zsh > "${fpath[1]}/_testwright"
  testwright completion fish > ~/.config/fish/completions/testwright.fish
  testwright completion powershell | Out-String | Invoke-Expression`,
		ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || !slices.Contains(shells, args[0]) {
				return diag.New("completion takes one of %s", strings.Join(shells, ", ")).Hint("%s", seeHelp(cmd))
			}
			var script strings.Builder
			if err := writeCompletion(cmd.Root(), args[0], &script); err != nil {
				return err
			}
			result := map[string]any{"success": true, "warnings": []string{}, "script": script.String()}
			return s.finish(result, nil, false, func() { s.stdout.write(script.String()) })
		},
	}
}

func writeCompletion(root *cobra.Command, shell string, script *strings.Builder) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(script, true)
	case "zsh":
		return root.GenZshCompletion(script)
	case "fish":
		return root.GenFishCompletion(script, true)
	}
	return root.GenPowerShellCompletionWithDesc(script)
}

// completeWith offers a flag's values to the shell.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	// This fails only for a flag that does not exist, which the completion test would show.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
