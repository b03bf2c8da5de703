package cli

import "github.com/spf13/cobra"

func (s *session) validateCommand() *cobra.Command {
	return &cobra.Command{Use: "validate", Hidden: true}
}
