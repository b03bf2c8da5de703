package cli

import "github.com/spf13/cobra"

func (s *session) e2eCommand() *cobra.Command {
	return &cobra.Command{Use: "e2e", Hidden: true}
}
