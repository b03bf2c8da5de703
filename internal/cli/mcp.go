package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/mcpserver"
)

func (s *session) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client over stdio",
		Long: `Serve the tools to an MCP client over stdio, until the client closes stdin.

The tools read and write only under the project root. Clients start servers in all sorts of
folders, so give --root.`,
		Example: `  testwright mcp --root /path/to/project

In a client's configuration:
  {"mcpServers": {"testwright": {"command": "testwright", "args": ["mcp", "--root", "/path/to/project"]}}}`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error { return s.runMCP(cmd) },
	}
}

func (s *session) runMCP(cmd *cobra.Command) error {
	// A broken testwright.yaml is left for the tools to report, where the client will show it.
	env, err := s.env()
	if err != nil {
		return err
	}
	options := mcpserver.Options{Version: version(), Root: env.Root, Getenv: s.getenv, Notice: env.Notice, Unit: s.unit}
	if cmd.Flags().Changed("offline") {
		options.Offline = &s.offline
	}
	// From here on stdout is the protocol's alone.
	s.json = false
	// If the client dies, the next write must fail and not kill us before the jobs have cleaned up.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	defer signal.Stop(brokenPipe)
	// A signal is how many clients stop a server, and no cause for a message.
	if err := mcpserver.Serve(cmd.Context(), options, s.stdin, s.stdout.out); err != nil && cmd.Context().Err() == nil {
		return diag.New("the MCP connection failed: %w", err).Hint("stdin takes JSON-RPC messages, one to a line")
	}
	return nil
}
