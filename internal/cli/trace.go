package cli

import "github.com/spf13/cobra"

func (s *session) traceCommand() *cobra.Command {
	return &cobra.Command{Use: "trace", Hidden: true}
}
